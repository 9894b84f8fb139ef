//! Completion and hover.

use super::{Completion, Hover};
use crate::schema::typed::Definitions;

pub(crate) fn complete(_text: &str, _offset: usize, _definitions: &Definitions) -> Vec<Completion> {
    Vec::new()
}

pub(crate) fn hover(_text: &str, _offset: usize, _definitions: &Definitions) -> Option<Hover> {
    None
}
