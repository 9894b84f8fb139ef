//! Runs a rule's `generate` block: works out the objects that it asks for, and makes or deletes them.

use std::borrow::Cow;

use super::conditions::decide;
use super::each::{self, Visits};
use super::scope::Scope;
use super::substitute::render;
use crate::cluster::{Client, ListQuery, remove_metadata};
use crate::engine::error::RuleError;
use crate::engine::outcome::{TargetAction, Verdict};
use crate::engine::request::{Operation, Request};
use crate::engine::targets::{
    self, POLICY_NAME, POLICY_NAMESPACE, RULE_NAME, TRIGGER_UID, Upkeep, Withdrawal, Work, placed,
};
use crate::kube::Identity;
use crate::plan::classic::{Blueprint, Blueprints, Content, Generation, Rule, Template};
use crate::policy::RuleInfo;
use crate::policy::model::{CloneList, Node, ObjectName, Sited};
use crate::source::Diagnostic;
use crate::value::{Value, object};

pub(super) fn generate(
    rule: &RuleInfo,
    generation: &Generation,
    scope: Scope<'_>,
    notices: &mut Vec<Diagnostic>,
) -> Verdict {
    let upkeep = Upkeep { synchronize: generation.synchronize, server_side_apply: generation.server_side_apply };
    let cluster = scope.request.trigger.cluster;
    let mut work = Work::default();
    each_blueprint(generation, scope, &mut work, |blueprint, scope, work| {
        let wanted = wanted(blueprint, scope)?;
        if wanted.is_empty() && matches!(blueprint.content, Some(Content::CloneList(_))) {
            let message = format!("`{}/{}` found nothing to clone", rule.policy.key, rule.name);
            notices
                .push(Diagnostic::notice("no-source", message).with_help("supply the sources with `--cluster-state`"));
        }
        for wanted in wanted {
            let (Wanted::Object(object) | Wanted::OwnSource(object)) = &wanted;
            work.charge(object, cluster)?;
            work.record(match wanted {
                Wanted::Object(object) => targets::reconcile(&labelled(object, rule, scope.request), upkeep, cluster),
                Wanted::OwnSource(source) => Ok(targets::untouched(TargetAction::Skip, &source)),
            });
        }
        Ok(())
    });
    work.verdict("")
}

/// Whether the request takes a generate rule's trigger away. A rule that lists DELETE is triggered by it instead.
pub(super) fn loses_trigger(rule: &Rule, request: &Request<'_>) -> bool {
    let mut operations = rule.matches.filters.iter().flat_map(|filter| &filter.operations);
    request.operation == Operation::Delete && !operations.any(|operation| operation == Operation::Delete.name())
}

/// Deletes what goes with the trigger. `scope` is that of the request that created it.
pub(super) fn withdraw(rule: &RuleInfo, generation: &Generation, scope: Scope<'_>) -> Verdict {
    if !generation.synchronize {
        return Verdict::skip("the targets outlive their trigger, since the rule does not synchronize them");
    }
    let withdrawal = Withdrawal { policy: &rule.policy, rule: &rule.name, request: scope.request };
    let mut work = withdrawal.of_labelled();
    each_blueprint(generation, scope, &mut work, |blueprint, scope, work| {
        for named in named(blueprint, scope)? {
            work.charge(&named, scope.request.trigger.cluster)?;
            work.targets.extend(withdrawal.of_named(&named));
        }
        Ok(())
    });
    work.verdict("")
}

/// Calls `run` for the block, or for each element of its loops. One that fails stops no other, short of a limit.
fn each_blueprint(
    generation: &Generation,
    scope: Scope<'_>,
    work: &mut Work,
    mut run: impl FnMut(&Blueprint, Scope<'_>, &mut Work) -> Result<(), RuleError>,
) {
    let loops = match &generation.blueprints {
        Blueprints::Single(blueprint) => {
            let done = run(blueprint, scope, work);
            return work.faults.extend(done.err());
        }
        Blueprints::ForEach(loops) => loops,
    };
    let mut visits = Visits::default();
    for each in loops {
        let elements = each::elements(each, scope).unwrap_or_else(|cause| {
            work.faults.push(cause.within("failed to evaluate foreach list"));
            Default::default()
        });
        for element in each::present(&elements) {
            if let Err(cause) = visits.count() {
                return work.faults.push(cause);
            }
            let done = each::enter(each, element, 0, scope, |scope| {
                if decide(&each.preconditions, scope)?.holds { run(&each.body, scope, work) } else { Ok(()) }
            });
            work.faults.extend(done.err());
            if work.is_over_limit {
                return;
            }
        }
    }
}

enum Wanted {
    Object(Value),
    /// A clone that would land on its source.
    OwnSource(Value),
}

fn wanted(blueprint: &Blueprint, scope: Scope<'_>) -> Result<Vec<Wanted>, RuleError> {
    let Some(content) = &blueprint.content else { return Ok(Vec::new()) };
    let cluster = scope.request.trigger.cluster;
    let spec = Node::<ObjectName>::of(&substitute(&blueprint.identity, scope)?);
    match content {
        Content::Data(data) => Ok(vec![Wanted::Object(from_data(&spec, &substitute(data, scope)?)?)]),
        Content::Clone(clone) => {
            let reference = substitute(clone, scope)?;
            let stub = object! { "apiVersion" => spec.api_version.written().clone(), "kind" => spec.kind.written().clone(), "metadata" => reference };
            let identity = cluster.snapshot().as_stored(&stub).1;
            let source = cluster.get(&identity).map_err(|_| {
                format!("source resource {identity} not found: supply it with --cluster-state or --resource")
            })?;
            Ok(vec![clone_of(source, spec.namespace.written(), spec.name.written())])
        }
        Content::CloneList(list) => {
            let clone = |source: Value| {
                let name = source.field("metadata").field("name").clone();
                clone_of(source, spec.namespace.written(), &name)
            };
            Ok(listed_sources(&substitute(list, scope)?, cluster)?.into_iter().map(clone).collect())
        }
    }
}

/// Objects that have the identities of the targets. A single one is known without its source or data.
fn named(blueprint: &Blueprint, scope: Scope<'_>) -> Result<Vec<Value>, RuleError> {
    if let Some(Content::Data(_) | Content::Clone(_)) = blueprint.content {
        return Ok(vec![from_data(&Node::of(&substitute(&blueprint.identity, scope)?), &object! {})?]);
    }
    let object = |wanted| if let Wanted::Object(object) = wanted { Some(object) } else { None };
    Ok(wanted(blueprint, scope)?.into_iter().filter_map(object).collect())
}

fn substitute(template: &Template, scope: Scope<'_>) -> Result<Value, RuleError> {
    render(template, scope).map(Cow::into_owned).map_err(|cause| cause.within("variable substitution failed"))
}

fn from_data(spec: &Node<ObjectName>, data: &Value) -> Result<Value, RuleError> {
    let data = data.as_map().ok_or_else(|| format!("generate.data must be an object, found {}", data.type_name()))?;
    let head = object! { "apiVersion" => Value::Null, "kind" => Value::Null, "metadata" => Value::Null };
    let mut target = Value::Map(head.entries().iter().chain(data.entries()).cloned().collect());
    for field in [&spec.api_version, &spec.kind].into_iter().filter(|field| !field.is_empty()) {
        target.set(&[field.key()], field.written().clone());
    }
    Ok(placed(target, spec.namespace.written(), spec.name.written()))
}

fn listed_sources(list: &Value, cluster: &Client<'_>) -> Result<Vec<Value>, RuleError> {
    let list = Node::<CloneList>::of(list);
    let labels = list.selector.read().transpose().map_err(|cause| format!("invalid cloneList selector: {cause}"))?;
    let of_kind = |kind: &str| {
        let (api_version, kind) = kind.rsplit_once('/').unwrap_or(("", kind));
        cluster.list(&ListQuery {
            api_version,
            kind,
            namespace: &list.namespace,
            labels: labels.as_ref(),
            fields: None,
        })
    };
    Ok(list.kinds.texts().flat_map(of_kind).collect())
}

fn clone_of(source: Value, namespace: &Value, name: &Value) -> Wanted {
    let origin = Identity::of(&source);
    let stays = origin.namespace.is_empty() || origin.namespace == namespace.text();
    if stays && origin.name == name.text() {
        return Wanted::OwnSource(source);
    }
    let mut clone = placed(source.clone(), namespace, name);
    if !stays {
        // An owner must be in the namespace of what it owns.
        remove_metadata(&mut clone, "ownerReferences");
    }
    let labels = [
        // Upstream quirk: the source is tagged before it is copied, so the clone has the tag too.
        ("generate.kyverno.io/clone-source", ""),
        ("generate.kyverno.io/source-group", origin.group()),
        ("generate.kyverno.io/source-kind", &origin.kind),
        ("generate.kyverno.io/source-namespace", &origin.namespace),
        ("generate.kyverno.io/source-uid", source.field("metadata").field("uid").text()),
        ("generate.kyverno.io/source-version", origin.version()),
    ];
    Wanted::Object(with_labels(clone, &labels))
}

fn labelled(object: Value, rule: &RuleInfo, request: &Request<'_>) -> Value {
    let trigger = request.trigger;
    let uid_of = |object: &Value| object.field("metadata").get("uid").cloned();
    // A manifest has no uid, but the object that it stands for may.
    let existing_uid = || uid_of(&trigger.cluster.snapshot().existing_object(trigger.identity)?);
    let uid = uid_of(request.subject()).or_else(existing_uid).unwrap_or_default();
    let labels = [
        ("app.kubernetes.io/managed-by", "kyverno"),
        (POLICY_NAME, &rule.policy.name),
        (POLICY_NAMESPACE, &rule.policy.namespace),
        (RULE_NAME, &rule.name),
        ("generate.kyverno.io/trigger-group", trigger.identity.group()),
        ("generate.kyverno.io/trigger-kind", &trigger.identity.kind),
        ("generate.kyverno.io/trigger-namespace", &trigger.identity.namespace),
        (TRIGGER_UID, uid.text()),
        ("generate.kyverno.io/trigger-version", trigger.identity.version()),
    ];
    with_labels(object, &labels)
}

fn with_labels(mut object: Value, labels: &[(&str, &str)]) -> Value {
    labels.iter().for_each(|&(key, text)| object.set(&["metadata", "labels", key], text.into()));
    object
}
