//! Reads the parameters of each request and notification, and words the answers.

use std::ops::Range;

use lsp_server::ErrorCode;
use serde_json::{Value as Json, json};

use super::protocol::{CompletionItemKind, FILE_DELETED, INCREMENTAL_SYNC, Position};
use super::text::Text;
use super::view::View;
use super::workspace::Workspace;
use super::{actions, definition};
use crate::editor::{self, Completion, Sort};

/// An error response.
pub(super) struct Refusal(pub(super) ErrorCode, pub(super) String);

fn lacks(pointer: &str) -> Refusal {
    let name = pointer.trim_start_matches('/').replace('/', ".");
    Refusal(ErrorCode::InvalidParams, format!("`{name}` is missing, or has the wrong type"))
}

fn string<'a>(params: &'a Json, pointer: &str) -> Result<&'a str, Refusal> {
    params.pointer(pointer).and_then(Json::as_str).ok_or_else(|| lacks(pointer))
}

fn list<'a>(params: &'a Json, pointer: &str) -> &'a [Json] {
    params.pointer(pointer).and_then(Json::as_array).map_or(&[], Vec::as_slice)
}

fn position(params: &Json, pointer: &str) -> Result<Position, Refusal> {
    let number = |key| Some(u32::try_from(params.pointer(pointer)?.get(key)?.as_u64()?).unwrap_or(u32::MAX));
    number("line")
        .zip(number("character"))
        .map(|(line, column)| Position::new(line, column))
        .ok_or_else(|| lacks(pointer))
}

fn range(params: &Json) -> Result<Range<Position>, Refusal> {
    Ok(position(params, "/range/start")?..position(params, "/range/end")?)
}

fn uris<'a>(params: &'a Json, pointer: &str) -> Vec<&'a str> {
    list(params, pointer).iter().filter_map(|item| item.get("uri")?.as_str()).collect()
}

pub(super) fn initialize(workspace: &mut Workspace<'_>, params: &Json) -> Result<Json, Refusal> {
    if !params.is_object() {
        return Err(lacks("params"));
    }
    let mut folders = uris(params, "/workspaceFolders");
    let root_path = string(params, "/rootPath").ok().map(|path| super::uri::of_path(path.as_ref()));
    if folders.is_empty() {
        folders.extend(string(params, "/rootUri").ok().or(root_path.as_deref()));
    }
    workspace.start(&folders, params.get("capabilities").cloned().unwrap_or_default());
    Ok(json!({
        "serverInfo": {"name": "kyverno-rs", "version": env!("CARGO_PKG_VERSION")},
        "capabilities": {
            "positionEncoding": "utf-16",
            "textDocumentSync": {"openClose": true, "change": INCREMENTAL_SYNC, "save": true},
            "completionProvider": {"triggerCharacters": [".", " ", "{", "("]},
            "hoverProvider": true,
            "definitionProvider": true,
            "codeActionProvider": actions::capability(),
            "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        },
    }))
}

/// A notification that is not known is dropped.
pub(super) fn take_note(workspace: &mut Workspace<'_>, method: &str, params: &Json) -> Result<(), Refusal> {
    let (uri, version) = (string(params, "/textDocument/uri"), params.pointer("/textDocument/version"));
    let version = version.and_then(Json::as_i64);
    match method {
        "textDocument/didOpen" => workspace.open(uri?, version, Text::new(string(params, "/textDocument/text")?)),
        "textDocument/didChange" => {
            let uri = uri?;
            let mut text = workspace.buffer(uri).ok_or_else(|| lacks("an open document"))?.text.clone();
            for change in list(params, "/contentChanges") {
                let new = string(change, "/text")?;
                let is_whole = change.get("range").is_none_or(Json::is_null);
                text = if is_whole { Text::new(new) } else { text.replaced(text.span(range(change)?), new) };
            }
            workspace.change(uri, version, text);
        }
        "textDocument/didSave" => workspace.note_saved(uri?),
        "textDocument/didClose" => workspace.close(uri?),
        "workspace/didChangeWatchedFiles" => {
            let is_deletion = |change: &&Json| change.get("type") == Some(&json!(FILE_DELETED));
            for change in list(params, "/changes").iter().filter(is_deletion) {
                workspace.note_deleted(string(change, "/uri")?);
            }
            workspace.note_disk();
        }
        "workspace/didDeleteFiles" => {
            uris(params, "/files").into_iter().for_each(|uri| workspace.note_deleted(uri));
            workspace.note_disk();
        }
        "workspace/didChangeWorkspaceFolders" => {
            workspace.change_folders(&uris(params, "/event/added"), &uris(params, "/event/removed"));
        }
        _ => {}
    }
    Ok(())
}

/// A document that is not open has null for an answer.
pub(super) fn answer(workspace: &mut Workspace<'_>, method: &str, params: &Json) -> Result<Json, Refusal> {
    type Handler = fn(&View<'_>, Range<usize>, &Json) -> Json;
    let (handler, needs_verdict): (Handler, _) = match method {
        "textDocument/completion" => (|view, span, _| complete(view, span.start), false),
        "textDocument/hover" => (|view, span, _| hover(view, span.start), true),
        "textDocument/definition" => (|view, span, _| definition::definition(view, span.start), false),
        "textDocument/codeAction" => (actions::code_actions, true),
        _ => return Err(Refusal(ErrorCode::MethodNotFound, format!("`{method}` is not supported"))),
    };
    let asked = match method {
        "textDocument/codeAction" => range(params)?,
        _ => position(params, "/position").map(|cursor| cursor..cursor)?,
    };
    let view = workspace.view(string(params, "/textDocument/uri")?, needs_verdict);
    Ok(view.map_or(Json::Null, |view| handler(&view, view.buffer.text.span(asked), params)))
}

/// Plain text for a client that lists its formats, and not Markdown.
fn markup(view: &View<'_>, formats: &str, markdown: &str) -> Json {
    let formats = list(view.capabilities, formats);
    let is_taken = formats.is_empty() || formats.iter().any(|format| format == "markdown");
    json!({"kind": if is_taken { "markdown" } else { "plaintext" }, "value": markdown})
}

fn complete(view: &View<'_>, offset: usize) -> Json {
    let text = &view.buffer.text;
    let item = |Completion { label, sort, detail, description, text: new, replaced }| {
        let kind = match sort {
            Sort::Field => CompletionItemKind::Field,
            Sort::Value => CompletionItemKind::EnumMember,
            Sort::Kind => CompletionItemKind::Class,
            Sort::Function => CompletionItemKind::Function,
            Sort::Variable => CompletionItemKind::Variable,
        };
        json!({
            "label": label.as_str(),
            "kind": kind as u8,
            "detail": detail,
            "documentation": markup(view, "/textDocument/completion/completionItem/documentationFormat", &description),
            "textEdit": {"range": text.range(replaced), "newText": new},
        })
    };
    editor::complete(text.as_str(), offset, &view.project.definitions).into_iter().map(item).collect()
}

fn hover(view: &View<'_>, offset: usize) -> Json {
    let (text, mut parts, mut span) = (&view.buffer.text, Vec::new(), None);
    for shown in &view.buffer.analysis.violations {
        let others = shown.violation.others.iter().map(|(place, _)| place).filter(|it| it.file == shown.place.file);
        // The key counts as well as its value.
        let is_hit = |marked: &Range<usize>| (text.start_of_entry(marked.start)..=marked.end).contains(&offset);
        if let Some(marked) = others.chain([&shown.place]).map(|place| text.span_of(place)).find(is_hit) {
            span = Some(marked.start.min(offset)..marked.end);
            parts.push(view.project.explain(shown.cluster, &shown.violation));
        }
    }
    if let Some(own) = editor::hover(text.as_str(), offset, &view.project.definitions) {
        span.get_or_insert(own.span);
        parts.push(own.markdown);
    }
    let contents = markup(view, "/textDocument/hover/contentFormat", &parts.join("\n\n"));
    span.map_or(Json::Null, |span| json!({"contents": contents, "range": text.range(span)}))
}
