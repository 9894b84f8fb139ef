//! `--flux` and `--argocd` on plain manifests, which need no renderer. `.ci/check-controllers` has the rest.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox, documents, policy};

const OWN: &str = "sourceRef: {kind: GitRepository, name: flux-system}";

fn repository() -> Sandbox {
    let sandbox = Sandbox::new();
    let validate = "validate: {message: a tag is required, pattern: {spec: {containers: [{image: '*:*'}]}}}";
    sandbox.write("tag.yaml", policy("tag", "tag", "Pod", validate)).write(".git/config", "");
    sandbox
}

/// The image is on line 8.
fn pod(name: &str, image: &str) -> String {
    format!(
        "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - image: {image}\n    name: app\n"
    )
}

/// `rest` is the inside of a flow map. It is on line 5.
fn object(api_version: &str, kind: &str, name: &str, rest: &str) -> String {
    format!(
        "---\n{{apiVersion: {api_version},\n kind: {kind},\n metadata: {{name: {name}, namespace: flux-system}},\n {rest}}}\n"
    )
}

fn kustomization(name: &str, spec: &str) -> String {
    object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", name, &format!("spec: {{{spec}}}"))
}

fn git_repository(name: &str, url: &str, branch: &str) -> String {
    let spec = format!("spec: {{url: '{url}', ref: {{branch: {branch}}}}}");
    object("source.toolkit.fluxcd.io/v1", "GitRepository", name, &spec)
}

fn application(name: &str, source: &str, destination: &str) -> String {
    let spec =
        format!("spec: {{source: {{repoURL: 'https://git.invalid/a/b', {source}}}, destination: {{{destination}}}}}");
    object("argoproj.io/v1alpha1", "Application", name, &spec)
}

/// The run, and the Pods that it has checked.
fn deployed(sandbox: &Sandbox, target: &str) -> (Run, Vec<Value>) {
    let run = sandbox.apply(&format!("tag.yaml {target} --stdin"));
    let pods = documents::<Value>(&run.stdout).into_iter().filter(|object| object["kind"] == "Pod").collect();
    (run, pods)
}

fn texts(pods: &[Value], pointer: &str) -> Vec<String> {
    let mut texts: Vec<_> = pods.iter().map(|pod| pod.pointer(pointer).unwrap().as_str().unwrap().to_owned()).collect();
    texts.sort();
    texts
}

fn names(pods: &[Value]) -> Vec<String> {
    texts(pods, "/metadata/name")
}

fn images(pods: &[Value]) -> Vec<String> {
    texts(pods, "/spec/containers/0/image")
}

#[track_caller]
fn says(run: &Run, parts: &[&str]) {
    for part in parts {
        assert!(run.stdout.contains(part) || run.stderr.contains(part), "no `{part}` in {}{}", run.stdout, run.stderr);
    }
}

#[test]
fn variables_come_from_any_kustomization_in_their_order() {
    let sandbox = repository();
    let from = "[{kind: ConfigMap, name: a}, {kind: Secret, name: b}, {kind: Secret, name: no-such, optional: true}]";
    let apps = format!("{OWN}, path: ./apps, postBuild: {{substitute: {{C: own}}, substituteFrom: {from}}}");
    let off = pod("off-switch", "web:1")
        .replace("spec:", "  annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled, a: '${A}'}\nspec:");
    sandbox
        .write("c/all.yaml", kustomization("apps", &apps) + &kustomization("vars", &format!("{OWN}, path: vars")))
        .write("vars/a.yaml", object("v1", "ConfigMap", "a", "data: {A: map, B: map, C: map, PORT: '80'}"))
        .write("vars/b.yaml", object("v1", "Secret", "b", "data: {B: c2VjcmV0, C: c2VjcmV0}"))
        .write(
            "apps/a.yaml",
            pod("a", "${A}-${B}-${C}:${D:=v1}") + "    args: ['$${A}']\n    ports: [{containerPort: '${PORT}'}]\n",
        )
        .write("apps/b.yaml", off);
    let (run, pods) = deployed(&sandbox, "--flux c --strict");
    assert_eq!((run.code, images(&pods)), (0, vec!["map-secret-own:v1".into(), "web:1".into()]), "{run:?}");
    let container = &pods[0]["spec"]["containers"][0];
    assert_eq!((&container["args"][0], &container["ports"][0]["containerPort"]), (&"${A}".into(), &80.into()));
    assert_eq!(pods[1]["metadata"]["annotations"]["a"], "${A}");
}

#[test]
fn a_finding_is_placed_at_the_variable_or_at_the_kustomization() {
    let sandbox = repository();
    let spec = format!(
        "{OWN}, path: apps, postBuild: {{substitute: {{A: web}}}},\n commonMetadata: {{labels: {{team: none}}}}"
    );
    let validate = "validate: {pattern: {metadata: {labels: {team: shop}}}}";
    sandbox.write("c/all.yaml", kustomization("apps", &spec)).write("apps/a.yaml", pod("a", "${A}${UNSET}"));
    sandbox.write("team.yaml", policy("team", "team", "Pod", validate));
    let run = sandbox.apply("tag.yaml team.yaml --flux c");
    says(&run, &["fail: 2", "--> c/all.yaml:6:", "unset-variable", "`UNSET` is not set"]);
    assert!(run.stdout.contains("--> apps/a.yaml:8:") && run.stderr.contains("apps/a.yaml:8:"), "{run:?}");
}

#[test]
fn what_only_the_cluster_knows_is_no_pass() {
    let sandbox = repository();
    let from = "[{kind: Secret, name: sealed}, {kind: Secret, name: absent}]";
    let sealed = "stringData: {TAG: 'ENC[AES256_GCM,data:AA==,type:str]'}, sops: {mac: x}";
    let apps = kustomization("apps", &format!("{OWN}, path: apps, postBuild: {{substituteFrom: {from}}}"));
    let with_env = pod("env", "web:1") + "    env: [{name: A, value: '${TAG}'}]\n";
    sandbox.write("c/all.yaml", apps + &object("v1", "Secret", "sealed", sealed)).write(
        "apps/a.yaml",
        [pod("a", "web:${TAG}"), pod("b", "web:${OTHER}"), pod("plain", "web:1"), with_env].concat(),
    );
    let (run, pods) = deployed(&sandbox, "--flux c --strict");
    assert_eq!((run.code, names(&pods)), (1, vec!["env".into(), "plain".into()]));
    says(
        &run,
        &["`a` is not checked", "apps/a.yaml:8:", "`${OTHER}`", "`absent` is not in the", "encrypted with SOPS"],
    );
    says(&run, &["`env` is checked with a placeholder"]);
}

#[test]
fn a_folder_is_scanned_as_flux_does_and_each_object_is_checked_once() {
    let sandbox = repository();
    let all = ["c", "apps", "apps/deep"]
        .map(|path| kustomization(&path.replace('/', "-"), &format!("{OWN}, path: ./{path}")));
    sandbox
        .write("c/all.yaml", all.concat())
        .write(".sourceignore", "drafts/\n*.old.yaml\n")
        .write("apps/deep/.sourceignore", "!kept.old.yaml\n")
        .write("apps/back.yaml", kustomization("back", &format!("{OWN}, path: c")));
    for file in ["a.yml", "deep/b.yaml", "deep/kept.old.yaml", "c.old.yaml", "drafts/d.yaml", "e.json"] {
        sandbox.write(&format!("apps/{file}"), pod(&file.replace('/', "-"), "web:1"));
    }
    assert_eq!(names(&deployed(&sandbox, "--flux c").1), ["a.yml", "deep-b.yaml", "deep-kept.old.yaml"]);
}

#[test]
fn the_clusters_own_kustomization_applies_to_its_folder() {
    let sandbox = repository();
    let own = kustomization("flux-system", &format!("{OWN}, path: ./c, postBuild: {{substitute: {{TAG: v2}}}}"));
    sandbox.write("c/all.yaml", own + &pod("a", "web:${TAG}"));
    assert_eq!(images(&deployed(&sandbox, "--flux c").1), ["web:v2"]);
}

#[test]
fn only_this_repository_is_followed() {
    let sandbox = repository();
    let mut all = git_repository("flux-system", "ssh://git@git.invalid/a/b.git", "main");
    for (name, url, branch) in [("twin", "a/b", "main"), ("branch", "a/b", "next"), ("foreign", "x/y", "main")] {
        all += &git_repository(name, &format!("https://git.invalid/{url}"), branch);
        all += &kustomization(name, &format!("sourceRef: {{kind: GitRepository, name: {name}}}, path: {name}"));
        sandbox.write(&format!("{name}/a.yaml"), pod(name, "web:1"));
    }
    let generator = "spec: {sources: [{alias: all, kind: GitRepository, name: flux-system}], \
                     artifacts: [{name: part, copy: [{from: '@all/apps/prod/**', to: '@artifact/live/'}]}]}";
    all += &object("source.extensions.fluxcd.io/v1beta1", "ArtifactGenerator", "parts", generator);
    all += &kustomization("copied", "sourceRef: {kind: ExternalArtifact, name: part}, path: ./live");
    sandbox.write("c/all.yaml", all).write("apps/prod/a.yaml", pod("copied", "web:1"));
    let (run, pods) = deployed(&sandbox, "--flux c");
    assert_eq!(names(&pods), ["copied", "twin"]);
    says(&run, &["`branch` is another revision", "`foreign` is another repository"]);
}

#[cfg(unix)]
#[test]
fn no_path_leaves_the_repository_and_a_broken_one_hides_no_other() {
    let (sandbox, outside) = (repository(), Sandbox::new());
    outside.write("a.yaml", pod("outside", "web:1"));
    sandbox.write("good/a.yaml", pod("good", "web:1"));
    std::os::unix::fs::symlink(outside.path(""), sandbox.path("link")).unwrap();
    std::os::unix::fs::symlink(outside.path("a.yaml"), sandbox.path("good/link.yaml")).unwrap();
    let absolute = outside.path("").display().to_string();
    let up = format!("../{}", outside.path("").file_name().unwrap().display());
    let paths = [&up, &absolute, "link", "missing", "good"];
    let each = |make: &dyn Fn(&str, &str) -> String| -> String {
        paths.iter().enumerate().map(|(index, path)| make(&format!("n{index}"), &format!("path: '{path}'"))).collect()
    };
    sandbox.write("c/all.yaml", each(&|name, path| kustomization(name, &format!("{OWN}, {path}"))));
    sandbox.write("apps/all.yaml", each(&|name, path| application(name, path, "name: in-cluster")));
    for target in ["--flux c", "--argocd apps"] {
        let (run, pods) = deployed(&sandbox, target);
        assert_eq!((run.code, names(&pods)), (1, vec!["good".into()]), "{run:?}");
        says(&run, &[&format!("`{up}` leads outside"), "`link` leads outside", "`good/link.yaml` leads outside"]);
        says(&run, &["`missing` does not exist"]);
    }
}

#[test]
fn a_chain_without_end_is_an_error() {
    let sandbox = repository();
    let link = |name: &str, next: &str| {
        kustomization(name, &format!("{OWN}, path: loop, postBuild: {{substitute: {{A: '{next}'}}}}"))
    };
    sandbox.write("c/all.yaml", link("first", "a")).write("loop/next.yaml", link("next", "${A}a"));
    let run = sandbox.apply("tag.yaml --flux c");
    says(&run, &["render-limit", "32 levels"]);
    assert_eq!(run.code, 1);
}

#[test]
fn applications_lead_to_applications_and_to_several_clusters() {
    let sandbox = repository();
    let directory = "path: m, directory: {recurse: true, include: '*.{yaml,jsonnet}', exclude: 'old/*'}";
    let children = application("here", directory, "server: 'https://kubernetes.default.svc', namespace: shop")
        + &application("there", "path: m", "name: edge, namespace: far");
    sandbox
        .write("apps/root.yaml", application("root", "path: children", "name: in-cluster, namespace: argocd"))
        .write("children/all.yaml", children + &application("again", "path: apps", "name: in-cluster"))
        .write("m/a.yaml", pod("a", "web") + "---\napiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n")
        .write("m/new/b.yaml", pod("b", "web:1"))
        .write("m/new/skipped.yaml", "# +argocd:skip-file-rendering\n".to_owned() + &pod("skipped", "web"))
        .write("m/new/c.jsonnet", "{}")
        .write("m/old/d.yaml", pod("d", "web"));
    let (run, pods) = deployed(&sandbox, "--argocd apps");
    assert_eq!(names(&pods), ["a", "a", "b"]);
    assert_eq!(texts(&pods, "/metadata/namespace"), ["far", "shop", "shop"]);
    let objects = documents::<Value>(&run.stdout);
    assert!(objects.iter().all(|object| object["kind"] != "Namespace" || object["metadata"]["namespace"].is_null()));
    says(
        &sandbox.apply("tag.yaml --argocd apps"),
        &["apps@edge", "--> m/a.yaml:8:", "`m/new/c.jsonnet` is not checked"],
    );
}

#[test]
fn what_argo_cd_alone_can_render_is_noticed() {
    let sandbox = repository();
    let all = [
        application("plugin", "path: m, plugin: {name: own}", "name: in-cluster"),
        application("foreign", "path: chart", "name: in-cluster").replace("a/b", "x/y"),
        application("root", "path: .", "name: in-cluster").replace("a/b", "x/y"),
        application("url", "path: m, helm: {valueFiles: ['https://git.invalid/v.yaml']}", "name: in-cluster"),
        object("argoproj.io/v1alpha1", "ApplicationSet", "set", "spec: {generators: [{clusters: {}}]}"),
    ];
    sandbox.write("apps/all.yaml", all.concat()).write("m/a.yaml", pod("a", "web:1"));
    let (run, pods) = deployed(&sandbox, "--argocd apps");
    assert_eq!((run.code, pods.len(), run.stderr.matches("not-rendered").count()), (0, 0, all.len()), "{run:?}");
}

#[test]
fn a_file_in_the_folder_overrules_the_source() {
    let sandbox = repository();
    sandbox
        .write("apps/a.yaml", application("shop", "path: m", "name: in-cluster"))
        .write("m/.argocd-source.yaml", "directory: {recurse: true, exclude: '*a.yaml'}")
        .write("m/.argocd-source-shop.yaml", "directory: {exclude: '*b.yaml'}")
        .write("m/deep/a.yaml", pod("a", "web:1"))
        .write("m/deep/b.yaml", pod("b", "web:1"));
    assert_eq!(names(&deployed(&sandbox, "--argocd apps").1), ["a"]);
}

#[test]
fn a_hook_checks_a_cluster_only_for_a_file_that_feeds_it() {
    let sandbox = repository();
    sandbox
        .write(".kyverno-rs.yaml", "policies: [tag.yaml]\nrender: [{flux: c}]")
        .write("c/all.yaml", kustomization("apps", &format!("{OWN}, path: apps")))
        .write("apps/a.yaml", pod("a", "web"))
        .write("other/a.yaml", "a: b");
    assert_eq!(["apps/a.yaml", "other/a.yaml"].map(|file| sandbox.apply(&format!("--files {file}")).code), [1, 0]);
}

#[test]
fn a_notice_on_a_file_that_two_clusters_share_is_given_once() {
    let sandbox = repository();
    sandbox.write("base/all.yaml", kustomization("elsewhere", "sourceRef: {kind: OCIRepository, name: far}"));
    for cluster in ["one", "two"] {
        sandbox.write(&format!("{cluster}/all.yaml"), kustomization("base", &format!("{OWN}, path: base")));
    }
    let run = deployed(&sandbox, "--flux one --flux two").0;
    assert_eq!(run.stderr.matches("notice[not-rendered]").count(), 1, "{run:?}");
}
