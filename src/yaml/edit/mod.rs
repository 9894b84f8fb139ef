//! Changes a document's text to hold another value, touching only what differs.
//!
//! Text is spliced at the reader's own spans, so what stays is copied byte for byte. The result is read again, and
//! refused unless it holds the value asked for.

mod align;
mod block;
mod change;
mod flow;
mod layout;
mod style;
#[cfg(test)]
mod tests;

pub(crate) use change::{Change, change, comments};
use layout::{Layout, Shape};
use style::Style;

use super::{emit, parse};
use crate::source::{Diagnostic, Document};
use crate::value::{Path, Value};

/// What surrounds the items of a `List` is read again with each one that is edited.
const LONGEST_ENVELOPE: usize = 4096;

/// The text of `document` once it holds `after`, or the place and reason that prevent an exact edit.
pub(crate) fn edit(document: &Document, after: &Value) -> Result<String, Diagnostic> {
    edit_as(document, &parse(document)?, after, None)
}

/// The new text of one item of a `List` that has been cut. It is edited in a `List` of its own, to spare the others.
/// `None` if it takes an edit of the whole document to make the change, or to say why not.
pub(crate) fn edit_item(document: &Document, index: usize, after: Value) -> Option<String> {
    let cuts = document.cuts.get()?;
    let head = document.text.get(..cuts.items.first()?.span.start)?;
    let tail =
        document.text.get(cuts.items.last()?.span.end..).filter(|it| head.len() + it.len() < LONGEST_ENVELOPE)?;
    let alone = |index| Some([head, document.item(index)?.1, tail].concat());
    let map_step = || Some(Style::of(&Layout::of(&alone(0)?).ok()?, "\n", false).map_step);
    let (map_step, list) = ((*cuts.map_step.get_or_init(map_step))?, Document::whole(&document.file, alone(index)?));
    let before = parse(&list).ok()?;
    let mut wanted = before.clone();
    wanted.set(&["items"], vec![after].into());
    let text = edit_as(&list, &before, &wanted, Some(map_step)).ok()?;
    Some(text.strip_prefix(head)?.strip_suffix(tail)?.to_owned())
}

/// `map_step` is given for a part of a document. That gets no cautious attempt, which would be one for the whole.
fn edit_as(document: &Document, before: &Value, after: &Value, map_step: Option<usize>) -> Result<String, Diagnostic> {
    if before == after {
        return Ok(document.text.clone());
    }
    let line_end =
        if document.text.lines().next().is_some_and(|line| document.text.as_bytes().get(line.len()) == Some(&b'\r')) {
            "\r\n"
        } else {
            "\n"
        };
    // Lines that end in a lone carriage return are edited as if they ended in a line feed.
    let has_lone_returns = document.text.contains('\r') && !document.text.contains('\n');
    let text = if has_lone_returns { document.text.replace('\r', "\n") } else { document.text.clone() };
    let unterminated = !text.ends_with('\n');
    let text = [text.as_str(), if unterminated { line_end } else { "" }].concat();
    let layout = Layout::of(&text).map_err(|fault| fault.diagnose(document))?;
    let mut wrong = Path::root();
    for cautious in [false, true].into_iter().filter(|cautious| !cautious || map_step.is_none()) {
        let mut style = Style::of(&layout, line_end, cautious);
        style.map_step = map_step.unwrap_or(style.map_step);
        let mut text = Editor { layout: &layout, style }.document(before, after);
        if unterminated && !cautious {
            text.truncate(text.strip_suffix(line_end).unwrap_or(&text).len());
        }
        let edited = Document::whole(&document.file, if has_lone_returns { text.replace('\n', "\r") } else { text });
        match parse(&edited) {
            Ok(value) if value == *after => return Ok(edited.text),
            Ok(value) => wrong = first_difference(&value, after),
            Err(_) => wrong = first_difference(before, after),
        }
    }
    let (at, shared) = layout.find(&wrong);
    let subject = if wrong.steps().is_empty() { "this document".to_owned() } else { format!("`{wrong}`") };
    let (reason, help) = if shared {
        ("it is shared through an anchor", "write the value out in place of its alias, or make the change by hand")
    } else {
        ("the edited text would read as another value", "make the change by hand")
    };
    let refusal = Diagnostic::error("inexact-edit", format!("cannot edit {subject} in place: {reason}"));
    Err(refusal.at(document.place(at..at + 1)).with_help(help))
}

struct Editor<'a> {
    layout: &'a Layout<'a>,
    style: Style,
}

impl Editor<'_> {
    fn document(&self, before: &Value, after: &Value) -> String {
        let (layout, root) = (self.layout, &self.layout.root);
        let (start, middle, end) = match root.shape {
            Shape::Block if block::can_hold(before, after) => {
                let start = layout.own_line_start(root.start).unwrap_or(root.start);
                (start, self.block(root, start, before, after), layout.line_end(root.end))
            }
            Shape::Flow => (root.start, self.flow_value(root, before, after, true), root.end),
            _ => {
                let end = if root.start == root.end { root.end } else { layout.line_end(root.end) };
                let mut text = self.comment_lines(root.start..end, 0);
                let mut fresh = String::new();
                emit(after, &mut fresh);
                text.push_str(&fresh.replace('\n', self.style.line_end));
                (root.start, text, end)
            }
        };
        [layout.slice(0..start), &middle, layout.slice(end..layout.text.len())].concat()
    }
}

fn first_difference(mut got: &Value, mut wanted: &Value) -> Path {
    let mut path = Path::root();
    loop {
        (got, wanted) = match (got, wanted) {
            (Value::Map(left), Value::Map(right)) => {
                let differing = left.keys().chain(right.keys()).find(|key| left.get(key) != right.get(key));
                let Some(key) = differing else { return path };
                path.push(key);
                (got.field(key), wanted.field(key))
            }
            (Value::List(left), Value::List(right)) => {
                let differing = left.iter().zip(right).enumerate().find(|(_, (left, right))| left != right);
                let Some((index, pair)) = differing else { return path };
                path.push(index);
                pair
            }
            _ => return path,
        };
    }
}
