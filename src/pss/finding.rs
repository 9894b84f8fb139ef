//! One field that breaks one check.

use super::pod::Holder;
use crate::value::{Path, Step, Str};

#[derive(Clone, Debug)]
pub(super) struct Finding {
    /// The field's path in a bare Pod.
    pub(super) path: Path,
    pub(super) container: Option<Container>,
    pub(super) fault: Fault,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Container {
    pub(super) name: Str,
    pub(super) image: Str,
}

#[derive(Clone, Debug)]
pub(super) enum Fault {
    Missing,
    /// Missing from a `securityContext` that is there, which upstream words as the value `nil`.
    Nil,
    /// The field may not be there at all.
    Present,
    Value(Str),
    /// Sorted, without repeats.
    Values(Vec<Str>),
}

impl Fault {
    pub(super) fn value(text: &str) -> Self {
        if text.is_empty() { Self::Present } else { Self::Value(text.into()) }
    }

    /// What an exclusion's `values` must cover.
    pub(super) fn values(&self) -> &[Str] {
        static NIL: [Str; 1] = [Str::new_static("nil")];
        match self {
            Self::Missing | Self::Present => &[],
            Self::Nil => &NIL,
            Self::Value(value) => std::slice::from_ref(value),
            Self::Values(values) => values,
        }
    }
}

impl Finding {
    pub(super) fn new(holder: Holder<'_>, keys: &[&str], fault: Fault) -> Self {
        let container = holder
            .is_container()
            .then(|| Container { name: holder.read(&["name"]).text().into(), image: holder.image().into() });
        Self { path: holder.path(keys), container, fault }
    }

    /// Moves the finding from a list down to a field of one of its items.
    pub(super) fn in_item(self, index: usize, key: &str) -> Self {
        Self { path: self.path.child(index).child(key), ..self }
    }

    pub(super) fn is_annotation(&self) -> bool {
        self.path.steps().first() == Some(&Step::from("metadata"))
    }

    /// The path as Kubernetes writes it, with an annotation's key in brackets.
    pub(super) fn field(&self) -> String {
        match self.path.steps().last() {
            Some(Step::Key(key)) if self.is_annotation() => format!("metadata.annotations[{key}]"),
            _ => self.path.to_string(),
        }
    }

    /// The path as an exclusion's `restrictedField` names it.
    ///
    /// Upstream quirk: every run of digits becomes `*`, in an annotation's key as well as in an index.
    pub(super) fn restricted_field(&self) -> String {
        let mut field = String::new();
        let mut in_number = false;
        for letter in self.field().chars() {
            match (letter.is_ascii_digit(), in_number) {
                (true, true) => {}
                (true, false) => field.push('*'),
                (false, _) => field.push(letter),
            }
            in_number = letter.is_ascii_digit();
        }
        field
    }
}
