//! What an expression reads and calls, known without evaluating it.

use super::Expression;
use super::ast::{Call, Node};
use crate::go::regex;
use crate::schema::typed::Typed;
use crate::value::{Path, Str, Value};

#[derive(Default)]
pub(crate) struct Inspection {
    pub(crate) result: Typed,
    /// Each field that is read, with the type that it is read from.
    pub(crate) reads: Vec<(Typed, Str)>,
    /// Each call that fails whenever it is reached, by the name of its function.
    pub(crate) bad_calls: Vec<(Str, CallFault)>,
}

pub(crate) enum CallFault {
    UnknownFunction,
    WrongCount { given: usize, signature: String },
    BadRegex(String),
}

impl Expression {
    /// Every maximal chain of fields and indices that starts at the root, in order of appearance.
    /// A chain runs through pipes and into multi-selects, and is cut at a projection or a filter.
    pub(crate) fn root_paths(&self) -> Vec<Path> {
        let mut found = Vec::new();
        collect_paths(&self.0, &Path::root(), &mut found);
        found.retain(|path| !path.steps().is_empty());
        found
    }

    pub(crate) fn inspect(&self, root: &Typed) -> Inspection {
        let mut found = Inspection::default();
        found.result = found.node(&self.0, root);
        found
    }
}

impl Inspection {
    fn node(&mut self, node: &Node, current: &Typed) -> Typed {
        match node {
            Node::Current | Node::Identity | Node::Slice(_) => current.clone(),
            Node::Literal(_) => Typed::default(),
            Node::Field(name) => {
                self.reads.push((current.clone(), name.clone()));
                current.field(name)
            }
            Node::Index(_) => current.item(),
            Node::Child(left, right) | Node::Pipe(left, right) => {
                let middle = self.node(left, current);
                self.node(right, &middle)
            }
            Node::Or(left, right) => Typed::union([self.node(left, current), self.node(right, current)]),
            Node::Flatten(list) => self.node(list, current).flattened(),
            Node::Project { list, filter, each } => {
                let item = self.node(list, current).item();
                if let Some(filter) = filter {
                    self.node(filter, &item);
                }
                self.node(each, &item).list()
            }
            Node::ProjectValues { object, each } => {
                self.node(object, current);
                self.node(each, &Typed::unknown());
                Typed::unknown()
            }
            Node::List(items) => Typed::union(items.iter().map(|item| self.node(item, current))).list(),
            Node::Reference(body) => self.node(body, &Typed::unknown()),
            _ => {
                if let Node::Call(call) = node {
                    self.bad_calls.extend(fault(call).map(|fault| (call.name.clone(), fault)));
                }
                for child in node.children() {
                    self.node(child, current);
                }
                Typed::unknown()
            }
        }
    }
}

fn fault(call: &Call) -> Option<CallFault> {
    let Some(function) = call.function else { return Some(CallFault::UnknownFunction) };
    let given = call.arguments.len();
    match function.regex_argument().and_then(|place| call.arguments.get(place)) {
        _ if !function.accepts(given) => Some(CallFault::WrongCount { given, signature: function.signature() }),
        Some(Node::Literal(Value::String(pattern))) => regex::cached(pattern).err().map(CallFault::BadRegex),
        _ => None,
    }
}

fn collect_paths(node: &Node, base: &Path, found: &mut Vec<Path>) {
    let open = follow(node, base, found);
    found.extend(open);
}

/// Follows `node` from `base`. Returns the path of its result if it has one; chains that end inside go to `found`.
fn follow(node: &Node, base: &Path, found: &mut Vec<Path>) -> Option<Path> {
    match node {
        Node::Current | Node::Identity => return Some(base.clone()),
        Node::Field(key) => return Some(base.child(key)),
        Node::Index(index) => return usize::try_from(*index).ok().map(|index| base.child(index)),
        Node::Child(left, right) | Node::Pipe(left, right) => {
            let middle = follow(left, base, found)?;
            let before = found.len();
            let end = follow(right, &middle, found);
            if end.is_none() && found.len() == before {
                found.push(middle);
            }
            return end;
        }
        Node::Project { list: source, .. } | Node::ProjectValues { object: source, .. } => {
            collect_paths(source, base, found);
        }
        Node::Reference(_) => {}
        _ => node.children().into_iter().for_each(|child| collect_paths(child, base, found)),
    }
    None
}
