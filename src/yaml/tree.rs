//! Turns parser events into a tree, with aliases and merge keys resolved.
//!
//! Values and outlines are both built here, so a path always means the same node in each.

use std::borrow::Cow;
use std::ops::Range;
use std::vec::Drain;

use granit_parser::{Event, Parser, ScalarStyle, Span, StrInput, Tag};
use rustc_hash::FxHashMap;

use super::fault::Fault;
use super::repair::{DASH_STAND_IN, repair};
use super::repeat::{Repeat, Repeats};
use super::stricter::Doubt;
use super::{count, scalar, without_bom};
use crate::value::{MAX_DEPTH, Str, Value};

/// How many nodes the aliases of one document may stand for. kubectl gives up a little sooner.
const ALIAS_BUDGET: usize = 2_000_000;

/// A string weighs one more node for each run of this many bytes, so that a long one cannot be multiplied either.
const BYTES_PER_NODE: usize = 32;

/// Each repair starts the reading over. After this many bytes were read in vain, the lapse is an error.
const REPAIR_BUDGET: usize = 64 << 20;

/// A kind of tree that can be read from YAML.
pub(super) trait Node: Clone {
    type Key: Clone;

    fn key(name: Str, span: &Span) -> Self::Key;
    fn scalar(value: Value, span: &Span) -> Self;
    fn list(items: Drain<'_, Self>, span: &Span) -> Self;
    /// Of entries with the same key, the last counts.
    fn map(entries: Drain<'_, (Self::Key, Self)>, span: &Span) -> Self;
    /// This node again, where an alias names it.
    fn alias(&self, span: &Span) -> Self;
    fn as_items(&self) -> Option<&[Self]>;
    fn as_entries(&self) -> Option<&[(Self::Key, Self)]>;
}

/// Where the text to read comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    /// One document of a file. kubectl reads files by lines, and so supplies a missing last line break.
    File,
    /// As `File`, when it is first read for its value. What kubectl would refuse is then an error.
    Input,
    /// A string in a policy. Only its first document counts.
    Embedded,
    /// One document of a GeneratingPolicy's template, in which `yes`, `no`, `on` and `off` are strings.
    Template,
}

/// Reads the document in `text`, or `None` if there is none.
pub(super) fn read<N: Node>(text: &str, context: Context) -> Result<Option<N>, Fault> {
    read_noting_repeats(text, context).map(|(root, _)| root)
}

pub(super) fn read_noting_repeats<N: Node>(text: &str, context: Context) -> Result<(Option<N>, Repeats), Fault> {
    if let Some(at) = control_character(text.as_bytes()) {
        return Err(Fault::control_character(text, at));
    }
    let mut mended = Cow::Borrowed(text);
    // kubectl takes `---#` for a separator and a comment, where YAML sees a string.
    if without_bom(text).starts_with("---#") {
        mended = text.replacen("---#", "####", 1).into();
    }
    let mut reread = 0;
    loop {
        let fault = match Reader::new(&mended, text, context).document() {
            Ok((root, repeats, doubt)) if context == Context::Input => {
                return doubt.check(text, &mended).map(|()| (root, repeats));
            }
            Ok((root, repeats, _)) => return Ok((root, repeats)),
            Err(fault) => fault.sharpen(&mended),
        };
        reread += fault.start();
        let lapse = fault.lapse.filter(|_| reread <= REPAIR_BUDGET);
        lapse.and_then(|lapse| repair(mended.to_mut(), lapse, fault.start())).ok_or(fault)?;
    }
}

fn control_character(bytes: &[u8]) -> Option<usize> {
    let is_control = |byte: u8| byte < b' ' && byte != b'\n' && byte != b'\r' && byte != b'\t';
    // Without an early exit, the first pass is vectorised.
    let any = bytes.iter().fold(false, |any, byte| any | is_control(*byte));
    if any { bytes.iter().position(|byte| is_control(*byte)) } else { None }
}

struct Anchored<N> {
    node: N,
    /// What the node reads as when an alias to it is a key.
    key: Option<Str>,
    weight: usize,
    height: usize,
}

struct Reader<'text, N: Node> {
    parser: Parser<'text, StrInput<'text>>,
    /// The text as it was before any repair.
    original: &'text str,
    /// The children of all open collections. Sharing these stacks lets each collection be allocated once.
    items: Vec<N>,
    entries: Vec<(N::Key, N)>,
    /// The keys of all open maps, without the merged ones.
    keys: Vec<(Str, Range<usize>)>,
    repeats: Vec<Repeat>,
    anchors: FxHashMap<usize, Anchored<N>>,
    /// The size of all that was read, with aliases expanded.
    weight: usize,
    alias_weight: usize,
    /// The nodes that were read, with an alias as one.
    nodes: usize,
    /// The deepest level reached inside the node that is being read.
    deepest: usize,
    doubt: Doubt,
    context: Context,
}

impl<'text, N: Node> Reader<'text, N> {
    fn new(text: &'text str, original: &'text str, context: Context) -> Self {
        let options = granit_parser::options! {
            emit_comments: false,
            block_scalar_eof_without_line_feed: context == Context::Embedded,
        };
        Self {
            parser: Parser::new_from_str_with_options(text, options),
            original,
            items: Vec::new(),
            entries: Vec::with_capacity(32),
            keys: Vec::new(),
            repeats: Vec::new(),
            anchors: FxHashMap::default(),
            weight: 0,
            alias_weight: 0,
            nodes: 0,
            deepest: 0,
            doubt: Doubt::default(),
            context,
        }
    }

    fn document(mut self) -> Result<(Option<N>, Repeats, Doubt), Fault> {
        let mut root = None;
        while let Some(next) = self.parser.next_event() {
            let (event, span) = next?;
            self.doubt.see(&event, &span, self.original);
            match event {
                Event::DocumentEnd { .. } if self.context == Context::Embedded => break,
                Event::Scalar { ref value, tag: None, style: ScalarStyle::Plain { .. }, .. } if value == "~" => {}
                _ if !event.is_node() => {}
                _ if root.is_some() => return Err(Fault::new("expected one document, but found a second", &span)),
                _ => root = Some(self.node(event, &span, 0)?),
            }
        }
        Ok((root, Repeats(self.repeats), self.doubt))
    }

    fn next(&mut self, parent: &Span) -> Result<(Event<'text>, Span), Fault> {
        match self.parser.next_event() {
            Some(next) => Ok(next.inspect(|(event, span)| self.doubt.see(event, span, self.original))?),
            None => Err(Fault::new("the document ends in the middle of this value", parent)),
        }
    }

    /// Reads the node that `event` starts, inside `depth` collections.
    fn node(&mut self, event: Event<'text>, span: &Span, depth: usize) -> Result<N, Fault> {
        let (weight, outer_deepest) = (self.weight, std::mem::replace(&mut self.deepest, depth));
        if self.nodes > count::limit(self.original) {
            return Err(Fault::too_many_values(count::limit(self.original)));
        }
        self.nodes += 1;
        self.weight += 1;
        let mut key = None;
        let (node, anchor) = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let value = self.scalar(&value, style, tag.as_deref(), span)?;
                if matches!(value, Value::Float(number) if !number.is_finite()) {
                    return Err(Fault::new("Kubernetes has no infinite or undefined numbers", span)
                        .with_help("put the value in quotes if it is a string"));
                }
                if anchor_id != 0 {
                    key = scalar::key(value.clone());
                }
                (N::scalar(value, span), anchor_id)
            }
            Event::SequenceStart { anchor_id, .. } => (self.list(span, depth + 1)?, anchor_id),
            Event::MappingStart { anchor_id, .. } => (self.map(span, depth + 1)?, anchor_id),
            Event::Alias { anchor_id, .. } => (self.expand(anchor_id, span, depth)?.node.alias(span), 0),
            _ => return Err(Fault::new("expected a value", span)),
        };
        if anchor != 0 {
            let (weight, height) = (self.weight - weight, self.deepest - depth);
            self.anchors.insert(anchor, Anchored { node: node.clone(), key, weight, height });
        }
        self.deepest = self.deepest.max(outer_deepest);
        Ok(node)
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: &Span) -> Result<Value, Fault> {
        self.weight += text.len() / BYTES_PER_NODE;
        let text = if text == DASH_STAND_IN && span.slice(self.original) == Some("-") { "-" } else { text };
        match tag {
            None if matches!(style, ScalarStyle::Plain { .. }) => {
                let is_word = |value: &Value| {
                    self.context == Context::Template
                        && value.as_bool().is_some_and(|flag| !text.eq_ignore_ascii_case(&flag.to_string()))
                };
                Ok(scalar::resolve(text).filter(|value| !is_word(value)).unwrap_or_else(|| text.into()))
            }
            None => Ok(text.into()),
            Some(tag) => {
                let name = tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default();
                scalar::tagged(&name, text)
                    .ok_or_else(|| Fault::new(format!("this value is not a valid `!!{name}`"), span))
            }
        }
    }

    fn reach(&mut self, depth: usize, span: &Span) -> Result<(), Fault> {
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH { Err(Fault::past_limit(Fault::too_deep(), span)) } else { Ok(()) }
    }

    /// Charges an alias to the limits. Its node is shared, but whatever walks the tree pays for each copy.
    fn expand(&mut self, anchor: usize, span: &Span, depth: usize) -> Result<&Anchored<N>, Fault> {
        let (weight, height) = self.anchors.get(&anchor).map_or((0, 0), |target| (target.weight, target.height));
        self.reach(depth + height, span)?;
        self.weight += weight;
        self.alias_weight += weight;
        if self.alias_weight > ALIAS_BUDGET {
            return Err(Fault::past_limit(format!("aliases expand to more than {ALIAS_BUDGET} values"), span));
        }
        self.anchors.get(&anchor).ok_or_else(|| Fault::new("this alias is inside the value that it names", span))
    }

    fn list(&mut self, start: &Span, depth: usize) -> Result<N, Fault> {
        self.reach(depth, start)?;
        let base = self.items.len();
        loop {
            let (event, span) = self.next(start)?;
            if matches!(event, Event::SequenceEnd { .. }) {
                return Ok(N::list(self.items.drain(base..), start));
            }
            let item = self.node(event, &span, depth)?;
            self.items.push(item);
        }
    }

    fn map(&mut self, start: &Span, depth: usize) -> Result<N, Fault> {
        self.reach(depth, start)?;
        let (base, first_key) = (self.entries.len(), self.keys.len());
        loop {
            let (event, key_span) = self.next(start)?;
            if matches!(event, Event::MappingEnd { .. }) {
                let (count, map) = (self.entries.len() - base, N::map(self.entries.drain(base..), start));
                if map.as_entries().is_some_and(|kept| kept.len() < count) {
                    self.repeats.extend(Repeat::among(self.keys.get(first_key..).unwrap_or_default(), depth));
                }
                self.keys.truncate(first_key);
                return Ok(map);
            }
            let key = if is_merge_key(&event) { None } else { Some(self.key(event, &key_span, depth)?) };
            let (event, span) = self.next(start)?;
            let value = self.node(event, &span, depth)?;
            match key {
                Some(key) => {
                    self.keys.push((key.clone(), key_span.byte_range().unwrap_or_default()));
                    self.entries.push((N::key(key, &key_span), value));
                }
                None => self.merge(&value, &key_span)?,
            }
        }
    }

    fn key(&mut self, event: Event<'text>, span: &Span, depth: usize) -> Result<Str, Fault> {
        let key = match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let value = self.scalar(&value, style, tag.as_deref(), span)?;
                if anchor_id != 0 {
                    let (weight, key) = (1 + value.text().len() / BYTES_PER_NODE, scalar::key(value.clone()));
                    self.anchors
                        .insert(anchor_id, Anchored { node: N::scalar(value.clone(), span), key, weight, height: 0 });
                }
                scalar::key(value)
            }
            Event::Alias { anchor_id, .. } => self.expand(anchor_id, span, depth)?.key.clone(),
            _ => None,
        };
        key.ok_or_else(|| Fault::new("a key must be a string, a number or a boolean", span))
    }

    /// Unlike the YAML specification, kubectl lets merged entries replace those written above the `<<`.
    fn merge(&mut self, value: &N, span: &Span) -> Result<(), Fault> {
        // Of several maps the first wins, so it goes in last.
        for source in value.as_items().unwrap_or(std::slice::from_ref(value)).iter().rev() {
            let entries = source.as_entries().ok_or_else(|| Fault::new("`<<` takes a map or a list of maps", span))?;
            self.entries.extend_from_slice(entries);
        }
        Ok(())
    }
}

fn is_merge_key(event: &Event<'_>) -> bool {
    let Event::Scalar { value, style, tag, .. } = event else { return false };
    value == "<<" && tag.as_ref().map_or(matches!(style, ScalarStyle::Plain { .. }), |tag| tag.suffix() == "merge")
}
