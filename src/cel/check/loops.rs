//! Checks the macros that bind names.

use std::ops::Range;

use super::calls::sorting;
use super::types::{BOOL, INT, Ty};
use super::{Checker, Inferred};
use crate::cel::tree::{Fold, Loop, Node};

impl Checker<'_> {
    pub(super) fn each(&mut self, each: &Loop) -> Inferred {
        let (range, outer, sought_one) = (self.node(&each.range), self.locals.len(), self.seeks_one);
        if !self.setting.dialect.has_loop(each) {
            let names = if each.binds_two { "k, v" } else { "x" };
            self.lacks(
                &format!("{}({names}, ...)", each.name),
                &self.find(each.name, each.range.span.end..each.body.span.start),
            );
        }
        let (key, item) = self.bound_by(each, &range);
        let first = if each.binds_two { key.clone() } else { item.clone() };
        self.locals.extend(each.binds_two.then(|| Inferred::of(key)));
        self.locals.push(Inferred { ty: item, known: range.known.item() });
        if outer == 0 {
            self.seeks_one = matches!(each.fold, Fold::Exists | Fold::ExistsOne) && !self.is_negated;
        }
        each.filter.iter().for_each(|filter| self.condition(filter, "a loop's condition"));
        let result = self.fold(each, first, &range);
        self.locals.truncate(outer);
        self.seeks_one = sought_one;
        result
    }

    /// The types of the first of two names, and of the last or only one.
    fn bound_by(&mut self, each: &Loop, range: &Inferred) -> (Ty, Ty) {
        let ty = self.inference.current(&range.ty);
        let describe = |ty: &Ty| format!("`{}` needs a list or a map, but this has the type `{ty}`", each.name);
        if let Some(refined) = self.refined(range).filter(Ty::is_scalar) {
            self.doubt(describe(&refined), &each.range.span);
        }
        match (&ty, ty.split()) {
            (_, ("list", [item])) => (INT, item.clone()),
            (_, ("map", [key, value])) => (key.clone(), if each.binds_two { value } else { key }.clone()),
            (Ty::Unsure, _) => (Ty::Unsure, Ty::Unsure),
            (Ty::Dyn | Ty::Open(_), _) => {
                self.inference.fit([(&Ty::Dyn, &ty)]);
                (Ty::Dyn, Ty::Dyn)
            }
            _ => {
                let help = ty.content().map(|_| "unwrap the optional, as with `orValue([])`".to_owned());
                self.refuse(describe(&ty), &each.range.span, help);
                (Ty::Unsure, Ty::Unsure)
            }
        }
    }

    /// `first` is the type of the first name that the loop binds.
    fn fold(&mut self, each: &Loop, first: Ty, range: &Inferred) -> Inferred {
        let items = |ty| Inferred { ty, known: range.known.item().list() };
        if matches!(each.fold, Fold::All | Fold::Exists | Fold::ExistsOne | Fold::Filter) {
            self.condition(&each.body, "a loop's condition");
            return if each.fold == Fold::Filter { items(first.list()) } else { Inferred::of(BOOL) };
        }
        let body = self.node(&each.body);
        let (result, wanted) = match each.fold {
            Fold::Map => return Inferred::of(first.map_to(body.ty)),
            Fold::MapEntries => {
                let map = self.inference.open().map_to(self.inference.open());
                (self.inference.fit([(&body.ty, &map)]).then(|| Inferred::of(self.inference.current(&map))), "a map")
            }
            Fold::SortBy => {
                let sorted = self.inference.resolve(sorting().iter(), &[range.ty.clone(), body.ty.clone().list()]);
                (sorted.map(items), "a list, and a key that has an order")
            }
            _ => return Inferred { ty: body.ty.list(), known: body.known.list() },
        };
        result.unwrap_or_else(|| {
            let found = self.inference.settled(&body.ty);
            self.refuse(
                format!("`{}` needs {wanted}, but this has the type `{found}`", each.name),
                &each.body.span,
                None,
            )
        })
    }

    pub(super) fn bind(&mut self, [value, body]: &[Node; 2], span: &Range<usize>) -> Inferred {
        if self.setting.dialect.is_native() {
            self.lacks("cel.bind", &self.find("cel.bind", span.clone()));
        }
        let value = self.node(value);
        self.with_local(value, body)
    }

    pub(super) fn map_optional(&mut self, [receiver, body]: &[Node; 2], is_flat: bool) -> Inferred {
        let (value, content) = (self.node(receiver), self.inference.open());
        let ty = if self.inference.fit([(&value.ty, &content.clone().optional())]) {
            if value.ty == Ty::Unsure { Ty::Unsure } else { self.inference.current(&content) }
        } else {
            let message = format!("this must be an optional, but has the type `{}`", self.inference.settled(&value.ty));
            self.refuse(message, &receiver.span, Some("make one with `a.?b` or `optional.of(...)`".into())).ty
        };
        let Inferred { ty, known } = self.with_local(Inferred { ty, ..value }, body);
        let none = self.inference.open().optional();
        match self.either([if is_flat { ty } else { ty.optional() }, none]) {
            Ok(ty) => Inferred { ty, known },
            Err([found, _]) => {
                let message = format!("`optFlatMap` needs an optional, but this has the type `{found}`");
                self.refuse(message, &body.span, Some("use `optMap`".into()))
            }
        }
    }

    fn with_local(&mut self, local: Inferred, body: &Node) -> Inferred {
        self.locals.push(local);
        let result = self.node(body);
        self.locals.pop();
        result
    }
}
