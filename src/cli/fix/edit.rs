//! Makes edits of decoded text in the bytes that it was decoded from.

use crate::engine::Edit;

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

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Encoding {
    /// Tells them apart as the YAML reader does.
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => Self::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Utf8,
        }
    }

    /// The length of each character in the decoded text and in `bytes`. What is invalid was
    /// decoded as U+FFFD.
    fn lengths(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (usize, usize)> + '_> {
        const REPLACED: usize = char::REPLACEMENT_CHARACTER.len_utf8();
        match self {
            Self::Utf8 => Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let valid = chunk.valid().chars().map(|c| (c.len_utf8(), c.len_utf8()));
                let invalid = chunk.invalid().len();
                valid.chain((invalid > 0).then_some((REPLACED, invalid)))
            })),
            Self::Utf16 { big_endian } => {
                let unit = if big_endian {
                    u16::from_be_bytes
                } else {
                    u16::from_le_bytes
                };
                let chars = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
                Box::new(
                    chars.map(|c| c.map_or((REPLACED, 2), |c| (c.len_utf8(), 2 * c.len_utf16()))),
                )
            }
        }
    }

    fn encode(self, text: &str) -> Vec<u8> {
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { big_endian } => {
                let bytes = if big_endian {
                    u16::to_be_bytes
                } else {
                    u16::to_le_bytes
                };
                text.encode_utf16().flat_map(bytes).collect()
            }
        }
    }
}
