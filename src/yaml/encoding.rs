//! Turns bytes into text and back. A byte order mark names the encoding, which is otherwise UTF-8.

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_16BE, UTF_16LE};

use super::BOM;

/// Stands for what could not be decoded. It is never valid UTF-8, so the document that holds it is refused.
const INVALID: u8 = 0xff;

/// Adds the next piece of a stream to `out`, as UTF-8.
pub(super) fn decode(decoder: &mut Decoder, mut bytes: &[u8], is_last: bool, out: &mut Vec<u8>) {
    let mut piece = [0; 4096];
    loop {
        let (result, read, written) = decoder.decode_to_utf8_without_replacement(bytes, &mut piece, is_last);
        out.extend_from_slice(piece.get(..written).unwrap_or_default());
        bytes = bytes.get(read..).unwrap_or_default();
        match result {
            DecoderResult::InputEmpty => return,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(..) => out.push(INVALID),
        }
    }
}

/// The byte order mark of a file, if it has one. Decoding drops it, and a rewrite puts it back.
#[derive(Clone, Copy)]
pub(crate) struct Mark(Option<&'static Encoding>);

impl Mark {
    pub(crate) fn of(file: &[u8]) -> Self {
        Self(Encoding::for_bom(file).map(|(encoding, _)| encoding))
    }

    pub(crate) fn text(self) -> &'static str {
        if self.0.is_some() { BOM } else { "" }
    }

    /// `text`, which starts with the mark, in the file's encoding. `encoding_rs` writes no UTF-16.
    pub(crate) fn encode(self, text: String) -> Vec<u8> {
        match self.0 {
            Some(encoding) if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Some(encoding) if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            _ => text.into_bytes(),
        }
    }
}
