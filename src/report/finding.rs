//! One record for a rule's result or a diagnostic, with all that the formats for CI say about it.

use std::fmt::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::baseline::{field_name, resource_name};
use super::formats::Checked;
use super::position::{ResourcePlaces, RulePlaces, rule_id};
use crate::engine::{RuleResult, Status};
use crate::kube::Identity;
use crate::policy::RuleInfo;
use crate::source::{Diagnostic, Place, Severity};
use crate::yaml;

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
    pub(super) message: &'a str,
    pub(super) help: Option<&'a str>,
    /// As the user named it.
    pub(super) file: Option<Arc<str>>,
    /// From the repository's root. Only a diagnostic may lack it.
    pub(super) path: Option<String>,
    /// The chief one first. Only a diagnostic may have none.
    pub(super) spots: Vec<Spot>,
    pub(super) rule: Option<&'a RuleInfo>,
    /// The part of the policy that decided. Its `file` is as the user named it.
    pub(super) rule_place: Option<Arc<Place>>,
    pub(super) resource: Option<&'a Identity>,
    /// The Helm template that the resource was rendered from.
    pub(super) template: Option<&'a str>,
    /// The chief field with list items by name, for the fingerprint.
    stable_field: String,
}

impl<'a> Finding<'a> {
    pub(crate) fn of_diagnostic(diagnostic: &'a Diagnostic, repository: &Repository) -> Self {
        let spot = |place: &Place| Spot { place: place.clone(), field: String::new(), label: String::new() };
        Self {
            level: Level::Diagnostic(diagnostic.severity),
            id: diagnostic.code.into(),
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
            file: diagnostic.file.clone(),
            path: diagnostic.file.as_deref().map(|file| repository.path(file)),
            spots: diagnostic.place.as_deref().map(spot).into_iter().collect(),
            rule: None,
            rule_place: None,
            resource: None,
            template: None,
            stable_field: String::new(),
        }
    }

    pub(super) fn place(&self) -> Option<&Place> {
        self.spots.first().map(|spot| &spot.place)
    }

    /// The policy's annotation `policies.kyverno.io/NAME`, or `""`. `title`, `description`, `category` and
    /// `severity` are the usual ones.
    pub(super) fn annotation(&self, name: &str) -> &'a str {
        self.rule.map_or("", |rule| rule.policy.annotation(&format!("policies.kyverno.io/{name}")).trim())
    }

    /// 32 hex digits that depend on no line: of policy, rule, resource and field, or of code, file and message.
    pub(super) fn fingerprint(&self) -> String {
        let resource = self.resource.map(resource_name);
        let parts = match &resource {
            Some(resource) => [&self.id, resource.as_str(), &self.stable_field],
            None => [&self.id, self.path.as_deref().unwrap_or_default(), self.message],
        };
        let mut hex = String::new();
        for byte in Sha256::digest(parts.join("\0")).iter().take(16) {
            let _ = write!(hex, "{byte:02x}");
        }
        hex
    }

    /// The message with its resource and chief field, or with its help, for a format that has one text.
    pub(super) fn sentence(&self) -> String {
        let mut text = self.resource.map(|resource| format!("{resource}: ")).unwrap_or_default();
        text.push_str(self.message.trim());
        if let Some(Spot { field, label, .. }) = self.spots.first().filter(|spot| !spot.field.is_empty()) {
            let _ = write!(text, " (at {field}{}{label})", if label.is_empty() { "" } else { ": " });
        }
        for (name, note) in [("template", self.template), ("help", self.help)] {
            if let Some(note) = note {
                let _ = write!(text, " ({name}: {note})");
            }
        }
        text
    }
}

/// Makes findings of results. A renderer keeps one.
pub(super) struct Finder {
    pub(super) repository: Repository,
    rule_places: RulePlaces,
}

impl Finder {
    pub(super) fn new(repository: &Repository) -> Self {
        Self { repository: repository.clone(), rule_places: RulePlaces::default() }
    }

    /// One for each `fail`, `warn` and `error`.
    pub(super) fn violations<'a>(&'a self, checked: &'a Checked<'a>) -> impl Iterator<Item = Finding<'a>> {
        let places = ResourcePlaces::new(checked);
        let results = checked.outcome.results.iter().filter(|result| is_violation(result));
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
        let marks = fields.iter().map(|field| (field.path.to_string(), places.mark(field)));
        let mut spots: Vec<_> =
            marks.map(|(field, mark)| Spot { place: mark.place, field, label: mark.label }).collect();
        if spots.is_empty() {
            let place = if is_violation(result) { places.name().place } else { places.start() };
            spots.push(Spot { place, field: String::new(), label: String::new() });
        }
        let document = &checked.resource.origin.document;
        let file = spots.first().map_or(&document.file, |spot| &spot.place.file).clone();
        let evaluated = checked.outcome.patched.as_ref().unwrap_or(&checked.resource.value);
        Finding {
            level: Level::Result(result.status),
            id: rule_id(&result.rule),
            message: if is_violation(result) { violation_message(result) } else { own_words(result) },
            help: None,
            path: Some(self.repository.path(&file)),
            file: Some(file),
            spots,
            rule: Some(&result.rule),
            rule_place: Some(self.rule_places.place(result)),
            resource: Some(&checked.outcome.identity),
            template: yaml::helm_source(document),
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
