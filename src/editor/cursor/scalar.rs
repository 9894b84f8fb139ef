//! Decodes a scalar of any style, and keeps where each of its bytes was written.

use std::ops::Range;

use super::read::Reader;

#[derive(Clone)]
pub(super) struct Scalar {
    pub(super) text: String,
    pub(super) sources: Vec<Range<usize>>,
    /// Without quotes or header.
    pub(super) span: Range<usize>,
    pub(super) is_plain: bool,
}

impl Scalar {
    pub(super) fn empty(at: usize) -> Self {
        Self { text: String::new(), sources: Vec::new(), span: at..at, is_plain: true }
    }

    fn push(&mut self, letter: char, source: Range<usize>) {
        self.text.push(letter);
        self.span.end = source.end;
        self.sources.resize(self.text.len(), source);
    }

    /// Stands for the line breaks between the last letter and `next`.
    fn fold(&mut self, breaks: usize, keeps_first: bool, next: usize) {
        let gap = self.span.end..next;
        if breaks == 1 && !keeps_first {
            self.push(' ', gap.clone());
        }
        (usize::from(!keeps_first)..breaks).for_each(|_| self.push('\n', gap.clone()));
        self.span.end = next;
    }
}

impl Reader<'_> {
    fn copy(&mut self, scalar: &mut Scalar) {
        let (start, letter) = (self.at, self.rest().chars().next().unwrap_or_default());
        self.step();
        scalar.push(letter, start..self.at);
    }

    /// Goes to the content of a later line that is indented by `least`, and gives the number of breaks before it.
    fn next_line(&mut self, least: usize, stops_at_cursor: bool) -> Option<usize> {
        let (at, line, mut breaks) = (self.at, self.line, 0);
        // On a blank line that is indented less, the cursor is at a new key, which ends the scalar.
        let is_typed = |reader: &Self| reader.at == reader.cursor && (stops_at_cursor || reader.column() < least);
        while self.rest().starts_with([' ', '\t', '\r', '\n']) && !(breaks > 0 && is_typed(self) && self.ends_line()) {
            breaks += usize::from(self.rest().starts_with('\n'));
            self.step();
        }
        if breaks > 0 && self.column() >= least && (self.at < self.text.len() || is_typed(self)) {
            return Some(breaks);
        }
        (self.at, self.line) = (at, line);
        None
    }

    /// A plain or quoted scalar. Blanks before the cursor are part of it.
    pub(super) fn scalar(&mut self, least: usize, in_flow: bool) -> Scalar {
        let quote = self.rest().chars().next().filter(|first| matches!(first, '"' | '\''));
        self.at += usize::from(quote.is_some());
        let mut scalar = Scalar { is_plain: quote.is_none(), ..Scalar::empty(self.at) };
        loop {
            let rest = self.rest();
            let content = rest.trim_start_matches([' ', '\t', '\r']);
            let blanks = rest.len() - content.len();
            let is_comment = quote.is_none() && content.starts_with('#') && (blanks > 0 || scalar.text.is_empty());
            if content.is_empty() || content.starts_with('\n') || is_comment {
                let is_typed = (self.at..=self.at + blanks).contains(&self.cursor) && !scalar.text.is_empty();
                while is_typed && self.at < self.cursor {
                    self.copy(&mut scalar);
                }
                let (at, line) = (self.at, self.line);
                let Some(breaks) = self.next_line(least, quote.is_some()) else { return scalar };
                let ends_flow = in_flow && self.rest().starts_with([',', ']', '}']);
                if quote.is_none() && (scalar.text.is_empty() || ends_flow || self.ends_line() || self.is_at_key()) {
                    (self.at, self.line) = (at, line);
                    return scalar;
                }
                scalar.fold(breaks, false, self.at);
                continue;
            }
            (0..blanks).for_each(|_| self.copy(&mut scalar));
            let (start, mut letters) = (self.at, content.chars());
            let (letter, next) = (letters.next().unwrap_or_default(), letters.next());
            match quote {
                Some('\'') if letter == '\'' && next == quote => {
                    self.at += 2;
                    scalar.push(letter, start..self.at);
                }
                Some('"') if letter == '\\' => self.escape(&mut scalar, least),
                Some(quote) if letter == quote => {
                    self.step();
                    return scalar;
                }
                // A value goes on past a colon, as half a conditional of CEL has one.
                None if letter == ':'
                    && (in_flow || least == usize::MAX)
                    && next.is_none_or(|next| next.is_whitespace() || (in_flow && ",]}".contains(next))) =>
                {
                    return scalar;
                }
                None if in_flow && ",]}".contains(letter) => return scalar,
                _ => self.copy(&mut scalar),
            }
        }
    }

    fn escape(&mut self, scalar: &mut Scalar, least: usize) {
        let start = self.at;
        self.step();
        let Some(code) = self.rest().chars().next().filter(|code| !matches!(code, '\r' | '\n')) else {
            self.next_line(least, true);
            scalar.span.end = self.at;
            return;
        };
        self.step();
        let digits = "xuU".find(code).and_then(|rank| self.rest().get(..2 << rank));
        let coded = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        self.at += coded.and(digits).map_or(0, str::len);
        let named = "ntr0".find(code).and_then(|rank| "\n\t\r\0".chars().nth(rank));
        scalar.push(coded.or(named).unwrap_or(code), start..self.at);
    }

    /// A literal or folded scalar, from its header on.
    pub(super) fn block(&mut self, least: usize) -> Scalar {
        let header = self.rest_of_line();
        let marks = header.split(' ').next().unwrap_or_default();
        self.at += header.len();
        let mut scalar = Scalar { is_plain: false, ..Scalar::empty(self.at) };
        let (mut indent, mut was_deeper) = (None, false);
        while let Some(breaks) = self.next_line(least, true) {
            let is_first = indent.is_none();
            let deeper = self.column().saturating_sub(*indent.get_or_insert(self.column()));
            let end = self.at + self.rest_of_line().len();
            self.at -= deeper;
            if is_first {
                scalar.span = self.at..self.at;
            } else {
                scalar.fold(breaks, header.starts_with('|') || was_deeper || deeper > 0, self.at);
            }
            was_deeper = deeper > 0;
            while self.at < end {
                self.copy(&mut scalar);
            }
        }
        if indent.is_some() && self.at < self.text.len() && !marks.contains('-') {
            scalar.text.push('\n');
        }
        scalar
    }
}
