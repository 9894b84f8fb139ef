//! What one configuration covers: its files by their part in a run of `apply`, its rules, and its rendered targets.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Setup;
use super::files::File;
use super::rendering::{Done, Job};
use crate::cluster::Existing;
use crate::engine::{Engine, Explain, Outcome};
use crate::kube::Resource;
use crate::plan::CompiledPolicy;
use crate::policy::PolicyInfo;
use crate::report::{Violation, Violations};
use crate::run::apply::{Baseline, BaselineFile, Memory, Prepared, Renderings, prepare_with};
use crate::run::lint::TEST_FILE;
use crate::run::load::compile::Policies;
use crate::run::load::config::Config;
use crate::run::load::kustomization::Patches;
use crate::run::load::{Cluster, Loader, Source, Wanted, charts, cluster_state, internal_error};
use crate::run::output::destination::{real, relative_path};
use crate::run::render::Target;
use crate::run::schedule::contain;
use crate::schema::typed::Definitions;
use crate::source::Diagnostic;

/// Each kind of policy, binding and exception has this in its name.
const POLICY: &str = "Policy";
const CRD: &str = "CustomResourceDefinition";
/// A larger file that the configuration does not name is not searched for CRDs.
const LARGEST_SEARCHED: u64 = 4 << 20;

/// What tells projects apart. Both paths are real.
#[derive(Clone, PartialEq)]
pub(super) struct Home {
    pub(super) folder: PathBuf,
    pub(super) config: Option<PathBuf>,
}

impl Home {
    pub(super) fn shown_folder(&self) -> PathBuf {
        shown(&self.folder)
    }
}

/// A real path from the working folder, as messages name it.
pub(super) fn shown(path: &Path) -> PathBuf {
    relative_path(&real(".".as_ref()), path).into()
}

/// Files are known by their real paths.
pub(super) struct Project {
    pub(super) home: Home,
    pub(super) setup: Setup,
    /// Whether the configuration leaves it open where the policies are, and where the resources are.
    pub(super) finds_policies: bool,
    pub(super) finds_resources: bool,
    pub(super) tests_as_cluster: bool,
    pub(super) definitions: Definitions,
    /// Of the cluster state, the baseline and the paths of the policies.
    pub(super) problems: Vec<Diagnostic>,
    pub(super) files: FxHashMap<PathBuf, Arc<File>>,
    /// The keys of `files`, in the order that they were found.
    all: Vec<PathBuf>,
    pub(super) policy_files: Vec<PathBuf>,
    pub(super) exception_files: Vec<PathBuf>,
    pub(super) plain_files: Vec<PathBuf>,
    pub(super) state_files: Vec<PathBuf>,
    /// What lies in these is a test's, unless the configuration names it.
    test_folders: Vec<PathBuf>,
    pub(super) patches: Patches,
    state: Vec<Existing>,
    baseline: Option<Baseline>,
    targets: Vec<Target>,
    pub(super) rendered: Rendered,
    memory: Memory,
    rules: Option<Rules>,
}

#[derive(Default)]
pub(super) struct Rendered {
    pub(super) clusters: Vec<Cluster>,
    /// The text of each open file that they were rendered from.
    pub(super) saved: Vec<(PathBuf, String)>,
    pub(super) is_due: bool,
    pub(super) is_running: bool,
    kept: Renderings,
}

pub(super) struct Rules {
    /// Its first plan is that of the plain files, and the others are those of the rendered clusters.
    pub(super) prepared: Prepared,
    pub(super) policies: Vec<CompiledPolicy>,
    pub(super) refused: Vec<Arc<PolicyInfo>>,
    violations: Violations,
    of_rendered: Vec<OnceCell<Verdicts>>,
}

#[derive(Default)]
pub(super) struct Verdicts {
    pub(super) outcomes: Vec<(Resource, Outcome)>,
    pub(super) violations: Vec<Violation>,
    pub(super) problems: Vec<Diagnostic>,
}

impl Project {
    /// Reads the disk, and takes over all that is unchanged since `before`. The loader of `setup` has the open files.
    pub(super) fn scan(home: Home, mut setup: Setup, before: Option<Self>) -> Self {
        let (options, root) = (&mut setup.options, [home.shown_folder()]);
        let finds_policies = options.policies.is_empty() && !options.policies_within_resources;
        let finds_resources = options.resources.is_empty() && options.targets.named.is_empty();
        options.exceptions.within_policies |= finds_policies && options.exceptions.paths.is_empty();
        if finds_resources {
            (options.resources, options.targets.searches) = (root.to_vec(), true);
        }
        let (known, mut rendered, memory) = before.map(|it| (it.files, it.rendered, it.memory)).unwrap_or_default();
        rendered.is_due = true;
        let (mut files, mut all, loader) = (FxHashMap::default(), Vec::new(), &options.loader);
        let mut take = |sources: &[Source]| -> Vec<PathBuf> {
            let paths = sources.iter().filter_map(|source| Some((source, real(source.path()?))));
            let read = |(source, path): (&Source, PathBuf)| {
                if !files.contains_key(&path) {
                    files.insert(path.clone(), File::read(source.clone(), known.get(&path)));
                    all.push(path.clone());
                }
                path
            };
            paths.map(read).collect()
        };
        let walked = loader.discover(&root);
        let (patches, mut everything) = (Patches::around(&walked), walked.files);
        patches.set_aside(&mut everything);
        everything.retain(|file| file.length().is_some_and(|length| length < LARGEST_SEARCHED));
        let policies = loader.discover(&options.policies);
        let mut policy_files = take(if finds_policies { &everything } else { &policies.files });
        policy_files.retain(|file| !finds_policies || !charts::is_template(file));
        let exception_files = take(&loader.discover(&options.exceptions.paths).files);
        let (targets, mut plain) = options.targets.discover(&options.resources, loader, Loader::discover_resources);
        // A pipe cannot be read again, and may be the one that the client writes to.
        plain.files.retain(|file| file.path().is_some());
        let plain = Cluster::with_plain(Vec::new(), plain, &options.resources, &targets);
        let plain_files = take(plain.first().map_or(&[], |plain| plain.resources.files()));
        let state_files = take(&loader.discover(&options.cluster_state).files);
        take(&everything);
        take(
            &loader
                .unsaved
                .iter()
                .map(|(path, text)| Source::file(&shown(path)).unnamed().edited(text))
                .collect::<Vec<_>>(),
        );

        let searched = if finds_policies || finds_resources { &root[..] } else { &[] };
        let tests = loader.discover_all(Wanted::TestFiles(TEST_FILE.into()), searched).files;
        let test_folders = tests.iter().filter_map(|test| Some(real(test.path()?.parent()?))).collect();
        let (state, mut problems) = cluster_state::index(Vec::new(), &options.cluster_state, loader);
        problems.extend(policies.problems);
        let config = home.config.as_deref().and_then(|path| Config::load(path).ok());
        let own = config.as_ref().and_then(|it| it.get("flags").field("test").field("as-cluster").as_bool());
        let tests_as_cluster = own.or_else(|| config?.get("asCluster").as_bool()).unwrap_or(false);
        let mut project = Self {
            home,
            setup,
            finds_policies,
            finds_resources,
            tests_as_cluster,
            definitions: Definitions::default(),
            problems,
            files,
            all,
            policy_files,
            exception_files,
            plain_files,
            state_files,
            test_folders,
            patches,
            state,
            baseline: None,
            targets,
            rendered,
            memory,
            rules: None,
        };
        project.find_definitions();
        project.open_baseline();
        project
    }

    pub(super) fn loader(&self) -> &Loader {
        &self.setup.options.loader
    }

    fn find_definitions(&mut self) {
        self.definitions = Definitions::default();
        for object in self.all.iter().filter_map(|path| self.files.get(path)).flat_map(|file| file.search(CRD)) {
            self.definitions.add(&object.value);
        }
    }

    fn open_baseline(&mut self) {
        let file = self.setup.options.baseline.as_ref().and_then(BaselineFile::given).cloned().map(BaselineFile::Read);
        let opened = file.map(|file| Baseline::open(&file, &self.rendered.clusters));
        self.baseline = opened.and_then(|opened| opened.map_err(|own| self.problems.extend(own)).ok());
        self.problems.dedup();
    }

    /// Takes the new text of an open file. False if that takes a scan.
    pub(super) fn edit(&mut self, path: &PathBuf, text: &Arc<str>) -> bool {
        let Some(file) = self.files.get_mut(path) else { return false };
        let before = std::mem::replace(file, File::read(file.source.edited(text), Some(file)));
        let [has_policy, has_crd] = [POLICY, CRD].map(|word| before.mentions(word) || text.contains(word));
        if has_policy {
            self.rules = None;
        }
        if self.state_files.contains(path) {
            self.state = cluster_state::index(Vec::new(), &self.setup.options.cluster_state, self.loader()).0;
            self.rules = None;
        }
        if has_crd {
            self.find_definitions();
        }
        true
    }

    pub(super) fn all_files(&self) -> impl Iterator<Item = &Arc<File>> {
        self.all.iter().filter_map(|path| self.files.get(path))
    }

    pub(super) fn is_of_test(&self, path: &Path) -> bool {
        self.test_folders.iter().any(|folder| *folder != self.home.folder && path.starts_with(folder))
    }

    /// Brings the rules up to date. Only the documents that have changed are compiled.
    pub(super) fn prepare(&mut self) {
        if self.rules.is_some() {
            return;
        }
        let (mut all, mut refused, mut names) = (Policies::default(), Vec::new(), FxHashSet::default());
        for (path, file) in self.policy_files.iter().filter_map(|path| Some((path, self.files.get(path)?))) {
            for part in file.parts.iter().filter(|part| !self.finds_policies || part.mentions(POLICY)) {
                let compiled = part.compiled();
                let Policies { compiled: policies, exceptions, problems, .. } = &compiled.policies;
                // The overlays of two clusters may each have a policy of one name.
                let is_new = |it: &&CompiledPolicy| {
                    !self.finds_policies || names.insert((it.info.kind.clone(), it.info.key.clone()))
                };
                all.compiled.extend(policies.iter().filter(is_new).cloned());
                all.exceptions
                    .extend(exceptions.iter().filter(|_| !(self.finds_policies && self.is_of_test(path))).cloned());
                all.problems.extend(problems.iter().filter(|_| !self.finds_policies).cloned());
                refused.extend_from_slice(&compiled.refused);
            }
        }
        let (options, policies) = (&self.setup.options, all.compiled.clone());
        let reads_resources = options.policies_within_resources || options.exceptions.within_resources;
        let plain =
            self.plain().filter(|file| reads_resources && file.mentions(POLICY)).map(|file| file.source.clone());
        let mut clusters = vec![Cluster::of_files(plain.collect(), Vec::new())];
        clusters.extend_from_slice(&self.rendered.clusters);
        let prepared = prepare_with(all, options, &clusters, Some(&self.memory));
        self.memory.sweep();
        let of_rendered = self.rendered.clusters.iter().map(|_| OnceCell::new()).collect();
        self.rules = Some(Rules { prepared, policies, refused, violations: Violations::default(), of_rendered });
    }

    /// `None` until `prepare`.
    pub(super) fn rules(&self) -> Option<&Rules> {
        self.rules.as_ref()
    }

    /// The files that lookups see.
    fn plain(&self) -> impl Iterator<Item = &Arc<File>> {
        let paths = self.plain_files.iter().filter(|path| !(self.finds_resources && self.is_of_test(path)));
        paths.filter_map(|path| self.files.get(path))
    }

    /// Hands `work` the engine of a rendered cluster, or of the plain files. Verdicts under a broken configuration
    /// would mislead, so there is none then.
    pub(super) fn with_engine(&self, cluster: Option<usize>, work: &mut dyn FnMut(Engine<'_>)) -> Option<()> {
        let rules = self.rules().filter(|_| !self.setup.problems.iter().any(Diagnostic::is_error))?;
        let Prepared { plans, settings, existing, .. } = &rules.prepared;
        let plan = plans.each().nth(cluster.map_or(0, |index| index + 1))?;
        let (rendered, plain): (_, Vec<_>) =
            (cluster.and_then(|it| self.rendered.clusters.get(it)), self.plain().collect());
        let search = |needle: &str| match rendered {
            Some(cluster) => cluster.resources.search(needle),
            None => plain.iter().flat_map(|file| file.search(needle)).collect(),
        };
        let existing: Vec<_> = existing.iter().cloned().map(Existing::from).chain(self.state.iter().cloned()).collect();
        work(Engine::new(plan, settings, &settings.snapshot(existing, &search)));
        Some(())
    }

    pub(super) fn judge(&self, cluster: Option<usize>, resources: &[Resource]) -> Verdicts {
        let mut found = Verdicts::default();
        let Some(rules) = self.rules().filter(|_| !resources.is_empty()) else { return found };
        self.with_engine(cluster, &mut |engine| {
            for resource in resources {
                let judged = contain(|| {
                    let client = engine.client();
                    let mut outcome = engine.evaluate(resource, &client);
                    let steps = self.setup.options.cascade.then(|| engine.cascade(resource, &outcome, &client));
                    let mut note = |resource: &Resource, outcome: &mut Outcome| {
                        self.baseline.iter().for_each(|baseline| baseline.sift(&engine, resource, outcome, true));
                        found.violations.extend(rules.violations.of(resource, outcome));
                        found.problems.extend_from_slice(&outcome.notices);
                    };
                    note(resource, &mut outcome);
                    steps.into_iter().flatten().for_each(|mut step| note(&step.resource, &mut step.outcome));
                    found.outcomes.push((resource.clone(), outcome));
                });
                found.problems.extend(judged.err().map(|cause| internal_error(&resource.origin.document, &cause)));
            }
        });
        found
    }

    pub(super) fn verdicts_of_rendered(&self, index: usize) -> Option<&Verdicts> {
        let cluster = self.rendered.clusters.get(index)?;
        let judge = || self.judge(Some(index), &cluster.resources.search(""));
        Some(self.rules()?.of_rendered.get(index)?.get_or_init(judge))
    }

    /// In Markdown.
    pub(super) fn explain(&self, cluster: Option<usize>, violation: &Violation) -> String {
        let (every_rule, mut outcome) = (Explain("*".into()), Outcome::default());
        self.with_engine(cluster, &mut |engine| {
            let engine = engine.explaining(Some(&every_rule));
            outcome = engine.evaluate(&violation.resource, &engine.client());
        });
        violation.explained(&outcome)
    }

    /// `None` if there is nothing to render, and nothing to drop.
    pub(super) fn rendering_job(&mut self, files: Vec<(PathBuf, bool)>) -> Option<Job> {
        self.rendered.is_due = false;
        let is_needed = files.iter().any(|(_, is_part)| *is_part || !self.targets.is_empty());
        (is_needed || !self.rendered.clusters.is_empty()).then(|| {
            let loader = Loader { unsaved: Arc::default(), ..self.loader().clone() };
            let (home, targets, kept) =
                (self.home.clone(), self.targets.clone(), std::mem::take(&mut self.rendered.kept));
            Job { home, targets, renderers: self.setup.options.targets.renderers(&loader), kept, files }
        })
    }

    pub(super) fn note_rendered(&mut self, Done { kept, clusters, saved, .. }: Done) {
        self.rendered = Rendered { clusters, saved, kept, is_running: false, is_due: self.rendered.is_due };
        self.rules = None;
        self.open_baseline();
    }

    /// All that it reads, but for what its renderers do.
    pub(super) fn inputs(&self) -> Vec<PathBuf> {
        let options = &self.setup.options;
        let lists = [&options.policies, &options.resources, &options.exceptions.paths, &options.cluster_state];
        let baseline = options.baseline.as_ref().and_then(BaselineFile::given);
        let named = lists.into_iter().flatten().chain(options.settings.files()).chain(baseline);
        // A file that is linked into a folder lies elsewhere.
        let linked = self.all.iter().filter(|path| !path.starts_with(&self.home.folder));
        named.chain(linked).chain(&self.home.config).chain([&self.home.folder]).cloned().collect()
    }
}
