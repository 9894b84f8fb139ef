//! Runs an ImageValidatingPolicy as far as that is possible without a registry.

use std::cell::OnceCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::Frame;
use crate::cel::{Activation, Attestor, Error, Global, Host, Program, Val};
use crate::engine::error::{Evidence, Unanswered};
use crate::engine::outcome::{Change, Detail, Offence, Outcome, Status, Verdict};
use crate::kube::image::Image;
use crate::kube::pod_spec_keys;
use crate::patch::{JsonPatch, Leniency};
use crate::plan::cel::{Expression, ImageReference, ImageValidation, Named, Validation};
use crate::source::Diagnostic;
use crate::value::{Map, Path, Str, Value, object};

const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

pub(super) fn verify(
    validation: &ImageValidation,
    variables: &[Named],
    frame: &Frame<'_>,
    outcome: &mut Outcome,
) -> Verdict {
    let mut run = Run { validation, need: None, unresolved: Vec::new(), pinned: None, lacks_evidence: false };
    let decided = run.decide(variables, frame).unwrap_or_else(|error| {
        if let Error::Offline(need) = &error {
            run.need.get_or_insert(Unanswered::Other(need.clone()));
        }
        Verdict::error(format!("failed to evaluate policy: {error}"))
    });
    let evidence = &mut *frame.request.trigger.evidence.borrow_mut();
    let need = match decided.status {
        Status::Fail if run.lacks_evidence && evidence.is_open => Some(Unanswered::Signature),
        Status::Fail => {
            evidence.awaited_by.extend(run.lacks_evidence.then_some(outcome.results.len()));
            None
        }
        Status::Pass if !run.unresolved.is_empty() => run.need.or(Some(Unanswered::Digest)),
        _ => run.need,
    };
    let mut verdict = need.map_or(decided, |need| skip(&need, frame, evidence, outcome));
    if let Some(after) = run.pinned {
        verdict.detail_mut().change = Some(Change { before: frame.object.clone(), after });
    }
    verdict
}

fn skip(need: &Unanswered, frame: &Frame<'_>, evidence: &mut Evidence, outcome: &mut Outcome) -> Verdict {
    let message = Str::from(need.to_string());
    outcome
        .notices
        .push(Diagnostic::notice("needs-network", format!("`{}` is skipped: {need}", frame.rule.policy.key)));
    if *need == Unanswered::Signature {
        evidence.is_open = true;
        for index in evidence.awaited_by.drain(..) {
            if let Some(result) = outcome.results.get_mut(index) {
                (result.status, result.message) = (Status::Skip, message.clone());
            }
        }
    }
    Verdict::skip(message)
}

/// A frame with the names that only this kind has. Its variables can read them too.
struct ImageFrame<'a> {
    outer: &'a Frame<'a>,
    /// `images`, or `ref` in `matchImageReferences`.
    images: Val,
    attestors: Val,
    attestations: Val,
    variables: Vec<(&'a Expression, OnceCell<Result<Val, Error>>)>,
}

impl ImageFrame<'_> {
    fn evaluate(&self, expression: &Expression) -> Result<Val, Error> {
        expression.program.as_ref().map_err(Error::failed)?.evaluate(self)
    }

    fn test(&self, expression: &Expression) -> Result<bool, Error> {
        match self.evaluate(expression)? {
            Val::Bool(holds) => Ok(holds),
            other => Err(Error::failed(format_args!("expected a bool, got {}", other.type_name()))),
        }
    }

    fn text(&self, expression: &Expression) -> Result<Str, Error> {
        match self.evaluate(expression)? {
            Val::String(text) => Ok(text),
            Val::Null => Ok(Str::default()),
            other => Err(Error::failed(format_args!("expected a string, got {}", other.type_name()))),
        }
    }

    fn failure(&self, index: usize, check: &Validation) -> Verdict {
        let computed = check.message_expression.as_ref().map(|message| {
            self.text(message).unwrap_or_else(|error| format!("failed to evaluate message expression: {error}").into())
        });
        let message = Some(computed.unwrap_or_else(|| check.message.clone())).filter(|message| !message.is_empty());
        Verdict::fail(message.unwrap_or_else(|| format!("CEL expression validation failed at index {index}").into()))
    }
}

impl Activation for ImageFrame<'_> {
    fn global(&self, name: Global) -> Val {
        match name {
            Global::Images | Global::Ref => self.images.clone(),
            Global::Attestors => self.attestors.clone(),
            Global::Attestations => self.attestations.clone(),
            _ => self.outer.global(name),
        }
    }

    fn variable(&self, index: usize) -> Result<Val, Error> {
        let (expression, value) = self.variables.get(index).ok_or(Error::NoOverload)?;
        value.get_or_init(|| self.evaluate(expression)).clone()
    }

    fn variable_program(&self, index: usize) -> Option<&Program> {
        self.outer.variable_program(index)
    }

    fn host(&self) -> &dyn Host {
        self.outer
    }
}

struct Run<'a> {
    validation: &'a ImageValidation,
    /// Why a check has no answer offline.
    need: Option<Unanswered>,
    /// Images that `mutateDigest` would pin, and whose digest only a registry knows.
    unresolved: Vec<Str>,
    /// The object, if `mutateDigest` has changed it.
    pinned: Option<Value>,
    /// `required` is unmet, as far as this policy goes.
    lacks_evidence: bool,
}

impl Run<'_> {
    /// The verdict of the checks that can be made offline.
    fn decide(&mut self, variables: &[Named], frame: &Frame<'_>) -> Result<Verdict, Error> {
        let validation = self.validation;
        if validation.adds_digest {
            self.pin(frame)?;
        }
        let object = self.pinned.as_ref().unwrap_or(frame.object).clone();
        let outer = &frame.with_object(&object);
        let groups = self.extract(outer)?;
        let covered = || groups.values().flat_map(Value::items).map(Value::text);
        for image in
            covered().filter(|image| validation.needs_digest && !self.unresolved.iter().any(|open| open == image))
        {
            let parsed = Image::parse(image)
                .map_err(|cause| Error::failed(format_args!("failed to parse image reference {image}: {cause}")))?;
            if parsed.digest.is_empty() {
                let detail = blame(&object, image, "expected a digest", "verifyDigest");
                return Ok(Verdict::fail(format!("image {image} does not have a digest")).with(detail));
            }
        }
        let is_asked = Arc::new(AtomicBool::new(false));
        let attestor = |(name, spec): &(Str, Value)| {
            (name.clone().into(), Val::opaque(Attestor { spec: spec.clone(), is_asked: is_asked.clone() }))
        };
        let frame = ImageFrame {
            outer,
            images: Val::JsonMap(groups.clone()),
            attestors: Val::Map(validation.attestors.entries().iter().map(attestor).collect()),
            attestations: (&validation.attestations).into(),
            variables: variables.iter().map(|variable| (&variable.expression, OnceCell::new())).collect(),
        };
        let mut verdict = self.check(&frame, &is_asked)?;
        let unverified = covered().next().filter(|_| validation.is_required && self.need.is_none());
        if let Some(image) = unverified.filter(|_| verdict.status == Status::Pass) {
            let detail = blame(&object, image, "no check verifies it, and `required` is on", "required");
            let cause = "no policy performed a signature or attestation check on it";
            verdict = Verdict::fail(format!("image {image} is not verified: {cause}")).with(detail);
            self.lacks_evidence = true;
        }
        for Named { name, expression } in &validation.validations.audit_annotations {
            match frame.text(expression) {
                Ok(text) => verdict.detail_mut().properties.extend((!text.is_empty()).then(|| (name.clone(), text))),
                Err(Error::Offline(need)) => _ = self.need.get_or_insert(Unanswered::Other(need)),
                Err(error) => {
                    return Err(Error::failed(format_args!("failed to evaluate auditAnnotation '{name}': {error}")));
                }
            }
        }
        Ok(verdict)
    }

    /// A validation that needs a registry does not keep a later one from failing.
    fn check(&mut self, frame: &ImageFrame<'_>, is_asked: &AtomicBool) -> Result<Verdict, Error> {
        for (index, check) in self.validation.validations.checks.iter().enumerate() {
            match frame.test(&check.expression) {
                _ if is_asked.swap(false, Ordering::Relaxed) => self.need = Some(Unanswered::Signature),
                Err(Error::Offline(need)) => _ = self.need.get_or_insert(Unanswered::Other(need)),
                Err(error) => return Err(error),
                Ok(false) => return Ok(frame.failure(index, check).with(frame.outer.blame(&check.expression))),
                Ok(true) => {}
            }
        }
        Ok(Verdict::pass("success"))
    }

    /// Adds the digests that are known to the covered images of the containers.
    fn pin(&mut self, frame: &Frame<'_>) -> Result<(), Error> {
        let mut patch = Vec::new();
        for (at, written) in CONTAINER_LISTS.into_iter().flat_map(|list| container_images(frame.object, list)) {
            let Some(image) = Image::parse(written.text()).ok().filter(|image| image.digest.is_empty()) else {
                continue;
            };
            let reference = image.reference();
            if !self.covers(&reference, frame)? {
                continue;
            }
            match frame.request.trigger.settings.answers.digest(&reference) {
                Some(digest) => patch.push(
                    object! { "op" => "replace", "path" => at.pointer(), "value" => format!("{reference}@{digest}") },
                ),
                None => self.unresolved.push(written.text().into()),
            }
        }
        if !patch.is_empty() {
            let patch = JsonPatch::from_value(&patch.into()).map_err(Error::failed)?;
            self.pinned = Some(patch.apply(frame.object, Leniency::Strict).map_err(Error::failed)?);
        }
        Ok(())
    }

    /// The covered images, as written, by type of container or name of extractor.
    fn extract(&self, frame: &Frame<'_>) -> Result<Map, Error> {
        let subject = frame.subject();
        let mut groups = Map::new();
        for list in CONTAINER_LISTS.into_iter().filter(|_| pod_spec(subject).is_some()) {
            groups.insert(list, container_images(subject, list).into_iter().map(|(_, image)| image.clone()).collect());
        }
        for extractor in &self.validation.extractors {
            groups.insert(extractor.name.clone(), frame.evaluate(&extractor.expression)?.to_value()?);
        }
        let covered = |(name, images): &(Str, Value)| {
            let mistyped = || Error::failed(format_args!("the images of `{name}` must be a list of strings"));
            let mut kept = Vec::new();
            for image in images.as_list().ok_or_else(mistyped)? {
                kept.extend(self.covers(image.as_str().ok_or_else(mistyped)?, frame)?.then(|| image.clone()));
            }
            Ok((name.clone(), kept.into()))
        };
        groups.entries().iter().map(covered).collect()
    }

    fn covers(&self, image: &str, frame: &Frame<'_>) -> Result<bool, Error> {
        for reference in &self.validation.references {
            let matches = match reference {
                ImageReference::Glob(glob) => glob.is_match(image),
                ImageReference::Expression(expression) => {
                    let (attestors, attestations, variables) = Default::default();
                    ImageFrame { outer: frame, images: image.into(), attestors, attestations, variables }
                        .test(expression)?
                }
            };
            if matches {
                return Ok(true);
            }
        }
        Ok(self.validation.references.is_empty())
    }
}

fn pod_spec(object: &Value) -> Option<Path> {
    let kind = object.field("kind").text();
    let has_images = matches!(
        (object.field("apiVersion").text(), kind),
        ("v1", "Pod")
            | ("apps/v1", "DaemonSet" | "Deployment" | "ReplicaSet" | "StatefulSet")
            | ("batch/v1", "CronJob" | "Job")
    );
    pod_spec_keys(kind).filter(|_| has_images).map(Path::of_keys)
}

/// The `image` of each container in one of a Pod's lists, with its place.
fn container_images<'a>(object: &'a Value, list: &str) -> Vec<(Path, &'a Value)> {
    let Some(at) = pod_spec(object).map(|pod| pod.child(list)) else { return Vec::new() };
    let containers = object.at(&at).map_or(&[][..], Value::items).iter().enumerate();
    containers.map(|(index, container)| (at.child(index).child("image"), container.field("image"))).collect()
}

/// Points at the containers that have `image`, and at the entry of `validationConfigurations` that refuses it.
fn blame(object: &Value, image: &str, label: &str, switch: &str) -> Detail {
    let all = CONTAINER_LISTS.into_iter().flat_map(|list| container_images(object, list));
    let places = all.filter(|(_, written)| written.text() == image).map(|(at, _)| at);
    Detail {
        fields: places.map(|path| Offence { path, label: label.to_owned() }).collect(),
        policy_path: Some(Path::of_keys(&["spec", "validationConfigurations", switch])),
        ..Detail::default()
    }
}
