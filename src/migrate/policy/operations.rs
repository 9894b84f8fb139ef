//! Works out the operations under which a rule does something.

use crate::kube::wildcard::{has_wildcard, matches};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Body, Check, Condition, Conditions, Edit, Node, Rule, Sited};
use crate::value::Value;

const NAMES: [&str; 4] = ["CREATE", "UPDATE", "DELETE", "CONNECT"];
const CONNECTIONS: [&str; 4] = ["exec", "attach", "portforward", "proxy"];

/// A set, with a bit for each of `NAMES`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::migrate) struct Operations(u8);

impl Operations {
    pub(super) const NONE: Self = Self(0);
    pub(super) const UPDATE: Self = Self(0b10);
    pub(in crate::migrate) const WRITES: Self = Self(0b11);
    pub(in crate::migrate) const DELETE: Self = Self(0b100);
    const ALL: Self = Self(0b1111);

    pub(super) fn those(is_wanted: &dyn Fn(&str) -> bool) -> Self {
        Self(NAMES.iter().rev().fold(0, |bits, name| bits << 1 | u8::from(is_wanted(name))))
    }

    pub(super) fn names(self) -> impl Iterator<Item = &'static str> {
        NAMES.into_iter().enumerate().filter(move |(bit, _)| self.0 >> bit & 1 == 1).map(|(_, name)| name)
    }

    pub(super) fn has(self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    pub(super) fn is_empty(self) -> bool {
        self == Self::NONE
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(in crate::migrate) fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Those under which `rule` acts on `kind`, if its filter has `listed`.
    pub(super) fn of(rule: &Node<Rule>, listed: Option<Self>, kind: &KindSelector) -> Self {
        let text = rule.written().to_json();
        let (needs_object, guards_deletion) = match rule.body() {
            Body::Validate(validation) => match validation.check() {
                // One that does not look at the object's content is about the request itself.
                Check::Deny(conditions) => {
                    let reads_content = text.contains("request.object") || text.contains("images.");
                    (false, conditions.iter().next().is_none() || !reads_content)
                }
                check => (!matches!(check, Check::Cel(_) | Check::ForEach(_)), false),
            },
            Body::Mutate(mutation) => (mutation.targets.is_empty(), false),
            Body::Generate(_) => (false, false),
            Body::VerifyImages(_) => (true, false),
        };
        let is_default = |name: &str| match name {
            "DELETE" => !rule.generates() && (guards_deletion || text.contains(name)),
            "CONNECT" => CONNECTIONS.iter().any(|own| matches(&kind.subresource, own)),
            _ => true,
        };
        let possible = Self::those(&|name| name != "DELETE" || !needs_object);
        listed.unwrap_or_else(|| Self::those(&is_default)).and(possible)
    }
}

/// The operations that `conditions` allow, and the conditions that ask something else.
pub(super) fn split(conditions: &Node<Conditions>) -> (Operations, Node<Conditions>) {
    let (mut allowed, mut edit) = (Operations::ALL, Edit::of(conditions));
    for list in [&conditions.bare, &conditions.all].into_iter().filter(|list| !list.is_empty()) {
        allowed = list.iter().filter_map(|own| allowed_by(own)).fold(allowed, Operations::and);
        edit.set(list, list.iter().filter(|own| allowed_by(own).is_none()).map(|own| own.written().clone()).collect());
    }
    let of_any = conditions.any.iter().try_fold(Operations::NONE, |all, own| Some(all.or(allowed_by(own)?)));
    if let Some(of_any) = of_any.filter(|_| !conditions.any.is_empty()) {
        allowed = allowed.and(of_any);
        edit.remove(&conditions.any);
    }
    (allowed, conditions.rewritten(edit.finish()))
}

/// `None` unless it only compares the operation with names.
fn allowed_by(condition: &Condition) -> Option<Operations> {
    let query = condition.left.text().strip_prefix("{{")?.strip_suffix("}}")?.trim();
    let fallback = query.strip_prefix("request.operation")?.trim_start();
    let is_word = |text: &str| text.trim().trim_matches('\'').chars().all(|letter| letter.is_ascii_alphabetic());
    (fallback.is_empty() || fallback.strip_prefix("||").is_some_and(is_word)).then_some(())?;
    let right: &Value = &condition.right;
    let (names, is_wanted) = match (&*condition.operator, right) {
        ("Equals" | "Equal", Value::String(_)) => (std::slice::from_ref(right), true),
        ("NotEquals" | "NotEqual", Value::String(_)) => (std::slice::from_ref(right), false),
        ("In" | "AnyIn" | "AllIn", Value::List(_)) => (right.items(), true),
        ("NotIn" | "AnyNotIn" | "AllNotIn", Value::List(_)) => (right.items(), false),
        _ => return None,
    };
    let is_plain = |name: &Value| name.as_str().is_some_and(|name| !has_wildcard(name) && !name.contains(['{', '$']));
    let is_allowed = |own: &str| names.iter().any(|name| name.text() == own) == is_wanted;
    names.iter().all(is_plain).then(|| Operations::those(&is_allowed))
}
