//! Scans eight bytes at a time. The runs in a manifest are too short for `memchr` to repay its call.

const ONES: u64 = u64::from_ne_bytes([1; 8]);

#[inline]
pub(super) fn leading_spaces(bytes: &[u8]) -> usize {
    first(bytes, |word| word ^ (ONES * u64::from(b' ')), |byte| byte != b' ')
}

/// How many bytes come before the first of `stops`, or the end.
#[inline]
pub(super) fn before_any<const N: usize>(bytes: &[u8], stops: [u8; N]) -> usize {
    // A borrow can mark a byte wrongly, but only above one that is marked rightly.
    let zeros = |word: u64| word.wrapping_sub(ONES) & !word & (ONES << 7);
    let marks = |word: u64| stops.iter().fold(0, |marks, stop| marks | zeros(word ^ (ONES * u64::from(*stop))));
    first(bytes, marks, |byte| stops.contains(&byte))
}

/// The length of the first line, without its line feed.
#[inline]
pub(crate) fn line_length(text: &str) -> usize {
    before_any(text.as_bytes(), *b"\n")
}

/// The length of a word such as `app.kubernetes.io/name`, as most keys and values are.
#[inline]
pub(super) fn word_length(bytes: &[u8]) -> usize {
    const LOW_BITS: u64 = ONES * 0x7f;
    // The top bit of each ASCII byte from `low` to `high`.
    let within = |word: u64, low: u8, high: u8| {
        ((word & LOW_BITS) + ONES * u64::from(0x80 - low))
            & !((word & LOW_BITS) + ONES * u64::from(0x7f - high))
            & !word
    };
    let marks = |word: u64| !(within(word, b'-', b'9') | within(word | (ONES * 0x20), b'a', b'z')) & !LOW_BITS;
    first(bytes, marks, |byte| !matches!(byte, b'-'..=b'9' | b'A'..=b'Z' | b'a'..=b'z'))
}

/// The place of the first byte that `is_stop` takes. In a word, that is the lowest in which `marks` sets a bit.
#[inline(always)]
fn first(bytes: &[u8], marks: impl Fn(u64) -> u64, is_stop: impl Fn(u8) -> bool) -> usize {
    let mut rest = bytes;
    while let Some((word, after)) = rest.split_first_chunk() {
        match marks(u64::from_le_bytes(*word)) {
            0 => rest = after,
            found => return bytes.len() - rest.len() + found.trailing_zeros() as usize / 8,
        }
    }
    bytes.len() - rest.len() + rest.iter().take_while(|byte| !is_stop(**byte)).count()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_scan_by_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        let alphabet = b"      !;\x0b\x8a\xba\xa0\x00\xffabcdefgh:\n#";
        for _ in 0..5000 {
            let width = random.usize(1..=alphabet.len());
            let bytes: Vec<u8> = (0..random.usize(..30)).map(|_| alphabet[random.usize(..width)]).collect();
            assert_eq!(leading_spaces(&bytes), bytes.iter().take_while(|byte| **byte == b' ').count());
            assert_eq!(before_any(&bytes, *b":\n#"), bytes.iter().take_while(|byte| !b":\n#".contains(byte)).count());
        }
        for (byte, before) in (0..=u8::MAX).flat_map(|byte| (0..10).map(move |before| (byte, before))) {
            let is_in_word = byte.is_ascii_alphanumeric() || b"-./".contains(&byte);
            let bytes = [&b"aZ0-./zA9x"[..before], &[byte], b" and more"].concat();
            assert_eq!(word_length(&bytes), before + usize::from(is_in_word), "{byte}");
        }
    }
}
