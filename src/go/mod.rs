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
