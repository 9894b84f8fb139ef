//! One record for a rule's result or a diagnostic, with all that the formats for CI say about it.

use std::borrow::Cow;
use std::fmt::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::baseline::{field_name, resource_name};
use super::formats::Checked;
use super::position::{ResourcePlaces, RulePlaces, rule_id};
use super::reach::{Fault, Reach};
use super::snippet::excerpt;
use crate::engine::{RuleResult, Status};
use crate::kube::Identity;
use crate::policy::RuleInfo;
use crate::source::{Diagnostic, Place, Severity};

/// What paths in a report are relative to. Both folders are absolute.
#[derive(Clone)]
pub(crate) struct Repository {
    pub(crate) root: PathBuf,
    pub(crate) working_folder: PathBuf,
}

impl Repository {
    /// A file's path from the root, with `/`. One outside the repository is absolute, and `<stdin>` stays.
    pub(super) fn path(&self, file: &str) -> String {
        if file == "<stdin>" {
            return file.into();
        }
        let mut absolute = PathBuf::new();
        for component in self.working_folder.join(file).components() {
            match component {
                Component::ParentDir => {
                    absolute.pop();
                }
                _ => absolute.push(component),
            }
        }
        let path: &Path = absolute.strip_prefix(&self.root).unwrap_or(&absolute);
        let text = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if text.is_empty() { ".".into() } else { text }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Level {
    Result(Status),
    Diagnostic(Severity),
}

impl Level {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Result(status) => status.name(),
            Self::Diagnostic(Severity::Error) => "error",
            Self::Diagnostic(Severity::Warning) => "warning",
            Self::Diagnostic(Severity::Notice) => "notice",
        }
    }
}

/// A place that a finding points at.
pub(super) struct Spot {
    /// Its `file` is as the user named it.
    pub(super) place: Place,
    /// That file from the repository's root. In a target, the spots of one finding may be in several files.
    pub(super) path: String,
    /// Such as `spec.containers[0].image`. Empty for the resource as a whole, and for a diagnostic.
    pub(super) field: String,
    /// What is wrong there. May be empty.
    pub(super) label: String,
}

pub(crate) struct Finding<'a> {
    pub(super) level: Level,
    /// `policy/rule`, or a diagnostic's code.
    pub(super) id: String,
    /// The policy author's own words, where there are any.
    pub(super) message: Cow<'a, str>,
    pub(super) help: Option<Cow<'a, str>>,
    /// As the user named it.
    pub(super) file: Option<Arc<str>>,
    /// From the repository's root. Only a diagnostic may lack it.
    pub(super) path: Option<String>,
    /// The chief one first. Only a diagnostic may have none.
    pub(super) spots: Vec<Spot>,
    pub(super) rule: Option<Cow<'a, Arc<RuleInfo>>>,
    /// The part of the policy that decided. Its `file` is as the user named it.
    pub(super) rule_place: Option<Arc<Place>>,
    pub(super) resource: Option<Cow<'a, Identity>>,
    /// The Helm template that the resource was rendered from.
    pub(super) template: Option<Cow<'a, str>>,
    /// Empty for a plain file. Once findings are joined, it has more than this one.
    pub(super) reach: Reach,
    /// The chief field with list items by name, for the fingerprint.
    stable_field: String,
}

impl<'a> Finding<'a> {
    pub(crate) fn of_diagnostic(diagnostic: &'a Diagnostic, repository: &Repository) -> Self {
        let spot = |place: &Place| Spot {
            place: place.clone(),
            path: repository.path(&place.file),
            field: String::new(),
            label: String::new(),
        };
        Self {
            level: Level::Diagnostic(diagnostic.severity),
            id: diagnostic.code.into(),
            message: diagnostic.message.as_str().into(),
            help: diagnostic.help.as_deref().map(Cow::from),
            file: diagnostic.file.clone(),
            path: diagnostic.file.as_deref().map(|file| repository.path(file)),
            spots: diagnostic.place.as_deref().map(spot).into_iter().collect(),
            rule: None,
            rule_place: None,
            resource: None,
            template: None,
            reach: Reach::default(),
            stable_field: String::new(),
        }
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.spots.first().map(|spot| &spot.place)
    }

    /// The place or else the file, as the user named it.
    pub(super) fn location(&self) -> Option<String> {
        self.place().map(ToString::to_string).or_else(|| self.file.as_deref().map(Into::into))
    }

    pub(super) fn target(&self) -> Option<&str> {
        self.place()?.target()
    }

    /// `None` unless it is a result in a target.
    pub(super) fn fault(&self) -> Option<(Fault, Reach)> {
        let resource = self.resource.as_ref().filter(|_| !self.reach.is_empty())?;
        let rule_place = self.rule_place.as_ref().map(ToString::to_string).unwrap_or_default();
        let marks = self.spots.iter().map(|spot| (&spot.place, spot.label.as_str()));
        let fault = Fault::new(&[&self.id, self.level.name(), &rule_place], &self.message, resource, marks);
        Some((fault, self.reach.clone()))
    }

    pub(super) fn reaching(self, reach: Reach) -> Self {
        Self { reach, ..self }
    }

    pub(super) fn into_owned(self) -> Finding<'static> {
        fn owned<T: ToOwned + ?Sized>(part: Cow<'_, T>) -> Cow<'static, T> {
            Cow::Owned(part.into_owned())
        }
        Finding {
            level: self.level,
            id: self.id,
            message: owned(self.message),
            help: self.help.map(owned),
            file: self.file,
            path: self.path,
            spots: self.spots,
            rule: self.rule.map(owned),
            rule_place: self.rule_place,
            resource: self.resource.map(owned),
            template: self.template.map(owned),
            reach: self.reach,
            stable_field: self.stable_field,
        }
    }

    /// The policy's annotation `policies.kyverno.io/NAME`, or `""`. `title`, `description`, `category` and
    /// `severity` are the usual ones.
    pub(super) fn annotation(&self, name: &str) -> &str {
        self.rule.as_ref().map_or("", |rule| rule.policy.annotation(&format!("policies.kyverno.io/{name}")).trim())
    }

    /// 32 hex digits that depend on no line: of policy, rule, resource and field, or of code, file and message.
    /// A target counts too.
    pub(super) fn fingerprint(&self) -> String {
        let resource = self.resource.as_deref().map(resource_name);
        let parts = match &resource {
            Some(resource) => [&self.id, resource.as_str(), &self.stable_field],
            None => [&self.id, self.path.as_deref().unwrap_or_default(), &self.message],
        };
        let parts: Vec<_> = parts.into_iter().chain(self.target()).collect();
        let mut hex = String::new();
        for byte in Sha256::digest(parts.join("\0")).iter().take(16) {
            let _ = write!(hex, "{byte:02x}");
        }
        hex
    }

    /// The message with its resource and chief field, or with its help, for a format that has one text.
    pub(super) fn sentence(&self) -> String {
        let mut text = match &self.resource {
            Some(_) if !self.reach.is_empty() => format!("{}: ", self.reach.resources().1),
            Some(resource) => format!("{resource}: "),
            None => String::new(),
        };
        text.push_str(self.message.trim());
        if let Some(Spot { field, label, .. }) = self.spots.first().filter(|spot| !spot.field.is_empty()) {
            let _ = write!(text, " (at {field}{}{label})", if label.is_empty() { "" } else { ": " });
        }
        let rendered = self.place().and_then(Place::rendered_text).map(excerpt).filter(|line| !line.is_empty());
        let is_exact = self.place().is_none_or(Place::is_exact);
        let (label, targets) = self.reach.targets();
        for (name, note) in [
            (if is_exact { "rendered" } else { "rendered, from a line that is not known" }, rendered.as_deref()),
            if self.reach.is_empty() { ("target", self.target()) } else { (label, Some(targets.as_str())) },
            ("template", self.template.as_deref()),
            ("help", self.help.as_deref()),
        ] {
            if let Some(note) = note {
                let _ = write!(text, " ({name}: {note})");
            }
        }
        text
    }
}

/// Which results an output for people shows.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Shown {
    #[default]
    Everything,
    /// Under `--quiet`, where warnings change the exit code.
    Violations,
    /// Under `--quiet`.
    Failures,
}

impl Shown {
    pub(crate) fn of(is_quiet: bool, warnings_block: bool) -> Self {
        match (is_quiet, warnings_block) {
            (false, _) => Self::Everything,
            (true, true) => Self::Violations,
            (true, false) => Self::Failures,
        }
    }

    /// Whether `result` is a violation to show.
    pub(super) fn has(self, result: &RuleResult) -> bool {
        is_violation(result) && (self != Self::Failures || result.status != Status::Warn)
    }
}

/// Makes findings of results. A renderer keeps one.
pub(super) struct Finder {
    pub(super) repository: Repository,
    shown: Shown,
    rule_places: RulePlaces,
}

impl Finder {
    pub(super) fn new(repository: &Repository, shown: Shown) -> Self {
        Self { repository: repository.clone(), shown, rule_places: RulePlaces::default() }
    }

    /// One for each `fail`, `warn` and `error`.
    pub(super) fn violations<'a>(&'a self, checked: &'a Checked<'a>) -> impl Iterator<Item = Finding<'a>> {
        let places = ResourcePlaces::new(checked);
        let results = checked.outcome.results.iter().filter(|result| self.shown.has(result));
        results.map(move |result| self.finding(checked, &places, result))
    }

    /// A `pass` or `skip` points at the start of its resource, which takes no parsing.
    pub(super) fn finding<'a>(
        &self,
        checked: &Checked<'a>,
        places: &ResourcePlaces<'_>,
        result: &'a RuleResult,
    ) -> Finding<'a> {
        let detail = result.detail.as_deref().filter(|_| is_violation(result));
        let fields = detail.map_or(&[][..], |detail| &detail.fields);
        let spot = |place: Place, field, label| Spot { path: self.repository.path(&place.file), place, field, label };
        let marks = fields.iter().map(|field| (field.path.to_string(), places.mark(field)));
        let mut spots: Vec<_> = marks.map(|(field, mark)| spot(mark.place, field, mark.label)).collect();
        if spots.is_empty() {
            let place = if is_violation(result) { places.name().place } else { places.start() };
            spots.push(spot(place, String::new(), String::new()));
        }
        let evaluated = checked.outcome.judged().unwrap_or(&checked.resource.value);
        Finding {
            level: Level::Result(result.status),
            id: rule_id(&result.rule),
            message: if is_violation(result) { violation_message(result) } else { own_words(result) }.into(),
            help: None,
            file: spots.first().map(|chief| chief.place.file.clone()),
            path: spots.first().map(|chief| chief.path.clone()),
            template: spots.first().and_then(|chief| checked.template_beside(&chief.place)).map(Cow::from),
            spots,
            rule: Some(Cow::Borrowed(&result.rule)),
            rule_place: Some(self.rule_places.place(result)),
            resource: Some(Cow::Borrowed(&checked.outcome.identity)),
            reach: checked.target().map(|target| Reach::of(target, &checked.outcome.identity)).unwrap_or_default(),
            stable_field: fields
                .first()
                .map(|field| field_name(&field.path, evaluated).to_string())
                .unwrap_or_default(),
        }
    }
}

/// The policy author's own words, where there are any.
fn own_words(result: &RuleResult) -> &str {
    let headline = result.detail.as_ref().and_then(|detail| detail.headline.as_deref());
    headline.filter(|text| !text.trim().is_empty()).unwrap_or(&result.message)
}

pub(super) fn violation_message(result: &RuleResult) -> &str {
    Some(own_words(result)).filter(|message| !message.is_empty()).unwrap_or("validation failed")
}

pub(super) fn is_violation(result: &RuleResult) -> bool {
    matches!(result.status, Status::Fail | Status::Warn | Status::Error)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_starts_at_the_root() {
        let repository = Repository { root: "/repo".into(), working_folder: "/repo/app".into() };
        for (file, wanted) in [
            ("./a.yaml", "app/a.yaml"),
            ("../b/./a.yaml", "b/a.yaml"),
            ("/repo/a.yaml", "a.yaml"),
            ("../../repository/a.yaml", "/repository/a.yaml"),
            ("..", "."),
            ("<stdin>", "<stdin>"),
        ] {
            assert_eq!(repository.path(file), wanted);
        }
    }
}
