//! The extensions that come with CEL.

use super::function::Function;

pub(super) const LIBRARIES: &[&[Function]] = &[];
