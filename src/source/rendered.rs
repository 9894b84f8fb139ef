//! What is known of a document that a renderer gave: its target, and the way back to the files that a person edits.

use std::fmt::Debug;
use std::sync::Arc;

use super::Place;
use crate::value::{Path, Value};

#[derive(Clone, Debug)]
pub(crate) struct Rendered {
    /// The name of the target, such as `overlays/prod`.
    pub(crate) target: Arc<str>,
    pub(crate) tracer: Arc<dyn Tracer>,
}

/// Follows one rendered object back through its renderer. It works only when asked, since few findings are shown.
pub(crate) trait Tracer: Debug + Send + Sync {
    /// Where the object itself is written: its document in a base, its template, or its release.
    fn home(&self, object: &Value) -> Place;

    /// Where the node at `path` of `object` got what it holds. For a map or a list, that is where a missing part
    /// would be added. `None` unless that is certain.
    fn field(&self, object: &Value, path: &Path) -> Option<Traced>;
}

#[derive(Clone, Debug)]
pub(crate) struct Traced {
    /// The entry's key, or the start of the item or operation.
    pub(crate) key: Place,
    /// The value if it is a scalar on the key's line, else the same as `key`.
    pub(crate) value: Place,
}
