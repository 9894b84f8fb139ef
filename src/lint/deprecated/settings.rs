//! The settings of a whole policy that have moved into its rules or its `webhookConfiguration`.

use super::{Outdated, Rewrite, field, remove, set};
use crate::policy::model::{AtSite, ClassicSpec, Node, Rule, Sited, enforces};
use crate::value::Value;

const NO_RULES: &str = "the policy has no rules, as in a patch";

pub(in crate::lint) fn settings(spec: &ClassicSpec, found: &mut Vec<Outdated>) {
    let (action, overrides) = (&spec.failure_action, &spec.failure_action_overrides);
    field(action, "set `validate.failureAction` in each rule", found, &|| actions(spec));
    field(overrides, "set `validate.failureActionOverrides` in each rule", found, &|| actions(spec));
    let webhook: [(&dyn AtSite, &dyn AtSite); 2] =
        [(&spec.failure_policy, &spec.webhook.failure_policy), (&spec.timeout_seconds, &spec.webhook.timeout_seconds)];
    for (old, new) in webhook {
        // An absent block has no sites of its own.
        let key = if old.key() == spec.failure_policy.key() { "failurePolicy" } else { "timeoutSeconds" };
        let rewrite = || match new.is_given() {
            true => Err("both are set"),
            false => Ok(vec![remove(old), set(&spec.webhook.site().field(key), old.written())]),
        };
        field(old, &format!("use `webhookConfiguration.{key}`"), found, &rewrite);
    }
    field(&spec.mutate_on_update, "set `mutate.mutateExistingOnPolicyUpdate` in each rule", found, &|| {
        switch(spec, &spec.mutate_on_update, &|rule| rule.mutates().then_some(&rule.mutate.on_update))
    });
    field(&spec.generate_existing, "set `generate.generateExisting` in each rule", found, &|| {
        switch(spec, &spec.generate_existing, &|rule| rule.generates().then_some(&rule.generate.generate_existing))
    });
    field(&spec.schema_validation, "remove it; it has no effect", found, &|| Ok(vec![remove(&spec.schema_validation)]));
}

type Switch = Node<Option<bool>>;

/// Hands a switch that is on to each rule that has none of its own.
fn switch(spec: &ClassicSpec, old: &Switch, own: &dyn Fn(&Rule) -> Option<&Switch>) -> Rewrite {
    let heirs = spec.rules.iter().filter_map(|rule| own(rule)).filter(|own| old.is_true() && !own.is_given());
    let changes = heirs.map(|own| set(own, old.written())).chain([remove(old)]);
    if spec.rules.is_empty() { Err(NO_RULES) } else { Ok(changes.collect()) }
}

/// The action and its overrides move together, since a rule's own action would hide the policy's overrides.
fn actions(spec: &ClassicSpec) -> Rewrite {
    let (action, overrides) = (&spec.failure_action, &spec.failure_action_overrides);
    // A rule's action has no spelling in lower case.
    let spelt = Value::from(if enforces(action) { "Enforce" } else { "Audit" });
    let mut changes = vec![remove(action), remove(overrides)];
    for rule in spec.rules.iter() {
        let (own, own_overrides) = (&rule.validate.failure_action, &rule.validate.failure_action_overrides);
        if rule.validates() {
            if overrides.is_set() && (own.is_given() || own_overrides.is_set()) {
                return Err("a rule has an action of its own, and Kyverno mixes that with the policy's overrides");
            }
            changes.extend((action.is_given() && !own.is_given()).then(|| set(own, &spelt)));
            changes.extend(overrides.is_set().then(|| set(own_overrides, overrides.written())));
        }
        let entries = || rule.verify_images.iter().filter(|entry| !entry.is_blank()).map(|entry| &entry.failure_action);
        if entries().any(|own| !own.is_given()) {
            if overrides.is_set() {
                return Err("an entry of `verifyImages` cannot have overrides");
            } else if entries().any(Sited::is_given) {
                return Err("only some entries of `verifyImages` have an action of their own");
            }
            changes.extend(entries().filter(|_| action.is_given()).map(|own| set(own, &spelt)));
        }
    }
    if spec.rules.is_empty() { Err(NO_RULES) } else { Ok(changes) }
}
