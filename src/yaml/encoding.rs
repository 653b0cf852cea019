#[derive(Clone, Copy)]
pub(crate) enum Encoding {
    Utf8,
    Utf16 { big_endian: bool },
}

impl Encoding {
    pub(crate) fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, 1..=0x7F, 0, ..] => Self::Utf16 { big_endian: false },
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, 0, 1..=0x7F, ..] => Self::Utf16 { big_endian: true },
            _ => Self::Utf8,
        }
    }

    /// The length of each character in the decoded text and in `bytes`.
    pub(crate) fn lengths(self, bytes: &[u8]) -> Box<dyn Iterator<Item = (usize, usize)> + '_> {
        const REPLACED: usize = char::REPLACEMENT_CHARACTER.len_utf8();
        match self {
            Self::Utf8 => Box::new(bytes.utf8_chunks().flat_map(|chunk| {
                let valid = chunk.valid().chars().map(|c| (c.len_utf8(), c.len_utf8()));
                let invalid = chunk.invalid().len();
                valid.chain((invalid > 0).then_some((REPLACED, invalid)))
            })),
            Self::Utf16 { big_endian } => {
                Box::new(utf16(bytes, big_endian).map(|c| (c.len_utf8(), 2 * c.len_utf16())))
            }
        }
    }

    pub(crate) fn encode(self, text: &str) -> Vec<u8> {
        let units = text.encode_utf16();
        match self {
            Self::Utf8 => text.into(),
            Self::Utf16 { big_endian: true } => units.flat_map(u16::to_be_bytes).collect(),
            Self::Utf16 { big_endian: false } => units.flat_map(u16::to_le_bytes).collect(),
        }
    }
}

/// UTF-8 or UTF-16 to text. Like kubectl, it replaces bytes that are neither. A byte order mark
/// stays, as U+FEFF.
pub(crate) fn decode(bytes: Vec<u8>) -> String {
    match Encoding::of(&bytes) {
        Encoding::Utf8 => String::from_utf8(bytes)
            .unwrap_or_else(|invalid| String::from_utf8_lossy(invalid.as_bytes()).into_owned()),
        Encoding::Utf16 { big_endian } => utf16(&bytes, big_endian).collect(),
    }
}

fn utf16(bytes: &[u8], big_endian: bool) -> impl Iterator<Item = char> {
    let unit = if big_endian {
        u16::from_be_bytes
    } else {
        u16::from_le_bytes
    };
    char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit))
        .map(|decoded| decoded.unwrap_or(char::REPLACEMENT_CHARACTER))
}
