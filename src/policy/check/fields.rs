//! Checks on which fields of a map are set. `what` names the map in messages.

use crate::policy::model::{AtSite, Fault, Faults, Mark, Sited};

/// A field, and whether it counts as present.
type Counted<'a> = (&'a dyn AtSite, bool);

pub(super) fn require(what: &str, fields: &[&dyn AtSite], faults: &mut Faults) {
    for field in fields.iter().filter(|field| !field.is_set()) {
        refuse_absent(what, *field, faults);
    }
}

pub(super) fn refuse_absent<'f>(what: &str, field: &dyn AtSite, faults: &'f mut Faults) -> &'f mut Fault {
    let (message, help) = (format!("{what} has no `{}`", field.key()), format!("set `{}`", field.key()));
    let fault = faults.refuse(Mark::Key(field), "missing-field", message, help);
    fault.rests_on([field]);
    fault
}

pub(super) fn at_least_one(map: &dyn AtSite, what: &str, fields: &[&dyn AtSite], faults: &mut Faults) {
    if !fields.iter().any(|field| field.is_set()) {
        let keys: Vec<&str> = fields.iter().map(|field| field.key()).collect();
        refuse_none(map, what, &keys, faults).rests_on(fields.iter().copied());
    }
}

pub(super) fn at_most_one<const N: usize>(
    map: &dyn AtSite,
    what: &str,
    fields: &[&dyn AtSite; N],
    faults: &mut Faults,
) {
    at_most_one_where(map, what, &fields.map(|field| (field, field.is_set())), faults);
}

pub(super) fn exactly_one<const N: usize>(
    map: &dyn AtSite,
    what: &str,
    fields: &[&dyn AtSite; N],
    faults: &mut Faults,
) {
    exactly_one_where(map, what, &fields.map(|field| (field, field.is_set())), faults);
}

pub(super) fn exactly_one_where(map: &dyn AtSite, what: &str, fields: &[Counted<'_>], faults: &mut Faults) {
    at_most_one_where(map, what, fields, faults);
    if !fields.iter().any(|(_, counts)| *counts) {
        let keys: Vec<&str> = fields.iter().map(|(field, _)| field.key()).collect();
        refuse_none(map, what, &keys, faults).rests_on(fields.iter().map(|(field, _)| *field));
    }
}

/// Refuses each field that counts and is written after another.
pub(super) fn at_most_one_where(map: &dyn AtSite, what: &str, fields: &[Counted<'_>], faults: &mut Faults) {
    let counted =
        |key: &str| fields.iter().find(|(field, counts)| *counts && field.key() == key).map(|(field, _)| *field);
    let mut present = map.written().entries().iter().filter_map(|(key, _)| counted(key));
    let Some(first) = present.next() else { return };
    for field in present {
        let message = format!("{what} has both `{}` and `{}`", first.key(), field.key());
        faults.refuse(Mark::Key(field), "conflicting-fields", message, "keep one of them");
    }
}

fn refuse_none<'f>(map: &dyn AtSite, what: &str, keys: &[&str], faults: &'f mut Faults) -> &'f mut Fault {
    let message = format!("{what} has none of `{}`", keys.join("`, `"));
    faults.refuse(Mark::Key(map), "missing-field", message, "add one of them")
}
