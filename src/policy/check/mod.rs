//! Refuses the policies and exceptions that a cluster refuses for what they say, though their structure is sound.
//!
//! Only what holds on every cluster is checked: not whether a kind exists, nor what Kyverno may do with it.
//! `cluster` has the further checks that only `lint` makes.
//! Expressions in CEL are checked as the plan compiles them.

mod cel;
mod cleanup;
pub(crate) mod cluster;
mod conditions;
mod context;
mod exception;
mod fields;
mod generate;
mod json_patch;
mod matching;
mod mutate;
mod pod_security;
mod references;
mod schedule;
mod spec;
#[cfg(test)]
mod tests;
mod validate;
mod variables;
mod verify_images;

use super::model::{AtSite, Body, ClassicSpec, Faults, Mark, Model, Node, Rule, Sited, Spec};

pub(crate) fn check(model: &Model, faults: &mut Faults) {
    match &model.spec {
        Spec::Classic(spec) => check_classic(model, spec, faults),
        Spec::Cleanup(spec) => cleanup::check(&model.object, spec, faults),
        Spec::Cel(policy) => cel::check(policy, faults),
        Spec::Exception(spec) => exception::check(&model.object.metadata, spec, faults),
        Spec::CelException(spec) => exception::check_cel(spec, faults),
        Spec::Binding(_) | Spec::Unknown => {}
    }
}

/// What the checks of one rule need to know of its policy.
struct Policy<'a> {
    spec: &'a Node<ClassicSpec>,
    /// `None` for a ClusterPolicy. Empty when a Policy leaves its namespace to whoever applies it.
    namespace: Option<&'a str>,
}

impl Policy<'_> {
    /// Whether rules also run on stored resources, where no user makes a request.
    fn is_background(&self) -> bool {
        !self.spec.background.is_false()
    }

    /// The policy's own namespace, if it is confined to one and `namespace` is another.
    fn confined_against(&self, namespace: &str) -> Option<&str> {
        self.namespace.filter(|own| !own.is_empty() && *own != namespace)
    }
}

fn check_classic(model: &Model, spec: &Node<ClassicSpec>, faults: &mut Faults) {
    let policy = Policy { spec, namespace: model.object.kind.is("Policy").then_some(&model.object.metadata.namespace) };
    spec::check(&model.object.metadata, &policy, faults);
    variables::check(model, &policy, faults);
    references::check(spec, faults);
    for rule in spec.rules.iter() {
        check_rule_type(rule, faults);
        matching::check(rule, &policy, faults);
        context::check(rule, faults);
        conditions::check(&rule.gate.preconditions, faults);
        for body in rule.bodies() {
            match body {
                Body::Validate(validation) => validate::check(validation, faults),
                Body::Mutate(mutation) => mutate::check(mutation, &policy, faults),
                Body::Generate(generation) => generate::check(generation, rule, &policy, faults),
                Body::VerifyImages(entries) => verify_images::check(entries, rule, &policy, faults),
            }
        }
    }
}

fn check_rule_type(rule: &Node<Rule>, faults: &mut Faults) {
    let bodies: [(&dyn AtSite, bool); 4] = [
        (&rule.validate, rule.validates()),
        (&rule.mutate, rule.mutates()),
        (&rule.generate, rule.generates()),
        (&rule.verify_images, rule.verifies_images()),
    ];
    fields::exactly_one_where(rule, "the rule", &bodies, faults);
    if rule.image_extractors.is_given() && !rule.verifies_images() {
        let message = "`imageExtractors` is only allowed in a `verifyImages` rule";
        let mark = Mark::Key(&rule.image_extractors);
        faults
            .refuse(mark, "conflicting-fields", message, "remove `imageExtractors`")
            .rests_on([rule.verify_images.site() as _]);
    }
    if !rule.cel_preconditions.is_empty() && !rule.validate.cel.is_given() && !rule.verifies_images() {
        let message = "`celPreconditions` is only allowed with `validate.cel`";
        faults.refuse(Mark::Key(&rule.cel_preconditions), "conflicting-fields", message, "use `preconditions`");
    }
}
