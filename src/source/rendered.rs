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

impl Rendered {
    /// Stands for the object as a whole.
    pub(crate) fn start(&self, object: &Value) -> Place {
        self.noted(self.tracer.home(object), true, None)
    }

    /// The place to show for `in_text`, a place in the rendered text that was traced to `source`.
    /// Only a scalar is looked for in the source's line, since a renderer may put the keys of a map in another order.
    pub(crate) fn traced(&self, in_text: Place, is_scalar: bool, source: Place) -> Place {
        // A setting of an object that is itself rendered has been traced once already.
        let is_exact = source.is_exact();
        let marked: String = in_text.line_text.chars().skip(in_text.column - 1).take(in_text.width).collect();
        let is_filled_in = ["{{", "${"].iter().any(|opening| source.line_text.contains(opening));
        let is_same = !is_scalar || has_word(&source.line_text, marked.trim_matches(['"', '\'']));
        let is_shown = is_exact && !is_filled_in && is_same;
        self.noted(source, is_exact, Some(in_text).filter(|_| !is_shown))
    }

    /// The place to show for `in_text` if it cannot be traced.
    pub(crate) fn untraced(&self, in_text: Place, object: &Value) -> Place {
        self.noted(self.tracer.home(object), false, Some(in_text))
    }

    fn noted(&self, source: Place, is_exact: bool, text: Option<Place>) -> Place {
        Place { rendition: Some(Arc::new(Rendition { target: self.target.clone(), is_exact, text })), ..source }
    }
}

/// Whether `word` stands in `line` as a whole value.
fn has_word(line: &str, word: &str) -> bool {
    line.match_indices(word).any(|(start, _)| {
        let (before, after) = (line.split_at(start).0, line.split_at(start + word.len()).1);
        let is_edge = |letter: char| letter.is_whitespace() || "\"',{}[]=".contains(letter);
        before.chars().next_back().is_none_or(is_edge) && after.chars().next().is_none_or(is_edge)
    })
}

/// How a place in a file relates to the rendered text that it stands for.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Rendition {
    pub(crate) target: Arc<str>,
    /// Otherwise the place is only where the object is written.
    pub(crate) is_exact: bool,
    /// The rendered line, unless the file's line shows the same. Its `file` and `line` mean nothing to a user.
    pub(crate) text: Option<Place>,
}

/// Follows one rendered object back through its renderer. It works only when asked, since few findings are shown.
pub(crate) trait Tracer: Debug + Send + Sync {
    /// Where the object itself is written: its document in a base, its template, or its release.
    /// `object` is null for a fault in the text itself.
    fn home(&self, object: &Value) -> Place;

    /// Where the node at `path` of `object` got what it holds. For a map or a list, that is where a missing part
    /// would be added. `None` unless that is certain.
    fn field(&self, object: &Value, path: &Path) -> Option<Traced>;

    /// Why the map at `path` has no `key`: the patch that took it out, or else where it would be added.
    fn missing(&self, object: &Value, path: &Path, _key: &str) -> Option<Traced> {
        self.field(object, path)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Traced {
    /// The entry's key, or the start of the item or operation.
    pub(crate) key: Place,
    /// The value if it is a scalar on the key's line, else the same as `key`.
    pub(crate) value: Place,
}
