use std::sync::Arc;

use super::*;
use crate::schema::table::Body;
use crate::source::{Document, Severity};
use crate::yaml;

/// A cluster that holds these objects.
struct Holding(Vec<Value>);

impl Surroundings for Holding {
    fn custom_definition(&self, _: &str, kind: &str) -> Option<Value> {
        self.0.iter().find(|it| at(it, &["spec", "names", "kind"]).text() == kind).cloned()
    }

    fn service_account(&self, _: &str, name: &str) -> Option<Value> {
        self.0.iter().find(|it| at(it, &["metadata", "name"]).text() == name).cloned()
    }

    fn is_namespaced(&self, group: &str, kind: &str) -> bool {
        crate::kube::kinds::builtin(group, kind).is_none_or(|info| info.namespaced)
    }

    fn default_namespace(&self) -> Str {
        "default".into()
    }
}

fn parse(text: &str) -> Value {
    yaml::parse(&Document::whole("a.yaml", text)).unwrap()
}

fn object(kind: &str, fields: &str) -> Value {
    let (api_version, kind) = kind.split_once(' ').unwrap();
    parse(&format!("{{apiVersion: {api_version}, kind: {kind}, {fields}}}"))
}

fn dotted<'v>(value: &'v Value, path: &str) -> &'v Value {
    path.split('.').fold(value, |node, step| step.parse().map_or(node.field(step), |index: usize| &node.items()[index]))
}

fn definition(schema: &str) -> Value {
    parse(&format!("spec: {{names: {{kind: Box}}, versions: [{{name: v1, schema: {{openAPIV3Schema: {schema}}}}}]}}"))
}

#[test]
fn each_case_has_the_servers_form_and_keeps_it() {
    let cluster = Holding(vec![object(
        "v1 ServiceAccount",
        "metadata: {name: quiet}, automountServiceAccountToken: false, imagePullSecrets: [{name: key}]",
    )]);
    for line in include_str!("cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let [kind, fields, path, expected] = line.split(" | ").collect::<Vec<_>>()[..] else { panic!("{line}") };
        let admitted = admit(&object(kind, fields), &cluster);
        assert_eq!(admitted.mistyped, [], "{line}");
        assert_eq!(dotted(&admitted.object, path), &parse(expected), "{line}");
        assert_eq!(default_again(&admitted.object, &cluster).object, admitted.object, "{line}");
    }
}

#[test]
fn a_wrong_type_is_named_and_stays() {
    for (fields, path, expected) in [
        ("spec: {containers: {name: a}}", "spec.containers", "a list"),
        ("spec: {containers: [{env: [{value: 1}]}]}", "spec.containers[0].env[0].value", "a string"),
        ("spec: {hostPID: 'true'}", "spec.hostPID", "a boolean"),
        ("spec: {hostPID: 0}", "spec.hostPID", "a boolean"),
        ("spec: {priority: 2147483648}", "spec.priority", "an integer of 32 bits"),
        ("spec: {priority: 1.5}", "spec.priority", "an integer"),
        ("spec: {overhead: {cpu: 1GB}}", "spec.overhead.cpu", "a quantity such as `512Mi`"),
        ("status: {startTime: today}", "status.startTime", "a time such as `2006-01-02T15:04:05Z`"),
        ("spec: []", "spec", "a map"),
    ] {
        let admitted = admit(&object("v1 Pod", fields), &Holding(Vec::new()));
        let [fault] = &admitted.mistyped[..] else { panic!("{fields}: {admitted:?}") };
        assert_eq!((fault.path.to_string().as_str(), fault.expected), (path, expected));
        assert_eq!(admitted.object.at(&fault.path), Some(&fault.found));
    }
}

#[test]
fn diagnostics_stand_at_their_lines_and_show_no_secret() {
    let text = "apiVersion: v1\nkind: Secret\nimutable: true\ndata:\n  key: hunter2!\n";
    let origin = Origin::of(Arc::new(Document::whole("a.yaml", text)));
    let found = admit(&parse(text), &Holding(Vec::new())).diagnostics(&origin);
    let summary = |it: &Diagnostic| (it.severity, it.place.as_ref().unwrap().line, it.help.clone());
    let expected = [(Severity::Error, 5, None), (Severity::Notice, 3, Some("did you mean `immutable`?".to_owned()))];
    assert_eq!(found.iter().map(summary).collect::<Vec<_>>(), expected);
    assert_eq!(found[0].message, "`data.key` must be base64, but is other text");
}

#[test]
fn what_does_not_change_is_shared() {
    let written = object("v1 Pod", "metadata: {labels: {a: b}}, spec: {containers: [{env: [{name: A, value: b}]}]}");
    let admitted = admit(&written, &Holding(Vec::new())).object;
    let both = |path| [&written, &admitted].map(|object| dotted(object, path));
    assert!(matches!(both("metadata.labels"), [old, new] if std::ptr::eq(old.entries(), new.entries())));
    assert!(matches!(both("spec.containers.0.env"), [old, new] if std::ptr::eq(old.items(), new.items())));
}

#[test]
fn defaulting_again_runs_no_plugin() {
    let again = default_again(&object("v1 Pod", "spec: {containers: [{name: a}]}"), &Holding(Vec::new())).object;
    assert_eq!(dotted(&again, "spec.dnsPolicy").text(), "ClusterFirst");
    assert!(dotted(&again, "spec.volumes").is_null() && dotted(&again, "spec.serviceAccountName").is_null());
}

#[test]
fn a_custom_resource_is_pruned_and_defaulted() {
    let cluster = Holding(vec![definition(
        "{type: object, properties: {size: {type: integer, default: 2}, note: {type: string}, \
         owner: {type: string, nullable: true, default: a}, \
         lid: {type: object, default: {}, properties: {shut: {type: boolean, default: true}}}, \
         open: {type: array, x-kubernetes-preserve-unknown-fields: true, items: {type: object}}}}",
    )]);
    let written = "metadata: {name: a, other: b}, size: null, note: null, owner: null, sise: 1, open: [{a: 1}]";
    let admitted = admit(&object("a.example/v1 Box", written), &cluster);
    let expected = "metadata: {name: a, namespace: default}, size: 2, owner: null, lid: {shut: true}, open: [{a: 1}]";
    assert_eq!(admitted.object, object("a.example/v1 Box", expected));
    let dropped: Vec<_> = admitted.dropped.iter().map(|it| (it.path.to_string(), it.nearest.as_deref())).collect();
    assert_eq!(dropped, [("metadata.other".to_owned(), None), ("sise".to_owned(), Some("size"))]);
    assert_eq!(admit(&object("a.example/v1 Box", "size: big"), &cluster).mistyped[0].expected, "an integer");
}

#[test]
fn a_kind_with_no_schema_keeps_all_but_its_metadata() {
    for kind in ["a.example/v1 Box", "extensions/v1beta1 Deployment", "core.v1 Probe"] {
        let admitted = admit(&object(kind, "metadata: {labels: {}}, spec: {a: null, b: []}"), &Holding(Vec::new()));
        assert!(!admitted.has_schema);
        assert_eq!(admitted.object, object(kind, "metadata: {namespace: default}, spec: {a: null, b: []}"));
    }
}

#[test]
fn defaults_that_multiply_end_in_an_error() {
    let level = |inner| {
        format!("{{type: object, properties: {{a: {{type: array, default: [{{}}, {{}}, {{}}], items: {inner}}}}}}}")
    };
    let cluster = Holding(vec![definition(&(0..30).fold("{}".to_owned(), |inner, _| level(inner)))]);
    assert_eq!(admit(&object("a.example/v1 Box", "metadata: {}"), &cluster).mistyped.len(), 1);
}

#[test]
fn every_struct_fits_the_decoders_bit_set() {
    for line in include_str!("../tables/server.tsv").lines() {
        let (name, origin) = line.split('\t').next().unwrap().split_once('@').unwrap();
        let body = SERVER.find(name, origin).unwrap().body();
        assert!(matches!(body, Body::Struct(_, cells) if cells.len() <= 128), "{name}");
    }
}
