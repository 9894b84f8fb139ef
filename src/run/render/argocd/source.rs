//! Finds the folder and the tool of each source of an Application, and reads a plain directory.

use std::fs;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};

use super::chart;
use super::options::{self, Options};
use crate::run::render::gitops::{
    self, Entry, Object, Repository, Yield, has_chart, has_kustomization, same_repository,
};
use crate::run::render::{Renderers, Setting};
use crate::source::Diagnostic;
use crate::value::Value;

const TOOLS: [&str; 4] = ["helm", "kustomize", "directory", "plugin"];

pub(super) struct Application<'a> {
    pub(super) object: &'a Object,
    pub(super) spec: &'a Setting,
    pub(super) repository: &'a Repository,
    pub(super) own_urls: &'a [String],
    pub(super) renderers: &'a Renderers,
}

fn sources(spec: &Setting) -> Vec<Setting> {
    if let Some(dry) = spec.part("sourceHydrator.drySource").given() {
        return vec![dry];
    }
    spec.entry("sources").given().map_or_else(|| spec.entry("source").given().into_iter().collect(), |all| all.items())
}

/// The URLs of those sources whose folder is here. Any repository has a root, so that tells nothing.
pub(super) fn urls_found_here(application: &Object, repository: &Repository) -> Vec<String> {
    let root = repository.root();
    let is_here = |source: &&Setting| {
        repository.resolve(&root, &source.entry("path")).is_ok_and(|folder| folder != root && folder.is_dir())
    };
    let sources = sources(&application.root().entry("spec"));
    sources.iter().filter(is_here).map(|source| source.entry("repoURL").text().into()).collect()
}

impl Application<'_> {
    pub(super) fn sources(&self) -> Vec<Setting> {
        sources(self.spec)
    }

    pub(super) fn render(&self) -> Yield {
        let (mut all, sources) = (Yield::default(), self.sources());
        if sources.is_empty() {
            all.problems.push(self.spec.error("invalid-source", format!("{} has no source", self.object.title())));
        }
        for source in sources {
            let mut found = Yield::of(|found| self.render_source(&source, found));
            all.objects.append(&mut found.objects);
            all.problems.append(&mut found.problems);
            all.inputs.append(&mut found.inputs);
        }
        all.objects.retain(|object| object.annotation("argocd.argoproj.io/hook") != "Skip");
        all
    }

    pub(super) fn is_here(&self, source: &Setting) -> bool {
        self.own_urls.iter().any(|own| same_repository(own, source.value.field("repoURL").text()))
    }

    /// What to say of a `path` of `source` that is not there.
    pub(super) fn missing(&self, source: &Setting, path: &Path, written: &Setting) -> Diagnostic {
        if self.is_here(source) {
            return self.repository.missing(path, written);
        }
        let url = source.entry("repoURL");
        self.object.not_rendered(&url, &format!("`{}` is in another repository", written.text()))
    }

    fn render_source(&self, source: &Setting, found: &mut Yield) -> Result<(), Diagnostic> {
        let path = source.entry("path");
        let is_oci = source.entry("repoURL").text().starts_with("oci://");
        if source.entry("chart").given().is_some() || (is_oci && source.value.get("helm").is_some()) {
            return chart::install(self, &Options::of(source), None, found);
        }
        if path.text().is_empty() && source.entry("ref").given().is_some() {
            return Ok(());
        }
        let folder = self.folder(source, &path, is_oci, found)?;
        let options = Options::with_overrides(source, &folder, self, found)?;
        let named: Vec<_> = TOOLS.into_iter().filter(|tool| options.has(tool)).collect();
        let tool = match named.as_slice() {
            [tool] => tool,
            [] if has_kustomization(&folder) => "kustomize",
            [] if has_chart(&folder) => "helm",
            [] => "directory",
            _ => {
                return Err(
                    source.error("invalid-source", format!("a source has one tool, not {}", named.join(" and ")))
                );
            }
        };
        match tool {
            "helm" => chart::install(self, &options, Some(&folder), found),
            "kustomize" => {
                let build = options::build(self, &options, &folder, found)?;
                found.build(&build, Some(&path), self.repository, self.renderers);
                Ok(())
            }
            "directory" => self.read_directory(&options, &folder, found),
            _ => Err(self.object.not_rendered(&source.entry("plugin"), "a plugin renders it")),
        }
    }

    fn folder(&self, source: &Setting, path: &Setting, is_oci: bool, found: &mut Yield) -> Result<PathBuf, Diagnostic> {
        if path.text().starts_with('/') {
            return Err(path.error("outside-repository", "Argo CD refuses an absolute `path`"));
        }
        let root = self.repository.root();
        let folder = self.repository.resolve(&root, path)?;
        if folder == root && !self.is_here(source) && (is_oci || !self.own_urls.is_empty()) {
            return Err(self.object.not_rendered(&source.entry("repoURL"), "it is in another repository"));
        }
        found.inputs.push(folder.clone());
        if folder.is_dir() { Ok(folder) } else { Err(self.missing(source, &folder, path)) }
    }

    fn read_directory(&self, options: &Options, folder: &Path, found: &mut Yield) -> Result<(), Diagnostic> {
        let option = |key| options.get("directory", key);
        let pattern = |key| option(key).given().map(|pattern| glob(&pattern, pattern.text(), false)).transpose();
        let (include, exclude, recurses) = (pattern("include")?, pattern("exclude")?, option("recurse").is_true());
        let takes_any = option("disableExtensionFilter").is_true();
        let has_extension = |path: &Path, any: &[&str]| any.iter().any(|each| path.extension() == Some(each.as_ref()));
        let files = gitops::walk(folder, self.repository, found, |path, is_folder| {
            let within = path.strip_prefix(folder).unwrap_or(path);
            let is_wanted = (takes_any || has_extension(path, &["yaml", "yml", "json", "jsonnet"]))
                && include.as_ref().is_none_or(|glob| glob.is_match(within))
                && !exclude.as_ref().is_some_and(|glob| glob.is_match(within));
            match is_folder {
                true if recurses => Entry::Enter,
                false if is_wanted => Entry::Take,
                _ => Entry::Skip,
            }
        });
        for file in files {
            let has = |bytes: &[u8], word: &str| memchr::memmem::find(bytes, word.as_bytes()).is_some();
            let bytes = fs::read(&file).unwrap_or_default();
            if has(&bytes, "+argocd:skip-file-rendering") {
                continue;
            }
            if has_extension(&file, &["jsonnet"]) {
                let message = format!("`{}` is not checked: it is Jsonnet", file.display());
                found.problems.push(options.source.entry("path").notice("not-rendered", message));
            } else {
                gitops::read_manifests(&file, false, found);
            }
        }
        Ok(())
    }

    /// Fills in the variables of Argo CD's build environment. `$$` is a dollar sign, and any other variable is empty.
    pub(super) fn expand(&self, source: &Setting, setting: &Setting) -> String {
        let variable = |name: &str| -> String {
            let field = |value: &Value, key: &str| value.field(key).text().to_owned();
            match name.strip_prefix("ARGOCD_APP_").unwrap_or_default() {
                "NAME" => self.object.name().into(),
                "NAMESPACE" => field(self.spec.value.field("destination"), "namespace"),
                "PROJECT_NAME" => field(&self.spec.value, "project"),
                "SOURCE_PATH" => field(&source.value, "path"),
                "SOURCE_REPO_URL" => field(&source.value, "repoURL"),
                "SOURCE_TARGET_REVISION" => field(&source.value, "targetRevision"),
                // The commit differs on each sync, so no rule can depend on more than its form.
                "REVISION" => "a".repeat(40),
                "REVISION_SHORT" => "a".repeat(7),
                "REVISION_SHORT_8" => "a".repeat(8),
                _ => String::new(),
            }
        };
        let written = if setting.value.is_null() { String::new() } else { setting.value.to_text() };
        let (mut text, mut rest) = (String::new(), written.as_str());
        while let Some((plain, after)) = rest.split_once('$') {
            let end = after.find(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
            let braced = after.strip_prefix('{').and_then(|inside| inside.split_once('}'));
            let (name, after) = braced.unwrap_or_else(|| after.split_at(end.unwrap_or(after.len())));
            text.push_str(plain);
            text.push_str(&if name.is_empty() { "$".into() } else { variable(name) });
            rest = after.strip_prefix('$').filter(|_| name.is_empty()).unwrap_or(after);
        }
        text + rest
    }
}

pub(super) fn glob(written: &Setting, pattern: &str, stops_at_slash: bool) -> Result<GlobSet, Diagnostic> {
    let glob = GlobBuilder::new(pattern).literal_separator(stops_at_slash).backslash_escape(true).build();
    glob.and_then(|glob| GlobSet::new([glob])).map_err(|cause| written.error("invalid-source", cause.to_string()))
}
