//! Checks that each `$( )` in a rule names another of its fields.

use crate::policy::references::without_anchor;
use crate::policy::schema::{Findings, Mark};
use crate::value::Value;

/// A bound on the text that the references of one policy can bring.
const MAX_GROWTH: usize = 64 << 20;

pub(super) fn check(spec: &Value, findings: &mut Findings) {
    let rules = spec.field("rules");
    if !has_reference(rules) {
        return;
    }
    let (count, longest) = count_and_longest(rules);
    if count.saturating_mul(longest) > MAX_GROWTH {
        let message = format!("references could add more than the limit of {} MiB", MAX_GROWTH >> 20);
        let help = format!("there are {count}, and the longest string has {longest} bytes; split the policy");
        return findings.refuse(Mark::Key(rules), "too-long", message, help);
    }
    rules.items().iter().for_each(|rule| walk(rule, rule, &mut Vec::new(), findings));
}

/// How many references `node` has, and the length of its longest string.
fn count_and_longest(node: &Value) -> (usize, usize) {
    let of_text = |text: &str| (references(text).count(), text.len());
    let entries = node.entries().iter().flat_map(|(key, child)| [of_text(key), count_and_longest(child)]);
    let parts = entries.chain(node.items().iter().map(count_and_longest));
    parts.fold(of_text(node.text()), |all, part| (all.0 + part.0, all.1.max(part.1)))
}

fn has_reference(node: &Value) -> bool {
    node.as_str().is_some_and(|text| memchr::memchr(b'$', text.as_bytes()).is_some() && text.contains("$("))
        || node.items().iter().any(has_reference)
        || node.entries().iter().any(|(_, child)| has_reference(child))
}

/// `route` is the path from the rule to `node`.
fn walk(rule: &Value, node: &Value, route: &mut Vec<String>, findings: &mut Findings) {
    for reference in references(node.text()).filter(|reference| !resolves(rule, route, reference)) {
        let message = format!("`{reference}` names no field of the rule");
        let help = format!("correct the path, or write `\\{reference}` to keep the text as it is");
        findings.refuse(Mark::Text(node, reference), "unresolved-reference", message, help);
    }
    let entries = node.entries().iter().map(|(key, child)| (without_anchor(key).to_owned(), child));
    let items = node.items().iter().enumerate().map(|(index, child)| (index.to_string(), child));
    for (step, child) in entries.chain(items) {
        route.push(step);
        walk(rule, child, route, findings);
        route.pop();
    }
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
