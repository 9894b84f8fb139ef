//! Lists the resources of a folder that has no kustomization, as Flux does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::run::render::gitops::{Entry, Repository, Yield, has_kustomization, walk};

/// What Flux leaves out of a source that has no patterns of its own, as far as it can hold YAML.
const DEFAULT_PATTERNS: &str = ".github/\n.circleci/\n.travis.yml\n.gitlab-ci.yml\nappveyor.yml\n.drone.yml\n\
                                cloudbuild.yaml\ncodeship-services.yml\ncodeship-steps.yml\n.goreleaser.yml\n\
                                .sops.yaml\n.flux.yaml";

/// The YAML files, and the folders that have a kustomization. `patterns` is the `ignore` of the source.
pub(super) fn resources(folder: &Path, patterns: &str, repository: &Repository, found: &mut Yield) -> Vec<PathBuf> {
    let root = repository.absolute(&repository.root());
    let has_patterns = !patterns.is_empty() || root.join(".sourceignore").is_file();
    let strongest = compile(&root, if has_patterns { patterns } else { DEFAULT_PATTERNS });
    let mut files = BTreeMap::new();
    let mut is_ignored = |path: &Path, is_folder: bool| {
        let path = repository.absolute(path);
        let mut verdict = strongest.matched_path_or_any_parents(&path, is_folder).map(|_| ());
        for above in path.ancestors().skip(1).take_while(|above| above.starts_with(&root)) {
            let file = files.entry(above.join(".sourceignore")).or_insert_with_key(|file: &PathBuf| {
                let is_readable = file.is_file() && !repository.leads_outside(file);
                if is_readable { Gitignore::new(file).0 } else { compile(above, "") }
            });
            verdict = verdict.or(file.matched_path_or_any_parents(&path, is_folder).map(|_| ()));
        }
        verdict.is_ignore()
    };
    let resources = walk(folder, repository, found, |path, is_folder| {
        let is_yaml = || path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        let is_resource = if is_folder { has_kustomization(path) } else { is_yaml() };
        match is_resource {
            true if !is_ignored(path, is_folder) => Entry::Take,
            false if is_folder => Entry::Enter,
            _ => Entry::Skip,
        }
    });
    found.inputs.extend(files.keys().filter(|file| file.is_file()).map(|file| repository.shown(file)));
    resources
}

fn compile(folder: &Path, patterns: &str) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    for line in patterns.lines() {
        // Flux passes over a pattern that it cannot read.
        _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
