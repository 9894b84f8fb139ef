//! Searches the text of a policy.

use std::ops::Range;

use crate::value::Value;

/// Where `word` stands in `text` as a whole name.
pub(super) fn occurrences<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = Range<usize>> + 't {
    let is_name = |letter: char| letter.is_alphanumeric() || letter == '_';
    text.match_indices(word).map(|(start, _)| start..start + word.len()).filter(move |span| {
        !text.split_at(span.start).0.ends_with(is_name) && !text.split_at(span.end).1.starts_with(is_name)
    })
}

/// Whether `test` holds for the key and the text of some node under `node`, apart from those under `except`.
pub(super) fn any_text(node: &Value, key: &str, except: Option<&Value>, test: &dyn Fn(&str, &str) -> bool) -> bool {
    except != Some(node)
        && (test(key, node.text())
            || node.items().iter().any(|item| any_text(item, key, except, test))
            || node.entries().iter().any(|(key, child)| any_text(child, key, except, test)))
}
