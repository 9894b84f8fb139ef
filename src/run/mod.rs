//! The work of each command, and what they share: `load` reads, `output` writes, `schedule` spreads work over threads,
//! and `watch` repeats it.

pub(crate) mod admit;
pub(crate) mod apply;
pub(crate) mod cel;
pub(crate) mod compare;
pub(crate) mod create;
pub(crate) mod fix;
pub(crate) mod init;
pub(crate) mod jp;
pub(crate) mod lint;
pub(crate) mod load;
pub(crate) mod lsp;
pub(crate) mod migrate;
pub(crate) mod output;
pub(crate) mod render;
mod schedule;
mod silence;
pub(crate) mod status;
pub(crate) mod test;
pub(crate) mod watch;

pub(crate) use load::{IgnoreRules, Loader, is_url};
pub(crate) use output::console::Console;
pub(crate) use schedule::{Threads, on_big_stack};
