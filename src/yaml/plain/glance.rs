//! Follows one path through a plain document by indentation, and builds nothing on the way.

use super::{Build, Reader};
use crate::value::{Step, Value};
use crate::yaml::locate::Spot;
use crate::yaml::{scalar, scan};

/// How far a path has led.
pub(in crate::yaml) struct Glance<N> {
    /// How many steps were found.
    pub(in crate::yaml) depth: usize,
    /// The key of the last of those, or the first key of an item that is a block map. The root's first, if there is none.
    pub(in crate::yaml) key: Spot,
    /// Its value, unless that is a block. Further steps may lead on inside it.
    pub(in crate::yaml) leaf: Option<N>,
}

/// The blocks of one document that glances have entered. Most paths share their start with an earlier one.
#[derive(Default)]
pub(in crate::yaml) struct Trail {
    pub(in crate::yaml) glances: usize,
    blocks: Vec<Block>,
}

struct Block {
    /// Its place in the trail, or `None` for the root.
    parent: Option<usize>,
    step: Step,
    key: Spot,
    start: Spot,
}

impl Trail {
    /// `text` must be a document that `read` has taken. Gives `None` if its root is a list.
    pub(in crate::yaml) fn glance<N: Build>(&mut self, text: &str, steps: &[Step]) -> Option<Glance<N>> {
        self.glances += 1;
        let mut reader = Reader::<N>::at_root(text, 0)?;
        let mut found = Glance { depth: 0, key: reader.next_key()?, leaf: None };
        let mut parent = None;
        for step in steps {
            let known = self.blocks.iter().enumerate().find(|(_, block)| block.parent == parent && block.step == *step);
            if let Some((place, block)) = known {
                reader.go_to(block.start);
                (parent, found.key, found.depth) = (Some(place), block.key, found.depth + 1);
                continue;
            }
            let column = reader.indent()?;
            match step {
                Step::Key(name) if let Some(key) = reader.pass_key(name, column) => {
                    found.key = key;
                    if !reader.enters_block(column) {
                        found.leaf = Some(reader.value(column, 0)?);
                    }
                }
                Step::Index(index) if reader.pass_dash(*index, column) => match reader.next_key() {
                    Some(key) => found.key = key,
                    None => found.leaf = Some(reader.inline(column, 0)?),
                },
                _ => break,
            }
            found.depth += 1;
            if found.leaf.is_some() {
                break;
            }
            self.blocks.push(Block { parent, step: step.clone(), key: found.key, start: reader.spot(0) });
            parent = Some(self.blocks.len() - 1);
        }
        Some(found)
    }
}

impl<N: Build> Reader<'_, N> {
    /// Moves behind the colon of `name` in the map at `column`, and gives the key's spot.
    fn pass_key(&mut self, name: &str, column: usize) -> Option<Spot> {
        while self.indent() == Some(column) {
            // A word stands for itself, and most differ from `name` at once.
            let is_other_word = |first: &u8| first.is_ascii_alphabetic() && name.as_bytes().first() != Some(first);
            if matches!(name, "true" | "false") || !self.rest().first().is_some_and(is_other_word) {
                let (own, spot) = match self.word_before(b':') {
                    Some(word) => (word == name, self.spot(word.len())),
                    None => self.token(false).map(|(own, spot)| (is_named(own, name), spot))?,
                };
                if own {
                    self.at = spot.end;
                    self.skip_spaces();
                    self.at += 1;
                    return Some(spot);
                }
            }
            self.skip(column, true);
        }
        None
    }

    /// Moves to the content of the item at `index` of the list at `column`.
    fn pass_dash(&mut self, index: usize, column: usize) -> bool {
        for place in 0.. {
            if self.indent() != Some(column) || !self.is_at_dash() {
                return false;
            } else if place == index {
                break;
            }
            self.skip(column, false);
        }
        self.at += 1;
        self.skip_spaces();
        true
    }

    /// Moves to the block that is the value of a key at `column`, if it is one.
    fn enters_block(&mut self, column: usize) -> bool {
        let before = self.spot(0);
        let is_block = self.end_line().is_some() && self.is_below(column, true);
        if !is_block {
            self.go_to(before);
        }
        is_block
    }

    fn go_to(&mut self, spot: Spot) {
        (self.at, self.line, self.line_start) = (spot.start, spot.line, spot.start - spot.column);
    }

    /// Passes over the rest of an entry or an item that starts at `column`.
    fn skip(&mut self, column: usize, is_entry: bool) {
        loop {
            self.at += scan::before_any(self.rest(), *b"\n");
            if self.rest().is_empty() {
                return;
            }
            self.pass_line_feed();
            if !self.is_below(column, is_entry) {
                return;
            }
        }
    }
}

fn is_named(key: Value, name: &str) -> bool {
    scalar::key(key).is_some_and(|own| own == name)
}
