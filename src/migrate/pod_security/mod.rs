//! Spells out a level of the Pod Security Standards as validations, one for each check of `pss`.

mod checks;
mod waivers;

use super::draft::{Draft, Part};
use super::scope::Scope;
use super::term::{Sort, Term};
use super::{Converted, Refusal};
use crate::cel::{Expr, Form};
use crate::kube::pod_spec_keys;
use crate::plan::classic::waived_controls;
use crate::policy::model::{CelKind, Node, PodSecurity, Rule};
use crate::pss::{CHECKS, Standard};
use crate::value::{Map, Value};
use checks::Translator;
use waivers::Waivers;

pub(super) fn draft(written: &Node<PodSecurity>, _: &Node<Rule>, scope: &Scope<'_>) -> Converted<Draft> {
    let (standard, exclusions) =
        (Standard::new(&written.level, &written.version), waived_controls(&written.exclusions));
    let pod = Pod::of(scope)?;
    let is_deleted = Expr::name("request").field("operation").infix("==", &Expr::text("DELETE"));
    let is_deleted = Expr::all(&[scope.sees_deletes.into(), is_deleted]);
    let mut validations = Vec::new();
    for check in CHECKS.iter().filter(|check| standard.is_restricted() || !check.restricted) {
        let waivers = Waivers::of(check.control, &exclusions).map_err(|refusal| refusal.at(&written.exclusions))?;
        let translator = Translator { pod: &pod, minor: standard.minor, waivers };
        let (subject, holds) = translator.check(check.id).map_err(|refusal| refusal.at(&written.exclusions))?;
        if holds.as_bool() != Some(true) {
            let control = if check.control.is_empty() { "Host Probes and Lifecycle Hooks" } else { check.control };
            let message = format!("{control}: {subject} {}.", check.demand).replace('`', "");
            let expression = Part::Cel(Expr::any(&[is_deleted.clone(), holds]));
            validations.push(Part::Map(vec![("expression", expression), ("message", Part::Data(message.into()))]));
        }
    }
    Ok(Draft { kind: CelKind::Validating, fields: vec![("validations", Part::List(validations))] })
}

pub(super) const CONTAINER_LISTS: [&str; 3] = ["containers", "initContainers", "ephemeralContainers"];

/// The Pod inside the object.
struct Pod<'a> {
    spec: Expr,
    annotations: Expr,
    scope: &'a Scope<'a>,
}

impl<'a> Pod<'a> {
    fn of(scope: &'a Scope<'a>) -> Converted<Self> {
        let object = Expr::name("object");
        let kind = if let Sort::Schema(schema) = &scope.subject { schema.struct_name() } else { None };
        // Autogen leaves this spelling of the object alone.
        let whole = Expr::call("optional.of", std::slice::from_ref(&object));
        let or_empty = |map: Expr| map.method("orValue", &[Expr::from(&Value::from(Map::new()))]);
        let first_of = |paths: [&[&str]; 3]| {
            let [first, second, third] = paths.map(|keys| optional(&whole, keys));
            first.method("or", &[second]).method("or", &[third])
        };
        // Upstream quirk: the annotations of a CronJob are read from its Job, and not from its Pod.
        let any_owner = || {
            let is_a = |kind| Expr::name("object").field("kind").infix("==", &Expr::text(kind));
            let key = is_a("CronJob").choose(&Expr::text("jobTemplate"), &Expr::text("template"));
            is_a("Pod").choose(&whole, &Form::Index(whole.optional_field("spec"), key, true).into())
        };
        let (spec, owner) = match kind.map(|kind| (kind, pod_spec_keys(kind))) {
            Some(("Pod", _)) => (object.field("spec"), object),
            Some(("PodTemplateSpec", _)) => (object.field("spec"), any_owner()),
            Some((_, Some(keys))) => {
                let owner = optional(&object, keys.get(..2).unwrap_or_default());
                (declare(scope, "podSpec", or_empty(optional(&object, keys))), owner)
            }
            Some((kind, None)) => return Err(Refusal::new(format!("a {kind} holds no Pod"))),
            None => {
                let paths = ["CronJob", "Deployment", "Pod"].map(|kind| pod_spec_keys(kind).unwrap_or_default());
                (declare(scope, "podSpec", or_empty(first_of(paths))), any_owner())
            }
        };
        Ok(Self { spec, annotations: or_empty(optional(&owner, &["metadata", "annotations"])), scope })
    }

    fn list(&self, key: &str) -> Expr {
        let is_required = key == "containers" && self.spec == Expr::name("object").field("spec");
        if is_required { self.spec.field(key) } else { items(&self.spec, &[key]) }
    }

    fn containers(&self) -> Expr {
        let [first, second, third] = CONTAINER_LISTS.map(|key| self.list(key));
        declare(self.scope, "allContainers", first.infix("+", &second).infix("+", &third))
    }

    fn annotations(&self) -> Expr {
        declare(self.scope, "annotations", self.annotations.clone())
    }
}

fn declare(scope: &Scope<'_>, name: &str, expr: Expr) -> Expr {
    scope.declare(name, Term::certain(expr, Sort::Unknown)).expr
}

fn optional(owner: &Expr, keys: &[&str]) -> Expr {
    keys.iter().fold(owner.clone(), |parent, key| parent.optional_field(key))
}

fn read(owner: &Expr, keys: &[&str], fallback: Value) -> Expr {
    optional(owner, keys).method("orValue", &[(&fallback).into()])
}

fn items(owner: &Expr, keys: &[&str]) -> Expr {
    read(owner, keys, Vec::new().into())
}
