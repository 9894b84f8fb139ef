//! A new policy before it has a name, and how pieces are joined, named and written.

use super::variables::{inlined, reads};
use crate::cel::{Expr, Form};
use crate::kube::Resource;
use crate::migrate::draft::{Draft, Part};
use crate::migrate::{Converted, Refusal};
use crate::plan::CompiledPolicy;
use crate::policy::PolicyInfo;
use crate::policy::autogen::classic::ANNOTATION;
use crate::policy::model::{CelKind, Sited};
use crate::value::{Map, Str, Value, object};

const MAX_NAME: usize = 63;
/// The lists that rules add to when they share a policy.
const STEPS: [&str; 4] = ["validations", "auditAnnotations", "mutations", "generate"];
/// What is true only of the old policy.
const OUTDATED: [&str; 4] = [
    ANNOTATION,
    "kubectl.kubernetes.io/last-applied-configuration",
    "kyverno.io/kyverno-version",
    "policies.kyverno.io/minversion",
];

#[derive(Clone)]
pub(in crate::migrate) struct Piece {
    pub(super) kind: CelKind,
    pub(super) rules: Vec<Str>,
    /// What tells it from the other pieces of its rules, such as `-cronjobs`.
    pub(super) suffix: String,
    pub(super) settings: Value,
    pub(super) constraints: Value,
    pub(super) conditions: Vec<(Str, Expr)>,
    pub(super) variables: Vec<(Str, Expr)>,
    pub(super) body: Vec<(&'static str, Part)>,
}

impl Piece {
    pub(in crate::migrate) fn new(
        rule: Str,
        constraints: Value,
        conditions: Vec<(Str, Expr)>,
        variables: Vec<(Str, Expr)>,
        draft: Draft,
    ) -> Self {
        let (suffix, settings) = (String::new(), Map::new().into());
        let (kind, body) = (draft.kind, draft.fields);
        Self { kind, rules: vec![rule], suffix, settings, constraints, conditions, variables, body }
    }

    /// Passes each whole expression through `change`.
    pub(super) fn rewrite(&mut self, change: &mut dyn FnMut(&Expr) -> Expr) {
        self.conditions.iter_mut().chain(&mut self.variables).for_each(|(_, expr)| *expr = change(expr));
        self.body.iter_mut().for_each(|(_, part)| part.rewrite(change));
    }

    pub(super) fn holds(&mut self, is_wanted: &dyn Fn(&Expr) -> bool) -> bool {
        let mut is_found = false;
        self.rewrite(&mut |expr| {
            is_found = is_found || expr.holds(is_wanted);
            expr.clone()
        });
        is_found
    }

    /// Leaves only conditions that can stand in `matchConditions`. The others guard each validation.
    pub(in crate::migrate) fn place_conditions(&mut self) -> Converted<()> {
        const MAX_GROWTH: usize = 200;
        let is_lookup = |part: &Expr| match part.form() {
            Form::Name(name) | Form::Written(name) => ["resource", "http", "globalContext"].contains(&name.as_str()),
            Form::Call(_, name, _) => {
                ["resource.", "http.", "globalContext.", "image."].iter().any(|own| name.starts_with(own))
            }
            _ => false,
        };
        let mut guards = Vec::new();
        for (name, condition) in std::mem::take(&mut self.conditions) {
            let terms = match condition.form() {
                Form::Infix("&&", terms) => terms.as_slice(),
                _ => std::slice::from_ref(&condition),
            };
            let mut kept = Vec::new();
            for term in terms {
                // The API server evaluates match conditions too, and has no Namespace at hand then.
                let is_fit = |whole: &Expr| {
                    !(whole.holds(&is_lookup) || reads(whole, "namespaceObject") || reads(whole, "variables"))
                        && whole.print().len() <= term.print().len() + MAX_GROWTH
                };
                match inlined(term, &self.variables) {
                    _ if self.kind == CelKind::Deleting => kept.push(term.clone()),
                    whole if self.kind != CelKind::Validating || whole.as_ref().is_ok_and(is_fit) => kept.push(whole?),
                    _ => guards.push(term.clone()),
                }
            }
            let kept = Expr::all(&kept);
            if kept.as_bool() != Some(true) {
                let is_taken = self.conditions.iter().any(|(own, _)| *own == name);
                let name = if is_taken { format!("{name}-{}", self.conditions.len() + 1).into() } else { name };
                self.conditions.push((name, kept));
            }
        }
        if !guards.is_empty() {
            self.guard(&Expr::all(&guards));
        }
        self.drop_unused_variables();
        Ok(())
    }

    fn guard(&mut self, applies: &Expr) {
        self.declare("applies", applies, &|_, _| None);
        let Some(applies) = self.variables.last().map(|(name, _)| super::variables::reference(name)) else { return };
        for (_, list) in &mut self.body {
            let Part::List(entries) = list else { continue };
            for entry in entries {
                let Part::Map(fields) = entry else { continue };
                for field in fields {
                    match field {
                        ("expression", Part::Cel(check)) => *check = Expr::any(&[applies.not(), check.clone()]),
                        ("valueExpression", Part::Cel(value)) => *value = applies.choose(value, &Expr::text("")),
                        _ => {}
                    }
                }
            }
        }
    }

    /// Takes over the rules of `later`, if one policy can do what both do.
    pub(super) fn absorb(&mut self, later: &Self) -> bool {
        let others = |piece: &Self| Vec::from_iter(piece.body.iter().filter(|(key, _)| !STEPS.contains(key)).cloned());
        let has = |piece: &Self, key: &str| piece.body.iter().any(|(own, _)| *own == key);
        // A variable keeps its first value, and conditions are asked once, while mutations change the object.
        let mutates = self.kind == CelKind::Mutating;
        let clashes = |(name, value): &(Str, Expr)| {
            let is_stale = || mutates && (reads(value, "object") || reads(value, "variables"));
            self.variables.iter().any(|(own, known)| own == name && (known != value || is_stale()))
        };
        let is_alike = (self.kind, &self.suffix, &self.settings, &self.constraints, &self.conditions)
            == (later.kind, &later.suffix, &later.settings, &later.constraints, &later.conditions)
            && others(self) == others(later);
        if !is_alike
            || self.kind == CelKind::ImageValidating
            || has(self, "targetMatchConstraints")
            || (has(self, "auditAnnotations") || has(later, "auditAnnotations"))
            || later.variables.iter().any(clashes)
            || (mutates && self.conditions.iter().any(|(_, own)| reads(own, "object")))
        {
            return false;
        }
        for variable in &later.variables {
            if !self.variables.contains(variable) {
                self.variables.push(variable.clone());
            }
        }
        for (key, part) in &mut self.body {
            let added = later.body.iter().find(|(own, _)| own == key && STEPS.contains(own));
            if let (Part::List(steps), Some((_, Part::List(added)))) = (part, added) {
                steps.extend(added.iter().cloned());
            }
        }
        self.rules.extend(later.rules.iter().cloned());
        true
    }

    pub(super) fn spec(&self) -> Value {
        let mut spec = self.settings.clone();
        spec.set(&["matchConstraints"], self.constraints.clone());
        let conditions = if self.kind == CelKind::Deleting { "conditions" } else { "matchConditions" };
        for (key, list) in [(conditions, &self.conditions), ("variables", &self.variables)] {
            if !list.is_empty() {
                spec.set(&[key], named_expressions(list));
            }
        }
        for (key, part) in &self.body {
            match part.printed() {
                Value::Map(map) => map.entries().iter().for_each(|(inner, own)| spec.set(&[key, inner], own.clone())),
                value => spec.set(&[key], value),
            }
        }
        spec
    }

    pub(in crate::migrate) fn document(&self, policy: &PolicyInfo, name: &str) -> Value {
        let reach = if policy.namespace.is_empty() { "" } else { "Namespaced" };
        let origin = format!("{}/{}", policy.name, self.rules.join(","));
        document(&format!("{reach}{}", self.kind.name()), name, policy, &origin, self.spec())
    }

    /// Refuses what a cluster would refuse.
    pub(in crate::migrate) fn check(&self, policy: &PolicyInfo) -> Converted<()> {
        let resource = Resource { value: self.document(policy, "checked"), origin: policy.origin.clone() };
        let problems = CompiledPolicy::compile(&resource).err().unwrap_or_default();
        let refusal = |message: &str| Refusal::new(format!("Kyverno would refuse its CEL form: {message}"));
        problems.first().map_or(Ok(()), |problem| Err(refusal(&problem.message)))
    }
}

pub(in crate::migrate) fn named_expressions(list: &[(Str, Expr)]) -> Value {
    list.iter().map(|(name, expr)| object! { "name" => name.clone(), "expression" => expr.print() }).collect()
}

/// An object of `policies.kyverno.io` with the namespace, labels and annotations of `old`.
pub(in crate::migrate) fn document(kind: &str, name: &str, old: &PolicyInfo, origin: &str, spec: Value) -> Value {
    let (written, mut metadata) = (&old.model.object.metadata, object! { "name" => name });
    if written.namespace.is_set() && !old.kind.starts_with("Cluster") {
        metadata.set(&["namespace"], written.namespace.written().clone());
    }
    for entries in [&written.labels, &written.annotations] {
        for entry in entries.iter().filter(|entry| !OUTDATED.contains(&entry.key())) {
            metadata.set(&[entries.key(), entry.key()], entry.written().clone());
        }
    }
    metadata.set(&["annotations", "kyverno-rs/migrated-from"], origin.into());
    object! { "apiVersion" => "policies.kyverno.io/v1", "kind" => kind, "metadata" => metadata, "spec" => spec }
}

/// A valid name like `stem` with `suffix` that is none of `taken`.
pub(in crate::migrate) fn free_name(stem: &str, suffix: &str, taken: &[String]) -> String {
    let words = stem.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let whole = Vec::from_iter(words).join("-").to_lowercase();
    let candidate = |attempt: u32| {
        if attempt == 0 && whole.len() + suffix.len() <= MAX_NAME {
            return format!("{whole}{suffix}");
        }
        // A digest keeps the name apart from those of other policies that are cut alike.
        let digest = stem.bytes().fold(attempt, |sum, byte| (sum ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let tail = format!("-{:05x}{suffix}", digest >> 12);
        let kept = whole.get(..MAX_NAME.saturating_sub(tail.len())).unwrap_or(&whole);
        format!("{}{tail}", kept.trim_end_matches('-'))
    };
    (0..).map(candidate).find(|name| !taken.contains(name)).unwrap_or_default()
}
