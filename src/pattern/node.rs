//! The compiled form of a pattern, with the fields of each map in the order that they are checked.

use super::Anchor;
use super::scalar::Scalar;
use crate::kube::wildcard;
use crate::value::{Map, Str, Value};

#[derive(Debug)]
pub(super) enum Node {
    Scalar(Scalar),
    List(Vec<Node>),
    Map {
        /// Conditional, equality, existence and negation anchors, which decide whether `fields` apply.
        guards: Vec<Field>,
        /// Plain keys and global anchors.
        fields: Vec<Field>,
    },
}

#[derive(Debug)]
pub(super) struct Field {
    /// The key as written.
    pub(super) key: Str,
    /// The resource key that it stands for.
    pub(super) name: Str,
    pub(super) anchor: Option<Anchor>,
    /// The name is a wildcard over label or annotation keys.
    pub(super) is_wildcard: bool,
    pub(super) node: Node,
}

/// Where a map stands, as far as wildcard keys are concerned.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    Metadata,
    Labels,
    Other,
}

impl Node {
    pub(super) fn compile(pattern: &Value) -> Self {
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
        let (mut guards, mut fields): (Vec<_>, Vec<_>) = map
            .entries()
            .iter()
            // Upstream quirk: a label or annotation pattern that is no string is never checked.
            .filter(|(_, value)| scope != Scope::Labels || value.as_str().is_some())
            .map(|(key, value)| Field::compile(key, value, scope))
            .partition(|field| field.anchor.is_some_and(|anchor| anchor != Anchor::Global));
        guards.sort_unstable_by(|left, right| left.key.cmp(&right.key));
        fields.sort_unstable_by(|left, right| left.key.cmp(&right.key));
        // Upstream quirk: fields with anchors in them go first, in reverse. The order picks the reported path.
        let mut ordered: Vec<_> = fields.extract_if(.., |field| field.has_anchors()).collect();
        ordered.reverse();
        ordered.append(&mut fields);
        Self::Map { guards, fields: ordered }
    }

    fn has_anchors(&self) -> bool {
        match self {
            Self::Scalar(_) => false,
            Self::List(items) => items.iter().any(Self::has_anchors),
            Self::Map { guards, fields } => !guards.is_empty() || fields.iter().any(Field::has_anchors),
        }
    }
}

impl Field {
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

    fn has_anchors(&self) -> bool {
        self.anchor.is_some() || self.node.has_anchors()
    }
}
