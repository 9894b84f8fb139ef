//! Preconditions and deny conditions, compiled.

use std::cmp::Ordering;

use super::Template;
use crate::value::{Path, Str, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operator {
    Equals,
    NotEquals,
    In,
    NotIn,
    AnyIn,
    AllIn,
    AnyNotIn,
    AllNotIn,
    Compare(Comparison),
    CompareDurations(Comparison),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Comparison {
    direction: Ordering,
    or_equal: bool,
}

impl Comparison {
    pub(crate) fn accepts(self, ordering: Ordering) -> bool {
        ordering == self.direction || (self.or_equal && ordering.is_eq())
    }

    fn parse(name: &str) -> Option<Self> {
        let (name, or_equal) = name.strip_suffix("orequals").map_or((name, false), |name| (name, true));
        match name {
            "greaterthan" => Some(Self { direction: Ordering::Greater, or_equal }),
            "lessthan" => Some(Self { direction: Ordering::Less, or_equal }),
            _ => None,
        }
    }
}

impl Operator {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "equal" | "equals" => Self::Equals,
            "notequal" | "notequals" => Self::NotEquals,
            "in" => Self::In,
            "notin" => Self::NotIn,
            "anyin" => Self::AnyIn,
            "allin" => Self::AllIn,
            "anynotin" => Self::AnyNotIn,
            "allnotin" => Self::AllNotIn,
            other => match other.strip_prefix("duration") {
                Some(comparison) => Self::CompareDurations(Comparison::parse(comparison)?),
                None => Self::Compare(Comparison::parse(other)?),
            },
        })
    }
}

#[derive(Debug)]
pub(crate) struct Condition {
    pub(crate) key: Template,
    /// `None` for a name that is no operator.
    pub(crate) operator: Option<Operator>,
    pub(crate) operator_name: Str,
    pub(crate) value: Template,
    pub(crate) message: Str,
    /// Its place in the policy.
    pub(crate) path: Path,
}

#[derive(Debug, Default)]
pub(crate) struct Conditions {
    /// An empty list is false, whereas no list is true.
    pub(crate) any: Option<Vec<Condition>>,
    pub(crate) all: Vec<Condition>,
}

impl Conditions {
    /// Compiles an `any`/`all` block, or the older bare list, which means `all`.
    pub(crate) fn compile(block: &Value, at: &Path) -> Self {
        if let Some(conditions) = block.as_list() {
            return Self { any: None, all: compile_list(conditions, at) };
        }
        let group =
            |name: &str| block.field(name).as_list().map(|conditions| compile_list(conditions, &at.child(name)));
        Self { any: group("any"), all: group("all").unwrap_or_default() }
    }
}

fn compile_list(conditions: &[Value], at: &Path) -> Vec<Condition> {
    let compile = |(index, condition): (usize, &Value)| Condition {
        key: Template::compile(condition.field("key")),
        operator: Operator::parse(condition.field("operator").text()),
        operator_name: condition.field("operator").text().into(),
        value: Template::compile(condition.field("value")),
        message: condition.field("message").text().into(),
        path: at.child(index),
    };
    conditions.iter().enumerate().map(compile).collect()
}
