//! Turns a `verifyImages` rule into the fields of an ImageValidatingPolicy.

mod attestors;
mod references;

use super::draft::{Draft, Part};
use super::scope::Scope;
use super::term::{Sort, Term};
use super::{Converted, Refusal, conditions};
use crate::cel::Expr;
use crate::policy::model::{AtSite, Attestation, CelKind, ClassicSpec, ImageVerification, Node, Rule, Sited};
use crate::schema::Shape;
use crate::value::{Value, object};
use attestors::Attestors;

/// The names that the content of an attestation does not supply.
const BUILT_IN: [&str; 6] = ["request", "image", "images", "element", "serviceAccountName", "serviceAccountNamespace"];

pub(super) fn draft(rule: &Node<Rule>, _: &ClassicSpec, scope: &Scope<'_>) -> Converted<Draft> {
    let entries: Vec<_> = rule.verify_images.iter().filter(|entry| !entry.is_blank()).collect();
    let Some(first) = entries.first() else { return Err(Refusal::new("the rule verifies nothing")) };
    entries.iter().try_for_each(|entry| check_entry(entry, first))?;
    let [adds_digest, needs_digest, mut is_required] = switches(first);
    // An image that is skipped still needs its digest, so then only the validations can leave it out.
    let matches_skipped = (adds_digest || needs_digest) && entries.iter().any(|it| it.skipped_references.is_set());
    if matches_skipped && std::mem::take(&mut is_required) && !entries.iter().all(|entry| has_signers(entry)) {
        return Err(Refusal::new("`required` cannot leave out a skipped image that needs a digest").at(&first.required));
    }
    let (extractors, images) = references::images(rule, adds_digest, scope)?;
    let (image, inner) = scope.local("ref", Sort::Scalar(Shape::String));
    let mut checks = Checks { attestors: Attestors::new(scope), attestations: Vec::new(), image, scope: &inner };
    let (mut matched, mut validations) = (Vec::new(), Vec::new());
    for entry in &entries {
        for reference in references::matched(entry, !matches_skipped) {
            matched.extend((!matched.contains(&reference)).then_some(reference));
        }
        let is_alone = entries.iter().all(|other| references::are_alike(entry, other));
        let is_covered = references::covers(entry, &checks.image.expr, !is_alone, !is_alone || matches_skipped);
        for (holds, message) in checks.entry(entry)? {
            let (list, local) = (images(), &checks.image.expr);
            let expression = list.each("filter", local, &is_covered).each("all", local, &holds);
            validations
                .push(Part::Map(vec![("expression", Part::Cel(expression)), ("message", Part::Data(message.into()))]));
        }
    }
    if validations.is_empty() {
        validations.push(Part::Map(vec![("expression", Part::Cel(true.into()))]));
    }
    let settings = object! { "mutateDigest" => adds_digest, "verifyDigest" => needs_digest, "required" => is_required };
    let mut fields = vec![("matchImageReferences", Part::List(matched))];
    fields.extend((!extractors.is_empty()).then_some(("images", Part::List(extractors))));
    fields.extend(first.credentials.given().map(|own| ("credentials", Part::Data(own.written().clone()))));
    fields.extend([("validationConfigurations", Part::Data(settings)), ("attestors", checks.attestors.finish())]);
    fields.extend((!checks.attestations.is_empty()).then(|| ("attestations", Part::Data(checks.attestations.into()))));
    fields.push(("validations", Part::List(validations)));
    Ok(Draft { kind: CelKind::ImageValidating, fields })
}

/// `mutateDigest`, `verifyDigest` and `required`, which the CRD turns on by default.
fn switches(entry: &ImageVerification) -> [bool; 3] {
    [&entry.mutate_digest, &entry.verify_digest, &entry.required].map(|switch| !switch.is_false())
}

fn has_signers(entry: &ImageVerification) -> bool {
    entry.attestors.is_set() || entry.attestations.is_set()
}

fn check_entry(entry: &Node<ImageVerification>, first: &ImageVerification) -> Converted<()> {
    let refuse = |reason: &str, part: &dyn AtSite| Err(Refusal::new(reason).at(part));
    let old: [&dyn AtSite; 4] = [&entry.public_key, &entry.issuer, &entry.subject, &entry.roots];
    if let Some(old) = old.into_iter().find(|old| old.is_set()) {
        return refuse("the signer is named in deprecated fields; run `kyverno-rs lint --fix` first", old);
    } else if entry.image.is_set() && !entry.annotations.is_blank() {
        return refuse("beside `image`, Kyverno makes an attestor without a key of `annotations`", &entry.annotations);
    } else if entry.validate.deny.is_given() {
        return refuse(
            "an ImageValidatingPolicy cannot read all statements of an attestation at once",
            &entry.validate,
        );
    } else if entry.uses_referrers.is_true() {
        return refuse("an ImageValidatingPolicy has no switch like `cosignOCI11`", &entry.uses_referrers);
    } else if switches(entry) != switches(first) || entry.credentials.written() != first.credentials.written() {
        return refuse(
            "the entries differ in their digest switches, `required` or credentials; give each its own rule",
            entry,
        );
    }
    let fixed: [&dyn AtSite; 4] = [&entry.references, &entry.image, &entry.skipped_references, &entry.credentials];
    fixed.into_iter().try_for_each(|part| constant(part).map(drop))
}

/// What is written for a field whose heir takes no expression.
fn constant(part: &dyn AtSite) -> Converted<&Value> {
    if part.site().holds_any(&|_, node| node.text().contains("{{")) {
        let reason = format!("an ImageValidatingPolicy takes no variable for `{}`", part.key());
        return Err(Refusal::new(reason).at(part));
    }
    Ok(part.written())
}

struct Checks<'a> {
    attestors: Attestors<'a>,
    attestations: Vec<Value>,
    /// The local that stands for each image in turn.
    image: Term,
    scope: &'a Scope<'a>,
}

impl Checks<'_> {
    /// What an image must meet, each with its message.
    fn entry(&mut self, entry: &ImageVerification) -> Converted<Vec<(Expr, String)>> {
        let mut checks = Vec::new();
        if entry.attestors.is_set() {
            let holds = self.attestors.sets(&entry.attestors, entry, std::slice::from_ref(&self.image.expr))?;
            checks.push((holds, "The image is not signed by the required attestors.".to_owned()));
        }
        for attestation in entry.attestations.iter() {
            self.attestation(attestation, entry, &mut checks).map_err(|refusal| refusal.at(attestation))?;
        }
        Ok(checks)
    }

    fn attestation(
        &mut self,
        own: &Attestation,
        entry: &ImageVerification,
        checks: &mut Vec<(Expr, String)>,
    ) -> Converted<()> {
        let kind = constant(if own.kind.is_set() { &own.kind } else { &own.predicate_type })?.text();
        if kind.is_empty() || own.attestors.is_empty() {
            return Err(Refusal::new("an ImageValidatingPolicy needs a type and attestors for each attestation"));
        }
        let is_notary = entry.signature_type.is("Notary");
        let name = numbered("attestation", self.attestations.len());
        let format = if is_notary { "referrer" } else { "intoto" };
        self.attestations.push(object! { "name" => name.as_str(), format => object! { "type" => kind } });
        let subject = [self.image.expr.clone(), Expr::name("attestations").field(&name)];
        let is_signed = self.attestors.sets(&own.attestors, entry, &subject)?;
        checks.push((is_signed, format!("The image has no attestation of type {kind:?} from the required attestors.")));
        // Cosign's payload is the whole statement, and conditions read its predicate.
        let payload = Expr::call("extractPayload", &subject);
        let content = Term::certain(if is_notary { payload } else { payload.field("predicate") }, Sort::Unknown);
        let mut blocks = Vec::new();
        for block in own.conditions.iter() {
            // Any name that the rule does not declare is a field of the content.
            let (text, mut scope) = (block.written().to_json(), self.scope.clone());
            for word in text.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_') {
                if !BUILT_IN.contains(&word) && scope.named(word).is_none() {
                    scope = scope.with(word, content.key(word));
                }
            }
            blocks.push(conditions::translate(block, &scope)?);
        }
        let message = format!("The attestation of type {kind:?} does not meet its conditions.");
        checks.extend((!blocks.is_empty()).then(|| (Expr::all(&blocks), message)));
        Ok(())
    }
}

/// The name of the one at `index` among those called `stem`.
fn numbered(stem: &str, index: usize) -> String {
    if index == 0 { stem.to_owned() } else { format!("{stem}{}", index + 1) }
}
