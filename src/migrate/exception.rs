//! Turns a PolicyException for classic rules into those for the policies that the rules have become.

use std::sync::Arc;

use super::policy::{Operations, Purpose, Selection, document, free_name, inlined, named_expressions};
use super::scope::{Scope, Variables};
use super::term::Sort;
use super::{Converted, Migrated, Migration, Refusal, conditions};
use crate::cel::Expr;
use crate::kube::Identity;
use crate::kube::wildcard::matches;
use crate::policy::PolicyInfo;
use crate::policy::autogen::PodTemplate;
use crate::policy::autogen::classic::{ExpandedRule, expand};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{ExceptionSpec, Spec};
use crate::value::{Str, Value, object};

/// There are several if the policies need different conditions, and none if it names no converted rule.
pub(crate) fn convert_exception(
    exception: &PolicyInfo,
    migrations: &[(&PolicyInfo, &Migration)],
) -> Converted<Vec<Value>> {
    let Spec::Exception(spec) = &exception.model.spec else { return Ok(Vec::new()) };
    if !spec.controls.is_empty() {
        return Err(Refusal::new("an exception for a CEL policy cannot waive single controls").at(&spec.controls));
    }
    // Conditions that differ in their reach, each with the policies that it is for.
    let mut groups: Vec<(Expr, Vec<Value>)> = Vec::new();
    let mut sees_deletes = false;
    for (policy, migration) in migrations {
        let expanded = expand(&policy.model);
        for new in &migration.policies {
            let reach = reach(spec, policy, &expanded, new)?;
            if reach.as_bool() == Some(false) {
                continue;
            }
            sees_deletes |= new.document.to_json().contains("\"DELETE\"");
            let Identity { kind, name, .. } = Identity::of(&new.document);
            // A reference has no namespace, and so also finds a namesake in another one.
            let own = Expr::name("request").field("namespace").infix("==", &Expr::text(&policy.namespace));
            let reach = Expr::all(&[reach, if policy.namespace.is_empty() { true.into() } else { own }]);
            let reference = object! { "name" => name, "kind" => kind };
            match groups.iter_mut().find(|(known, _)| *known == reach) {
                Some((_, references)) => references.push(reference),
                None => groups.push((reach, vec![reference])),
            }
        }
    }
    let shared = shared_conditions(spec, sees_deletes)?;
    let (mut names, mut documents) = (Vec::new(), Vec::new());
    for (reach, references) in groups {
        let mut conditions = shared.clone();
        conditions.push(("waived-rules".into(), reach));
        conditions.retain(|(_, own)| own.as_bool() != Some(true));
        let mut new = object! { "policyRefs" => references };
        if !conditions.is_empty() {
            new.set(&["matchConditions"], named_expressions(&conditions));
        }
        let suffix = format!("-{}", names.len() + 1);
        let name =
            if names.is_empty() { exception.name.to_string() } else { free_name(&exception.name, &suffix, &names) };
        documents.push(document("PolicyException", &name, exception, &exception.name, new));
        names.push(name);
    }
    Ok(documents)
}

fn is_named(spec: &ExceptionSpec, policy: &PolicyInfo, rule: &ExpandedRule) -> bool {
    let mut entries = spec.entries.iter().filter(|entry| entry.policy_name.is(&policy.key));
    entries.any(|entry| entry.rule_names.texts().any(|pattern| matches(pattern, &rule.name)))
}

/// The rules that must share no policy, since an exception names them and not all the rest.
pub(super) fn waived_apart(policy: &PolicyInfo, exceptions: &[Arc<PolicyInfo>]) -> Vec<Str> {
    let (expanded, mut apart) = (expand(&policy.model), Vec::new());
    for exception in exceptions {
        let Spec::Exception(spec) = &exception.model.spec else { continue };
        let named = || expanded.iter().filter(|rule| is_named(spec, policy, rule));
        if named().count() < expanded.len() {
            apart.extend(named().map(|rule| rule.authored.name.to_str()));
        }
    }
    apart
}

fn shared_conditions(spec: &ExceptionSpec, sees_deletes: bool) -> Converted<Vec<(Str, Expr)>> {
    let operations = if sees_deletes { Operations::WRITES.or(Operations::DELETE) } else { Operations::WRITES };
    let selection = Selection::of(&spec.matched, None, Purpose::Waive, &|_, _| operations);
    let mut conditions = selection.conditions(&spec.matched, &spec.excluded)?;
    let variables = Variables::default();
    let scope = Scope::new(Sort::Unknown, sees_deletes, &variables);
    // Here an empty `any` asks for nothing.
    if spec.conditions.iter().next().is_some() {
        let holds = conditions::translate(&spec.conditions, &scope).map_err(|refusal| refusal.at(&spec.conditions))?;
        conditions.push(("conditions".into(), inlined(&holds, &variables.0.take())?));
    }
    Ok(conditions)
}

/// Whether a resource that `new` matches was one for a rule, or an autogen copy, that the exception names.
fn reach(spec: &ExceptionSpec, policy: &PolicyInfo, expanded: &[ExpandedRule], new: &Migrated) -> Converted<Expr> {
    let is_named = |rule: &ExpandedRule| is_named(spec, policy, rule);
    let kind = Expr::name("request").field("kind").field("kind");
    let is_kind = |name: &str| kind.infix("==", &Expr::text(name));
    let of_rule = |name: &Str| {
        let own = || expanded.iter().filter(|rule| rule.authored.name.is(name));
        let written = own().find(|rule| rule.template().is_none());
        let is_whole = written.is_some_and(is_named);
        let covers = |template| -> Expr {
            own().find(|rule| rule.template() == Some(template)).map_or(is_whole, is_named).into()
        };
        let filters = written.into_iter().flat_map(|rule| rule.authored.matched.filters());
        let kinds = filters.flat_map(|filter| filter.resources.kinds.texts()).map(KindSelector::parse);
        let is_written = Expr::any(&Vec::from_iter(kinds.map(|own| is_kind(&own.kind))));
        let of_copies = is_kind("CronJob").choose(&covers(PodTemplate::CronJob), &covers(PodTemplate::Controller));
        // Only a rule for Pods has copies, so the test for CronJobs may be enough.
        match covers(PodTemplate::Controller).as_bool() == Some(is_whole) {
            true => of_copies,
            false => is_written.choose(&is_whole.into(), &of_copies),
        }
    };
    let mut reaches = new.rules.iter().map(of_rule);
    let first = reaches.next().unwrap_or_else(|| false.into());
    match reaches.all(|other| other == first) {
        true => Ok(first),
        false => Err(Refusal::new("it names only some of the rules that have become one policy").at(&spec.entries)),
    }
}
