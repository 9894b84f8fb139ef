//! The values that a release is given.

use crate::run::render::Setting;

/// One source of values, read.
pub(super) enum Given {
    File { name: String, bytes: Vec<u8>, is_editable: bool },
    Inline(Setting),
    Parameter { name: String, value: Setting, is_string: bool },
}
