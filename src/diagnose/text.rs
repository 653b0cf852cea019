//! Undoes what terminals, loggers and issue trackers do to a line.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;

/// A pattern that is written in this module's source.
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// Colour codes, also with their escape character spelled out or lost.
static COLOUR: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?:\x1b|␛|\x{fffd}|\^\[?|\\(?:u001[bB]|x1[bB]|033|e))\[[0-9;]*[mK]|\[(?:0|[0-9]{1,2}(?:;[0-9]{1,3})+)m",
    )
});

const ENTITIES: [(&str, &str); 6] = [
    ("&quot;", "\""),
    ("&#34;", "\""),
    ("&#39;", "'"),
    ("&lt;", "<"),
    ("&gt;", ">"),
    ("\\u003e", ">"),
];

/// The line without colours, a reply's quote marks, a pager's frame or its indentation.
pub(super) fn clean(line: &str) -> Cow<'_, str> {
    let is_frame = |c: char| c.is_whitespace() || matches!(c, '│' | '\u{feff}');
    let line = line.trim_start_matches(|c| c == '>' || is_frame(c));
    let line = line.trim_end_matches(is_frame);
    if memchr::memchr3(b'[', b'&', b'\\', line.as_bytes()).is_none() {
        return line.into();
    }
    let mut line = COLOUR.replace_all(line, "");
    for (entity, character) in ENTITIES {
        if line.contains(entity) {
            line = line.replace(entity, character).into();
        }
    }
    line
}

/// Spaces, quotes and backslashes come and go as a line is wrapped, quoted and escaped, and so
/// does all that is not ASCII. Matching passes over them.
pub(super) fn counts(byte: u8) -> bool {
    byte.is_ascii_graphic() && !matches!(byte, b'"' | b'\'' | b'`' | b'\\')
}

/// Appends the bytes that count, in lower case.
pub(super) fn squeeze(text: &str, into: &mut Vec<u8>) {
    let kept = text.bytes().filter(|byte| counts(*byte));
    into.extend(kept.map(|byte| byte.to_ascii_lowercase()));
}
