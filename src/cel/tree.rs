//! The compiled form of an expression: names are resolved, and macros are nodes of their own.

use std::fmt;
use std::ops::Range;

use super::operators::Operator;
use super::signature::Overload;
use super::{Error, Function, Global, Val};
use crate::go::regex::GoRegex;
use crate::value::Str;

#[derive(Debug)]
pub(super) struct Node {
    pub(super) kind: Kind,
    /// In bytes of the program's text.
    pub(super) span: Range<usize>,
    /// What a constant was worked out from, which the checker needs.
    pub(super) folded: Option<Box<Kind>>,
}

impl Node {
    pub(super) fn new(kind: Kind, span: Range<usize>) -> Self {
        Self { kind, span, folded: None }
    }

    pub(super) fn written(&self) -> &Kind {
        self.folded.as_deref().unwrap_or(&self.kind)
    }
}

#[derive(Debug)]
pub(super) enum Kind {
    Constant(Val),
    /// An unknown name or a refused map key, where that is an error only if it is evaluated. It keeps its operands.
    Fail(Box<Error>, Vec<Node>),
    /// A name bound by a macro, counted from the innermost.
    Local(usize),
    Global(Global),
    Variable(usize),
    /// `variables` as a whole, with the names in it.
    Variables(Vec<Str>),
    Select(Box<Node>, Vec<Selection>),
    Has(Box<Node>, Str),
    Index {
        operands: Box<[Node; 2]>,
        is_optional: bool,
    },
    Not(Box<Node>),
    Negate(Box<Node>),
    Binary(Operator, Box<[Node; 2]>),
    /// `||` if a true term decides it, `&&` if a false one does.
    Logic {
        decisive: bool,
        terms: Vec<Node>,
    },
    Conditional(Box<[Node; 3]>),
    List(Vec<Element>),
    Map(Vec<(Node, Element)>),
    /// `Object{}`, `Object.spec{}` or `JSONPatch{}`, or one of `protobuf`.
    Object(Box<Str>, Vec<(Node, Element)>),
    Call(Box<Invocation>),
    Loop(Box<Loop>),
    /// `cel.bind`: the value, and the expression that sees it.
    Bind(Box<[Node; 2]>),
    /// `optMap`, or `optFlatMap` if flat.
    OptionalMap {
        operands: Box<[Node; 2]>,
        is_flat: bool,
    },
    /// `or`, or `orValue` if it unwraps.
    Fallback {
        operands: Box<[Node; 2]>,
        unwraps: bool,
    },
}

/// One step of a chain such as `a.b.?c`.
#[derive(Debug)]
pub(super) struct Selection {
    pub(super) name: Str,
    pub(super) span: Range<usize>,
    pub(super) is_optional: bool,
}

/// An item of a list or a value of a map. One marked `?` is left out if it is empty.
#[derive(Debug)]
pub(super) struct Element {
    pub(super) value: Node,
    pub(super) is_optional: bool,
}

pub(super) struct Invocation {
    /// As it is written, which may be an alias.
    pub(super) name: &'static str,
    /// Of the name.
    pub(super) span: Range<usize>,
    pub(super) is_method: bool,
    /// Tried in order, until one takes the arguments.
    pub(super) functions: Vec<&'static Function>,
    /// Whether the specification holds where it differs from Kyverno.
    pub(super) is_specified: bool,
    pub(super) arguments: Vec<Node>,
    pub(super) regex: Option<GoRegex>,
}

impl Invocation {
    /// Those that take this many arguments.
    pub(super) fn overloads(&self) -> impl Iterator<Item = &'static Overload> {
        let all = self.functions.iter().flat_map(|function| function.overloads());
        all.filter(|overload| overload.takes(self.is_method, self.arguments.len()))
    }

    /// The argument that is a regular expression, if it is constant.
    pub(super) fn constant_regex(&self) -> Option<(&str, &Range<usize>)> {
        match self.arguments.get(self.overloads().find_map(Overload::regex_argument)?)? {
            Node { kind: Kind::Constant(Val::String(pattern)), span, .. } => Some((pattern, span)),
            _ => None,
        }
    }
}

impl fmt::Debug for Invocation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple(self.name).field(&self.arguments).finish()
    }
}

#[derive(Debug)]
pub(super) struct Loop {
    pub(super) name: &'static str,
    pub(super) fold: Fold,
    pub(super) range: Node,
    /// Whether it binds an index or key and then a value. Otherwise it binds a list's item or a map's key.
    pub(super) binds_two: bool,
    pub(super) filter: Option<Node>,
    pub(super) body: Node,
}

/// What a loop makes of the values of its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fold {
    All,
    Exists,
    ExistsOne,
    Filter,
    List,
    Map,
    MapEntries,
    SortBy,
}

impl Kind {
    /// The operands of an operator, literal or function. Other nodes have none in their own scope alone.
    pub(super) fn operands(&self) -> Vec<&Node> {
        match self {
            Self::Select(operand, _) | Self::Has(operand, _) | Self::Not(operand) | Self::Negate(operand) => {
                vec![operand]
            }
            Self::Index { operands, .. } | Self::Binary(_, operands) | Self::Fallback { operands, .. } => {
                operands.iter().collect()
            }
            Self::Logic { terms, .. } => terms.iter().collect(),
            Self::Conditional(operands) => operands.iter().collect(),
            Self::List(items) => items.iter().map(|item| &item.value).collect(),
            Self::Map(entries) | Self::Object(_, entries) => {
                entries.iter().flat_map(|(key, entry)| [key, &entry.value]).collect()
            }
            Self::Call(call) => call.arguments.iter().collect(),
            _ => Vec::new(),
        }
    }

    /// Whether its value is the same each time, and is yet to be worked out.
    pub(super) fn can_fold(&self) -> bool {
        let operands = self.operands();
        let is_pure = match self {
            Self::Call(call) => call.functions.iter().all(|function| function.is_pure),
            Self::List(_) | Self::Map(_) | Self::Object(..) => true,
            _ => !operands.is_empty(),
        };
        is_pure && operands.iter().all(|operand| matches!(operand.kind, Self::Constant(_)))
    }
}
