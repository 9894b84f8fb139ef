//! Drives `kyverno-rs lsp` as an editor does.

use std::collections::HashMap;
use std::io::{BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::Message;
use serde_json::{Value, json};

use crate::sandbox::Sandbox;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Editor {
    server: Child,
    messages: Receiver<Value>,
    root: String,
    count: i64,
    /// The latest parameters of `publishDiagnostics`, by URI.
    pub(crate) published: HashMap<String, Value>,
}

impl Editor {
    /// Has the sandbox as its workspace.
    pub(crate) fn new(sandbox: &Sandbox) -> Self {
        Self::spawn(sandbox, sandbox.command(&["lsp", "--stdio"])).initialized()
    }

    /// Has sent nothing yet.
    pub(crate) fn spawn(sandbox: &Sandbox, mut command: Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, messages)) = (BufReader::new(server.stdout.take().unwrap()), mpsc::channel());
        std::thread::spawn(move || {
            while let Some(read) = Message::read(&mut output).transpose() {
                let _ = sender.send(read.map_or_else(|fault| json!({"unread": fault.to_string()}), |it| json!(it)));
            }
        });
        let root = format!("file://{}", sandbox.path("").display());
        Self { server, messages, root, count: 0, published: HashMap::new() }
    }

    pub(crate) fn initialized(self) -> Self {
        let root = self.root.clone();
        self.initialized_with(json!({"rootUri": root, "capabilities": {}}))
    }

    pub(crate) fn initialized_with(mut self, params: Value) -> Self {
        assert!(self.ask("initialize", params)["capabilities"].is_object());
        self.notify("initialized", json!({}));
        self
    }

    pub(crate) fn uri(&self, name: &str) -> String {
        format!("{}{}", self.root, name.replace(' ', "%20"))
    }

    /// Writes all the bodies at once.
    pub(crate) fn send(&mut self, bodies: &[String]) {
        let framed: Vec<_> =
            bodies.iter().map(|body| format!("Content-Length: {}\r\n\r\n{body}", body.len())).collect();
        self.server.stdin.as_mut().unwrap().write_all(framed.concat().as_bytes()).unwrap();
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(&[json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string()]);
    }

    pub(crate) fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("silence: {:#?}", self.published));
        assert!(!message.to_string().contains("internal error"), "{message}");
        if message["method"] == "textDocument/publishDiagnostics" {
            self.published.insert(message["params"]["uri"].as_str().unwrap().into(), message["params"].clone());
        }
        message
    }

    /// The whole response.
    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.count += 1;
        let id = self.count;
        self.send(&[json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).to_string()]);
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    pub(crate) fn ask(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// Asks `textDocument/METHOD` with the cursor behind `before`, in an open file that holds `text`.
    pub(crate) fn ask_after(&mut self, method: &str, name: &str, text: &str, before: &str) -> Value {
        let lines: Vec<_> = text.split_at(text.find(before).unwrap() + before.len()).0.split('\n').collect();
        let position = json!({"line": lines.len() - 1, "character": lines.last().unwrap().encode_utf16().count()});
        self.ask(
            &format!("textDocument/{method}"),
            json!({"textDocument": {"uri": self.uri(name)}, "position": position}),
        )
    }

    pub(crate) fn open(&mut self, name: &str, text: &str) {
        let document = json!({"uri": self.uri(name), "languageId": "yaml", "version": 0, "text": text});
        self.published.remove(&self.uri(name));
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    /// Replaces all of the text.
    pub(crate) fn edit(&mut self, name: &str, text: &str) {
        self.change(name, json!([{"text": text}]));
    }

    /// Returns once the diagnostics of the new version have come.
    pub(crate) fn change(&mut self, name: &str, changes: Value) {
        self.count += 1;
        let (uri, version) = (self.uri(name), self.count);
        let document = json!({"uri": uri, "version": version});
        self.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": changes}));
        while self.published.get(&uri).is_none_or(|latest| latest["version"] != version) {
            self.receive();
        }
    }

    /// Sends `textDocument/didSave` or `didClose`.
    pub(crate) fn did(&mut self, what: &str, name: &str) {
        self.notify(&format!("textDocument/did{what}"), json!({"textDocument": {"uri": self.uri(name)}}));
    }

    /// Waits until the file's diagnostics are as `wanted`.
    pub(crate) fn until(&mut self, name: &str, wanted: &dyn Fn(&[Value]) -> bool) -> Vec<Value> {
        loop {
            let latest = self.published.get(&self.uri(name)).map(|latest| latest["diagnostics"].as_array().unwrap());
            if let Some(found) = latest.filter(|found| wanted(found)) {
                return found.clone();
            }
            self.receive();
        }
    }

    /// Waits until the file has diagnostics with just these codes.
    pub(crate) fn expect(&mut self, name: &str, codes: &[&str]) -> Vec<Value> {
        self.until(name, &|found| found.iter().map(|it| it["code"].as_str().unwrap()).eq(codes.iter().copied()))
    }

    pub(crate) fn exit(mut self) -> Option<i32> {
        self.notify("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
