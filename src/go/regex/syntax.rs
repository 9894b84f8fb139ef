//! Parses Go's regular expression syntax straight into the tree that the engine compiles.

use regex_syntax::hir::{Capture, Class, ClassUnicode, ClassUnicodeRange, Dot, Hir, Look, Repetition};

use super::class;
use crate::go::split_digits;
use crate::value::Str;

/// Go's limit on a counted repetition, and on the product of nested ones.
const MAX_REPEAT: u32 = 1000;
/// Go allows 1000 levels, but the engine compiles by recursion.
const MAX_NESTING: usize = 32;
const TOO_DEEP: &str = "expression nests too deeply (the limit is 32 levels)";
const MAX_SIZE: usize = 1_000_000;

pub(super) const TOO_LARGE: &str = "expression too large";
const BAD_ESCAPE: &str = "invalid escape sequence";
const BAD_RANGE: &str = "invalid character class range";

/// Go's name for the fault, and the part of the pattern that has it.
pub(super) type Error<'a> = (&'static str, &'a str);

pub(super) struct Parsed {
    pub(super) tree: Hir,
    /// The number of characters, ranges and operators, with counted repetitions written out.
    pub(super) size: usize,
    pub(super) names: Vec<(Str, usize)>,
}

pub(super) fn parse(pattern: &str) -> Result<Parsed, Error<'_>> {
    let mut parser = Parser {
        pattern,
        rest: pattern,
        flags: Flags::default(),
        groups: 0,
        ranges: 0,
        may_hold_posix: true,
        names: Vec::new(),
    };
    let Node { tree, size, .. } = parser.alternation(0)?;
    if !parser.rest.is_empty() {
        return Err(("unexpected )", pattern));
    }
    if size > MAX_SIZE {
        return Err((TOO_LARGE, pattern));
    }
    Ok(Parsed { tree, size, names: parser.names })
}

#[derive(Clone, Copy, Default)]
struct Flags {
    ignore_case: bool,
    multi_line: bool,
    dot_takes_newline: bool,
    ungreedy: bool,
}

struct Node {
    tree: Hir,
    size: usize,
    /// The largest product of nested repetition counts.
    repeats: u32,
    /// The deepest nesting of repetitions.
    height: usize,
}

impl Node {
    fn leaf(tree: Hir) -> Self {
        Self { tree, size: 1, repeats: 1, height: 0 }
    }

    fn class(class: ClassUnicode) -> Self {
        Self { size: class.ranges().len() + 1, ..Self::leaf(Hir::class(Class::Unicode(class))) }
    }

    fn join(nodes: Vec<Self>, combine: fn(Vec<Hir>) -> Hir) -> Self {
        Self {
            size: nodes.iter().fold(1, |sum, node| node.size.saturating_add(sum)),
            repeats: nodes.iter().map(|node| node.repeats).max().unwrap_or(1),
            height: nodes.iter().map(|node| node.height).max().unwrap_or(0),
            tree: combine(nodes.into_iter().map(|node| node.tree).collect()),
        }
    }
}

struct Parser<'a> {
    pattern: &'a str,
    rest: &'a str,
    flags: Flags,
    groups: u32,
    /// How many ranges the Unicode classes so far hold: each takes a few bytes to write and kilobytes to keep.
    ranges: usize,
    /// False once a search for `:]` has failed, so that each later `[:` does not repeat it.
    may_hold_posix: bool,
    names: Vec<(Str, usize)>,
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Option<char> {
        let mut letters = self.rest.chars();
        let letter = letters.next();
        self.rest = letters.as_str();
        letter
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, and `end` with it.
    fn until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(taken)
    }

    /// What has been read since `rest` was `start`.
    fn since(&self, start: &'a str) -> &'a str {
        start.strip_suffix(self.rest).unwrap_or(start)
    }

    fn alternation(&mut self, depth: usize) -> Result<Node, Error<'a>> {
        let mut branches = vec![self.sequence(depth)?];
        while self.eat("|") {
            branches.push(self.sequence(depth)?);
        }
        Ok(Node::join(branches, Hir::alternation))
    }

    fn sequence(&mut self, depth: usize) -> Result<Node, Error<'a>> {
        let mut nodes = Vec::new();
        let mut last_operator = None;
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            let start = self.rest;
            if let Some(bounds) = self.repetition_bounds() {
                let greedy = self.eat("?") == self.flags.ungreedy;
                if let Some(earlier) = last_operator.replace(start) {
                    return Err(("invalid nested repetition operator", self.since(earlier)));
                }
                let repeated = repeat(nodes.pop(), bounds, greedy).map_err(|cause| (cause, self.since(start)))?;
                nodes.push(repeated);
                continue;
            }
            last_operator = None;
            if self.eat(r"\Q") {
                let quoted = self.until(r"\E").unwrap_or_else(|| std::mem::take(&mut self.rest));
                nodes.extend(quoted.chars().map(|letter| self.literal(letter)));
            } else if self.rest.starts_with('(') {
                nodes.extend(self.group(depth + 1)?);
            } else {
                nodes.push(self.atom()?);
            }
        }
        Ok(Node::join(nodes, Hir::concat))
    }

    /// Takes `*`, `+`, `?` or a well-formed `{n,m}`. Any other `{` is a plain character.
    fn repetition_bounds(&mut self) -> Option<(u32, Option<u32>)> {
        let mut letters = self.rest.chars();
        let (bounds, rest) = match (letters.next()?, letters.as_str()) {
            ('*', rest) => ((0, None), rest),
            ('+', rest) => ((1, None), rest),
            ('?', rest) => ((0, Some(1)), rest),
            ('{', rest) => {
                let (min, rest) = split_count(rest)?;
                let (max, rest) = match rest.strip_prefix(',') {
                    Some(rest) => split_count(rest).map_or((None, rest), |(max, rest)| (Some(max), rest)),
                    None => (Some(min), rest),
                };
                ((min, max), rest.strip_prefix('}')?)
            }
            _ => return None,
        };
        self.rest = rest;
        Some(bounds)
    }

    /// Reads a group, or nothing for `(?flags)`, which lasts to the end of the group around it.
    fn group(&mut self, depth: usize) -> Result<Option<Node>, Error<'a>> {
        if depth > MAX_NESTING {
            return Err((TOO_DEEP, self.pattern));
        }
        let (start, outer_flags) = (self.rest, self.flags);
        let mut captures = true;
        if self.eat("(?P<") || self.eat("(?<") {
            let name = self.until(">").ok_or(("invalid named capture", start))?;
            if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
                return Err(("invalid named capture", self.since(start)));
            }
            self.names.push((name.into(), self.groups as usize + 1));
        } else if self.eat("(?") {
            if self.read_flags().ok_or_else(|| ("invalid or unsupported Perl syntax", self.since(start)))? == ')' {
                return Ok(None);
            }
            captures = false;
        } else {
            self.next();
        }
        self.groups += u32::from(captures);
        let index = self.groups;
        let mut node = self.alternation(depth)?;
        if !self.eat(")") {
            return Err(("missing closing )", self.pattern));
        }
        self.flags = outer_flags;
        if captures {
            node.tree = Hir::capture(Capture { index, name: None, sub: Box::new(node.tree) });
        }
        Ok(Some(node))
    }

    /// Applies flags such as `i-s`, and returns the `:` or `)` that ends them.
    fn read_flags(&mut self) -> Option<char> {
        let (mut enable, mut previous) = (true, '?');
        loop {
            let letter = self.next()?;
            match letter {
                'i' => self.flags.ignore_case = enable,
                'm' => self.flags.multi_line = enable,
                's' => self.flags.dot_takes_newline = enable,
                'U' => self.flags.ungreedy = enable,
                '-' if enable => enable = false,
                ':' | ')' if previous != '-' => return Some(letter),
                _ => return None,
            }
            previous = letter;
        }
    }

    fn atom(&mut self) -> Result<Node, Error<'a>> {
        let Flags { multi_line, dot_takes_newline, .. } = self.flags;
        let anchors = [
            ("^", if multi_line { Look::StartLF } else { Look::Start }),
            ("$", if multi_line { Look::EndLF } else { Look::End }),
            (r"\A", Look::Start),
            (r"\z", Look::End),
            (r"\b", Look::WordAscii),
            (r"\B", Look::WordAsciiNegate),
        ];
        if let Some((_, look)) = anchors.into_iter().find(|(written, _)| self.eat(written)) {
            return Ok(Node::leaf(Hir::look(look)));
        }
        if self.eat(".") {
            return Ok(Node::leaf(Hir::dot(if dot_takes_newline { Dot::AnyChar } else { Dot::AnyCharExceptLF })));
        }
        if self.rest.starts_with('[') {
            return self.bracketed_class().map(Node::class);
        }
        if let Some(class) = self.escaped_class()? {
            return Ok(Node::class(class));
        }
        self.character().map(|letter| self.literal(letter))
    }

    fn literal(&self, letter: char) -> Node {
        if self.flags.ignore_case {
            return Node::class(self.finish_class(class::range(letter, letter), false));
        }
        Node::leaf(Hir::literal(letter.encode_utf8(&mut [0; 4]).as_bytes()))
    }

    fn finish_class(&self, mut class: ClassUnicode, negated: bool) -> ClassUnicode {
        if self.flags.ignore_case {
            class.case_fold_simple();
        }
        if negated {
            class.negate();
        }
        class
    }

    fn bracketed_class(&mut self) -> Result<ClassUnicode, Error<'a>> {
        let whole = self.rest;
        self.next();
        let negated = self.eat("^");
        let (mut named, mut ranges) = (ClassUnicode::empty(), Vec::new());
        // The first item is read before any `]` is looked for, so `[]a]` holds a bracket.
        loop {
            let start = self.rest;
            if start.is_empty() {
                return Err(("missing closing ]", whole));
            }
            if let Some(class) = self.posix_class()? {
                named.union(&class);
            } else if let Some(class) = self.escaped_class()? {
                named.union(&class);
            } else {
                let first = self.character()?;
                let is_range = self.rest != "-" && !self.rest.starts_with("-]") && self.eat("-");
                let last = if is_range { self.character()? } else { first };
                if last < first {
                    return Err((BAD_RANGE, self.since(start)));
                }
                ranges.push(ClassUnicodeRange::new(first, last));
            }
            if self.eat("]") {
                break;
            }
        }
        named.union(&self.finish_class(ClassUnicode::new(ranges), false));
        if negated {
            named.negate();
        }
        Ok(named)
    }

    fn posix_class(&mut self) -> Result<Option<ClassUnicode>, Error<'a>> {
        let start = self.rest;
        let Some(inside) = start.strip_prefix("[:").filter(|_| self.may_hold_posix) else { return Ok(None) };
        let Some((name, rest)) = inside.split_once(":]") else {
            self.may_hold_posix = false;
            return Ok(None);
        };
        self.rest = rest;
        let class = class::posix(name.strip_prefix('^').unwrap_or(name)).ok_or((BAD_RANGE, self.since(start)))?;
        Ok(Some(self.finish_class(class, name.starts_with('^'))))
    }

    /// Takes `\d`, `\pL`, `\p{Greek}` and the like. An upper-case letter negates.
    fn escaped_class(&mut self) -> Result<Option<ClassUnicode>, Error<'a>> {
        let start = self.rest;
        let mut letters = start.chars();
        let (Some('\\'), Some(letter)) = (letters.next(), letters.next()) else { return Ok(None) };
        let negated = letter.is_ascii_uppercase();
        if let Some(class) = class::perl(letter.to_ascii_lowercase()) {
            self.rest = letters.as_str();
            return Ok(Some(self.finish_class(class, negated)));
        }
        if !self.eat(r"\p") && !self.eat(r"\P") {
            return Ok(None);
        }
        let name = if self.eat("{") {
            self.until("}").ok_or((BAD_RANGE, start))?
        } else {
            self.next();
            self.since(letters.as_str())
        };
        let class = class::unicode(name.strip_prefix('^').unwrap_or(name)).ok_or((BAD_RANGE, self.since(start)))?;
        self.ranges += class.ranges().len();
        if self.ranges > MAX_SIZE {
            return Err((TOO_LARGE, self.pattern));
        }
        Ok(Some(self.finish_class(class, negated != name.starts_with('^'))))
    }

    /// Takes one character, plain or escaped.
    fn character(&mut self) -> Result<char, Error<'a>> {
        let start = self.rest;
        match self.next() {
            Some('\\') if !self.rest.is_empty() => self.escape().ok_or_else(|| (BAD_ESCAPE, self.since(start))),
            Some('\\') | None => Err(("trailing backslash at end of expression", "")),
            Some(letter) => Ok(letter),
        }
    }

    fn escape(&mut self) -> Option<char> {
        let next_octal = |rest: &str| rest.chars().next()?.to_digit(8);
        match self.next()? {
            // A lone digit would be a back-reference.
            '1'..='7' if next_octal(self.rest).is_none() => None,
            first @ '0'..='7' => {
                let mut code = first.to_digit(8)?;
                for _ in 0..2 {
                    let Some(digit) = next_octal(self.rest) else { break };
                    code = code * 8 + digit;
                    self.next();
                }
                char::from_u32(code)
            }
            'x' if self.eat("{") => {
                let mut code = self.next()?.to_digit(16)?;
                while !self.eat("}") {
                    code = code.checked_mul(16)? + self.next()?.to_digit(16)?;
                }
                char::from_u32(code)
            }
            'x' => {
                let (high, low) = (self.next()?, self.next()?);
                char::from_u32(high.to_digit(16)? * 16 + low.to_digit(16)?)
            }
            'a' => Some('\x07'),
            'f' => Some('\x0c'),
            'n' => Some('\n'),
            'r' => Some('\r'),
            't' => Some('\t'),
            'v' => Some('\x0b'),
            other => (other.is_ascii() && !other.is_ascii_alphanumeric()).then_some(other),
        }
    }
}

/// Splits off a number that has no leading zero.
fn split_count(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = split_digits(text);
    let well_formed = digits == "0" || !(digits.is_empty() || digits.starts_with('0'));
    well_formed.then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}

fn repeat(node: Option<Node>, (min, max): (u32, Option<u32>), greedy: bool) -> Result<Node, &'static str> {
    let node = node.ok_or("missing argument to repetition operator")?;
    let count = max.unwrap_or(min.max(1));
    let repeats = node.repeats.saturating_mul(count).max(1);
    if count < min || repeats > MAX_REPEAT {
        return Err("invalid repeat count");
    }
    if node.height >= MAX_NESTING {
        return Err(TOO_DEEP);
    }
    Ok(Node {
        tree: Hir::repetition(Repetition { min, max, greedy, sub: Box::new(node.tree) }),
        size: node.size.saturating_add(1).saturating_mul(count as usize),
        repeats,
        height: node.height + 1,
    })
}
