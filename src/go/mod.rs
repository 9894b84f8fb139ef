//! What Go's libraries do, where a policy can tell: regexes, numbers, durations, times, URLs and certificates.

pub(crate) mod certificate;
pub(crate) mod digest;
pub(crate) mod duration;
pub(crate) mod float;
pub(crate) mod random_text;
pub(crate) mod regex;
pub(crate) mod time;
pub(crate) mod url;
pub(crate) mod version_range;

/// The digits that open `text`, and the rest.
pub(crate) fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().take_while(u8::is_ascii_digit).count())
}
