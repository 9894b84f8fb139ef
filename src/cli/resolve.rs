//! Resolves the flags that `apply` and `compare` have in common.

use std::env;
use std::num::NonZeroUsize;

use crate::run::Threads;

pub(super) fn threads(limit: Option<NonZeroUsize>) -> Threads {
    Threads(limit.or_else(|| env::var("RAYON_NUM_THREADS").ok()?.parse().ok()))
}
