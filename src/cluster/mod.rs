//! The fake dynamic client: a shared snapshot, and an overlay for each trigger's writes.
