//! Starts a renderer, within limits on its time, its output and the number that run at once.

use std::io::{self, Read};
use std::num::NonZeroUsize;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Condvar, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::run::Threads;
use crate::run::output::interrupt;

const LIMITS: Limits = Limits { time: Duration::from_secs(120), bytes: 256 << 20, lingering: Duration::from_secs(2) };
/// How much of stderr is kept for the message.
const MOST_SAID: usize = 16 << 10;
/// How often a silent renderer is looked at.
const TICK: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
struct Limits {
    time: Duration,
    /// Of stdout and stderr together.
    bytes: usize,
    /// How long its output may stay open after it has ended.
    lingering: Duration,
}

#[derive(Debug)]
pub(super) enum Failure {
    NotInstalled,
    CannotStart(io::Error),
    TooSlow,
    TooLarge,
    /// A process that it left behind could still have added to its output.
    Unfinished,
    Interrupted,
    /// What it wrote to stderr.
    Refused(String),
}

impl Failure {
    /// Of the diagnostic for it.
    pub(super) fn code(&self) -> &'static str {
        if matches!(self, Self::NotInstalled) { super::MISSING_RENDERER } else { "render-failed" }
    }

    pub(super) fn describe(&self, tool: &str) -> String {
        match self {
            Self::NotInstalled => format!("`{tool}` is not on the PATH"),
            Self::CannotStart(cause) => format!("cannot start `{tool}`: {cause}"),
            Self::TooSlow => format!("`{tool}` took longer than the limit of {} seconds", LIMITS.time.as_secs()),
            Self::TooLarge => format!("`{tool}` wrote more than the limit of {} MiB", LIMITS.bytes >> 20),
            Self::Unfinished => format!("`{tool}` ended, but left a process that kept its output open"),
            Self::Interrupted => format!("`{tool}` was interrupted"),
            Self::Refused(said) => format!("`{tool}` failed: {}", said.trim()),
        }
    }
}

/// Gives the command's stdout. It waits while as many renderers run as there are `threads`.
pub(super) fn run(command: &mut Command, threads: Threads) -> Result<Vec<u8>, Failure> {
    static RUNNING: Turns = Turns::new();
    let _turn = RUNNING.take(threads.0.or_else(|| thread::available_parallelism().ok()).unwrap_or(NonZeroUsize::MIN));
    // The terminal's Ctrl-C does not reach a group of its own, so we must live to end it.
    interrupt::deferred(|| run_within(command, LIMITS))
}

fn run_within(command: &mut Command, limits: Limits) -> Result<Vec<u8>, Failure> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    let spawned = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut group = Group(spawned.map_err(|cause| match cause.kind() {
        io::ErrorKind::NotFound => Failure::NotInstalled,
        _ => Failure::CannotStart(cause),
    })?);
    let (sender, events) = mpsc::sync_channel(16);
    forward(group.0.stdout.take(), Pipe::Out, sender.clone()).map_err(Failure::CannotStart)?;
    forward(group.0.stderr.take(), Pipe::Error, sender).map_err(Failure::CannotStart)?;
    collect(&mut group.0, &events, limits)
}

#[derive(Clone, Copy)]
enum Pipe {
    Out,
    Error,
}

/// What was read from a pipe. Nothing is its end.
type Event = (Pipe, io::Result<Vec<u8>>);

fn forward(reader: Option<impl Read + Send + 'static>, pipe: Pipe, sender: SyncSender<Event>) -> io::Result<()> {
    let mut reader = reader.ok_or(io::ErrorKind::BrokenPipe)?;
    let work = move || {
        let mut buffer = vec![0; 64 << 10];
        loop {
            let read = reader.read(&mut buffer).map(|length| buffer.split_at(length).0.to_vec());
            if read.as_ref().is_err_and(|cause| cause.kind() == io::ErrorKind::Interrupted) {
                continue;
            }
            let is_last = read.as_ref().map_or(true, Vec::is_empty);
            if sender.send((pipe, read)).is_err() || is_last {
                break;
            }
        }
    };
    thread::Builder::new().spawn(work).map(drop)
}

fn collect(child: &mut Child, events: &Receiver<Event>, limits: Limits) -> Result<Vec<u8>, Failure> {
    let (started, mut pause) = (Instant::now(), Duration::from_micros(50));
    let (mut out, mut said, mut written) = (Vec::new(), Vec::new(), 0);
    let (mut is_out_closed, mut is_error_closed, mut ended) = (false, false, None);
    loop {
        match events.recv_timeout(TICK) {
            Ok((pipe, read)) => {
                let bytes = read.map_err(Failure::CannotStart)?;
                written += bytes.len();
                match pipe {
                    Pipe::Out if bytes.is_empty() => is_out_closed = true,
                    Pipe::Error if bytes.is_empty() => is_error_closed = true,
                    Pipe::Out => out.extend(bytes),
                    Pipe::Error => said.extend(bytes.into_iter().take(MOST_SAID - said.len())),
                }
            }
            Err(RecvTimeoutError::Timeout) => {}
            // A process closes its pipes a moment before it can be waited for.
            Err(RecvTimeoutError::Disconnected) => {
                thread::sleep(pause);
                pause = TICK.min(pause * 2);
            }
        }
        if written > limits.bytes {
            return Err(Failure::TooLarge);
        } else if interrupt::is_pending() {
            return Err(Failure::Interrupted);
        } else if started.elapsed() > limits.time {
            return Err(Failure::TooSlow);
        }
        let Some(status) = child.try_wait().map_err(Failure::CannotStart)? else { continue };
        let is_overdue = ended.get_or_insert_with(Instant::now).elapsed() > limits.lingering;
        match status.success() {
            true if is_out_closed => return Ok(out),
            true if is_overdue => return Err(Failure::Unfinished),
            false if is_error_closed || is_overdue => {
                let said = if said.is_empty() { status.to_string() } else { String::from_utf8_lossy(&said).into() };
                return Err(Failure::Refused(said));
            }
            _ => {}
        }
    }
}

/// A process and those that it has started. All are ended when it is dropped.
struct Group(Child);

impl Drop for Group {
    fn drop(&mut self) {
        #[cfg(unix)]
        {
            use rustix::process::{Pid, Signal, kill_process_group};
            _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        }
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

/// Counts the renderers that run. Targets are rendered in parallel, and so may be the parts of each.
struct Turns {
    taken: Mutex<usize>,
    freed: Condvar,
}

struct Turn<'a>(&'a Turns);

impl Turns {
    const fn new() -> Self {
        Self { taken: Mutex::new(0), freed: Condvar::new() }
    }

    fn take(&self, most: NonZeroUsize) -> Turn<'_> {
        let taken = self.taken.lock().unwrap_or_else(PoisonError::into_inner);
        *self.freed.wait_while(taken, |taken| *taken >= most.get()).unwrap_or_else(PoisonError::into_inner) += 1;
        Turn(self)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        *self.0.taken.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
        self.0.freed.notify_all();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    const SMALL: Limits = Limits { bytes: 1 << 20, lingering: Duration::from_millis(100), ..LIMITS };

    fn shell(script: &str, limits: Limits) -> Result<Vec<u8>, Failure> {
        run_within(Command::new("sh").args(["-c", script]), limits)
    }

    #[test]
    fn gives_stdout_or_else_what_was_said() {
        assert_eq!(shell("echo out; echo warning >&2", LIMITS).unwrap(), b"out\n");
        assert_eq!(shell("echo out; echo why >&2; exit 3", LIMITS).unwrap_err().describe("x"), "`x` failed: why");
        assert_eq!(shell("exit 3", LIMITS).unwrap_err().describe("x"), "`x` failed: exit status: 3");
    }

    #[test]
    fn a_child_that_closes_its_pipes_still_runs_out_of_time() {
        let limits = Limits { time: Duration::from_millis(100), ..SMALL };
        assert!(matches!(shell("exec >&- 2>&-; sleep 600", limits), Err(Failure::TooSlow)));
    }

    #[test]
    fn a_flood_on_either_pipe_is_cut_off() {
        assert!(matches!(shell("yes", SMALL), Err(Failure::TooLarge)));
        assert!(matches!(shell("yes >&2", SMALL), Err(Failure::TooLarge)));
    }

    #[test]
    fn a_grandchild_is_not_waited_for() {
        assert!(matches!(shell("sleep 600 & echo out", SMALL), Err(Failure::Unfinished)));
        assert_eq!(shell("sleep 600 >&- & echo out", LIMITS).unwrap(), b"out\n");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_grandchild_is_ended() {
        let id = String::from_utf8(shell("sleep 600 >&- & echo $!", LIMITS).unwrap()).unwrap();
        let is_alive = || std::fs::read(format!("/proc/{}/cmdline", id.trim())).is_ok_and(|line| !line.is_empty());
        assert!((0..3000).any(|_| {
            thread::sleep(TICK);
            !is_alive()
        }));
    }

    #[test]
    fn no_more_run_at_once_than_there_are_turns() {
        let (turns, running) = (Turns::new(), AtomicUsize::new(0));
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| {
                    let _turn = turns.take(NonZeroUsize::new(2).unwrap());
                    assert!(running.fetch_add(1, Ordering::SeqCst) < 2);
                    thread::sleep(Duration::from_millis(2));
                    running.fetch_sub(1, Ordering::SeqCst);
                });
            }
        });
    }
}
