//! Compiles the policies under some paths, and tells a misspelt one from the other documents that lie there.

use std::path::PathBuf;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::kube::{Identity, Resource};
use crate::plan::CompiledPolicy;
use crate::policy::{self, PolicyInfo, is_exception};
use crate::run::load::{self, Input, Loader, Sought, inputs_noting_gaps, internal_error, place_of};
use crate::run::schedule::{Threads, contain};
use crate::source::{Diagnostic, Document};

const POLICY_GROUPS: [&str; 2] = ["kyverno.io", "policies.kyverno.io"];
/// The kinds of those groups that are no policy.
const OTHER_KINDS: [&str; 2] = ["GlobalContextEntry", "UpdateRequest"];

#[derive(Clone, Default)]
pub(crate) struct Policies {
    /// In input order.
    pub(crate) compiled: Vec<CompiledPolicy>,
    /// The exceptions that lie among them.
    pub(crate) exceptions: Vec<Resource>,
    pub(crate) problems: Vec<Diagnostic>,
    /// How many documents in folders were no policy.
    pub(crate) skipped: usize,
}

/// Compiles every policy under `paths`. One that is refused hides no other.
pub(crate) fn policies(paths: &[PathBuf], loader: &Loader) -> Policies {
    policies_by(paths, loader, policies_of)
}

/// As `policies`, with a stand-in for `policies_of`.
pub(crate) fn policies_by(paths: &[PathBuf], loader: &Loader, compile: impl Fn(Input) -> Policies + Sync) -> Policies {
    let discovered = loader.seek(Sought::Policy, paths);
    let mut all = Policies { problems: discovered.problems, ..Policies::default() };
    loader.threads.in_order(inputs_noting_gaps(&discovered.files), compile, |some| {
        all.compiled.extend(some.compiled);
        all.exceptions.extend(some.exceptions);
        all.problems.extend(some.problems);
        all.skipped += some.skipped;
    });
    if all.compiled.is_empty() && !all.problems.iter().any(Diagnostic::is_error) {
        let names: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
        let problem = Diagnostic::error("no-policy", format!("no policy found in {}", names.join(", ")));
        all.problems.push(problem.with_help("folders are searched for `.yaml`, `.yml` and `.json` files"));
    }
    all.problems.extend(shared_names(&all.compiled, loader.threads));
    all
}

/// Compiles the policies among a cluster's `objects`, less the copies of those that are `given` for every cluster.
pub(crate) fn among_resources(objects: &[Resource], given: &[CompiledPolicy]) -> Policies {
    let mut found = Policies::default();
    for object in objects.iter().filter(|object| policy::is_policy(&object.value) && !is_exception(&object.value)) {
        let compiled = contain(|| CompiledPolicy::compile(&as_deployed(object)));
        match compiled.unwrap_or_else(|cause| Err(vec![internal_error(&object.origin.document, &cause)])) {
            Ok(policy) => {
                let (own, mut others) = (&policy.info, given.iter().chain(&found.compiled).map(|other| &other.info));
                match others.find(|other| (&other.kind, &other.key) == (&own.kind, &own.key)) {
                    Some(other) if *other.model.object.spec == *own.model.object.spec => continue,
                    Some(other) => found.problems.push(shared_name(other, own)),
                    None => {}
                }
                found.compiled.push(policy);
            }
            Err(problems) => found.problems.extend(problems),
        }
    }
    found
}

/// Kustomize gives its namespace to every kind that it does not know, and the API server drops it from a `ClusterPolicy`.
fn as_deployed(policy: &Resource) -> Resource {
    let mut policy = policy.clone();
    if policy.value.field("kind").text().starts_with("Cluster") {
        let metadata = policy.value.as_map_mut().and_then(|object| object.get_mut("metadata")?.as_map_mut());
        metadata.and_then(|metadata| metadata.remove("namespace"));
    }
    policy
}

pub(crate) fn policies_of(Input { document, named }: Input) -> Policies {
    let refused = |problem| Policies { problems: vec![problem], ..Policies::default() };
    match document {
        Ok(document) => {
            contain(|| compile(&document, named)).unwrap_or_else(|cause| refused(internal_error(&document, &cause)))
        }
        Err(problem) => refused(problem),
    }
}

fn compile(document: &Arc<Document>, named: bool) -> Policies {
    let objects = load::objects(document, named);
    let mut found = Policies { problems: objects.problems, skipped: objects.skipped, ..Policies::default() };
    for object in &objects.resources {
        if is_exception(&object.value) {
            found.exceptions.push(object.clone());
        } else if policy::is_policy(&object.value) {
            match CompiledPolicy::compile(object) {
                Ok(policy) => found.compiled.push(policy),
                Err(problems) => found.problems.extend(problems),
            }
        } else if let Some(problem) = not_a_policy(object, named) {
            found.problems.push(problem);
        } else {
            found.skipped += 1;
        }
    }
    found
}

/// Policy folders also hold tests and their resources. Those are passed over, but a near miss of a policy is not.
pub(crate) fn not_a_policy(object: &Resource, named: bool) -> Option<Diagnostic> {
    let identity = Identity::of(&object.value);
    let help = if is_meant_as_policy(&identity) {
        "check the spelling of both, as in `apiVersion: kyverno.io/v1` and `kind: ClusterPolicy`"
    } else if named {
        "pass resources with `--resource`"
    } else {
        return None;
    };
    let message = format!("`{}` of `{}` is not a kind of policy", identity.kind, identity.api_version);
    Some(Diagnostic::error("not-a-policy", message).at(place_of(&object.origin, &["kind"])).with_help(help))
}

fn is_meant_as_policy(identity: &Identity) -> bool {
    let near = |text: &str, wanted: &[&str]| wanted.iter().any(|name| strsim::damerau_levenshtein(text, name) <= 2);
    // Without a version, the group stands alone.
    let group = identity.api_version.split('/').next().unwrap_or_default();
    let kind = identity.kind.as_str();
    (near(group, &POLICY_GROUPS) && !OTHER_KINDS.contains(&kind))
        || (!group.contains('.') && near(kind, &["ClusterPolicy"]))
        || near(kind, &["ValidatingAdmissionPolicy", "MutatingAdmissionPolicy"])
}

fn shared_names(policies: &[CompiledPolicy], threads: Threads) -> Vec<Diagnostic> {
    let mut firsts = FxHashMap::default();
    let repeats = policies.iter().map(|policy| &policy.info).filter_map(|info| {
        let first = *firsts.entry((&info.kind, &info.key)).or_insert(info);
        (!Arc::ptr_eq(first, info)).then_some((first, info))
    });
    let mut notices = Vec::new();
    threads.in_order(repeats, |(first, info)| shared_name(first, info), |notice| notices.push(notice));
    notices
}

fn shared_name(first: &PolicyInfo, repeat: &PolicyInfo) -> Diagnostic {
    let name_place = |info: &PolicyInfo| place_of(&info.origin, &["metadata", "name"]);
    Diagnostic::notice("shared-name", format!("another {} is named `{}`; both run", repeat.kind, repeat.key))
        .at(name_place(repeat))
        .with_help(format!("a cluster keeps only one: rename this or {}", name_place(first)))
}
