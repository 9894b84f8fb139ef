//! A fast reader for the plain block YAML that nearly all manifests use.
//!
//! It gives up, with `None`, on anything else: anchors, tags, tabs, CRLF, scalars that run over lines, repeated keys, and
//! every error. The general parser then reads the document, and a differential test holds the two equal.

use std::vec::Drain;

use memchr::memchr2;

use super::locate::Spot;
use super::{scalar, scan};
use crate::value::{Step, Str, Value};

const MAX_DEPTH: usize = 64;
/// YAML limits a key without a `?` to 1,024 characters.
const MAX_KEY_BYTES: usize = 512;

/// A kind of tree that this reader can build.
pub(super) trait Build: Sized {
    type Key;

    fn key(name: Str, spot: Spot) -> Self::Key;
    fn scalar(value: Value, spot: Spot) -> Self;
    fn list(items: Drain<'_, Self>, spot: Spot) -> Self;
    fn map(entries: Drain<'_, (Self::Key, Self)>, spot: Spot) -> Option<Self>;
}

/// Reads a document whose root is a block map or a block list.
pub(super) fn read<N: Build>(text: &str) -> Option<N> {
    has_only_plain_characters(text).then(|| read_part(text, None))?
}

/// As `read`, for a document that `read` has taken. What comes before `route` reads as null, and what comes after is left out.
pub(super) fn read_along<N: Build>(text: &str, route: &[Step]) -> Option<N> {
    read_part(text, Some(route))
}

fn read_part<N: Build>(text: &str, route: Option<&[Step]>) -> Option<N> {
    let (items, entries) = (Vec::new(), Vec::with_capacity(32));
    let mut reader = Reader { text, at: 0, line: 0, line_start: 0, route, items, entries };
    reader.skip_empty_lines();
    if reader.at == reader.line_start && matches!(reader.rest(), [b'-', b'-', b'-', b' ' | b'\n', ..]) {
        reader.at += 3;
        reader.end_line()?;
    }
    let root = reader.block(reader.indent()?, 0)?;
    reader.indent().is_none().then_some(root)
}

fn has_only_plain_characters(text: &str) -> bool {
    // Without an early exit, this is vectorised.
    let is_odd = text.bytes().fold(false, |is_odd, byte| is_odd | ((byte < b' ') & (byte != b'\n')) | (byte == 0x7f));
    let is_special = |letter: char| {
        matches!(letter, '\u{80}'..='\u{a0}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
    };
    !is_odd && (text.is_ascii() || !text.contains(is_special))
}

struct Reader<'a, N: Build> {
    text: &'a str,
    at: usize,
    line: usize,
    line_start: usize,
    /// What is left of the only path that is wanted.
    route: Option<&'a [Step]>,
    /// The children of all open collections, so that each collection is allocated once.
    items: Vec<N>,
    entries: Vec<(N::Key, N)>,
}

impl<'a, N: Build> Reader<'a, N> {
    fn rest(&self) -> &'a [u8] {
        self.text.as_bytes().get(self.at..).unwrap_or_default()
    }

    /// The column of what comes next, or `None` at the end.
    fn indent(&self) -> Option<usize> {
        (self.at < self.text.len()).then(|| self.at - self.line_start)
    }

    fn spot(&self, length: usize) -> Spot {
        Spot { start: self.at, end: self.at + length, line: self.line, column: self.at - self.line_start }
    }

    fn skip_spaces(&mut self) {
        self.at += scan::leading_spaces(self.rest());
    }

    fn next_line(&mut self) {
        self.at = (self.at + scan::before_any(self.rest(), *b"\n") + 1).min(self.text.len());
        (self.line, self.line_start) = (self.line + 1, self.at);
    }

    #[inline]
    fn skip_empty_lines(&mut self) {
        loop {
            self.skip_spaces();
            match self.rest() {
                [b'\n', ..] => (self.at, self.line, self.line_start) = (self.at + 1, self.line + 1, self.at + 1),
                [b'#', ..] => self.next_line(),
                _ => return,
            }
        }
    }

    /// Moves to the next line that holds something, if nothing but a comment is left of this one.
    fn end_line(&mut self) -> Option<()> {
        if self.rest().starts_with(b"\n") {
            (self.at, self.line, self.line_start) = (self.at + 1, self.line + 1, self.at + 1);
            self.skip_empty_lines();
            return Some(());
        }
        let before = self.at;
        self.skip_spaces();
        let is_comment = self.at > before && self.rest().starts_with(b"#");
        (is_comment || matches!(self.rest(), [] | [b'\n', ..])).then(|| self.skip_empty_lines())
    }

    fn is_at_dash(&self) -> bool {
        matches!(self.rest(), [b'-', b' ' | b'\n', ..])
    }

    fn is_at_colon(&self) -> bool {
        matches!(self.rest(), [b':'] | [b':', b' ' | b'\n', ..])
    }

    /// Whether a child is wanted. If there is a route, `is_next` must hold for its next step, which is then taken.
    fn enter(&mut self, is_next: impl FnOnce(&Step) -> bool) -> bool {
        let Some(route) = &mut self.route else { return true };
        route.split_first().filter(|(step, _)| is_next(step)).map(|(_, rest)| *route = rest).is_some()
    }

    /// Nothing is wanted after a child on the route.
    fn leave(&mut self) {
        if self.route.is_some() {
            self.at = self.text.len();
        }
    }

    /// Passes over the rest of an entry or an item that starts at `column`.
    fn skip(&mut self, column: usize, is_entry: bool) -> N {
        let node = N::scalar(Value::Null, self.spot(0));
        loop {
            self.next_line();
            self.skip_empty_lines();
            if !self.indent().is_some_and(|own| own > column || (is_entry && own == column && self.is_at_dash())) {
                return node;
            }
        }
    }

    fn block(&mut self, column: usize, depth: usize) -> Option<N> {
        match depth {
            MAX_DEPTH.. => None,
            _ if self.is_at_dash() => self.list(column, depth + 1),
            _ => self.token(false).and_then(|key| self.map(key, depth + 1)),
        }
    }

    fn list(&mut self, column: usize, depth: usize) -> Option<N> {
        let (base, start) = (self.items.len(), self.spot(0));
        while self.indent() == Some(column) && self.is_at_dash() {
            self.at += 1;
            self.skip_spaces();
            let index = self.items.len() - base;
            if !self.enter(|step| *step == Step::Index(index)) {
                let skipped = self.skip(column, false);
                self.items.push(skipped);
                continue;
            }
            let item = match self.rest().first()? {
                b'|' | b'>' | b'[' | b'{' => self.inline(column, depth)?,
                _ => match self.token(false)? {
                    key if self.is_at_colon() => self.map(key, depth + 1)?,
                    (value, spot) => self.end_line().map(|()| N::scalar(value, spot))?,
                },
            };
            self.leave();
            self.items.push(item);
        }
        (self.indent() <= Some(column)).then(|| N::list(self.items.drain(base..), start))
    }

    /// Reads the map whose first key has just been read.
    fn map(&mut self, mut key: (Value, Spot), depth: usize) -> Option<N> {
        let (base, start, column) = (self.entries.len(), Spot { end: key.1.start, ..key.1 }, key.1.column);
        loop {
            let (name, spot) = self.key(key)?;
            let value = match self.enter(|step| matches!(step, Step::Key(wanted) if *wanted == name)) {
                true => self.value(column, depth).inspect(|_| self.leave())?,
                false => self.skip(column, true),
            };
            self.entries.push((N::key(name, spot), value));
            if self.indent() != Some(column) {
                return (self.indent() < Some(column)).then(|| N::map(self.entries.drain(base..), start))?;
            }
            key = self.token(false)?;
        }
    }

    /// Reads what follows the colon of a key at `column`.
    fn value(&mut self, column: usize, depth: usize) -> Option<N> {
        let empty = self.spot(0);
        match self.end_line().map(|()| self.indent()) {
            None => self.inline(column, depth),
            Some(Some(inner)) if inner > column || (inner == column && self.is_at_dash()) => self.block(inner, depth),
            Some(_) => Some(N::scalar(Value::Null, empty)),
        }
    }

    /// Takes a token as a key, with its colon.
    #[inline]
    fn key(&mut self, (name, spot): (Value, Spot)) -> Option<(Str, Spot)> {
        if !self.is_at_colon() || self.at - spot.start > MAX_KEY_BYTES {
            return None;
        }
        self.at += 1;
        Some((scalar::key(name).filter(|name| name != "<<")?, spot))
    }

    /// Reads a value that starts on the line of its key or dash, which is at `column`.
    fn inline(&mut self, column: usize, depth: usize) -> Option<N> {
        let node = match self.rest().first()? {
            b'|' | b'>' => return self.block_scalar(column),
            b'[' | b'{' => self.flow(depth)?,
            _ => self.token(false).map(|(value, spot)| N::scalar(value, spot))?,
        };
        self.end_line().map(|()| node)
    }

    /// Reads a flow collection that ends on its line, or a scalar inside one.
    fn flow(&mut self, depth: usize) -> Option<N> {
        let closer = match self.rest().first().filter(|_| depth < MAX_DEPTH)? {
            b'[' => b']',
            b'{' => b'}',
            _ => return self.token(true).map(|(value, spot)| N::scalar(value, spot)),
        };
        let (start, items, entries) = (self.spot(1), self.items.len(), self.entries.len());
        self.at += 1;
        self.skip_spaces();
        let mut has_more = self.rest().first() != Some(&closer);
        while has_more {
            if closer == b'}' {
                let (name, spot) = self.token(true).and_then(|key| self.key(key))?;
                self.skip_spaces();
                let value = self.flow(depth + 1)?;
                self.entries.push((N::key(name, spot), value));
            } else {
                let item = self.flow(depth + 1)?;
                self.items.push(item);
            }
            self.skip_spaces();
            has_more = self.rest().starts_with(b",");
            self.at += usize::from(has_more);
            self.skip_spaces();
        }
        self.rest().first().filter(|byte| **byte == closer)?;
        self.at += 1;
        Some(if closer == b'}' {
            N::map(self.entries.drain(entries..), start)?
        } else {
            N::list(self.items.drain(items..), start)
        })
    }

    /// Reads a plain or quoted scalar that ends on its line.
    #[inline]
    fn token(&mut self, is_in_flow: bool) -> Option<(Value, Spot)> {
        let rest = self.rest();
        let length = scan::word_length(rest);
        match (rest.first(), rest.get(length..)) {
            (Some(b'a'..=b'z' | b'A'..=b'Z'), Some([b'\n', ..] | [b':', b' ' | b'\n', ..])) => {
                let (word, spot) = (self.text.get(self.at..self.at + length)?, self.spot(length));
                self.at += length;
                Some((scalar::resolve(word).unwrap_or_else(|| Value::String(new_str(word))), spot))
            }
            _ => self.other_token(is_in_flow),
        }
    }

    /// As `token`, for more than a word that ends a key or a line.
    fn other_token(&mut self, is_in_flow: bool) -> Option<(Value, Spot)> {
        let rest = self.rest();
        let (value, length) = match rest {
            [b'"', ..] => self.double_quoted()?,
            [b'\'', inner @ ..] => {
                let length = memchr2(b'\'', b'\n', inner).filter(|end| inner.get(*end) == Some(&b'\''))?;
                (self.text.get(self.at + 1..=self.at + length)?.into(), length + 2)
            }
            [b'.', b'.', b'.', ..] => return None,
            [b'-', b'-', b'-', ..] => return None,
            [b'-', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'-', ..]
            | [
                b'a'..=b'z'
                | b'A'..=b'Z'
                | b'0'..=b'9'
                | b'/'
                | b'.'
                | b'_'
                | b'$'
                | b'('
                | b'='
                | b'+'
                | b'^'
                | b'<'
                | 0x80..,
                ..,
            ] => {
                let length = plain_length(rest, is_in_flow)?;
                let text = self.text.get(self.at..self.at + length)?;
                match scalar::resolve(text) {
                    Some(Value::Float(number)) if !number.is_finite() => return None,
                    resolved => (resolved.unwrap_or_else(|| text.into()), length),
                }
            }
            _ => return None,
        };
        let spot = self.spot(length);
        self.at += length;
        Some((value, spot))
    }

    /// The value, and its length with the quotes.
    fn double_quoted(&self) -> Option<(Value, usize)> {
        let (mut rest, mut unescaped) = (self.text.get(self.at + 1..)?, String::new());
        loop {
            let (run, stop) = rest.split_at_checked(memchr::memchr3(b'"', b'\\', b'\n', rest.as_bytes())?)?;
            let escaped = match stop.as_bytes() {
                [b'"', ..] => {
                    let value = if unescaped.is_empty() { run.into() } else { (unescaped + run).into() };
                    return Some((value, self.text.len() - stop.len() + 1 - self.at));
                }
                [b'\\', letter @ (b'"' | b'\\'), ..] => char::from(*letter),
                [b'\\', b'n', ..] => '\n',
                _ => return None,
            };
            unescaped.push_str(run);
            unescaped.push(escaped);
            rest = stop.get(2..)?;
        }
    }

    /// Reads `|`, `|-`, `>` or `>-`, whose lines are indented beyond `column`.
    fn block_scalar(&mut self, column: usize) -> Option<N> {
        let (is_folded, is_stripped) = match self.rest() {
            [style, b'\n', ..] => (*style == b'>', false),
            [style, b'-', b'\n', ..] => (*style == b'>', true),
            _ => return None,
        };
        self.next_line();
        let spaces = |line: &str| line.len() - line.trim_start_matches(' ').len();
        let lines = self.text.get(self.at..)?;
        let indent = Some(spaces(lines)).filter(|indent| *indent > column)?;
        let spot = Spot { start: self.at + indent, column: indent, ..self.spot(indent) };
        let (mut text, mut breaks, mut was_indented) = (String::new(), 0, false);
        for line in lines.split_inclusive('\n') {
            let content = line.strip_suffix('\n')?;
            match (spaces(content), content.len()) {
                (own, length) if own == length && (length > indent || text.is_empty()) => return None,
                (own, length) if own == length => {}
                (own, _) if own < indent => break,
                (own, _) => {
                    let is_fold = is_folded && !text.is_empty() && own == indent && !was_indented;
                    text.extend(std::iter::repeat_n('\n', breaks - usize::from(is_fold)));
                    text.push_str(if is_fold && breaks == 1 { " " } else { "" });
                    text.push_str(content.get(indent..)?);
                    (breaks, was_indented) = (0, own > indent);
                }
            }
            breaks += 1;
            self.at += line.len();
            (self.line, self.line_start) = (self.line + 1, self.at);
        }
        text.push_str(if is_stripped { "" } else { "\n" });
        self.skip_empty_lines();
        Some(N::scalar(text.into(), spot))
    }
}

/// `Str::new` is a call into another crate, which costs more than the copy of a short word.
#[inline]
fn new_str(word: &str) -> Str {
    const LONGEST_INLINE: usize = 23;
    if word.len() <= LONGEST_INLINE { Str::new_inline(word) } else { Str::new(word) }
}

/// The length of the plain scalar that `text` starts with, less any spaces at its end.
fn plain_length(text: &[u8], is_in_flow: bool) -> Option<usize> {
    let mut rest = text;
    loop {
        if !is_in_flow {
            rest = rest.get(scan::before_any(rest, *b"\n:#")..)?;
        }
        rest = match rest {
            [] | [b'\n', ..] | [b':'] | [b':', b' ' | b'\n', ..] => break,
            [b'#', ..] if text.get(..text.len() - rest.len())?.ends_with(b" ") => break,
            [b',' | b']' | b'}', ..] if is_in_flow => break,
            // Parsers disagree on these.
            [b'[' | b'{' | b'?', ..] | [b':', b',' | b'[' | b']' | b'{' | b'}', ..] if is_in_flow => return None,
            [_, after @ ..] => after,
        };
    }
    Some(text.get(..text.len() - rest.len())?.trim_ascii_end().len())
}
