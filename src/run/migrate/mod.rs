//! The `migrate` command.

use std::path::{Path, PathBuf};

use super::load::compile;
use super::{Console, Loader};
use crate::source::Diagnostic;
use crate::{migrate, yaml};

pub(crate) fn run(paths: &[PathBuf], output: &Path, loader: &Loader, console: &mut Console) {
    let policies = compile::policies(paths, loader);
    console.diagnose_all(&policies.problems);
    for policy in policies.compiled.iter().map(|policy| &policy.info) {
        let migration = migrate::convert(policy);
        for (rule, refusal) in migration.refusals {
            let problem = Diagnostic::error(
                "not-converted",
                format!("`{}/{rule}` is not converted: {}", policy.name, refusal.reason),
            );
            console.diagnose(&problem.at(yaml::locate(&policy.origin, &refusal.path.unwrap_or_default()).key));
        }
        let mut text = String::new();
        for new in &migration.policies {
            text.push_str(if text.is_empty() { "" } else { "---\n" });
            yaml::emit(&new.document, &mut text);
        }
        let file = output.join(format!("{}.yaml", policy.name));
        if !text.is_empty()
            && let Err(cause) = std::fs::create_dir_all(output).and_then(|()| std::fs::write(file, text))
        {
            console.diagnose(&Diagnostic::error("unwritable", cause.to_string()));
        }
    }
}
