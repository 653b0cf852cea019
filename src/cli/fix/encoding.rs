//! Text that goes back into the encoding it came from.

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
}

pub(super) struct Decoded {
    /// A byte order mark is its first character.
    pub(super) text: String,
    encoding: Encoding,
}

impl Decoded {
    /// `None` unless every byte would survive the round trip.
    pub(super) fn new(bytes: &[u8]) -> Option<Self> {
        let utf16 = |unit: fn([u8; 2]) -> u16| {
            let (pairs, rest) = bytes.as_chunks();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            String::from_utf16(&units).ok().filter(|_| rest.is_empty())
        };
        let (text, encoding) = match bytes {
            [0xff, 0xfe, ..] => (utf16(u16::from_le_bytes)?, Encoding::Utf16Le),
            [0xfe, 0xff, ..] => (utf16(u16::from_be_bytes)?, Encoding::Utf16Be),
            _ => (String::from_utf8(bytes.to_vec()).ok()?, Encoding::Utf8),
        };
        Some(Self { text, encoding })
    }

    pub(super) fn encode(&self, text: &str) -> Vec<u8> {
        match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        }
    }
}
