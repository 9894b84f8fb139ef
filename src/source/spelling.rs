//! Finds the name that a misspelt word stands for, to offer it as help.

use super::Help;

/// The known name that `word` is most likely a slip for. Case is ignored.
pub(crate) fn nearest<'a>(word: &str, known: &[&'a str]) -> Option<&'a str> {
    let word = word.to_lowercase();
    nearest_by(&word, known.iter().copied(), |name| strsim::osa_distance(&word, &name.to_lowercase()))
}

/// As `nearest`, by another measure. A third of a name's letters may be wrong.
pub(crate) fn nearest_by<'a>(
    word: &str,
    known: impl Iterator<Item = &'a str>,
    distance: impl Fn(&str) -> usize,
) -> Option<&'a str> {
    let (length, allowance) = (word.chars().count(), |name: &str| name.len().div_ceil(3));
    // A distance takes quadratic time, and lengths rule out most names.
    let plausible = known.filter(|name| name.chars().count().abs_diff(length) <= allowance(name));
    let distances = plausible.map(|name| (distance(name), name));
    distances.filter(|(distance, name)| *distance <= allowance(name)).min().map(|(_, name)| name)
}

/// Help that offers the nearest of `known`, if one is near.
pub(crate) fn did_you_mean<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<Help> {
    nearest(word, &known.collect::<Vec<_>>()).map(|name| Help::did_you_mean(word, name))
}

/// Help for a word that is none of `known`: the nearest of them, or else all.
pub(crate) fn suggest(word: &str, known: &[&str]) -> Help {
    did_you_mean(word, known.iter().copied()).unwrap_or_else(|| format!("use one of `{}`", known.join("`, `")).into())
}
