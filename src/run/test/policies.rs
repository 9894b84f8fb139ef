//! Compiles each policy file once, however many tests name it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

use crate::kube::Identity;
use crate::plan::CompiledPolicy;
use crate::policy;
use crate::run::load::compile::{self, Policies};
use crate::run::load::{Loader, cluster_state};
use crate::source::Diagnostic;
use crate::value::Str;

/// By the cleaned path of a file or folder.
#[derive(Default)]
pub(super) struct PolicyCache(Mutex<FxHashMap<PathBuf, Arc<OnceLock<Arc<Loaded>>>>>);

pub(super) struct Loaded {
    pub(super) policies: Policies,
    pub(super) refused: Vec<Refusal>,
}

/// A policy that a cluster would not accept.
#[derive(Clone)]
pub(super) struct Refusal {
    pub(super) name: Str,
    pub(super) cause: String,
}

impl PolicyCache {
    pub(super) fn load(&self, path: &Path, loader: &Loader) -> Arc<Loaded> {
        let slot = self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(path.to_owned()).or_default().clone();
        slot.get_or_init(|| Arc::new(read(&[path.to_owned()], loader))).clone()
    }
}

fn read(paths: &[PathBuf], loader: &Loader) -> Loaded {
    let mut policies = compile::policies(paths, loader);
    if !policies.exceptions.is_empty() {
        policies.problems.retain(|problem| problem.code != "no-policy");
    }
    let has_errors = policies.problems.iter().any(Diagnostic::is_error);
    Loaded { policies, refused: if has_errors { refusals(paths, loader) } else { Vec::new() } }
}

fn refusals(paths: &[PathBuf], loader: &Loader) -> Vec<Refusal> {
    let (objects, _) = cluster_state::load(paths, loader);
    let policies =
        objects.iter().filter(|object| policy::is_policy(&object.value) && !policy::is_exception(&object.value));
    let refused = policies.filter_map(|policy| {
        let cause = CompiledPolicy::compile(policy).err()?.into_iter().next()?.message;
        Some(Refusal { name: Identity::of(&policy.value).name, cause })
    });
    refused.collect()
}
