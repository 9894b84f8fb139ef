//! Turns a generate rule into the fields of a GeneratingPolicy.

use super::draft::{Draft, Part};
use super::scope::Scope;
use super::term::Sort;
use super::{Converted, Refusal, conditions, context, template};
use crate::cel::Expr;
use crate::kube::{kinds, split_api_version};
use crate::policy::model::{Blueprint, CelKind, ClassicSpec, Node, Rule, Sited};
use crate::value::{Value, object};

pub(super) fn draft(rule: &Node<Rule>, spec: &ClassicSpec, scope: &Scope<'_>) -> Converted<Draft> {
    let generate = &rule.generate;
    let mut entries = Vec::new();
    if generate.loops.is_empty() {
        entries.push(application(&generate.blueprint, scope).map_err(|refusal| refusal.at(generate))?);
    }
    for entry in generate.loops.iter() {
        let needs_index = entry.written().to_json().contains("elementIndex");
        let elements =
            context::elements(&entry.list, 0, needs_index, scope).map_err(|refusal| refusal.at(&entry.list))?;
        let inner = context::enter(&entry.gate.context, &elements.scope)?;
        let is_skipped = conditions::translate(&entry.gate.preconditions, &inner)?.not();
        let body = is_skipped
            .choose(&true.into(), &application(&entry.blueprint, &inner).map_err(|refusal| refusal.at(entry))?);
        let arguments = elements.index.into_iter().chain([elements.element]).map(|local| local.expr).chain([body]);
        entries.push(elements.list.expr.method("all", &arguments.collect::<Vec<_>>()));
    }
    let for_existing = generate.generate_existing.or(*spec.generate_existing).or(*spec.generate_on_update);
    let switches = [
        ("synchronize", generate.synchronize.is_true()),
        ("generateExisting", for_existing == Some(true)),
        ("orphanDownstreamOnPolicyDelete", generate.orphans.is_true()),
    ];
    let enabled = switches.into_iter().filter(|(_, is_on)| *is_on);
    let evaluation: Vec<_> = enabled.map(|(name, _)| (name, Part::Data(object! { "enabled" => true }))).collect();
    let mut fields = Vec::from_iter((!evaluation.is_empty()).then_some(("evaluation", Part::Map(evaluation))));
    fields.extend(spec.server_side_apply.is_true().then(|| ("useServerSideApply", Part::Data(true.into()))));
    let entry = |expr: Expr| Part::Map(vec![("expression", Part::Cel(expr))]);
    fields.push(("generate", Part::List(entries.into_iter().map(entry).collect())));
    Ok(Draft { kind: CelKind::Generating, fields })
}

fn text(written: &Node<str>, scope: &Scope<'_>) -> Converted<Expr> {
    let term = template::translate(&written.to_str().into(), scope).map_err(|refusal| refusal.at(written))?;
    template::to_text(&term.present())
}

/// The call that makes the objects of `blueprint`.
fn application(blueprint: &Blueprint, scope: &Scope<'_>) -> Converted<Expr> {
    let objects = if blueprint.data.is_given() {
        vec![from_data(blueprint, scope).map_err(|refusal| refusal.at(&blueprint.data))?]
    } else if !blueprint.source.name.is_empty() {
        vec![from_source(blueprint, scope)?]
    } else {
        from_sources(blueprint, scope)?
    };
    let mut arguments =
        Vec::from_iter(scope.home.is_empty().then(|| text(&blueprint.object.namespace, scope)).transpose()?);
    arguments.push(Expr::list(&objects));
    Ok(Expr::call("generator.Apply", &arguments))
}

fn from_data(blueprint: &Blueprint, scope: &Scope<'_>) -> Converted<Expr> {
    let (data, wanted) = (blueprint.data.written(), &blueprint.object);
    if data.as_map().is_none() || data.field("metadata").as_str().is_some() {
        return Err(Refusal::new("a variable stands for all of the data or of its metadata"));
    }
    let head = object! { "apiVersion" => Value::Null, "kind" => Value::Null, "metadata" => object! { "name" => "" } };
    let mut object = Value::Map(head.entries().iter().chain(data.entries()).cloned().collect());
    for field in [&wanted.api_version, &wanted.kind].into_iter().filter(|field| !field.is_empty()) {
        object.set(&[field.key()], field.written().clone());
    }
    if object.field("apiVersion").is_null() {
        object.set(&["apiVersion"], api_version("", &wanted.kind)?.into());
    }
    object.set(&["metadata", "name"], wanted.name.written().clone());
    crate::cluster::remove_metadata(&mut object, "namespace");
    Ok(template::translate(&object, scope)?.expr)
}

fn api_version(written: &str, kind: &str) -> Converted<String> {
    if !written.is_empty() {
        return Ok(written.to_owned());
    }
    let known = kinds::named(kind).ok_or_else(|| Refusal::new(format!("the API version of `{kind}` is not known")))?;
    Ok(format!("{}/{}", known.group, known.versions().next().unwrap_or_default()).trim_start_matches('/').to_owned())
}

/// The first arguments of a lookup.
fn collection(written: &str, kind: &str, namespace: &Node<str>, scope: &Scope<'_>) -> Converted<Vec<Expr>> {
    if written.contains("{{") || kind.contains("{{") {
        return Err(Refusal::new("the kind to clone must be known beforehand"));
    }
    let api_version = api_version(written, kind)?;
    let mut arguments =
        vec![Expr::text(&api_version), Expr::text(&kinds::plural(split_api_version(&api_version).0, kind))];
    arguments.extend(scope.home.is_empty().then(|| text(namespace, scope)).transpose()?);
    Ok(arguments)
}

fn from_source(blueprint: &Blueprint, scope: &Scope<'_>) -> Converted<Expr> {
    let (wanted, source) = (&blueprint.object, &blueprint.source);
    let (old_name, name) = (text(&source.name, scope)?, text(&wanted.name, scope)?);
    let mut arguments = collection(&wanted.api_version, &wanted.kind, &source.namespace, scope)?;
    arguments.push(old_name.clone());
    let found = Expr::call("resource.Get", &arguments);
    if old_name == name {
        return Ok(found);
    }
    let with = |map: &Expr, [key, value]: [&str; 2], changed: &str, change: &dyn Fn(&Expr) -> Expr| {
        let [key, value] = [key, value].map(|hint| scope.local(hint, Sort::Unknown).0.expr);
        let body = key.infix("==", &Expr::text(changed)).choose(&Expr::call("dyn", &[change(&value)]), &value);
        map.method("transformMap", &[key, value, body])
    };
    Ok(with(&found, ["field", "content"], "metadata", &|metadata| {
        with(metadata, ["key", "value"], "name", &|_| name.clone())
    }))
}

fn from_sources(blueprint: &Blueprint, scope: &Scope<'_>) -> Converted<Vec<Expr>> {
    let sources = &blueprint.sources;
    if !sources.selector.expressions.is_empty() {
        return Err(Refusal::new("`resource.List` selects only by `matchLabels`").at(&sources.selector));
    }
    let labels = sources.selector.labels.written();
    let labels = (!labels.entries().is_empty()).then(|| template::translate(labels, scope)).transpose()?;
    let of_kind = |written: &str| {
        let (api_version, kind) = written.rsplit_once('/').unwrap_or(("", written));
        let mut arguments = collection(api_version, kind, &sources.namespace, scope)?;
        arguments.extend(labels.iter().map(|labels| labels.expr.clone()));
        Ok(Expr::call("resource.List", &arguments))
    };
    sources.kinds.texts().map(of_kind).collect()
}
