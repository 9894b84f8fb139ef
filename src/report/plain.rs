//! Rewords a result's message for a person. Reports keep upstream's wording, which wraps a cause in each step that it passed.

use crate::engine::{RuleResult, Status};
use crate::report::finding::violation_message;

/// A message, taken apart.
#[derive(Default)]
pub(super) struct Plain {
    pub(super) title: String,
    /// The part of the rule that was being evaluated, outermost first.
    pub(super) within: Vec<String>,
    pub(super) help: Option<String>,
}

/// The openings that wrap a cause, and the part of the rule that each stands for. `{q}` is a query, `{}` is kept, `{_}` is not.
const WRAPPERS: [(&str, &str); 32] = [
    ("error: ", ""),
    ("validation failure: ", ""),
    ("variable substitution failed: ", ""),
    ("JMESPath query failed: ", ""),
    ("the expression resulted in error: ", ""),
    ("expression '{_}' resulted in error: ", ""),
    ("error applying patch: ", "the patch"),
    ("failed to evaluate policy: ", ""),
    ("failed to load context: ", "a match condition"),
    ("failed to evaluate message expression: ", "`messageExpression`"),
    ("failed to evaluate auditAnnotation '{}': ", "the audit annotation `{}`"),
    ("failed to check deny conditions: ", "`deny`"),
    ("failed to evaluate preconditions: ", "`preconditions`"),
    ("failed to evaluate mutate.foreach[{_}].preconditions: ", "`preconditions`"),
    ("failed to mutate elements: ", "`foreach`"),
    ("failed to process foreach: ", "`foreach`"),
    ("failed to evaluate list: ", "the `list` of `foreach`"),
    ("failed to evaluate foreach list: ", "the `list` of `foreach`"),
    ("failed to evaluate list {q}: ", "the `list` of `foreach`"),
    ("failed to substitute variables: ", ""),
    ("failed to substitute variables in condition {_}: ", ""),
    ("failed to substitute variables in target[{_}]: ", "`targets`"),
    ("failed to substitute variables in context entry {}: ", "the context entry `{}`"),
    ("failed to resolve {q} at path {_}: ", ""),
    ("failed to apply jmespath {q} to variable {}: ", "the context entry `{}`"),
    ("failed to apply JMESPath {q} for context entry {}: ", "the context entry `{}`"),
    ("failed to retrieve config map for context entry {}: ", "the context entry `{}`"),
    ("failed to marshal APICall data for context entry {}: ", "the context entry `{}`"),
    ("failed to fetch data for APICall: ", "an `apiCall`"),
    ("failed to patch resource: ", "the patch"),
    ("failed to preProcess rule: ", ""),
    ("failed to convert patch object to typed object: ", ""),
];

/// Whole causes, in upstream's words and in ours.
const CAUSES: [(&str, &str); 16] = [
    ("no such overload: _{}_", "`{}` does not take values of these types"),
    (
        "cannot use elementScope=true {_}, got type={}",
        "`elementScope: true` needs elements that are maps, not of the type {}",
    ),
    ("Unknown key \"{}\" in path", "there is no field `{}`"),
    ("no such key: {}", "there is no field `{}`"),
    ("no such overload: {}", "`{}` does not take values of these types"),
    ("Invalid type for: <nil>, expected: []jmespath.JpType{{}}", "a function needs the type {}, but got null"),
    ("Invalid type for: {_}, expected: []jmespath.JpType{{}}", "a function needs the type {}, but got another"),
    ("JMESPath function '{}': Zero divisor passed", "`{}` cannot divide by zero"),
    ("failed to get configmap {} : {_} not found", "the ConfigMap `{}` is not known"),
    ("failed to {_} resource with raw url: {}: {_} not found", "nothing is known at `{}`"),
    ("failed to fetch entry key={}", "the global context entry `{}` is not known"),
    ("{_} operation does not apply: doc is missing {_}: {}: missing value", "the resource has nothing at `{}`"),
    ("testing value {} failed: test failed", "the `test` of `{}` does not hold"),
    (
        "wrong node kind: expected SequenceNode but got {_}",
        "the patch and the resource disagree on whether a field is a list",
    ),
    (
        "wrong node kind: expected MappingNode but got {_}",
        "the patch and the resource disagree on whether a field is a map",
    ),
    (".{}: field not declared in schema", "the kind has no field `{}`"),
];

/// What a rule says when it has no message of its own, or cannot fill that in.
const FAILURES: [(&str, &str); 5] = [
    (
        "validation error: variables substitution error in rule {_}",
        "the pattern does not match, and a variable in the rule's `message` has no value",
    ),
    ("validation error: rule {_}[{_}] failed{_}", "none of the patterns matches"),
    ("validation error: rule {_} failed at path {_}", "the pattern does not match"),
    ("validation error: rule {_} failed", "the rule denies the resource"),
    ("CEL expression validation failed at index {_}", "a validation is false"),
];

/// How a cause goes on to its remedy.
const REMEDIES: [&str; 4] = ["; add ", "; put ", ": supply ", "; supply "];

/// The message in one line, for an output that shows it beside others. Only that of an error is reworded.
pub(super) fn brief(result: &RuleResult) -> String {
    if result.status != Status::Error {
        return result.message.to_string();
    }
    let Plain { title, help, .. } = Plain::of(result);
    [title].into_iter().chain(help).collect::<Vec<_>>().join("; ")
}

impl Plain {
    pub(super) fn of(result: &RuleResult) -> Self {
        let message = violation_message(result);
        // Any other message of a failure is its author's.
        let is_broken = ["the expression resulted in error: ", "failed to evaluate message expression: "]
            .iter()
            .any(|opening| message.starts_with(opening));
        if result.status != Status::Error && !is_broken {
            return Self { title: reworded(&FAILURES, message), ..Self::default() };
        }
        let has_loops = result.rule.authored().is_some_and(|rule| {
            !(rule.validate.checks.loops.is_empty()
                && rule.mutate.patches.loops.is_empty()
                && rule.generate.loops.is_empty())
        });
        Self::of_error(message, has_loops)
    }

    fn of_error(message: &str, has_loops: bool) -> Self {
        let (mut cause, mut query, mut within) = (message, "", Vec::new());
        while let Some((found, part)) = WRAPPERS.iter().find_map(|(form, part)| Some((Match::of(form, cause)?, part))) {
            within.extend((!part.is_empty()).then(|| part.replace("{}", found.kept)));
            (cause, query) = (found.rest, if found.query.is_empty() { query } else { found.query });
        }
        within.dedup();
        let remedy = REMEDIES.iter().find_map(|lead| cause.rfind(lead)).map(|start| cause.split_at(start));
        let (cause, remedy) = remedy.unwrap_or((cause, ""));
        let remedy = remedy.trim_start_matches([';', ':', ' ']);
        let mut words = query.split(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter));
        let help = if !remedy.is_empty() {
            Some(remedy.to_owned())
        } else if !has_loops && words.any(|word| matches!(word.split('.').next(), Some("element" | "elementIndex"))) {
            Some("`element` has a value only inside a `foreach`".to_owned())
        } else if !query.is_empty() && cause.starts_with("Unknown key") {
            Some("if the field is optional, give the query a default with `||`".to_owned())
        } else {
            None
        };
        let cause = reworded(&CAUSES, cause);
        let title = if query.is_empty() { cause } else { format!("cannot evaluate `{query}`: {cause}") };
        Self { title, within, help }
    }
}

fn reworded(table: &[(&str, &str)], text: &str) -> String {
    let reword = |(form, words): &(&str, &str)| {
        let found = Match::of(form, text).filter(|found| found.rest.is_empty())?;
        Some(words.replace("{}", &found.kept.replace("\", \"", " or ").replace('"', "")))
    };
    table.iter().find_map(reword).unwrap_or_else(|| text.to_owned())
}

/// How a text starts with a form.
#[derive(Default)]
struct Match<'a> {
    query: &'a str,
    kept: &'a str,
    rest: &'a str,
}

impl<'a> Match<'a> {
    /// A hole takes the shortest text that the next words of the form follow.
    fn of(form: &str, text: &'a str) -> Option<Self> {
        if form.as_bytes().first().is_some_and(|first| *first != b'{' && text.as_bytes().first() != Some(first)) {
            return None;
        }
        let (opening, mut holes) = form.split_at(next_hole(form));
        let mut found = Self { rest: text.strip_prefix(opening)?, ..Self::default() };
        while let Some((hole, after)) = holes.split_once('}') {
            let (words, filling);
            (words, holes) = after.split_at(next_hole(after));
            (filling, found.rest) = if words.is_empty() { (found.rest, "") } else { found.rest.split_once(words)? };
            match hole {
                "{q" => found.query = filling,
                "{" => found.kept = filling,
                _ => {}
            }
        }
        Some(found)
    }
}

fn next_hole(form: &str) -> usize {
    let is_hole =
        |start: &usize| matches!(form.as_bytes().get(start + 1..), Some([b'}', ..] | [b'q' | b'_', b'}', ..]));
    memchr::memchr_iter(b'{', form.as_bytes()).find(is_hole).unwrap_or(form.len())
}
