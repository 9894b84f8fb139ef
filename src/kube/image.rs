//! Container image references, split as Kyverno splits them.

use crate::value::Str;

const DEFAULT_REGISTRY: &str = "docker.io";
const MAX_PATH: usize = 255;
const MAX_TAG: usize = 128;

/// The parts of `registry/path:tag@digest`. A part that is absent is empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Image {
    pub(crate) registry: Str,
    /// The last component of the path.
    pub(crate) name: Str,
    /// Upstream quirk: `nginx` has the path `nginx`, not `library/nginx`.
    pub(crate) path: Str,
    /// `latest` when there is neither tag nor digest.
    pub(crate) tag: Str,
    pub(crate) digest: Str,
}

impl Image {
    /// The error is upstream's text, as it ends up in rule results.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let (registry, rest) =
            text.split_once('/').filter(|(first, _)| names_a_registry(first)).unwrap_or((DEFAULT_REGISTRY, text));
        let parsed = match Self::split(registry, rest) {
            Some(image) => image.check_limits().map(|()| image),
            None if Self::split(&registry.to_lowercase(), &rest.to_lowercase()).is_some() => {
                Err("repository name must be lowercase")
            }
            None => Err("invalid reference format"),
        };
        parsed.map_err(|cause| {
            format!(
                "bad image: {registry}/{rest}, defaultRegistry: {DEFAULT_REGISTRY}, \
                 enableDefaultRegistryMutation: true: {cause}"
            )
        })
    }

    /// `registry/path@digest`, or `registry/path:tag` without a digest.
    pub(crate) fn reference(&self) -> String {
        if self.digest.is_empty() {
            return self.reference_with_tag();
        }
        [&self.registry, "/", &self.path, "@", &self.digest].concat()
    }

    /// `registry/path:tag`. Upstream quirk: with a digest and no tag, it ends in a bare colon.
    pub(crate) fn reference_with_tag(&self) -> String {
        [&self.registry, "/", &self.path, ":", &self.tag].concat()
    }

    fn split(registry: &str, rest: &str) -> Option<Self> {
        let (rest, digest) = split_off(rest, '@', is_digest)?;
        let (path, tag) = split_off(rest, ':', is_tag)?;
        // Upstream quirk: `my_host.io` is no host name, but passes as a path component and then counts as the registry.
        let valid = (is_registry(registry) || is_path_component(registry)) && path.split('/').all(is_path_component);
        valid.then(|| Self {
            registry: registry.into(),
            name: path.rsplit('/').next().unwrap_or(path).into(),
            path: path.into(),
            tag: if tag.is_empty() && digest.is_empty() { "latest" } else { tag }.into(),
            digest: digest.into(),
        })
    }

    fn check_limits(&self) -> Result<(), &'static str> {
        if self.path.len() > MAX_PATH {
            return Err("repository name must not be more than 255 characters");
        }
        let Some((algorithm, hash)) = self.digest.split_once(':') else { return Ok(()) };
        let (length, cased) = match algorithm {
            "sha256" => (64, hash),
            "sha384" => (96, hash),
            "sha512" => (128, hash),
            _ if has_upper_case(algorithm) => (hash.len(), algorithm),
            _ => return Err("unsupported digest algorithm"),
        };
        if hash.len() != length {
            return Err("invalid checksum digest length");
        }
        if has_upper_case(cased) { Err("invalid checksum digest format") } else { Ok(()) }
    }
}

fn names_a_registry(first: &str) -> bool {
    first.contains(['.', ':']) || first == "localhost" || has_upper_case(first)
}

fn has_upper_case(text: &str) -> bool {
    text.chars().any(char::is_uppercase)
}

/// Splits off an optional last part, which must be valid if its mark is there.
fn split_off(text: &str, mark: char, is_valid: fn(&str) -> bool) -> Option<(&str, &str)> {
    text.split_once(mark).map_or(Some((text, "")), |parts| is_valid(parts.1).then_some(parts))
}

fn made_of(text: &str, allowed: impl Fn(u8) -> bool) -> bool {
    !text.is_empty() && text.bytes().all(allowed)
}

fn is_registry(registry: &str) -> bool {
    let with_port = registry.rsplit_once(':').filter(|(_, port)| made_of(port, |byte| byte.is_ascii_digit()));
    let host = with_port.map_or(registry, |(host, _)| host);
    match host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
        Some(address) => made_of(address, |byte| byte.is_ascii_hexdigit() || byte == b':'),
        None => host.split('.').all(|label| {
            made_of(label, |byte| byte.is_ascii_alphanumeric() || byte == b'-') && label.trim_matches('-') == label
        }),
    }
}

fn is_path_component(component: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit();
    let is_separator = |run: &str| matches!(run, "." | "_" | "__") || run.bytes().all(|byte| byte == b'-');
    component.starts_with(is_plain) && component.ends_with(is_plain) && component.split(is_plain).all(is_separator)
}

fn is_tag(tag: &str) -> bool {
    tag.len() <= MAX_TAG
        && !tag.starts_with(['.', '-'])
        && made_of(tag, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'-'))
}

fn is_digest(digest: &str) -> bool {
    let is_word = |word: &str| {
        word.starts_with(|first: char| first.is_ascii_alphabetic())
            && made_of(word, |byte| byte.is_ascii_alphanumeric())
    };
    digest.split_once(':').is_some_and(|(algorithm, hash)| {
        algorithm.split(['-', '_', '+', '.']).all(is_word)
            && hash.len() >= 32
            && made_of(hash, |byte| byte.is_ascii_hexdigit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_references() {
        for (text, expected) in [
            ("nginx", ["docker.io", "nginx", "nginx", "latest"]),
            ("nginx:1.2_A", ["docker.io", "nginx", "nginx", "1.2_A"]),
            ("team/a__b--c", ["docker.io", "team/a__b--c", "a__b--c", "latest"]),
            ("localhost/a", ["localhost", "a", "a", "latest"]),
            ("localhost:5000", ["docker.io", "localhost", "localhost", "5000"]),
            ("Host/a", ["Host", "a", "a", "latest"]),
            ("r.io:443/a/b:v1", ["r.io:443", "a/b", "b", "v1"]),
            ("[::1]:80/a", ["[::1]:80", "a", "a", "latest"]),
            ("my_host.io/a", ["my_host.io", "a", "a", "latest"]),
        ] {
            let image = Image::parse(text).unwrap();
            assert_eq!([image.registry, image.path, image.name, image.tag], expected);
        }
    }

    #[test]
    fn a_digest_wins_over_a_tag() {
        let digest = format!("sha256:{}", "a".repeat(64));
        for (tag, with_tag) in [("", "docker.io/a:"), (":v1", "docker.io/a:v1")] {
            let image = Image::parse(&format!("a{tag}@{digest}")).unwrap();
            assert_eq!(image.reference(), format!("docker.io/a@{digest}"));
            assert_eq!(image.reference_with_tag(), with_tag);
        }
        assert_eq!(Image::parse("a").unwrap().reference(), "docker.io/a:latest");
    }

    #[test]
    fn errors_name_the_cause() {
        for text in ["", "a:", "a:-1", "a b", "a//b", "a..b", "a@sha256:abc", "r.io:x/a", "-r.io/a", "{{ image }}"] {
            assert!(Image::parse(text).unwrap_err().ends_with(": invalid reference format"), "{text}");
        }
        for (text, cause) in [
            ("Nginx".to_owned(), "repository name must be lowercase"),
            ("a".repeat(256), "repository name must not be more than 255 characters"),
            (format!("a@sha256:{}", "a".repeat(40)), "invalid checksum digest length"),
            (format!("a@sha256:{}", "A".repeat(64)), "invalid checksum digest format"),
            (format!("a@md5:{}", "a".repeat(32)), "unsupported digest algorithm"),
        ] {
            let settings = "defaultRegistry: docker.io, enableDefaultRegistryMutation: true";
            assert_eq!(Image::parse(&text).unwrap_err(), format!("bad image: docker.io/{text}, {settings}: {cause}"));
        }
    }
}
