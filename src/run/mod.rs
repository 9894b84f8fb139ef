//! Files, scheduling, and the work of each command.
