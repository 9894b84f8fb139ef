//! Puts the new policies together: each rule's match, its preconditions, its variables and its body.

use super::draft::Part;
use super::scope::{Scope, Variables};
use super::term::Sort;
use super::{Converted, Migrated, Migration, conditions, context, generate, images, mutate, validate};
use crate::kube::kinds;
use crate::policy::PolicyInfo;
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Body, ClassicSpec, Node, Rule, Spec};
use crate::schema::Schema;
use crate::value::{Value, object};

pub(crate) fn convert(policy: &PolicyInfo) -> Migration {
    let mut migration = Migration::default();
    let Spec::Classic(spec) = &policy.model.spec else { return migration };
    for rule in spec.rules.iter() {
        match convert_rule(policy, spec, rule) {
            Ok(document) => migration.policies.push(Migrated { document, rules: vec![rule.name.to_str()] }),
            Err(refusal) => migration.refusals.push((rule.name.to_str(), refusal.at(rule))),
        }
    }
    migration
}

fn convert_rule(policy: &PolicyInfo, spec: &ClassicSpec, rule: &Node<Rule>) -> Converted<Value> {
    let selectors = rule.matched.filters().flat_map(|filter| filter.resources.kinds.texts()).map(KindSelector::parse);
    let known: Vec<_> = selectors.filter_map(|selector| kinds::named(&selector.kind)).collect();
    let schema = known.first().filter(|_| known.len() == 1).and_then(|kind| {
        Schema::builtin(format!("{}/{}", kind.group, kind.versions().next()?).trim_start_matches('/'), kind.kind)
    });
    let variables = Variables::default();
    let scope =
        context::enter(&rule.gate.context, &Scope::new(schema.map_or(Sort::Unknown, Sort::Schema), false, &variables))?;
    let gate = conditions::translate(&rule.gate.preconditions, &scope)?;
    let draft = match rule.body() {
        Body::Validate(_) => validate::draft(rule, &scope),
        Body::Mutate(_) => mutate::draft(rule, spec, &scope),
        Body::Generate(_) => generate::draft(rule, spec, &scope),
        Body::VerifyImages(_) => images::draft(rule, spec, &scope),
    }?;
    let one = |text: &str| Value::from(vec![text.into()]);
    let operations = Value::from(vec!["CREATE".into(), "UPDATE".into()]);
    let rules = known.iter().map(|kind| object! { "apiGroups" => one(kind.group), "apiVersions" => one("*"), "operations" => operations.clone(), "resources" => one(kind.plural) });
    let named = |name: &str, expression| {
        Part::Map(vec![("name", Part::Data(name.into())), ("expression", Part::Cel(expression))])
    };
    let mut fields = vec![
        ("matchConstraints", Part::Data(object! { "resourceRules" => rules.collect::<Value>() })),
        ("matchConditions", Part::List(vec![named("preconditions", gate)])),
        (
            "variables",
            Part::List(variables.0.take().into_iter().map(|(name, expression)| named(&name, expression)).collect()),
        ),
    ];
    fields.extend(draft.fields);
    let origin = object! { "kyverno-rs/migrated-from" => format!("{}/{}", policy.name, rule.name) };
    Ok(object! {
        "apiVersion" => "policies.kyverno.io/v1",
        "kind" => format!("{:?}Policy", draft.kind),
        "metadata" => object! { "name" => format!("{}-{}", policy.name, rule.name).to_lowercase(), "annotations" => origin },
        "spec" => Part::Map(fields).printed(),
    })
}
