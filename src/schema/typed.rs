//! What is known of a value's type before there is a value: the schemas that it may have.

mod definitions;

use std::rc::Rc;

pub(crate) use definitions::{Definitions, Served};

use super::{Schema, Shape, Source};
use crate::value::{Str, Value};

/// Past this many alternatives a type counts as unknown, which bounds the work.
const MAX_CHOICES: usize = 256;

/// The default has no alternatives. It is the type of a constant, and adds nothing to a union.
#[derive(Clone, Debug, Default)]
pub(crate) struct Typed {
    /// Each schema, with the number of lists that an expression has put around it.
    choices: Vec<(Held, usize)>,
    /// Whether it may also be something that has no schema.
    is_open: bool,
    /// Whether the schemas tell only its fields, and not its shape.
    is_blurred: bool,
    /// The known members of a scope such as `request`. The last of a name counts.
    members: Option<Rc<Vec<(Str, Typed)>>>,
}

/// A schema that keeps its part of a CustomResourceDefinition alive.
#[derive(Clone, Debug, PartialEq)]
enum Held {
    Listed(Schema<'static>),
    Defined(Value),
    Custom(Value),
}

impl Held {
    fn of(schema: Schema<'_>) -> Self {
        match schema.0 {
            Source::Table(listed) => Self::Listed(Schema::listed(listed)),
            Source::Defined(node) => Self::Defined(node.clone()),
            Source::Custom(Some(root)) => Self::Custom(root.clone()),
            _ => Self::Listed(Schema::UNKNOWN),
        }
    }

    fn schema(&self) -> Schema<'_> {
        match self {
            Self::Listed(schema) => *schema,
            Self::Defined(node) => Schema(Source::Defined(node)),
            Self::Custom(root) => Schema(Source::Custom(Some(root))),
        }
    }
}

impl Typed {
    pub(crate) fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub(crate) fn of(schema: Schema<'_>) -> Self {
        Self::within(schema, 0)
    }

    fn within(schema: Schema<'_>, lists: usize) -> Self {
        Self { choices: vec![(Held::of(schema), lists)], ..Self::default() }
    }

    pub(crate) fn blurred(self) -> Self {
        Self { is_blurred: true, ..self }
    }

    pub(crate) fn has_schema(&self) -> bool {
        !self.choices.is_empty()
    }

    pub(crate) fn is_constant(&self) -> bool {
        !self.is_open && !self.has_schema()
    }

    /// The shape that every such value has, if that is certain.
    pub(crate) fn shape(&self) -> Option<Shape> {
        let mut shapes = self.schemas().map(|(schema, lists)| if lists > 0 { Shape::List } else { schema.shape() });
        let first = shapes.next().filter(|_| !self.is_open && !self.is_blurred)?;
        shapes.all(|shape| shape == first).then_some(first)
    }

    pub(crate) fn with_member(mut self, name: &str, member: Self) -> Self {
        Rc::make_mut(self.members.get_or_insert_default()).push((name.into(), member));
        self
    }

    /// The last of a name comes first.
    pub(crate) fn members(&self) -> impl Iterator<Item = &(Str, Self)> {
        self.members.iter().flat_map(|members| members.iter().rev())
    }

    /// A value of any of `types`. Their members are forgotten.
    pub(crate) fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for typed in types {
            all.is_open |= typed.is_open;
            all.is_blurred |= typed.is_blurred;
            for choice in typed.choices {
                if all.choices.len() >= MAX_CHOICES {
                    all.is_open = true;
                } else if !all.choices.contains(&choice) {
                    all.choices.push(choice);
                }
            }
        }
        all
    }

    pub(crate) fn field(&self, name: &str) -> Self {
        if let Some((_, member)) =
            self.members.iter().flat_map(|members| members.iter()).rfind(|(known, _)| known == name)
        {
            return member.clone();
        }
        let found = self.each(|schema, lists| match schema.shape() {
            _ if lists > 0 => Self::default(),
            Shape::Any => Self::unknown(),
            _ => schema.field(name).map(Self::of).unwrap_or_default(),
        });
        if found.choices.is_empty() { Self::unknown() } else { found }
    }

    pub(crate) fn item(&self) -> Self {
        self.each(|schema, lists| match lists.checked_sub(1) {
            Some(lists) => Self::within(schema, lists),
            None => schema.item().filter(|_| schema.shape() == Shape::List).map_or_else(Self::unknown, Self::of),
        })
    }

    /// The type of a list of such values.
    pub(crate) fn list(&self) -> Self {
        self.each(|schema, lists| Self::within(schema, lists + 1))
    }

    /// The type of this list once the lists in it are spliced into it.
    pub(crate) fn flattened(&self) -> Self {
        self.item().each(|schema, lists| {
            let lists = if schema.shape() == Shape::List { lists } else { lists.max(1) };
            Self::within(schema, lists)
        })
    }

    /// Whether it is certain that no such value has the field.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        let lacks = |(schema, lists): (Schema<'_>, usize)| lists > 0 || schema.field(name).is_none();
        !self.is_open && self.has_schema() && self.schemas().all(lacks)
    }

    pub(crate) fn is_list(&self) -> bool {
        self.schemas().any(|(schema, lists)| lists > 0 || schema.shape() == Shape::List)
    }

    /// The structs that it may be.
    pub(crate) fn structs(&self) -> impl Iterator<Item = Schema<'_>> {
        self.schemas()
            .filter(|(schema, lists)| *lists == 0 && schema.shape() == Shape::Struct)
            .map(|(schema, _)| schema)
    }

    /// Each schema, with the number of lists around it.
    pub(crate) fn schemas(&self) -> impl Iterator<Item = (Schema<'_>, usize)> {
        self.choices.iter().map(|(held, lists)| (held.schema(), *lists))
    }

    fn each(&self, step: impl Fn(Schema<'_>, usize) -> Self) -> Self {
        let own = Self { is_open: self.is_open, is_blurred: self.is_blurred, ..Self::default() };
        Self::union(self.schemas().map(|(schema, lists)| step(schema, lists)).chain([own]))
    }
}
