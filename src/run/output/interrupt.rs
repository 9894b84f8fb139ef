//! Holds Ctrl-C and SIGTERM back while a temporary file has a name, or a renderer runs.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

#[derive(Default)]
struct Signals {
    may_end_the_run: Arc<AtomicBool>,
    /// The last one that came, or 0.
    pending: Arc<AtomicUsize>,
    /// How many threads are in `deferred`.
    deferring: usize,
}

/// Set up by the first use, so that other runs pay nothing.
static SIGNALS: LazyLock<Mutex<Signals>> = LazyLock::new(|| {
    let signals = Signals::default();
    for signal in [SIGINT, SIGTERM] {
        // These fail only for a signal that cannot be caught.
        let _ = flag::register_usize(signal, signals.pending.clone(), signal as usize);
        let _ = flag::register_conditional_default(signal, signals.may_end_the_run.clone());
    }
    Mutex::new(signals)
});

fn signals() -> MutexGuard<'static, Signals> {
    SIGNALS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A signal that comes during `work` ends the process as soon as all such work is done.
pub(crate) fn deferred<T>(work: impl FnOnce() -> T) -> T {
    let _deferral = Deferral::begin();
    work()
}

/// Whether a signal waits, so that long work should give up.
pub(crate) fn is_pending() -> bool {
    signals().pending.load(Ordering::SeqCst) != 0
}

struct Deferral;

impl Deferral {
    fn begin() -> Self {
        let mut signals = signals();
        signals.deferring += 1;
        signals.may_end_the_run.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut signals = signals();
        signals.deferring -= 1;
        if signals.deferring == 0 {
            signals.may_end_the_run.store(true, Ordering::SeqCst);
            if let Ok(signal @ 1..) = signals.pending.load(Ordering::SeqCst).try_into() {
                let _ = low_level::emulate_default_handler(signal);
            }
        }
    }
}
