//! "Convert to CEL": what `migrate` makes of one policy and of its exceptions, in their own files.

use std::path::Path;
use std::sync::Arc;

use super::file::{Action, File, REWRITE, is_json};
use crate::cluster::Snapshot;
use crate::editor::fixes;
use crate::engine::DEFAULT_NAMESPACE;
use crate::kube::Resource;
use crate::migrate::{self, Bench};
use crate::plan::CompiledPolicy;
use crate::policy::model::{AtSite, Model, Sited, Spec};
use crate::policy::{PolicyInfo, is_exception, is_policy};
use crate::run::load::{self, exceptions};
use crate::run::output::destination::real;
use crate::yaml;

const MOST_PROOFS: usize = 8;

/// A proof takes a while, so unless it `is_asked_for`, only the head of a policy offers it.
pub(super) fn offer(file: &File<'_>, is_asked_for: bool, found: &mut Vec<Action>) {
    for document in file
        .documents
        .iter()
        .filter(|document| file.touches(document) && document.text.contains("Policy"))
        .take(MOST_PROOFS)
    {
        let objects = load::objects(document, false).resources;
        let [policy] = objects.as_slice() else { continue };
        if !is_policy(&policy.value) || !policy.origin.items.is_empty() || is_json(&file.view.buffer.path) {
            continue;
        }
        let model = Model::decode(&policy.value).0;
        let place = |node: &dyn AtSite| yaml::locate(&policy.origin, &node.path()).key;
        let is_on_head =
            *file.lines.start() <= place(&model.object.spec).line || file.selects(&place(&model.object.kind));
        if matches!(model.spec, Spec::Classic(_) | Spec::Cleanup(_)) && (is_asked_for || is_on_head) {
            let refused = |reason| Action::new(REWRITE, format!("Cannot convert to CEL: {reason}"), Vec::new());
            found.push(convert(file, policy).unwrap_or_else(refused));
        }
    }
}

/// Those that may name `policy`.
fn exceptions_near(file: &File<'_>, policy: &PolicyInfo) -> Vec<Arc<PolicyInfo>> {
    let objects = file
        .view
        .project
        .all_files()
        .filter(|file| file.mentions(exceptions::KIND))
        .flat_map(|file| file.search(&policy.name));
    objects.filter(|object| is_exception(&object.value)).map(|object| PolicyInfo::decode(&object).0).collect()
}

fn convert(file: &File<'_>, policy: &Resource) -> Result<Action, String> {
    let old = CompiledPolicy::compile(policy).map_err(|_| "the policy has errors")?;
    let cluster = Snapshot::new(Vec::new(), &|_| Vec::new(), DEFAULT_NAMESPACE.into());
    let (exceptions, now) = (&exceptions_near(file, &old.info), jiff::Timestamp::now());
    let bench = Bench { resources: &[], examples: &[], cluster: &cluster, exceptions, keeps_foreign: false, now };
    let proof = migrate::prove(&old, &bench);
    let (migration, mut notes) = (&proof.migration, Vec::new());
    if migration.policies.is_empty() {
        return Err(migration.refusals.first().map_or("it has no rule", |(_, refusal)| &refusal.reason).into());
    }
    notes
        .extend(migration.refusals.iter().map(|(rule, refusal)| format!("`{rule}` stays classic: {}", refusal.reason)));
    notes.extend(
        proof
            .idle
            .iter()
            .map(|rule| format!("`{}` is not proven", if rule.is_empty() { &old.info.name } else { rule })),
    );
    let text = fixes::converted(&old.info, migration).ok_or("the refused rules cannot be kept in place")?;
    let mut rewrites = vec![file.with(&[(&policy.origin.document, text)])];
    for exception in exceptions {
        let refused = |reason: &str| format!("exception `{}` would be lost, since {reason}", exception.name);
        let new =
            migrate::convert_exception(exception, &[(&old.info, migration)]).map_err(|why| refused(&why.reason))?;
        if new.is_empty() {
            continue;
        }
        let path = real(Path::new(&*exception.origin.document.file));
        let begun = rewrites.iter().position(|rewrite| rewrite.path == path).map(|index| rewrites.remove(index));
        let rewrite = begun.or_else(|| file.other(&path)).and_then(|rewrite| rewrite.appending(&new));
        rewrites.push(rewrite.ok_or_else(|| refused("its file takes no more documents"))?);
    }
    let notes = if notes.is_empty() { String::new() } else { format!(" ({})", notes.join("; ")) };
    Ok(Action::new(REWRITE, format!("Convert to CEL{notes}"), rewrites))
}
