//! What is wrong with a document. A fault names a path, and only here does that become a place.

use std::collections::BTreeSet;
use std::ops::Range;

use super::{AtSite, Sited};
use crate::source::{Diagnostic, Help, Origin};
use crate::value::{Arrange, Path, Step, Value};
use crate::yaml::Outline;

/// The code of a fault that is nothing but an absence.
const MISSING: &str = "missing-field";

/// What a fault underlines.
#[derive(Clone)]
pub(crate) enum Mark<'a> {
    /// The key under which the node stands.
    Key(&'a dyn AtSite),
    Value(&'a dyn AtSite),
    /// Bytes of the node's string.
    Span(&'a dyn AtSite, Range<usize>),
}

impl<'a> Mark<'a> {
    /// The first `piece` in the node's string.
    pub(crate) fn text(node: &'a dyn AtSite, piece: &str) -> Self {
        let start = node.written().text().find(piece).filter(|_| !piece.is_empty());
        start.map_or(Self::Value(node), |start| Self::Span(node, start..start + piece.len()))
    }

    /// The value if there is one, and else the nearest key.
    pub(crate) fn field(node: &'a dyn AtSite) -> Self {
        if node.is_set() { Self::Value(node) } else { Self::Key(node) }
    }

    /// Puts one diagnostic at this mark of the document at `origin`.
    pub(crate) fn place(self, diagnostic: Diagnostic, origin: &Origin) -> Diagnostic {
        Fault::new(self, diagnostic).placed(&Outline::of(origin))
    }
}

pub(super) enum Part {
    Key,
    Value,
    Span(Value, Range<usize>),
}

pub(crate) struct Fault {
    diagnostic: Diagnostic,
    path: Path,
    part: Part,
    is_structural: bool,
    /// The fault is void if one of these was misread.
    premises: Vec<Premise>,
}

struct Premise {
    path: Path,
    /// Whether the node was taken to say nothing, which a slip inside it may be the cause of.
    is_blank: bool,
}

impl Fault {
    fn new(mark: Mark<'_>, diagnostic: Diagnostic) -> Self {
        let (path, part) = match mark {
            Mark::Key(node) => (node.path(), Part::Key),
            Mark::Value(node) => (node.path(), Part::Value),
            Mark::Span(node, span) => (node.path(), Part::Span(node.written().clone(), span)),
        };
        Self { diagnostic, path, part, is_structural: false, premises: Vec::new() }
    }

    fn placed(self, outline: &Outline) -> Diagnostic {
        self.diagnostic.at(match self.part {
            Part::Key => outline.locate(&self.path).key,
            Part::Value => outline.locate(&self.path).value,
            Part::Span(text, span) => outline.locate_in_text(&self.path, text.text(), span),
        })
    }

    /// Says that the fault follows from what `nodes` lack.
    pub(crate) fn rests_on<'a>(&mut self, nodes: impl IntoIterator<Item = &'a dyn AtSite>) {
        self.premises.extend(nodes.into_iter().map(|node| Premise { path: node.path(), is_blank: node.is_blank() }));
    }
}

#[derive(Default)]
pub(crate) struct Faults {
    found: Vec<Fault>,
    /// The nodes that do not say what their author meant, since they are misspelt, mistyped or left out.
    misread: BTreeSet<Vec<Step>>,
    /// The maps with an unknown field that could stand for any other.
    muddled: BTreeSet<Vec<Step>>,
}

impl Faults {
    /// Records what a cluster refuses.
    pub(crate) fn refuse(
        &mut self,
        mark: Mark<'_>,
        code: &'static str,
        message: impl Into<String>,
        help: impl Into<Help>,
    ) -> &mut Fault {
        self.add(mark, Diagnostic::error(code, message).with_help(help))
    }

    pub(crate) fn warn(&mut self, mark: Mark<'_>, code: &'static str, message: String, help: impl Into<Help>) {
        self.add(mark, Diagnostic::warning(code, message).with_help(help));
    }

    pub(crate) fn add(&mut self, mark: Mark<'_>, diagnostic: Diagnostic) -> &mut Fault {
        self.found.push_mut(Fault::new(mark, diagnostic))
    }

    /// Records a fault in the structure. `meant` is the node that is misread for it, if that can be told.
    pub(super) fn add_structural(&mut self, path: Path, part: Part, diagnostic: Diagnostic, meant: Option<&Path>) {
        match meant {
            Some(meant) => self.misread.insert(meant.steps().to_vec()),
            None => self.muddled.insert(parent(&path).to_vec()),
        };
        self.found.push(Fault { diagnostic, path, part, is_structural: true, premises: Vec::new() });
    }

    pub(crate) fn has(&self, code: &str) -> bool {
        self.found.iter().any(|fault| fault.diagnostic.code == code)
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.found.iter().any(|fault| fault.diagnostic.is_error())
    }

    /// Gives `sound` if nothing was refused.
    pub(crate) fn unless_refused<T>(self, sound: T, origin: &Origin) -> Result<T, Vec<Diagnostic>> {
        if self.has_errors() { Err(self.placed(origin)) } else { Ok(sound) }
    }

    /// Every fault that follows from no other, at its place and in the order of the file.
    pub(crate) fn placed(mut self, origin: &Origin) -> Vec<Diagnostic> {
        if self.found.is_empty() {
            return Vec::new();
        }
        let outline = Outline::of(origin);
        let own = std::mem::take(&mut self.found).into_iter().filter(|fault| !self.follows_from_another(fault));
        let mut diagnostics: Vec<Diagnostic> = own.map(|fault| fault.placed(&outline)).collect();
        let position = |diagnostic: &Diagnostic| diagnostic.place.as_ref().map(|place| (place.line, place.column));
        diagnostics.arrange_by(|left, right| (position(left), &left.message).cmp(&(position(right), &right.message)));
        diagnostics.dedup();
        diagnostics
    }

    /// A misspelt or mistyped field reads as absent, and its absence is no second mistake.
    fn follows_from_another(&self, fault: &Fault) -> bool {
        let is_misread = |path: &Path| {
            let steps = path.steps();
            (1..=steps.len()).any(|length| self.misread.contains(steps.split_at(length).0))
        };
        let is_void = |Premise { path, is_blank }: &Premise| {
            let has_under = |set: &BTreeSet<Vec<Step>>| {
                set.range(path.steps().to_vec()..).next().is_some_and(|first| first.starts_with(path.steps()))
            };
            is_misread(path)
                || (fault.diagnostic.code == MISSING && self.muddled.contains(parent(path)))
                || (*is_blank && (has_under(&self.misread) || has_under(&self.muddled)))
        };
        (!fault.is_structural && fault.diagnostic.is_error() && is_misread(&fault.path))
            || fault.premises.iter().any(is_void)
    }
}

fn parent(path: &Path) -> &[Step] {
    path.steps().split_last().map_or(&[], |(_, parent)| parent)
}
