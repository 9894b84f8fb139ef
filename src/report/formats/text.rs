//! The default output, for people: violations at their lines, mutations as diffs, and generated or deleted resources.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::faults::Faults;
use super::grouped::{Heading, tally_by_rule};
use super::{Assembler, Checked, Renderer};
use crate::engine::{Explanation, RuleResult, Target, TargetAction};
use crate::kube::Identity;
use crate::policy::{Phase, RuleInfo};
use crate::report::diff::render_diff;
use crate::report::palette::{GOOD, NEUTRAL, PLAIN, Palette, push_json, push_visible, status_style};
use crate::report::plain::{self, Plain};
use crate::report::position::{Mark, ResourcePlaces, RulePlaces, rule_id};
use crate::report::reach::{Fault, Reach};
use crate::report::snippet::Snippet;
use crate::report::{Shown, Tally};
use crate::source::Place;
use crate::value::{Arrange, Value};
use crate::yaml;

/// Further offending fields of one result are only counted.
const MOST_MARKS: usize = 12;

const USUAL_BLOCK_BYTES: usize = 1000;

/// More lines than this do not fit a screen.
const LONG_OUTPUT: usize = 50;

#[derive(Clone, Copy, Default)]
pub(crate) struct TextOptions {
    pub(crate) shown: Shown,
    /// Whether a long output ends with the tally by rule.
    pub(crate) is_on_terminal: bool,
}

pub(super) struct Text {
    palette: Palette,
    options: TextOptions,
    rule_places: RulePlaces,
    faults: Option<Faults<Block>>,
    /// Kept only on a terminal.
    counts: Arc<Mutex<BTreeMap<Heading, usize>>>,
}

/// A violation in a target, but for the notes that say what it reaches.
struct Block {
    text: String,
    /// Where in `text` those notes go.
    gap: usize,
    last_line: usize,
}

impl Block {
    fn reaching(mut self, reach: &Reach, palette: Palette) -> String {
        let mut notes = String::new();
        let mut snippet = Snippet::new(&mut notes, palette, PLAIN, self.last_line);
        for (label, names) in [reach.resources(), reach.targets()] {
            snippet.note(label, &names);
        }
        self.text.insert_str(self.gap, &notes);
        self.text
    }
}

impl Text {
    pub(super) fn new(palette: Palette, options: TextOptions) -> Self {
        let faults = Some(Faults::default());
        Self { palette, options, rule_places: RulePlaces::default(), faults, counts: Arc::default() }
    }

    pub(super) fn without_joining(self) -> Self {
        Self { faults: None, ..self }
    }
}

impl Renderer for Text {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let subject = LazyCell::new(|| Subject {
            text: self,
            checked,
            name: checked.outcome.identity.to_string(),
            places: ResourcePlaces::new(checked),
        });
        for explanation in &checked.outcome.explanations {
            subject.explanation(explanation, out);
        }
        let is_quiet = self.options.shown != Shown::Everything;
        if let Some(patched) =
            checked.outcome.patched.as_ref().filter(|patched| !is_quiet && **patched != checked.resource.value)
        {
            subject.mutation(patched, out);
        }
        for result in checked.outcome.results.iter().filter(|result| self.options.shown.has(result)) {
            subject.violation(result, out);
            if self.options.is_on_terminal {
                let heading = Heading::of(result);
                *self.counts.lock().unwrap_or_else(PoisonError::into_inner).entry(heading).or_default() += 1;
            }
        }
        if is_quiet {
            return;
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
        let (palette, counts) = (self.palette, self.counts.clone());
        let ending = Ending { palette, counts, lines: self.options.is_on_terminal.then_some(0) };
        match &self.faults {
            Some(faults) => faults.after(ending, move |block, reach| block.reaching(&reach, palette)),
            None => Box::new(ending),
        }
    }
}

/// Passes the text on, and ends a long one with the tally by rule.
struct Ending {
    palette: Palette,
    counts: Arc<Mutex<BTreeMap<Heading, usize>>>,
    /// Counted only on a terminal.
    lines: Option<usize>,
}

impl Assembler for Ending {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        self.lines = self.lines.map(|lines| lines + pieces.lines().count());
        pieces.into()
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        let counts = std::mem::take(&mut *self.counts.lock().unwrap_or_else(PoisonError::into_inner));
        if self.lines > Some(LONG_OUTPUT) && !counts.is_empty() {
            tally_by_rule(counts, self.palette)
        } else {
            String::new()
        }
    }
}

/// A resource that there is something to say about.
struct Subject<'a> {
    text: &'a Text,
    checked: &'a Checked<'a>,
    name: String,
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
        marks.arrange_by_key(|Mark { place, .. }| {
            (Some(&place.file) != chief_file, place.file.clone(), place.line, place.column)
        });
        marks.dedup_by(|later, earlier| later.place == earlier.place && later.label == earlier.label);

        let last_line = marks.iter().map(|mark| mark.place.line).max().unwrap_or(0);
        let start = out.len();
        out.reserve(USUAL_BLOCK_BYTES);
        let mut snippet = Snippet::new(out, self.text.palette, status_style(result.status), last_line);
        let (id, rule_place) = (rule_id(&result.rule), self.text.rule_places.of(result));
        let tag = [result.status.name(), "[", &id, "]"];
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
        let joined = self.text.faults.as_ref().zip(self.checked.target());
        let gap = snippet.len() - start;
        if joined.is_none() {
            snippet.note("resource", &self.name);
            snippet.target(self.checked.target());
        }
        chief.iter().for_each(|place| self.note_provenance(place, &mut snippet));
        snippet.note("rule", &rule_place);
        if !plain.within.is_empty() {
            snippet.note("in", &plain.within.join(", then "));
        }
        if let Some(help) = &plain.help {
            snippet.note("help", help);
        }
        out.push('\n');
        if let Some((faults, target)) = joined {
            let identity = &self.checked.outcome.identity;
            let marks = marks.iter().map(|mark| (&mark.place, mark.label.as_str()));
            let fault = Fault::new(&[&id, result.status.name(), &rule_place], &plain.title, identity, marks);
            faults.add(fault, Reach::of(target, identity), Block { text: out.split_off(start), gap, last_line });
        }
    }

    fn mutation(&self, patched: &Value, out: &mut String) {
        let has_changed = |result: &&RuleResult| result.change().is_some();
        let rules: Vec<_> = self.checked.outcome.results.iter().filter(has_changed).collect();
        let mut snippet = self.heading(out, GOOD, &["mutate"], &self.name);
        for result in rules {
            snippet.note("rule", &[&rule_id(&result.rule), " at ", &self.text.rule_places.of(result)].concat());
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
        out.reserve(USUAL_BLOCK_BYTES);
        let mut snippet = Snippet::new(out, self.text.palette, accent, 0);
        snippet.title(tag, title);
        let start = self.places.start();
        snippet.location(&start);
        snippet.target(self.checked.target());
        self.note_provenance(&start, &mut snippet);
        snippet
    }

    fn note_provenance(&self, place: &Place, snippet: &mut Snippet<'_>) {
        if let Some(template) = self.checked.template_beside(place) {
            snippet.note("template", template);
        }
        if !self.checked.chain.is_empty() {
            snippet.note("chain", self.checked.chain);
        }
    }
}
