//! Traces what Helm printed for the chart in `testdata/render/helm`. `.ci/check-helm` holds that recording true.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::super::folder::Reader;
use super::super::package::{Allowance, Package};
use super::super::stream;
use super::super::values::Given;
use super::{Release, syntax};
use crate::run::render::{Piece, Setting};
use crate::source::{Document, Origin};
use crate::value::{Path, Step, Value};
use crate::yaml;

const FOLDER: &str = "testdata/render/helm";

fn package() -> Package {
    let repository = PathBuf::from(FOLDER).canonicalize().unwrap();
    Reader::new(Vec::new()).chart(format!("{FOLDER}/shop").as_ref(), &repository).unwrap()
}

fn archived() -> Package {
    let mut bytes = Vec::new();
    package().pack(&mut bytes).unwrap();
    Package::of_archive(&bytes, "shop.tgz", &mut Allowance::new(), 0).unwrap()
}

fn recording() -> String {
    fs::read_to_string(format!("{FOLDER}/recorded.yaml")).unwrap()
}

fn prod() -> Given {
    let name = format!("{FOLDER}/prod.yaml");
    Given::File { bytes: fs::read(&name).unwrap(), name, is_editable: true }
}

fn pieces(package: Package, given: Option<Given>, output: String) -> Vec<(Value, Piece)> {
    let manifests = stream::documents(output.into()).unwrap();
    let release = match given {
        Some(given) => Release::new(package, vec![given], &manifests, None),
        None => Release::with_unknown_values(package),
    };
    let pieces = stream::pieces(manifests, &Arc::new(release), Some("north"));
    pieces.into_iter().map(|piece| (yaml::parse_str(&piece.text).ok().unwrap(), piece)).collect()
}

/// Each case is an object's name, a dotted path, and the place as `file:line`, or `-` for none.
#[track_caller]
fn assert_places(pieces: &[(Value, Piece)], cases: &str) {
    for case in cases.trim().lines() {
        let [name, path, wanted] = case.split_whitespace().collect::<Vec<_>>()[..] else { panic!("{case}") };
        let (object, piece) = pieces.iter().find(|(it, _)| it.field("metadata").field("name").text() == name).unwrap();
        let steps = path.split('.').filter(|step| !step.is_empty());
        let path: Path = steps.map(|step| step.parse().map_or_else(|_| step.into(), Step::Index)).collect();
        assert!(object.at(&path).is_some(), "{case}");
        let place = piece.tracer.field(object, &path).map(|traced| format!("{}:{}", traced.key.file, traced.key.line));
        let place = place.map_or("-".into(), |place| place.replace('\\', "/").replace(&format!("{FOLDER}/"), ""));
        assert_eq!(place, wanted, "{case}");
    }
}

#[test]
fn a_field_is_placed_at_the_template_line_that_wrote_it() {
    let cases = "
        web . shop/templates/web.yaml:2
        web spec.hostPID shop/templates/web.yaml:11
        web spec.containers.0 shop/templates/web.yaml:19
        web spec.containers.0.image shop/templates/web.yaml:20
        web spec.nodeSelector.disk shop/templates/web.yaml:29
        web metadata.labels shop/templates/web.yaml:5
        web metadata.labels.app shop/templates/_helpers.tpl:3
        web spec.containers.0.livenessProbe.httpGet.port shop/templates/_helpers.tpl:11
        feed spec.containers.0.image shop/templates/workers.yaml:10
        mail-account metadata.name shop/templates/workers.yaml:15
        store spec.containers.0.image shop/charts/cache/templates/pod.yaml:9
        mall metadata.name shop/templates/list.yaml:9
        malls.example.invalid spec.scope shop/crds/kinds.yaml:9";
    assert_places(&pieces(package(), Some(prod()), recording()), cases);
}

#[test]
fn a_block_of_values_is_placed_in_the_strongest_file_that_sets_it() {
    let cases = "
        web spec.containers.0.securityContext prod.yaml:1
        web spec.containers.0.securityContext.privileged prod.yaml:2
        web spec.containers.0.securityContext.runAsUser shop/values.yaml:8
        web spec.containers.0.resources shop/values.yaml:6
        web spec.containers.1 prod.yaml:6
        web spec.containers.2.image prod.yaml:9
        store spec.tolerations.1.key shop/values.yaml:16
        store metadata.labels.team shop/values.yaml:12";
    assert_places(&pieces(package(), Some(prod()), recording()), cases);
}

#[test]
fn what_is_not_certain_has_no_place() {
    assert_places(&pieces(package(), Some(prod()), recording()), "web spec.hostIPC -\nweb metadata.namespace -");
    let edited = recording().replace("name: app", "name: other");
    assert_places(&pieces(package(), Some(prod()), edited), "web spec.containers.0.image -");
}

#[test]
fn without_the_values_the_template_alone_tells() {
    let cases = "
        web spec.hostPID -
        web spec.containers.0.image shop/templates/web.yaml:20
        web spec.containers.0.securityContext.privileged shop/templates/web.yaml:24
        feed spec.containers.0.image shop/templates/workers.yaml:10";
    assert_places(&pieces(package(), None, recording()), cases);
}

#[test]
fn in_an_archive_only_the_given_values_are_places() {
    let cases = "
        web spec.containers.0.image prod.yaml:4
        web spec.containers.0.securityContext.privileged prod.yaml:2
        web spec.containers.0.securityContext.runAsUser -
        feed spec.containers.0.image -";
    assert_places(&pieces(archived(), Some(prod()), recording()), cases);
}

#[test]
fn values_in_a_block_scalar_are_placed_at_their_own_lines() {
    let values = fs::read_to_string(format!("{FOLDER}/prod.yaml")).unwrap();
    let text: String =
        ["values: |\n".into()].into_iter().chain(values.lines().map(|line| format!("  {line}\n"))).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, &text).unwrap();
    let origin = Origin::of(Document::whole(file.path().to_str().unwrap(), text).into());
    let setting = Setting { value: yaml::parse_str(&values).ok().unwrap(), origin, path: Path::of_keys(&["values"]) };
    let pieces = pieces(archived(), Some(Given::Inline(setting)), recording());
    let (object, piece) = pieces.iter().find(|(it, _)| it.field("metadata").field("name").text() == "web").unwrap();
    let image = Path::of_keys(&["spec", "containers"]).child(0).child("image");
    assert_eq!(piece.tracer.field(object, &image).unwrap().key.line, 5);
}

#[test]
fn only_namespaced_objects_get_the_namespace() {
    let pieces = pieces(package(), None, recording());
    let metadata = pieces.iter().map(|(object, _)| object.field("metadata"));
    let without: Vec<_> =
        metadata.filter(|it| it.field("namespace").text() != "north").map(|it| it.field("name").text()).collect();
    assert_eq!(without, ["tills.example.invalid", "malls.example.invalid", "mall"]);
}

#[test]
fn a_helper_that_never_ends_is_given_up() {
    let template = r#"{{ define "x" }}{{ include "x" . }}{{ include "x" . }}{{ end }}{{ include "x" . }}"#;
    let mut package = package();
    package.files.insert("templates/web.yaml".into(), template.into());
    assert_places(&pieces(package, Some(prod()), recording()), "web spec -");
}

#[test]
fn a_broken_or_bottomless_template_is_not_parsed() {
    let (groups, branches) = (format!("{{{{ {} }}}}", "(".repeat(100_000)), "{{ if . }}".repeat(100_000));
    for text in ["{{", "{{ \"a }}", "{{ end }}", "{{ if . }}", "{{/* a", &groups, &branches] {
        assert!(syntax::parse(text).is_none());
    }
}
