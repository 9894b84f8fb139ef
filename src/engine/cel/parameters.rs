//! Finds the objects that a `paramRef` names.

use crate::cluster::ListQuery;
use crate::engine::error::RuleError;
use crate::engine::trigger::Trigger;
use crate::kube::{Identity, split_api_version};
use crate::plan::cel::ParameterRef;
use crate::policy::model::{Node, ParameterKind, Sited};
use crate::value::Value;

/// The policy runs once for each. Without a kind or a reference it runs once, with null.
pub(in crate::engine) fn parameters(
    kind: &Node<ParameterKind>,
    reference: Option<&ParameterRef>,
    trigger: &Trigger<'_>,
) -> Result<Vec<Value>, RuleError> {
    let Some(reference) = reference.filter(|_| kind.is_given()) else { return Ok(vec![Value::Null]) };
    let (api_version, kind) = (&*kind.api_version, &*kind.kind);
    let namespace = if reference.namespace.is_empty() { &trigger.identity.namespace } else { &reference.namespace };
    if namespace.is_empty() && trigger.cluster.snapshot().is_namespaced(split_api_version(api_version).0, kind) {
        return Err("cannot use namespaced paramRef in policy binding that matches cluster-scoped resources".into());
    }
    let found = match &reference.selector {
        Some(selector) => {
            let labels = Some(selector.as_ref().map_err(ToString::to_string)?);
            trigger.served_list(ListQuery { api_version, kind, namespace, labels, ..ListQuery::default() }).to_vec()
        }
        None => {
            let identity = Identity {
                api_version: api_version.into(),
                kind: kind.into(),
                namespace: namespace.clone(),
                name: reference.name.clone(),
            };
            trigger.cluster.get(&identity).iter().map(|object| trigger.served_again(object)).collect()
        }
    };
    if found.is_empty() && !reference.allows_none {
        return Err(format!("no params found: supply the {kind} with --parameter-resource or --cluster-state").into());
    }
    Ok(found)
}
