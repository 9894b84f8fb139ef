//! Watches the disk on a thread of its own, since not every client reports changes.

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::Duration;

use super::Event;
use crate::run::load::Wanted;
use crate::run::watch::{Events, Wake};

/// How soon the thread takes up new paths.
const PATIENCE: Duration = Duration::from_millis(200);

pub(super) struct Watched {
    pub(super) paths: Vec<PathBuf>,
    /// Those among them in which a file of any name counts.
    pub(super) rendered: Vec<PathBuf>,
}

pub(super) fn watch(server: Sender<Event>) -> Sender<Watched> {
    let (sender, orders) = mpsc::channel::<Watched>();
    // Without the thread, saves and the client's own reports are still followed.
    let _ = thread::Builder::new().spawn(move || {
        let (mut events, mut has_complained) = (Events::new(Wanted::ManifestsAndTests), false);
        let mut order = orders.recv().ok();
        loop {
            let has_changed = match order {
                // A new path may have changed before it was watched.
                Some(Watched { paths, rendered }) => {
                    events.take_all_in(&rendered);
                    events.follow(paths, None)
                }
                None => events.wait(PATIENCE).map(|wake| wake != Wake::Timeout),
            };
            let event = match has_changed {
                Ok(has_changed) => has_changed.then_some(Event::DiskChanged),
                Err(problem) => (!std::mem::replace(&mut has_complained, true)).then_some(Event::Unwatchable(problem)),
            };
            if event.is_some_and(|event| server.send(event).is_err()) {
                return;
            }
            order = orders.try_iter().last();
        }
    });
    sender
}
