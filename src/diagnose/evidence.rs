//! The part of a record that is worth quoting, with its secrets masked.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::Evidence;
use super::records::Record;
use super::text::{counts, pattern};
use crate::value::{is_secret_name, secrets_in};

/// In characters: what is kept before the match, of the match, and after it.
const BEFORE: usize = 70;
const MATCHED: usize = 130;
const AFTER: usize = 130;
/// How many bytes on either side are searched for the name of a secret.
const CONTEXT: usize = 8 << 10;

/// Where logs quote a value without `=` or `:` after its name.
static NAMED_VALUE: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?-u:invalid\s*(?:boolean\s*)?value)(?<value>.+?)(?-u:for\s*(?:flag)?\s*(?<name>[\w-]+):)",
        r#"(?-u:variable-name[\\":\s]+(?<name>\w+)[\\",\s]+variable-value)(?<value>[^}]+)"#,
        r"(?-u:Bearer\s*)(?<value>[A-Za-z0-9._~+/=-]{8,})",
    ]
    .map(pattern)
});

/// `bytes` are positions in the squeezed record.
pub(super) fn quote(file: &str, record: &Record<'_>, bytes: Range<usize>) -> Evidence {
    let joined = record.lines.join("\n");
    let mut positions = (0..joined.len()).filter(|at| counts(joined.as_bytes()[*at]));
    let start = positions.nth(bytes.start).unwrap_or(0);
    let last = positions.take(bytes.len().saturating_sub(1)).last();
    let end = joined.ceil_char_boundary(last.unwrap_or(start) + 1);
    let line = record.line + joined[..start].matches('\n').count();

    let from = joined.floor_char_boundary(start.saturating_sub(CONTEXT));
    let near = &joined[from..joined.floor_char_boundary(end + CONTEXT)];
    let (start, end) = (start - from, end - from);
    let secrets = secrets(near);
    let shown = |part: Range<usize>| shown(near, part, &secrets);
    let line_start = near[..start].rfind('\n').map_or(0, |at| at + 1);
    let line_end = near[end..].find('\n').map_or(near.len(), |at| end + at);
    // A JSON line's level, time and caller say little.
    let message = near[line_start..start].rfind("\"msg\":");

    let mut text = tail(&shown(line_start + message.unwrap_or(0)..start), BEFORE);
    if message.is_some_and(|at| at > 0) && !text.starts_with('…') {
        text.insert(0, '…');
    }
    let mark_start = text.len();
    let matched = shown(start..end);
    if matched.len() > MATCHED {
        text.push_str(head(&matched, MATCHED / 3).trim_end_matches('…'));
        text.push_str(&tail(&matched, MATCHED * 2 / 3));
    } else {
        text.extend(&matched);
    }
    let mark = mark_start..text.len();
    text.push_str(&head(&shown(end..line_end), AFTER));
    Evidence {
        file: file.to_owned(),
        line,
        text,
        mark,
    }
}

/// For each byte, whether it is secret. A line end may stand for a space, or lie inside a word, or
/// be a real one, so all three readings are searched.
fn secrets(text: &str) -> Vec<bool> {
    let mut is_secret = vec![false; text.len()];
    let mut search = |reading: &str, position: &dyn Fn(usize) -> usize| {
        let named = NAMED_VALUE.iter().flat_map(|p| p.captures_iter(reading));
        let named = named
            .filter(|found| (found.name("name")).is_none_or(|name| is_secret_name(name.as_str())))
            .filter_map(|found| Some(found.name("value")?.range()));
        for at in secrets_in(reading).into_iter().chain(named).flatten() {
            is_secret[position(at)] = true;
        }
    };
    search(&text.replace('\n', " "), &|at| at);
    let unbroken: Vec<_> = (0..text.len())
        .filter(|at| text.as_bytes()[*at] != b'\n')
        .collect();
    search(&text.replace('\n', ""), &|at| unbroken[at]);
    let mut line_start = 0;
    for line in text.split('\n') {
        search(line, &|at| line_start + at);
        line_start += line.len() + 1;
    }
    is_secret
}

/// A part of `text`, with `***` for each secret and one space for each gap.
fn shown(text: &str, part: Range<usize>, is_secret: &[bool]) -> Vec<char> {
    let mut shown = Vec::new();
    for (at, c) in text[part.clone()].char_indices() {
        if is_secret[part.start + at] {
            if !shown.ends_with(&['*'; 3]) {
                shown.extend(['*'; 3]);
            }
        } else if !c.is_whitespace() {
            shown.push(c);
        } else if !shown.ends_with(&[' ']) {
            shown.push(' ');
        }
    }
    shown
}

fn head(text: &[char], room: usize) -> String {
    let cut = (text.len() > room).then_some(&'…');
    text.iter().take(room).chain(cut).collect()
}

fn tail(text: &[char], room: usize) -> String {
    let cut = (text.len() > room).then_some(&'…');
    let kept = &text[text.len().saturating_sub(room)..];
    cut.into_iter().chain(kept).collect()
}
