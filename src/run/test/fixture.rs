//! Loads everything that one `Test` document names.

use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::discover::{beside, cleaned};
use super::policies::{PolicyCache, Refusal};
use crate::engine::{Answers, Settings, User, Values, decode_file};
use crate::kube::Resource;
use crate::plan::Plan;
use crate::report::test::FileRun;
use crate::run::load::unused_values::Given;
use crate::run::load::{self, Loader, cluster_state, exceptions, settings};
use crate::source::{Diagnostic, Origin};
use crate::value::{Str, Value};
use crate::{value, yaml};

pub(super) struct Fixture {
    pub(super) plan: Plan,
    pub(super) refused: Vec<Refusal>,
    pub(super) settings: Settings,
    pub(super) resources: Vec<Resource>,
    /// Each with the name that `results` knows it by.
    pub(super) payloads: Vec<(Str, Resource)>,
    pub(super) targets: Vec<Resource>,
    /// The targets, parameters, clone sources, cluster resources and the resources of the context.
    pub(super) existing: Vec<Resource>,
    /// The objects of each file of patched or generated resources.
    pub(super) expected: FxHashMap<PathBuf, Vec<Resource>>,
}

pub(super) struct FixtureReader<'a> {
    pub(super) path: &'a Path,
    pub(super) document: &'a Value,
    pub(super) origin: &'a Origin,
    pub(super) loader: &'a Loader,
    /// Is told the files that are read, and their problems.
    pub(super) run: &'a mut FileRun,
}

/// The file names in a field that holds one or a list, without blanks and repeats.
pub(super) fn names(field: &Value) -> Vec<&str> {
    let mut seen = FxHashSet::default();
    let all = field.as_list().unwrap_or(std::slice::from_ref(field)).iter().map(Value::text);
    all.filter(|name| !name.trim().is_empty() && seen.insert(*name)).collect()
}

impl FixtureReader<'_> {
    /// `None` if the values, the user or the context are unusable, since verdicts without them would mislead.
    pub(super) fn load(mut self, cache: &PolicyCache) -> Option<Fixture> {
        let test = self.document;
        for key in ["httpPayloads", "envoyPayloads"].into_iter().filter(|key| !test.field(key).items().is_empty()) {
            let message = format!("`{key}` is not supported: HTTP and Envoy policies are out of scope");
            self.run.problems.push(Diagnostic::error("unsupported", message).at(load::place_of(self.origin, &[key])));
        }
        let (plan, refused) = self.plan(cache);
        let resources = self.objects(test.field("resources"));
        let payloads = self.payloads();
        let targets = self.objects(test.field("targetResources"));
        let mut existing =
            [targets.clone(), self.objects(test.field("paramResources")), self.cluster_resources()].concat();
        let (mut expected, mut sources, mut mentions) = (FxHashMap::default(), FxHashMap::default(), Vec::new());
        for entry in test.field("results").items() {
            for path in self.paths(entry.field("cloneSourceResource")) {
                let (_, span) = sources.entry(path.clone()).or_insert_with(|| (self.read(&path), [mentions.len(); 2]));
                span[1] = mentions.len();
                mentions.push(path);
            }
            for key in ["patchedResources", "generatedResource", "generatedResources"] {
                for path in self.paths(entry.field(key)) {
                    expected.entry(path).or_insert_with_key(|path| self.expected(path));
                }
            }
        }
        // Of a file that many entries name, only the first and the last mention bear on its order among the others.
        for (place, (objects, span)) in mentions.iter().filter_map(|path| sources.get(path)).enumerate() {
            existing.extend_from_slice(if span.contains(&place) { objects } else { &[] });
        }
        let (values, user, context) = (self.values(), self.single("userinfo", User::from_file), self.context());
        let (answers, in_context) = context?;
        existing.extend(in_context);
        let (values, given) = values?;
        if !self.run.problems.iter().any(Diagnostic::is_error) {
            let subjects = payloads.is_empty().then(|| resources.iter().chain(&existing).cloned());
            self.run.problems.extend(given.notices(plan.rules(), subjects));
        }
        let settings = settings::starting_now(values, answers, user?);
        Some(Fixture { plan, refused, settings, resources, payloads, targets, existing, expected })
    }

    fn paths(&mut self, field: &Value) -> Vec<PathBuf> {
        let mut seen = FxHashSet::default();
        let all = names(field).into_iter().map(|name| beside(self.path, name));
        let paths: Vec<_> = all.filter(|path| seen.insert(path.clone())).collect();
        self.run.read.extend_from_slice(&paths);
        paths
    }

    fn read(&mut self, path: &Path) -> Vec<Resource> {
        let (objects, problems) = cluster_state::load(&[path.to_owned()], self.loader);
        self.run.problems.extend(problems);
        objects
    }

    /// The rows that need a missing or empty file say so.
    fn expected(&mut self, path: &Path) -> Vec<Resource> {
        let (objects, problems) = cluster_state::load(&[path.to_owned()], self.loader);
        self.run.problems.extend(problems.into_iter().filter(|problem| path.exists() && problem.code != "empty-input"));
        objects
    }

    fn objects(&mut self, field: &Value) -> Vec<Resource> {
        self.paths(field).iter().flat_map(|path| self.read(path)).collect()
    }

    fn accept<T>(&mut self, loaded: Result<T, Vec<Diagnostic>>) -> Option<T> {
        loaded.map_err(|problems| self.run.problems.extend(problems)).ok()
    }

    /// Decodes the file under `key`, if there is one. `None` if it is unusable.
    fn single<T>(&mut self, key: &str, decode: fn(&Value, &Origin) -> Result<T, Vec<Diagnostic>>) -> Option<Option<T>> {
        let paths = self.paths(self.document.field(key));
        let loaded = paths.first().map(|path| load::single_noting(path, &mut self.run.problems, decode)).transpose();
        self.accept(loaded)
    }

    fn plan(&mut self, cache: &PolicyCache) -> (Plan, Vec<Refusal>) {
        let (mut compiled, mut refused) = (Vec::new(), Vec::new());
        for path in self.paths(self.document.field("policies")) {
            let loaded = cache.load(&path, self.loader);
            compiled.extend(loaded.policies.compiled.iter().cloned());
            refused.extend(loaded.refused.iter().cloned());
            self.run.problems.extend(loaded.policies.problems.iter().cloned());
        }
        let paths = self.paths(self.document.field("exceptions"));
        let sources =
            exceptions::Sources { paths, within_resources: false, within_policies: false, only_namespace: None };
        let exceptions = sources.load([].iter(), settings::DEFAULT_NAMESPACE, self.loader);
        self.run.problems.extend(exceptions.problems);
        let plan = Plan::new(compiled, exceptions.compiled);
        self.run.problems.extend(plan.diagnostics());
        (plan, refused)
    }

    fn payloads(&mut self) -> Vec<(Str, Resource)> {
        let listed = self.document.field("jsonPayloads");
        let field = if listed.items().is_empty() { self.document.field("jsonPayload") } else { listed };
        self.paths(field);
        let payloads = names(field).into_iter().filter_map(|name| {
            let keep = |value: &Value, origin: &Origin| Ok(Resource { value: value.clone(), origin: origin.clone() });
            let payload = self.accept(load::single(&beside(self.path, name), keep))?;
            Some((cleaned(name.as_ref()).to_string_lossy().into(), payload))
        });
        payloads.collect()
    }

    fn cluster_resources(&mut self) -> Vec<Resource> {
        let mut objects = Vec::new();
        for path in self.paths(self.document.field("clusterResources")) {
            let decode =
                |value: &Value, origin: &Origin| Ok((decode_file(value, origin, "ClusterResource")?, origin.clone()));
            let Some((file, origin)) = self.accept(load::single(&path, decode)) else { continue };
            objects.extend(self.objects(file.field("spec").field("crds")));
            let listed = file.field("spec").field("resources").items().iter();
            objects.extend(listed.map(|value| Resource { value: value.clone(), origin: origin.clone() }));
        }
        objects
    }

    /// As upstream, inline `values` replace the `variables` file.
    fn values(&mut self) -> Option<(Values, Given)> {
        match self.document.field("values") {
            Value::Null => self.single("variables", settings::values_of).map(Option::unwrap_or_default),
            inline => {
                let given = Given::Written(inline.clone(), self.origin.clone(), value::Path::of_keys(&["values"]));
                Some((Values::from_spec(inline), given))
            }
        }
    }

    fn context(&mut self) -> Option<(Answers, Vec<Resource>)> {
        let (mut answers, resources) = self.single("context", Answers::from_file)?.unwrap_or_default();
        let mut owner = self.document.clone();
        let entries = self.document.field("globalContextEntries").items().iter().enumerate();
        let entries: Vec<_> = entries.map(|(index, entry)| self.with_files_inlined(index, entry)).collect();
        owner.set(&["globalContextEntries"], entries.into_iter().collect::<Option<_>>()?);
        self.accept(answers.add_lists(&owner, &value::Path::root(), self.origin))?;
        Some((answers, resources))
    }

    fn with_files_inlined(&mut self, index: usize, entry: &Value) -> Option<Value> {
        let mut entry = entry.clone();
        let Some(files) = entry.as_map_mut()?.remove("resourceFiles").filter(|files| !files.is_null()) else {
            return Some(entry);
        };
        if !entry.field("resources").is_null() || !entry.field("data").is_null() {
            let place = yaml::locate(self.origin, &value::Path::of_keys(&["globalContextEntries"]).child(index)).key;
            let message = "an entry takes only one of `data`, `resources` and `resourceFiles`";
            return self.accept(Err(vec![Diagnostic::error("invalid-answer", message).at(place)]));
        }
        entry.set(&["resources"], self.objects(&files).into_iter().map(|object| object.value).collect());
        Some(entry)
    }
}
