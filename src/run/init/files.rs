//! Sorts the files of a repository by what they hold, and names each sort with few paths.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::kube::{Identity, split_api_version};
use crate::policy::{is_exception, is_policy};
use crate::run::Loader;
use crate::run::lint::TEST_FILE;
use crate::run::load::{self, Discovered, Source, Wanted, charts};
use crate::run::output::destination::{real, tidy};
use crate::source::Diagnostic;
use crate::value::{Value, ordered};

/// What deploys the objects that another object names.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Controller {
    Flux,
    ArgoCd,
}

impl Controller {
    pub(super) fn of(object: &Value) -> Option<Self> {
        match (split_api_version(object.field("apiVersion").text()).0, object.field("kind").text()) {
            ("kustomize.toolkit.fluxcd.io", "Kustomization") => Some(Self::Flux),
            ("argoproj.io", "Application" | "ApplicationSet") => Some(Self::ArgoCd),
            _ => None,
        }
    }
}

pub(super) struct Files {
    /// Those that a run would take for something. Other YAML is passed over in a folder, so it does not count.
    all: Vec<File>,
    tests: Vec<PathBuf>,
    pub(super) notices: Vec<Diagnostic>,
}

/// A patch, a template or a file with a fault holds nothing.
#[derive(Default)]
struct File {
    path: PathBuf,
    /// No kustomization, chart or test uses it.
    is_plain: bool,
    policies: Vec<Identity>,
    has_exception: bool,
    has_resource: bool,
    controllers: BTreeSet<Controller>,
}

impl Files {
    pub(super) fn read(plain: &Discovered, loader: &Loader) -> Self {
        let here = [PathBuf::from(".")];
        let paths = |found: &Discovered| ordered(found.files.iter().filter_map(Source::path).map(tidy));
        let tests = paths(&loader.discover_all(Wanted::TestFiles(TEST_FILE.into()), &here));
        let tests: Vec<_> = tests.iter().filter_map(|file| file.parent().map(tidy)).collect();
        let (plain, whole_objects) = (paths(plain), paths(&loader.discover_resources(&here)));
        let read = |path: PathBuf| {
            let is_plain = plain.binary_search(&path).is_ok() && !tests.iter().any(|folder| path.starts_with(folder));
            match whole_objects.binary_search(&path).is_ok() && !charts::is_rendered(&real(&path)) {
                true => File::read(&path, is_plain).map_err(|problem| (path, is_plain.then(|| Box::new(problem)))),
                false => Err((path, None)),
            }
        };
        let mut files = Self { all: Vec::new(), tests: tests.clone(), notices: Vec::new() };
        let mut owners = FxHashMap::default();
        loader.threads.in_order(paths(&loader.discover(&here)).into_iter(), read, |outcome| match outcome {
            Ok(file) => files.all.extend(file.map(|file| without_twins(file, &mut owners, &mut files.notices))),
            Err((path, problem)) => {
                files.notices.extend(problem.map(|problem| super::targets::left_out(&path, *problem)));
                files.all.push(File { path, ..File::default() });
            }
        });
        files
    }

    pub(super) fn policies(&self) -> Vec<PathBuf> {
        self.cover(|file| !file.policies.is_empty())
    }

    pub(super) fn exceptions(&self) -> Vec<PathBuf> {
        self.cover(|file| file.has_exception && !self.tests.iter().any(|folder| file.path.starts_with(folder)))
    }

    pub(super) fn resources(&self, is_deployed: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
        self.cover(|file| file.has_resource && file.is_plain && !is_deployed(&file.path))
    }

    /// `test` searches the folders that it is given.
    pub(super) fn tests(&self) -> Vec<PathBuf> {
        let outermost = ordered(self.tests.iter().filter_map(|folder| folder.iter().next()));
        outermost.into_iter().map(PathBuf::from).collect()
    }

    /// The files with objects for this controller, each with whether it is plain.
    pub(super) fn with(&self, controller: Controller) -> impl Iterator<Item = (&Path, bool)> {
        let files = self.all.iter().filter(move |file| file.controllers.contains(&controller));
        files.map(|file| (file.path.as_path(), file.is_plain))
    }

    /// For each wanted file, the outermost folder that holds no other sort, so that new files are found too.
    fn cover(&self, is_wanted: impl Fn(&File) -> bool) -> Vec<PathBuf> {
        let (wanted, others): (Vec<_>, Vec<_>) = self.all.iter().partition(|file| is_wanted(file));
        let mixed: FxHashSet<_> = others.iter().flat_map(|file| file.path.ancestors()).chain(["".as_ref()]).collect();
        let outermost =
            wanted.iter().filter_map(|file| file.path.ancestors().take_while(|it| !mixed.contains(it)).last());
        ordered(outermost).into_iter().map(PathBuf::from).collect()
    }
}

impl File {
    fn read(path: &Path, is_plain: bool) -> Result<Option<Self>, Diagnostic> {
        let (mut file, mut is_empty) = (Self { path: path.into(), is_plain, ..Self::default() }, true);
        for document in Source::file(path).documents() {
            let found = load::objects(&document?, false);
            found.problems.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)?;
            for object in found.resources.iter().map(|resource| &resource.value) {
                is_empty = false;
                file.controllers.extend(Controller::of(object));
                match object {
                    _ if is_exception(object) => file.has_exception = true,
                    _ if is_policy(object) => file.policies.push(Identity::of(object)),
                    _ => file.has_resource = true,
                }
            }
        }
        Ok(Some(file).filter(|_| !is_empty))
    }
}

/// One run cannot hold two policies of one name, as the overlays of two clusters may have them.
fn without_twins(mut file: File, owners: &mut FxHashMap<String, PathBuf>, notices: &mut Vec<Diagnostic>) -> File {
    if let Some((policy, owner)) = file.policies.iter().find_map(|policy| owners.get_key_value(&policy.to_string())) {
        let cause = Diagnostic::error("shared-name", format!("`{}` holds `{policy}` too", owner.display()));
        notices.push(super::targets::left_out(&file.path, cause));
        file.policies.clear();
    }
    owners.extend(file.policies.iter().map(|policy| (policy.to_string(), file.path.clone())));
    file
}
