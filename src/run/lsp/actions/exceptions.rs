//! "Add an exception": the one that `--generate-exceptions` makes, in a place that `apply` takes it from.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::Value as Json;

use super::MOST_OFFERS;
use super::file::{Action, File, QUICK_FIX, Rewrite};
use crate::kube::Identity;
use crate::report::{Checked, GeneratedExceptions, Syntax};
use crate::run::load::config::each;
use crate::run::load::{exceptions, has_manifest_extension};
use crate::run::lsp::analysis::Shown;
use crate::run::lsp::project::shown;
use crate::run::output::destination::real;
use crate::source::Document;
use crate::value::{self, Value};
use crate::yaml::{self, Change};

const FOLDER: &str = "exceptions";
/// With its extension, a file's name stays within what every file system takes.
const LONGEST_NAME: usize = 120;

pub(super) fn quick_fixes(file: &File<'_>, found: &mut Vec<Action>) {
    let violations = file.view.buffer.analysis.violations.iter();
    let waivable =
        violations.filter(|it| file.selects(&it.place) && GeneratedExceptions::exist_for(&it.violation.rule));
    for own in waivable.take(MOST_OFFERS) {
        let Some(exception) = exception(file, own) else { continue };
        let id = &own.violation.id;
        let action = match placed(file, own, &exception) {
            Some(rewrites) => {
                let names: Vec<_> = rewrites.iter().map(|it| shown(&it.path).display().to_string()).collect();
                Action::new(QUICK_FIX, format!("Add an exception to `{id}` (in {})", names.join(" and ")), rewrites)
            }
            None => {
                let title =
                    format!("Cannot add an exception to `{id}`: name a YAML file in the configuration's `exceptions`");
                Action::new(QUICK_FIX, title, Vec::new())
            }
        };
        found.push(Action { answers: Some(file.view.of_violation(own)), ..action });
    }
}

fn exception(file: &File<'_>, Shown { violation, cluster, .. }: &Shown) -> Option<Value> {
    let (project, resource) = (file.view.project, &violation.resource);
    let known = file.view.buffer.analysis.outcomes.iter().find(|(own, _)| own.value == resource.value);
    let judged = known.is_none().then(|| project.judge(*cluster, std::slice::from_ref(resource)).outcomes);
    let (_, outcome) = known.or_else(|| judged.as_ref()?.first())?;
    let result = outcome.results.iter().find(|result| Arc::ptr_eq(&result.rule, &violation.rule))?;
    // One that is kept in a repository would come back after its time to live.
    let maker = GeneratedExceptions {
        syntax: Syntax::Yaml,
        ttl: 0,
        namespace: project.setup.options.exceptions.only_namespace.clone(),
    };
    Some(maker.exception(result, &Checked { resource, outcome, annotation_patch: &[], chain: "" }))
}

/// The exception in the first place that can take it, with the change to the configuration that this needs.
fn placed(file: &File<'_>, own: &Shown, exception: &Value) -> Option<Vec<Rewrite>> {
    let project = file.view.project;
    let sources = &project.setup.options.exceptions;
    let operations =
        file.view.capabilities.pointer("/workspace/workspaceEdit/resourceOperations").and_then(Json::as_array);
    let can_create = operations.is_some_and(|all| all.iter().any(|operation| operation == "create"));
    let add = |path: &Path| {
        let is_there = path.exists() || file.view.buffer_at(path).is_some();
        let rewrite = if is_there { file.other(path)? } else { can_create.then(|| Rewrite::of_new(path))? };
        rewrite.appending(std::slice::from_ref(exception))
    };
    let name = Identity::of(exception).name;
    // A name ends in what makes it unique.
    let name = format!(
        "{}.yaml",
        name.split_at(name.ceil_char_boundary(name.len().saturating_sub(LONGEST_NAME))).1.trim_start_matches('-')
    );
    let in_named = |path: &PathBuf| {
        let is_folder = path.is_dir() || !(path.exists() || has_manifest_extension(path));
        add(&if is_folder { real(path).join(&name) } else { real(path) })
    };
    let holds_exceptions = |path: &&PathBuf| {
        project.files.get(*path).is_some_and(|file| file.mentions(exceptions::KIND) || !file.mentions("kind"))
    };
    let in_found = || project.exception_files.iter().filter(holds_exceptions).find_map(|path| add(path));
    let in_own_folder = || add(&project.home.folder.join(FOLDER).join(&name));
    let is_among_policies =
        |path: &PathBuf| project.policy_files.contains(path) && !(project.finds_policies && project.is_of_test(path));
    let among_policies = |path: &PathBuf| is_among_policies(path).then(|| add(path))?;
    let with_policy = || among_policies(&real(own.violation.rule.policy.origin.document.file.as_ref().as_ref()));
    let manifest = own.cluster.is_none().then_some(&file.view.buffer.path);
    let as_configured = (sources.paths.iter().find_map(in_named).or_else(in_found))
        .or_else(|| (sources.within_policies && project.finds_policies).then(in_own_folder)?)
        .or_else(|| sources.within_policies.then(|| with_policy().or_else(|| among_policies(manifest?)))?)
        .or_else(|| add(manifest.filter(|_| sources.within_resources)?));
    if let Some(rewrite) = as_configured {
        return Some(vec![rewrite]);
    }
    let mut config = file.other(&real(project.home.config.as_ref()?))?;
    let document = Document::whole("", config.new);
    let (rewrite, keys, value): (_, &[&str], _) = match in_own_folder() {
        Some(rewrite) => {
            let written = yaml::parse(&document).ok()?;
            let others = each(written.field("exceptions")).iter().filter(|path| path.text() != FOLDER);
            (rewrite, &["exceptions"], others.cloned().chain([FOLDER.into()]).collect())
        }
        None => (with_policy()?, &["flags", "apply", "exceptions-within-policies"], true.into()),
    };
    config.new = yaml::change(&document, &[Change::Set(value::Path::of_keys(keys), value)]).ok()?;
    Some(vec![rewrite, config])
}
