//! An entry of `kinds`, such as `Pod`, `apps/v1/Deployment` or `Pod/exec`.

use crate::kube::wildcard;
use crate::value::Str;

/// Each part may hold wildcards. A part that was left out is `*`, but for the subresource, which is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct KindSelector {
    pub(crate) group: Str,
    pub(crate) version: Str,
    pub(crate) kind: Str,
    pub(crate) subresource: Str,
    is_kind_wild: bool,
}

impl KindSelector {
    /// Whether `kind` fits that part. Rules try long lists of selectors, and most fail here.
    #[inline]
    pub(crate) fn has_kind(&self, kind: &str) -> bool {
        if self.is_kind_wild { wildcard::matches(&self.kind, kind) } else { self.kind == kind }
    }

    /// Text with more than four parts gives a selector that is all empty and matches nothing.
    pub(crate) fn parse(text: &str) -> Self {
        let last_slash = text.bytes().rposition(|byte| byte == b'/');
        let cuts =
            text.bytes().enumerate().filter(|(at, byte)| *byte == b'/' || (*byte == b'.' && Some(*at) > last_slash));
        let (mut parts, mut count, mut start) = ([""; 5], 0, 0);
        for (part, end) in parts.iter_mut().zip(cuts.map(|(at, _)| at).chain([text.len()])) {
            *part = text.get(start..end).unwrap_or_default();
            (count, start) = (count + 1, end + 1);
        }
        let [group, version, kind, subresource] = match *parts.split_at(count).0 {
            [kind] => ["*", "*", kind, ""],
            ["*", subresource] if !subresource.contains(char::is_uppercase) => ["*", "*", "*", subresource],
            [version, kind] if is_version(version) => ["*", version, kind, ""],
            [kind, subresource] => ["*", "*", kind, subresource],
            [version, kind, subresource] if is_version(version) => ["*", version, kind, subresource],
            [group, version, kind] => [group, version, kind, ""],
            [group, version, kind, subresource] => [group, version, kind, subresource],
            _ => [""; 4],
        }
        .map(Str::new);
        Self { group, version, is_kind_wild: wildcard::has_wildcard(&kind), kind, subresource }
    }
}

fn is_version(text: &str) -> bool {
    match text.as_bytes() {
        b"*" | [b'v', b'0'..=b'9'] => true,
        [b'v', b'0'..=b'9', stage @ .., b'0'..=b'9'] => stage == b"alpha" || stage == b"beta",
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_versions_from_kinds_and_groups() {
        for (text, expected) in [
            ("Pod", "* * Pod "),
            ("v1beta1/Ingress", "* v1beta1 Ingress "),
            ("Pod/exec", "* * Pod exec"),
            ("Pod.exec", "* * Pod exec"),
            ("*/*", "* * * *"),
            ("*/Pod", "* * Pod "),
            ("v1/Pod/status", "* v1 Pod status"),
            ("networking.k8s.io/v1/Ingress", "networking.k8s.io v1 Ingress "),
            ("apps/*/Deployment/scale", "apps * Deployment scale"),
            ("a/b/c/d.e/f.g", "   "),
        ] {
            let KindSelector { group, version, kind, subresource, .. } = KindSelector::parse(text);
            assert_eq!(format!("{group} {version} {kind} {subresource}"), expected);
        }
    }
}
