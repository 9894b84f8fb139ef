//! Keeps records within the API server's limit on the total size of annotations.

use std::cmp::Reverse;

use super::record::Record;
use crate::value::{Arrange, Str, Value};

/// In bytes, over all keys and values.
pub(super) const LIMIT: usize = 256 * 1024;

/// Ways to shorten a record, each tried on every record before the next. What a second run cannot bring back goes
/// first, so that it makes the same cuts and prints no patch.
const CUTS: [fn(&mut Record); 4] = [
    |record| record.drop_field("changes"),
    Record::drop_applied_mutations,
    |record| record.drop_field("message"),
    Record::drop_rules,
];

pub(super) enum Fit {
    Whole,
    Shortened,
    NoRoom,
}

/// Shortens `records`, the largest first, until they fit among the annotations both as written and as mutated.
pub(super) fn fit(records: &mut [(Str, Record)], [written, mutated]: [&Value; 2]) -> Fit {
    let size_of_others = |annotations: &Value| -> usize {
        let others = annotations.entries().iter().filter(|(key, _)| records.iter().all(|(ours, _)| ours != key));
        others.map(|(key, value)| key.len() + value.text().len()).sum()
    };
    let size = |(key, record): &(Str, Record)| key.len() + record.text(written.field(key)).len();
    let mut total = size_of_others(written).max(size_of_others(mutated)) + records.iter().map(size).sum::<usize>();
    if total <= LIMIT {
        return Fit::Whole;
    }
    for cut in CUTS {
        let mut largest_first: Vec<_> = records.iter_mut().map(|entry| (size(entry), entry)).collect();
        largest_first.arrange_by_key(|(before, _)| Reverse(*before));
        for (before, entry) in largest_first {
            cut(&mut entry.1);
            total = total - before + size(entry);
            if total <= LIMIT {
                return Fit::Shortened;
            }
        }
    }
    Fit::NoRoom
}
