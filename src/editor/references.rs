//! From a name to its declaration.

use super::Reference;

pub(crate) fn reference(_text: &str, _offset: usize) -> Option<Reference> {
    None
}
