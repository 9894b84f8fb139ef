//! What a template may have printed: texts, and holes for what is not known, each with where it comes from.

use std::ops::Range;
use std::sync::Arc;

use crate::value::{Path, Str, Value};

/// A range of one of the library's files.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Spot {
    pub(super) file: usize,
    pub(super) span: Range<usize>,
}

#[derive(Clone)]
pub(super) struct Part {
    pub(super) shape: Shape,
    /// The text or the action that printed it. For one in an archive, the action that included that, if any.
    pub(super) spot: Option<Spot>,
    /// Its path in the release's values.
    pub(super) value: Option<Arc<Path>>,
    /// What `indent` has put before each of its lines.
    pub(super) indent: usize,
    /// Whether `trim` may have taken the blanks before it.
    pub(super) is_trimmed: bool,
}

#[derive(Clone)]
pub(super) enum Shape {
    /// Text of the template itself.
    Written(Str),
    /// Text that an action gave.
    Printed(Str),
    /// A map or a list from `toYaml`. It `is_exact` unless `tpl` has changed its strings.
    Yaml {
        value: Value,
        is_exact: bool,
    },
    /// Anything within a line.
    Word,
    /// Anything within a line, and the lines that continue a YAML value.
    Inline,
    /// Any whole lines.
    Lines(Start),
    /// Goes on, or goes this many parts further.
    Fork(isize),
    Jump(isize),
}

/// What is known of the first of some lines.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Unknown,
    /// It has no blanks of its own before it, as from `toYaml`.
    Bare,
    /// `nindent` has then put it at exactly the part's `indent`.
    Flush,
}

impl Part {
    pub(super) fn new(shape: Shape, spot: Option<Spot>) -> Self {
        Self { shape, spot, value: None, indent: 0, is_trimmed: false }
    }

    pub(super) fn text(&self) -> Option<&Str> {
        if let Shape::Written(text) | Shape::Printed(text) = &self.shape { Some(text) } else { None }
    }

    /// Whether it prints no more than blanks.
    pub(super) fn is_blank(&self) -> bool {
        matches!(self.shape, Shape::Fork(_) | Shape::Jump(_)) || self.text().is_some_and(|text| text.trim().is_empty())
    }
}

/// What the parts print, if all of it is known.
pub(super) fn text_of(parts: &[Part]) -> Option<String> {
    parts.iter().map(|part| part.text().filter(|_| part.indent == 0 && !part.is_trimmed).map(Str::as_str)).collect()
}

pub(super) fn either(first: Vec<Part>, second: Vec<Part>) -> Vec<Part> {
    let fork = Part::new(Shape::Fork(first.len().cast_signed() + 2), None);
    let jump = Part::new(Shape::Jump(second.len().cast_signed() + 1), None);
    [fork].into_iter().chain(first).chain([jump]).chain(second).collect()
}

/// Once or more.
pub(super) fn repeated(mut parts: Vec<Part>) -> Vec<Part> {
    parts.push(Part::new(Shape::Fork(-parts.len().cast_signed()), None));
    parts
}
