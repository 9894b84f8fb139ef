//! Go to definition.

use serde_json::Value as Json;

use super::view::View;

pub(super) fn definition(_view: &View<'_>, _offset: usize) -> Json {
    Json::Null
}
