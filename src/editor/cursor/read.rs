//! Reads the maps and lists of one document, and passes over what makes no sense.

use super::scalar::Scalar;
use super::{Cursor, Role};
use crate::value::{Map, Path, Str, Value};

const MAX_DEPTH: usize = 64;
/// With no alias inside an anchor, this bounds what aliases add.
const MAX_ALIASES: usize = 100;

pub(super) struct Reader<'a> {
    /// It ends with the document.
    pub(super) text: &'a str,
    pub(super) at: usize,
    pub(super) cursor: usize,
    /// Where the line of `at` starts. It is kept, since a line can be long.
    pub(super) line: usize,
    path: Path,
    found: Option<(Path, Role, Scalar)>,
    scalars: Vec<(Path, std::ops::Range<usize>)>,
    anchors: Map,
    aliases: usize,
}

pub(super) fn read(text: &str, start: usize, cursor: usize) -> Option<Cursor> {
    let (path, scalars, anchors) = (Path::root(), Vec::new(), Map::new());
    let mut reader = Reader { text, at: start, cursor, line: start, path, found: None, scalars, anchors, aliases: 0 };
    reader.skip_blanks();
    let document =
        if reader.rest().starts_with(['{', '[']) { reader.inline(0, Role::Value, false) } else { reader.map(0) };
    let (path, role, Scalar { text, sources, is_plain, .. }) = reader.found?;
    let offset = sources.iter().take_while(|source| source.end <= cursor).count();
    Some(Cursor { document, path, role, text, offset, is_plain, in_file: cursor, sources, scalars: reader.scalars })
}

/// Wherever a method takes `least`, it is the least column at which a later line still belongs to the node.
impl<'a> Reader<'a> {
    pub(super) fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    pub(super) fn rest_of_line(&self) -> &'a str {
        self.rest().lines().next().unwrap_or_default()
    }

    pub(super) fn column(&self) -> usize {
        self.at - self.line
    }

    pub(super) fn step(&mut self) {
        let Some(letter) = self.rest().chars().next() else { return };
        self.at += letter.len_utf8();
        if letter == '\n' {
            self.line = self.at;
        }
    }

    pub(super) fn ends_line(&self) -> bool {
        self.rest().trim_start_matches([' ', '\t', '\r']).chars().next().is_none_or(|next| "\n#".contains(next))
    }

    /// Whether the cursor is here on a line of its own, and has not been placed yet.
    fn is_at_new_line(&self) -> bool {
        let lead = || self.text.get(self.line..self.at).unwrap_or_default();
        self.at == self.cursor && self.found.is_none() && self.ends_line() && lead().trim().is_empty()
    }

    /// Goes to the next content, or to the cursor if that is on a line of its own.
    fn skip_blanks(&mut self) {
        while !self.is_at_new_line() {
            match self.rest().chars().next() {
                Some(' ' | '\t' | '\r' | '\n') => self.step(),
                Some('#') => self.at += self.rest_of_line().len(),
                _ => break,
            }
        }
    }

    /// Goes on to the next content, and says whether it belongs to the node.
    fn continues(&mut self, least: usize) -> bool {
        self.skip_blanks();
        (self.at < self.text.len() || self.is_at_new_line()) && self.column() >= least
    }

    fn is_at_mark(&self, mark: char) -> bool {
        self.rest().strip_prefix(mark).is_some_and(|rest| rest.chars().next().is_none_or(char::is_whitespace))
    }

    /// Notes the cursor if it is in `scalar`.
    fn note(&mut self, scalar: &Scalar, role: Role) {
        if self.found.is_none() && (scalar.span.start..=scalar.span.end).contains(&self.cursor) {
            self.found = Some((self.path.clone(), role, scalar.clone()));
        }
    }

    /// Skips the spaces after a mark, and notes the cursor if it is among them with nothing behind it.
    fn skip_spaces(&mut self, role: Role, ends: &str) {
        let start = self.at;
        self.at = self.text.len() - self.rest().trim_start_matches([' ', '\t']).len();
        let is_empty = self.ends_line() || self.rest().starts_with(|next| ends.contains(next));
        let first = start + usize::from(ends.is_empty() || role == Role::Value);
        if is_empty && (first..=self.at).contains(&self.cursor) {
            self.note(&Scalar::empty(self.cursor), role);
        }
    }

    /// The value after a key's colon or an item's dash.
    fn value(&mut self, least: usize, is_item: bool) -> Value {
        let anchor = self.anchor();
        let (aliases, was_placed) = (self.aliases, self.found.is_some());
        self.skip_spaces(if is_item { Role::Either } else { Role::Value }, "");
        let is_below = self.ends_line();
        let value = if self.path.steps().len() > MAX_DEPTH {
            self.at += self.rest_of_line().len();
            Value::Null
        } else if is_item && !was_placed && self.found.is_some() && self.continues(least) && !self.is_at_mark('-') {
            // The cursor is on an item's first key, and the others are written.
            self.map(least)
        } else if !is_below && !is_item {
            self.inline(least, Role::Value, false)
        } else if self.continues(least - usize::from(!is_item)) && self.is_at_mark('-') {
            self.list()
        } else if !self.continues(least) {
            Value::Null
        } else if self.starts_map(least) {
            self.map(least)
        } else {
            self.inline(least, Role::Either, false)
        };
        if let Some(anchor) = anchor.filter(|_| aliases == self.aliases) {
            self.anchors.insert(anchor, value.clone());
        }
        value
    }

    /// Skips a node's tag and anchor, and gives the latter.
    fn anchor(&mut self) -> Option<&'a str> {
        let mut anchor = None;
        loop {
            let rest = self.rest().trim_start_matches(' ');
            if !rest.starts_with("!!") && (!rest.starts_with('&') || rest.starts_with("&&")) {
                return anchor;
            }
            let word = rest.split(char::is_whitespace).next().unwrap_or_default();
            anchor = word.strip_prefix('&').or(anchor);
            self.at = self.text.len() - rest.len() + word.len();
        }
    }

    /// Whether a key is here, or a word that has one below it.
    fn starts_map(&mut self, least: usize) -> bool {
        let (at, line) = (self.at, self.line);
        let mut is_map = self.is_at_key();
        if !is_map && !self.rest().starts_with(['{', '[', '|', '>', '"', '\'']) {
            self.at += self.rest_of_line().len();
            let cursor = std::mem::replace(&mut self.cursor, usize::MAX);
            is_map = self.continues(least) && self.is_at_key();
            self.cursor = cursor;
        }
        (self.at, self.line) = (at, line);
        is_map
    }

    pub(super) fn is_at_key(&mut self) -> bool {
        let at = self.at;
        let is_key = !self.rest().starts_with(['[', '{']) && !self.is_at_mark('-') && {
            self.scalar(usize::MAX, false);
            self.at = self.text.len() - self.rest().trim_start_matches(' ').len();
            self.is_at_mark(':')
        };
        self.at = at;
        is_key
    }

    fn map(&mut self, least: usize) -> Value {
        let mut entries = Vec::new();
        while self.continues(least) {
            let (start, column) = (self.at, self.column());
            if self.is_at_mark('-') {
                // A list without a key. Its items are read, lest their keys be taken for this map's.
                self.path.push("");
                self.list();
                self.path.pop();
                continue;
            }
            let (has_colon, key) = (self.is_at_key(), self.scalar(usize::MAX, false));
            self.note(&key, Role::Key { has_colon });
            if has_colon {
                self.at += self.rest().find(':').map_or(0, |colon| colon + 1);
                let name = Str::from(key.text.trim_end());
                self.path.push(&name);
                let value = self.value(column + 1, false);
                self.path.pop();
                entries.push((name, value));
            }
            if self.line <= start {
                self.at += self.rest_of_line().len();
            }
        }
        merged(entries)
    }

    fn list(&mut self) -> Value {
        let (column, mut items) = (self.column(), Vec::new());
        while self.continues(column) && self.is_at_mark('-') {
            let least = self.column() + 1;
            self.step();
            self.path.push(items.len());
            items.push(self.value(least, true));
            self.path.pop();
        }
        items.into()
    }

    /// A scalar, an alias, or a collection in brackets.
    fn inline(&mut self, least: usize, role: Role, in_flow: bool) -> Value {
        // A variable without quotes is a slip, and no map.
        if self.rest().starts_with(['[', '{']) && !self.rest().starts_with("{{") {
            return self.flow(least);
        }
        let is_block = !in_flow && self.rest().starts_with(['|', '>']);
        let scalar = if is_block { self.block(least) } else { self.scalar(least, in_flow) };
        self.note(&scalar, if is_block { Role::Value } else { role });
        self.scalars.push((self.path.clone(), scalar.span.clone()));
        if !scalar.is_plain {
            return scalar.text.into();
        }
        let text = scalar.text.trim_end();
        match text.strip_prefix('*').and_then(|name| self.anchors.get(name)) {
            Some(value) if self.aliases < MAX_ALIASES => {
                self.aliases += 1;
                value.clone()
            }
            _ => crate::yaml::resolve_plain(text).unwrap_or_else(|| text.into()),
        }
    }

    fn flow(&mut self, least: usize) -> Value {
        let (is_map, mut entries, mut items) = (self.rest().starts_with('{'), Vec::new(), Vec::new());
        let role = if is_map { Role::Key { has_colon: false } } else { Role::Either };
        self.step();
        while self.path.steps().len() <= MAX_DEPTH {
            if !is_map {
                self.path.push(items.len());
            }
            self.skip_spaces(role, ",]}");
            let is_open = self.continues(least);
            let has_entry = is_open && !self.rest().starts_with([',', ']', '}']);
            let start = self.at;
            if has_entry && is_map {
                entries.extend(self.flow_entry(least));
            } else if has_entry {
                self.anchor();
                self.skip_spaces(role, ",]}");
                items.push(self.inline(least, role, true));
            }
            if !is_map {
                self.path.pop();
            }
            let is_open = is_open && self.continues(least);
            if self.rest().starts_with([']', '}']) {
                self.step();
                break;
            } else if !is_open {
                break;
            } else if self.rest().starts_with(',') || self.at == start {
                self.step();
            }
        }
        if is_map { merged(entries) } else { items.into() }
    }

    fn flow_entry(&mut self, least: usize) -> Option<(Str, Value)> {
        let key = self.scalar(usize::MAX, true);
        let after = self.rest().trim_start_matches(' ').strip_prefix(':');
        self.note(&key, Role::Key { has_colon: after.is_some() });
        self.at = self.text.len() - after?.len();
        let name = Str::from(key.text.trim_end());
        self.path.push(&name);
        self.anchor();
        self.skip_spaces(Role::Value, ",]}");
        let has_value = self.continues(least) && !self.rest().starts_with([',', ']', '}']);
        let value = if has_value { self.inline(least, Role::Value, true) } else { Value::Null };
        self.path.pop();
        Some((name, value))
    }
}

/// The map with what its `<<` brings in.
fn merged(entries: Vec<(Str, Value)>) -> Value {
    let mut all = Vec::new();
    for (_, value) in entries.iter().filter(|(key, _)| key == "<<") {
        value.items().iter().rev().chain([value]).for_each(|map| all.extend_from_slice(map.entries()));
    }
    all.extend(entries.into_iter().filter(|(key, _)| key != "<<"));
    Map::from_entries(all).into()
}
