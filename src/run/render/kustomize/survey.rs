//! Finds all that a build would load, before kustomize starts, and refuses what it must not load or run.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::node::Node;
use super::paths::{self, Names};
use super::{Build, additions, strict};
use crate::run::load::Source;
use crate::run::load::kustomization::{FILE_NAMES, Reference, Role, plugin_references, references};
use crate::source::{Diagnostic, spelling};
use crate::value::ordered;
use crate::yaml;

/// How deep kustomizations may include one another.
const MOST_DEPTH: usize = 100;

/// With these, a kustomization of plugin configurations cannot change which files they name.
const HARMLESS_FIELDS: &str =
    "apiVersion kind metadata resources bases namespace namePrefix nameSuffix commonLabels commonAnnotations";
const HELM_FIELDS: [&str; 2] = ["helmCharts", "helmChartInflationGenerator"];
/// A field that a later kustomize adds may load anything, so it is refused until it is listed.
const OTHER_FIELDS: &str = "buildMetadata components configMapGenerator configurations crds generatorOptions \
    generators helmGlobals images imageTags labels openapi patches patchesJson6902 patchesStrategicMerge replacements \
    replicas secretGenerator sortOptions transformers validators vars";

pub(super) struct Survey {
    /// The real path of the folder that is built.
    pub(super) top: PathBuf,
    /// By the real paths of their folders. The top one has its additions.
    pub(super) kustomizations: BTreeMap<PathBuf, Node>,
    /// The files that are loaded, or missed. The paths are absolute, and may lead through links.
    pub(super) files: BTreeSet<PathBuf>,
    /// The folders that are included, likewise.
    pub(super) folders: BTreeSet<PathBuf>,
    pub(super) problems: Vec<Diagnostic>,
    pub(super) names: Names,
    allow_remote: bool,
    root: Option<PathBuf>,
    /// From the top down to the folder that is being read.
    open: Vec<PathBuf>,
    /// Each folder, with the one whose plugins it configures.
    visited: FxHashSet<(PathBuf, Option<PathBuf>)>,
}

/// What becomes of the resources of a kustomization.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Yields {
    Resources,
    /// They configure the plugins of the kustomization at this depth, and name files from its folder.
    PluginsOf(usize),
}

type Refusal = Result<(), Diagnostic>;

impl Survey {
    pub(super) fn of(build: &Build, allow_remote: bool) -> Self {
        let names = Names::like(&build.folder);
        let real = |path: &Path| {
            let path = names.here.join(path);
            fs::canonicalize(&path).unwrap_or(path)
        };
        let (kustomizations, files, folders, problems, open, visited) = Default::default();
        let (top, root) = (real(&build.folder), build.root.as_deref().map(real));
        let mut survey =
            Self { top, kustomizations, files, folders, problems, names, allow_remote, root, open, visited };
        if let Err(problem) = survey.start(build) {
            survey.problems.push(problem);
        }
        survey
    }

    /// As the user knows them. A link counts, and so does the file behind it.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        let real = self.files.iter().filter_map(|file| fs::canonicalize(file).ok());
        let all = ordered(real.chain(self.files.iter().cloned()));
        all.iter().map(|file| self.names.shown(file)).collect()
    }

    fn start(&mut self, build: &Build) -> Refusal {
        let top = self.top.clone();
        self.confine(&top, &build.folder.to_string_lossy())?;
        let own = match &build.resources {
            Some(resources) => additions::listing(&top, resources, &self.names),
            None => self.read(&top)?,
        };
        self.kustomizations.insert(top.clone(), additions::added(own, &build.additions));
        self.folder(&top, Yields::Resources)
    }

    fn read(&mut self, folder: &Path) -> Result<Node, Diagnostic> {
        let candidates = FILE_NAMES.map(|name| folder.join(name));
        let present: Vec<_> = candidates.iter().filter(|file| file.symlink_metadata().is_ok()).cloned().collect();
        self.files.extend(if present.is_empty() { candidates.to_vec() } else { present.clone() });
        let name = self.names.shown(folder).display().to_string();
        let file = match present.as_slice() {
            [file] => file,
            [] if !folder.exists() => return Err(missing(&name)),
            [] if !folder.is_dir() => return Err(invalid(format!("`{name}` is not a folder"))),
            [] => return Err(invalid(format!("the folder `{name}` has no `kustomization.yaml`"))),
            _ => return Err(invalid(format!("the folder `{name}` has more than one kustomization file"))),
        };
        let source = self.admit(folder, file, &self.names.shown(file).to_string_lossy())?;
        match Node::read_with(&source, None, strict::parse)?.as_slice() {
            [] => Ok(Node::default()),
            [only] if only.is_map() => Ok(only.clone()),
            [only] => Err(at(invalid("a kustomization must be a map".into()), only)),
            [_, second, ..] => Err(at(strict::ambiguous("the file has a second document"), second)),
        }
    }

    fn folder(&mut self, folder: &Path, yields: Yields) -> Refusal {
        if self.open.iter().any(|open| open == folder) {
            return Err(invalid(format!("`{}` includes itself", self.names.shown(folder).display())));
        } else if self.open.len() >= MOST_DEPTH {
            return Err(invalid(format!("kustomizations are nested deeper than the limit of {MOST_DEPTH}")));
        }
        let user = if let Yields::PluginsOf(depth) = yields { self.open.get(depth).cloned() } else { None };
        if !self.visited.insert((folder.into(), user)) {
            return Ok(());
        }
        let own = self.kustomizations.get(folder).cloned().map_or_else(|| self.read(folder), Ok)?;
        self.kustomizations.insert(folder.into(), own.clone());
        for (key, setting) in own.entries() {
            let refusal = self.field(&key, &setting, yields).err();
            self.problems.extend(refusal.map(|problem| at(problem, &setting)));
        }
        self.open.push(folder.into());
        self.follow_all(folder, &own, references(&own.value()), yields);
        self.open.pop();
        Ok(())
    }

    fn field(&self, key: &str, setting: &Node, yields: Yields) -> Refusal {
        let is_among = |fields: &str| fields.split(' ').any(|known| known.eq_ignore_ascii_case(key));
        if HELM_FIELDS.into_iter().any(is_among) {
            return if setting.items().is_empty() { Ok(()) } else { Err(not_run(&format!("`{key}` runs Helm"))) };
        } else if is_among(HARMLESS_FIELDS) {
            return Ok(());
        } else if !is_among(OTHER_FIELDS) {
            let known: Vec<_> = HARMLESS_FIELDS.split(' ').chain(OTHER_FIELDS.split(' ')).collect();
            let unknown = invalid(format!("a kustomization has no field `{key}`"));
            return Err(unknown.with_help(spelling::suggest(key, &known)));
        }
        match yields {
            Yields::Resources => Ok(()),
            Yields::PluginsOf(_) => self.unseen(&format!("`{key}` may change which files a transformer loads")),
        }
    }

    fn follow_all(&mut self, folder: &Path, holder: &Node, references: Vec<Reference<'_>>, yields: Yields) {
        for reference in references {
            let entry = holder.at(&reference.path).unwrap_or_default();
            let followed = match reference.entry.as_str() {
                Some(_) => self.follow(folder, &entry, reference.role, yields),
                None => Err(invalid(format!("`{}` must be a string", reference.path))),
            };
            self.problems.extend(followed.err().map(|problem| at(problem, &entry)));
        }
    }

    fn follow(&mut self, folder: &Path, entry: &Node, role: Role, yields: Yields) -> Refusal {
        let name = match role {
            Role::KeyedFile => entry.text().split_once('=').map_or(entry.text(), |(_, file)| file),
            _ => entry.text(),
        };
        let own_plugins = Yields::PluginsOf(self.open.len().saturating_sub(1));
        let yields = match role {
            Role::Plugins => own_plugins,
            Role::Resource | Role::Component => yields,
            _ => Yields::Resources,
        };
        let takes_folder = matches!(role, Role::Resource | Role::Component | Role::Plugins);
        if paths::is_url(name) || (takes_folder && paths::is_repository(name)) {
            return self.remote(name, yields);
        }
        let path = paths::joined(folder, name)
            .ok_or_else(|| invalid(format!("`{name}` cannot be followed: it has a `..` too many")))?;
        // Kustomize tries it as text first. In case it finds fault with that, the path is checked too.
        if matches!(role, Role::Plugins | Role::PatchOrText) && is_text(name) {
            if role == Role::Plugins {
                let nodes = Node::read_with(&Source::in_memory("", name), Some(entry), strict::parse);
                self.plugins(nodes.map_err(|problem| Diagnostic { file: None, place: None, ..problem })?, yields);
            }
            if !path.exists() {
                return Ok(());
            }
        }
        if takes_folder && path.is_dir() {
            let real = fs::canonicalize(&path).map_err(|_| missing(name))?;
            self.confine(&real, name)?;
            self.folders.insert(path);
            return self.folder(&real, yields);
        }
        self.files.insert(path.clone());
        if takes_folder && !path.exists() {
            self.files.extend(FILE_NAMES.iter().filter(|_| path.extension().is_none()).map(|name| path.join(name)));
            if paths::resembles_repository(name) && !path.parent().is_some_and(Path::exists) {
                return self.remote(name, yields);
            }
        }
        let source = self.admit(folder, &path, name)?;
        if yields != Yields::Resources {
            self.plugins(Node::read_with(&source, None, strict::parse)?, yields);
        } else if matches!(role, Role::Resource | Role::Patch | Role::PatchOrText) {
            return check_limits(&source);
        }
        Ok(())
    }

    fn plugins(&mut self, documents: Vec<Node>, yields: Yields) {
        let Yields::PluginsOf(depth) = yields else { return };
        let Some(folder) = self.open.get(depth).cloned() else { return };
        for plugin in documents.into_iter().flat_map(Node::unlisted) {
            let value = plugin.value();
            let kind = value.field("kind").text();
            if value.field("apiVersion").text() != "builtin" {
                self.problems.push(at(not_run(&format!("`{kind}` is a plugin or a function")), &plugin));
            } else if kind == "HelmChartInflationGenerator" {
                self.problems.push(at(not_run(&format!("`{kind}` runs Helm")), &plugin));
            }
            self.follow_all(&folder, &plugin, plugin_references(&value), Yields::Resources);
        }
    }

    /// A file that the kustomization in `folder` may load.
    fn admit(&self, folder: &Path, file: &Path, name: &str) -> Result<Source, Diagnostic> {
        let real = fs::canonicalize(file).map_err(|_| missing(name))?;
        self.confine(&real, name)?;
        if self.root.is_none() && !real.starts_with(folder) {
            let help = "kustomize loads files only from a kustomization's own folder; include their folder as a base";
            return Err(outside(name, "the folder of its kustomization").with_help(help));
        } else if !real.is_file() {
            return Err(invalid(format!("`{name}` is not a regular file")));
        }
        Ok(Source::file(&self.names.shown(&real)))
    }

    fn confine(&self, real: &Path, name: &str) -> Refusal {
        match &self.root {
            Some(root) if !real.starts_with(root) => Err(outside(name, "the repository")),
            _ => Ok(()),
        }
    }

    fn remote(&self, name: &str, yields: Yields) -> Refusal {
        if !self.allow_remote {
            let message = format!("`{name}` is remote, and is fetched only with `--allow-remote`");
            let help = "copy it into the repository, or give `--allow-remote` if you trust this kustomization";
            return Err(Diagnostic::error("remote-base", message).with_help(help));
        } else if self.root.is_some() && name.to_lowercase().contains("file://") {
            return Err(outside(name, "the repository"));
        }
        match yields {
            Yields::Resources => Ok(()),
            Yields::PluginsOf(_) => self.unseen(&format!("`{name}` may name any file")),
        }
    }

    /// For plugin configurations that are known only once kustomize runs.
    fn unseen(&self, cause: &str) -> Refusal {
        let message = match self.root {
            Some(_) => format!("{cause}, also one outside the repository, so this is not rendered"),
            None if self.allow_remote => return Ok(()),
            None => format!("{cause}, also a remote one, so this is rendered only with `--allow-remote`"),
        };
        Err(Diagnostic::error("remote-base", message))
    }
}

/// Kustomize has no limits of its own, and expands aliases until the memory is gone.
fn check_limits(source: &Source) -> Refusal {
    let mut documents = source.documents();
    let past = documents.find_map(|document| match document {
        Ok(document) => yaml::past_limit(&document),
        Err(problem) => (problem.code == "document-too-large").then_some(problem),
    });
    past.map_or(Ok(()), Err)
}

/// Whether an entry that may be a path is YAML instead.
pub(super) fn is_text(entry: &str) -> bool {
    entry.contains(|letter: char| letter.is_control() || "{\u{2028}\u{2029}".contains(letter)) || entry.contains(": ")
}

/// Places a problem at `node`, unless it has a place.
fn at(problem: Diagnostic, node: &Node) -> Diagnostic {
    match node.place() {
        Some(place) if !problem.is_placed() => problem.at(place),
        _ => problem,
    }
}

fn invalid(message: String) -> Diagnostic {
    Diagnostic::error("invalid-kustomization", message)
}

fn missing(name: &str) -> Diagnostic {
    Diagnostic::error("missing-path", format!("`{name}` does not exist"))
}

fn outside(name: &str, bounds: &str) -> Diagnostic {
    Diagnostic::error("outside-root", format!("`{name}` lies outside {bounds}, and is not read"))
}

fn not_run(cause: &str) -> Diagnostic {
    Diagnostic::error("kustomize-plugin", format!("this kustomization is not rendered: {cause}"))
        .with_help("no plugin is ever run; if you trust it, run `kustomize build` yourself and pipe that into `-r -`")
}
