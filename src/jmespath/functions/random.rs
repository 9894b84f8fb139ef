//! Kyverno's `random`: text that a regular expression matches.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

use super::{Arguments, Function, Returned, STRING, Type};
use crate::jmespath::Error;
use crate::kube::go_regex;

pub(super) const FUNCTIONS: &[Function] = &[Function::new(
    "random",
    &[STRING],
    Type::String,
    random,
    "makes up text that matches a POSIX regular expression, such as `[a-z0-9]{8}`; not fit for secrets",
)];

/// The most repeats of `*` and `+`, as upstream.
const UNBOUNDED_REPEATS: u32 = 4096;
const MAX_STEPS: usize = 1 << 20;

fn random(arguments: &Arguments<'_>) -> Returned {
    let pattern = arguments.text(0);
    if pattern.is_empty() {
        return Err(Error::failed("no pattern provided"));
    }
    go_regex::cached(pattern).map_err(Error::Failed)?;
    if let Some(letter) = perl_escape(pattern) {
        return Err(Error::Failed(format!("error parsing regexp: invalid escape sequence: `\\{letter}`")));
    }
    let tree = regex_syntax::parse(pattern).map_err(|_| arguments.error(format!("unsupported pattern `{pattern}`")))?;
    let (mut text, mut steps) = (String::new(), MAX_STEPS);
    generate(&tree, &mut text, &mut steps).ok_or_else(|| arguments.error("cannot make up text for this pattern"))?;
    Ok(text.into())
}

/// Upstream quirk: this one function lacks `\d`, `\w` and the like.
fn perl_escape(pattern: &str) -> Option<char> {
    let mut letters = pattern.chars();
    std::iter::from_fn(|| letters.find(|letter| *letter == '\\').and_then(|_| letters.next()))
        .find(|escaped| escaped.is_ascii_alphabetic() && !"afnrtvx".contains(*escaped))
}

fn generate(tree: &Hir, text: &mut String, steps: &mut usize) -> Option<()> {
    *steps = steps.checked_sub(1)?;
    match tree.kind() {
        HirKind::Empty | HirKind::Look(Look::Start | Look::End) => {}
        HirKind::Look(_) => return None,
        HirKind::Literal(literal) => {
            *steps = steps.checked_sub(literal.0.len())?;
            text.push_str(&String::from_utf8_lossy(&literal.0));
        }
        HirKind::Class(Class::Unicode(class)) => text.push(pick(class)?),
        HirKind::Class(Class::Bytes(class)) => text.push(pick(&class.to_unicode_class()?)?),
        HirKind::Capture(group) => generate(&group.sub, text, steps)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| generate(part, text, steps))?,
        HirKind::Alternation(branches) => generate(fastrand::choice(branches)?, text, steps)?,
        HirKind::Repetition(repeat) => {
            let count = fastrand::u32(repeat.min..=repeat.max.unwrap_or(UNBOUNDED_REPEATS).max(repeat.min));
            (0..count).try_for_each(|_| generate(&repeat.sub, text, steps))?;
        }
    }
    Some(())
}

fn pick(class: &ClassUnicode) -> Option<char> {
    let mut letters = class.iter().flat_map(|range| range.start()..=range.end());
    let count = class.iter().map(|range| (range.start()..=range.end()).size_hint().0).sum();
    letters.nth(fastrand::choice(0..count)?)
}
