//! The API server's rules for names, label keys and label values.

pub(crate) const MAX_LABEL: usize = 63;
pub(crate) const MAX_SUBDOMAIN: usize = 253;

/// An RFC 1123 subdomain, as most object names are. Kubernetes does not limit the length of each part.
pub(crate) fn is_dns_subdomain(name: &str) -> bool {
    name.len() <= MAX_SUBDOMAIN && name.split('.').all(is_dns_word)
}

/// A label or annotation key: a name with an optional `subdomain/` before it.
pub(crate) fn is_qualified_name(key: &str) -> bool {
    let name = match key.split_once('/') {
        Some((prefix, name)) if is_dns_subdomain(prefix) => name,
        _ => key,
    };
    !name.is_empty() && is_label_value(name)
}

pub(crate) fn is_label_value(value: &str) -> bool {
    value.len() <= MAX_LABEL && is_label_word(value)
}

/// A label value of any length.
pub(crate) fn is_label_word(value: &str) -> bool {
    const INNER: [char; 3] = ['-', '_', '.'];
    value.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_' | b'.'))
        && !value.starts_with(INNER)
        && !value.ends_with(INNER)
}

/// An RFC 1123 label of any length.
pub(crate) fn is_dns_word(word: &str) -> bool {
    !word.is_empty()
        && word.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
        && !word.starts_with('-')
        && !word.ends_with('-')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_has_its_own_alphabet_and_length() {
        let checks = [is_dns_subdomain, is_qualified_name, is_label_value];
        for (name, expected) in [
            ("a-1", [true, true, true]),
            ("a.b", [true, true, true]),
            ("A_b", [false, true, true]),
            ("a..b", [false, true, true]),
            ("a.io/B", [false, true, false]),
            ("", [false, false, true]),
            (&"a".repeat(63), [true; 3]),
            (&"a".repeat(64), [true, false, false]),
        ] {
            assert_eq!(checks.map(|check| check(name)), expected, "{name}");
        }
        for name in ["-a", "a.", "/a", "a/", "a/b/c", "A.io/b", "é", &"a".repeat(254)] {
            assert_eq!(checks.map(|check| check(name)), [false; 3], "{name}");
        }
    }
}
