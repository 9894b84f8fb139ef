//! Builds resources, users and cluster objects from a rule, such that some pass it and some do not.

mod clues;
mod mould;
mod samples;
mod subresource;

use rustc_hash::FxHashSet;

use self::clues::{Clues, Lookup, OBJECT, object_root};
use self::mould::Mould;
use self::samples::{WORD, fitting};
use self::subresource::Subresource;
use crate::engine::Operation;
use crate::kube::{kinds, split_api_version};
use crate::policy::PolicyInfo;
use crate::policy::autogen::PodTemplate;
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Filter, Node, Rule, Sited, Spec};
use crate::value::{Map, Path, Step, Value, object};

/// What a probe is called, unless its rule asks for a name.
pub(crate) const PROBE_NAME: &str = WORD;
const MAX_KINDS: usize = 4;
const MAX_USERS: usize = 6;
/// How many probes that the rule treats in a new way are varied in their turn.
const MAX_BASES: usize = 8;
const CONTROLLERS: [(&str, &str); 6] = [
    ("apps/v1", "Deployment"),
    ("batch/v1", "CronJob"),
    ("apps/v1", "StatefulSet"),
    ("batch/v1", "Job"),
    ("apps/v1", "DaemonSet"),
    ("apps/v1", "ReplicaSet"),
];

/// One admission request, and the cluster that it is sent to.
#[derive(Clone)]
pub(crate) struct Probe {
    pub(crate) object: Value,
    pub(crate) operation: Operation,
    /// As in a user info file.
    pub(crate) user: Value,
    /// A list of the objects that exist. For an UPDATE, the old object may be among them.
    pub(crate) cluster: Value,
    /// As in a values file. It is null but for a subresource.
    pub(crate) values: Value,
}

/// What the old rule made of a probe.
#[derive(Default, PartialEq)]
pub(super) struct Reaction {
    /// How far it got: no result, a skip, a pass, or a failure or change.
    pub(super) depth: u8,
    /// The field that it objected to.
    pub(super) field: Option<Path>,
}

pub(super) struct Prober {
    moulds: Vec<(Mould, Option<Subresource>)>,
    pub(super) operations: Vec<Operation>,
    pub(super) users: Vec<Value>,
    /// With every field that the lookups read, with other values there, without those fields, and without the objects.
    clusters: Vec<Value>,
    reads_old_object: bool,
}

/// An object to start from, and the subresource that it is sent to.
type Seed = (Value, Option<Subresource>);

fn blank(api_version: &str, kind: &str, namespace: &str, name: &str) -> Value {
    let or_word = |text: &str| Value::from(if text.is_empty() { WORD } else { text });
    let mut metadata = object! { "name" => or_word(name) };
    if kinds::builtin(split_api_version(api_version).0, kind).is_none_or(|known| known.namespaced) {
        metadata.set(&["namespace"], or_word(namespace));
    }
    object! { "apiVersion" => api_version, "kind" => kind, "metadata" => metadata }
}

/// An object for each kind that an entry of `kinds` stands for.
fn blanks(entry: &str, namespace: &str) -> Vec<Seed> {
    let KindSelector { group, version, kind, subresource, .. } = KindSelector::parse(entry);
    let names =
        if kind == "*" { vec!["Pod".into(), "ConfigMap".into(), "Namespace".into()] } else { vec![fitting(&kind)] };
    let of_kind = |kind: &String| {
        let known = if group == "*" { kinds::named(kind) } else { kinds::builtin(&group, kind) };
        let group = known.map_or_else(|| group.replace('*', "example.com"), |known| known.group.into());
        let preferred = known.and_then(|known| known.versions().next()).unwrap_or("v1");
        let version = if version.contains('*') { preferred } else { &version };
        let mut object = blank(format!("{group}/{version}").trim_start_matches('/'), kind, namespace, WORD);
        let part =
            (!subresource.is_empty()).then(|| subresource::enter(&mut object, &subresource.replace('*', "status")));
        (object, part)
    };
    names.iter().map(of_kind).collect()
}

/// A name from which `plural` would be guessed.
fn guess_kind(plural: &str) -> Option<String> {
    let (first, rest) = plural.split_at_checked(1)?;
    let endings = [("ies", "y"), ("s", ""), ("es", "")].into_iter();
    let mut names = endings.filter_map(|(many, one)| Some(first.to_uppercase() + rest.strip_suffix(many)? + one));
    names.find(|kind| kinds::guess_plural(kind) == plural)
}

/// The object that a lookup would find, and whether the answer is a list of such.
fn looked_up(lookup: &Lookup) -> Option<(Value, bool)> {
    let url = match lookup {
        Lookup::Named { api_version, kind, namespace, name, labels } => {
            let mut object = blank(api_version, kind, namespace, name);
            if !labels.entries().is_empty() {
                object.set(&["metadata", "labels"], labels.clone());
            }
            return Some((object, false));
        }
        Lookup::Url(url) => url.split('?').next()?,
    };
    let parts: Vec<_> = url.split('/').filter(|part| !part.is_empty()).collect();
    let (group, version, rest) = match parts.as_slice() {
        ["api", version, rest @ ..] => ("", version, rest),
        ["apis", group, version, rest @ ..] => (*group, version, rest),
        _ => return None,
    };
    let (namespace, rest) = match rest {
        ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
        _ => (WORD, rest),
    };
    let plural = *rest.first()?;
    let kind = match kinds::all().find(|known| (known.group, known.plural) == (group, plural)) {
        Some(known) => known.kind.to_owned(),
        None => guess_kind(plural)?,
    };
    let api_version = format!("{group}/{version}");
    Some((blank(api_version.trim_start_matches('/'), &kind, namespace, rest.get(1).unwrap_or(&WORD)), rest.len() < 2))
}

fn user(name: &str, group: &str) -> Value {
    object! { "userInfo" => object! { "username" => name, "groups" => vec![Value::from(group)] } }
}

/// A stranger, and then each user that a filter names.
fn users(filters: &[&Node<Filter>]) -> Vec<Value> {
    const STRANGER: &str = "system:serviceaccount:probe:probe";
    let subjects = filters.iter().flat_map(|filter| filter.subjects.iter());
    let named = subjects.map(|subject| match (&*subject.kind, fitting(&subject.name)) {
        ("Group", name) => user(STRANGER, &name),
        ("ServiceAccount", name) => user(&format!("system:serviceaccount:{}:{name}", subject.namespace), WORD),
        (_, name) => user(&name, WORD),
    });
    [user(STRANGER, WORD)].into_iter().chain(named).take(MAX_USERS).collect()
}

/// What `filter` asks of an object's metadata, the first value of each fitting it. Adds the Namespace that it selects.
fn demands(filter: &Filter, namespaces: &mut Vec<Value>) -> Vec<(Vec<String>, Vec<Value>)> {
    let wanted = &filter.resources;
    let path = |keys: &[&str]| ["metadata"].iter().chain(keys).map(|key| fitting(key)).collect();
    let names = if wanted.name.is_set() { wanted.name.written() } else { wanted.names.written() };
    let mut all = vec![
        (path(&["name"]), samples::around(names)),
        (path(&["namespace"]), samples::around(wanted.namespaces.written())),
    ];
    for (section, entries) in [("labels", &samples::labels(&wanted.selector)), ("annotations", &*wanted.annotations)] {
        all.extend(entries.entries().iter().map(|(key, value)| (path(&[section, key]), samples::around(value))));
    }
    if wanted.namespace_selector.is_given() {
        let name = format!("selected-{}", namespaces.len());
        let mut namespace = blank("v1", "Namespace", "", &name);
        namespace.set(&["metadata", "labels"], samples::labels(&wanted.namespace_selector));
        namespaces.push(namespace);
        all.push((path(&["namespace"]), vec![name.into(), WORD.into()]));
    }
    all.retain(|(_, values)| !values.is_empty());
    all
}

/// The objects that the match takes, with no field that it does not ask for. Its other values become clues.
fn seeds([matched, excluded]: [&Clause; 2], home: &str, clues: &mut Clues, namespaces: &mut Vec<Value>) -> Vec<Seed> {
    let filters = matched.deciding_filters();
    let wanted: Vec<_> = filters.iter().chain(excluded.filters()).map(|filter| demands(filter, namespaces)).collect();
    clues.is_rare = true;
    for (keys, values) in wanted.iter().flatten() {
        clues.note(&object_root().join(&keys.iter().map(|key| Step::from(key.as_str())).collect()), values);
    }
    for label in matched.filters().chain(excluded.filters()).flat_map(|it| it.resources.selector.expressions.iter()) {
        let path = Path::of_keys(&[OBJECT, "metadata", "labels", label.field("key").text()]);
        clues.note(&path, &samples::around(label.field("values")));
    }
    let mut seeds = Vec::new();
    for (index, filter) in filters.iter().enumerate() {
        for (mut seed, part) in filter.resources.kinds.texts().flat_map(|entry| blanks(entry, home)) {
            let own =
                wanted.iter().take(filters.len()).enumerate().filter(|(at, _)| matched.needs_all() || *at == index);
            for (keys, values) in own.flat_map(|(_, demands)| demands) {
                let mut keys: Vec<_> = keys.iter().map(String::as_str).collect();
                if seed.field("kind").text() == "Namespace" && keys == ["metadata", "namespace"] {
                    keys = vec!["metadata", "name"];
                }
                if keys != ["metadata", "namespace"] || !seed.field("metadata").field("namespace").is_null() {
                    seed.set(&keys, values.first().map(Value::to_text).unwrap_or_default().into());
                }
            }
            seeds.push((seed, part));
        }
    }
    seeds.truncate(MAX_KINDS);
    seeds
}

/// A Pod as the template of the controller whose turn it is.
fn in_controller(pod: &Value, turn: usize) -> Option<Value> {
    let (api_version, kind) = CONTROLLERS.get(turn % CONTROLLERS.len())?;
    let (metadata, mut spec) = (pod.field("metadata"), pod.field("spec").clone());
    spec.as_map_mut()?.remove("ephemeralContainers");
    let kept = metadata.entries().iter().filter(|(key, _)| key == "labels" || key == "annotations");
    let template = object! { "metadata" => kept.cloned().collect::<Map>(), "spec" => spec };
    let mut controller = blank(api_version, kind, metadata.field("namespace").text(), metadata.field("name").text());
    let place = if *kind == "CronJob" { PodTemplate::CronJob } else { PodTemplate::Controller };
    controller.set(place.keys(), template);
    Some(Mould::new(controller.clone(), &[], &[]).finished(&controller))
}

impl Prober {
    /// For `rule`, or else for a cleanup policy.
    pub(super) fn new(policy: &PolicyInfo, rule: Option<&Node<Rule>>) -> Option<Self> {
        let mut clues = Clues::default();
        let (clauses, text) = match (rule, &policy.model.spec) {
            (Some(rule), _) => {
                clues.rule(rule);
                ([&*rule.matched, &*rule.excluded], rule.written().to_json())
            }
            (None, Spec::Cleanup(spec)) => {
                clues.bind("target", vec![object_root()]);
                clues.context(&spec.context);
                clues.conditions(&spec.conditions);
                ([&*spec.matched, &*spec.excluded], String::new())
            }
            _ => return None,
        };
        let mut namespaces = vec![blank("v1", "Namespace", "", WORD)];
        let seeds = seeds(clauses, &policy.namespace, &mut clues, &mut namespaces);
        let moulds =
            seeds.into_iter().map(|(seed, part)| (Mould::new(seed, &clues.all, object_root().steps()), part)).collect();
        let found = clues.lookups.iter().enumerate().filter_map(|(index, lookup)| {
            let (object, is_list) = looked_up(lookup)?;
            let root = Path::root().child(index);
            Some(Mould::new(object, &clues.all, if is_list { root.child("items").child(0) } else { root }.steps()))
        });
        let found: Vec<_> = found.collect();
        let picks = [Some(0), Some(1), None].into_iter().take(if found.is_empty() { 1 } else { 3 });
        let cluster = |pick| namespaces.iter().cloned().chain(found.iter().map(|it| it.cast(&mut |_| pick))).collect();
        let empty = (!found.is_empty()).then(|| namespaces.clone().into());
        let mut operations = vec![Operation::Create, Operation::Update];
        operations.extend(text.contains(Operation::Delete.name()).then_some(Operation::Delete));
        Some(Self {
            moulds,
            operations,
            users: users(&clauses.iter().flat_map(|clause| clause.filters()).collect::<Vec<_>>()),
            clusters: picks.map(cluster).chain(empty).collect(),
            reads_old_object: text.contains("oldObject"),
        })
    }

    /// `object` under each operation, as each user and in each cluster.
    fn requests(&self, object: &Value, part: Option<&Subresource>) -> Vec<Probe> {
        let operations = part.map_or(self.operations.as_slice(), |part| std::slice::from_ref(&part.operation));
        let mut all = Vec::new();
        for cluster in &self.clusters {
            for user in &self.users {
                let probe = |operation: &Operation| Probe {
                    object: object.clone(),
                    operation: *operation,
                    user: user.clone(),
                    cluster: cluster.clone(),
                    values: part.map(|part| part.values.clone()).unwrap_or_default(),
                };
                all.extend(operations.iter().map(probe));
            }
        }
        all
    }

    /// Hands about `budget` probes to `run`. Those that the rule treats in a new way are varied further.
    pub(super) fn explore(&self, budget: usize, run: &mut dyn FnMut(&Probe) -> Reaction) {
        self.moulds
            .iter()
            .for_each(|(mould, part)| self.explore_kind(mould, part.as_ref(), budget / self.moulds.len(), run));
    }

    fn explore_kind(
        &self,
        mould: &Mould,
        part: Option<&Subresource>,
        budget: usize,
        run: &mut dyn FnMut(&Probe) -> Reaction,
    ) {
        let mut starts: Vec<_> = [Some(0), None, Some(1)].into_iter().map(|pick| mould.cast(&mut |_| pick)).collect();
        starts.dedup();
        // The request under which the rule gets furthest serves for most probes.
        let tried = starts.iter().flat_map(|start| self.requests(start, part)).map(|probe| (run(&probe).depth, probe));
        let Some((_, usual)) = tried.reduce(|best, next| if next.0 > best.0 { next } else { best }) else { return };
        let (mut seen, mut reactions, mut bases) = (FxHashSet::default(), Vec::new(), Vec::new());
        let mut try_out = |object: Value, base: &Value, bases: &mut Vec<Value>| {
            if !seen.insert(object.to_json()) {
                return;
            }
            let (turn, probe) = (seen.len(), Probe { object, ..usual.clone() });
            let reaction = run(&probe);
            let is_new = !reactions.contains(&reaction);
            if is_new || turn % 4 == 0 {
                let others = self.requests(&probe.object, part);
                others.get(turn / 4 % others.len().max(1)).map(&mut *run);
            }
            if part.is_none() && probe.object.field("kind").text() == "Pod" && (is_new || turn % 4 == 1) {
                for turn in (turn / 4..).take(if is_new { 2 } else { 1 }) {
                    in_controller(&probe.object, turn).map(|object| run(&Probe { object, ..usual.clone() }));
                }
            }
            if self.reads_old_object && part.is_none_or(|part| part.operation == Operation::Update) {
                for [old, new] in [[base, &probe.object], [&probe.object, base]] {
                    let cluster = usual.cluster.items().iter().chain([old]).cloned().collect();
                    run(&Probe { object: new.clone(), operation: Operation::Update, cluster, ..usual.clone() });
                }
            }
            if is_new && bases.len() < MAX_BASES {
                reactions.push(reaction);
                bases.push(probe.object);
            }
        };
        let mut dice = fastrand::Rng::with_seed(1);
        let mixed =
            (0..budget / 8).map(|_| mould.cast(&mut |count| (dice.u8(..4) > 0).then(|| dice.usize(..count.max(1)))));
        let mixed: Vec<_> = mixed.collect();
        starts
            .iter()
            .chain(&mixed)
            .for_each(|start| try_out(start.clone(), starts.first().unwrap_or(start), &mut bases));
        let (mut left, mut next) = (budget, 0);
        while let Some(base) = bases.get(next).cloned() {
            let mut variations = mould.variations(&base);
            dice.shuffle(&mut variations);
            variations.truncate(left / if next == 0 { 2 } else { 3 });
            (left, next) = (left - variations.len(), next + 1);
            variations.iter().for_each(|object| try_out(mould.finished(object), &base, &mut bases));
        }
    }
}
