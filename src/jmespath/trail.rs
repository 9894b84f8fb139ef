//! Which parts of its input an expression reaches, through projections too, and the constants that it holds them against.

use super::Expression;
use super::ast::Node;
use crate::value::{Path, Step, Value};

/// How many places one part of an expression may stand for.
const MAX_PLACES: usize = 12;

/// A place in the input, where index 0 is any item, and whether its values have been gathered into a list.
type Place = (Path, bool);

#[derive(Default)]
pub(crate) struct Trail {
    /// The places that the result is made from.
    pub(crate) results: Vec<Path>,
    /// Each place that is read, with a constant that it meets, or null.
    pub(crate) reads: Vec<(Path, Value)>,
}

impl Expression {
    /// An estimate, which is good enough to choose inputs by.
    pub(crate) fn trail(&self) -> Trail {
        let mut trail = Trail::default();
        let results = trail.follow(&self.0, &[(Path::root(), false)]);
        trail.meet(&results, &self.0);
        Trail { results: results.into_iter().map(|place| place.0).collect(), ..trail }
    }
}

fn items(lists: &[Place]) -> Vec<Place> {
    lists.iter().map(|(path, is_gathered)| (if *is_gathered { path.clone() } else { path.child(0) }, false)).collect()
}

fn gathered(places: Vec<Place>) -> Vec<Place> {
    places.into_iter().map(|(path, _)| (path, true)).collect()
}

impl Trail {
    /// Notes that `places` are read beside the constants among the operands of `node`.
    fn meet(&mut self, places: &[Place], node: &Node) {
        for (path, _) in places {
            for operand in node.children() {
                if let Node::Literal(constant) = operand {
                    self.reads.push((path.clone(), constant.clone()));
                }
            }
            self.reads.push((path.clone(), Value::Null));
        }
    }

    fn follow(&mut self, node: &Node, current: &[Place]) -> Vec<Place> {
        let below = |places: &[Place], key: &str| places.iter().map(|(path, _)| (path.child(key), false)).collect();
        match node {
            Node::Current | Node::Identity | Node::Slice(_) => current.to_vec(),
            Node::Literal(_) | Node::Reference(_) => Vec::new(),
            Node::Field(key) => below(current, key),
            Node::Index(_) => items(current),
            Node::Child(left, right) | Node::Pipe(left, right) => {
                let middle = self.follow(left, current);
                self.follow(right, &middle)
            }
            Node::Flatten(list) => {
                let is_item = |path: &Path| matches!(path.steps().last(), Some(Step::Index(_)));
                let lists = self.follow(list, current).into_iter();
                lists.map(|(path, _)| (if is_item(&path) { path } else { path.child(0) }, true)).collect()
            }
            Node::Project { list, filter, each } => {
                let item = items(&self.follow(list, current));
                if let Some(filter) = filter {
                    let tested = self.follow(filter, &item);
                    self.meet(&tested, filter);
                }
                gathered(self.follow(each, &item))
            }
            Node::ProjectValues { object, each } => {
                let entries: Vec<_> = below(&self.follow(object, current), "*");
                gathered(self.follow(each, &entries))
            }
            _ => {
                let mut places = Vec::new();
                node.children().into_iter().for_each(|operand| places.extend(self.follow(operand, current)));
                for operand in node.children() {
                    if let Node::Reference(body) = operand {
                        places = gathered(self.follow(body, &items(&places)));
                    }
                }
                places.truncate(MAX_PLACES);
                self.meet(&places, node);
                match node {
                    Node::Compare(..) | Node::Not(_) => Vec::new(),
                    Node::List(_) => gathered(places),
                    _ => places,
                }
            }
        }
    }
}
