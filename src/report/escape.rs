//! Keeps text from manifests plain text wherever it is shown.

use std::borrow::Cow;

/// Whether a terminal or a log viewer would act on this character instead of showing it.
pub(super) fn is_active(c: char) -> bool {
    c.is_control()
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{200e}' | '\u{200f}')
        || matches!(c, '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// One character for one, so that columns still agree.
fn visible_char(c: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match c {
        '\t' | '\u{feff}' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(c)).unwrap_or('?'),
        _ if is_active(c) => char::REPLACEMENT_CHARACTER,
        _ => c,
    }
}

/// The text on one line, with nothing in it that a terminal or a CI runner would obey.
pub(crate) fn visible(text: &str) -> Cow<'_, str> {
    // GitHub's runner takes `##[` for the start of a command, anywhere in a line of the log.
    let is_ordinary = |all, byte| all & matches!(byte, b' '..=b'"' | b'$'..=b'~');
    if !text.bytes().fold(true, is_ordinary) && (text.contains(is_active) || text.contains("##[")) {
        let text = text.replace("##[", "##\u{ff3b}");
        text.chars().map(visible_char).collect()
    } else {
        text.into()
    }
}

/// The text as one word of a command to paste into a shell.
pub(crate) fn shell_word(text: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_ascii_alphanumeric() || "_-./=:,@+".contains(c);
    if !text.is_empty() && text.chars().all(plain) {
        text.into()
    } else {
        format!("'{}'", text.replace('\'', r"'\''")).into()
    }
}
