//! Every format on resources in targets, with a tracer that stands in for a renderer's.

use std::sync::Arc;

use super::*;
use crate::engine::{Answers, Engine, Exemptions, Settings, Values};
use crate::plan::{CompiledPolicy, Filter, Plan};
use crate::source::{Document, Origin, Place, Rendered, Traced, Tracer};
use crate::value::Path;

const POLICY: &str = "\
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: tag}
spec:
  background: false
  rules:
    - name: check
      match: {any: [{resources: {kinds: [Pod]}}]}
      validate: {message: '{{request.object.metadata.name}} needs a tag', pattern: {spec: {containers: [{image: '*:*'}]}}}
";

fn pod(name: &str, image: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata:\n  name: {name}\nspec:\n  containers:\n  - name: a\n    image: {image}\n"
    )
}

#[derive(Debug)]
struct Base {
    source: Origin,
    is_certain: bool,
}

impl Tracer for Base {
    fn home(&self, _: &Value) -> Place {
        yaml::start(&self.source)
    }

    fn field(&self, _: &Value, path: &Path) -> Option<Traced> {
        let located = yaml::locate(&self.source, path);
        self.is_certain.then_some(Traced { key: located.key, value: located.value })
    }
}

fn resource(document: Document) -> Resource {
    Resource { value: yaml::parse(&document).unwrap(), origin: Origin::of(document.into()) }
}

/// A Pod with the image `web`, which line 18 of `file` has as `written`.
fn rendered(target: &str, file: &str, written: &str, is_certain: bool) -> Resource {
    let source = Origin::of(Document { first_line: 11, ..Document::whole(file, pod("web", written)) }.into());
    let rendered = Some(Rendered { target: target.into(), tracer: Arc::new(Base { source, is_certain }) });
    resource(Document { rendered, ..Document::whole(target, pod(&format!("{target}-web"), "web")) })
}

fn from_base(targets: &[&str]) -> Vec<Resource> {
    targets.iter().map(|target| rendered(target, "base.yaml", "web", true)).collect()
}

/// What is written as the pieces come, and what at the end.
fn parts(renderer: &dyn Renderer, resources: &[Resource]) -> [String; 2] {
    let policy = CompiledPolicy::compile(&resource(Document::whole("tag.yaml", POLICY))).unwrap();
    let settings = Settings {
        values: Values::default(),
        answers: Answers::default(),
        user: None,
        namespace: "default".into(),
        audit_warn: false,
        as_cluster: false,
        filter: Filter::default(),
        exemptions: Exemptions::default(),
        now: jiff::Timestamp::UNIX_EPOCH,
        seed: || 0,
    };
    let (plan, snapshot) =
        (Plan::new(vec![policy], Vec::new()), settings.snapshot(Vec::<Resource>::new(), &|_| Vec::new()));
    let (engine, mut pieces) = (Engine::new(&plan, &settings, &snapshot), String::new());
    for resource in resources {
        let outcome = engine.evaluate(resource, &engine.client());
        renderer.render(&Checked { resource, outcome: &outcome, annotation_patch: &[], chain: "" }, &mut pieces);
    }
    let mut assembler = renderer.assembler();
    let streamed = assembler.push(&pieces).into_owned();
    assert_eq!(assembler.cut(), None);
    [streamed, assembler.finish(Tally::default())]
}

fn printed(format: &Format) -> Box<dyn Renderer> {
    format.renderer(Palette::new(false), jiff::Timestamp::UNIX_EPOCH)
}

fn reported(format: ReportFormat) -> Box<dyn Renderer> {
    format.renderer(&Repository { root: "/repo".into(), working_folder: "/repo".into() }, Shown::Everything)
}

fn text(resources: &[Resource]) -> String {
    parts(&*printed(&Format::Text(TextOptions::default())), resources).concat()
}

fn json(format: ReportFormat, resources: &[Resource]) -> serde_json::Value {
    serde_json::from_str(&parts(&*reported(format), resources).concat()).unwrap()
}

#[test]
fn one_fault_is_shown_once_with_all_that_it_reaches() {
    let wanted = "\
fail[tag/check]: dev-web needs a tag
  --> base.yaml:18:12
   |
18 |     image: web
   |            ^^^ expected `*:*`, found `web`
   = resources: default/Pod/dev-web, default/Pod/prod-web
   = targets: dev, prod
   = rule: tag.yaml:9:";
    let shown = text(&from_base(&["prod", "dev"]));
    assert!(shown.starts_with(wanted) && shown.matches("fail[").count() == 1, "{shown}");
    assert_eq!(shown, text(&from_base(&["dev", "prod"])));
}

#[test]
fn formats_that_mark_lines_join_a_fault_and_keep_others_apart() {
    use ReportFormat::{Concise, Github, Gitlab, Markdown, Sarif};
    let mut resources = from_base(&["dev", "prod"]);
    resources.push(rendered("stage", "patch.yaml", "web", true));
    for format in [Concise, Github, Gitlab, Markdown, Sarif] {
        let shown = parts(&*reported(format), &resources).concat();
        assert_eq!(shown.matches("needs a tag").count(), 2, "{shown}");
        assert!(shown.contains("(targets: dev, prod)") && shown.contains("(target: stage)"), "{shown}");
    }
    assert_eq!(json(Sarif, &resources)["runs"][0]["results"][0]["properties"]["targets"][1], "prod");
    assert_eq!(json(Gitlab, &resources)[1]["location"]["path"], "patch.yaml");
}

#[test]
fn records_keep_a_result_for_each_target() {
    let resources = from_base(&["dev", "prod"]);
    for (renderer, wanted) in [
        (reported(ReportFormat::Json), r#""target":"prod""#),
        (reported(ReportFormat::Junit), "prod-web in prod (base.yaml)"),
        (printed(&Format::PolicyReport(Syntax::Yaml)), "kyverno-rs/target: prod"),
        (printed(&Format::Table { detailed: false, shown: Shown::Everything }), "│ prod   │ Fail"),
        (printed(&Format::Grouped(Shown::Everything)), "base.yaml:18:12  default/Pod/dev-web in dev and 1 more target"),
    ] {
        let shown = parts(&*renderer, &resources).concat();
        assert!(shown.contains(wanted) && shown.contains("dev"), "{shown}");
    }
}

#[test]
fn namesakes_in_two_targets_have_their_own_fingerprints() {
    let mut resources = from_base(&["dev", "prod"]);
    resources[1].value = resources[0].value.clone();
    let report = json(ReportFormat::Json, &resources);
    let [dev, prod] = [0, 1].map(|index| &report["resources"][index]);
    assert_eq!(dev["resource"], prod["resource"]);
    assert_ne!(dev["results"][0]["fingerprint"], prod["results"][0]["fingerprint"]);
}

#[test]
fn plain_files_stream_past_the_faults_that_are_held() {
    let mut resources = from_base(&["dev"]);
    resources.push(resource(Document::whole("plain.yaml", pod("plain", "web"))));
    for renderer in [printed(&Format::Text(TextOptions::default())), reported(ReportFormat::Github)] {
        let [streamed, last] = parts(&*renderer, &resources);
        assert!(streamed.contains("plain.yaml") && !streamed.contains("base.yaml") && last.contains("base.yaml"));
    }
}

#[test]
fn a_line_that_hides_its_value_is_followed_by_what_was_rendered() {
    for written in ["web${SUFFIX}", "'{{ .Values.image }}'", "web:1", "webs"] {
        let resources = [rendered("dev", "base.yaml", written, true)];
        assert!(text(&resources).contains("   = rendered: image: web\n"), "{written}");
        let location = &json(ReportFormat::Json, &resources)["resources"][0]["results"][0]["location"];
        assert!(location["exact"] == true && location["line"] == 18 && location["rendered"] == "image: web");
    }
    assert!(!text(&[rendered("dev", "base.yaml", "\"web\" # a note", true)]).contains("rendered"));
}

#[test]
fn a_map_whose_keys_were_sorted_needs_no_rendered_line() {
    let mut sorted = rendered("dev", "base.yaml", "web", true);
    let Document { text: written, rendered, .. } = &*sorted.origin.document;
    let written = written.replace("- name: a\n    image: web", "- args: []\n    name: a");
    sorted = resource(Document { rendered: rendered.clone(), ..Document::whole("dev", written) });
    let shown = text(&[sorted]);
    assert!(shown.contains("17 |   - name: a\n") && !shown.contains("rendered"), "{shown}");
}

#[test]
fn an_untraced_field_is_placed_at_home_and_has_no_line_number() {
    let resources = [rendered("dev", "base.yaml", "web", false)];
    let wanted = "\
  --> base.yaml:11:1
   | (rendered text; the line that it comes from is not known)
   |     image: web
   |            ^^^ expected `*:*`, found `web`
";
    assert!(text(&resources).contains(wanted), "{}", text(&resources));
    let location = &json(ReportFormat::Json, &resources)["resources"][0]["results"][0]["location"];
    assert!(location["exact"] == false && location["line"] == 11 && location["file"] == "base.yaml");
    assert_eq!(resources[0].origin.document.place(20..21).to_string(), "base.yaml:11:1");
}

#[test]
fn only_a_long_output_on_a_terminal_ends_with_the_tally_by_rule() {
    for (count, is_on_terminal, has_tally) in [(20, true, true), (2, true, false), (20, false, false)] {
        let resources = vec![resource(Document::whole("a.yaml", pod("a", "web"))); count];
        let [_, last] =
            parts(&*printed(&Format::Text(TextOptions { is_on_terminal, ..Default::default() })), &resources);
        assert_eq!(last.ends_with(":\n  20 fail  tag/check\n\n"), has_tally, "{last}");
        assert_eq!(last.is_empty(), !has_tally);
    }
}
