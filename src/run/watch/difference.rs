//! Sets one run beside the run before.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::source::Diagnostic;
use crate::value::ordered;

/// Pairs the items that have one key, in their order. Those that are left of `before` come last.
pub(crate) fn pair_up<'a, T, K: Hash + Eq>(
    before: &'a [T],
    after: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> Vec<(Option<&'a T>, Option<&'a T>)> {
    let aligned = before.iter().zip(after).take_while(|(old, new)| key(old) == key(new));
    let mut pairs: Vec<_> = aligned.map(|(old, new)| (Some(old), Some(new))).collect();
    let mut left: Vec<_> = before.iter().skip(pairs.len()).map(Some).collect();
    let mut places: FxHashMap<K, VecDeque<usize>> = FxHashMap::default();
    for (place, old) in left.iter().flatten().enumerate() {
        places.entry(key(old)).or_default().push_back(place);
    }
    for new in after.iter().skip(pairs.len()) {
        let place = places.get_mut(&key(new)).and_then(VecDeque::pop_front);
        pairs.push((place.and_then(|place| left.get_mut(place)?.take()), Some(new)));
    }
    pairs.extend(left.into_iter().flatten().map(|old| (Some(old), None)));
    pairs
}

/// The problems that the run before did not have, each once. A line says which files are usable again.
pub(crate) fn new_problems(before: &[Diagnostic], after: &[Diagnostic], changes: &mut String) -> Vec<Diagnostic> {
    fn broken(problems: &[Diagnostic]) -> Vec<&str> {
        let errors = problems.iter().filter(|problem| problem.is_error());
        ordered(errors.filter_map(|problem| problem.file.as_deref()))
    }
    let still_broken = broken(after);
    for file in broken(before).into_iter().filter(|file| still_broken.binary_search(file).is_err()) {
        changes.push_str(&format!("gone: the errors in {}\n", file.escape_debug()));
    }
    let mut seen: FxHashSet<_> = before.iter().map(key).collect();
    after.iter().filter(|problem| seen.insert(key(problem))).cloned().collect()
}

/// A line for the summary, since an error is shown only in the run that it appears in.
pub(crate) fn error_count(problems: &[Diagnostic]) -> String {
    let errors = problems.iter().filter(|problem| problem.is_error());
    match errors.map(key).collect::<FxHashSet<_>>().len() {
        0 => String::new(),
        1 => "the input has 1 error\n".to_owned(),
        count => format!("the input has {count} errors\n"),
    }
}

fn key(problem: &Diagnostic) -> (&str, Option<&str>, Option<usize>) {
    (&problem.message, problem.file.as_deref(), problem.place.as_ref().map(|place| place.line))
}
