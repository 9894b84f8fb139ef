//! The language server: its loop, and the life cycle of the protocol.
//!
//! One thread does the work. It takes all waiting messages before it judges the next file, so no outdated text is
//! judged. Other threads only read stdin, watch the disk and wait for renderers.

mod actions;
mod analysis;
mod definition;
mod disk;
mod files;
mod project;
mod protocol;
mod rendering;
mod requests;
mod text;
mod uri;
mod view;
mod workspace;

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Sender};
use std::thread;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};

use self::protocol::MessageType;
use self::requests::Refusal;
use self::workspace::Workspace;
use super::apply::Options;
use super::schedule::contain;
use crate::lint::Silences;
use crate::source::Diagnostic;

/// What a configuration says.
pub(crate) struct Setup {
    pub(crate) options: Options,
    pub(crate) silences: Silences,
    pub(crate) problems: Vec<Diagnostic>,
}

/// Reads a configuration, or gives the defaults.
type Configure<'a> = &'a dyn Fn(Option<&Path>) -> Option<Setup>;

/// Which configuration a file gets.
pub(crate) enum Choice {
    Nearest,
    File(PathBuf),
    None,
}

enum Event {
    Message(Message),
    Malformed,
    /// Stdin has ended.
    End,
    DiskChanged,
    Unwatchable(Diagnostic),
    Rendered(Box<rendering::Done>),
}

#[derive(PartialEq)]
enum Stage {
    Uninitialized,
    Running,
    ShutDown,
}

/// Returns the exit code, which is 0 only after `shutdown`.
pub(crate) fn serve(choice: Choice, configure: Configure<'_>) -> u8 {
    let (sender, receiver) = mpsc::channel();
    let mut server =
        Server { stage: Stage::Uninitialized, workspace: Workspace::new(choice, configure, sender.clone()) };
    if thread::Builder::new().spawn(move || read_stdin(&sender)).is_err() {
        return 1;
    }
    let mut waiting = VecDeque::new();
    loop {
        let is_idle = waiting.is_empty() && !(server.stage == Stage::Running && server.workspace.has_work());
        for event in is_idle.then(|| receiver.recv().unwrap_or(Event::End)).into_iter().chain(receiver.try_iter()) {
            enqueue(event, &mut waiting);
        }
        let done = match waiting.pop_front() {
            Some(Event::End) => break,
            Some(Event::Message(Message::Notification(it))) if it.method == "exit" => break,
            Some(event) => contain(|| server.take(event)),
            None if server.stage == Stage::Running => contain(|| server.workspace.work()),
            None => Ok(()),
        };
        if let Err(cause) = done {
            tell(MessageType::Log, &format!("internal error: {cause}"));
        }
    }
    u8::from(server.stage != Stage::ShutDown)
}

fn read_stdin(events: &Sender<Event>) {
    let mut stdin = io::stdin().lock();
    loop {
        let event = match contain(|| Message::read(&mut stdin)) {
            Ok(Ok(Some(message))) => Event::Message(message),
            Ok(Err(fault)) if fault.kind() == ErrorKind::InvalidData => Event::Malformed,
            _ => return drop(events.send(Event::End)),
        };
        if events.send(event).is_err() {
            return;
        }
    }
}

/// A cancellation overtakes its request.
fn enqueue(event: Event, waiting: &mut VecDeque<Event>) {
    match &event {
        Event::Message(Message::Notification(it)) if it.method == "$/cancelRequest" => {
            waiting.retain(|earlier| match earlier {
                Event::Message(Message::Request(request)) if Some(&json!(request.id)) == it.params.get("id") => {
                    respond(request, Err(Refusal(ErrorCode::RequestCanceled, "the request was cancelled".into())));
                    false
                }
                _ => true,
            });
        }
        _ => waiting.push_back(event),
    }
}

struct Server<'a> {
    stage: Stage,
    workspace: Workspace<'a>,
}

impl Server<'_> {
    fn take(&mut self, event: Event) {
        match event {
            Event::Message(Message::Request(request)) => {
                let failed = |cause| Err(Refusal(ErrorCode::InternalError, format!("internal error: {cause}")));
                respond(&request, contain(|| self.answer(&request)).unwrap_or_else(failed));
            }
            Event::Malformed => {
                // The crate's responses cannot have a null id.
                let error = json!({"code": ErrorCode::ParseError as i32, "message": "this is no JSON-RPC message"});
                let body = json!({"jsonrpc": "2.0", "id": null, "error": error}).to_string();
                let _ = write!(io::stdout(), "Content-Length: {}\r\n\r\n{body}", body.len());
                let _ = io::stdout().flush();
            }
            _ if self.stage != Stage::Running => {}
            Event::Message(Message::Notification(Notification { method, params })) => {
                if let Err(Refusal(_, cause)) = requests::take_note(&mut self.workspace, &method, &params) {
                    tell(MessageType::Log, &format!("`{method}` is ignored: {cause}"));
                }
            }
            Event::DiskChanged => self.workspace.note_disk(),
            Event::Unwatchable(problem) => tell(MessageType::Warning, &problem.message),
            Event::Rendered(done) => self.workspace.note_rendered(*done),
            Event::Message(Message::Response(_)) | Event::End => {}
        }
    }

    fn answer(&mut self, Request { method, params, .. }: &Request) -> Result<Json, Refusal> {
        let refused = |code, message: &str| Err(Refusal(code, message.into()));
        match (&self.stage, method.as_str()) {
            (Stage::Uninitialized, "initialize") => {
                let answer = requests::initialize(&mut self.workspace, params)?;
                self.stage = Stage::Running;
                Ok(answer)
            }
            (Stage::Uninitialized, _) => refused(ErrorCode::ServerNotInitialized, "`initialize` must come first"),
            (Stage::ShutDown, _) => refused(ErrorCode::InvalidRequest, "the server has been shut down"),
            (Stage::Running, "initialize") => refused(ErrorCode::InvalidRequest, "the server is initialized already"),
            (Stage::Running, "shutdown") => {
                self.stage = Stage::ShutDown;
                Ok(Json::Null)
            }
            (Stage::Running, _) => requests::answer(&mut self.workspace, method, params),
        }
    }
}

/// A client that has gone closes stdin too, which ends the server.
fn send(message: &Message) {
    let _ = message.write(&mut io::stdout().lock());
}

fn respond(request: &Request, answer: Result<Json, Refusal>) {
    let id = request.id.clone();
    send(&Message::Response(match answer {
        Ok(result) => Response { id, response_result: Ok(result) },
        Err(Refusal(code, message)) => Response::new_err(id, code as i32, message),
    }));
}

fn notify(method: &str, params: Json) {
    send(&Message::Notification(Notification { method: method.into(), params }));
}

/// Shows a message to the user, or only logs it.
fn tell(level: MessageType, message: &str) {
    let method = if level == MessageType::Log { "window/logMessage" } else { "window/showMessage" };
    notify(method, json!({"type": level as u8, "message": format!("kyverno-rs: {message}")}));
}
