//! The life cycle of an object that a policy generates or deletes, whichever kind of policy it is.

use rustc_hash::FxHashSet;

use super::error::RuleError;
use super::outcome::{Detail, Target, TargetAction, Verdict};
use super::request::Request;
use crate::cluster::{self, Client, remove_metadata, without_server_metadata};
use crate::kube::Identity;
use crate::pattern::Pattern;
use crate::policy::PolicyInfo;
use crate::source::Diagnostic;
use crate::value::{MAX_DEPTH, Str, Value};

const POLICY_NAME: &str = "generate.kyverno.io/policy-name";
pub(super) const POLICY_NAMESPACE: &str = "generate.kyverno.io/policy-namespace";
pub(super) const RULE_NAME: &str = "generate.kyverno.io/rule-name";
pub(super) const MANAGED_BY: (&str, &str) = ("app.kubernetes.io/managed-by", "kyverno");
const TRIGGER_UID: &str = "generate.kyverno.io/trigger-uid";

/// Who owns the fields of a target under server-side apply.
const FIELD_MANAGER: &str = "kyverno-generate";
/// The API server's limit on a request.
const MAX_BYTES: usize = 3 << 20;
/// What a value takes in a request, apart from its text.
const JSON_NODE_BYTES: usize = 2;
/// About what a value takes in memory, apart from its text.
pub(super) const NODE_BYTES: usize = 32;
/// What all rules together may generate for one trigger. It is twice a cascade's limit, whose error says more.
const MAX_TOTAL_OBJECTS: usize = 20_000;
const MAX_TOTAL_BYTES: usize = 64 << 20;

/// What becomes of a target that exists already.
#[derive(Clone, Copy)]
pub(super) struct Upkeep {
    pub(super) synchronize: bool,
    /// An update merges by field, where it would otherwise replace the object.
    pub(super) server_side_apply: bool,
}

/// What one rule has done for one trigger.
#[derive(Default)]
pub(super) struct Work {
    pub(super) targets: Vec<Target>,
    pub(super) faults: Vec<RuleError>,
    pub(super) is_over_limit: bool,
}

impl Work {
    /// As `charge`. A rule that goes over the limit shows none of its targets.
    pub(super) fn charge(&mut self, object: &Value, cluster: &Client<'_>) -> Result<(), RuleError> {
        charge(object, cluster).inspect_err(|_| *self = Self { is_over_limit: true, ..Self::default() })
    }

    pub(super) fn record(&mut self, target: Result<Target, RuleError>) {
        match target {
            Ok(target) => self.targets.push(target),
            Err(cause) => self.faults.push(cause),
        }
    }

    pub(super) fn verdict(self, success: &str) -> Verdict {
        let mut faults: Vec<_> = self.faults.iter().map(RuleError::to_string).collect();
        faults.dedup();
        let verdict = if faults.is_empty() { Verdict::pass(success) } else { Verdict::error(faults.join("; ")) };
        verdict.with(Detail { targets: self.targets, ..Detail::default() })
    }
}

/// Counts an object that a rule asks for against the limits of its trigger.
pub(super) fn charge(object: &Value, cluster: &Client<'_>) -> Result<(), RuleError> {
    let (objects, bytes) = cluster.generated.get();
    let over = |limit| format!("the objects generated for this trigger are over the limit of {limit}").into();
    if objects >= MAX_TOTAL_OBJECTS {
        return Err(over(format!("{MAX_TOTAL_OBJECTS} objects")));
    }
    let room = object.room_after(MAX_TOTAL_BYTES - bytes, NODE_BYTES, usize::MAX);
    cluster.generated.set((objects + 1, MAX_TOTAL_BYTES - room.unwrap_or(0)));
    room.map(drop).ok_or_else(|| over(format!("{} MiB", MAX_TOTAL_BYTES >> 20)))
}

/// The rule and the trigger that targets belong to.
pub(super) struct Owner<'a> {
    policy: &'a PolicyInfo,
    /// Empty for a GeneratingPolicy, whose labels name neither a rule nor the policy's namespace.
    rule: &'a str,
    request: &'a Request<'a>,
    /// The trigger's, or empty if it is not known.
    pub(super) uid: Str,
}

impl<'a> Owner<'a> {
    pub(super) fn new(policy: &'a PolicyInfo, rule: &'a str, request: &'a Request<'a>) -> Self {
        Self { policy, rule, request, uid: request.subject_uid() }
    }

    /// Gives `object` the labels that tie it to its policy and its trigger, and the `further` ones of its kind of policy.
    pub(super) fn labelled(&self, object: Value, further: &[(&str, &str)]) -> Value {
        let trigger = self.request.trigger.identity;
        let of_trigger = [
            ("generate.kyverno.io/trigger-group", trigger.group()),
            ("generate.kyverno.io/trigger-kind", &trigger.kind),
            ("generate.kyverno.io/trigger-namespace", &trigger.namespace),
            (TRIGGER_UID, &self.uid),
            ("generate.kyverno.io/trigger-version", trigger.version()),
        ];
        with_labels(object, &[&[MANAGED_BY, (POLICY_NAME, &self.policy.name)], further, &of_trigger].concat())
    }

    /// Deletes the objects whose labels tie them to the trigger's uid, but for those that are still `wanted`.
    pub(super) fn withdraw_labelled(&self, wanted: &[Value]) -> Work {
        let snapshot = self.request.trigger.cluster.snapshot();
        let position = |object: &Value| snapshot.position(&Identity::of(object));
        let kept: FxHashSet<_> = wanted.iter().map(position).collect();
        let labelled = snapshot.existing_with_label(TRIGGER_UID, &self.uid);
        let own = labelled.iter().filter(|object| self.manages(object) && label(object, RULE_NAME) == self.rule);
        let unwanted = own.filter(|object| !kept.contains(&position(object)));
        Work { targets: unwanted.map(|object| self.delete(object)).collect(), ..Work::default() }
    }

    /// Deletes the object that has the identity of `named`. Without a cluster state it is taken to exist.
    pub(super) fn withdraw_named(&self, named: &Value) -> Option<Target> {
        let cluster = self.request.trigger.cluster;
        match cluster.get(&cluster.snapshot().identity_of(named)) {
            Ok(existing) if self.manages(&existing) => Some(self.delete(&existing)),
            Ok(existing) => Some(untouched(TargetAction::Skip, &existing)),
            Err(_) => cluster.snapshot().existing().is_empty().then(|| self.delete(named)),
        }
    }

    pub(super) fn manages(&self, object: &Value) -> bool {
        label(object, POLICY_NAME) == self.policy.name
            && (self.rule.is_empty() || label(object, POLICY_NAMESPACE) == self.policy.namespace)
            && (self.uid.is_empty() || ["", &self.uid].contains(&label(object, TRIGGER_UID)))
    }

    fn delete(&self, object: &Value) -> Target {
        let cluster = self.request.trigger.cluster;
        let _already_gone = cluster.delete(&cluster.snapshot().identity_of(object));
        untouched(TargetAction::Delete, object)
    }
}

pub(super) fn with_labels(mut object: Value, labels: &[(&str, &str)]) -> Value {
    labels.iter().for_each(|&(key, text)| object.set(&["metadata", "labels", key], text.into()));
    object
}

/// Upstream quirk: one label that is no string loses the object all of its own labels.
pub(super) fn with_usable_labels(mut object: Value, policy: &PolicyInfo, notices: &mut Vec<Diagnostic>) -> Value {
    if let Some((key, value)) = first_non_string(object.field("metadata").field("labels")) {
        let (target, found) = (Identity::of(&object), value.type_name());
        let message =
            format!("`{}` generates {target} without its labels: `{key}` must be a string, found {found}", policy.key);
        let help = "convert the value, with `to_string()` in JMESPath or `string()` in CEL";
        notices.push(Diagnostic::notice("lost-labels", message).with_help(help));
        remove_metadata(&mut object, "labels");
    }
    object
}

fn first_non_string(map: &Value) -> Option<&(Str, Value)> {
    map.entries().iter().find(|(_, value)| !value.is_null() && value.as_str().is_none())
}

pub(super) fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    object.field("metadata").field("labels").field(key).text()
}

/// The verdict of a policy that deletes on a schedule. An object of the cluster state is reported only if it goes.
pub(super) fn deletion(is_due: bool, request: &Request<'_>) -> Option<Verdict> {
    let subject = request.subject();
    let noun = if request.trigger.identity.api_version.is_empty() { "json" } else { "resource" };
    if !is_due {
        let existing = request.trigger.cluster.snapshot().existing_object(request.trigger.identity);
        let existing = existing.map(|object| request.trigger.served(object));
        return (existing.as_ref() != Some(subject)).then(|| Verdict::fail(format!("{noun} did not match")));
    }
    let targets = vec![untouched(TargetAction::Delete, subject)];
    Some(Verdict::pass(format!("{noun} matched")).with(Detail { targets, ..Detail::default() }))
}

pub(super) fn placed(mut object: Value, namespace: &Value, name: &Value) -> Value {
    object.set(&["metadata", "name"], name.clone());
    if namespace.is_null() || namespace.as_str() == Some("") {
        remove_metadata(&mut object, "namespace");
    } else {
        object.set(&["metadata", "namespace"], namespace.clone());
    }
    object
}

/// Brings the cluster in line with `desired`. Neither side of the result has server-set metadata.
pub(super) fn reconcile(desired: &Value, upkeep: Upkeep, cluster: &Client<'_>) -> Result<Target, RuleError> {
    check_writable(desired).map_err(|cause| format!("cannot generate {}: {cause}", Identity::of(desired)))?;
    let mut desired = without_server_metadata(desired);
    let (stored, identity) = cluster.snapshot().as_stored(&desired);
    if identity.namespace.is_empty() {
        remove_metadata(&mut desired, "namespace");
    }
    let target = match cluster.get(&identity) {
        Ok(existing) if upkeep.synchronize => synchronize(&existing, stored, upkeep, cluster),
        Ok(existing) => Ok(untouched(TargetAction::Skip, &existing)),
        Err(_) => create(desired, upkeep, cluster),
    };
    target.map_err(|cause| format!("cannot generate {identity}: {cause}").into())
}

/// Reports an object that is not written.
pub(super) fn untouched(action: TargetAction, existing: &Value) -> Target {
    let object = without_server_metadata(existing);
    Target { action, before: Some(object.clone()), after: object }
}

fn create(desired: Value, upkeep: Upkeep, cluster: &Client<'_>) -> Result<Target, cluster::Error> {
    let written =
        if upkeep.server_side_apply { cluster.apply(&desired, FIELD_MANAGER) } else { cluster.create(&desired) };
    match written {
        Ok(_) => Ok(Target { action: TargetAction::Create, before: None, after: desired }),
        Err(cluster::Error::AlreadyExists { .. }) => Ok(untouched(TargetAction::Skip, &desired)),
        Err(cause) => Err(cause),
    }
}

fn synchronize(
    existing: &Value,
    desired: Value,
    upkeep: Upkeep,
    cluster: &Client<'_>,
) -> Result<Target, cluster::Error> {
    let before = without_status(without_server_metadata(existing), &desired);
    // Equality comes first, since text such as `!a` does not match itself as a pattern.
    if before == desired || (Pattern::compile(&before).matches(&desired) && Pattern::compile(&desired).matches(&before))
    {
        return Ok(untouched(TargetAction::Unchanged, &before));
    }
    let written =
        if upkeep.server_side_apply { cluster.apply(&desired, FIELD_MANAGER) } else { cluster.update(&desired) };
    let after = in_order_of(&before, &without_status(without_server_metadata(&written?), &desired));
    let action = if after == before { TargetAction::Unchanged } else { TargetAction::Update };
    Ok(Target { action, before: Some(before), after })
}

/// A `status` that the rule does not set is a controller's, and no drift.
fn without_status(mut object: Value, desired: &Value) -> Value {
    if let Some(fields) = object.as_map_mut().filter(|_| desired.get("status").is_none()) {
        fields.remove("status");
    }
    object
}

/// `value` with its keys in the order of `model`, so that a diff between them shows only what changed.
fn in_order_of(model: &Value, value: &Value) -> Value {
    match value {
        Value::Map(fields) => {
            let shared =
                model.entries().iter().filter_map(|(key, old)| Some((key.clone(), in_order_of(old, fields.get(key)?))));
            let added = fields.entries().iter().filter(|(key, _)| model.get(key).is_none());
            Value::Map(shared.chain(added.cloned()).collect())
        }
        Value::List(items) => {
            let reorder = |(index, item)| {
                model.items().get(index).map_or_else(|| Value::clone(item), |old| in_order_of(old, item))
            };
            items.iter().enumerate().map(reorder).collect()
        }
        _ => value.clone(),
    }
}

fn check_writable(object: &Value) -> Result<(), RuleError> {
    let metadata = object.field("metadata");
    let required = [("apiVersion", object), ("kind", object), ("name", metadata)];
    if let Some((key, _)) = required.iter().find(|(key, owner)| owner.field(key).text().is_empty()) {
        return Err(format!("its {key} must be a string that is not empty").into());
    }
    if metadata.get("namespace").is_some_and(|namespace| namespace.as_str().is_none()) {
        return Err("its namespace must be a string".into());
    }
    if object.room_after(MAX_BYTES, JSON_NODE_BYTES, MAX_DEPTH).is_none() {
        return Err(format!("it is over the limit of {} MiB or {MAX_DEPTH} levels", MAX_BYTES >> 20).into());
    }
    if let Some((key, value)) = first_non_string(metadata.field("annotations")) {
        return Err(format!("metadata.annotations.{key} must be a string, found {}", value.type_name()).into());
    }
    Ok(())
}

pub(super) fn no_target(name: &str) -> Diagnostic {
    Diagnostic::notice("no-target", format!("`{name}` found no target to mutate"))
        .with_help("supply existing objects with `--target-resource` or `--cluster-state`")
}
