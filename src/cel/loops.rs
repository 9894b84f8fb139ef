//! The macros that go through a list or a map.

use std::cmp::Ordering;

use ecow::EcoVec;

use super::evaluate::{Binding, Evaluator, Origin, Scope, decide};
use super::operators::order;
use super::standard::to_text;
use super::tree::{Fold, Loop};
use super::val::MapView;
use super::{Error, Val};
use crate::value::Arrange;

/// One round of a loop.
pub(super) struct Round {
    /// A list's index or a map's key.
    key: Val,
    /// What the last name is bound to.
    pub(super) item: Val,
}

impl Loop {
    pub(super) fn rounds<'v>(&self, range: &'v Val) -> Result<impl Iterator<Item = Round> + use<'v>, Error> {
        let (list, map, binds_two) = (range.as_list(), range.as_map(), self.binds_two);
        if list.is_none() && map.is_none() {
            let found = go_type(range);
            return Err(Error::failed(if binds_two {
                format!("unsupported comprehension range type: {found}")
            } else {
                format!("got '{found}', expected iterable type")
            }));
        }
        let items = list.into_iter().flat_map(|list| list.iter()).zip(0..);
        let entries = map.into_iter().flat_map(|map| map.iter());
        let entries = entries.map(move |(key, value)| Round { item: if binds_two { value } else { key.clone() }, key });
        Ok(items.map(|(item, index)| Round { key: Val::Int(index), item }).chain(entries))
    }

    /// Runs `work` with the names of the loop bound.
    pub(super) fn within<T>(&self, round: &Round, scope: Scope<'_>, work: impl FnOnce(Scope<'_>) -> T) -> T {
        let origin = Origin::ItemOf(&self.range, scope);
        let key = Binding { value: Ok(&round.key), origin, outer: scope };
        work(Some(&Binding { value: Ok(&round.item), origin, outer: if self.binds_two { Some(&key) } else { scope } }))
    }
}

/// cel-go names the Go type of a value that it cannot go through.
fn go_type(value: &Val) -> &'static str {
    match value {
        Val::Null => "types.Null",
        Val::Bool(_) => "types.Bool",
        Val::Int(_) => "types.Int",
        Val::Uint(_) => "types.Uint",
        Val::Double(_) => "types.Double",
        Val::String(_) => "types.String",
        Val::Optional(_) => "*types.Optional",
        _ => value.type_name(),
    }
}

impl Evaluator<'_> {
    pub(super) fn fold(&self, each: &Loop, scope: Scope<'_>) -> Result<Val, Error> {
        let range = self.borrowed(&each.range, scope)?;
        let mut rounds = each.rounds(&range)?;
        let test = |round: &Round| each.within(round, scope, |scope| self.truth(&each.body, scope));
        match each.fold {
            Fold::All | Fold::Exists => decide(each.fold == Fold::Exists, rounds.map(|round| test(&round))),
            Fold::ExistsOne => {
                let count = rounds.try_fold(0, |count, round| test(&round).map(|holds| count + usize::from(holds)))?;
                Ok(Val::Bool(count == 1))
            }
            Fold::Filter => {
                let kept = |round: Round| test(&round)?.then(|| self.stored(round.item)).transpose();
                rounds.filter_map(|round| kept(round).transpose()).collect()
            }
            Fold::List => rounds.filter_map(|round| self.transform(each, &round, scope).transpose()).collect(),
            Fold::Map | Fold::MapEntries => self.collect_map(each, rounds, scope),
            Fold::SortBy if range.as_list().is_some() => self.sort(each, rounds, scope),
            Fold::SortBy => Err(Error::NoOverload),
        }
    }

    /// The value of the body, unless the filter drops the round.
    pub(super) fn transform(&self, each: &Loop, round: &Round, scope: Scope<'_>) -> Result<Option<Val>, Error> {
        each.within(round, scope, |scope| {
            let is_kept = each.filter.as_ref().map_or(Ok(true), |filter| self.truth(filter, scope))?;
            is_kept.then(|| self.stored(self.value(&each.body, scope)?)).transpose()
        })
    }

    fn collect_map(&self, each: &Loop, rounds: impl Iterator<Item = Round>, scope: Scope<'_>) -> Result<Val, Error> {
        let mut map: EcoVec<(Val, Val)> = EcoVec::new();
        for round in rounds {
            let Some(value) = self.transform(each, &round, scope)? else { continue };
            if each.fold == Fold::Map {
                map.push((self.stored(round.key)?, value));
                continue;
            }
            for (key, value) in value.as_map().ok_or(Error::NoOverload)?.iter() {
                self.budget.charge_lookup(map.len())?;
                if MapView::Built(&map).get(&key).is_some() {
                    return Err(Error::failed(format_args!("insert failed: key {} already exists", to_text(&key)?)));
                }
                map.push((self.stored(key)?, value));
            }
        }
        Ok(Val::Map(map))
    }

    fn sort(&self, each: &Loop, rounds: impl Iterator<Item = Round>, scope: Scope<'_>) -> Result<Val, Error> {
        let keyed = rounds
            .map(|round| Ok((self.transform(each, &round, scope)?.unwrap_or_default(), self.stored(round.item)?)));
        let mut keyed = keyed.collect::<Result<Vec<_>, Error>>()?;
        for ((key, _), (first, _)) in keyed.iter().zip(keyed.first().into_iter().cycle()) {
            order(key, key).map_err(|_| Error::failed("list elements must be comparable"))?;
            if key.type_name() != first.type_name() {
                return Err(Error::failed("list elements must have the same type"));
            }
        }
        keyed.arrange_by(|(left, _), (right, _)| left.compare(right).unwrap_or(Ordering::Equal));
        Ok(keyed.into_iter().map(|(_, item)| item).collect())
    }
}
