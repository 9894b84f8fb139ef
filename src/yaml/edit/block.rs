//! Edits indented collections. Each child owns its lines and the comments above them.

use std::ops::Range;

use super::Editor;
use super::align::{Part, align};
use super::layout::{Child, Node, Shape};
use crate::value::Value;

/// Whether a block collection that holds `before` can be edited into `after`. It cannot be empty.
pub(super) fn can_hold(before: &Value, after: &Value) -> bool {
    match after {
        Value::Map(map) => before.as_map().is_some() && !map.is_empty(),
        Value::List(items) => before.as_list().is_some() && !items.is_empty(),
        _ => false,
    }
}

impl Editor<'_> {
    /// What replaces the text from `from` to the end of the collection's last line.
    pub(super) fn block(&self, node: &Node, from: usize, before: &Value, after: &Value) -> String {
        let layout = self.layout;
        let column = layout.column(node.start);
        let end_of = |index: Option<usize>| {
            index.and_then(|index| node.children.get(index)).map_or(from, |child| layout.line_end(child.node.end))
        };
        // A `<<` after the last written entry would override what is added above it.
        let mut merge = layout.slice(end_of(node.children.len().checked_sub(1))..layout.line_end(node.end));
        let mut out = String::new();
        for part in align(node, before, after) {
            let (index, values) = match part {
                Part::Kept { index, before, after } => (index, Some((before, after))),
                Part::Removed { index } => (index, None),
                Part::Added { key, value } => {
                    out.push_str(std::mem::take(&mut merge));
                    out.push_str(&self.style.block_child(key.map(|key| key.as_str()), value, column));
                    continue;
                }
            };
            let Some(child) = node.children.get(index) else { continue };
            let above = layout.slice(end_of(index.checked_sub(1))..layout.line_start(child.start));
            for line in above.split_inclusive('\n').filter(|_| values.is_some() || !above.trim().is_empty()) {
                if self.style.cautious && line.trim_start().starts_with('#') {
                    out.extend([&" ".repeat(column), line.trim_start()]);
                } else {
                    out.push_str(line);
                }
            }
            out.push_str(&match values {
                Some((before, after)) => self.child(child, column, before, after),
                None => self.comment_lines(child.start..end_of(Some(index)), column),
            });
        }
        out.push_str(merge);
        if from == layout.line_start(from) { out } else { out.trim_ascii_start().to_owned() }
    }

    /// The comments in `range`, each on a line of its own.
    pub(super) fn comment_lines(&self, range: Range<usize>, column: usize) -> String {
        let line = |comment| [&" ".repeat(column), self.layout.slice(comment), self.style.line_end].concat();
        self.layout.comments(range).into_iter().map(line).collect()
    }

    /// The whole lines of one entry or item.
    fn child(&self, child: &Child, column: usize, before: &Value, after: &Value) -> String {
        let (layout, node) = (self.layout, &child.node);
        let end = layout.line_end(node.end);
        let splice = |range: Range<usize>, text: &str| {
            [&" ".repeat(column), layout.slice(child.start..range.start), text, layout.slice(range.end..end)].concat()
        };
        if before == after {
            return splice(end..end, "");
        }
        let is_scalar = |value: &Value| !matches!(value, Value::Map(_) | Value::List(_));
        let tagged = layout.properties(node).any(|word| word.starts_with('!'));
        match node.shape {
            Shape::Block if can_hold(before, after) => {
                let from = match layout.own_line_start(node.start) {
                    Some(_) => layout.line_end(node.lead + layout.slice(node.lead..node.start).find('&').unwrap_or(0)),
                    None => node.start,
                };
                splice(from..end, &self.block(node, from, before, after))
            }
            Shape::Flow if !node.children.is_empty() && before.type_name() == after.type_name() => {
                splice(node.start..node.end, &self.flow_value(node, before, after, false))
            }
            Shape::Scalar
                if node.start < node.end
                    && !tagged
                    && is_scalar(before)
                    && is_scalar(after)
                    && !after.text().contains('\n') =>
            {
                splice(node.start..node.end, &self.style.inline(after, Some(layout.rest(node.start))))
            }
            _ => self.replace(child, column, after),
        }
    }

    /// Writes a child's value afresh. A comment on its first line stays there, and the others go above it.
    fn replace(&self, child: &Child, column: usize, after: &Value) -> String {
        let (layout, node, line_end) = (self.layout, &child.node, self.style.line_end);
        let first_end = layout.line_end(node.lead);
        let beside = layout.comments(node.lead..first_end).pop().map_or("", |comment| {
            layout.slice(layout.slice(0..comment.start).trim_end_matches([' ', '\t']).len()..comment.end)
        });
        let anchor = layout.properties(node).find(|word| word.starts_with('&'));
        let value = self.style.block_value(after, column, child.key.is_none());
        let (first, rest) = value.split_once(line_end).unwrap_or((&value, ""));
        let mut out = self.comment_lines(first_end..layout.line_end(node.end), column);
        out.extend([&" ".repeat(column), layout.slice(child.start..node.lead)]);
        if let Some(anchor) = anchor {
            out.extend([" ", anchor]);
            // On the same line, the anchor would name the item's first key.
            if child.key.is_none() && can_hold(after, after) {
                out.extend([line_end, &" ".repeat(column + 1)]);
            }
        }
        out.extend([first, beside, line_end, rest]);
        out
    }
}
