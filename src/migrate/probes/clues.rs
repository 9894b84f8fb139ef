//! Reads a rule for the fields that it names, and for the values that it may tell apart there.

use super::samples;
use crate::jmespath::Expression;
use crate::policy::model::{
    Blueprint, Checks, Conditions, ContextEntry, DataSource, Gate, List, Node, Patches, Rule, Sited,
};
use crate::policy::variables;
use crate::value::{Path, Step, Str, Value};
use crate::yaml;

/// The first step of a path into the resource. A path into a lookup starts with its place in `lookups`.
pub(super) const OBJECT: &str = "object";
const MAX_CLUES: usize = 150;
const MAX_VALUES: usize = 24;
/// Of variables within variables.
const MAX_NESTING: usize = 3;
const MAX_PLACES: usize = 12;

/// A pattern with a field and values for each control of the Pod Security Standards.
const POD_SECURITY: &str = "
metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/probe: runtime/default|unconfined}}
spec:
  containers: &containers
    - ports: [{hostPort: 0}]
      securityContext:
        privileged: false
        allowPrivilegeEscalation: false
        runAsNonRoot: true
        runAsUser: 1
        procMount: Default|Unmasked
        capabilities: {drop: [ALL], add: [NET_BIND_SERVICE|CHOWN|SYS_ADMIN]}
        seccompProfile: {type: RuntimeDefault|Unconfined}
        seLinuxOptions: {type: container_t|spc_t}
  initContainers: *containers
  hostNetwork: false
  hostPID: false
  hostIPC: false
  securityContext:
    runAsNonRoot: true
    runAsUser: 1
    seccompProfile: {type: RuntimeDefault|Unconfined}
    sysctls: [{name: kernel.shm_rmid_forced|kernel.msgmax}]
";
const RARELY_SECURE: [&str; 4] = [
    "request.object.spec.volumes[].[hostPath.path, nfs.path, emptyDir]",
    "request.object.spec.os.name == 'windows'",
    "request.object.spec.containers[].securityContext.seLinuxOptions.[user, role]",
    "request.object.spec.securityContext.windowsOptions.hostProcess",
];

pub(super) struct Clue {
    /// Index 0 stands for any item.
    pub(super) path: Path,
    /// The first is the likeliest to suit the rule.
    pub(super) values: Vec<Value>,
    /// Whether it is left out of the probes that have every field.
    pub(super) is_rare: bool,
}

/// An object that a rule reads from the cluster.
pub(super) enum Lookup {
    Url(String),
    Named { api_version: String, kind: String, namespace: String, name: String, labels: Value },
}

#[derive(Default)]
pub(super) struct Clues {
    pub(super) all: Vec<Clue>,
    pub(super) lookups: Vec<Lookup>,
    /// The places that each variable stands for. A later one hides an earlier one.
    names: Vec<(Str, Vec<Path>)>,
    pub(super) is_rare: bool,
}

pub(super) fn object_root() -> Path {
    Path::of_keys(&[OBJECT])
}

/// `text` with a plain word for each variable.
fn without_variables(text: &str) -> String {
    let mut plain = text.to_owned();
    variables::find(text).into_iter().rev().for_each(|span| plain.replace_range(span, samples::WORD));
    plain
}

impl Clues {
    pub(super) fn note(&mut self, path: &Path, values: &[Value]) {
        if self.all.len() < MAX_CLUES && !self.all.iter().any(|clue| clue.path == *path) {
            self.all.push(Clue { path: path.clone(), values: Vec::new(), is_rare: self.is_rare });
        }
        let Some(clue) = self.all.iter_mut().find(|clue| clue.path == *path) else { return };
        for value in values {
            if clue.values.len() < MAX_VALUES && !clue.values.contains(value) {
                clue.values.push(value.clone());
            }
        }
    }

    pub(super) fn bind(&mut self, name: &str, mut places: Vec<Path>) {
        places.truncate(MAX_PLACES);
        self.names.push((name.into(), places));
    }

    /// The places that a path from a variable leads to.
    pub(super) fn resolve(&self, path: &Path) -> Vec<Path> {
        let key = |at: usize| if let Some(Step::Key(key)) = path.steps().get(at) { key.as_str() } else { "" };
        let own = |keys: &[&str]| vec![object_root().join(&Path::of_keys(keys))];
        let (bases, used) = match (self.names.iter().rfind(|(name, _)| name == key(0)), key(0), key(1)) {
            (Some((_, places)), ..) => (places.clone(), 1),
            (_, "request", "object" | "oldObject") => (own(&[]), 2),
            (_, "request", "name" | "namespace") => (own(&["metadata", key(1)]), 2),
            (_, "images", list) => {
                let list = if list.ends_with("ontainers") { list } else { "containers" };
                return vec![Path::of_keys(&[OBJECT, "spec", list]).child(0).child("image")];
            }
            _ => return Vec::new(),
        };
        let rest: Path = path.steps().iter().skip(used).cloned().collect();
        bases.iter().map(|base| base.join(&rest)).collect()
    }

    /// Notes what a JMESPath reads from `inputs`, or else from the variables, and gives the places of its result.
    fn query(&mut self, text: &str, inputs: Option<&[Path]>) -> Vec<Path> {
        self.text(text);
        let Ok(expression) = Expression::parse(&without_variables(text)) else { return Vec::new() };
        let trail = expression.trail();
        let places = |clues: &Self, path: &Path| match inputs {
            Some(inputs) => inputs.iter().map(|input| input.join(path)).collect(),
            None => clues.resolve(path),
        };
        for (path, constant) in &trail.reads {
            places(self, path).iter().for_each(|place| self.note(place, &samples::around(constant)));
        }
        trail.results.iter().flat_map(|path| places(self, path)).take(MAX_PLACES).collect()
    }

    fn text(&mut self, text: &str) -> Vec<Path> {
        let (mut text, mut places) = (text.to_owned(), Vec::new());
        for _ in 0..MAX_NESTING {
            for variable in variables::find(&text).into_iter().filter_map(|span| text.get(span)) {
                places.extend(self.query(&variables::expression(variable).0, None));
            }
            text = without_variables(&text);
        }
        places
    }

    /// Notes the variables anywhere in `value`.
    pub(super) fn data(&mut self, value: &Value) -> Vec<Path> {
        let mut places = self.text(value.text());
        value.items().iter().for_each(|item| places.extend(self.data(item)));
        for (key, child) in value.entries() {
            self.text(key);
            places.extend(self.data(child));
        }
        places
    }

    fn pattern(&mut self, pattern: &Value, at: &Path) {
        for (key, child) in pattern.entries() {
            self.text(key);
            let bare = key.strip_suffix(')').and_then(|key| key.split_once('(')).map_or(key.as_str(), |parts| parts.1);
            if !bare.starts_with('$') {
                self.pattern(child, &at.child(without_variables(bare).as_str()));
            }
        }
        pattern.items().iter().for_each(|item| self.pattern(item, &at.child(0)));
        if pattern.entries().is_empty() && pattern.items().is_empty() {
            self.text(pattern.text());
            let plain = pattern.as_str().map_or(pattern.clone(), |text| without_variables(text).into());
            self.note(at, &samples::around(&plain));
        }
    }

    pub(super) fn conditions(&mut self, conditions: &Node<Conditions>) {
        for condition in conditions.iter() {
            let sides = [condition.left.written(), condition.right.written()];
            for (own, other) in sides.into_iter().zip(sides.into_iter().rev()) {
                let values = samples::around(other);
                self.data(own).iter().for_each(|place| self.note(place, &values));
            }
        }
    }

    fn look_up(&mut self, lookup: Lookup) -> Vec<Path> {
        self.lookups.push(lookup);
        vec![Path::root().child(self.lookups.len() - 1)]
    }

    fn named(&mut self, names: [&str; 4], labels: Value) -> Vec<Path> {
        let [api_version, kind, namespace, name] = names.map(|text| {
            self.text(text);
            samples::fitting(&without_variables(text))
        });
        self.look_up(Lookup::Named { api_version, kind, namespace, name, labels })
    }

    pub(super) fn context(&mut self, entries: &List<ContextEntry>) {
        for entry in entries {
            let Some(source) = entry.sources().next() else { continue };
            let inputs = match source {
                DataSource::ConfigMap(map) => {
                    Some(self.named(["v1", "ConfigMap", &map.namespace, &map.name], Value::Null))
                }
                DataSource::ApiCall(call) => {
                    self.text(&call.url_path);
                    Some(self.look_up(Lookup::Url(without_variables(&call.url_path))))
                }
                DataSource::Variable(variable) => variable.value.given().map(|value| self.data(value)),
                _ => Some(Vec::new()),
            };
            let places = match source.query() {
                Some(query) => self.query(query, inputs.as_deref()),
                None => inputs.unwrap_or_default(),
            };
            self.bind(&entry.name, places);
        }
    }

    fn gate(&mut self, gate: &Gate) {
        self.context(&gate.context);
        self.conditions(&gate.preconditions);
    }

    /// Enters a `foreach`, and gives the places of its element.
    fn each(&mut self, list: &str, gate: &Gate, depth: usize) -> Vec<Path> {
        let lists = if list.trim_start().starts_with("{{") { self.text(list) } else { self.query(list, None) };
        let is_item = |path: &Path| matches!(path.steps().last(), Some(Step::Index(_)));
        let items: Vec<_> = lists.into_iter().map(|path| if is_item(&path) { path } else { path.child(0) }).collect();
        items.iter().for_each(|item| self.note(item, &[]));
        self.bind("element", items.clone());
        self.bind(&format!("element{depth}"), items.clone());
        self.gate(gate);
        items
    }

    fn checks(&mut self, checks: &Checks, roots: &[Path], depth: usize) {
        self.conditions(&checks.deny.conditions);
        for pattern in checks.patterns().filter(|pattern| pattern.is_given()) {
            roots.iter().for_each(|root| self.pattern(pattern, root));
        }
        for each in checks.loops.iter() {
            let items = self.each(&each.list, &each.gate, depth);
            self.checks(&each.checks, if each.element_scope.is_false() { roots } else { &items }, depth + 1);
        }
    }

    fn patches(&mut self, patches: &Patches, root: &Path, depth: usize) {
        self.pattern(&patches.strategic_merge, root);
        self.text(&patches.json);
        let plain = without_variables(&patches.json.replace("elementIndex", "`0`"));
        for operation in yaml::parse_str(&plain).unwrap_or_default().items() {
            for pointer in ["path", "from"].into_iter().filter_map(|key| operation.field(key).as_str()) {
                let step = |key: &str| match key == "-" || key == samples::WORD || key.parse::<i64>().is_ok() {
                    true => Step::Index(0),
                    false => key.replace("~1", "/").replace("~0", "~").as_str().into(),
                };
                self.pattern(operation.field("value"), &root.join(&pointer.split('/').skip(1).map(step).collect()));
            }
        }
        for each in patches.loops.iter() {
            self.each(&each.list, &each.gate, depth);
            self.patches(&each.patches, root, depth + 1);
        }
    }

    fn blueprint(&mut self, Blueprint { object, data, source, sources }: &Blueprint) {
        self.text(&object.name);
        self.text(&object.namespace);
        self.data(data);
        if source.name.is_set() {
            self.named([&object.api_version, &object.kind, &source.namespace, &source.name], Value::Null);
        }
        for kind in sources.kinds.texts() {
            let (api_version, kind) = kind.rsplit_once('/').unwrap_or(("v1", kind));
            self.named([api_version, kind, &sources.namespace, "source"], samples::labels(&sources.selector));
        }
    }

    pub(super) fn rule(&mut self, rule: &Rule) {
        let root = object_root();
        self.gate(&rule.gate);
        self.checks(&rule.validate.checks, std::slice::from_ref(&root), 0);
        self.text(&rule.validate.message);
        self.cel(rule);
        if rule.validate.pod_security.is_given() {
            self.pattern(&yaml::parse_str(POD_SECURITY).unwrap_or_default(), &root);
            for image in rule.validate.pod_security.exclusions.iter().flat_map(|entry| entry.images.iter()) {
                self.note(
                    &Path::of_keys(&[OBJECT, "spec", "containers"]).child(0).child("image"),
                    &samples::around(image.written()),
                );
            }
            self.is_rare = true;
            RARELY_SECURE.into_iter().for_each(|query| drop(self.query(query, None)));
            self.is_rare = false;
        }
        for target in rule.mutate.targets.iter() {
            let name = &target.object;
            let places = self
                .named([&name.api_version, &name.kind, &name.namespace, &name.name], samples::labels(&target.selector));
            self.bind("target", places.clone());
            self.gate(&target.gate);
            places.iter().for_each(|place| self.patches(&rule.mutate.patches, place, 0));
        }
        if rule.mutate.targets.is_empty() {
            self.patches(&rule.mutate.patches, &root, 0);
        }
        self.blueprint(&rule.generate.blueprint);
        for each in rule.generate.loops.iter() {
            self.each(&each.list, &each.gate, 0);
            self.blueprint(&each.blueprint);
        }
    }

    fn cel(&mut self, rule: &Rule) {
        self.bind("object", vec![object_root()]);
        self.bind("oldObject", vec![object_root()]);
        let check = &rule.validate.cel;
        if check.written().to_json().contains("namespaceObject") {
            let places = self.named(["v1", "Namespace", "", ""], Value::Null);
            self.bind("namespaceObject", places);
        }
        if check.parameter_kind.is_given() {
            let (kind, wanted) = (&check.parameter_kind, &check.parameter_ref);
            let names: [&str; 4] = [&kind.api_version, &kind.kind, &wanted.namespace, &wanted.name];
            let places = self.named(names, samples::labels(&wanted.selector));
            self.bind("params", places);
        }
        for named in rule.cel_preconditions.iter().chain(rule.validate.cel.variables.iter()) {
            let places = self.expression(&named.expression);
            self.bind(&named.name, places);
        }
        rule.validate.cel.validations.iter().for_each(|check| drop(self.expression(&check.expression)));
    }

    /// Follows the chains of fields in CEL by its words alone, and gives those that it found.
    fn expression(&mut self, text: &str) -> Vec<Path> {
        let (mut found, mut last, mut chain) = (Vec::new(), Vec::new(), Path::root());
        let (mut rest, mut is_binding) = (text, false);
        let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        while let Some(start) = rest.find(|letter| is_word(letter) || letter == '\'' || letter == '"') {
            let (gap, tail) = rest.split_at(start);
            let quote = tail.chars().next().filter(|letter| !is_word(*letter));
            let (word, after) = match quote {
                Some(quote) => tail.split_at(1).1.split_once(quote).unwrap_or_default(),
                None => tail.split_at(tail.find(|letter| !is_word(letter)).unwrap_or(tail.len())),
            };
            let gap = gap.trim().trim_start_matches(']').trim_end_matches('?');
            let is_call = quote.is_none() && after.starts_with('(');
            let is_selected = !is_call && gap == if quote.is_some() { "[" } else { "." };
            if is_selected {
                chain.push(word);
            }
            if !is_selected || !after.contains(is_word) {
                let places = self.resolve(&std::mem::take(&mut chain));
                places.iter().for_each(|place| self.note(place, &[]));
                found.extend(places.iter().cloned());
                last = if places.is_empty() { last } else { places };
            }
            match (quote, word.parse::<i64>()) {
                _ if is_selected && word != "variables" => {}
                (Some(_), _) => last.iter().for_each(|place| self.note(place, &samples::around(&word.into()))),
                (_, Ok(number)) => {
                    last.iter().for_each(|place| self.note(place, &samples::around(&Value::Int(number))))
                }
                // A loop over the keys of a map.
                _ if is_binding && text.contains(&format!("[{word}]")) => {
                    last.iter().for_each(|map| self.note(&map.child("*"), &[]));
                    last = last.iter().map(|map| map.child("*")).collect();
                    found.extend(last.iter().cloned());
                }
                _ if is_binding => self.bind(word, last.iter().map(|list| list.child(0)).collect()),
                _ if !is_call && word != "variables" => chain.push(word),
                _ => {}
            }
            is_binding = is_call && ["all", "exists", "exists_one", "filter", "map"].contains(&word);
            rest = after;
        }
        found
    }
}
