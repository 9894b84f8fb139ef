//! Files, scheduling, and the work of each command.

mod console;
mod input;
mod schedule;

pub(crate) use console::Console;
pub(crate) use schedule::big_stack_thread;
