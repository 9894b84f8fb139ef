//! Starts a renderer, within limits on its time and its output.

use std::io::{self, Read};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const MOST_TIME: Duration = Duration::from_secs(120);
const MOST_BYTES: u64 = 256 << 20;

#[derive(Debug)]
pub(super) enum Failure {
    NotInstalled,
    CannotStart(io::Error),
    TooSlow,
    TooLarge,
    /// What it wrote to stderr.
    Refused(String),
}

impl Failure {
    pub(super) fn describe(&self, tool: &str) -> String {
        match self {
            Self::NotInstalled => format!("`{tool}` is not on the PATH"),
            Self::CannotStart(cause) => format!("cannot start `{tool}`: {cause}"),
            Self::TooSlow => format!("`{tool}` took longer than the limit of {} seconds", MOST_TIME.as_secs()),
            Self::TooLarge => format!("`{tool}` wrote more than the limit of {} MiB", MOST_BYTES >> 20),
            Self::Refused(said) => format!("`{tool}` failed: {}", said.trim()),
        }
    }
}

/// Gives the command's stdout.
pub(super) fn run(command: &mut Command) -> Result<Vec<u8>, Failure> {
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Failure::NotInstalled,
        _ => Failure::CannotStart(cause),
    })?;
    let (stdout, stderr) = (drain(child.stdout.take()), drain(child.stderr.take()));
    let outcome = match stdout.recv_timeout(MOST_TIME) {
        Err(_) => Err(Failure::TooSlow),
        Ok(bytes) if bytes.len() as u64 > MOST_BYTES => Err(Failure::TooLarge),
        Ok(bytes) => Ok(bytes),
    };
    if outcome.is_err() {
        _ = child.kill();
    }
    let status = child.wait().map_err(Failure::CannotStart)?;
    match outcome? {
        bytes if status.success() => Ok(bytes),
        _ => Err(Failure::Refused(String::from_utf8_lossy(&stderr.recv().unwrap_or_default()).into_owned())),
    }
}

fn drain(pipe: Option<impl Read + Send + 'static>) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        _ = pipe.map(|pipe| pipe.take(MOST_BYTES + 1).read_to_end(&mut bytes));
        _ = sender.send(bytes);
    });
    receiver
}
