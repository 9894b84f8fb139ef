//! The tree of a compiled expression.

use std::sync::OnceLock;

use super::functions::Function;
use crate::go::regex::GoRegex;
use crate::value::{Str, Value};

#[derive(Debug)]
pub(crate) enum Node {
    /// `@`
    Current,
    /// The current value where the text leaves it out, as on both sides of a lone `[*]`.
    Identity,
    Literal(Value),
    Field(Str),
    Index(i64),
    /// Start, stop and step.
    Slice(Box<[Option<i64>; 3]>),
    /// `left.right`, and `left[0]` or `left[0:1]` when the right is an index or a slice.
    Child(Box<Node>, Box<Node>),
    Pipe(Box<Node>, Box<Node>),
    Or(Box<Node>, Box<Node>),
    And(Box<Node>, Box<Node>),
    Not(Box<Node>),
    Compare(Comparator, Box<Node>, Box<Node>),
    Flatten(Box<Node>),
    /// `list[*].each`, or `list[?filter].each`
    Project {
        list: Box<Node>,
        filter: Option<Box<Node>>,
        each: Box<Node>,
    },
    /// `object.*.each`
    ProjectValues {
        object: Box<Node>,
        each: Box<Node>,
    },
    List(Vec<Node>),
    Object(Vec<(Str, Node)>),
    /// `&node`
    Reference(Box<Node>),
    Call(Box<Call>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Comparator {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
}

#[derive(Debug)]
pub(crate) struct Call {
    pub(crate) name: Str,
    /// `None` for an unknown name, which is an error only if the call is reached.
    pub(crate) function: Option<&'static Function>,
    pub(crate) arguments: Vec<Node>,
    /// A constant regular expression among the arguments, compiled on first use.
    pub(super) regex: OnceLock<Result<GoRegex, String>>,
}

impl Node {
    /// The operands, in the order of upstream's tree.
    pub(super) fn children(&self) -> Vec<&Self> {
        match self {
            Self::Current | Self::Identity | Self::Literal(_) | Self::Field(_) | Self::Index(_) | Self::Slice(_) => {
                Vec::new()
            }
            Self::Not(operand) | Self::Flatten(operand) | Self::Reference(operand) => vec![operand],
            Self::Child(left, right)
            | Self::Pipe(left, right)
            | Self::Or(left, right)
            | Self::And(left, right)
            | Self::Compare(_, left, right)
            | Self::ProjectValues { object: left, each: right } => vec![left, right],
            Self::Project { list, filter, each } => [&**list, each].into_iter().chain(filter.as_deref()).collect(),
            Self::List(items) => items.iter().collect(),
            Self::Object(entries) => entries.iter().map(|(_, node)| node).collect(),
            Self::Call(call) => call.arguments.iter().collect(),
        }
    }
}
