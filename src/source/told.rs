//! Keeps a fault from being told twice, when several tests, targets or sides share the file that has it.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Diagnostic;

#[derive(Default)]
pub(crate) struct Told(FxHashSet<Said>);

#[derive(PartialEq, Eq, Hash)]
struct Said {
    message: String,
    help: Option<String>,
    file: Option<Arc<str>>,
    position: Option<(usize, usize)>,
}

impl Told {
    /// Those of `problems` that have not been told, which now count as told.
    pub(crate) fn news(&mut self, problems: &[Diagnostic]) -> Vec<Diagnostic> {
        let is_new = |Diagnostic { message, help, file, place, .. }: &&Diagnostic| {
            let position = place.as_ref().map(|place| (place.line, place.column));
            self.0.insert(Said { message: message.clone(), help: help.clone(), file: file.clone(), position })
        };
        problems.iter().filter(is_new).cloned().collect()
    }
}
