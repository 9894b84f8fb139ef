//! Finding files, streaming their documents, and telling objects from other YAML.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::discover::Discovered;
use super::{IgnoreRules, Loader, Source, Wanted, objects};
use crate::kube::Identity;
use crate::source::Document;

fn folder_with(names: &[&str]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in names {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "a: 1\n").unwrap();
    }
    folder
}

fn loader() -> Loader {
    Loader::on_one_thread(&IgnoreRules::default())
}

fn search(root: &Path, paths: &[&str]) -> Discovered {
    loader().discover(&paths.iter().map(|path| root.join(path)).collect::<Vec<_>>())
}

fn names<'a>(found: &'a Discovered, root: &Path) -> Vec<(&'a str, bool)> {
    let relative = |name: &'a str| Path::new(name).strip_prefix(root).unwrap().to_str().unwrap();
    found.files.iter().map(|file| (relative(&file.name), file.named)).collect()
}

fn codes(found: &Discovered) -> Vec<&str> {
    found.problems.iter().map(|problem| problem.code).collect()
}

#[test]
fn folders_are_walked_in_order_and_each_file_counts_once() {
    let root = folder_with(&["m/z.YML", "m/a/b.json", "m/c.yaml", "m/notes.txt", "m/.git/x.yaml", ".own/d.yaml"]);
    let found = search(root.path(), &["m", "m/a/../c.yaml", "m/a", "m/notes.txt", ".own"]);
    assert_eq!(
        names(&found, root.path()),
        [("m/a/b.json", false), ("m/c.yaml", true), ("m/z.YML", false), ("m/notes.txt", true), (".own/d.yaml", false)]
    );
    assert_eq!(found.problems, []);
}

#[test]
fn a_walk_tells_what_gitignore_hid() {
    let root = folder_with(&["m/-a.yaml", "m/b.yaml", "m/out/c.yaml", "m/own/.git/HEAD", "m/own/-d.yaml", "m/-e.txt"]);
    // These names sort before `.gitignore`, and a repository inside has its own rules.
    fs::write(root.path().join("m/.gitignore"), "-*\nout/\n").unwrap();
    let found = search(root.path(), &["m"]);
    assert_eq!(names(&found, root.path()), [("m/b.yaml", false), ("m/own/-d.yaml", false)]);
    assert_eq!(found.ignored.by_gitignore, ["m/-a.yaml", "m/out"].map(|name| root.path().join(name)));
}

#[test]
fn the_dot_folders_that_are_opened_depend_on_what_is_wanted() {
    let root = folder_with(&[".git/t.yaml", ".kyverno-test/t.yaml", ".other/t.yaml", "a.yaml"]);
    for (wanted, expected) in [
        (Wanted::Manifests, &["a.yaml"][..]),
        (Wanted::ManifestsAndTests, &[".kyverno-test/t.yaml", "a.yaml"]),
        (Wanted::TestFiles("t.yaml".into()), &[".kyverno-test/t.yaml", ".other/t.yaml"]),
    ] {
        let found = loader().discover_all(wanted, &[root.path().into()]);
        assert_eq!(names(&found, root.path()).iter().map(|(name, _)| *name).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn text_in_memory_is_read_as_a_file_would_be() {
    let source = Source::in_memory("buffer.yaml", "\u{feff}a: 1\n---\nb: 2\n");
    let places: Vec<_> = source.documents().map(|document| document.unwrap().place(0..0).to_string()).collect();
    assert_eq!(places, ["buffer.yaml:1:1", "buffer.yaml:2:1"]);
    assert_eq!(source.whole().unwrap().text, "a: 1\n---\nb: 2\n");
}

#[test]
fn each_unusable_path_is_reported() {
    let root = folder_with(&["text/notes.txt"]);
    assert_eq!(codes(&search(root.path(), &["absent.yaml", "text"])), ["missing-path", "empty-folder"]);
    let found = loader().discover(&["https://example.com/a.yaml".into(), "-".into(), "-".into()]);
    assert_eq!((codes(&found), found.files.len()), (vec!["remote-path"], 1));
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_broken_ones_are_reported() {
    let root = folder_with(&["m/a.yaml", "other/b.yaml"]);
    for (link, target) in
        [("again.yaml", "a.yaml"), ("gone.yaml", "x"), (".#a.yaml", "x"), ("loop", "."), ("o", "../other")]
    {
        std::os::unix::fs::symlink(target, root.path().join("m").join(link)).unwrap();
    }
    let found = search(root.path(), &["m", "other"]);
    assert_eq!(names(&found, root.path()), [("m/a.yaml", false), ("m/o/b.yaml", false)]);
    assert_eq!(codes(&found), ["missing-path", "link-loop"]);
}

#[cfg(unix)]
#[test]
fn a_file_is_read_once_however_many_links_lead_to_it() {
    let root = folder_with(&["d30/a.yaml"]);
    for level in 0..30 {
        let folder = root.path().join(format!("d{level}"));
        fs::create_dir(&folder).unwrap();
        for link in ["l", "r"] {
            std::os::unix::fs::symlink(format!("../d{}", level + 1), folder.join(link)).unwrap();
        }
    }
    let found = search(root.path(), &["d0", "d29/r/a.yaml", "d28/l/../d30/a.yaml"]);
    assert_eq!((found.files.len(), codes(&found).len()), (1, 0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_whose_name_is_not_utf8_is_still_read() {
    use std::os::unix::ffi::OsStrExt;
    let root = folder_with(&[]);
    fs::write(root.path().join(std::ffi::OsStr::from_bytes(b"caf\xe9.yaml")), "a: 1").unwrap();
    let found = search(root.path(), &[""]);
    assert_eq!(codes(&found), ["non-utf8-name"]);
    assert_eq!(found.files[0].documents().next().unwrap().unwrap().text, "a: 1");
}

#[test]
fn a_file_is_streamed_across_reads_or_reported_once() {
    let root = folder_with(&[]);
    fs::write(root.path().join("a.yaml"), "---\nkey: value\n".repeat(20_000)).unwrap();
    let file = search(root.path(), &["a.yaml"]).files.remove(0);
    let lines: Vec<usize> = file.documents().map(|document| document.unwrap().first_line).collect();
    assert_eq!(lines, (0..20_000).map(|index| 2 * index + 1).collect::<Vec<_>>());

    fs::remove_file(root.path().join("a.yaml")).unwrap();
    assert_eq!(file.documents().map(|document| document.unwrap_err().code).collect::<Vec<_>>(), ["missing-path"]);
}

/// One line for each object, problem and skipped document.
fn outcome(text: &str, named: bool) -> Vec<String> {
    let found = objects(&Arc::new(Document::whole("a", text)), named);
    let resources = found.resources.iter().map(|resource| {
        let identity = Identity::of(&resource.value);
        format!("{} {identity} {:?}", identity.api_version, resource.origin.items)
    });
    let problems =
        found.problems.iter().map(|problem| format!("{} {}", problem.place.as_ref().unwrap(), problem.message));
    resources.chain(problems).chain((0..found.skipped).map(|_| "skipped".into())).collect()
}

#[test]
fn lists_are_unwrapped_and_a_bad_item_spares_the_others() {
    let text = "kind: List\nitems:\n- 1\n- apiVersion: apps/v1\n  kind: DeploymentList\n  items:\n  \
                - metadata: {generateName: a-}\n- {apiVersion: v1, kind: PodList, items: null}\n\
                - {apiVersion: x/v1, kind: AllowList, metadata: {name: b}, items: [c]}";
    let expected = [
        "apps/v1 Deployment/a- [1, 0]",
        "x/v1 AllowList/b [3]",
        "a:3:3 expected a Kubernetes object, but found a number",
    ];
    assert_eq!(outcome(text, true), expected);
}

#[test]
fn an_object_needs_a_type_a_name_and_well_typed_metadata() {
    let pod = |rest: &str| format!("apiVersion: v1\nkind: Pod\n{rest}");
    for (text, expected) in [
        ("apiVersion: v1\nmetadata: {name: a}".into(), "a:1:1 this object has no `kind`"),
        ("kind: Pod".into(), "a:1:1 this object has no `apiVersion`"),
        ("kind: Pod\napiVersion: a/b/c".into(), "a:2:13 `apiVersion` must be `group/version` or `version`"),
        ("kind: List\nitems: {}".into(), "a:2:1 `items` must be a list, but is a map"),
        ("- {apiVersion: v1, kind: Pod}".into(), "a:1:1 expected a Kubernetes object, but found a list"),
        (pod("metadata: {}"), "a:3:1 this object has no `metadata.name`"),
        (pod("metadata: []"), "a:3:1 `metadata` must be a map, but is a list"),
        (pod("metadata:\n  name: 1"), "a:4:9 `metadata.name` must be a string, but is a number"),
        (pod("metadata:\n  labels: {a: on}"), "a:4:15 `metadata.labels.a` must be a string, but is a boolean"),
        (pod("metadata: {name: a, labels: {b: null}, annotations: null}"), "v1 Pod/a []"),
        ("apiVersion: v1\nkind: PodExecOptions".into(), "v1 PodExecOptions/ []"),
    ] {
        assert_eq!(outcome(&text, false), [expected]);
    }
}

#[test]
fn other_yaml_is_skipped_in_a_folder_and_refused_when_named() {
    for (text, cause) in [
        ("replicas: 3", "not a Kubernetes object"),
        ("- a", "not a Kubernetes object"),
        ("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization", "a Kustomization"),
        ("apiVersion: v2\nname: web\nversion: 1.0.0", "a Helm chart"),
        ("apiVersion: cli.kyverno.io/v1alpha1\nkind: Values", "the Kyverno CLI"),
    ] {
        assert_eq!(outcome(text, false), ["skipped"]);
        assert!(outcome(text, true)[0].contains(cause), "{text}");
    }
    let flux = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: a}";
    assert_eq!(outcome(flux, false), ["kustomize.toolkit.fluxcd.io/v1 Kustomization/a []"]);
    assert!(outcome("---\n# nothing\n", true).is_empty());
}
