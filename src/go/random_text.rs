//! Makes up text that a POSIX regular expression matches.

use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

use super::regex;

/// The most repeats of `*` and `+`, as upstream.
const UNBOUNDED_REPEATS: u32 = 4096;
const MAX_STEPS: usize = 1 << 20;

#[derive(Debug)]
pub(crate) enum Refusal {
    /// In the words of Go's parser.
    Syntax(String),
    Unsupported(String),
    /// It matches nothing, or only very long text.
    Unreachable,
}

impl std::fmt::Display for Refusal {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Syntax(cause) => formatter.write_str(cause),
            Self::Unsupported(pattern) => write!(formatter, "unsupported pattern `{pattern}`"),
            Self::Unreachable => formatter.write_str("cannot make up text for this pattern"),
        }
    }
}

/// The same seed gives the same text.
pub(crate) fn matching(pattern: &str, seed: u64) -> Result<String, Refusal> {
    regex::cached(pattern).map_err(Refusal::Syntax)?;
    if let Some(letter) = perl_escape(pattern) {
        return Err(Refusal::Syntax(format!("error parsing regexp: invalid escape sequence: `\\{letter}`")));
    }
    let tree = regex_syntax::parse(pattern).map_err(|_| Refusal::Unsupported(pattern.to_owned()))?;
    let (mut text, mut steps) = (String::new(), MAX_STEPS);
    generate(&tree, &mut text, &mut steps, &mut Rng::with_seed(seed)).ok_or(Refusal::Unreachable)?;
    Ok(text)
}

/// Upstream quirk: this one function lacks `\d`, `\w` and the like.
fn perl_escape(pattern: &str) -> Option<char> {
    let mut letters = pattern.chars();
    std::iter::from_fn(|| letters.find(|letter| *letter == '\\').and_then(|_| letters.next()))
        .find(|escaped| escaped.is_ascii_alphabetic() && !"afnrtvx".contains(*escaped))
}

fn generate(tree: &Hir, text: &mut String, steps: &mut usize, random: &mut Rng) -> Option<()> {
    *steps = steps.checked_sub(1)?;
    match tree.kind() {
        HirKind::Empty | HirKind::Look(Look::Start | Look::End) => {}
        HirKind::Look(_) => return None,
        HirKind::Literal(literal) => {
            *steps = steps.checked_sub(literal.0.len())?;
            text.push_str(&String::from_utf8_lossy(&literal.0));
        }
        HirKind::Class(Class::Unicode(class)) => text.push(pick(class, random)?),
        HirKind::Class(Class::Bytes(class)) => text.push(pick(&class.to_unicode_class()?, random)?),
        HirKind::Capture(group) => generate(&group.sub, text, steps, random)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| generate(part, text, steps, random))?,
        HirKind::Alternation(branches) => generate(random.choice(branches)?, text, steps, random)?,
        HirKind::Repetition(repeat) => {
            let count = random.u32(repeat.min..=repeat.max.unwrap_or(UNBOUNDED_REPEATS).max(repeat.min));
            (0..count).try_for_each(|_| generate(&repeat.sub, text, steps, random))?;
        }
    }
    Some(())
}

fn pick(class: &ClassUnicode, random: &mut Rng) -> Option<char> {
    // The surrogates are a gap in a range, so each range is taken as its parts on either side of them.
    let parts = || {
        class.iter().flat_map(|range| {
            let (first, end) = (u32::from(range.start()), u32::from(range.end()) + 1);
            [first..end.min(0xd800), first.max(0xe000)..end]
        })
    };
    let mut place = random.choice(0..parts().map(|part| part.len()).sum::<usize>())?;
    for mut part in parts() {
        match place.checked_sub(part.len()) {
            Some(later) => place = later,
            None => return char::from_u32(part.nth(place)?),
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_seed_alone_decides() {
        let [first, again, other] = [1, 1, 2].map(|seed| matching("[a-z]{20}(x|y)+", seed).unwrap());
        assert_eq!(first, again);
        assert_ne!(first, other);
    }

    #[test]
    fn picks_from_wide_classes_without_walking_them() {
        let text: String = (0..50).map(|seed| matching("[^a]{1000}", seed).unwrap()).collect();
        assert_eq!(text.chars().filter(|letter| *letter != 'a').count(), 50_000);
        let around_surrogates = matching(r"[a\x{d7ff}-\x{e000}]{1000}", 0).unwrap();
        let letters: std::collections::BTreeSet<char> = around_surrogates.chars().collect();
        assert_eq!(letters, ['a', '\u{d7ff}', '\u{e000}'].into());
    }
}
