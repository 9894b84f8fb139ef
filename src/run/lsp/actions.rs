//! Code actions.

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::view::View;

pub(super) fn capability() -> Json {
    json!(true)
}

pub(super) fn code_actions(_view: &View<'_>, _span: Range<usize>, _params: &Json) -> Json {
    json!([])
}
