//! One element of DER, and the values that a certificate keeps in them.

use der::asn1::AnyRef;
use der::{Decode, Reader, SliceReader};

use crate::go::time::Time;
use crate::value::Value;

pub(super) const BOOLEAN: u8 = 1;
pub(super) const INTEGER: u8 = 2;
/// The tag of an optional field `[n]` is one of these, plus `n`.
pub(super) const PRIMITIVE: u8 = 0x80;
pub(super) const CONSTRUCTED: u8 = 0xa0;

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    pub(super) tag: u8,
    pub(super) content: &'a [u8],
    /// With the tag and the length.
    pub(super) raw: &'a [u8],
}

impl<'a> Element<'a> {
    /// The elements that follow each other in `bytes`.
    pub(super) fn all(bytes: &'a [u8]) -> Option<Vec<Self>> {
        let (mut reader, mut all) = (SliceReader::new(bytes).ok()?, Vec::new());
        while !reader.is_finished() {
            let raw = reader.tlv_bytes().ok()?;
            all.push(Self { tag: *raw.first()?, content: AnyRef::from_der(raw).ok()?.value(), raw });
        }
        Some(all)
    }

    pub(super) fn only(bytes: &'a [u8]) -> Option<Self> {
        if let [only] = *Self::all(bytes)? { Some(only) } else { None }
    }

    pub(super) fn children(self) -> Option<Vec<Self>> {
        Self::all(self.content)
    }

    pub(super) fn child(self, tag: u8) -> Option<Self> {
        self.children()?.into_iter().find(|child| child.tag == tag)
    }

    /// The first two children.
    pub(super) fn pair(self) -> Option<[Self; 2]> {
        self.children()?.first_chunk().copied()
    }

    pub(super) fn is_true(self) -> bool {
        self.content.iter().any(|byte| *byte != 0)
    }

    /// An integer that is not negative.
    pub(super) fn count(self) -> Option<i64> {
        self.content.iter().try_fold(0_i64, |sum, byte| sum.checked_mul(256)?.checked_add((*byte).into()))
    }

    /// The bytes of a bit string.
    pub(super) fn bits(self) -> &'a [u8] {
        self.content.get(1..).unwrap_or_default()
    }

    /// The numbers of an object identifier. The first two share a byte.
    fn numbers(self) -> Vec<i64> {
        let number =
            |bytes: &[u8]| bytes.iter().fold(0_i64, |sum, byte| sum.saturating_mul(128) | i64::from(byte & 0x7f));
        let mut numbers: Vec<_> = self.content.split_inclusive(|byte| *byte < 0x80).map(number).collect();
        if let Some(second) = numbers.first_mut() {
            let first = (*second / 40).min(2);
            *second -= 40 * first;
            numbers.insert(0, first);
        }
        numbers
    }

    pub(super) fn arcs(self) -> Value {
        self.numbers().into_iter().map(Value::Int).collect()
    }

    /// An object identifier, such as `2.5.29.17`.
    pub(super) fn dotted(self) -> String {
        self.numbers().iter().map(i64::to_string).collect::<Vec<_>>().join(".")
    }

    pub(super) fn text(self) -> String {
        const TELETEX: u8 = 20;
        const BMP: u8 = 30;
        match self.tag {
            BMP => encoding_rs::UTF_16BE.decode_without_bom_handling(self.content).0.into_owned(),
            TELETEX => self.content.iter().copied().map(char::from).collect(),
            _ => String::from_utf8_lossy(self.content).into_owned(),
        }
    }

    pub(super) fn time(self) -> Option<String> {
        const SHORT_YEAR: u8 = 23;
        let century = match self.content {
            _ if self.tag != SHORT_YEAR => "",
            [b'5'..=b'9', ..] => "19",
            _ => "20",
        };
        Time::parse("20060102150405Z0700", &format!("{century}{}", self.text())).ok()?.to_rfc3339()
    }
}
