//! Spreads work over threads, and hands the results back in order.

use std::thread;

/// Address space only: a page costs memory once it is used.
const STACK_BYTES: usize = 64 << 20;

/// A thread whose stack holds the deepest recursion that the input limits allow.
pub(crate) fn big_stack_thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_BYTES)
}
