//! Checks the literals of lists, maps and objects.

use std::ops::Range;

use super::dialect::declared;
use super::types::Ty;
use super::{Checker, Inferred};
use crate::cel::tree::{Element, Kind, Node};
use crate::cel::{Val, protobuf};
use crate::value::Str;

/// Two parts of a literal that must have the same type, once all is inferred.
pub(super) struct Siblings {
    part: &'static str,
    first: Ty,
    other: Ty,
    span: Range<usize>,
}

impl Checker<'_> {
    pub(super) fn list(&mut self, items: &[Element]) -> Inferred {
        let values = Vec::from_iter(items.iter().map(|item| self.element(item)));
        let item = self.common("items of a list", values.iter().zip(items.iter().map(|item| &item.value)));
        Inferred { ty: item.list(), known: self.any_of(&values).list() }
    }

    pub(super) fn map(&mut self, entries: &[(Node, Element)]) -> Inferred {
        let (keys, values): (Vec<_>, Vec<_>) =
            entries.iter().map(|(key, entry)| (self.node(key), self.element(entry))).unzip();
        let key = self.common("keys of a map", keys.iter().zip(entries.iter().map(|(key, _)| key)));
        let value = self.common("values of a map", values.iter().zip(entries.iter().map(|(_, entry)| &entry.value)));
        let is_constant = keys.iter().chain(&values).all(|part| part.known.is_constant());
        Inferred {
            known: if is_constant { Default::default() } else { Inferred::unsure().known },
            ty: key.map_to(value),
        }
    }

    pub(super) fn object(&mut self, name: &Str, entries: &[(Node, Element)], span: &Range<usize>) -> Inferred {
        let message = protobuf::named(name);
        for (key, entry) in entries {
            self.refuse_backticks(&key.span, &|| {
                "write the plain name, or give a map such as `{'a-b': 1}` in place of the object".into()
            });
            let value = self.element(entry);
            if let (true, Kind::Constant(Val::String(field))) = (name == "JSONPatch" || message.is_some(), &key.kind) {
                let wanted = self.field(name, field, &key.span);
                if !self.inference.fit([(&wanted, &value.ty)]) {
                    let found = self.inference.settled(&value.ty);
                    self.refuse(
                        format!("`{field}` takes a {wanted}, but this has the type `{found}`"),
                        &entry.value.span,
                        None,
                    );
                }
            }
        }
        match name.as_str() {
            _ if let Some(message) = message => Inferred::of(message.result.map_or(Ty::Unsure, declared)),
            _ if !self.setting.dialect.has_patch_types() => self.lacks(name, &self.find(name, span.clone())),
            _ if self.setting.dialect.is_native() && self.setting.wanted == super::Wanted::Variable => {
                let help = Some("move it into the expression of the mutation".into());
                self.refuse(format!("a variable cannot hold `{name}{{}}`"), &self.find(name, span.clone()), help)
            }
            "JSONPatch" => Inferred::of(Ty::Plain("JSONPatch")),
            _ => Inferred::of(Ty::Object(name.clone())),
        }
    }

    fn element(&mut self, element: &Element) -> Inferred {
        let value = self.node(&element.value);
        match (&value.ty, value.ty.content()) {
            _ if !element.is_optional => value,
            (_, Some(content)) => Inferred { ty: content.clone(), ..value },
            (Ty::Dyn | Ty::Unsure, _) => Inferred { ty: Ty::Unsure, ..value },
            (ty, None) => {
                let message = format!("`?` needs an optional, but this has the type `{}`", self.inference.settled(ty));
                self.refuse(message, &element.value.span, Some("remove the `?`".into()))
            }
        }
    }

    fn common<'v>(&mut self, part: &'static str, values: impl Iterator<Item = (&'v Inferred, &'v Node)>) -> Ty {
        let must_agree = self.formatted.is_none() && !self.setting.dialect.allows_mixed_literals();
        let (mut first, mut joined) = (None, None);
        for (Inferred { ty, .. }, node) in values {
            if let Some(parts) = &mut self.formatted {
                parts.insert(node.span.clone(), ty.clone());
            }
            let first = *first.get_or_insert(ty);
            if must_agree && first != ty {
                self.siblings.push(Siblings { part, first: first.clone(), other: ty.clone(), span: node.span.clone() });
            }
            joined = Some(self.inference.join(joined, ty));
        }
        joined.unwrap_or_else(|| self.inference.open())
    }

    pub(super) fn refuse_mixed_literals(&mut self) {
        for Siblings { part, first, other, span } in std::mem::take(&mut self.siblings) {
            let (first, other) = (self.inference.settled(&first), self.inference.settled(&other));
            if first != other && !first.is_unsure() && !other.is_unsure() {
                let message =
                    format!("the {part} must have one type, but this is `{other}` and the first is `{first}`");
                self.refuse(message, &span, Some("wrap each of them in `dyn(...)`".into()));
            }
        }
    }
}
