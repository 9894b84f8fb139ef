//! The habits of a document, and new text written in them.

use super::layout::{Layout, Node, Shape};
use crate::value::Value;
use crate::yaml::{emit, without_bom};

pub(super) struct Style {
    pub(super) line_end: &'static str,
    /// A block scalar swallows the indented comments and blank lines below it. This avoids both ways for them to meet.
    pub(super) cautious: bool,
    pub(super) json: bool,
    /// What each level of a JSON document adds to the indentation. Empty if it is all on one line.
    json_step: String,
    /// Whether a space follows `:` and `,` between brackets.
    spaced: bool,
    pub(super) map_step: usize,
    list_step: usize,
}

impl Style {
    pub(super) fn of(layout: &Layout<'_>, line_end: &'static str, cautious: bool) -> Self {
        let json = Value::from_json(without_bom(layout.text).trim_start_matches("---")).is_ok();
        let first = layout.root.children.first();
        let json_step = first.filter(|first| layout.own_line_start(first.start).is_some());
        Self {
            line_end,
            cautious,
            json,
            json_step: json_step.map_or("", |first| layout.indentation(first.start)).to_owned(),
            spaced: !json || first.is_none_or(|first| first.node.lead < first.node.start),
            map_step: step(layout, &layout.root, true).unwrap_or(2).max(1),
            list_step: step(layout, &layout.root, false).unwrap_or(0),
        }
    }

    pub(super) fn space(&self) -> &'static str {
        if self.spaced { " " } else { "" }
    }

    /// Whole lines for an entry, or for an item if there is no key.
    pub(super) fn block_child(&self, key: Option<&str>, value: &Value, column: usize) -> String {
        let head = key.map_or_else(|| "-".to_owned(), |key| self.inline(&key.into(), None) + ":");
        [" ".repeat(column), head, self.block_value(value, column, key.is_none())].concat()
    }

    /// What follows the `:` or `-` of a child at `column`, up to and with its last line break.
    pub(super) fn block_value(&self, value: &Value, column: usize, after_dash: bool) -> String {
        let inner = |step| column + if after_dash { 2 } else { step };
        let lines: String = match value {
            Value::Map(map) if !map.is_empty() => map
                .entries()
                .iter()
                .map(|(key, value)| self.block_child(Some(key), value, inner(self.map_step)))
                .collect(),
            Value::List(items) if !items.is_empty() => {
                items.iter().map(|item| self.block_child(None, item, inner(self.list_step))).collect()
            }
            Value::String(text) if text.contains('\n') && !self.cautious => {
                let mut item = String::new();
                emit(&std::iter::once(value.clone()).collect(), &mut item);
                let lines = item.trim_start_matches('-').lines().enumerate();
                let pad = |place, line: &str| " ".repeat(if place == 0 || line.is_empty() { 0 } else { column });
                return lines.map(|(place, line)| [&pad(place, line), line, self.line_end].concat()).collect();
            }
            _ => return [" ", &self.inline(value, None), self.line_end].concat(),
        };
        if after_dash { [" ", lines.trim_start_matches(' ')].concat() } else { [self.line_end, &lines].concat() }
    }

    /// A scalar or an empty collection on one line, in the quotes that `old` opens with if they can hold it.
    pub(super) fn inline(&self, value: &Value, old: Option<&str>) -> String {
        let mut text = String::new();
        emit(value, &mut text);
        text.pop();
        match (value.as_str(), old.and_then(|old| old.chars().next())) {
            (Some(_), Some('"')) if !text.starts_with('"') => value.to_json(),
            (Some(content), Some('\'')) if !(text.starts_with('"') && text.contains('\\')) => {
                format!("'{}'", content.replace('\'', "''"))
            }
            _ => text,
        }
    }

    /// A value between brackets. JSON spreads over lines if it is given the `indentation` of its first.
    pub(super) fn flow(&self, value: &Value, old: Option<&str>, indentation: Option<&str>) -> String {
        let outer = indentation.filter(|_| self.json && !self.json_step.is_empty());
        let inner = outer.map(|outer| [outer, &self.json_step].concat());
        let inner = inner.as_deref();
        let (open, children, close): (_, Vec<_>, _) = match value {
            Value::Map(map) => {
                ("{", map.entries().iter().map(|(key, value)| self.flow_child(Some(key), value, inner)).collect(), "}")
            }
            Value::List(items) => ("[", items.iter().map(|item| self.flow(item, None, inner)).collect(), "]"),
            _ if self.json => return value.to_json(),
            _ => {
                let text = self.inline(value, old);
                let ambiguous = !text.starts_with(['"', '\'']) && text.contains([',', '[', ']', '{', '}', ':', '?']);
                return if ambiguous { value.to_json() } else { text };
            }
        };
        match outer.zip(inner).filter(|_| !children.is_empty()) {
            Some((outer, inner)) => {
                let gap = [self.line_end, inner].concat();
                [open, &gap, &children.join(&format!(",{gap}")), self.line_end, outer, close].concat()
            }
            None => [open, &children.join(&format!(",{}", self.space())), close].concat(),
        }
    }

    pub(super) fn flow_child(&self, key: Option<&str>, value: &Value, indentation: Option<&str>) -> String {
        let head = key.map(|key| [&self.flow(&key.into(), None, None), ":", self.space()].concat());
        head.unwrap_or_default() + &self.flow(value, None, indentation)
    }
}

/// How far the first block map, or block list, under a key is indented from that key.
fn step(layout: &Layout<'_>, node: &Node, of_map: bool) -> Option<usize> {
    node.children.iter().filter(|child| child.node.shape == Shape::Block).find_map(|child| {
        let fits =
            child.key.is_some() && child.node.children.first().is_some_and(|first| first.key.is_some() == of_map);
        let own = fits.then(|| layout.column(child.node.start).saturating_sub(layout.column(child.start)));
        own.or_else(|| step(layout, &child.node, of_map))
    })
}
