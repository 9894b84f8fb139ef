//! `--files`: picks, from the files that a commit hook hands over, those to check and the targets that they feed.

use std::fs;
use std::path::{Path, PathBuf};

use super::{BaselineFile, Options};
use crate::run::load::kustomization::{Patches, is_file_name};
use crate::run::load::{self, Cluster, Discovered, Loader, Source, charts};
use crate::run::output::destination::real;
use crate::run::render::{Renderers, Target};
use crate::source::Diagnostic;
use crate::{policy, yaml};

pub(super) struct Staged {
    /// They are read as if found in a folder, so that a document that is no manifest is skipped.
    pub(super) files: Vec<Source>,
    pub(super) skipped: usize,
    pub(super) problems: Vec<Diagnostic>,
}

/// The paths of one kind of input.
struct Inputs<'a> {
    real_paths: Vec<PathBuf>,
    found: &'a Discovered,
}

impl<'a> Inputs<'a> {
    fn new(paths: &[PathBuf], found: &'a Discovered) -> Self {
        Self { real_paths: paths.iter().filter_map(|path| fs::canonicalize(path).ok()).collect(), found }
    }

    /// How deep the closest of the paths above the file lies, or 0 if only a link leads from them to the file.
    fn depth(&self, file: &Names) -> Option<usize> {
        let above = self.real_paths.iter().filter(|root| file.own.starts_with(root) || file.real.starts_with(root));
        above.map(|root| root.components().count()).max().or(self.found.reaches(&file.real).then_some(0))
    }

    fn names(&self, file: &Names) -> bool {
        self.real_paths.contains(&file.real)
    }
}

/// Where a staged file is, and where it leads. These differ for a link.
struct Names {
    own: PathBuf,
    real: PathBuf,
}

impl Names {
    fn of(path: &Path) -> Option<Self> {
        Some(Self::leading_to(path, fs::canonicalize(path).ok()?))
    }

    fn leading_to(path: &Path, target: PathBuf) -> Self {
        let link = path.parent().zip(path.file_name()).filter(|_| path.is_symlink());
        Self { own: link.map_or_else(|| target.clone(), |(folder, name)| real(folder).join(name)), real: target }
    }

    /// Whether it is one of the real paths of `inputs`, or lies in one. A folder feeds what lies in it, too.
    fn feeds(&self, inputs: &[PathBuf]) -> bool {
        inputs.iter().any(|it| self.own.starts_with(it) || self.real.starts_with(it) || it.starts_with(&self.real))
    }
}

/// Each of `all` resources is checked if a file that every verdict depends on is among `names`.
/// `all` is left as lookups should see it. Returns the clusters of those `targets` that are to be checked, too.
pub(super) fn pick(
    names: &[PathBuf],
    all: &mut Discovered,
    targets: &[Target],
    options: &Options,
) -> (Staged, Vec<Cluster>) {
    let changed: Vec<_> = names.iter().map(|name| Names::leading_to(name, real(name))).collect();
    let renderers = options.targets.renderers(&options.loader);
    let look = |target| if changed.is_empty() { Fed::default() } else { Fed::of(target, &renderers) };
    let mut looked = Vec::new();
    options.loader.threads.in_order(targets.iter(), look, |fed| looked.push(fed));
    let inputs: Vec<_> = looked.iter().flat_map(|fed| &fed.inputs).flatten().cloned().collect();
    let (staged, checks_all) = pick_plain(names, all, &inputs, options);
    let is_fed = |inputs: &Vec<PathBuf>| checks_all || changed.iter().any(|file| file.feeds(inputs));
    let render = |(target, Fed { inputs, rendered })| match rendered {
        Some(clusters) => clusters.into_iter().zip(&inputs).filter(|(_, own)| is_fed(own)).map(|it| it.0).collect(),
        None if inputs.iter().any(is_fed) => Cluster::all_of(target, &renderers),
        None => Vec::new(),
    };
    let mut clusters = Vec::new();
    options.loader.threads.in_order(targets.iter().zip(looked), render, |own| clusters.extend(own));
    (staged, clusters)
}

/// What feeds one target.
#[derive(Default)]
struct Fed {
    /// The real paths, for each of its clusters.
    inputs: Vec<Vec<PathBuf>>,
    /// Set if only its rendering could tell them.
    rendered: Option<Vec<Cluster>>,
}

impl Fed {
    fn of(target: &Target, renderers: &Renderers) -> Self {
        if let Some(inputs) = target.inputs(renderers) {
            return Self { inputs: vec![real_paths(&inputs)], rendered: None };
        }
        let clusters = Cluster::all_of(target, renderers);
        Self { inputs: clusters.iter().map(|cluster| real_paths(&cluster.inputs)).collect(), rendered: Some(clusters) }
    }
}

fn real_paths(inputs: &[PathBuf]) -> Vec<PathBuf> {
    inputs.iter().map(|input| real(input)).collect()
}

/// `rendered` are the real paths that targets read. Also returns whether every resource is to be checked.
fn pick_plain(names: &[PathBuf], all: &mut Discovered, rendered: &[PathBuf], options: &Options) -> (Staged, bool) {
    let loader = &options.loader;
    let baseline = options.baseline.as_ref().and_then(BaselineFile::given);
    let singles = options.settings.files().chain(&options.config).chain(baseline);
    let settings: Vec<_> = singles.chain(&options.cluster_state).cloned().collect();
    let policies = [&options.policies[..], &options.exceptions.paths].concat();
    let found = [&settings, &policies].map(|paths| loader.discover(paths));
    let [settings, policies] = [Inputs::new(&settings, &found[0]), Inputs::new(&policies, &found[1])];
    let resources = Inputs::new(&options.resources, all);
    let has_resources = !resources.real_paths.is_empty() || !options.targets.is_empty();
    let holds_rules = options.exceptions.within_resources || options.policies_within_resources;
    let plain = options.targets.searches.then(|| real_paths_of(&all.files));
    let (mut wanted, mut skipped, mut checks_all) = (Vec::new(), 0, false);
    for name in names {
        let Some(file) = Names::of(name) else {
            if options.targets.is_empty() {
                // Discovery says what is wrong with it.
                wanted.push(name.clone());
                continue;
            }
            let gone = Names::leading_to(name, real(name));
            let is_fed = gone.feeds(rendered);
            // Without a kustomization, what it included is a root, or plain.
            let was_root = options.targets.searches && !is_fed && name.file_name().is_some_and(is_file_name);
            checks_all |= was_root || settings.depth(&gone).is_some() || policies.depth(&gone) > resources.depth(&gone);
            skipped += usize::from(!is_fed);
            continue;
        };
        let is_read = file.real.is_dir()
            || all.reaches(&file.real)
            || (load::has_manifest_extension(name) && !loader.ignore.is_configured_out(&file.own));
        let (as_policy, as_resource) = (policies.depth(&file), resources.depth(&file));
        // The closer path decides where one lies inside the other.
        let is_plain = plain.as_ref().is_none_or(|plain| plain.contains(&file.real));
        let is_among_resources = !has_resources || (as_resource.is_some() && as_policy <= as_resource && is_plain);
        let may_hold_rules = as_policy.is_some() || (holds_rules && is_among_resources);
        if settings.depth(&file).is_some()
            || (policies.names(&file) && file.real.is_file())
            || (has_resources && name.ends_with(".gitignore"))
            || ((is_read || found[1].reaches(&file.real)) && may_hold_rules && may_hold_a_policy(name, loader))
        {
            checks_all = true;
            // With no other resources, the file may be the only place that holds them.
            wanted.extend((!has_resources && as_policy.is_none() && may_hold_rules).then(|| name.clone()));
        } else if let Some(plain) = plain.as_ref().filter(|_| file.real.is_dir()) {
            let within = all.files.iter().filter_map(Source::path).zip(plain);
            wanted.extend(within.filter(|(_, own)| own.starts_with(&file.real)).map(|(path, _)| path.to_owned()));
        } else if is_read && is_among_resources && !is_template(name, &file.real, loader) {
            wanted.push(name.clone());
        } else if !file.feeds(rendered) {
            skipped += 1;
        }
    }
    let discovered = loader.discover(&wanted);
    let mut problems = discovered.problems;
    let mut files: Vec<_> = discovered.files.into_iter().map(Source::unnamed).collect();
    if checks_all && !has_resources {
        let notice = Diagnostic::notice(
            "no-resources-configured",
            "a policy or a setting has changed, but only the given files are checked",
        );
        problems.push(notice.with_help("list all manifests under `resources` in `.kyverno-rs.yaml`, or with `-r`"));
    } else if checks_all {
        let is_rendered = |file: &&Source| {
            file.path().is_none_or(|path| !charts::is_template(&fs::canonicalize(path).unwrap_or_default()))
        };
        files = all.files.iter().filter(is_rendered).cloned().collect();
        skipped += all.files.len() - files.len();
    }
    let mut patches = Patches::around(all);
    if !checks_all || !has_resources {
        patches = patches.and_above(files.iter().filter_map(Source::path));
    }
    if !has_resources && !files.is_empty() {
        patches = patches.and_in_repository(loader);
    }
    problems.extend(patches.set_aside(&mut files));
    if options.resources.is_empty() {
        all.files.clone_from(&files);
    } else {
        patches.set_aside(&mut all.files);
    }
    (Staged { files, skipped, problems }, checks_all)
}

fn real_paths_of(files: &[Source]) -> Vec<PathBuf> {
    files.iter().filter_map(Source::path).map(real).collect()
}

/// A file that does not parse, or is empty, may be a policy that the commit breaks or takes away.
fn may_hold_a_policy(name: &Path, loader: &Loader) -> bool {
    let files = loader.discover(&[name.to_owned()]).files;
    let documents = files.iter().flat_map(Source::documents);
    let found = documents.map(|document| document.map(|document| load::objects(&document, false)));
    found.collect::<Result<Vec<_>, _>>().ok().is_none_or(|found| {
        let mut objects = found.iter().flat_map(|found| &found.resources);
        found.iter().all(|found| found.resources.is_empty() && found.skipped == 0)
            || found.iter().any(|found| found.problems.iter().any(Diagnostic::is_error))
            || objects.any(|object| policy::is_policy(&object.value))
    })
}

fn is_template(name: &Path, real: &Path, loader: &Loader) -> bool {
    let files = loader.discover(&[name.to_owned()]).files;
    let mut documents =
        files.iter().flat_map(Source::documents).flatten().filter(|document| document.text.contains("{{"));
    charts::is_template(real) || documents.any(|document| yaml::is_unrendered(&document))
}
