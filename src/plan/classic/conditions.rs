//! Preconditions and deny conditions, compiled.

use std::cmp::Ordering;

use super::Template;
use crate::policy::model::{self, List, Node, Sited};
use crate::value::{Path, Str};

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
    pub(crate) fn sign(self) -> &'static str {
        match (self.direction, self.or_equal) {
            (Ordering::Greater, true) => ">=",
            (Ordering::Greater, false) => ">",
            (_, true) => "<=",
            (_, false) => "<",
        }
    }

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
    pub(crate) fn compile(block: &model::Conditions) -> Self {
        let all = if block.bare.is_empty() { &block.all } else { &block.bare };
        Self { any: block.any.given().map(|any| compile_list(any)), all: compile_list(all) }
    }
}

fn compile_list(conditions: &List<model::Condition>) -> Vec<Condition> {
    let compile = |condition: &Node<model::Condition>| Condition {
        key: Template::compile(&condition.left),
        operator: Operator::parse(&condition.operator),
        operator_name: condition.operator.to_str(),
        value: Template::compile(&condition.right),
        message: condition.message.to_str(),
        path: condition.path(),
    };
    conditions.iter().map(compile).collect()
}
