//! Lists two forms of an object for a diff. What the structure shows to be equal is not compared again, and is written
//! only where it is near a change.

use std::collections::VecDeque;
use std::ops::Range;

use super::emit::{is_one_line, nested_indent, pad, write_entry, write_key, write_node};
use crate::value::{Str, Value};

/// Whole lines of both sides, as `emit` writes them. The ranges lie in the listing's text.
pub(crate) enum Stretch {
    Equal(Range<usize>),
    /// So many equal lines, which are too far from any change to be shown.
    Hidden(usize),
    Changed {
        old: Range<usize>,
        new: Range<usize>,
    },
}

/// At least `context` lines on each side of a change are written.
pub(crate) fn side_by_side(old: &Value, new: &Value, context: usize) -> (String, Vec<Stretch>) {
    let (text, stretches) = (String::with_capacity(1000), Vec::with_capacity(24));
    let mut listing =
        Listing { text, stretches, context, owed: 0, hidden: 0, latest: VecDeque::with_capacity(context) };
    listing.compare(Some(old), Row { margin: 0, dashes: 0, key: None, value: new });
    listing.stretches.push(Stretch::Hidden(listing.hidden + listing.latest.len()));
    (listing.text, listing.stretches)
}

/// A node, with all that precedes it on its first line.
#[derive(Clone, Copy)]
struct Row<'a> {
    margin: usize,
    /// One for each list that starts an item on this line.
    dashes: usize,
    key: Option<&'a Str>,
    value: &'a Value,
}

impl<'a> Row<'a> {
    fn column(self) -> usize {
        self.margin + 2 * self.dashes
    }

    /// Writes the whole node, or else only the line of its key if it is a block.
    fn write(self, is_whole: bool, out: &mut String) {
        pad(self.margin, out);
        (0..self.dashes).for_each(|_| out.push_str("- "));
        match self.key {
            Some(key) if !is_whole && nested_indent(self.value, 0).is_some() => {
                write_key(key, self.column(), out);
                out.push_str(":\n");
            }
            Some(key) => write_entry(key, self.value, self.column(), out),
            None => write_node(self.value, self.column(), out),
        }
    }

    /// The row of the child at `place`, if this is a block that starts at the column `below`.
    fn child(self, place: usize, below: usize, key: Option<&'a Str>, value: &'a Value) -> Self {
        let (margin, dashes) = match self.key {
            None if place == 0 => (self.margin, self.dashes),
            None => (self.column(), 0),
            Some(_) => (below, 0),
        };
        Self { margin, dashes: dashes + usize::from(key.is_none()), key, value }
    }
}

struct Listing<'a> {
    text: String,
    stretches: Vec<Stretch>,
    context: usize,
    /// How many more lines are written after the last change.
    owed: usize,
    /// The equal lines since then: a count, and the latest ones, which the next change will need.
    hidden: usize,
    latest: VecDeque<Row<'a>>,
}

impl<'a> Listing<'a> {
    fn compare(&mut self, old: Option<&'a Value>, new: Row<'a>) {
        match old {
            Some(old) if is_same(old, new.value) => self.descend(None, new),
            Some(old) if are_parallel(old, new.value) => self.descend(Some(old), new),
            _ => {
                self.catch_up();
                let start = self.text.len();
                old.into_iter().for_each(|value| Row { value, ..new }.write(true, &mut self.text));
                let middle = self.text.len();
                new.write(true, &mut self.text);
                self.stretches.push(Stretch::Changed { old: start..middle, new: middle..self.text.len() });
                self.owed = self.context;
            }
        }
    }

    /// Lists a node whose own line is unchanged. `old` is given if something inside it has changed.
    fn descend(&mut self, old: Option<&'a Value>, row: Row<'a>) {
        let Some(below) = nested_indent(row.value, row.column()) else { return self.equal(row) };
        if row.key.is_some() {
            self.equal(row);
        }
        for (place, item) in row.value.items().iter().enumerate() {
            let child = row.child(place, below, None, item);
            match old {
                Some(old) => self.compare(old.items().get(place), child),
                None => self.descend(None, child),
            }
        }
        for (place, (key, value)) in row.value.entries().iter().enumerate() {
            let child = row.child(place, below, Some(key), value);
            match old {
                Some(old) => self.compare(old.entries().get(place).map(|(_, value)| value), child),
                None => self.descend(None, child),
            }
        }
    }

    fn equal(&mut self, row: Row<'a>) {
        if self.owed > 0 || !is_one_line(row.key.map_or("", Str::as_str), row.value) {
            self.owed = self.owed.saturating_sub(1);
            self.latest.push_back(row);
            return self.catch_up();
        }
        if self.latest.len() >= self.context {
            self.hidden += usize::from(self.latest.pop_front().is_some());
        }
        self.latest.push_back(row);
    }

    fn catch_up(&mut self) {
        if self.hidden > 0 {
            self.stretches.push(Stretch::Hidden(std::mem::take(&mut self.hidden)));
        }
        let start = self.text.len();
        while let Some(row) = self.latest.pop_front() {
            row.write(false, &mut self.text);
        }
        match self.stretches.last_mut() {
            Some(Stretch::Equal(earlier)) => earlier.end = self.text.len(),
            _ if start < self.text.len() => self.stretches.push(Stretch::Equal(start..self.text.len())),
            _ => {}
        }
    }
}

/// Whether both are blocks, and each child of `old` has its successor at the same place in `new`.
fn are_parallel(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Map(old), Value::Map(new)) => {
            (1..=new.len()).contains(&old.len()) && old.keys().zip(new.keys()).all(|(old, new)| old == new)
        }
        (Value::List(old), Value::List(new)) => {
            let is_successor = |(old, new): (&Value, &Value)| {
                old.get("name").map_or_else(|| is_same(old, new), |name| new.get("name") == Some(name))
            };
            (1..=new.len()).contains(&old.len()) && old.iter().zip(new).all(is_successor)
        }
        _ => false,
    }
}

/// Whether both are written alike. Equal values may differ in the order of their keys, which costs a comparison by lines.
fn is_same(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Map(old), Value::Map(new)) => {
            let (old, new) = (old.entries(), new.entries());
            let is_same_entry = |(old, new): (&(Str, Value), &(Str, Value))| old.0 == new.0 && is_same(&old.1, &new.1);
            std::ptr::eq(old, new) || (old.len() == new.len() && old.iter().zip(new).all(is_same_entry))
        }
        (Value::List(old), Value::List(new)) => {
            std::ptr::eq(old.as_slice(), new.as_slice())
                || (old.len() == new.len() && old.iter().zip(new).all(|(old, new)| is_same(old, new)))
        }
        _ => old == new,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::Map;

    fn random_value(random: &mut fastrand::Rng, depth: usize) -> Value {
        let children = 0..random.usize(..4);
        match random.u8(..if depth == 0 { 2 } else { 6 }) {
            0 => random.i64(0..3).into(),
            1 => ["a", "two\nlines", ""][random.usize(..3)].into(),
            2 | 3 => children.map(|_| random_value(random, depth - 1)).collect(),
            _ => {
                let entry = |_| (["name", "b", "c", "d"][random.usize(..4)].into(), random_value(random, depth - 1));
                children.map(entry).collect::<Map>().into()
            }
        }
    }

    fn changed(value: &Value, random: &mut fastrand::Rng) -> Value {
        match (value, random.u8(..8)) {
            (_, 0) => random_value(random, 2),
            (Value::List(items), choice) => {
                let more = (choice == 1).then(|| random_value(random, 2));
                items.iter().map(|item| changed(item, random)).chain(more).collect()
            }
            (Value::Map(map), choice) => {
                let more = (choice == 1).then(|| ("e".into(), random_value(random, 2)));
                let entries = map.entries().iter().map(|(key, child)| (key.clone(), changed(child, random)));
                entries.chain(more).collect::<Map>().into()
            }
            _ => value.clone(),
        }
    }

    #[test]
    fn the_stretches_add_up_to_each_side_and_hide_nothing_near_a_change() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut hidden = 0;
        for _ in 0..5000 {
            let old = crate::value::object! { "spec" => random_value(&mut random, 4) };
            let new = changed(&old, &mut random);
            let (text, stretches) = side_by_side(&old, &new, 2);
            for (value, is_old) in [(&old, true), (&new, false)] {
                let (mut lines, mut changes) = (Vec::new(), Vec::new());
                for stretch in &stretches {
                    let start = lines.len();
                    match stretch {
                        Stretch::Hidden(count) => lines.resize(start + count, None),
                        Stretch::Equal(range) => lines.extend(text.get(range.clone()).unwrap().lines().map(Some)),
                        Stretch::Changed { old, new } => {
                            lines.extend(text.get(if is_old { old } else { new }.clone()).unwrap().lines().map(Some));
                            changes.push(start.saturating_sub(2)..lines.len() + 2);
                        }
                    }
                }
                let mut wanted = String::new();
                write_node(value, 0, &mut wanted);
                assert_eq!(lines.len(), wanted.lines().count(), "{wanted}");
                for (place, (line, right)) in lines.iter().zip(wanted.lines()).enumerate() {
                    let is_near = changes.iter().any(|change| change.contains(&place));
                    assert!(line.map_or(!is_near, |line| line == right), "{line:?} at {place} of\n{wanted}");
                    hidden += usize::from(line.is_none());
                }
            }
        }
        assert!(hidden > 1000);
    }
}
