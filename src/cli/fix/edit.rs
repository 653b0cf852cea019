//! Makes edits of decoded text in the bytes that it was decoded from.

use crate::engine::Edit;
use crate::yaml::Encoding;

/// `None` if edits overlap or split a character. Every other byte stays, valid or not.
pub(super) fn edited(bytes: &[u8], mut edits: Vec<&Edit>) -> Option<Vec<u8>> {
    edits.sort_by_key(|edit| (edit.bytes.start, edit.bytes.end));
    edits.dedup();
    let encoding = Encoding::of(bytes);
    let mut lengths = encoding.lengths(bytes);
    let (mut in_text, mut in_bytes) = (0, 0);
    let mut advance_to = |offset: usize| {
        while in_text < offset {
            let (decoded, encoded) = lengths.next()?;
            (in_text, in_bytes) = (in_text + decoded, in_bytes + encoded);
        }
        (in_text == offset).then_some(in_bytes)
    };
    let mut result = Vec::with_capacity(bytes.len());
    let mut copied = 0;
    for edit in edits {
        result.extend(&bytes[copied..advance_to(edit.bytes.start)?]);
        result.extend(encoding.encode(&edit.replacement));
        copied = advance_to(edit.bytes.end)?;
    }
    result.extend(&bytes[copied..]);
    Some(result)
}
