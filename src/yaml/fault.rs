//! Why a document cannot be read, in words that point at the fix.

use std::ops::Range;

use granit_parser::{ErrorKind, ScanError, Span};

use super::repair::Lapse;
use crate::source::{Diagnostic, Document};
use crate::value::MAX_DEPTH;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    TooLarge,
    /// The limit of nesting or of aliases.
    PastLimit,
    /// The document is a Go template.
    Unrendered,
    /// It is valid YAML, which kubectl refuses.
    Stricter,
    #[default]
    Other,
}

/// A fault in YAML that has no file, since it is embedded in a string.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct EmbeddedFault {
    line: usize,
    cause: String,
}

impl std::fmt::Display for EmbeddedFault {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "line {}: {}", self.line, self.cause)
    }
}

#[derive(Debug, Default)]
pub(super) struct Fault {
    pub(super) kind: Kind,
    cause: String,
    help: Option<&'static str>,
    span: Range<usize>,
    pub(super) lapse: Option<Lapse>,
}

impl Fault {
    pub(super) fn new(cause: impl Into<String>, span: &Span) -> Self {
        Self { cause: cause.into(), help: None, span: span.byte_range().unwrap_or_default(), ..Self::default() }
    }

    pub(super) fn past_limit(cause: String, span: &Span) -> Self {
        Self { kind: Kind::PastLimit, ..Self::new(cause, span) }
    }

    pub(super) fn stricter(at: usize, cause: &str, help: &'static str) -> Self {
        Self { kind: Kind::Stricter, cause: cause.into(), help: Some(help), span: at..at, lapse: None }
    }

    pub(super) fn moved(self, by: usize) -> Self {
        Self { span: self.span.start + by..self.span.end + by, ..self }
    }

    pub(super) fn start(&self) -> usize {
        self.span.start
    }

    pub(super) fn with_help(self, help: &'static str) -> Self {
        Self { help: Some(help), ..self }
    }

    pub(super) fn too_deep() -> String {
        format!("values are nested more than {MAX_DEPTH} levels deep")
    }

    pub(super) fn too_many_values(limit: usize) -> Self {
        let cause = format!("over the limit of {limit} values");
        Self { kind: Kind::TooLarge, cause, ..Self::default() }
    }

    pub(super) fn control_character(text: &str, at: usize) -> Self {
        let byte = text.as_bytes().get(at).copied().unwrap_or_default();
        let help = match byte {
            0 => "if this file is UTF-16, it lacks a byte order mark: save it as UTF-8",
            0x1b => "if this is a terminal colour code, turn colour off in the tool that wrote the file",
            _ => "remove it, or write it as an escape in double quotes",
        };
        Self {
            cause: format!("the control character U+{byte:04X} is not allowed"),
            help: Some(help),
            span: at..at,
            ..Self::default()
        }
    }

    /// The parser blames the start of a value for a tab on the line below. This points at the tab itself.
    pub(super) fn sharpen(self, text: &str) -> Self {
        if !matches!(self.lapse, Some(Lapse::Tab)) {
            return self;
        }
        let tab =
            lines(text).skip_while(|(start, line)| start + line.len() <= self.span.start).find_map(|(start, line)| {
                let content = line.trim_start_matches(' ');
                content.starts_with('\t').then(|| start + line.len() - content.len())
            });
        Self { span: tab.map_or(self.span, |at| at..at), ..self }
    }

    pub(super) fn embedded_in(self, text: &str) -> EmbeddedFault {
        let line = 1 + text.bytes().take(self.span.start).filter(|byte| *byte == b'\n').count();
        EmbeddedFault { line, cause: self.cause }
    }

    /// The likely reason behind the parser's complaint, if `text` shows one.
    pub(super) fn explained(self, text: &str) -> Self {
        if self.kind == Kind::Stricter {
            return self;
        }
        conflict(text).or_else(|| self.pasted(text)).or_else(|| self.template(text)).unwrap_or(self)
    }

    pub(super) fn diagnose(self, document: &Document) -> Diagnostic {
        // No line is to blame, and the first may be all of the document.
        if self.kind == Kind::TooLarge {
            let message = format!("the document from line {} on is {}", document.first_line, self.cause);
            return Diagnostic::error("document-too-large", message)
                .in_file(document.file.clone())
                .with_help("split it into several documents");
        }
        let fault = self.explained(&document.text);
        // A fault at the very end is shown on the last line that holds something.
        let last = document.text.trim_end().len();
        let place = document.place(fault.span.start.min(last)..fault.span.end.min(last));
        Diagnostic { help: fault.help.map(String::from), ..Diagnostic::error("invalid-yaml", fault.cause).at(place) }
    }

    /// What comes along with text from a web page or a chat, on the failing line or the one before.
    fn pasted(&self, text: &str) -> Option<Self> {
        let reached = lines(text).take_while(|(start, _)| *start <= self.span.start);
        let (before, failing) = reached.fold((None, None), |(_, last), line| (last, Some(line)));
        if let Some((start, _)) = failing.filter(|(_, line)| line.starts_with("```")) {
            let help = Some("remove the lines of backticks");
            return Some(Self {
                cause: "this is a Markdown fence".into(),
                help,
                span: start..start + 3,
                ..Self::default()
            });
        }
        let at = before.into_iter().chain(failing).find_map(|(start, line)| {
            let (key, value) = line.split_once(':')?;
            (value.starts_with('\u{a0}') && !key.contains(['#', '"', '\''])).then_some(start + key.len() + 1)
        })?;
        let cause = "a no-break space (U+00A0) follows this `:`".into();
        Some(Self { cause, help: Some("replace it with a plain space"), span: at..at + 2, ..Self::default() })
    }

    /// A `{{` is the likely cause if it is on the failing line, or opens an earlier one as `{{- if }}` does.
    fn template(&self, text: &str) -> Option<Self> {
        let (start, line) = lines(text).take_while(|(start, _)| *start <= self.span.start).find(|(start, line)| {
            let content = line.trim_start();
            let failing = self.span.start < start + line.len();
            if failing { content.contains("{{") } else { content.starts_with("{{") && is_go_template(content) }
        })?;
        let (lead, action) = line.split_at_checked(line.find("{{")?)?;
        let span = start + lead.len()..start + lead.len() + action.find("}}").map_or(2, |end| end + 2);
        let quoted = lead.matches(['"', '\'']).count() % 2 == 1;
        let (kind, cause, help) = if is_go_template(action) && (!quoted || action.contains('"')) {
            let help = "render it first: `helm template . | kyverno-rs apply POLICIES -r -`";
            (Kind::Unrendered, "this is a template that has not been rendered", help)
        } else if lead.trim_end().ends_with([':', '-', '[', ',']) && !quoted {
            let help = "put the value in quotes, or render the template first";
            (Kind::Other, "a value that starts with `{{` reads as a map", help)
        } else {
            return None;
        };
        Some(Self { kind, cause: cause.into(), help: Some(help), span, lapse: None })
    }
}

/// Tells Helm's `{{ .Values.x }}` and `{{- if }}` from a Kyverno variable.
fn is_go_template(action: &str) -> bool {
    const KEYWORDS: [&str; 12] =
        ["if", "else", "end", "range", "with", "define", "include", "template", "tpl", "toYaml", "default", "printf"];
    let inside = action.trim_start_matches('{').trim_start();
    let word = inside.split([' ', '}']).next().unwrap_or_default();
    inside.starts_with(['-', '.', '$', '/']) || KEYWORDS.contains(&word)
}

fn conflict(text: &str) -> Option<Fault> {
    let (start, _) = lines(text).find(|(_, line)| line.starts_with("<<<<<<<") || line.starts_with(">>>>>>>"))?;
    let help = Some("finish the merge, and remove the markers");
    Some(Fault { cause: "this is a merge conflict marker".into(), help, span: start..start + 7, ..Fault::default() })
}

/// Each line with its byte offset.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n').scan(0, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

impl From<ScanError> for Fault {
    fn from(error: ScanError) -> Self {
        const ALIGN: &str = "check that this line is indented like the entries beside it";
        let lapse = match error.kind() {
            ErrorKind::TabNotAllowed
            | ErrorKind::TabInBlockIndentation
            | ErrorKind::TabInIndentation
            | ErrorKind::TabAtBlockScalarStart
            | ErrorKind::TabInPlainScalar => Some(Lapse::Tab),
            ErrorKind::CommentNotSeparated => Some(Lapse::TightComment),
            ErrorKind::PlainScalarStartsWithDashFlowIndicator => Some(Lapse::LoneDash),
            _ => None,
        };
        let (cause, help) = match error.kind() {
            _ if matches!(lapse, Some(Lapse::Tab)) => {
                ("a tab is used for indentation".into(), Some("indent with spaces"))
            }
            ErrorKind::MappingValueNotAllowed | ErrorKind::InvalidColonPlacement => {
                ("a `:` is not allowed here".into(), Some("check the indentation, and quote a value that holds `: `"))
            }
            ErrorKind::SimpleKeyExpected | ErrorKind::InvalidSimpleKey => {
                ("expected `key: value`".into(), Some("check for a missing `:`, or a missing space after it"))
            }
            ErrorKind::ExpectedBlockMappingKey => ("expected a key".into(), Some(ALIGN)),
            ErrorKind::ExpectedBlockSequenceEntry => ("expected a list item that starts with `-`".into(), Some(ALIGN)),
            ErrorKind::UnclosedQuotedScalar => ("this quote is never closed".into(), None),
            ErrorKind::UnknownQuotedScalarEscape => {
                ("unknown escape in double quotes".into(), Some("write a backslash as `\\\\`, or use single quotes"))
            }
            ErrorKind::UnknownAnchor | ErrorKind::MissingAnchorOrAliasName => (
                "this alias names no anchor of its document".into(),
                Some("put a value that starts with `*` or `&` in quotes"),
            ),
            ErrorKind::UnexpectedCharacter { character } => {
                (format!("a value cannot start with `{}`", character.escape_debug()), Some("put the value in quotes"))
            }
            ErrorKind::RecursionLimitExceeded => (Self::too_deep(), None),
            _ => (error.info(), None),
        };
        let at = error.marker().byte_offset().unwrap_or_default();
        let kind =
            if matches!(error.kind(), ErrorKind::RecursionLimitExceeded) { Kind::PastLimit } else { Kind::Other };
        Self { cause, help, span: at..at, lapse, kind }
    }
}
