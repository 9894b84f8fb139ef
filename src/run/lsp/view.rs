//! One open file with its project, as a request sees it, and the protocol's form of places and diagnostics.

use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::analysis::Shown;
use super::project::Project;
use super::protocol::{DiagnosticSeverity, Position};
use super::workspace::{Buffer, Folder};
use super::{text, uri};
use crate::engine::Status;
use crate::run::output::destination::real;
use crate::source::{Diagnostic, Place, Severity};

pub(super) struct View<'a> {
    pub(super) buffer: &'a Buffer,
    pub(super) project: &'a Project,
    pub(super) buffers: &'a [Buffer],
    pub(super) folders: &'a [Folder],
    /// The client's.
    pub(super) capabilities: &'a Json,
}

impl View<'_> {
    /// The open file at a real path.
    pub(super) fn buffer_at(&self, path: &Path) -> Option<&Buffer> {
        [self.buffer].into_iter().chain(self.buffers).find(|buffer| buffer.path == path)
    }

    /// The URI of a real path, spelt as the client does.
    pub(super) fn uri_of(&self, path: &Path) -> String {
        let through = |folder: &Folder| Some(folder.given.join(path.strip_prefix(&folder.real).ok()?));
        let closed = || uri::of_path(&self.folders.iter().find_map(through).unwrap_or_else(|| PathBuf::from(path)));
        self.buffer_at(path).map_or_else(closed, |buffer| buffer.uri.clone())
    }

    pub(super) fn location(&self, place: &Place) -> Json {
        let path = real(Path::new(&*place.file));
        let open = self.buffer_at(&path).map(|buffer| buffer.text.range(buffer.text.span_of(place)));
        json!({"uri": self.uri_of(&path), "range": open.unwrap_or_else(|| text::range_of(place))})
    }

    pub(super) fn diagnostics(&self) -> Json {
        let analysis = &self.buffer.analysis;
        let problems = analysis.problems.iter().map(|(problem, related)| self.of_problem(problem, related.as_ref()));
        problems.chain(analysis.violations.iter().map(|shown| self.of_violation(shown))).collect()
    }

    pub(super) fn of_problem(&self, problem: &Diagnostic, related: Option<&Place>) -> Json {
        let severity = match problem.severity {
            Severity::Error => DiagnosticSeverity::Error,
            Severity::Warning => DiagnosticSeverity::Warning,
            Severity::Notice => DiagnosticSeverity::Information,
        };
        let mut message = problem.message.clone();
        message.extend(problem.help.as_ref().map(|help| format!("\nhelp: {help}")));
        let related: Vec<_> = related.map(|place| (place, "the cause")).into_iter().collect();
        self.diagnostic(problem.place.as_deref(), severity, problem.code, &message, &related)
    }

    pub(super) fn of_violation(&self, Shown { violation, place, .. }: &Shown) -> Json {
        let severity =
            if violation.status == Status::Warn { DiagnosticSeverity::Warning } else { DiagnosticSeverity::Error };
        let rule = format!("the rule {}", violation.id);
        let mut related = vec![(&*violation.rule_place, rule.as_str())];
        related.extend((violation.place != *place).then_some((&violation.place, "the value is set here")));
        related.extend(violation.others.iter().map(|(place, label)| (place, label.as_str())));
        let mut diagnostic = self.diagnostic(Some(place), severity, &violation.id, &violation.message, &related);
        let href = diagnostic.pointer("/relatedInformation/0/location/uri").and_then(Json::as_str);
        let description = href.map(|uri| json!({"href": format!("{uri}#L{}", violation.rule_place.line)}));
        if let Some((fields, description)) = diagnostic.as_object_mut().zip(description) {
            fields.insert("codeDescription".into(), description);
        }
        diagnostic
    }

    fn diagnostic(
        &self,
        place: Option<&Place>,
        severity: DiagnosticSeverity,
        code: &str,
        message: &str,
        related: &[(&Place, &str)],
    ) -> Json {
        let text = &self.buffer.text;
        let span = place.map_or_else(|| 0..text.offset(Position::new(0, u32::MAX)), |it| text.span_of(it));
        let related = related.iter().map(|(place, message)| {
            Json::from_iter([("location", self.location(place)), ("message", Json::from(*message))])
        });
        Json::from_iter([
            ("range", text.range(span)),
            ("severity", (severity as u8).into()),
            ("code", code.into()),
            ("source", "kyverno-rs".into()),
            ("message", message.into()),
            ("relatedInformation", related.collect()),
        ])
    }
}
