//! Refuses what YAML 1.2 allows and kubectl does not. Each rule refuses only what kubectl is certain to.

use granit_parser::{Event, ScalarStyle, Scanner, Span, StrInput, StructureStyle, TokenType};
use memchr::{memchr_iter, memmem};

use super::fault::Fault;
use super::without_bom;
use crate::source::Document;

const ENDS_ANCHOR: [char; 5] = ['?', ':', '%', '@', '`'];

/// Watches the parser's events for a reason to `check`, since that scans the text again.
#[derive(Default)]
pub(super) struct Doubt {
    flow_depth: usize,
    is_raised: bool,
}

impl Doubt {
    pub(super) fn see(&mut self, event: &Event<'_>, span: &Span, text: &str) {
        match event {
            Event::SequenceStart { style, anchor_id, .. } | Event::MappingStart { style, anchor_id, .. } => {
                self.flow_depth += usize::from(self.flow_depth > 0 || *style == StructureStyle::Flow);
                self.is_raised |= *anchor_id != 0;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => self.flow_depth = self.flow_depth.saturating_sub(1),
            Event::Scalar { value, style, anchor_id, .. } => {
                self.is_raised |= *anchor_id != 0;
                if self.flow_depth > 0 && !self.is_raised {
                    let after = span.end.byte_offset().and_then(|end| text.get(end..)).unwrap_or_default();
                    self.is_raised = span.start.line() != span.end.line()
                        || (!after.starts_with(':') && after.trim_ascii_start().starts_with([':', '#']))
                        || (matches!(style, ScalarStyle::Plain { .. }) && stray_indicator(value, true).is_some());
                }
                if matches!(style, ScalarStyle::DoubleQuoted { .. }) {
                    self.is_raised |= span.slice(text).and_then(json_escape).is_some();
                }
            }
            _ => {}
        }
    }

    /// `mended` is `text` after any repair, and has been parsed.
    pub(super) fn check(&self, text: &str, mended: &str) -> Result<(), Fault> {
        check_separators(text)?;
        // kubectl has another reader for JSON.
        let is_json = || serde_json::from_str::<serde::de::IgnoredAny>(without_bom(text)).is_ok();
        if !(self.is_raised || text.contains('\t')) || is_json() {
            return Ok(());
        }
        // These break lines for kubectl, which then sees other tokens than we do.
        if text.contains(['\u{85}', '\u{2028}', '\u{2029}']) {
            return Ok(());
        }
        let mut walk = Walk { text, ..Walk::default() };
        for token in Scanner::new(StrInput::new(mended)).map_while(Result::ok) {
            match token.into_parts() {
                (_, TokenType::DocumentEnd { .. }) => break,
                (span, token) => {
                    walk.take(&token, &span)?;
                    // kubectl ends this name sooner, and so sees other tokens from here on.
                    if matches!(&token, TokenType::Anchor { name, .. } if name.contains(ENDS_ANCHOR)) {
                        break;
                    }
                }
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Last {
    /// With the column of the block collection that holds it.
    Plain(Option<usize>),
    /// A `-`, a `?`, or a `:` that opens its line.
    Indicator,
    Colon,
    Tag,
    /// An opening bracket or a comma.
    Opening,
    #[default]
    Other,
}

#[derive(Default)]
struct Walk<'a> {
    text: &'a str,
    /// Those of the open block collections.
    columns: Vec<usize>,
    flow_depth: usize,
    last: Last,
    /// Where the last token ended.
    end: usize,
    /// The line on which an entry in brackets started without a `?`, until its colon.
    entry_line: Option<usize>,
}

impl Walk<'_> {
    fn take(&mut self, token: &TokenType<'_>, span: &Span) -> Result<(), Fault> {
        let mut range = span.byte_range().unwrap_or_default();
        let written = self.text.get(range.start..).unwrap_or_default();
        match token {
            TokenType::BlockMappingStart { .. } | TokenType::BlockSequenceStart { .. } => {
                self.columns.push(span.start.col());
                return Ok(());
            }
            TokenType::BlockEnd { .. } => {
                self.columns.pop();
                return Ok(());
            }
            TokenType::Key { .. } if range.is_empty() => return Ok(()),
            // The spans of these two are empty, and that of a dash lies beyond it.
            TokenType::Value { .. } => range.end += 1,
            TokenType::BlockEntry { .. } => {
                let lines = self.text.get(self.end..range.start).unwrap_or_default().split_inclusive('\n');
                let last = lines.skip_while(|line| !line.trim_ascii_start().starts_with('-')).collect::<String>();
                let dash = range.start - last.trim_ascii_start().len();
                range = dash..dash + 1;
            }
            _ => {}
        }
        let gap = self.text.get(self.end..range.start).unwrap_or_default();
        if let Some(at) = self.refused_tab(gap) {
            return Err(Fault::stricter(at, "kubectl refuses a tab here", "replace it with spaces"));
        }
        let mut last = Last::Other;
        if self.last == Last::Opening {
            self.entry_line = (!written.starts_with('?')).then(|| span.start.line());
        }
        match token {
            TokenType::FlowMappingStart { .. } | TokenType::FlowSequenceStart { .. } => {
                (self.flow_depth, last) = (self.flow_depth + 1, Last::Opening);
            }
            TokenType::FlowMappingEnd { .. } | TokenType::FlowSequenceEnd { .. } => {
                (self.flow_depth, self.entry_line) = (self.flow_depth.saturating_sub(1), None);
            }
            TokenType::FlowEntry { .. } => last = Last::Opening,
            TokenType::BlockEntry { .. } | TokenType::Key { .. } => last = Last::Indicator,
            TokenType::Tag { .. } => last = Last::Tag,
            TokenType::Value { .. } if self.entry_line.take().is_some_and(|line| line != span.start.line()) => {
                let cause = "kubectl needs a key in brackets to be on one line with its `:`";
                return Err(Fault::stricter(range.start, cause, "join the lines, or add the missing comma"));
            }
            TokenType::Value { .. } if self.indentation(range.start).is_some() => last = Last::Indicator,
            TokenType::Value { .. } => last = Last::Colon,
            TokenType::Anchor { name, .. } if let Some(at) = self.stray_in_anchor(name) => {
                let cause = "kubectl refuses this character in the name of an anchor";
                return Err(Fault::stricter(
                    range.start + 1 + at,
                    cause,
                    "use only ASCII letters, digits, `-` and `_`",
                ));
            }
            TokenType::Scalar { style, value, .. } => {
                let written = written.get(..range.len()).unwrap_or_default();
                last = self.scalar(*style, value, written, gap).map_err(|fault| fault.moved(range.start))?;
            }
            _ => {}
        }
        (self.last, self.end) = (last, range.end.max(self.end));
        Ok(())
    }

    /// A fault is placed within `written`.
    fn scalar(&self, style: ScalarStyle, value: &str, written: &str, gap: &str) -> Result<Last, Fault> {
        match style {
            ScalarStyle::Plain { .. } => {
                let stray = stray_indicator(written, self.last == Last::Colon);
                if let Some(at) = stray.filter(|at| self.flow_depth > 0 && (*at > 0 || self.last != Last::Tag)) {
                    let cause = "kubectl refuses this character in an unquoted value in brackets";
                    return Err(Fault::stricter(at, cause, "put the value in quotes"));
                }
                return Ok(Last::Plain(self.columns.last().copied()));
            }
            ScalarStyle::DoubleQuoted { .. } if let Some(at) = json_escape(written) => {
                return Err(Fault::stricter(
                    at,
                    "kubectl reads this escape only in JSON",
                    "write the character itself",
                ));
            }
            ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. }
                if value.trim_start_matches('\n').starts_with('\t') =>
            {
                let header = gap.split('#').next().unwrap_or_default();
                if header.contains(['|', '>']) && !header.contains(|letter: char| letter.is_ascii_digit()) {
                    let help = "give the block's indentation, as in `|2`, or replace the tab with spaces";
                    return Err(Fault::stricter(0, "kubectl refuses a tab at the start of a block of text", help));
                }
            }
            _ => {}
        }
        Ok(Last::Other)
    }

    /// A few characters end the name for kubectl, and are no error. But a `:` that is an indicator leaves a null key.
    fn stray_in_anchor(&self, name: &str) -> Option<usize> {
        let (at, byte) =
            name.bytes().enumerate().find(|(_, byte)| !byte.is_ascii_alphanumeric() && !b"-_".contains(byte))?;
        let is_key = byte == b':' && self.last != Last::Tag && (self.flow_depth > 0 || at + 1 == name.len());
        (at == 0 || is_key || !ENDS_ANCHOR.contains(&byte.into())).then_some(at)
    }

    /// How many spaces are before `at`, if nothing else is on its line.
    fn indentation(&self, at: usize) -> Option<usize> {
        let before = self.text.get(..at)?.trim_end_matches(' ');
        (before.is_empty() || before.ends_with('\n')).then(|| at - before.len())
    }

    /// kubectl takes no tab where a key could start. But a plain scalar takes the blanks that follow it, and with them
    /// any tab that is indented further than its collection.
    fn refused_tab(&self, gap: &str) -> Option<usize> {
        let blanks = gap.len() - gap.trim_ascii_start().len();
        let spaces = gap.len() - gap.trim_start_matches(' ').len();
        let is_refused = |at: &usize| match (self.indentation(self.end + at), self.last) {
            (Some(column), Last::Plain(holder)) if *at < blanks => Some(column) <= holder,
            (Some(_), _) => self.flow_depth == 0,
            (None, last) => self.flow_depth == 0 && last == Last::Indicator && *at == spaces,
        };
        memchr_iter(b'\t', gap.as_bytes()).find(is_refused).map(|at| self.end + at)
    }
}

/// In brackets, kubectl takes each `?`, and a `:` that opens a value, for an indicator. A `?` may open a key.
fn stray_indicator(plain: &str, is_value: bool) -> Option<usize> {
    let is_stray =
        |(at, byte): &(usize, u8)| matches!((at, byte), (0, b':') | (1.., b'?')) || (is_value && *byte == b'?');
    plain.bytes().enumerate().find(is_stray).map(|(at, _)| at)
}

/// Where text in double quotes has `\/`, or half of a surrogate pair.
fn json_escape(quoted: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let at = from + memchr::memchr(b'\\', quoted.as_bytes().get(from..)?)?;
        match quoted.as_bytes().get(at + 1..)? {
            [b'/', ..] | [b'u', b'd' | b'D', b'8' | b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => return Some(at),
            _ => from = at + 2,
        }
    }
}

/// kubectl cuts a file at each line that starts with `---` before it parses, which other readers of YAML do not.
fn check_separators(text: &str) -> Result<(), Fault> {
    let is_followed = |at: &usize| {
        let rest = text.get(*at..).and_then(|line| line.strip_prefix("---")?.split('\n').next());
        rest.is_some_and(|rest| !rest.trim().is_empty() && !rest.trim().starts_with('#'))
    };
    let mut starts = std::iter::once(0).chain(memmem::find_iter(text.as_bytes(), "\n---").map(|at| at + 1));
    let Some(at) = starts.find(is_followed) else { return Ok(()) };
    Err(Fault::stricter(at + 3, "kubectl allows only a comment after `---`", "move the rest to the next line"))
}

/// That cut leaves a directive at the start of a file without its document.
pub(super) fn check_start_of_file(document: &Document) -> Result<(), Fault> {
    let text = if document.first_line == 1 { document.text.as_str() } else { "" };
    let mut rest = text.trim_ascii_start();
    while rest.starts_with('#') {
        rest = rest.split_once('\n').map_or("", |(_, rest)| rest.trim_ascii_start());
    }
    if rest.starts_with('%') {
        let cause = "kubectl refuses a directive at the start of a file";
        return Err(Fault::stricter(text.len() - rest.len(), cause, "remove the line"));
    }
    Ok(())
}
