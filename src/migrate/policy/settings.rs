//! Carries over how a rule is run: its failure action, when it is evaluated, and its webhook.

use super::piece::Piece;
use super::selection::{Selection, is_among};
use crate::cel::Expr;
use crate::migrate::draft::Part;
use crate::migrate::{Converted, Refusal};
use crate::policy::model::{ActionOverride, CelKind, ClassicSpec, List, Node, Rule, Sited, enforces};
use crate::value::Value;

/// Whether a failure blocks the request. The first action that covers the namespace decides.
pub(super) fn is_enforced(rule: &Rule, spec: &ClassicSpec, selection: &Selection<'_>) -> Expr {
    let decide = |overrides: &List<ActionOverride>, action: &Node<str>, otherwise: Expr| {
        let otherwise = action.given().map_or(otherwise, |action| enforces(action).into());
        overrides.iter().rfold(otherwise, |otherwise, entry| {
            let names = entry.namespaces.given();
            let is_named = names.map(|names| is_among(&selection.namespace(false), &Vec::from_iter(names.texts())));
            let is_selected = entry.namespace_selector.given().map(|own| selection.is_in_selected(own, false));
            let covers = Expr::all(&Vec::from_iter(is_named.into_iter().chain(is_selected)));
            covers.choose(&enforces(&entry.action).into(), &otherwise)
        })
    };
    let of_policy = decide(&spec.failure_action_overrides, &spec.failure_action, false.into());
    let of_images = rule.verify_images.iter().find_map(|entry| entry.failure_action.given());
    let own = of_images.unwrap_or(&rule.validate.failure_action);
    decide(&rule.validate.failure_action_overrides, own, of_policy)
}

impl Piece {
    pub(super) fn judges(&self) -> bool {
        matches!(self.kind, CelKind::Validating | CelKind::ImageValidating)
    }

    pub(super) fn set_action(&mut self, is_enforced: bool, spec: &ClassicSpec) {
        let actions: &[&str] = match (is_enforced, spec.emit_warning.is_true()) {
            (true, _) => &["Deny"],
            (false, true) => &["Audit", "Warn"],
            (false, false) => &["Audit"],
        };
        self.settings.set(&["validationActions"], actions.iter().map(|action| Value::from(*action)).collect());
    }

    pub(super) fn carry_settings(&mut self, rule: &Rule, spec: &ClassicSpec) -> Converted<()> {
        if spec.admission.is_false() {
            self.settings.set(&["evaluation", "admission", "enabled"], false.into());
        }
        if spec.background.is_false() && self.judges() {
            self.settings.set(&["evaluation", "background", "enabled"], false.into());
        }
        if rule.skip_background_requests.is_false() && self.kind == CelKind::Mutating {
            self.settings.set(&["evaluation", "skipBackgroundRequests"], false.into());
        }
        let failure_policy = spec.webhook.failure_policy.given().or(spec.failure_policy.given());
        if let Some(policy) = failure_policy.filter(|_| self.kind != CelKind::Generating) {
            self.settings.set(&["failurePolicy"], policy.written().clone());
        }
        if let Some(seconds) = spec.webhook.timeout_seconds.or(*spec.timeout_seconds) {
            self.settings.set(&["webhookConfiguration", "timeoutSeconds"], seconds.into());
        }
        if rule.image_extractors.is_set() && self.kind != CelKind::ImageValidating {
            let reason = "only a policy that verifies images can have its own image extractors";
            return Err(Refusal::new(reason).at(&rule.image_extractors));
        }
        self.carry_properties(&rule.report_properties)
    }

    /// A report shows audit annotations as it shows `reportProperties`.
    fn carry_properties(&mut self, properties: &Node<Value>) -> Converted<()> {
        if properties.entries().is_empty() {
            return Ok(());
        }
        let has_annotations = self.body.iter().any(|(key, _)| *key == "auditAnnotations");
        if !self.judges() || has_annotations || properties.to_json().contains("{{") {
            return Err(Refusal::new("only constant report properties of a validation have a CEL form").at(properties));
        }
        let annotation = |(key, value): &(crate::value::Str, Value)| {
            let value = Part::Cel(Expr::text(value.text()));
            Part::Map(vec![("key", Part::Data(key.clone().into())), ("valueExpression", value)])
        };
        self.body.push(("auditAnnotations", Part::List(properties.entries().iter().map(annotation).collect())));
        Ok(())
    }
}
