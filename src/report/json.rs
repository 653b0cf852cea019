use std::io::{self, Write};

use serde::Serialize;

use super::escape::is_active;

pub(crate) fn json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    let text = serde_json::to_string_pretty(value)?;
    // JSON allows DEL, the C1 controls and direction marks as they are, but terminals obey them.
    let mut written = 0;
    for (at, found) in text.match_indices(|c| c >= '\x7f' && is_active(c)) {
        out.write_all(&text.as_bytes()[written..at])?;
        for unit in found.encode_utf16() {
            write!(out, "\\u{unit:04x}")?;
        }
        written = at + found.len();
    }
    writeln!(out, "{}", &text[written..])
}

/// Writes `body` with the `version` field that scripts check first.
pub(crate) fn versioned_json(out: &mut dyn Write, body: &impl Serialize) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a, T> {
        version: u32,
        #[serde(flatten)]
        body: &'a T,
    }
    json(out, &Versioned { version: 1, body })
}
