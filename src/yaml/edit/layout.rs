//! The exact extent of each node and comment of a document.

use std::ops::Range;
use std::rc::Rc;
use std::vec::Drain;

use granit_parser::Span;

use crate::value::{Path, Step, Str, Value};
use crate::yaml::BOM;
use crate::yaml::fault::Fault;
use crate::yaml::tree::{self, Context};

pub(super) struct Layout<'a> {
    pub(super) text: &'a str,
    pub(super) root: Node,
    /// The keys and scalars, in order. Outside them a `#` opens a comment.
    words: Vec<Range<usize>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Shape {
    /// Also whatever else can only be replaced whole, such as the pair in `[a: 1]`.
    #[default]
    Scalar,
    /// A scalar that opens with `|` or `>`.
    Literal,
    Alias,
    Block,
    Flow,
}

#[derive(Default)]
pub(super) struct Node {
    /// Just after the `:` or `-` that introduces the node.
    pub(super) lead: usize,
    /// After any anchor and tag.
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) shape: Shape,
    pub(super) children: Vec<Child>,
    /// Whether `<<` brings in entries that are not among the children.
    merges: bool,
}

pub(super) struct Child {
    /// At the key or the dash.
    pub(super) start: usize,
    pub(super) key: Option<Str>,
    pub(super) node: Node,
}

impl<'a> Layout<'a> {
    /// `text` must end with a line break.
    pub(super) fn of(text: &'a str) -> Result<Self, Fault> {
        let mut layout = Self { text, root: Node::default(), words: Vec::new() };
        let mut from = if text.starts_with(BOM) { BOM.len() } else { 0 };
        loop {
            from = layout.skip_blanks(from);
            match layout.rest(from).as_bytes() {
                [b'%', ..] => from = layout.line_end(from),
                [b'-', b'-', b'-', b' ' | b'\t' | b'\r' | b'\n' | b'#', ..] => from += 3,
                _ => break,
            }
        }
        layout.root = match tree::read::<Read>(text, Context::File)? {
            Some(root) => layout.measure(&root, from, false),
            None => Node { lead: from, start: from, end: from, ..Node::default() },
        };
        Ok(layout)
    }

    pub(super) fn slice(&self, range: Range<usize>) -> &'a str {
        self.text.get(range).unwrap_or_default()
    }

    pub(super) fn rest(&self, at: usize) -> &'a str {
        self.slice(at..self.text.len())
    }

    pub(super) fn line_start(&self, at: usize) -> usize {
        let first = if self.text.starts_with(BOM) { BOM.len() } else { 0 };
        self.slice(0..at).rfind('\n').map_or(first, |newline| newline + 1)
    }

    /// The start of the line, if only spaces lie between it and `at`.
    pub(super) fn own_line_start(&self, at: usize) -> Option<usize> {
        let before = self.slice(0..at).trim_end_matches([' ', '\t']);
        (before.is_empty() || before == BOM || before.ends_with('\n')).then_some(before.len())
    }

    /// Just after the line break.
    pub(super) fn line_end(&self, at: usize) -> usize {
        self.rest(at).find('\n').map_or(self.text.len(), |newline| at + newline + 1)
    }

    pub(super) fn column(&self, at: usize) -> usize {
        at.saturating_sub(self.line_start(at))
    }

    /// The white space that opens the line of `at`.
    pub(super) fn indentation(&self, at: usize) -> &'a str {
        let line = self.rest(self.line_start(at));
        line.split_at(line.len() - line.trim_start_matches([' ', '\t']).len()).0
    }

    /// The comments that start in `range`, without their line breaks.
    pub(super) fn comments(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let mut found: Vec<Range<usize>> = Vec::new();
        for at in memchr::memchr_iter(b'#', self.slice(range.clone()).as_bytes()).map(|at| range.start + at) {
            let word = self.words.get(self.words.partition_point(|word| word.end <= at));
            if !word.is_some_and(|word| word.contains(&at)) && found.last().is_none_or(|last| last.end <= at) {
                found.push(at..at + self.rest(at).lines().next().unwrap_or_default().len());
            }
        }
        found
    }

    /// The anchor and tag of a node.
    pub(super) fn properties(&self, node: &Node) -> impl Iterator<Item = &'a str> {
        let lines = self.slice(node.lead..node.start).lines();
        lines.flat_map(|line| line.split_whitespace().take_while(|word| !word.starts_with('#')))
    }

    /// Where `path` or its nearest parent is written, and whether an anchor, alias or merge lies on the way.
    pub(super) fn find(&self, path: &Path) -> (usize, bool) {
        let (mut node, mut at, mut shared) = (&self.root, self.root.start, false);
        for step in path.steps() {
            let child = match step {
                Step::Key(key) => node.children.iter().rfind(|child| child.key.as_ref() == Some(key)),
                Step::Index(index) => node.children.get(*index),
            };
            shared |= node.merges;
            let Some(child) = child else { break };
            (node, at) = (&child.node, child.start);
            shared |= node.shape == Shape::Alias || self.properties(node).any(|word| word.starts_with('&'));
        }
        (at, shared)
    }

    /// Skips white space and comments.
    fn skip_blanks(&self, mut at: usize) -> usize {
        loop {
            let rest = self.rest(at);
            at += rest.len() - rest.trim_ascii_start().len();
            if !self.rest(at).starts_with('#') {
                return at;
            }
            at = self.line_end(at);
        }
    }

    /// Just after `mark` if it comes next, else `at`.
    fn skip_mark(&self, at: usize, mark: char) -> usize {
        let next = self.skip_blanks(at);
        if self.rest(next).starts_with(mark) { next + 1 } else { at }
    }

    fn skip_properties(&self, mut at: usize) -> usize {
        loop {
            let next = self.skip_blanks(at);
            if !self.rest(next).starts_with(['&', '!']) {
                return at;
            }
            at = next + self.rest(next).find([' ', '\t', '\r', '\n', ',', ']', '}']).unwrap_or(1);
        }
    }

    fn measure(&mut self, read: &Read, lead: usize, in_flow: bool) -> Node {
        let bare = self.skip_properties(lead);
        let start = self.skip_blanks(bare);
        let mut node = Node { lead, start, end: read.span.end, ..Node::default() };
        let opening = self.rest(start);
        match &read.kind {
            Kind::Alias(_) => node.shape = Shape::Alias,
            Kind::Scalar { .. } if opening.starts_with(['|', '>']) => {
                let body = self.line_end(start);
                let header = opening.split_whitespace().next().unwrap_or_default();
                let lines = self.slice(body..read.span.end);
                let kept = if header.contains('+') { lines.trim_end_matches(' ') } else { lines.trim_ascii_end() };
                let kept = kept.strip_suffix('\n').unwrap_or(kept);
                node.end = if kept.is_empty() { start + header.len() } else { body + kept.len() };
                node.shape = Shape::Literal;
                self.words.push(body.min(node.end)..node.end);
            }
            Kind::Scalar { null } => {
                let written = self.slice(start..read.span.end).trim_ascii_end();
                if written.is_empty() || (*null && !matches!(written, "~" | "null" | "Null" | "NULL")) {
                    (node.start, node.end) = (bare, bare);
                } else {
                    node.end = start + written.len();
                    self.words.push(start..node.end);
                }
            }
            Kind::List(items) => {
                let flow = opening.starts_with('[');
                node.end = start + usize::from(flow);
                for item in items.iter() {
                    let start = self.skip_blanks(if flow { self.skip_mark(node.end, ',') } else { node.end });
                    let item = self.measure(item, start + usize::from(!flow), flow);
                    node.end = item.end;
                    node.children.push(Child { start, key: None, node: item });
                }
                self.close(&mut node, flow.then_some(']'));
            }
            Kind::Map(entries) => {
                let flow = opening.starts_with('{');
                node.end = start + usize::from(flow);
                for (key, value) in entries.iter() {
                    if key.merged {
                        (node.merges, node.end) = (true, node.end.max(key.span.end));
                        continue;
                    }
                    let start = if flow || in_flow {
                        self.skip_blanks(self.skip_mark(node.end, ','))
                    } else {
                        node.start.max(self.line_start(key.span.start) + self.indentation(key.span.start).len())
                    };
                    self.words.push(key.span.clone());
                    let value = self.measure(value, self.skip_mark(key.span.end, ':'), flow || in_flow);
                    node.end = value.end;
                    node.children.push(Child { start, key: Some(key.name.clone()), node: value });
                }
                self.close(&mut node, flow.then_some('}'));
                if (in_flow && !flow) || (flow && node.merges) {
                    node.shape = Shape::Scalar;
                }
            }
        }
        node
    }

    fn close(&self, node: &mut Node, bracket: Option<char>) {
        (node.shape, node.end) = match bracket {
            Some(bracket) => (Shape::Flow, self.skip_mark(self.skip_mark(node.end, ','), bracket)),
            None => (Shape::Block, node.end),
        };
    }
}

/// A node as the reader gives it. Only the spans of keys, scalars and aliases are whole.
#[derive(Clone)]
struct Read {
    span: Range<usize>,
    kind: Kind,
}

#[derive(Clone)]
enum Kind {
    Scalar {
        null: bool,
    },
    List(Rc<[Read]>),
    Map(Rc<[(Key, Read)]>),
    /// With the entries that it brings to a `<<`.
    Alias(Rc<[(Key, Read)]>),
}

#[derive(Clone)]
struct Key {
    name: Str,
    span: Range<usize>,
    merged: bool,
}

fn bytes(span: &Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

impl tree::Node for Read {
    type Key = Key;

    fn key(name: Str, span: &Span) -> Key {
        Key { name, span: bytes(span), merged: false }
    }

    fn scalar(value: Value, span: &Span) -> Self {
        Self { span: bytes(span), kind: Kind::Scalar { null: value.is_null() } }
    }

    fn list(items: Drain<'_, Self>, span: &Span) -> Self {
        Self { span: bytes(span), kind: Kind::List(items.collect()) }
    }

    fn map(entries: Drain<'_, (Key, Self)>, span: &Span) -> Self {
        Self { span: bytes(span), kind: Kind::Map(entries.collect()) }
    }

    /// One marked entry stands for all that a merge of this alias would add.
    fn alias(&self, span: &Span) -> Self {
        let marker = (Key { name: Str::default(), span: bytes(span), merged: true }, Self::scalar(Value::Null, span));
        Self { span: bytes(span), kind: Kind::Alias(Rc::new([marker])) }
    }

    fn as_items(&self) -> Option<&[Self]> {
        if let Kind::List(items) = &self.kind { Some(items) } else { None }
    }

    fn as_entries(&self) -> Option<&[(Key, Self)]> {
        if let Kind::Map(entries) | Kind::Alias(entries) = &self.kind { Some(entries) } else { None }
    }
}
