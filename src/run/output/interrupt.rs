//! Holds Ctrl-C and SIGTERM back for the moment in which a temporary file has a name.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[derive(Default)]
struct Signals {
    may_end_the_run: Arc<AtomicBool>,
    /// The last one that came, or 0.
    pending: Arc<AtomicUsize>,
}

/// Set up by the first write, so that other runs pay nothing.
static SIGNALS: LazyLock<Mutex<Signals>> = LazyLock::new(|| {
    let signals = Signals::default();
    for signal in [SIGINT, SIGTERM] {
        // These fail only for a signal that cannot be caught.
        let _ = flag::register_usize(signal, signals.pending.clone(), signal as usize);
        let _ = flag::register_conditional_default(signal, signals.may_end_the_run.clone());
    }
    Mutex::new(signals)
});

/// A signal that comes during `work` ends the process as soon as that is done.
pub(super) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let signals = SIGNALS.lock().unwrap_or_else(PoisonError::into_inner);
    signals.may_end_the_run.store(false, Ordering::SeqCst);
    let done = work();
    signals.may_end_the_run.store(true, Ordering::SeqCst);
    if let Ok(signal @ 1..) = signals.pending.load(Ordering::SeqCst).try_into() {
        let _ = low_level::emulate_default_handler(signal);
    }
    done
}
