//! What a rule's body becomes: fields of a new policy's `spec`, whose expressions are still trees.

use crate::cel::Expr;
use crate::policy::model::CelKind;
use crate::value::{Map, Value};

pub(super) struct Draft {
    pub(super) kind: CelKind,
    /// Such as `validations` or `mutations`. The match, the preconditions and the variables are added later.
    pub(super) fields: Vec<(&'static str, Part)>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Part {
    Data(Value),
    Cel(Expr),
    List(Vec<Part>),
    Map(Vec<(&'static str, Part)>),
}

impl Part {
    /// Passes each expression through `change`.
    pub(super) fn rewrite(&mut self, change: &mut dyn FnMut(&Expr) -> Expr) {
        match self {
            Self::Data(_) => {}
            Self::Cel(expression) => *expression = change(expression),
            Self::List(items) => items.iter_mut().for_each(|item| item.rewrite(change)),
            Self::Map(fields) => fields.iter_mut().for_each(|(_, part)| part.rewrite(change)),
        }
    }

    pub(super) fn printed(&self) -> Value {
        match self {
            Self::Data(value) => value.clone(),
            Self::Cel(expression) => expression.print().into(),
            Self::List(items) => items.iter().map(Self::printed).collect(),
            Self::Map(fields) => {
                fields.iter().map(|(key, part)| ((*key).into(), part.printed())).collect::<Map>().into()
            }
        }
    }
}
