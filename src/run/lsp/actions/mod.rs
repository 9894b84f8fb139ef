//! Code actions. Each comes with its edit, so a client need not resolve it.

mod conversion;
mod exceptions;
mod file;
mod findings;
mod mutations;

use std::ops::Range;

use serde_json::{Value as Json, json};

use super::text::Text;
use super::view::View;
use crate::editor::fixes::splices;
use file::{Action, FIX_ALL, File, QUICK_FIX, REWRITE, Rewrite};

/// Of each sort. An action takes time by the length of its file, and nobody reads a longer menu.
const MOST_OFFERS: usize = 100;

pub(super) fn capability() -> Json {
    json!({"codeActionKinds": [QUICK_FIX, REWRITE, FIX_ALL]})
}

pub(super) fn code_actions(view: &View<'_>, span: Range<usize>, params: &Json) -> Json {
    let only = params.pointer("/context/only").and_then(Json::as_array).filter(|kinds| !kinds.is_empty());
    let is_wanted = |kind: &str| {
        let covers = |asked: &str| {
            asked.is_empty() || kind.strip_prefix(asked).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        only.is_none_or(|kinds| kinds.iter().filter_map(Json::as_str).any(covers))
    };
    let (Some(file), mut found) = (File::of(view, span), Vec::new()) else { return json!([]) };
    if is_wanted(QUICK_FIX) {
        findings::quick_fixes(&file, &mut found);
        mutations::quick_fixes(&file, &mut found);
        exceptions::quick_fixes(&file, &mut found);
    }
    if is_wanted(REWRITE) {
        conversion::offer(&file, only.is_some(), &mut found);
    }
    if is_wanted(FIX_ALL) {
        found.extend(findings::fix_all(&file));
    }
    found.into_iter().map(|action| written(view, action)).collect()
}

fn written(view: &View<'_>, Action { title, kind, rewrites, answers, is_preferred }: Action) -> Json {
    let mut fields = vec![("title", title.as_str().into()), ("kind", kind.into())];
    if !rewrites.is_empty() {
        fields.extend([("edit", edit(view, &rewrites)), ("isPreferred", is_preferred.into())]);
    } else if view.capabilities.pointer("/textDocument/codeAction/disabledSupport") == Some(&Json::Bool(true)) {
        fields.push(("disabled", json!({"reason": title})));
    }
    fields.extend(answers.map(|diagnostic| ("diagnostics", Json::Array(vec![diagnostic]))));
    fields.into_iter().collect()
}

fn edit(view: &View<'_>, rewrites: &[Rewrite]) -> Json {
    let (mut changes, mut steps) = (serde_json::Map::new(), Vec::new());
    let creates = rewrites.iter().any(|rewrite| rewrite.old.is_none());
    for Rewrite { path, old, new } in rewrites {
        let (uri, text) = (view.uri_of(path), Text::new(old.as_deref().unwrap_or_default()));
        let splices = splices(text.as_str(), new).into_iter();
        let edits: Json = splices.map(|(span, new)| json!({"range": text.range(span), "newText": new})).collect();
        if creates {
            let version = view.buffer_at(path).and_then(|buffer| buffer.version).map_or(Json::Null, Json::from);
            steps.extend(old.is_none().then(|| json!({"kind": "create", "uri": uri})));
            steps.push(json!({"textDocument": {"uri": uri, "version": version}, "edits": edits}));
        } else {
            changes.insert(uri, edits);
        }
    }
    Json::from_iter([if creates { ("documentChanges", Json::Array(steps)) } else { ("changes", changes.into()) }])
}
