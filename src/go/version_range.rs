//! Semantic versions and their ranges, in the syntax of Go's `blang/semver`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use semver::{BuildMetadata, Version};

/// Reads a full `major.minor.patch` version. The build metadata is dropped, since it plays no part in comparison.
pub(crate) fn parse_version(text: &str) -> Option<Version> {
    let version = Version::parse(text).ok()?;
    let overflows = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit()) && part.parse::<u64>().is_err();
    let fits = version.pre.is_empty() || !version.pre.split('.').any(overflows);
    fits.then_some(Version { build: BuildMetadata::EMPTY, ..version })
}

/// Alternatives split by `||`, each a list of bounds that must all hold: `>=1.2.0 <2.0.0 || 3.x`.
pub(crate) struct VersionRange(Vec<Vec<Bound>>);

struct Bound {
    /// How a version in the range may compare to `limit`.
    allowed: &'static [Ordering],
    limit: Version,
}

impl VersionRange {
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let words = words(text);
        if words.first().is_some_and(|word| word == "||") {
            return Err("First element in range is '||'".into());
        }
        let alternative = |words: &[String]| {
            let mut bounds = Vec::new();
            words.iter().try_for_each(|word| read_word(word, &mut bounds))?;
            if bounds.is_empty() { Err("Last element in range is '||'".to_owned()) } else { Ok(bounds) }
        };
        words.split(|word| word == "||").map(alternative).collect::<Result<_, _>>().map(Self)
    }

    /// For each alternative, the operator and the version of each bound.
    pub(crate) fn comparisons(&self) -> Vec<Vec<(&'static str, String)>> {
        let spelt = |bound: &Bound| {
            let operator = match bound.allowed {
                [Equal] => "==",
                [Greater] => ">",
                [Greater, Equal] => ">=",
                [Less] => "<",
                [Less, Equal] => "<=",
                _ => "!=",
            };
            (operator, bound.limit.to_string())
        };
        self.0.iter().map(|bounds| bounds.iter().map(spelt).collect()).collect()
    }

    pub(crate) fn contains(&self, version: &Version) -> bool {
        self.0.iter().any(|bounds| bounds.iter().all(|bound| bound.allowed.contains(&version.cmp(&bound.limit))))
    }
}

/// Splits at spaces, but not after an operator.
fn words(text: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for piece in text.split(' ') {
        match words.last_mut() {
            Some(word) if word.ends_with(['<', '>', '=']) => word.push_str(piece),
            _ => words.push(piece.into()),
        }
    }
    // Upstream quirk: a word of one character, such as a detached `!`, is dropped.
    words.retain(|word| word.len() > 1);
    words
}

fn read_word(word: &str, bounds: &mut Vec<Bound>) -> Result<(), String> {
    let start = word.find(|letter: char| letter.is_ascii_digit());
    let (operator, version) =
        word.split_at(start.ok_or_else(|| format!("Could not get version from string: {word:?}"))?);
    let invalid = |what: &str| format!("Could not parse Range {word:?}: invalid {what}");
    let mut push = |allowed, limit: Option<Version>| {
        limit.map(|limit| bounds.push(Bound { allowed, limit })).ok_or_else(|| invalid("version"))
    };
    let allowed: &[Ordering] = match operator.trim() {
        "" | "=" | "==" => &[Equal],
        "!" | "!=" => &[Less, Greater],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        "<" => &[Less],
        "<=" => &[Less, Equal],
        // Upstream quirk: with a wildcard, an unknown operator such as `~` asks for the lowest match exactly.
        _ if word.contains('x') => return push(&[Equal], wildcard_span(version).0),
        _ => return Err(invalid("comparator")),
    };
    if !word.contains('x') {
        return push(allowed, parse_version(version));
    }
    let (first, past) = wildcard_span(version);
    match allowed {
        [Greater] => push(&[Greater, Equal], past),
        [Less, Equal] => push(&[Less], past),
        [Equal] => push(&[Greater, Equal], first).and_then(|()| push(&[Less], past)),
        // Upstream quirk: `!1.x` asks for both sides at once, so nothing satisfies it.
        [Less, Greater] => push(&[Less], first).and_then(|()| push(&[Greater, Equal], past)),
        _ => push(allowed, first),
    }
}

/// The lowest version that matches `1.2.x` or `1.x`, and the lowest one past it.
fn wildcard_span(text: &str) -> (Option<Version>, Option<Version>) {
    let filled = text.replacen(".x.x", ".x", 1).replacen(".x", ".0", 1);
    let first = parse_version(&if filled.split('.').count() == 2 { filled + ".0" } else { filled });
    // Upstream quirk: `1.x.x` ends at `1.1.0`.
    let past = first.clone().filter(|_| text.ends_with(".x")).and_then(|first| match text.split('.').count() {
        2 => Some(Version { major: first.major.checked_add(1)?, ..first }),
        3 => Some(Version { minor: first.minor.checked_add(1)?, ..first }),
        _ => None,
    });
    (first, past)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_strict_and_ignore_build_metadata() {
        for text in ["1.2", "v1.2.3", "01.2.3", "1.2.3-01", "1.2.3-", " 1.2.3", "1.2.3-99999999999999999999"] {
            assert_eq!(parse_version(text), None, "{text}");
        }
        assert_eq!(parse_version("1.2.3+a"), Some(Version::new(1, 2, 3)));
    }

    #[test]
    fn ranges_hold_the_right_versions() {
        let version = Version::new(1, 2, 3);
        for (range, wanted) in [
            (">= 1.2.0 <2.0.0", true),
            ("<1.0.0 || >1.2.3-rc.1", true),
            ("!=1.2.3", false),
            ("! 1.2.3", true),
            ("1.x", true),
            ("1.x.x", false),
            ("<=1.2.x", true),
            (">1.2.x", false),
            ("!2.x", false),
        ] {
            assert_eq!(VersionRange::parse(range).unwrap().contains(&version), wanted, "{range}");
        }
        for range in ["", "|| 1.0.0", "1.0.0 ||", "^1.0.0", ">=1.2", "latest"] {
            assert!(VersionRange::parse(range).is_err(), "{range}");
        }
    }
}
