//! Warns of a match that its exclude cancels.

use super::site::{Mark, Notes, Site};
use crate::kube::wildcard::{has_wildcard, matches};
use crate::policy::kind_selector::KindSelector;
use crate::value::Value;

pub(super) fn rule(rule: &Site<'_>, notes: &mut Notes<'_>) {
    // A cluster refuses the plainest cases, and loading has said so.
    if notes.has("empty-match") {
        return;
    }
    let exclude = rule.value.field("exclude");
    let is_excluded = |filter: &Site<'_>| match (exclude.field("any").items(), exclude.field("all").items()) {
        ([], []) => covers(exclude, filter.value),
        ([], all) => all.iter().all(|one| covers(one, filter.value)),
        (any, _) => any.iter().any(|one| covers(one, filter.value)),
    };
    for filter in rule.field("match").filters().filter(|filter| filter.field("resources").is_set()).filter(is_excluded)
    {
        warn(&filter.field("resources"), "exclude", notes);
    }
}

pub(super) fn constraints(constraints: &Site<'_>, notes: &mut Notes<'_>) {
    let excluded = constraints.value.field("excludeResourceRules").items();
    for rule in constraints.field("resourceRules").items() {
        if excluded.iter().any(|exclude| covers(exclude, rule.value)) {
            warn(&rule, "excludeResourceRules", notes);
        }
    }
}

fn warn(site: &Site<'_>, exclude: &str, notes: &mut Notes<'_>) {
    let message = format!("`{exclude}` removes everything that this matches");
    notes.warn(Mark::Key(site), "cancelled-match", message, format!("narrow `{exclude}`, or remove this entry"));
}

/// Whether `exclude` asks for something, and all that it asks for follows from `filter`.
fn covers(exclude: &Value, filter: &Value) -> bool {
    let is_blank = |value: &Value| value.is_null() || value.as_list().is_some_and(<[Value]>::is_empty);
    let mut terms = exclude.entries().iter().filter(|(_, wanted)| !is_blank(wanted)).peekable();
    terms.peek().is_some()
        && terms.all(|(key, wanted)| match (key.as_str(), wanted, filter.field(key)) {
            ("resources", Value::Map(_), given) => covers(wanted, given),
            ("kinds" | "names", Value::List(all), _) if all.iter().any(|one| one.text() == "*") => true,
            (_, Value::List(all), Value::List(given)) if !given.is_empty() => {
                given.iter().all(|item| all.iter().any(|one| one == item || includes(key, one.text(), item.text())))
            }
            (_, _, given) => wanted == given,
        })
}

fn includes(key: &str, pattern: &str, item: &str) -> bool {
    // A `?` would match an item's `*` as a letter.
    let part = |pattern: &str, item: &str| !(pattern.contains('?') && has_wildcard(item)) && matches(pattern, item);
    match key {
        "kinds" => {
            let parts = |text| {
                let KindSelector { group, version, kind, subresource } = KindSelector::parse(text);
                [group, version, kind, subresource]
            };
            parts(pattern).iter().zip(&parts(item)).all(|(pattern, item)| part(pattern, item))
        }
        "resources" => pattern.contains('/') == item.contains('/') && part(pattern, item),
        "names" | "namespaces" | "operations" | "apiGroups" | "apiVersions" => part(pattern, item),
        _ => false,
    }
}
