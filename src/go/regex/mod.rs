//! Regular expressions with Go's syntax and behaviour, run by the engine of the `regex` crate.

mod class;
mod syntax;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::sync::{Arc, OnceLock};

use regex_automata::meta::Regex;
use regex_automata::util::captures::Captures;
use regex_syntax::hir::{Capture, Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind};
use rustc_hash::FxHashMap;

use crate::value::Str;

/// The most heap that one automaton may take.
const MAX_BYTES: usize = 32 << 20;
/// A pattern up to this size stays far below `MAX_BYTES`, so building its automaton cannot fail and can wait.
const DEFERRED_SIZE: usize = 2_000;
/// The total size of the patterns that one thread caches, each counted as at least `MIN_CACHED_SIZE`.
const CACHE_SIZE: usize = 100_000;
const MIN_CACHED_SIZE: usize = 400;

/// A checked pattern. Clones share one automaton, which is built on first use: most rules never meet their kind.
#[derive(Clone)]
pub(crate) struct GoRegex(Arc<Shared>);

struct Shared {
    pattern: Str,
    tree: Hir,
    size: usize,
    /// Each named group with its number. Go lets names repeat.
    names: Vec<(Str, usize)>,
    automaton: OnceLock<Option<Regex>>,
    /// Nearly all texts are ASCII, and an automaton for those alone takes a tenth of the time to build.
    for_ascii: OnceLock<Option<Regex>>,
}

/// Accepts what Go's `regexp.Compile` accepts. The error is Go's text, as it ends up in rule results.
pub(crate) fn compile(pattern: &str) -> Result<GoRegex, String> {
    let describe = |(cause, place): syntax::Error<'_>| format!("error parsing regexp: {cause}: `{place}`");
    let syntax::Parsed { tree, size, names } = syntax::parse(pattern).map_err(describe)?;
    let regex = GoRegex(Arc::new(Shared {
        pattern: pattern.into(),
        tree,
        size,
        names,
        automaton: OnceLock::new(),
        for_ascii: OnceLock::new(),
    }));
    if size > DEFERRED_SIZE && regex.full_automaton().is_none() {
        return Err(describe((syntax::TOO_LARGE, pattern)));
    }
    Ok(regex)
}

/// `compile` for a pattern that is known only at run time, through a bounded cache of this thread.
pub(crate) fn cached(pattern: &str) -> Result<GoRegex, String> {
    thread_local! {
        static CACHE: RefCell<(FxHashMap<Str, GoRegex>, usize)> = RefCell::default();
    }
    CACHE.with_borrow_mut(|(known, total_size)| {
        if let Some(regex) = known.get(pattern) {
            return Ok(regex.clone());
        }
        let regex = compile(pattern)?;
        if *total_size > CACHE_SIZE {
            known.clear();
            *total_size = 0;
        }
        *total_size += regex.0.size.max(MIN_CACHED_SIZE);
        known.insert(regex.0.pattern.clone(), regex.clone());
        Ok(regex)
    })
}

impl GoRegex {
    pub(crate) fn is_match(&self, text: &str) -> bool {
        self.automaton(text).is_some_and(|regex| regex.is_match(text))
    }

    pub(crate) fn find_all<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let matches = self.automaton(text).into_iter().flat_map(|regex| regex.find_iter(text));
        matches.filter_map(|found| text.get(found.range())).collect()
    }

    /// Each match with its groups, found on demand.
    pub(crate) fn matches<'t>(&self, text: &'t str) -> impl Iterator<Item = Match<'t>> {
        let matches = self.automaton(text).into_iter().flat_map(move |regex| regex.captures_iter(text));
        matches.map(move |groups| Match { text, groups })
    }

    /// How many groups capture, apart from the whole match.
    pub(crate) fn group_count(&self) -> usize {
        self.0.tree.properties().explicit_captures_len()
    }

    /// Replaces each match by `template`, in which `$1`, `$name` and `${name}` stand for groups and `$$` for `$`.
    pub(crate) fn replace_all(&self, text: &str, template: &str) -> String {
        self.replace_with(text, |groups, output| self.expand(template, text, groups, output))
    }

    pub(crate) fn replace_all_literal(&self, text: &str, replacement: &str) -> String {
        self.replace_with(text, |_, output| output.push_str(replacement))
    }

    fn automaton(&self, text: &str) -> Option<&Regex> {
        if self.0.size > DEFERRED_SIZE || !text.is_ascii() {
            return self.full_automaton();
        }
        self.0.for_ascii.get_or_init(|| build(&within_ascii(&self.0.tree))).as_ref()
    }

    fn full_automaton(&self) -> Option<&Regex> {
        self.0.automaton.get_or_init(|| build(&self.0.tree)).as_ref()
    }

    fn replace_with(&self, text: &str, write: impl Fn(&Captures, &mut String)) -> String {
        let mut output = String::with_capacity(text.len());
        let mut copied = 0;
        for groups in self.automaton(text).into_iter().flat_map(|regex| regex.captures_iter(text)) {
            let Some(found) = groups.get_match() else { continue };
            output.extend(text.get(copied..found.start()));
            write(&groups, &mut output);
            copied = found.end();
        }
        output.extend(text.get(copied..));
        output
    }

    fn expand(&self, mut template: &str, text: &str, groups: &Captures, output: &mut String) {
        while let Some((before, after)) = template.split_once('$') {
            output.push_str(before);
            let Some((name, rest)) = split_group_name(after) else {
                output.push('$');
                template = after.strip_prefix('$').unwrap_or(after);
                continue;
            };
            // Go reads `$01` and `$1x` as names.
            let span = match name.parse::<u32>() {
                Ok(number) if name == "0" || !name.starts_with('0') => groups.get_group(number as usize),
                _ => self.0.names.iter().filter(|named| named.0 == name).find_map(|named| groups.get_group(named.1)),
            };
            output.extend(span.and_then(|span| text.get(span.range())));
            template = rest;
        }
        output.push_str(template);
    }
}

fn build(tree: &Hir) -> Option<Regex> {
    Regex::builder().configure(Regex::config().nfa_size_limit(Some(MAX_BYTES))).build_from_hir(tree).ok()
}

/// The same pattern, with its classes cut down to ASCII.
fn within_ascii(tree: &Hir) -> Hir {
    match tree.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Repetition(repetition) => Hir::repetition(repetition.with(within_ascii(&repetition.sub))),
        HirKind::Capture(Capture { index, name, sub }) => {
            Hir::capture(Capture { index: *index, name: name.clone(), sub: within_ascii(sub).into() })
        }
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(within_ascii).collect()),
        HirKind::Alternation(parts) => Hir::alternation(parts.iter().map(within_ascii).collect()),
        _ => tree.clone(),
    }
}

pub(crate) struct Match<'t> {
    text: &'t str,
    groups: Captures,
}

impl<'t> Match<'t> {
    pub(crate) fn range(&self) -> std::ops::Range<usize> {
        self.groups.get_match().map(|found| found.range()).unwrap_or_default()
    }

    /// Empty for a group that took no part. Group 0 is the whole match.
    pub(crate) fn group(&self, number: usize) -> &'t str {
        self.groups.get_group(number).and_then(|span| self.text.get(span.range())).unwrap_or_default()
    }
}

/// Splits `name` or `{name}` off the text that follows a `$`.
fn split_group_name(text: &str) -> Option<(&str, &str)> {
    let braced = text.strip_prefix('{');
    let text = braced.unwrap_or(text);
    let rest = text.trim_start_matches(|letter: char| letter.is_alphanumeric() || letter == '_');
    let name = text.strip_suffix(rest).filter(|name| !name.is_empty())?;
    Some((name, if braced.is_some() { rest.strip_prefix('}')? } else { rest }))
}

impl std::fmt::Debug for GoRegex {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "/{}/", self.0.pattern)
    }
}
