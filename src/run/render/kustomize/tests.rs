//! The tracer is held against output that kustomize gave, which `.ci/check-kustomize` keeps true.

use super::*;
use crate::source::{Document, Origin, Traced};
use crate::value::{self, Step, Value};
use crate::yaml;

const FIXTURE: &str = "testdata/render/traced";

fn rendered(kind: &str) -> Value {
    let documents = Source::file(&Path::new(FIXTURE).join("rendered.yaml")).documents();
    documents.map(|it| yaml::parse(&it.unwrap()).unwrap()).find(|it| it.field("kind").text() == kind).unwrap()
}

fn tracer(additions: Vec<(Str, Setting)>) -> BuildTracer {
    let survey = Survey::of(&Build { additions, ..Build::of(&Path::new(FIXTURE).join("overlay")) }, false);
    assert_eq!(survey.problems, []);
    BuildTracer::new(survey)
}

fn path(dotted: &str) -> value::Path {
    let dotted = dotted.replace("POD", "spec.template.spec");
    dotted.split('.').map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect()
}

fn shown(traced: Option<Traced>) -> String {
    let Some(Traced { value, .. }) = traced else { return "unknown".into() };
    format!("{} {}", value.file.trim_start_matches(FIXTURE).trim_start_matches('/'), value.line_text.trim())
}

#[test]
fn each_field_is_placed_at_the_line_that_set_it() {
    let tracer = tracer(Vec::new());
    let cases = "\
        Deployment POD.hostNetwork base/workloads.yaml hostNetwork: true
        Deployment metadata.name base/workloads.yaml name: web
        Deployment metadata.namespace overlay/kustomization.yaml namespace: prod
        Deployment metadata.labels base/workloads.yaml labels: {tier: front}
        Deployment spec.selector.matchLabels.team overlay/kustomization.yaml team: shop
        Deployment spec.template.metadata.annotations overlay/kustomization.yaml commonAnnotations:
        Deployment spec.replicas overlay/kustomization.yaml count: 3
        Deployment POD.containers.0 base/workloads.yaml - name: cache
        Deployment POD.containers.0.image overlay/kustomization.yaml newTag: latest
        Deployment POD.containers.0.imagePullPolicy overlay/merge.yaml imagePullPolicy: Always
        Deployment POD.containers.1.image overlay/kustomization.yaml - {name: shop/app, newName: mirror/app, newTag: \"2\"}
        Deployment POD.containers.1.envFrom.0.configMapRef.name base/workloads.yaml - configMapRef: {name: settings}
        Deployment POD.containers.1.env.0.value base/kustomization.yaml - REGION=north
        Deployment POD.containers.1.env.1.value unknown
        Deployment POD.containers.1.securityContext unknown
        Deployment POD.containers.1.securityContext.capabilities.add unknown
        Deployment POD.containers.1.securityContext.capabilities.add.0 base/workloads.yaml add: [CHOWN]
        Deployment POD.containers.1.securityContext.capabilities.add.1 overlay/operations.yaml - op: add
        Deployment POD.containers.2 sidecar/kustomization.yaml - name: proxy
        Deployment POD.containers.2.securityContext.privileged sidecar/kustomization.yaml privileged: true
        Deployment POD.volumes.0.hostPath overlay/operations.yaml hostPath: {path: /etc}
        Pod spec.hostPID overlay/kustomization.yaml - {op: replace, path: /spec/hostPID, value: true}
        Pod spec.containers.0.image base/workloads.yaml image: shop/probe:1
        Service spec.ports.0.port base/others.yaml - {port: 80, name: http}
        Service metadata.annotations.owner overlay/annotator.yaml owner: payments
        Queue spec.shards.0.size overlay/merge.yaml - {name: second, size: 2}
        ConfigMap data.MODE overlay/kustomization.yaml - MODE=prod
        ConfigMap data.LEVEL base/settings.env LEVEL=debug";
    for case in cases.lines() {
        let [kind, field, wanted] = case.trim().splitn(3, ' ').collect::<Vec<_>>()[..] else { panic!("{case}") };
        assert_eq!(shown(tracer.field(&rendered(kind), &path(field))), wanted, "{kind} {field}");
    }
}

#[test]
fn a_missing_field_is_placed_where_it_was_removed_or_else_at_its_map() {
    let (tracer, object) = (tracer(Vec::new()), rendered("Deployment"));
    let missing = |map, key| shown(tracer.missing(&object, &path(&format!("POD.containers.{map}")), key));
    assert_eq!(missing("1.securityContext", "runAsNonRoot"), "overlay/operations.yaml - op: remove");
    assert_eq!(missing("1.securityContext", "runAsUser"), "base/workloads.yaml securityContext:");
    assert_eq!(missing("1.resources.limits", "memory"), "overlay/merge.yaml memory: null");
    assert_eq!(missing("2", "resources"), "sidecar/kustomization.yaml - name: proxy");
}

#[test]
fn a_value_that_kustomize_gives_otherwise_has_no_place() {
    let (tracer, mut object) = (tracer(Vec::new()), rendered("Deployment"));
    object.set(&["spec", "replicas"], Value::Int(9));
    assert_eq!(shown(tracer.field(&object, &path("spec.replicas"))), "unknown");
    assert_eq!(tracer.home(&object).to_string(), format!("{FIXTURE}/base/workloads.yaml:2:1"));
    object.set(&["metadata", "name"], "stranger".into());
    assert_eq!(shown(tracer.field(&object, &path("POD.hostNetwork"))), "unknown");
    assert_eq!(tracer.home(&object).to_string(), format!("{FIXTURE}/overlay/kustomization.yaml:1:1"));
}

/// Each field of `spec` is one addition.
fn additions(spec: &str) -> Vec<(Str, Setting)> {
    let origin = Origin::of(Document::whole("flux.yaml", spec).into());
    let setting = |(key, value): &(Str, Value)| {
        (key.clone(), Setting { value: value.clone(), origin: origin.clone(), path: path(key) })
    };
    yaml::parse(&origin.document).unwrap().entries().iter().map(setting).collect()
}

#[test]
fn an_addition_is_placed_at_its_object() {
    let patch = "patches:\n- target: {kind: Pod}\n  patch: |\n    - {op: add, path: /spec/hostPID, value: true}\n";
    let tracer = tracer(additions(&format!("namespace: prod\n{patch}")));
    let place = |field| tracer.field(&rendered("Pod"), &path(field)).unwrap().value.to_string();
    assert_eq!([place("metadata.namespace"), place("spec.hostPID")], ["flux.yaml:1:12", "flux.yaml:5:8"]);
}

#[test]
fn additions_change_a_copy_of_the_folders_own_kustomization() {
    let spec = "nameSuffix: -flux\nimages: [{name: shop/cache, digest: d}, {name: new}]\ncommonAnnotations: {by: flux}";
    let build = Build { additions: additions(spec), ..Build::of(&Path::new(FIXTURE).join("overlay")) };
    let survey = Survey::of(&build, false);
    let stage = Stage::of(&survey).unwrap();
    let copy = stage.place(&survey.top);
    let own = yaml::parse_str(&fs::read_to_string(copy.join("kustomization.yaml")).unwrap()).ok().unwrap();
    assert_eq!(own.field("nameSuffix").text(), "-flux");
    assert_eq!(own.field("commonAnnotations").to_json(), r#"{"stage":"live","by":"flux"}"#);
    let images: Vec<_> =
        own.field("images").items().iter().map(|it| (it.field("name").text(), it.get("newTag").is_some())).collect();
    assert_eq!(images, [("shop/cache", false), ("shop/app", true), ("new", false)]);
    assert!(copy.join("../base/settings.env").is_file() && !copy.join("../rendered.yaml").exists());
    drop(stage);
    assert!(!copy.exists());
}

#[test]
fn the_inputs_are_all_the_files_that_are_loaded() {
    let inputs = Survey::of(&Build::of(&Path::new(FIXTURE).join("overlay")), false).inputs();
    let inputs: Vec<_> = inputs.iter().map(|file| file.strip_prefix(FIXTURE).unwrap().to_str().unwrap()).collect();
    let wanted = "base/kustomization.yaml base/others.yaml base/settings.env base/workloads.yaml overlay/annotator.yaml \
                  overlay/kustomization.yaml overlay/merge.yaml overlay/operations.yaml sidecar/kustomization.yaml";
    assert_eq!(inputs.join(" "), wanted);
}

#[cfg(unix)]
#[test]
fn with_a_root_files_may_come_from_all_of_it_and_from_nowhere_else() {
    let scratch = tempfile::tempdir().unwrap();
    let (root, folder) = (scratch.path().join("repository"), scratch.path().join("repository/app"));
    fs::create_dir_all(&folder).unwrap();
    fs::create_dir(scratch.path().join("other")).unwrap();
    for file in ["private", "other/kustomization.yaml", "repository/shared"] {
        fs::write(scratch.path().join(file), "resources: []").unwrap();
    }
    std::os::unix::fs::symlink("../../private", folder.join("link")).unwrap();
    std::os::unix::fs::symlink("../shared", folder.join("inner")).unwrap();
    let survey = |text: &str| {
        fs::write(folder.join("kustomization.yaml"), text).unwrap();
        Survey::of(&Build { root: Some(root.clone()), ..Build::of(&folder) }, true)
    };
    let codes = |text: &str| survey(text).problems.iter().map(|problem| problem.code).collect::<Vec<_>>();
    let absolute = format!("crds: ['{}']", scratch.path().join("private").display());
    for text in [
        "resources: [../../private]",
        "resources: [../../other]",
        "resources: ['file:///elsewhere']",
        "configMapGenerator: [{name: a, files: [key=link]}]",
        "generators: ['{apiVersion: builtin, kind: SecretGenerator, envs: [../../private]}']",
        &absolute,
    ] {
        assert_eq!(codes(text), ["outside-root"], "{text}");
    }
    assert_eq!(codes("transformers: ['https://example.invalid/t.yaml']"), ["remote-base"]);

    let allowed = survey("resources: [../shared, inner]");
    assert_eq!(allowed.problems, []);
    let stage = Stage::of(&allowed).unwrap();
    assert!(fs::canonicalize(stage.place(&allowed.top).join("inner")).unwrap().starts_with(&stage.root));
}
