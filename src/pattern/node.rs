//! The compiled form of a pattern, with the fields of each map in the order that they are checked.

use super::Anchor;
use super::scalar::Scalar;
use crate::kube::wildcard;
use crate::value::{Arrange, Map, Str, Value};

#[derive(Debug)]
pub(crate) enum Node {
    Scalar(Scalar),
    List(Vec<Node>),
    Map {
        /// Conditional, equality, existence and negation anchors, which decide whether `fields` apply.
        guards: Vec<KeyPattern>,
        /// Plain keys and global anchors.
        fields: Vec<KeyPattern>,
    },
}

/// What a pattern asks of one key of a map.
#[derive(Debug)]
pub(crate) struct KeyPattern {
    /// The key as written.
    pub(crate) key: Str,
    /// The resource key that it stands for.
    pub(crate) name: Str,
    pub(crate) anchor: Option<Anchor>,
    /// The name is a wildcard over label or annotation keys.
    pub(crate) is_wildcard: bool,
    pub(crate) node: Node,
}

/// Where a map stands, as far as wildcard keys are concerned.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Metadata,
    Labels,
    Other,
}

/// The order in which the fields of a map are checked.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Guard,
    Anchored,
    Plain,
}

impl Node {
    pub(crate) fn compile(pattern: &Value) -> Self {
        Self::compile_in(pattern, Scope::Other)
    }

    fn compile_in(pattern: &Value, scope: Scope) -> Self {
        match pattern {
            Value::Map(map) => Self::compile_map(map, scope),
            Value::List(items) => Self::List(items.iter().map(Self::compile).collect()),
            _ => Self::Scalar(Scalar::compile(pattern)),
        }
    }

    fn compile_map(map: &Map, scope: Scope) -> Self {
        let mut fields = Vec::with_capacity(map.len());
        // Upstream quirk: a label or annotation pattern that is no string is never checked.
        let checked = map.entries().iter().filter(|(_, value)| scope != Scope::Labels || value.as_str().is_some());
        fields.extend(checked.map(|(key, value)| KeyPattern::compile(key, value, scope)));
        // Upstream quirk: fields with anchors in them go first, in reverse. The order picks the reported path.
        fields.arrange_by(|left, right| match (left.rank(), right.rank()) {
            (Rank::Anchored, Rank::Anchored) => right.key.cmp(&left.key),
            (left_rank, right_rank) => (left_rank, &left.key).cmp(&(right_rank, &right.key)),
        });
        let guards = fields.partition_point(|field| field.rank() == Rank::Guard);
        if guards == fields.len() {
            return Self::Map { guards: fields, fields: Vec::new() };
        }
        Self::Map { guards: fields.drain(..guards).collect(), fields }
    }

    fn has_anchors(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::List(items) => items.iter().any(Self::has_anchors),
            Self::Map { guards, fields } => !guards.is_empty() || fields.iter().any(KeyPattern::has_anchors),
        }
    }
}

impl KeyPattern {
    fn compile(key: &Str, value: &Value, scope: Scope) -> Self {
        let (anchor, name) = match Anchor::parse(key) {
            // `+(key)` means nothing to validation, so it is a key like any other.
            None | Some((Anchor::AddIfAbsent, _)) => (None, key.clone()),
            Some((anchor, name)) => (Some(anchor), name.into()),
        };
        let inner = match name.as_str() {
            "metadata" => Scope::Metadata,
            "labels" | "annotations" if scope == Scope::Metadata => Scope::Labels,
            _ => Scope::Other,
        };
        let is_wildcard = scope == Scope::Labels && wildcard::has_wildcard(&name);
        Self { key: key.clone(), name, anchor, is_wildcard, node: Node::compile_in(value, inner) }
    }

    fn rank(&self) -> Rank {
        match self.anchor {
            Some(anchor) if anchor != Anchor::Global => Rank::Guard,
            _ if self.has_anchors() => Rank::Anchored,
            _ => Rank::Plain,
        }
    }

    fn has_anchors(&self) -> bool {
        self.anchor.is_some() || self.node.has_anchors()
    }
}
