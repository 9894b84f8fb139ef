//! Checks that each `$( )` in a rule names another of its fields.

use crate::policy::model::{ClassicSpec, Faults, Mark, Node, Rule, Sited};
use crate::policy::references::without_anchor;
use crate::value::{Step, Value};

/// A bound on the text that the references of one policy can bring.
const MAX_GROWTH: usize = 64 << 20;

pub(super) fn check(spec: &ClassicSpec, faults: &mut Faults) {
    let rules = &spec.rules;
    let holders = |rule: &Node<Rule>| rule.find_all(|_, node| has_reference(node.text()));
    let holders: Vec<_> =
        rules.iter().flat_map(|rule| holders(rule).into_iter().map(move |holder| (rule, holder))).collect();
    if holders.is_empty() {
        return;
    }
    let (count, longest) = count_and_longest(rules.written());
    if count.saturating_mul(longest) > MAX_GROWTH {
        let message = format!("references could add more than the limit of {} MiB", MAX_GROWTH >> 20);
        let help = format!("there are {count}, and the longest string has {longest} bytes; split the policy");
        faults.refuse(Mark::Key(rules), "too-long", message, help);
        return;
    }
    for (rule, holder) in holders {
        let name = |step: &Step| match step {
            Step::Key(key) => without_anchor(key).to_owned(),
            Step::Index(index) => index.to_string(),
        };
        let route: Vec<String> = holder.path_within(rule).steps().iter().map(name).collect();
        for reference in references(holder.text()).filter(|reference| !resolves(rule.written(), &route, reference)) {
            let message = format!("`{reference}` names no field of the rule");
            let help = format!("correct the path, or write `\\{reference}` to keep the text as it is");
            faults.refuse(Mark::text(&holder, reference), "unresolved-reference", message, help);
        }
    }
}

/// How many references `node` has, and the length of its longest string.
fn count_and_longest(node: &Value) -> (usize, usize) {
    let of_text = |text: &str| (references(text).count(), text.len());
    let entries = node.entries().iter().flat_map(|(key, child)| [of_text(key), count_and_longest(child)]);
    let parts = entries.chain(node.items().iter().map(count_and_longest));
    parts.fold(of_text(node.text()), |all, part| (all.0 + part.0, all.1.max(part.1)))
}

fn has_reference(text: &str) -> bool {
    memchr::memchr(b'$', text.as_bytes()).is_some() && text.contains("$(")
}

/// A reference runs from an unescaped `$(` to the last `)` before the next space.
fn references(text: &str) -> impl Iterator<Item = &str> {
    text.split(' ').filter_map(|word| {
        let mut starts = word.match_indices("$(").map(|(start, _)| word.split_at(start));
        let (_, rest) = starts.find(|(before, _)| !before.ends_with('\\'))?;
        rest.get(..=rest.rfind(')')?).filter(|reference| reference.len() > "$()".len())
    })
}

fn resolves(rule: &Value, route: &[String], reference: &str) -> bool {
    let path = reference.trim_matches(['$', '(', ')']).trim_start_matches(['<', '>', '=', '!']);
    let mut steps: Vec<&str> =
        if path.starts_with('/') { Vec::new() } else { route.iter().map(String::as_str).collect() };
    for step in path.split('/') {
        match step {
            "" | "." => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    // An escaped slash is part of a key. Such a path is left for the engine to judge.
    path.contains("\\/") || exists(rule, &steps)
}

fn exists(node: &Value, steps: &[&str]) -> bool {
    let Some((step, rest)) = steps.split_first() else { return !node.is_null() };
    let item = step.parse().ok().and_then(|index: usize| node.items().get(index));
    let fields = node.entries().iter().filter(|(key, _)| without_anchor(key) == *step).map(|(_, child)| child);
    fields.chain(item).any(|child| exists(child, rest))
}
