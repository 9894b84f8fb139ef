//! Chart versions and their ranges, in the syntax of `Masterminds/semver`, which Helm uses.

use std::cmp::Ordering;

use semver::Version;

/// Reads a version that may have a `v` before it, and may lack its minor or patch number.
pub(super) fn parse(text: &str) -> Option<Version> {
    let has_wildcard = text.split(['-', '+']).next()?.contains(['x', 'X', '*']);
    partial(text).filter(|_| !has_wildcard).map(|(version, _)| version)
}

/// The version with zeros for what is left open, and how many of its numbers are given.
fn partial(text: &str) -> Option<(Version, usize)> {
    let text = text.strip_prefix('v').unwrap_or(text);
    let (numbers, suffix) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
    let given = numbers.split('.').take_while(|part| !matches!(*part, "x" | "X" | "*"));
    let given: Vec<u64> =
        given.map(|part| part.parse().ok()).collect::<Option<_>>().filter(|all: &Vec<_>| all.len() <= 3)?;
    let number = |index: usize| given.get(index).copied().unwrap_or(0);
    Some((Version::parse(&format!("{}.{}.{}{suffix}", number(0), number(1), number(2))).ok()?, given.len()))
}

/// Alternatives split by `||`, each a list of bounds that must all hold.
pub(super) struct Range(Vec<Vec<Bound>>);

struct Bound {
    operator: &'static str,
    limit: Version,
    given: usize,
}

impl Range {
    /// An empty range admits every release.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let text = if text.trim().is_empty() { "*" } else { text };
        text.split("||").map(bounds).collect::<Option<_>>().map(Self)
    }

    /// A pre-release fits only an alternative that names one.
    pub(super) fn admits(&self, version: &str) -> bool {
        let Some(version) = parse(version) else { return false };
        self.0.iter().any(|bounds| {
            (version.pre.is_empty() || bounds.iter().any(|bound| !bound.limit.pre.is_empty()))
                && bounds.iter().all(|bound| bound.admits(&version))
        })
    }
}

fn bounds(text: &str) -> Option<Vec<Bound>> {
    const OPERATORS: [&str; 11] = [">=", "=>", "<=", "=<", "!=", "~>", ">", "<", "=", "~", "^"];
    let mut bounds = Vec::<Bound>::new();
    let mut words = text.split([' ', '\t', ',']).filter(|word| !word.is_empty());
    while let Some(word) = words.next() {
        let (operator, rest) = if word == "-" {
            bounds.last_mut()?.operator = ">=";
            ("<=", "")
        } else {
            OPERATORS.iter().find_map(|operator| Some((*operator, word.strip_prefix(operator)?))).unwrap_or(("=", word))
        };
        let (limit, given) = partial(if rest.is_empty() { words.next()? } else { rest })?;
        bounds.push(Bound { operator, limit, given });
    }
    (!bounds.is_empty()).then_some(bounds)
}

impl Bound {
    fn admits(&self, version: &Version) -> bool {
        let numbers = |version: &Version| [version.major, version.minor, version.patch];
        let by_first =
            |count| numbers(version).into_iter().take(count).cmp(numbers(&self.limit).into_iter().take(count));
        let exactly = version.cmp_precedence(&self.limit);
        let loosely = if self.given == 3 { exactly } else { by_first(self.given) };
        match self.operator {
            ">=" | "=>" => exactly.is_ge(),
            "<=" | "=<" => loosely.is_le(),
            ">" => loosely.is_gt(),
            "<" => exactly.is_lt(),
            "!=" => loosely.is_ne(),
            "~" | "~>" => exactly.is_ge() && by_first(self.given.min(2)).is_eq(),
            "^" => {
                let zeros = numbers(&self.limit).iter().take_while(|number| **number == 0).count();
                exactly.is_ge() && by_first(self.given.min(zeros + 1)).is_eq()
            }
            _ => exactly != Ordering::Less && loosely.is_eq(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_admits_what_helm_admits() {
        for (range, inside, outside) in [
            ("1.2.3", "v1.2.3+build", "1.2.4"),
            ("1.2", "1.2.9", "1.3.0"),
            ("6.*.*", "6.14.1", "7.0.0"),
            ("", "0.1.0", "1.0.0-rc.1"),
            (">= 1.2, <2", "1.9.0", "2.0.0"),
            (">1.2", "1.3.0", "1.2.9"),
            ("<=1.x", "1.9.9", "2.0.0"),
            ("~1.2.3", "1.2.9", "1.3.0"),
            ("~1", "1.9.0", "2.0.0"),
            ("^1.2.3", "1.9.0", "1.2.2"),
            ("^0.2.3", "0.2.9", "0.3.0"),
            ("^0.0.3", "0.0.3", "0.0.4"),
            ("1.2 - 1.4.5", "1.4.5", "1.4.6"),
            ("1.x || >=3.0.0-0", "3.1.0-rc.1", "1.1.0-rc.1"),
            ("!=1.2.x", "1.3.0", "1.2.7"),
        ] {
            let parsed = Range::parse(range).unwrap();
            assert!(parsed.admits(inside) && !parsed.admits(outside), "{range}");
        }
        assert!(
            ["--devel", "latest", ">=", "1 ||", "1.2.3.4", "- 1"].iter().all(|range| Range::parse(range).is_none())
        );
    }
}
