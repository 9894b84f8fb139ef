//! Translates the `targets` of a mutate rule.

use crate::cel::Expr;
use crate::kube::wildcard::has_wildcard;
use crate::kube::{kinds, split_api_version};
use crate::migrate::draft::Part;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, conditions, context, pattern, template};
use crate::policy::model::{List, Node, Sited, Target};
use crate::schema::{Schema, Shape};
use crate::value::{Value, object};

/// The target goes by this name until the trigger has given up `object`.
pub(super) const TARGET: &str = "target";

pub(super) struct Targets<'a> {
    pub(super) constraints: Part,
    pub(super) condition: Expr,
    pub(super) term: Term,
    /// The API version and kind of each.
    pub(super) kinds: Vec<(String, String)>,
    pub(super) scope: Scope<'a>,
}

pub(super) fn translate<'a>(targets: &List<Target>, scope: &Scope<'a>) -> Converted<Targets<'a>> {
    let (mut kinds, mut rules) = (Vec::new(), Vec::new());
    for target in targets {
        let (kind, rule) = resource_rule(target).map_err(|refusal| refusal.at(target))?;
        if !kinds.contains(&kind) {
            kinds.push(kind);
            rules.push(rule);
        }
    }
    let schema = kinds.first().filter(|_| kinds.len() == 1).and_then(|(version, kind)| Schema::builtin(version, kind));
    let term = Term::certain(Expr::name(TARGET), schema.map_or(Sort::Unknown, Sort::Schema));
    let (mut scope, mut choices) = (scope.with(TARGET, term.clone()), Vec::new());
    for target in targets {
        let inner = context::enter(&target.gate.context, &scope)?;
        let kind = Expr::text(target.object.kind.split('/').next().unwrap_or_default());
        let is_of_kind = if kinds.len() == 1 { true.into() } else { term.expr.field("kind").infix("==", &kind) };
        let is_named = is_named(target, &term, &scope).map_err(|refusal| refusal.at(target))?;
        choices.push(Expr::all(&[is_of_kind, is_named, conditions::translate(&target.gate.preconditions, &inner)?]));
        if targets.iter().any(|other| other.gate.context.written() != target.gate.context.written()) {
            return Err(Refusal::new("the targets differ in their `context`").at(target));
        }
        if choices.len() == targets.len() {
            scope = inner;
        }
    }
    let constraints = Part::Data(object! { "resourceRules" => rules });
    Ok(Targets { constraints, condition: Expr::any(&choices), term, kinds, scope })
}

fn resource_rule(target: &Target) -> Converted<((String, String), Value)> {
    let (api_version, written) = (&*target.object.api_version, &*target.object.kind);
    if [api_version, written].iter().any(|text| text.contains("{{") || has_wildcard(text)) {
        return Err(Refusal::new("the kind of a target must be known beforehand"));
    }
    let (kind, subresource) = written.split_at_checked(written.find('/').unwrap_or(written.len())).unwrap_or_default();
    let (group, version) = match kinds::named(kind).filter(|_| api_version.is_empty()) {
        Some(known) => (known.group, known.versions().next().unwrap_or_default()),
        None if api_version.is_empty() => return Err(Refusal::new("a target of a custom kind needs its `apiVersion`")),
        None => split_api_version(api_version),
    };
    let one = |text: &str| Value::from(vec![text.into()]);
    let rule = object! {
        "apiGroups" => one(group),
        "apiVersions" => one(version),
        "operations" => Value::from(vec!["CREATE".into(), "UPDATE".into()]),
        "resources" => one(&(crate::kube::kinds::plural(group, kind) + subresource)),
    };
    Ok(((format!("{group}/{version}").trim_start_matches('/').to_owned(), kind.to_owned()), rule))
}

/// Whether the name, the namespace and the labels of `term` are those that `target` asks for.
fn is_named(target: &Node<Target>, term: &Term, scope: &Scope<'_>) -> Converted<Expr> {
    let metadata = super::steps::member(term, &Expr::text("metadata"));
    let text = |written: &Value| template::to_text(&template::translate(written, scope)?.present());
    let fits = |found: Expr, wanted: &Value| match has_wildcard(wanted.text()) && !wanted.text().starts_with("{{") {
        true => pattern::matches(wanted, &Term::scalar(found, Shape::String), scope),
        false => Ok(found.infix("==", &text(wanted)?)),
    };
    let mut tests = Vec::new();
    for (wanted, found) in [
        (&target.object.namespace, metadata.key("namespace").or(&Expr::text(""))),
        (&target.object.name, metadata.expr.field("name")),
    ] {
        if !wanted.is_empty() {
            tests.push(fits(found, wanted.written())?);
        }
    }
    let label = |key: &str| Ok(super::steps::member(&metadata.key("labels"), &text(&key.into())?));
    for (key, wanted) in target.selector.labels.written().entries() {
        let found: Term = label(key)?;
        tests.extend([found.is_present(), fits(found.present().expr, wanted)?]);
    }
    for requirement in target.selector.expressions.written().items() {
        let found: Term = label(requirement.field("key").text())?;
        let values = requirement.field("values").items().iter().map(text).collect::<Converted<Vec<_>>>()?;
        let is_listed = Expr::all(&[found.is_present(), found.present().expr.infix("in", &Expr::list(&values))]);
        tests.push(match requirement.field("operator").text() {
            "In" => is_listed,
            "NotIn" => is_listed.not(),
            "Exists" => found.is_present(),
            "DoesNotExist" => found.is_present().not(),
            other => return Err(Refusal::new(format!("`{other}` is no operator of a selector"))),
        });
    }
    Ok(Expr::all(&tests))
}
