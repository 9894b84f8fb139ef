//! What an expression reads, known without evaluating it.

use super::Expression;
use super::ast::Node;
use crate::value::Path;

impl Expression {
    /// Every maximal chain of fields and indices that starts at the root, in order of appearance.
    /// A chain runs through pipes and into multi-selects, and is cut at a projection or a filter.
    pub(crate) fn root_paths(&self) -> Vec<Path> {
        let mut found = Vec::new();
        collect_paths(&self.0, &Path::root(), &mut found);
        found.retain(|path| !path.steps().is_empty());
        found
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
