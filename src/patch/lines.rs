//! The difference between two texts, by line.

use similar::DiffOp;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// Myers' algorithm is called by name, since `similar::capture_diff` would compile all of the crate's others too.
pub(crate) fn line_changes(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    if old.is_empty() && !new.is_empty() {
        return vec![DiffOp::Insert { old_index: 0, new_index: 0, new_len: new.len() }];
    }
    if let ([only], [_, ..]) = (old, new)
        && !new.contains(only)
    {
        return vec![DiffOp::Replace { old_index: 0, old_len: 1, new_index: 0, new_len: new.len() }];
    }
    let mut changes = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff(&mut changes, old, 0..old.len(), new, 0..new.len());
    changes.into_inner().into_inner().into_ops()
}
