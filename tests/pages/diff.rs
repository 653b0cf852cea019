//! Applies a page's `diff` block, whose hunks have no line numbers.

use std::collections::BTreeMap;

/// File names and their text.
pub(crate) type Files = BTreeMap<String, String>;

/// The file of a block or hunk that names none.
pub(crate) const DEFAULT_FILE: &str = "etcd.yaml";

pub(crate) fn apply(original: &Files, diff: &str) -> Result<Files, String> {
    let mut files = original.clone();
    let lines: Vec<_> = diff.lines().collect();
    for hunk in lines.chunk_by(|_, next| !next.starts_with("@@")) {
        let (header, hunk) = match hunk[0].strip_prefix("@@") {
            Some(header) => (header, &hunk[1..]),
            None => ("", hunk),
        };
        let words: Vec<_> = header.split_whitespace().collect();
        let name = words.first().copied().unwrap_or(DEFAULT_FILE);
        let text = files.remove(name).ok_or(format!("no file `{name}`"))?;
        match words[..] {
            [] | [_] => files.insert(name.to_owned(), with_hunk(&text, hunk)?),
            [_, "->", target] if hunk.is_empty() => files.insert(target.to_owned(), text),
            [_, "deleted"] if hunk.is_empty() => None,
            _ => return Err(format!("bad hunk `@@{header}`")),
        };
    }
    Ok(files)
}

fn with_hunk(text: &str, hunk: &[&str]) -> Result<String, String> {
    if let Some(line) = hunk.iter().find(|line| !line.starts_with([' ', '-', '+'])) {
        return Err(format!("`{line}` is no line of a diff"));
    }
    let without = |sign| -> Vec<_> {
        let kept = hunk.iter().filter(|line| !line.starts_with(sign));
        kept.map(|line| &line[1..]).collect()
    };
    let (old, new) = (without('+'), without('-'));
    let mut lines: Vec<_> = text.lines().collect();
    let places: Vec<_> = if old.is_empty() {
        vec![lines.len()]
    } else {
        (0..lines.len())
            .filter(|&at| lines[at..].starts_with(&old))
            .collect()
    };
    let [at] = places[..] else {
        return Err(format!("a hunk matches {} places", places.len()));
    };
    lines.splice(at..at + old.len(), new);
    Ok(lines.join("\n") + "\n")
}

#[test]
fn a_hunk_must_match_exactly_one_place() {
    let files = Files::from([(DEFAULT_FILE.to_owned(), "a\nb\na\n".to_owned())]);
    let patched = |diff| apply(&files, diff).map(|files| files[DEFAULT_FILE].clone());
    assert_eq!(patched(" b\n-a\n+c\n@@\n+d\n"), Ok("a\nb\nc\nd\n".into()));
    assert_eq!(patched("-a\n"), Err("a hunk matches 2 places".into()));
    assert_eq!(patched("-c\n"), Err("a hunk matches 0 places".into()));
}
