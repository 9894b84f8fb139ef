//! The default output, for people: violations at their lines, mutations as diffs, and generated or deleted resources.

use std::cell::LazyCell;

use super::concise::Lines;
use super::{Assembler, Checked, Renderer};
use crate::engine::{Explanation, RuleResult, Target, TargetAction};
use crate::kube::Identity;
use crate::policy::{Phase, RuleInfo};
use crate::report::diff::render_diff;
use crate::report::finding::is_violation;
use crate::report::palette::{GOOD, NEUTRAL, Palette, push_json, push_visible, status_style};
use crate::report::plain::{self, Plain};
use crate::report::position::{Mark, ResourcePlaces, RulePlaces, rule_id};
use crate::report::snippet::Snippet;
use crate::value::Value;
use crate::yaml;

/// Further offending fields of one result are only counted.
const MOST_MARKS: usize = 12;

pub(super) struct Text {
    palette: Palette,
    rule_places: RulePlaces,
}

impl Text {
    pub(super) fn new(palette: Palette) -> Self {
        Self { palette, rule_places: RulePlaces::default() }
    }
}

impl Renderer for Text {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let subject = LazyCell::new(|| Subject {
            text: self,
            checked,
            name: checked.outcome.identity.to_string(),
            template: yaml::helm_source(&checked.resource.origin.document),
            places: ResourcePlaces::new(checked),
        });
        for explanation in &checked.outcome.explanations {
            subject.explanation(explanation, out);
        }
        if let Some(patched) = checked.outcome.patched.as_ref().filter(|patched| **patched != checked.resource.value) {
            subject.mutation(patched, out);
        }
        for result in &checked.outcome.results {
            if is_violation(result) {
                subject.violation(result, out);
            }
        }
        for (result, target) in checked.outcome.targets() {
            match result.rule.phase {
                Phase::Delete => subject.deletion(&result.rule, out),
                _ => subject.target(&result.rule, target, out),
            }
        }
        if !checked.annotation_patch.is_empty() {
            subject.annotation_patch(out);
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Lines(|_| String::new()))
    }
}

/// A resource that there is something to say about.
struct Subject<'a> {
    text: &'a Text,
    checked: &'a Checked<'a>,
    name: String,
    /// The Helm template that it was rendered from.
    template: Option<&'a str>,
    places: ResourcePlaces<'a>,
}

impl Subject<'_> {
    fn explanation(&self, explanation: &Explanation, out: &mut String) {
        let results = self.checked.outcome.results.get(explanation.results.clone()).unwrap_or_default();
        let mut snippet = self.heading(out, NEUTRAL, &["explain[", &rule_id(&explanation.rule), "]"], &self.name);
        for note in &explanation.notes {
            let (label, text) = note.split_once(": ").unwrap_or(("note", note));
            snippet.note(label, text);
        }
        for result in results {
            snippet
                .note("result", [result.status.name(), &plain::brief(result)].join(": ").trim_end_matches([':', ' ']));
        }
        if results.is_empty() {
            snippet.note("result", "none, the rule does not apply");
        }
        out.push('\n');
    }

    fn violation(&self, result: &RuleResult, out: &mut String) {
        let detail = result.detail.as_deref();
        let fields = detail.map_or(&[][..], |detail| &detail.fields);
        let mut marks: Vec<_> = fields.iter().take(MOST_MARKS).map(|field| self.places.mark(field)).collect();
        if marks.is_empty() {
            marks.push(self.places.name());
        }
        let chief = marks.first().map(|mark| mark.place.clone());
        let chief_file = chief.as_ref().map(|place| &place.file);
        marks.sort_by_key(|Mark { place, .. }| {
            (Some(&place.file) != chief_file, place.file.clone(), place.line, place.column)
        });
        marks.dedup_by(|later, earlier| later.place == earlier.place && later.label == earlier.label);

        let last_line = marks.iter().map(|mark| mark.place.line).max().unwrap_or(0);
        let mut snippet = Snippet::new(out, self.text.palette, status_style(result.status), last_line);
        let tag = [result.status.name(), "[", &rule_id(&result.rule), "]"];
        let plain = Plain::of(result);
        snippet.title(&tag, &plain.title);
        if let Some(place) = &chief {
            snippet.location(place);
        }
        for mark in &marks {
            snippet.mark(&mark.place, &mark.label);
        }
        if fields.len() > MOST_MARKS {
            snippet.note("note", &format!("{} more not shown", fields.len() - MOST_MARKS));
        }
        snippet.note("resource", &self.name);
        self.note_provenance(&mut snippet);
        snippet.note("rule", &self.text.rule_places.of(result));
        if !plain.within.is_empty() {
            snippet.note("in", &plain.within.join(", then "));
        }
        if let Some(help) = &plain.help {
            snippet.note("help", help);
        }
        out.push('\n');
    }

    fn mutation(&self, patched: &Value, out: &mut String) {
        let has_changed = |result: &&RuleResult| result.change().is_some();
        let rules: Vec<_> = self.checked.outcome.results.iter().filter(has_changed).collect();
        let mut snippet = self.heading(out, GOOD, &["mutate"], &self.name);
        for result in rules {
            snippet.note("rule", &format!("{} at {}", rule_id(&result.rule), self.text.rule_places.of(result)));
        }
        render_diff(&self.name, "mutated", &self.checked.resource.value, patched, self.text.palette, out);
        out.push('\n');
    }

    fn target(&self, rule: &RuleInfo, target: &Target, out: &mut String) {
        let name = Identity::of(&target.after).to_string();
        let is_mutation = target.action == TargetAction::Mutate;
        let (tag, verb) = if is_mutation { ("mutate[", "mutated") } else { ("generate[", "updated") };
        let accent = if target.action.writes() { GOOD } else { NEUTRAL };
        let mut snippet = self.heading(out, accent, &[tag, &rule_id(rule), "]"], &name);
        snippet.note("trigger", &self.name);
        if !is_mutation {
            snippet.note("action", target.action.name());
        }
        match &target.before {
            _ if !target.action.writes() => {}
            Some(before) => render_diff(&name, verb, before, &target.after, self.text.palette, out),
            None => {
                let mut text = String::new();
                yaml::emit(&target.after, &mut text);
                for line in text.lines() {
                    push_visible(out, line);
                    out.push('\n');
                }
            }
        }
        out.push('\n');
    }

    fn deletion(&self, rule: &RuleInfo, out: &mut String) {
        let mut snippet = self.heading(out, NEUTRAL, &["delete[", &rule_id(rule), "]"], &self.name);
        snippet.note("schedule", rule.policy.model.schedule().map_or("", |schedule| schedule));
        out.push('\n');
    }

    fn annotation_patch(&self, out: &mut String) {
        self.heading(out, NEUTRAL, &["annotate"], &self.name);
        push_json(out, &self.checked.annotation_patch.iter().cloned().collect());
        out.push_str("\n\n");
    }

    /// Opens a block that is about the whole resource.
    fn heading<'a>(&self, out: &'a mut String, accent: owo_colors::Style, tag: &[&str], title: &str) -> Snippet<'a> {
        let mut snippet = Snippet::new(out, self.text.palette, accent, 0);
        snippet.title(tag, title);
        snippet.location(&self.places.start());
        self.note_provenance(&mut snippet);
        snippet
    }

    fn note_provenance(&self, snippet: &mut Snippet<'_>) {
        if let Some(target) = self.checked.resource.origin.document.target() {
            snippet.note("target", target);
        }
        if let Some(template) = self.template {
            snippet.note("template", template);
        }
        if !self.checked.chain.is_empty() {
            snippet.note("chain", self.checked.chain);
        }
    }
}
