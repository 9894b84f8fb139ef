//! Runs a rule's `generate` block: works out the objects that it asks for, and makes or deletes them.

use std::borrow::Cow;

use super::conditions::decide;
use super::each::{self, Visits};
use super::scope::{Gaps, Scope};
use super::substitute::render;
use crate::cluster::{Client, ListQuery, remove_metadata};
use crate::engine::error::RuleError;
use crate::engine::outcome::{TargetAction, Verdict};
use crate::engine::request::{Operation, Request};
use crate::engine::selection::rule_applies;
use crate::engine::targets::{self, Owner, POLICY_NAMESPACE, RULE_NAME, Upkeep, Work, placed, with_labels};
use crate::kube::Identity;
use crate::plan::classic::{Action, Blueprint, Blueprints, Content, Generation, Rule, Template};
use crate::policy::model::{CloneList, Node, ObjectName, Sited};
use crate::policy::{Phase, RuleInfo};
use crate::source::Diagnostic;
use crate::value::{Map, Value, object};

pub(super) fn generate(
    rule: &RuleInfo,
    generation: &Generation,
    scope: Scope<'_>,
    notices: &mut Vec<Diagnostic>,
) -> Verdict {
    let upkeep = Upkeep { synchronize: generation.synchronize, server_side_apply: generation.server_side_apply };
    let cluster = scope.request.trigger.cluster;
    let owner = Owner::new(&rule.policy, &rule.name, scope.request);
    let of_rule = [(POLICY_NAMESPACE, rule.policy.namespace.as_str()), (RULE_NAME, &rule.name)];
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
                Wanted::Object(object) => {
                    let object = targets::with_usable_labels(object, &rule.policy, notices);
                    targets::reconcile(&owner.labelled(object, &of_rule), upkeep, cluster)
                }
                Wanted::OwnSource(source) => Ok(targets::untouched(TargetAction::Skip, &source)),
            });
        }
        Ok(())
    });
    work.verdict("")
}

/// If `request` takes a generate rule's trigger away, a request in which it still was one.
pub(super) fn lost_trigger<'a>(rule: &Rule, applies: bool, request: &Request<'a>) -> Option<Request<'a>> {
    if rule.info.phase != Phase::Generate {
        return None;
    }
    let mut operations = rule.matches.filters.iter().flat_map(|filter| &filter.operations);
    match request.operation {
        // A rule that lists DELETE is triggered by it instead.
        Operation::Delete if applies && !operations.any(|operation| operation == Operation::Delete.name()) => {
            Some(request.creation_of_old_object())
        }
        Operation::Update if request.object != request.old_object => {
            let synchronizes = matches!(&rule.body().action, Action::Generate(generation) if generation.synchronize);
            let earlier = synchronizes.then(|| request.with_old_object())?;
            if applies {
                (preconditions(rule, request) == Some(false) && preconditions(rule, &earlier) == Some(true))
                    .then_some(earlier)
            } else {
                rule_applies(rule, &earlier).then(|| request.creation_of_old_object())
            }
        }
        _ => None,
    }
}

/// Whether they hold, if they can be evaluated.
fn preconditions(rule: &Rule, request: &Request<'_>) -> Option<bool> {
    let (body, unheard) = (rule.body(), Gaps::default());
    let holds = |scope: Scope<'_>| decide(&body.preconditions, scope).ok().map(|decision| decision.holds);
    Scope::new(request, &rule.info, &unheard).with_context(&body.context, holds)
}

/// Deletes what goes with the trigger. `scope` is that of the request that created it.
pub(super) fn withdraw(rule: &RuleInfo, generation: &Generation, scope: Scope<'_>) -> Verdict {
    if !generation.synchronize {
        return Verdict::skip("the targets outlive their trigger, since the rule does not synchronize them");
    }
    let owner = Owner::new(&rule.policy, &rule.name, scope.request);
    let mut work = owner.withdraw_labelled(&[]);
    each_blueprint(generation, scope, &mut work, |blueprint, scope, work| {
        for named in named(blueprint, scope)? {
            work.charge(&named, scope.request.trigger.cluster)?;
            work.targets.extend(owner.withdraw_named(&named));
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
            let identity = cluster.snapshot().identity_of(&stub);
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
        return Ok(vec![from_data(&Node::of(&substitute(&blueprint.identity, scope)?), &Map::new().into())?]);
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
            ..ListQuery::default()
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
