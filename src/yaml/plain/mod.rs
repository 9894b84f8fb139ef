//! A fast reader for the plain block YAML that nearly all manifests use.
//!
//! It gives up, with `None`, on anything else: anchors, tags, tabs, CRLF, scalars that run over lines, repeated keys, and
//! every error. The general parser then reads the document, and a differential test holds the two equal.

mod glance;

use std::cell::RefCell;
use std::vec::Drain;

use memchr::memchr2;

pub(super) use self::glance::Trail;
use super::locate::Spot;
use super::{scalar, scan};
use crate::value::{Str, Value};

const MAX_DEPTH: usize = 64;
/// YAML limits a key without a `?` to 1,024 characters.
const MAX_KEY_BYTES: usize = 512;
const LONGEST_INLINE: usize = 23;
/// Room for the entries of all open maps of most manifests, in a block that the allocator keeps at hand.
const USUAL_OPEN_ENTRIES: usize = 20;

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
    if !has_only_plain_characters(text) {
        return None;
    }
    let mut reader = Reader::at_root(text, USUAL_OPEN_ENTRIES)?;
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
    /// The children of all open collections, so that each collection is allocated once.
    items: Vec<N>,
    entries: Vec<(N::Key, N)>,
}

impl<'a, N: Build> Reader<'a, N> {
    fn at_root(text: &'a str, entries: usize) -> Option<Self> {
        let (items, entries) = (Vec::new(), Vec::with_capacity(entries));
        let mut reader = Self { text, at: 0, line: 0, line_start: 0, items, entries };
        reader.skip_empty_lines();
        if reader.at == reader.line_start && matches!(reader.rest(), [b'-', b'-', b'-', b' ' | b'\n', ..]) {
            reader.at += 3;
            reader.end_line()?;
        }
        Some(reader)
    }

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

    #[inline(always)]
    fn skip_spaces(&mut self) {
        self.at += scan::leading_spaces(self.rest());
    }

    fn next_line(&mut self) {
        self.at = (self.at + scan::before_any(self.rest(), *b"\n") + 1).min(self.text.len());
        (self.line, self.line_start) = (self.line + 1, self.at);
    }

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
    #[inline(always)]
    fn end_line(&mut self) -> Option<()> {
        if !self.rest().starts_with(b"\n") {
            return self.end_padded_line();
        }
        self.pass_line_feed();
        Some(())
    }

    #[inline(always)]
    fn pass_line_feed(&mut self) {
        (self.at, self.line, self.line_start) = (self.at + 1, self.line + 1, self.at + 1);
        self.skip_spaces();
        if matches!(self.rest(), [b'\n' | b'#', ..]) {
            self.skip_empty_lines();
        }
    }

    fn end_padded_line(&mut self) -> Option<()> {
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

    fn block(&mut self, column: usize, depth: usize) -> Option<N> {
        match depth {
            MAX_DEPTH.. => None,
            _ if self.is_at_dash() => self.list(column, depth + 1),
            _ => self.map(depth + 1),
        }
    }

    fn list(&mut self, column: usize, depth: usize) -> Option<N> {
        let (base, start) = (self.items.len(), self.spot(0));
        while self.indent() == Some(column) && self.is_at_dash() {
            self.at += 1;
            self.skip_spaces();
            let item = if self.next_key().is_some() { self.map(depth + 1)? } else { self.inline(column, depth)? };
            self.items.push(item);
        }
        (self.indent() <= Some(column)).then(|| N::list(self.items.drain(base..), start))
    }

    /// The spot of what comes next, if that is a key.
    fn next_key(&mut self) -> Option<Spot> {
        if let Some(word) = self.word_before(b':') {
            return Some(self.spot(word.len()));
        }
        let start = self.at;
        let key = self.token(false).filter(|_| self.is_at_colon());
        self.at = start;
        key.map(|(_, spot)| spot)
    }

    fn map(&mut self, depth: usize) -> Option<N> {
        let (base, start) = (self.entries.len(), self.spot(0));
        loop {
            let key = match self.word_before(b':').filter(|word| word.len() <= MAX_KEY_BYTES) {
                Some(word) => {
                    let spot = self.spot(word.len());
                    self.at += word.len() + 1;
                    N::key(new_key(word), spot)
                }
                None => self.other_key(false)?,
            };
            let value = self.value(start.column, depth)?;
            self.entries.push((key, value));
            if self.indent() != Some(start.column) {
                return (self.indent() < Some(start.column)).then(|| N::map(self.entries.drain(base..), start))?;
            }
        }
    }

    /// Reads what follows the colon of a key at `column`.
    #[inline(always)]
    fn value(&mut self, column: usize, depth: usize) -> Option<N> {
        let empty = self.spot(0);
        if let [b' ', b'$'.. | b'"', ..] = self.rest() {
            self.at += 1;
            return self.inline(column, depth);
        }
        match self.end_line() {
            None => self.inline(column, depth),
            Some(()) if self.is_below(column, true) => self.block(self.indent()?, depth),
            Some(()) => Some(N::scalar(Value::Null, empty)),
        }
    }

    /// Whether what comes next belongs to an entry, or else an item, that starts at `column`.
    #[inline]
    fn is_below(&self, column: usize, is_entry: bool) -> bool {
        self.indent().is_some_and(|own| own > column || (is_entry && own == column && self.is_at_dash()))
    }

    /// The word that comes next, as most keys and values are, if it is a string and ends with the line or at a colon.
    #[inline(always)]
    fn word_before(&self, end: u8) -> Option<&'a str> {
        let rest = self.rest();
        let length = scan::word_length(rest);
        let is_whole = match rest.get(length..)? {
            [b':', b' ' | b'\n', ..] => end == b':',
            [b'\n', ..] => end == b'\n',
            _ => false,
        };
        let word = self.text.get(self.at..self.at + length).filter(|_| is_whole)?;
        (rest.first()?.is_ascii_alphabetic() && !scalar::is_keyword(word)).then_some(word)
    }

    /// Reads a key, with its colon.
    fn other_key(&mut self, is_in_flow: bool) -> Option<N::Key> {
        let (name, spot) = self.token(is_in_flow)?;
        if !self.is_at_colon() || self.at - spot.start > MAX_KEY_BYTES {
            return None;
        }
        self.at += 1;
        Some(N::key(scalar::key(name).filter(|name| name != "<<")?, spot))
    }

    /// Reads a value that starts on the line of its key or dash, which is at `column`.
    #[inline(always)]
    fn inline(&mut self, column: usize, depth: usize) -> Option<N> {
        let Some(word) = self.word_before(b'\n') else { return self.other_inline(column, depth) };
        let spot = self.spot(word.len());
        self.at += word.len();
        self.pass_line_feed();
        Some(N::scalar(Value::String(new_str(word)), spot))
    }

    fn other_inline(&mut self, column: usize, depth: usize) -> Option<N> {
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
                let key = self.other_key(true)?;
                self.skip_spaces();
                let value = self.flow(depth + 1)?;
                self.entries.push((key, value));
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
    fn token(&mut self, is_in_flow: bool) -> Option<(Value, Spot)> {
        let rest = self.rest();
        let (value, length) = match rest {
            [b'"', ..] => self.double_quoted()?,
            [b'\'', ..] => self.single_quoted()?,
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
                    resolved => (resolved.unwrap_or_else(|| Value::String(new_str(text))), length),
                }
            }
            _ => return None,
        };
        let spot = self.spot(length);
        self.at += length;
        Some((value, spot))
    }

    /// The value, and its length with the quotes.
    fn single_quoted(&self) -> Option<(Value, usize)> {
        let (rest, mut end) = (self.rest(), 1);
        loop {
            end += memchr2(b'\'', b'\n', rest.get(end..)?)?;
            match rest.get(end..)? {
                [b'\'', b'\'', ..] => end += 2,
                [b'\'', ..] => break,
                _ => return None,
            }
        }
        let inner = self.text.get(self.at + 1..self.at + end)?;
        let value = if inner.as_bytes().contains(&b'\'') { inner.replace("''", "'").into() } else { inner.into() };
        Some((value, end + 1))
    }

    /// As `single_quoted`.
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
        let (is_folded, is_stripped) = (self.rest().starts_with(b">"), self.rest().get(1) == Some(&b'-'));
        self.at += 1 + usize::from(is_stripped);
        self.skip_spaces();
        self.rest().first().filter(|end| **end == b'\n')?;
        self.next_line();
        let spaces = |line: &str| scan::leading_spaces(line.as_bytes());
        let lines = self.text.get(self.at..)?;
        let indent = Some(spaces(lines)).filter(|indent| *indent > column)?;
        let spot = Spot { start: self.at + indent, column: indent, ..self.spot(indent) };
        let (mut text, mut breaks, mut was_indented) = (String::with_capacity(512), 0, false);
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
    if word.len() <= LONGEST_INLINE { Str::new_inline(word) } else { Str::new(word) }
}

/// Long keys, such as `allowPrivilegeEscalation`, come back in document after document. They share one copy.
#[inline]
fn new_key(word: &str) -> Str {
    thread_local! {
        static LATEST_BY_LENGTH: RefCell<[Str; 64]> = const { RefCell::new([const { Str::new_static("") }; 64]) };
    }
    let shared = || {
        LATEST_BY_LENGTH.with_borrow_mut(|latest| match latest.get_mut(word.len()) {
            Some(key) if key == word => key.clone(),
            Some(key) => {
                *key = Str::new(word);
                key.clone()
            }
            None => Str::new(word),
        })
    };
    if word.len() <= LONGEST_INLINE { Str::new_inline(word) } else { shared() }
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
