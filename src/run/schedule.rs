//! Spreads work over threads, and hands the results back in order.

use std::collections::VecDeque;
use std::hint::black_box;
use std::iter::{Fuse, Peekable};
use std::num::NonZeroUsize;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Condvar, LazyLock, Mutex, MutexGuard, PoisonError};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};
use std::{fmt, io};

/// Address space only: a page costs memory once it is used.
const STACK_BYTES: usize = 64 << 20;
const HEAP_BYTES: usize = 16 << 20;
/// Enough items to make the locks cheap.
const BATCH_ITEMS: usize = 4;
/// The first items go one at a time, so that a short list of slow ones is shared out evenly.
const SINGLE_ITEMS: usize = 64;
/// How many batches each thread may be ahead of the slowest one. It bounds memory.
const WINDOW_PER_THREAD: usize = 32;
/// A stream may be about to end, and a second thread slows a small run. So it waits for this many items, or this long.
const WORTH_A_THREAD: (usize, Duration) = (32, Duration::from_millis(10));

/// A worker tries a lock this often, with as many pauses between. That lasts some tens of microseconds.
const SPINS: usize = 40;

/// When the first pool began.
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// A later worker starts cheaply, on the stack and the heap of an earlier one.
static HAS_HAD_WORKER: AtomicBool = AtomicBool::new(false);

/// Counting them reads several files, which a small run is spared.
static CORES: LazyLock<usize> = LazyLock::new(|| thread::available_parallelism().map_or(1, NonZeroUsize::get));

/// Under `ulimit -v`, threads may take a quarter of the address space, or they would leave none for the data.
/// Each takes its stack, and as much again for the C library's heap.
static AFFORDABLE_THREADS: LazyLock<usize> = LazyLock::new(|| {
    #[cfg(target_os = "linux")]
    if let Some(bytes) = rustix::process::getrlimit(rustix::process::Resource::As).current {
        return usize::try_from(bytes).unwrap_or(usize::MAX) / 4 / (2 * STACK_BYTES);
    }
    usize::MAX
});

/// Runs `work` with a stack that holds the deepest recursion that the input limits allow. The main thread's may not.
pub(crate) fn on_big_stack(work: fn() -> u8) -> io::Result<u8> {
    if has_grown_own_stack() {
        return Ok(work());
    }
    Ok(big_stack_thread().spawn(move || with_room(work))?.join().unwrap_or(1))
}

/// Linux lets the main thread's stack grow to a limit that is raised later, which spares a small run a thread.
#[cfg(target_os = "linux")]
fn has_grown_own_stack() -> bool {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let (limit, wanted) = (getrlimit(Resource::Stack), STACK_BYTES as u64);
    limit.current.is_none_or(|current| current >= wanted)
        || setrlimit(Resource::Stack, Rlimit { current: Some(wanted), ..limit }).is_ok()
}

#[cfg(not(target_os = "linux"))]
fn has_grown_own_stack() -> bool {
    false
}

/// The heap of a new thread grows a page at a time under glibc, each with a system call, unless it once held more.
/// The first block raises the size up to which blocks come from that heap. Neither is touched, so they cost no memory.
fn with_room<T>(work: impl FnOnce() -> T) -> T {
    [HEAP_BYTES + 1, HEAP_BYTES / 2].into_iter().for_each(|size| drop(black_box(Vec::<u8>::with_capacity(size))));
    work()
}

pub(super) fn big_stack_thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}

/// The most threads that a run may use. `None` stands for one per core.
#[derive(Clone, Copy)]
pub(crate) struct Threads(pub(crate) Option<NonZeroUsize>);

impl Threads {
    /// Calls `work` on each item in parallel, and `deliver` on each result in the order of the items.
    ///
    /// The caller's thread is the first worker, and others start only while items remain. No thread is set aside
    /// to read or to deliver: on a small machine, waking it would cost more than its work.
    pub(super) fn in_order<T: Send, R: Send>(
        self,
        items: impl Iterator<Item = T> + Send,
        work: impl Fn(T) -> R + Sync,
        deliver: impl FnMut(R) + Send,
    ) {
        let (work, deliver) = (&work, &Mutex::new(deliver));
        self.run(&mut items.map(|item| -> Job<'_> {
            Box::new(move || {
                let result = work(item);
                Box::new(move || lock(deliver)(result))
            })
        }));
    }

    /// It is not generic, so that the pool is compiled once and not for each caller.
    fn run<'a>(self, jobs: &mut (dyn Iterator<Item = Job<'a>> + Send)) {
        let is_listed = matches!(jobs.size_hint(), (least, Some(most)) if least == most);
        let pool = Pool {
            source: Mutex::new(Source { jobs: jobs.fuse().peekable(), taken: 0, running: 1, limit: self.0, is_listed }),
            sink: Mutex::new(Sink { waiting: VecDeque::new(), delivered: 0, sleepers: 0, abandoned: false }),
            advanced: Condvar::new(),
        };
        thread::scope(|scope| pool.serve(scope));
    }
}

/// Works on one item.
type Job<'a> = Box<dyn FnOnce() -> Delivery<'a> + Send + 'a>;
/// Hands on the result of a job.
type Delivery<'a> = Box<dyn FnOnce() + Send + 'a>;

/// The message of a panic.
#[derive(Debug)]
pub(crate) struct Panic(String);

impl fmt::Display for Panic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// Runs `work`, and catches its panic, so that one bad input cannot take the rest of the run with it.
pub(super) fn contain<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        Panic(text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("unknown cause").to_owned())
    })
}

struct Pool<'s, 'a> {
    source: Mutex<Source<'s, 'a>>,
    sink: Mutex<Sink<'a>>,
    advanced: Condvar,
}

struct Source<'s, 'a> {
    jobs: Peekable<Fuse<&'s mut (dyn Iterator<Item = Job<'a>> + Send)>>,
    taken: usize,
    running: usize,
    limit: Option<NonZeroUsize>,
    /// Whether the number of items is known.
    is_listed: bool,
}

struct Sink<'a> {
    /// The batches from the next to deliver on. Those that are finished wait for the earlier ones.
    waiting: VecDeque<Option<Vec<Delivery<'a>>>>,
    delivered: usize,
    /// How many workers wait because they are too far ahead. Waking none would still cost a system call.
    sleepers: usize,
    /// A worker has panicked, so its batch will never come.
    abandoned: bool,
}

impl Pool<'_, '_> {
    fn serve<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) {
        if let Err(payload) = catch_unwind(AssertUnwindSafe(|| while self.serve_batch(scope) {})) {
            lock(&self.sink).abandoned = true;
            self.advanced.notify_all();
            std::panic::resume_unwind(payload);
        }
    }

    /// Returns whether there may be more to do.
    fn serve_batch<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>) -> bool {
        let mut source = lock_soon(&self.source);
        let size = if source.taken < SINGLE_ITEMS { 1 } else { BATCH_ITEMS };
        let batch: Vec<_> = source.jobs.by_ref().take(size).collect();
        if batch.is_empty() {
            return false;
        }
        let number = source.taken;
        source.taken += 1;
        if source.wants_worker() {
            // If the system refuses a thread, those that run do the work.
            let _ = big_stack_thread().spawn_scoped(scope, move || with_room(|| self.serve(scope)));
        }
        let window = source.running * WINDOW_PER_THREAD;
        drop(source);

        let results = batch.into_iter().map(|job| job()).collect();

        let mut guard = lock_soon(&self.sink);
        let sink = &mut *guard;
        let place = number - sink.delivered;
        sink.waiting.resize_with(sink.waiting.len().max(place + 1), || None);
        if let Some(slot) = sink.waiting.get_mut(place) {
            *slot = Some(results);
        }
        while let Some(results) = sink.waiting.pop_front_if(|batch| batch.is_some()).flatten() {
            results.into_iter().for_each(|deliver| deliver());
            sink.delivered += 1;
        }
        if sink.sleepers > 0 {
            self.advanced.notify_all();
        }
        let too_far_ahead = |sink: &mut Sink<'_>| !sink.abandoned && number >= sink.delivered + window;
        sink.sleepers += 1;
        let mut sink = self.advanced.wait_while(guard, too_far_ahead).unwrap_or_else(PoisonError::into_inner);
        sink.sleepers -= 1;
        !sink.abandoned
    }
}

impl Source<'_, '_> {
    fn wants_worker(&mut self) -> bool {
        let is_worthwhile = self.is_listed
            || self.taken >= WORTH_A_THREAD.0
            || HAS_HAD_WORKER.load(Ordering::Relaxed)
            || STARTED.elapsed() >= WORTH_A_THREAD.1;
        let limit = || self.limit.map_or_else(|| *CORES, NonZeroUsize::get);
        let wanted =
            is_worthwhile && self.running < limit() && self.running < *AFFORDABLE_THREADS && self.jobs.peek().is_some();
        self.running += usize::from(wanted);
        if wanted {
            HAS_HAD_WORKER.store(true, Ordering::Relaxed);
        }
        wanted
    }
}

/// As `lock`, for one that is mostly held for one small read or write. Falling asleep would take longer than that.
fn lock_soon<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    let attempt = |_| mutex.try_lock().map_err(|_| (0..SPINS).for_each(|_| std::hint::spin_loop())).ok();
    (0..SPINS).find_map(attempt).unwrap_or_else(|| lock(mutex))
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::AtomicUsize;

    use super::*;

    #[test]
    fn results_keep_their_order_and_a_slow_item_holds_back_the_reading() {
        let (read, mut seen) = (AtomicUsize::new(0), Vec::new());
        let work = |item: usize| {
            if item == 0 {
                thread::sleep(Duration::from_millis(50));
                assert!(read.load(Ordering::Relaxed) <= 4 * (WINDOW_PER_THREAD + 2) * BATCH_ITEMS);
            }
            item
        };
        let items = (0..5000).inspect(|item| read.store(*item, Ordering::Relaxed));
        Threads(NonZeroUsize::new(4)).in_order(items, work, |item| seen.push(item));
        assert_eq!(seen, (0..5000).collect::<Vec<_>>());
    }

    #[test]
    fn a_panic_ends_the_run_instead_of_hanging_it() {
        let run = || Threads(NonZeroUsize::new(3)).in_order(0..100_000, |item| assert_ne!(item, 9), |()| ());
        assert!(contain(run).is_err());
        assert_eq!(contain::<()>(|| panic!("no {}", "luck")).unwrap_err().to_string(), "no luck");
    }
}
