//! Finds every way in which a pattern fits a rendered document, so that what all of them agree on is certain.
//!
//! Blanks between the parts are skipped, and a line's indentation is compared where the pattern knows it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::entries::Entries;
use super::pattern::{Part, Shape, Start};
use crate::value::Value;
use crate::yaml;

const MOST_MOVES: usize = 1_000_000;

/// A pattern, cut into steps that each lie within a line of text.
pub(super) struct Pattern {
    parts: Vec<Part>,
    steps: Vec<Step>,
    /// The index of each part's first step, and then the number of steps.
    first_steps: Vec<usize>,
    entries: Entries,
}

struct Step {
    part: usize,
    /// For a text, this piece of it.
    piece: Range<usize>,
    /// Where the piece stands, if it is known to start a line.
    column: Option<usize>,
    /// It is a `---` that may start a line, where Helm cuts.
    is_separator: bool,
}

/// A range of the document that a part has printed, in one of the ways that the pattern fits.
pub(super) struct Cover<'a> {
    pub(super) range: Range<usize>,
    pub(super) part: &'a Part,
    /// For a text, the offset in it of the range's start.
    pub(super) within: usize,
}

/// The ranges of a document, each with the step that takes it.
pub(super) struct Alignment(Vec<(Range<usize>, usize)>);

impl Pattern {
    pub(super) fn new(parts: Vec<Part>) -> Self {
        let (mut steps, mut first_steps) = (Vec::new(), Vec::new());
        for (index, part) in parts.iter().enumerate() {
            first_steps.push(steps.len());
            let Some(text) = part.text() else {
                steps.push(Step { part: index, piece: 0..0, column: None, is_separator: false });
                continue;
            };
            let (mut start, mut may_be_trimmed) = (0, part.is_trimmed);
            for line in text.split_inclusive('\n') {
                let (content, blanks) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
                let mut piece = start + blanks..start + blanks + content.len();
                let mut column = (start > 0 && !may_be_trimmed).then_some(blanks + part.indent);
                if content.starts_with("---") && column.is_none_or(|column| column == 0) {
                    let dashes = piece.start..piece.start + 3;
                    steps.push(Step { part: index, piece: dashes, column: column.take(), is_separator: true });
                    piece.start = piece.end - content.split_at(3).1.trim_ascii_start().len();
                }
                if !piece.is_empty() {
                    steps.push(Step { part: index, piece, column, is_separator: false });
                }
                (start, may_be_trimmed) = (start + line.len(), may_be_trimmed && content.is_empty());
            }
        }
        first_steps.push(steps.len());
        let mut pattern = Self { parts, steps, first_steps, entries: Entries::default() };
        let separators = pattern.steps.iter().enumerate().filter(|(_, step)| step.is_separator);
        let starts: Vec<_> = [0].into_iter().chain(separators.map(|(index, _)| index + 1)).collect();
        pattern.entries = Entries::new(starts, &|start| pattern.certain_texts(start));
        pattern
    }

    /// Texts that a document has if it is printed from the step `start` on, whichever branches are taken.
    fn certain_texts(&self, start: usize) -> Vec<&str> {
        let (mut texts, mut skipped_until) = (Vec::new(), 0);
        for step in self.steps.get(start..).unwrap_or_default().iter().take_while(|step| !step.is_separator) {
            match self.parts.get(step.part).map(|part| &part.shape) {
                Some(Shape::Jump(distance) | Shape::Fork(distance)) => {
                    // A loop may lead back to a separator, and the document end there.
                    let Ok(distance) = usize::try_from(*distance) else { break };
                    skipped_until = skipped_until.max(step.part + distance);
                }
                Some(Shape::Written(whole) | Shape::Printed(whole)) if step.part >= skipped_until => {
                    texts.extend(whole.get(step.piece.clone()));
                }
                _ => {}
            }
        }
        texts
    }

    /// Fits one of the template's documents to `text` from `start` on.
    pub(super) fn align(&self, text: &str, start: usize) -> Option<Alignment> {
        let start = after_blanks(text, start);
        // A state is a step and an offset. Each has a number, which is its index in `states` and in `earlier`.
        let mut states: Vec<_> = self.entries.possible(text).into_iter().map(|step| (step, start)).collect();
        let mut numbers: FxHashMap<_, _> = states.iter().copied().zip(0_usize..).collect();
        let mut earlier = vec![Vec::new(); states.len()];
        let (mut live, mut next, mut moves, mut work) = (Vec::new(), 0, Vec::new(), 0);
        while let Some(&(step, at)) = states.get(next) {
            if at == text.len() && self.steps.get(step).is_none_or(|step| step.is_separator) {
                live.push(next);
            }
            work += self.moves(step, text, at, at == start, &mut moves).unwrap_or(0) + moves.len();
            if work > MOST_MOVES {
                return None;
            }
            for (step, end) in moves.drain(..) {
                let state = (step, after_blanks(text, end));
                let number = *numbers.entry(state).or_insert_with(|| {
                    states.push(state);
                    earlier.push(Vec::new());
                    states.len() - 1
                });
                earlier.get_mut(number)?.push((next, end));
            }
            next += 1;
        }
        let mut ranges = Vec::new();
        while let Some(number) = live.pop() {
            for (from, end) in std::mem::take(earlier.get_mut(number)?) {
                let (step, at) = *states.get(from)?;
                ranges.extend((at < end).then_some((at..end, step)));
                live.push(from);
            }
        }
        (!ranges.is_empty()).then_some(Alignment(ranges))
    }

    /// Adds the steps and offsets that can follow. Gives the work that this took beyond them.
    fn moves(
        &self,
        index: usize,
        text: &str,
        at: usize,
        is_first: bool,
        out: &mut Vec<(usize, usize)>,
    ) -> Option<usize> {
        let step = self.steps.get(index)?;
        let (part, rest) = (self.parts.get(step.part)?, text.get(at..)?);
        let target = |distance: isize| Some((*self.first_steps.get(step.part.checked_add_signed(distance)?)?, at));
        let onward = |end: usize| (index + 1, end);
        match &part.shape {
            Shape::Written(whole) | Shape::Printed(whole) => {
                // Helm trims each document.
                let fits = rest.starts_with(whole.get(step.piece.clone())?)
                    && (is_first || step.column.is_none() || step.column == indentation(text, at));
                out.extend(fits.then(|| onward(at + step.piece.len())));
            }
            Shape::Jump(distance) => out.extend(target(*distance)),
            Shape::Fork(distance) => out.extend(target(*distance).into_iter().chain([onward(at)])),
            Shape::Yaml { value, is_exact } => {
                let end = yaml_end(text, at, value)?;
                let block = [" ".repeat(column(text, at)).as_str(), text.get(at..end)?, "\n"].concat();
                let fits = !is_exact || yaml::parse_str(&block).is_ok_and(|parsed| is_alike(&parsed, value));
                out.extend(fits.then(|| onward(end)));
                return Some(block.len() / 8);
            }
            Shape::Word | Shape::Inline => {
                let line = rest.lines().next().unwrap_or_default();
                out.extend(
                    line.char_indices().map(|(offset, _)| offset).chain([line.len()]).map(|end| onward(at + end)),
                );
                if matches!(part.shape, Shape::Inline) {
                    let own = text.get(at - column(text, at)..at + line.len())?;
                    let depth = own.len() - own.trim_start_matches([' ', '-']).len();
                    // The lines of an item that is a scalar stand right under its start.
                    let least = depth + usize::from(depth < column(text, at));
                    out.extend(
                        lines(text, at).skip(1).take_while(|line| line.indent >= least).map(|line| onward(line.end)),
                    );
                }
            }
            Shape::Lines(start) => {
                let is_placed = |own| if *start == Start::Flush { own == part.indent } else { own >= part.indent };
                out.push(onward(at));
                if is_first || part.is_trimmed || indentation(text, at).is_none_or(is_placed) {
                    let taken =
                        lines(text, at).enumerate().take_while(|(nth, line)| *nth == 0 || line.indent >= part.indent);
                    out.extend(taken.map(|(_, line)| onward(line.end)));
                }
            }
        }
        Some(0)
    }

    /// All that may have printed a byte of `range`.
    pub(super) fn covers(&self, alignment: &Alignment, range: Range<usize>) -> Vec<Cover<'_>> {
        let touching = alignment.0.iter().filter(|(taken, _)| taken.start < range.end && range.start < taken.end);
        let covers = touching.filter_map(|(range, step)| {
            let step = self.steps.get(*step)?;
            Some(Cover { range: range.clone(), part: self.parts.get(step.part)?, within: step.piece.start })
        });
        covers.collect()
    }
}

pub(super) struct Line<'a> {
    pub(super) indent: usize,
    content: &'a str,
    pub(super) start: usize,
    end: usize,
}

impl Line<'_> {
    pub(super) fn is_item(&self) -> bool {
        self.content == "-" || self.content.starts_with("- ")
    }
}

/// The lines from `at` on that are not blank. The first is indented as far as `at` stands.
pub(super) fn lines(text: &str, at: usize) -> impl Iterator<Item = Line<'_>> {
    let (mut next, mut lead) = (at, column(text, at));
    text.get(at..).unwrap_or_default().split_inclusive('\n').filter_map(move |line| {
        let (content, blanks) = (line.trim_ascii(), line.len() - line.trim_ascii_start().len());
        let (start, indent) = (next + blanks, blanks + std::mem::take(&mut lead));
        next += line.len();
        (!content.is_empty()).then_some(Line { indent, content, start, end: start + content.len() })
    })
}

/// Where a block that starts at `at` has as many entries or items as `value`.
fn yaml_end(text: &str, at: usize, value: &Value) -> Option<usize> {
    let (is_list, count) = (value.as_list().is_some(), value.items().len() + value.entries().len());
    if count == 0 {
        return text.get(at..)?.starts_with(if is_list { "[]" } else { "{}" }).then_some(at + 2);
    }
    let (own, mut seen, mut end) = (column(text, at), 0, None);
    for line in lines(text, at) {
        let is_entry = line.indent == own && line.is_item() == is_list && !line.content.starts_with('#');
        let is_inside = line.indent > own || (line.indent == own && !is_list && line.is_item());
        if is_entry && seen < count {
            seen += 1;
        } else if !is_inside || seen == 0 {
            break;
        }
        // A comment is the template's, unless it is in a block scalar, and then the parsed value tells.
        if seen == count && line.content.starts_with('#') && !value.to_json().contains('#') {
            break;
        }
        end = Some(line.end);
    }
    end.filter(|_| seen == count)
}

/// Equal, but for the line breaks at the end of a block scalar.
pub(super) fn is_alike(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::String(left), Value::String(right)) => left.trim_end() == right.trim_end(),
        (Value::List(left), Value::List(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_alike(left, right))
        }
        (Value::Map(left), Value::Map(right)) => {
            left.len() == right.len()
                && left.entries().iter().all(|(key, left)| right.get(key).is_some_and(|right| is_alike(left, right)))
        }
        _ => left == right,
    }
}

pub(super) fn after_blanks(text: &str, at: usize) -> usize {
    text.len() - text.get(at..).unwrap_or_default().trim_ascii_start().len()
}

pub(super) fn column(text: &str, at: usize) -> usize {
    at - memchr::memrchr(b'\n', text.as_bytes().get(..at).unwrap_or_default()).map_or(0, |newline| newline + 1)
}

/// The column of `at`, if only blanks stand before it.
fn indentation(text: &str, at: usize) -> Option<usize> {
    let before = text.get(..at)?.trim_end_matches([' ', '\t']);
    (before.is_empty() || before.ends_with('\n')).then_some(at - before.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_is_tried_only_where_its_rarest_certain_text_is_printed() {
        let document = |index| {
            let texts = ["---\nkind: Pod\n".to_owned(), format!("optional: {index}\n"), format!("name: <{index}>\n")];
            let [head, optional, name] = texts.map(|text| Shape::Printed(text.into()));
            [head, Shape::Fork(2), optional, name].map(|shape| Part::new(shape, None))
        };
        let pattern = Pattern::new((0..100).flat_map(document).collect());
        for text in ["kind: Pod\nname: <42>\n", "kind: Pod\noptional: 7\nname: <7>\n"] {
            // The other is the start of the template, which prints nothing before its first separator.
            assert_eq!(pattern.entries.possible(text).len(), 2);
            assert!(pattern.align(text, 0).is_some());
        }
        assert!(pattern.align("kind: Pod\noptional: 7\nname: <8>\n", 0).is_none());
    }
}
