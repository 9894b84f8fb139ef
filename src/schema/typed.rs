//! What is known of a value's type before there is a value: the schemas that it may have.

use std::rc::Rc;

use super::{Schema, Shape};
use crate::value::Str;

/// Past this many alternatives a type counts as unknown, which bounds the work.
const MAX_CHOICES: usize = 256;

/// The default has no alternatives. It is the type of a constant, and adds nothing to a union.
#[derive(Clone, Debug, Default)]
pub(crate) struct Typed {
    /// Each schema, with the number of lists that an expression has put around it.
    choices: Vec<(Schema<'static>, usize)>,
    /// Whether it may also be something that has no schema.
    is_open: bool,
    /// The known members of a scope such as `request`. The last of a name counts.
    members: Rc<Vec<(Str, Typed)>>,
}

impl Typed {
    pub(crate) fn unknown() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    pub(crate) fn of(schema: Schema<'static>) -> Self {
        Self { choices: vec![(schema, 0)], ..Self::default() }
    }

    pub(crate) fn with_member(mut self, name: &str, member: Self) -> Self {
        Rc::make_mut(&mut self.members).push((name.into(), member));
        self
    }

    /// A value of any of `types`. Their members are forgotten.
    pub(crate) fn union(types: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for typed in types {
            all.is_open |= typed.is_open;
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
        if let Some((_, member)) = self.members.iter().rfind(|(known, _)| known == name) {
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
            Some(lists) => Self { choices: vec![(schema, lists)], ..Self::default() },
            None => schema.item().filter(|_| schema.shape() == Shape::List).map_or_else(Self::unknown, Self::of),
        })
    }

    /// The type of a list of such values.
    pub(crate) fn list(&self) -> Self {
        self.each(|schema, lists| Self { choices: vec![(schema, lists + 1)], ..Self::default() })
    }

    /// The type of this list once the lists in it are spliced into it.
    pub(crate) fn flattened(&self) -> Self {
        self.item().each(|schema, lists| {
            let lists = if schema.shape() == Shape::List { lists } else { lists.max(1) };
            Self { choices: vec![(schema, lists)], ..Self::default() }
        })
    }

    /// Whether it is certain that no such value has the field.
    pub(crate) fn lacks(&self, name: &str) -> bool {
        let lacks = |(schema, lists): &(Schema<'static>, usize)| *lists > 0 || schema.field(name).is_none();
        !self.is_open && !self.choices.is_empty() && self.choices.iter().all(lacks)
    }

    pub(crate) fn is_list(&self) -> bool {
        self.choices.iter().any(|(schema, lists)| *lists > 0 || schema.shape() == Shape::List)
    }

    /// The structs that it may be.
    pub(crate) fn structs(&self) -> impl Iterator<Item = Schema<'static>> {
        let is_struct = |(schema, lists): &&(Schema<'static>, usize)| *lists == 0 && schema.shape() == Shape::Struct;
        self.choices.iter().filter(is_struct).map(|(schema, _)| *schema)
    }

    fn each(&self, step: impl Fn(Schema<'static>, usize) -> Self) -> Self {
        let open = self.is_open.then(Self::unknown);
        Self::union(self.choices.iter().map(|(schema, lists)| step(*schema, *lists)).chain(open))
    }
}
