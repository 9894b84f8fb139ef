//! Brings a stream of UTF-8 or UTF-16 to UTF-8, piece by piece.

/// Stands for what could not be decoded. It is never valid UTF-8, so the document that holds it is refused.
const INVALID: u8 = 0xff;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Encoding {
    #[default]
    Unknown,
    Utf8,
    Utf16Le,
    Utf16Be,
}

#[derive(Default)]
pub(super) struct Decoder {
    encoding: Encoding,
    /// The start of a character whose end has not arrived.
    held: Vec<u8>,
}

impl Decoder {
    pub(super) fn name(&self) -> &'static str {
        if matches!(self.encoding, Encoding::Utf16Le | Encoding::Utf16Be) { "UTF-16" } else { "UTF-8" }
    }

    pub(super) fn decode(&mut self, bytes: &[u8], out: &mut Vec<u8>) {
        if self.encoding == Encoding::Unknown {
            let mut start = self.held.iter().chain(bytes);
            // Without a byte order mark, the zero half of an ASCII character gives UTF-16 away.
            self.encoding = match (start.next(), start.next()) {
                (_, None) => Encoding::Unknown,
                (Some(0xff), Some(0xfe)) | (Some(1..), Some(0)) => Encoding::Utf16Le,
                (Some(0xfe), Some(0xff)) | (Some(0), Some(1..)) => Encoding::Utf16Be,
                _ => Encoding::Utf8,
            };
        }
        match self.encoding {
            Encoding::Unknown => self.held.extend_from_slice(bytes),
            Encoding::Utf8 => {
                out.append(&mut self.held);
                out.extend_from_slice(bytes);
            }
            Encoding::Utf16Le => self.decode_utf16(bytes, u16::from_le_bytes, out),
            Encoding::Utf16Be => self.decode_utf16(bytes, u16::from_be_bytes, out),
        }
    }

    pub(super) fn finish(&mut self, out: &mut Vec<u8>) {
        if self.encoding == Encoding::Unknown {
            out.append(&mut self.held);
        } else if !std::mem::take(&mut self.held).is_empty() {
            out.push(INVALID);
        }
    }

    fn decode_utf16(&mut self, bytes: &[u8], unit: fn([u8; 2]) -> u16, out: &mut Vec<u8>) {
        self.held.extend_from_slice(bytes);
        let pairs = self.held.as_chunks::<2>().0;
        let awaits_low_surrogate = pairs.last().is_some_and(|pair| (0xd800..0xdc00).contains(&unit(*pair)));
        let ready = pairs.len() - usize::from(awaits_low_surrogate);
        for letter in char::decode_utf16(pairs.iter().take(ready).map(|pair| unit(*pair))) {
            match letter {
                Ok(letter) => out.extend_from_slice(letter.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(_) => out.push(INVALID),
            }
        }
        self.held.drain(..2 * ready);
    }
}

/// `text` in the encoding of `original`. A byte order mark is part of the text.
pub(crate) fn encode_like(original: &[u8], text: String) -> Vec<u8> {
    let mut decoder = Decoder::default();
    decoder.decode(original.get(..2).unwrap_or_default(), &mut Vec::new());
    match decoder.encoding {
        Encoding::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Encoding::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Encoding::Unknown | Encoding::Utf8 => text.into_bytes(),
    }
}
