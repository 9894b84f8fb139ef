//! A screen for people: each failing rule with its count, its severity and its first places.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use owo_colors::Style;

use super::{Assembler, Checked, Renderer};
use crate::engine::RuleResult;
use crate::plan::{SEVERITIES, severity_rank};
use crate::report::Tally;
use crate::report::finding::{Finding, Shown};
use crate::report::palette::{BAD, DOUBTFUL, NEUTRAL, PLAIN, Palette, STRONG, push_visible};
use crate::report::plain::Plain;
use crate::report::position::{ResourcePlaces, rule_label};
use crate::report::snippet::cells;
use crate::source::inert;
use crate::value::Arrange;

/// With many rules, each gets fewer places, down to one.
const SCREEN_LINES: usize = 48;
const MOST_PLACES: usize = 5;
const MESSAGE_CHARS: usize = 110;
/// The gravest first.
const LEVELS: [(&str, Style); 5] =
    [("error", BAD), ("fail", BAD), ("warn", DOUBTFUL), ("warning", DOUBTFUL), ("notice", NEUTRAL)];

/// A rule with its autogen copies, or a diagnostic's code, at one level.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Heading {
    /// A place in `LEVELS`.
    level: usize,
    severity: Reverse<Option<usize>>,
    name: String,
}

impl Heading {
    pub(super) fn of(result: &RuleResult) -> Self {
        let name = rule_label(&result.rule.policy.key, result.rule.authored_name());
        Self::new(result.status.name(), severity_rank(&result.rule.policy), name)
    }

    fn new(level: &str, severity: Option<usize>, name: String) -> Self {
        let level = LEVELS.iter().position(|(name, _)| *name == level).unwrap_or_default();
        Self { level, severity: Reverse(severity), name }
    }

    /// Writes a line such as `12 fail  high    policy/rule`. `width` is that of the largest count.
    fn write(&self, count: usize, width: usize, palette: Palette, out: &mut String) {
        let (level, style) = LEVELS.get(self.level).copied().unwrap_or(("", PLAIN));
        palette.paint(out, style, &[&format!("{count:>width$} {level}")]);
        out.push_str("  ");
        palette.paint(out, STRONG, &[&self.name]);
        if let Some(severity) = self.severity.0.and_then(|rank| SEVERITIES.get(rank)) {
            let _ = write!(out, " ({severity})");
        }
        out.push('\n');
    }
}

/// Sorts by level, severity and count, and gives the width of the largest count.
fn in_order<T>(groups: BTreeMap<Heading, T>, count: impl Fn(&T) -> usize) -> (Vec<(Heading, T)>, usize) {
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.arrange_by_key(|(heading, group)| (heading.level, heading.severity, Reverse(count(group))));
    let width = groups.iter().map(|(_, group)| count(group).to_string().len()).max().unwrap_or_default();
    (groups, width)
}

/// The headings alone, which end a long default output.
pub(super) fn tally_by_rule(counts: BTreeMap<Heading, usize>, palette: Palette) -> String {
    let (counts, width) = in_order(counts, |count| *count);
    let mut out = String::from("By rule (`--only NAME` shows one, and `--output-format grouped` a screen of all):\n");
    for (heading, count) in counts {
        heading.write(count, width + 2, palette, &mut out);
    }
    out + "\n"
}

#[derive(Clone, Copy)]
pub(super) struct Grouped {
    pub(super) palette: Palette,
    pub(super) shown: Shown,
}

impl Renderer for Grouped {
    /// A line of tab-separated fields for each violation. `push_visible` keeps tabs and line ends out of them.
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        let places = ResourcePlaces::new(checked);
        for result in checked.outcome.results.iter().filter(|result| self.shown.has(result)) {
            let Heading { severity, name, .. } = Heading::of(result);
            let field = result.detail.as_ref().and_then(|detail| detail.fields.first());
            let place = field.map_or_else(|| places.name(), |field| places.mark(field)).place;
            for field in [
                result.status.name(),
                &severity.0.map(|rank| rank.to_string()).unwrap_or_default(),
                &name,
                &shortened(&Plain::of(result).title),
                &place.to_string(),
                &checked.outcome.identity.to_string(),
                checked.target().unwrap_or_default(),
            ] {
                push_visible(out, field);
                out.push('\t');
            }
            out.push('\n');
        }
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        Box::new(Groups { palette: self.palette, groups: BTreeMap::new() })
    }
}

fn shortened(message: &str) -> String {
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MESSAGE_CHARS) {
        Some((end, _)) => format!("{}...", line.split_at(end).0.trim_end()),
        None => line,
    }
}

struct Groups {
    palette: Palette,
    groups: BTreeMap<Heading, Group>,
}

#[derive(Default)]
struct Group {
    count: usize,
    /// That of the first finding.
    message: String,
    examples: Vec<Example>,
}

/// One place, and the findings there.
struct Example {
    place: String,
    subject: String,
    targets: BTreeSet<String>,
    count: usize,
}

impl Group {
    fn add(&mut self, message: &str, place: &str, subject: &str, target: &str) {
        if self.count == 0 {
            self.message = message.into();
        }
        self.count += 1;
        let (target, has_room) = ((!target.is_empty()).then(|| target.to_owned()), self.examples.len() < MOST_PLACES);
        match self.examples.iter_mut().find(|known| known.place == place) {
            Some(known) => {
                known.targets.extend(target);
                known.count += 1;
            }
            None if has_room => {
                let (place, subject, targets) = (place.into(), subject.into(), target.into_iter().collect());
                self.examples.push(Example { place, subject, targets, count: 1 });
            }
            None => {}
        }
    }

    fn write(&self, most_places: usize, indent: usize, out: &mut String) {
        let shown = self.examples.get(..most_places).unwrap_or(&self.examples);
        let width = shown.iter().map(|example| cells(&example.place)).max().unwrap_or_default();
        let mut lines = vec![self.message.clone()];
        for Example { place, subject, targets, .. } in shown {
            let within = match (targets.first(), targets.len()) {
                (None, _) => String::new(),
                (Some(first), 1) => format!(" in {first}"),
                (Some(first), 2) => format!(" in {first} and 1 more target"),
                (Some(first), count) => format!(" in {first} and {} more targets", count - 1),
            };
            lines.push(format!("{place}{}  {subject}{within}", " ".repeat(width - cells(place))));
        }
        let rest = self.count - shown.iter().map(|example| example.count).sum::<usize>();
        if let Some(last) = lines.last_mut().filter(|_| rest > 0) {
            *last = format!("{} (+{rest} elsewhere)", last.trim_end());
        }
        for line in lines.iter().map(|line| line.trim()).filter(|line| !line.is_empty()) {
            out.push_str(&" ".repeat(indent));
            push_visible(out, line);
            out.push('\n');
        }
    }
}

impl Assembler for Groups {
    fn push<'a>(&mut self, pieces: &'a str) -> Cow<'a, str> {
        for line in pieces.lines() {
            if let [level, severity, name, message, place, subject, target, _] =
                line.split('\t').collect::<Vec<_>>()[..]
            {
                let heading = Heading::new(level, severity.parse().ok(), name.into());
                self.groups.entry(heading).or_default().add(message, place, subject, target);
            }
        }
        "".into()
    }

    fn diagnose(&mut self, finding: &Finding<'_>) -> String {
        let group = self.groups.entry(Heading::new(finding.level.name(), None, finding.id.clone())).or_default();
        let (place, target) = (finding.location().unwrap_or_default(), finding.target().unwrap_or_default());
        group.add(&shortened(&finding.message), &place, "", target);
        String::new()
    }

    fn finish(self: Box<Self>, _: Tally) -> String {
        let (groups, width) = in_order(self.groups, |group| group.count);
        // A group also has its heading, its message and a blank line.
        let most_places = (SCREEN_LINES / groups.len().max(1)).saturating_sub(3);
        let mut out = String::new();
        for (index, (heading, group)) in groups.iter().enumerate() {
            heading.write(group.count, width, self.palette, &mut out);
            group.write(most_places.max(1), width + 1, &mut out);
            if most_places > 0 || index + 1 == groups.len() {
                out.push('\n');
            }
        }
        inert::text(&out, self.palette.coloured).into_owned()
    }
}
