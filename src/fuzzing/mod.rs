//! The targets that `fuzz/` drives. Each takes any bytes, and panics only on a fault of ours.
//!
//! A target that needs two texts takes them from either side of a `---` line.

mod files;

use std::hint::black_box;
use std::sync::{Arc, LazyLock};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;

use crate::cel::{Activation, Dialect, Environment, Global, Host, Inferred, Program, Setting, Val, Wanted, type_at};
use crate::cluster::{Client, Snapshot};
use crate::go::time::{RFC3339, Time};
use crate::go::url::Url;
use crate::go::version_range::{VersionRange, parse_version};
use crate::go::{certificate, duration, random_text, regex};
use crate::jmespath::{Expression, Surroundings};
use crate::kube::image::Image;
use crate::kube::quantity::{self, Quantity};
use crate::kube::selector::Selector;
use crate::kube::wildcard;
use crate::patch::{JsonPatch, Leniency};
use crate::pattern::Pattern;
use crate::plan::classic::Template;
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::Model;
use crate::policy::{references, variables};
use crate::run::render;
use crate::schema::typed::{Definitions, Typed};
use crate::source::{Diagnostic, Document, Origin};
use crate::value::{Path, Value};
use crate::{cel, patch, yaml};

/// Each target with its name.
pub const TARGETS: [(&str, fn(&[u8])); 13] = [
    ("jmespath", |bytes| on_texts(bytes, jmespath)),
    ("variables", |bytes| on_texts(bytes, templates)),
    ("patterns", |bytes| on_texts(bytes, patterns)),
    ("quantities", |bytes| on_texts(bytes, quantities)),
    ("selectors", |bytes| on_texts(bytes, selectors)),
    ("images", |bytes| on_texts(bytes, images)),
    ("regex", |bytes| on_texts(bytes, regex)),
    ("documents", documents),
    ("cel", |bytes| on_texts(bytes, cel)),
    ("formats", formats),
    ("editing", |bytes| on_texts(bytes, files::editing)),
    ("helm", |bytes| on_texts(bytes, files::helm)),
    ("policies", |bytes| on_texts(bytes, files::policies)),
];

const FIXED: Surroundings = Surroundings { now: Timestamp::UNIX_EPOCH, seed: || 0 };

static POD: LazyLock<Value> = LazyLock::new(|| {
    let text = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "wéb", "labels": {"app": "web", "a/b": ""}},
      "spec": {"none": null, "priority": -9223372036854775808, "ratio": 1e308, "containers": [
        {"name": "a", "image": "a:1", "ports": [{"containerPort": 80}], "resources": {"limits": {"memory": "1Gi"}}},
        {"name": "b", "image": "r.io/b", "args": ["x", "y"], "securityContext": {"privileged": true}}]}}"#;
    Value::from_json(text).unwrap_or_default()
});

fn on_texts(bytes: &[u8], target: fn(&str, &str)) {
    let text = String::from_utf8_lossy(bytes);
    let (first, second) = text.split_once("\n---\n").unwrap_or((&text, ""));
    target(first, second);
}

/// Keeps work whose result nothing checks from being optimised away.
fn keep<T>(result: T) {
    black_box(result);
}

fn value_or_pod(text: &str) -> Value {
    yaml::parse_str(text).ok().filter(|value| *value != Value::Null).unwrap_or_else(|| POD.clone())
}

fn jmespath(text: &str, input: &str) {
    match Expression::parse(text) {
        Ok(expression) => {
            keep((expression.outline(), expression.root_paths(), expression.inspect(&Typed::unknown())));
            let result = expression.search(&value_or_pod(input), &FIXED);
            keep(result.map(|value| value.to_json()).map_err(|error| error.to_string()));
        }
        Err(error) => keep(error.to_string()),
    }
}

fn templates(text: &str, input: &str) {
    for span in variables::find(text) {
        let variable = text.get(span);
        assert!(variable.is_some(), "a variable's span is not in its text");
        keep(variable.map(variables::expression));
    }
    let input = value_or_pod(input);
    keep(references::resolve(text, &Path::of_keys(&["metadata", "name"]), &input));
    let template = Template::compile(&yaml::parse_str(text).unwrap_or_else(|_| text.into()));
    for expression in template.queries().iter().flat_map(|query| &query.expression) {
        keep(expression.search(&input, &FIXED));
    }
}

fn patterns(text: &str, resource: &str) {
    let Ok(written) = yaml::parse_str(text) else { return };
    let (pattern, resource) = (Pattern::compile(&written), value_or_pod(resource));
    assert_eq!(pattern.matches(&resource), pattern.check(&resource).is_ok());
    keep(patch::unmet_anchors(&written, &resource));
    keep(patch::strategic_merge(&resource, &written).map(|(merged, _)| patch::diff(&resource, &merged)));
    if let Ok(patch) = JsonPatch::from_value(&written) {
        keep([Leniency::Kyverno, Leniency::Strict].map(|mode| patch.apply(&resource, mode)));
    }
}

fn quantities(left: &str, right: &str) {
    if let Some(nanos) = duration::parse(left) {
        assert_eq!(duration::parse(&duration::format(nanos)), Some(nanos));
    }
    keep(crate::pattern::matches_scalar(&right.into(), &left.into()));
    let Some(amount) = Quantity::parse(left) else { return keep(quantity::parse_error(left)) };
    keep((amount.to_string(), amount.nanos(), amount.as_f64(), amount.as_i64(), quantity::stored_scale(left)));
    if let Some(other) = Quantity::parse(right) {
        assert_eq!(amount.cmp(&other), other.cmp(&amount).reverse());
        keep([amount.checked_add(other), amount.checked_sub(other)].map(|sum| sum.map(|sum| sum.to_string())));
    }
}

fn selectors(text: &str, labels: &str) {
    keep((KindSelector::parse(text), wildcard::matches(text, labels), crate::cluster::FieldSelector::parse(text)));
    let (written, labels) = (yaml::parse_str(text).unwrap_or_default(), value_or_pod(labels));
    let parsed = [Selector::parse(text), Selector::from_value(&written), Selector::from_value_with_wildcards(&written)];
    keep(parsed.map(|selector| selector.map(|selector| selector.matches(&labels))));
}

fn images(text: &str, _: &str) {
    keep(Image::parse(text).map(|image| (image.reference(), image.reference_with_tag())));
}

fn regex(pattern: &str, text: &str) {
    keep(random_text::matching(pattern, 0));
    let Ok(regex) = regex::compile(pattern) else { return };
    assert_eq!(regex.is_match(text), !regex.find_all(text).is_empty());
    keep((regex.replace_all(text, text), regex.replace_all_literal(text, "é")));
}

/// The first byte picks the format, so that each has a search of its own.
fn formats(bytes: &[u8]) {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    match choice {
        b't' => on_texts(bytes, times),
        b'u' => on_texts(bytes, urls),
        b'v' => on_texts(bytes, versions),
        b's' => on_texts(bytes, schedules),
        b'e' => on_texts(bytes, |text, value| keep(render::substitute_all(text, value))),
        b'p' => on_texts(bytes, |text, _| keep(certificate::decode(text))),
        b'c' => keep(["CERTIFICATE", "CERTIFICATE REQUEST"].map(|label| {
            certificate::decode(&format!("-----BEGIN {label}-----\n{}\n-----END {label}-----", STANDARD.encode(bytes)))
        })),
        _ => {}
    }
}

fn times(layout: &str, text: &str) {
    let Ok(time) = Time::parse(layout, text) else { return };
    let printed = time.to_rfc3339();
    keep((time.to_cron(), time.truncate(7).plus(i64::MIN).since(time), printed.map(|it| Time::parse(RFC3339, &it))));
}

fn urls(text: &str, _: &str) {
    keep(Url::check_request(text));
    keep(Url::parse(text).map(|url| (url.hostname(), url.port(), url.escaped_path(), url.query_pairs().count())));
    keep(Client::new(&Snapshot::new(Vec::new(), &|_| Vec::new(), "default".into())).get_path(text));
}

fn versions(range: &str, version: &str) {
    keep(render::admits(range, version));
    let Ok(range) = VersionRange::parse(range) else { return };
    keep((range.comparisons(), parse_version(version).map(|version| range.contains(&version))));
}

fn schedules(schedule: &str, _: &str) {
    for (version, kind) in [("kyverno.io/v2", "CleanupPolicy"), ("policies.kyverno.io/v1", "DeletingPolicy")] {
        let mut policy = Value::default();
        for (keys, text) in [(&["apiVersion"][..], version), (&["kind"], kind), (&["spec", "schedule"], schedule)] {
            policy.set(keys, text.into());
        }
        let (model, mut faults) = Model::decode(&policy);
        crate::policy::check::check(&model, &mut faults);
    }
}

fn documents(bytes: &[u8]) {
    let [whole, pieces] = [usize::MAX, 3].map(|chunk| yaml::split_in_chunks(bytes, chunk));
    let texts = |documents: &[Result<Document, Diagnostic>]| -> Vec<String> {
        documents.iter().flatten().map(|document| document.text.clone()).collect()
    };
    assert_eq!(texts(&whole), texts(&pieces), "the size of a read changes the documents");
    for document in whole.into_iter().flatten() {
        if let Some([fast, general]) = yaml::by_both_readers(&document.text) {
            assert_eq!(fast, general, "the two readers disagree");
        }
        let alone = |count| (0..count).map(|index| yaml::parse_item(&document, index)).collect();
        let items: Option<Value> = yaml::list_items(&document, &|_| true).and_then(|cuts| alone(cuts.items.len()));
        let parsed = yaml::parse(&document);
        if let Some(items) = items {
            assert_eq!(
                Some(&items),
                parsed.as_ref().ok().map(|list| list.field("items")),
                "items differ when read alone"
            );
        }
        let Ok(value) = parsed else { continue };
        let mut emitted = String::new();
        yaml::emit(&value, &mut emitted);
        assert_eq!(yaml::parse_str(&emitted), Ok(value), "emitted as {emitted:?}");
        keep(yaml::locate(&Origin::of(Arc::new(document)), &Path::of_keys(&["metadata", "name"])));
    }
}

/// One object behind every global, in an empty cluster.
struct Subject(Value);

impl Activation for Subject {
    fn global(&self, _: Global) -> Val {
        Val::from(&self.0)
    }

    fn variable(&self, _: usize) -> Result<Val, cel::Error> {
        Ok(Val::from(&self.0))
    }

    fn variable_program(&self, _: usize) -> Option<&Program> {
        None
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Subject {
    fn now(&self) -> Timestamp {
        FIXED.now
    }

    fn seed(&self) -> u64 {
        0
    }
}

fn cel(text: &str, object: &str) {
    let environment = Environment { globals: &[Global::Object], variables: &["pod".into()], is_strict: false };
    let pod = Definitions::default().type_of("v1", "Pod");
    let (schemas, variables) = (&Typed::unknown().with_member("object", pod), &[Inferred::unsure()]);
    let setting = Setting {
        dialect: if object.is_empty() { Dialect::Any } else { Dialect::MutatingAdmission },
        wanted: Wanted::Bool,
        is_cluster_wide: false,
        withheld: &[],
        schemas,
        variables,
    };
    cel::print_and_read_back(text);
    keep(type_at(text, Some(text.len() / 2), &environment, &setting));
    let Ok(program) = Program::compile(text, &environment) else { return };
    let subject = Subject(value_or_pod(object));
    let result = program.evaluate(&subject);
    keep((program.describe(&result), program.blame(&subject, &subject.0), program.causes(&subject)));
    keep(program.check(&setting));
    keep(result.and_then(|value| value.to_value()).map(|value| value.to_json()));
}
