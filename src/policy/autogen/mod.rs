//! Autogen: a rule for Pods also applies to the controllers that hold a Pod template.

pub(crate) mod cel;
pub(crate) mod classic;

use crate::value::{Map, Str, Value};

/// Where a controller keeps its Pod template.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PodTemplate {
    Controller,
    CronJob,
}

impl PodTemplate {
    pub(crate) fn keys(self) -> &'static [&'static str] {
        match self {
            Self::Controller => &["spec", "template"],
            Self::CronJob => &["spec", "jobTemplate", "spec", "template"],
        }
    }

    fn wrap(self, pod: &Value) -> Value {
        let mut controller = Value::Null;
        controller.set(self.keys(), pod.clone());
        controller
    }
}

/// Turns `root.spec` and `root.metadata` into the template's, or gives `None` if `text` has neither. A path is left
/// alone if `stays` holds for the text after it.
fn shift_paths(text: &str, roots: &[&str], template: PodTemplate, stays: fn(&str) -> bool) -> Option<Str> {
    if text.len() < "object.spec".len() {
        return None;
    }
    let is_cut = |dot: &usize| {
        let (before, after) = text.split_at(*dot);
        let rest = after.strip_prefix(".spec").or_else(|| after.strip_prefix(".metadata"));
        rest.is_some_and(|rest| roots.iter().any(|root| before.ends_with(root)) && !stays(rest))
    };
    let mut cuts = memchr::memchr_iter(b'.', text.as_bytes()).filter(is_cut).peekable();
    cuts.peek()?;
    let (mut shifted, mut done) = (String::with_capacity(2 * text.len()), 0);
    for cut in cuts {
        shifted.push_str(text.get(done..cut)?);
        shifted.extend(template.keys().iter().flat_map(|key| [".", key]));
        done = cut;
    }
    shifted.push_str(text.get(done..)?);
    Some(shifted.into())
}

/// Rewrites the strings and keys for which `rewrite` gives new text.
fn map_strings(value: &Value, rewrite: &mut dyn FnMut(&str) -> Option<Str>) -> Value {
    rewritten(value, rewrite).unwrap_or_else(|| value.clone())
}

/// `None` if nothing changes, so that such a part stays shared.
fn rewritten(value: &Value, rewrite: &mut dyn FnMut(&str) -> Option<Str>) -> Option<Value> {
    match value {
        Value::String(text) => rewrite(text).map(Value::String),
        Value::List(items) => changed(items, |item| rewritten(item, rewrite)).map(Value::from),
        Value::Map(map) => {
            let entries = changed(map.entries(), |(key, child)| match (rewrite(key), rewritten(child, rewrite)) {
                (None, None) => None,
                (new_key, new_child) => {
                    Some((new_key.unwrap_or_else(|| key.clone()), new_child.unwrap_or_else(|| child.clone())))
                }
            });
            entries.map(|entries| Map::from_entries(entries).into())
        }
        _ => None,
    }
}

/// A copy of `items` with the replacements that `change` gives, if it gives any.
fn changed<T: Clone>(items: &[T], mut change: impl FnMut(&T) -> Option<T>) -> Option<Vec<T>> {
    let mut copy: Option<Vec<T>> = None;
    for (index, item) in items.iter().enumerate() {
        if let Some(new) = change(item) {
            *copy.get_or_insert_with(|| items.to_vec()).get_mut(index)? = new;
        }
    }
    copy
}
