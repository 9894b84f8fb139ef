//! What an expression reads and calls, known without evaluating it.

use super::Expression;
use super::ast::Node;
use crate::value::{Path, Step, Str};

impl Expression {
    /// The first two steps of each chain that reads the root, as in `("request", Some("object"))`.
    pub(crate) fn root_names(&self) -> Vec<(Str, Option<Str>)> {
        let names = |path: &Path| match path.steps() {
            [Step::Key(first), Step::Key(second), ..] => Some((first.clone(), Some(second.clone()))),
            [Step::Key(first), ..] => Some((first.clone(), None)),
            _ => None,
        };
        self.root_paths().iter().filter_map(names).collect()
    }

    /// The path, if the expression is only a chain of fields and indices.
    pub(crate) fn as_path(&self) -> Option<Path> {
        let mut path = Path::root();
        extend(&self.0, &mut path).map(|()| path)
    }

    /// Every maximal chain of fields and indices that starts at the root, in order of appearance.
    /// A chain runs through pipes and into multi-selects, and is cut at a projection or a filter.
    pub(crate) fn root_paths(&self) -> Vec<Path> {
        let mut found = Vec::new();
        collect_paths(&self.0, &Path::root(), &mut found);
        found.retain(|path| !path.steps().is_empty());
        found
    }

    /// A message for each call to an unknown function, or with the wrong number of arguments.
    pub(crate) fn bad_calls(&self) -> Vec<String> {
        let mut faults = Vec::new();
        collect_bad_calls(&self.0, &mut faults);
        faults
    }
}

fn extend(node: &Node, path: &mut Path) -> Option<()> {
    match node {
        Node::Current | Node::Identity => {}
        Node::Field(key) => path.push(key),
        Node::Index(index) => path.push(usize::try_from(*index).ok()?),
        Node::Child(left, right) => extend(left, path).and_then(|()| extend(right, path))?,
        _ => return None,
    }
    Some(())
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

fn collect_bad_calls(node: &Node, faults: &mut Vec<String>) {
    if let Node::Call(call) = node {
        let (name, count) = (&call.name, call.arguments.len());
        match call.function {
            None => faults.push(format!("unknown function `{name}`")),
            Some(function) if !function.accepts(count) => {
                faults.push(format!("function `{name}` takes {}, not {count}", function.arity()));
            }
            Some(_) => {}
        }
    }
    node.children().into_iter().for_each(|child| collect_bad_calls(child, faults));
}
