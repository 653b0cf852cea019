//! Cuts a stream into documents, so that a broken one does not hide the others.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::de::IgnoredAny;

const BOM: char = '\u{FEFF}';

/// One document of a stream.
#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) range: Range<usize>,
    /// The path on Helm's `# Source:` line.
    pub(crate) template: Option<Range<usize>>,
}

pub(crate) fn split(text: &str) -> Vec<Document> {
    let start = text.len() - text.trim_start_matches(BOM).len();
    // With `2>&1`, a renderer's warnings come before or after what it renders.
    let lines = || text[start..].split_inclusive('\n');
    let before: usize = lines().map_while(warning_length).sum();
    let after: usize = lines().rev().map_while(warning_length).sum();
    let start = start + before;
    let text = &text[..start.max(text.len() - after)];
    json_stream(text, start).unwrap_or_else(|| yaml_stream(text, start))
}

fn warning_length(line: &str) -> Option<usize> {
    let (word, _) = line.split_once(' ')?;
    let is_warning = matches!(word, "WARNING:" | "Warning:")
        || word.starts_with("level=")
        || word.ends_with(':') && word.contains(".go:");
    is_warning.then_some(line.len())
}

/// Whether it is what `helm install` says about the release before its documents.
fn is_release_summary(text: &str) -> bool {
    let text = text.trim_end();
    (text.ends_with("\nHOOKS:") || text.ends_with("\nMANIFEST:")) && text.contains("\nREVISION: ")
}

fn json_stream(text: &str, start: usize) -> Option<Vec<Document>> {
    if !text[start..].trim_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<IgnoredAny>();
    let (mut documents, mut from) = (Vec::new(), start);
    while let Some(value) = values.next() {
        if value.is_err() {
            // JSON followed by anything but another object is YAML after all.
            if documents.is_empty() || !text[from..].trim_start().starts_with('{') {
                return None;
            }
            documents.push(Document {
                range: from..text.len(),
                template: None,
            });
            break;
        }
        let end = start + values.byte_offset();
        documents.push(Document {
            range: from..end,
            template: None,
        });
        from = end;
    }
    Some(documents)
}

fn yaml_stream(text: &str, start: usize) -> Vec<Document> {
    static DASHES: LazyLock<Finder> = LazyLock::new(|| Finder::new("---"));
    static NOTES: LazyLock<Finder> = LazyLock::new(|| Finder::new("\nNOTES:"));
    let bytes = text.as_bytes();
    let separators = DASHES.find_iter(bytes).filter(|&at| {
        (at == start
            || (at > start && matches!(bytes[at - 1], b'\n' | b'\r'))
            || text[..at].ends_with("\n\u{FEFF}"))
            && bytes
                .get(at + 3)
                .is_none_or(|next| next.is_ascii_whitespace() || *next == b'#')
    });
    let (mut documents, mut from, mut in_notes) = (Vec::new(), start, false);
    for end in separators.chain([text.len()]) {
        let mut range = from.min(end)..end;
        from = end + 3;
        let content = text[range.clone()].trim_start_matches(['\r', '\n']);
        if let Some(after_bom) = content.strip_prefix(BOM) {
            range.start = end - after_bom.len();
        }
        let template = template(text, range.clone());
        // `helm install --dry-run` prints the chart's notes, which are prose, after the last document.
        if template.is_some() {
            let notes = NOTES.find(&bytes[range.clone()]);
            in_notes = notes.is_some();
            range.end = notes.map_or(end, |at| range.start + at + 1);
        } else if in_notes || is_release_summary(content) {
            continue;
        }
        if !range.is_empty() {
            documents.push(Document { range, template });
        }
    }
    documents
}

fn template(text: &str, range: Range<usize>) -> Option<Range<usize>> {
    let path = text[range]
        .lines()
        .map(str::trim)
        .take_while(|line| line.is_empty() || line.starts_with('#'))
        .find_map(|line| line.strip_prefix("# Source: "))?;
    let start = path.as_ptr() as usize - text.as_ptr() as usize;
    Some(start..start + path.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pieces(text: &str) -> Vec<&str> {
        split(text)
            .into_iter()
            .map(|document| text[document.range].trim())
            .collect()
    }

    #[test]
    fn only_a_line_of_three_dashes_separates() {
        assert_eq!(
            pieces("a: ---\n----: 1\n--- # c\nb: 2\r---\rc: 3"),
            ["a: ---\n----: 1", "# c\nb: 2", "c: 3"]
        );
    }

    #[test]
    fn a_broken_json_value_leaves_the_earlier_ones() {
        assert_eq!(pieces("{\"a\":1}\n{\"b\":"), ["{\"a\":1}", "{\"b\":"]);
    }

    #[test]
    fn helm_notes_are_no_documents() {
        let text = "---\n# Source: a/b.yaml\nx: 1\nNOTES:\ntry\n---\nkind: Pod\n---\n# Source: c.yaml\ny: 2\n";
        assert_eq!(
            pieces(text),
            ["# Source: a/b.yaml\nx: 1", "# Source: c.yaml\ny: 2"]
        );
    }
}
