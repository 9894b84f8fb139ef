//! Runs a rule's `generate` block.

use super::conditions::decide;
use super::each;
use super::scope::Scope;
use super::substitute::render;
use crate::engine::outcome::{Detail, Target, TargetAction, Verdict};
use crate::plan::classic::{Generation, Template};
use crate::policy::RuleInfo;
use crate::value::{Value, object};

pub(super) fn generate(rule: &RuleInfo, generation: &Generation, scope: Scope<'_>) -> Verdict {
    let mut generated = Vec::new();
    let mut faults = Vec::new();
    let mut create = |target: Result<Option<Value>, String>| match target {
        Ok(target) => generated.extend(target.filter(|target| scope.request.trigger.cluster.create(target).is_ok())),
        Err(cause) => faults.push(cause),
    };
    match generation {
        Generation::Single(template) => create(target(rule, template, scope)),
        Generation::ForEach(loops) => {
            for each in loops {
                let elements = each::elements(each, scope).unwrap_or_else(|cause| {
                    create(Err(format!("failed to evaluate foreach list: {cause}")));
                    Default::default()
                });
                for element in each::present(&elements) {
                    create(each::enter(each, element, 0, scope, |scope| {
                        match decide(&each.preconditions, scope)?.holds {
                            true => target(rule, &each.body, scope),
                            false => Ok(None),
                        }
                    }));
                }
            }
        }
    }
    let verdict = if faults.is_empty() { Verdict::pass("") } else { Verdict::error(faults.join("; ")) };
    let created = |after| Target { action: TargetAction::Create, before: None, after };
    verdict.with(Detail { targets: generated.into_iter().map(created).collect(), ..Detail::default() })
}

fn target(rule: &RuleInfo, template: &Template, scope: Scope<'_>) -> Result<Option<Value>, String> {
    let spec = render(template, scope).map_err(|cause| format!("variable substitution failed: {cause}"))?;
    let data = match spec.field("data") {
        Value::Null => return Ok(None),
        Value::Map(data) => data,
        other => return Err(format!("generate.data must be an object, found {}", other.type_name())),
    };
    let kind = data.get("kind").unwrap_or(spec.field("kind"));
    let mut target = object! { "apiVersion" => Value::Null, "kind" => kind.clone(), "metadata" => Value::Null };
    data.entries().iter().for_each(|(key, value)| target.set(&[key], value.clone()));
    target.set(&["apiVersion"], spec.field("apiVersion").clone());
    for key in ["name", "namespace"].into_iter().filter(|key| !spec.field(key).text().is_empty()) {
        target.set(&["metadata", key], spec.field(key).clone());
    }
    let trigger = scope.request.trigger.identity;
    for (label, text) in [
        ("app.kubernetes.io/managed-by", "kyverno"),
        ("generate.kyverno.io/policy-name", &rule.policy.name),
        ("generate.kyverno.io/policy-namespace", &rule.policy.namespace),
        ("generate.kyverno.io/rule-name", &rule.name),
        ("generate.kyverno.io/trigger-group", trigger.group()),
        ("generate.kyverno.io/trigger-kind", &trigger.kind),
        ("generate.kyverno.io/trigger-namespace", &trigger.namespace),
        ("generate.kyverno.io/trigger-uid", scope.request.subject().field("metadata").field("uid").text()),
        ("generate.kyverno.io/trigger-version", trigger.version()),
    ] {
        target.set(&["metadata", "labels", label], text.into());
    }
    Ok(Some(target))
}
