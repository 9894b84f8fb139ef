//! Decides whether one type may stand for another, and infers the open types on the way, by cel-go's rules.

use std::cell::Cell;

use super::types::{NULL, Ty};
use crate::cel::signature::{Overload, Type};

/// Past these, types count as unsure. Only an expression made for the purpose gets there.
const MAX_STEPS: usize = 5_000_000;
const MAX_DEPTH: usize = 100;

#[derive(Default)]
pub(super) struct Inference {
    /// What each open type has come to stand for.
    bound: Vec<Option<Ty>>,
    /// The bindings to restore if the current attempt fails.
    trail: Vec<(usize, Option<Ty>)>,
    steps: Cell<usize>,
}

impl Inference {
    pub(super) fn open(&mut self) -> Ty {
        self.bound.push(None);
        Ty::Open(self.bound.len() - 1)
    }

    /// With all that is inferred so far.
    pub(super) fn current(&self, ty: &Ty) -> Ty {
        self.substitute(ty, false, 0)
    }

    /// With `dyn` for what was never inferred.
    pub(super) fn settled(&self, ty: &Ty) -> Ty {
        self.substitute(ty, true, 0)
    }

    /// Infers nothing unless every pair fits.
    pub(super) fn fit<'t>(&mut self, pairs: impl IntoIterator<Item = (&'t Ty, &'t Ty)>) -> bool {
        self.trail.clear();
        let fits = pairs.into_iter().all(|(left, right)| self.assign(left, right, 0));
        while !fits && let Some((index, before)) = self.trail.pop() {
            self.bound.get_mut(index).into_iter().for_each(|slot| slot.clone_from(&before));
        }
        fits
    }

    /// The type of a literal's items so far, given one more.
    pub(super) fn join(&mut self, previous: Option<Ty>, next: &Ty) -> Ty {
        match previous {
            None => next.clone(),
            Some(previous) if self.fit([(&previous, next)]) => most_general(&previous, next).clone(),
            Some(_) => Ty::Dyn,
        }
    }

    /// The result of a call, which is `dyn` if the overloads that fit disagree, and `None` if none fits.
    pub(super) fn resolve<'o>(&mut self, overloads: impl Iterator<Item = &'o Overload>, given: &[Ty]) -> Option<Ty> {
        let mut result = None;
        for overload in overloads.filter(|overload| may_fit(overload, given)) {
            let mut names = Vec::new();
            let wanted = Vec::from_iter(overload.parameters.iter().map(|one| self.instance(one, &mut names)));
            if self.fit(given.iter().zip(wanted.iter().chain(wanted.last().into_iter().cycle()))) {
                let own = self.instance(&overload.result, &mut names);
                let own = self.current(&own);
                result = Some(if result.is_none_or(|earlier| earlier == own) { own } else { Ty::Dyn });
            }
        }
        let is_guess = result == Some(Ty::Dyn) && given.iter().any(Ty::is_unsure);
        if is_guess { Some(Ty::Unsure) } else { result }
    }

    fn instance(&mut self, declared: &Type, names: &mut Vec<(&'static str, Ty)>) -> Ty {
        match declared {
            Type::Regex => Ty::Plain("string"),
            Type::Named("dyn", _) => Ty::Dyn,
            Type::Named(name, inner) if inner.is_empty() => Ty::Plain(name),
            Type::Named(name, inner) => Ty::generic(name, inner.iter().map(|one| self.instance(one, names))),
            Type::Parameter(name) => match names.iter().find(|(known, _)| known == name) {
                Some((_, open)) => open.clone(),
                None => names.push_mut((name, self.open())).1.clone(),
            },
        }
    }

    fn is_spent(&self, depth: usize) -> bool {
        self.steps.set(self.steps.get() + 1);
        depth > MAX_DEPTH || self.steps.get() > MAX_STEPS
    }

    fn binding(&self, index: usize) -> Option<&Ty> {
        self.bound.get(index)?.as_ref()
    }

    fn substitute(&self, ty: &Ty, settles: bool, depth: usize) -> Ty {
        match ty {
            Ty::Open(_) | Ty::Generic(..) if self.is_spent(depth) => Ty::Unsure,
            Ty::Open(index) => match self.binding(*index) {
                Some(bound) => self.substitute(bound, settles, depth + 1),
                None if settles => Ty::Dyn,
                None => ty.clone(),
            },
            Ty::Generic(name, inner) => {
                Ty::generic(name, inner.iter().map(|one| self.substitute(one, settles, depth + 1)))
            }
            _ => ty.clone(),
        }
    }

    fn assign(&mut self, left: &Ty, right: &Ty, depth: usize) -> bool {
        if left == right || self.is_spent(depth) {
            return true;
        }
        if let Ty::Open(index) = right {
            let was_bound = self.binding(*index).is_some();
            let fits = self.bind(*index, left, depth);
            if fits || was_bound {
                return fits;
            }
        }
        match (left, right) {
            (Ty::Open(index), _) => self.bind(*index, right, depth),
            (Ty::Dyn | Ty::Unsure, _) | (_, Ty::Dyn | Ty::Unsure) => true,
            (&NULL, other) | (other, &NULL) => other.takes_null(),
            (Ty::Generic("type", _), Ty::Generic("type", _)) => true,
            (Ty::Generic(name, inner), Ty::Generic(other, others)) => {
                name == other && inner.iter().zip(others.iter()).all(|(one, other)| self.assign(one, other, depth + 1))
            }
            _ => false,
        }
    }

    /// A type that is bound already widens to the more general of the two.
    fn bind(&mut self, index: usize, ty: &Ty, depth: usize) -> bool {
        let before = self.binding(index).cloned();
        if before.as_ref().is_some_and(|before| !self.assign(ty, before, depth + 1)) {
            return false;
        }
        let after = before.as_ref().map_or(ty, |before| most_general(ty, before)).clone();
        if self.occurs(index, &after, depth) {
            return before.is_some();
        }
        if let Some(slot) = self.bound.get_mut(index) {
            self.trail.push((index, slot.replace(after)));
        }
        true
    }

    fn occurs(&self, index: usize, ty: &Ty, depth: usize) -> bool {
        match ty {
            _ if self.is_spent(depth) => false,
            Ty::Open(other) => {
                *other == index || self.binding(*other).is_some_and(|bound| self.occurs(index, bound, depth + 1))
            }
            _ => ty.split().1.iter().any(|inner| self.occurs(index, inner, depth + 1)),
        }
    }
}

/// Rules out most overloads by the names of their parameters, before anything is allocated.
fn may_fit(overload: &Overload, given: &[Ty]) -> bool {
    overload.parameters.iter().zip(given).all(|(declared, given)| match (declared, given.split().0) {
        (Type::Named(wanted, _), name) => matches!(name, "" | "null") || *wanted == "dyn" || *wanted == name,
        _ => true,
    })
}

fn most_general<'t>(left: &'t Ty, right: &'t Ty) -> &'t Ty {
    if !right.is_unsure() && (left.is_unsure() || is_as_general(left, right)) { left } else { right }
}

fn is_as_general(left: &Ty, right: &Ty) -> bool {
    match (left, right) {
        (Ty::Dyn | Ty::Open(_), _) | (Ty::Generic("type", _), Ty::Generic("type", _)) => true,
        (Ty::Generic(name, inner), Ty::Generic(other, others)) => {
            name == other && inner.iter().zip(others.iter()).all(|(one, other)| is_as_general(one, other))
        }
        _ => left == right,
    }
}
