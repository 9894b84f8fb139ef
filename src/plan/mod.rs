//! Policies compiled into rules that are ready to run.
