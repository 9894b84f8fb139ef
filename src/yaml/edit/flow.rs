//! Edits collections between brackets, which includes all of JSON.

use super::Editor;
use super::align::{Part, align};
use super::layout::{Child, Node, Shape};
use crate::value::Value;

impl Editor<'_> {
    /// What replaces the node. `spread` says whether its parent gives each child a line.
    pub(super) fn flow_value(&self, node: &Node, before: &Value, after: &Value, spread: bool) -> String {
        let layout = self.layout;
        let old = layout.slice(node.start..node.end);
        if before == after {
            return old.to_owned();
        }
        if node.shape == Shape::Flow && !node.children.is_empty() && before.type_name() == after.type_name() {
            return self.flow(node, align(node, before, after));
        }
        let mut out = String::new();
        for comment in layout.comments(node.start..node.end) {
            out.extend([" ", layout.slice(comment), self.style.line_end, &" ".repeat(layout.column(node.start))]);
        }
        out + &self.style.flow(after, Some(old), spread.then(|| layout.indentation(node.start)))
    }

    fn flow(&self, node: &Node, parts: Vec<Part<'_>>) -> String {
        let (layout, line_end) = (self.layout, self.style.line_end);
        let inside = node.start + 1..node.end.saturating_sub(1);
        // The text before the child with this index, or before the closing bracket.
        let gap = |index: usize| {
            let previous = index.checked_sub(1).and_then(|index| node.children.get(index));
            previous.map_or(inside.start, |child| child.node.end)
                ..node.children.get(index).map_or(inside.end, |child| child.start)
        };
        let count = node.children.len();
        let spread = layout.own_line_start(gap(0).end).map(|start| layout.slice(start..gap(0).end));
        let text = |part: &Part<'_>| match *part {
            Part::Kept { index, before, after } => {
                node.children.get(index).map(|child| self.flow_child(child, before, after, spread.is_some()))
            }
            Part::Added { key, value } => Some(self.style.flow_child(key.map(|key| key.as_str()), value, spread)),
            Part::Removed { .. } => None,
        };
        let in_place = |(place, part): (usize, &Part<'_>)| matches!(part, Part::Kept { index, .. } if *index == place);
        let loses_comments = |part: &Part<'_>| matches!(part, Part::Removed { index } if !layout.comments(gap(*index).end..gap(index + 1).start).is_empty());
        let mut out = layout.slice(node.start..inside.start).to_owned();
        if parts.iter().enumerate().all(in_place) {
            for (index, text) in parts.iter().filter_map(text).enumerate() {
                out.extend([layout.slice(gap(index)), &text]);
            }
            out.push_str(layout.slice(gap(count)));
        } else if (0..=count).all(|index| !layout.slice(gap(index)).contains('#')) && !parts.iter().any(loses_comments)
        {
            let separator = match spread {
                Some(indentation) => [",", line_end, indentation].concat(),
                None => [",", self.style.space()].concat(),
            };
            let children: Vec<_> = parts.iter().filter_map(text).collect();
            if !children.is_empty() {
                out.extend([layout.slice(gap(0)), &children.join(&separator), layout.slice(gap(count))]);
            }
        } else {
            // Each child takes a line, with the comments that were above it and beside it.
            let margin = [line_end, &" ".repeat(layout.column(gap(0).end).max(1))].concat();
            let first_line_end = |index| layout.line_end(gap(index).start).min(gap(index).end);
            let add_comments = |out: &mut String, range, lead: &str| {
                out.extend(layout.comments(range).into_iter().flat_map(|comment| [lead, layout.slice(comment)]));
            };
            add_comments(&mut out, inside.start..first_line_end(0), " ");
            for part in &parts {
                match *part {
                    Part::Removed { index } => {
                        add_comments(&mut out, first_line_end(index)..first_line_end(index + 1), &margin)
                    }
                    Part::Kept { index, .. } => add_comments(&mut out, first_line_end(index)..gap(index).end, &margin),
                    Part::Added { .. } => {}
                }
                if let Some(text) = text(part) {
                    out.extend([&margin, &text, ","]);
                }
                if let Part::Kept { index, .. } = *part {
                    add_comments(&mut out, gap(index + 1).start..first_line_end(index + 1), " ");
                }
            }
            add_comments(&mut out, first_line_end(count)..inside.end, &margin);
            match layout.own_line_start(inside.end) {
                Some(start) => out.extend([line_end, layout.slice(start..inside.end)]),
                None => out.push_str(&margin),
            }
        }
        out + layout.slice(inside.end..node.end)
    }

    fn flow_child(&self, child: &Child, before: &Value, after: &Value, spread: bool) -> String {
        let node = &child.node;
        let head = self.layout.slice(child.start..node.start);
        let joint = match (before != after && node.start == node.end && child.key.is_some(), head.ends_with(':')) {
            (false, _) => "",
            (true, true) => " ",
            (true, false) => ": ",
        };
        [head, joint, &self.flow_value(node, before, after, spread)].concat()
    }
}
