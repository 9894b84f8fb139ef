//! Follows the types of the matched kinds through a policy's CEL expressions.

use super::{cancelled, fields, kinds, unused};
use crate::cel::{Environment, Global, Program, Read};
use crate::policy::model::{
    AuditAnnotation, CelBody, CelExceptionSpec, CelKind, CelPolicy, CelValidation, Constraints, Faults, List, Mark,
    NamedExpression, Node, Rule, Sited,
};
use crate::schema::typed::Typed;
use crate::value::Str;

pub(super) fn policy(policy: &CelPolicy, faults: &mut Faults) {
    let spec = &policy.spec;
    let targets = policy.mutating().map(|mutating| &mutating.targets);
    let object = matched(&Vec::from_iter(std::iter::once(&spec.constraints).chain(targets)), faults);
    let object = if spec.evaluation.mode.is("JSON") { Typed::unknown() } else { object };
    let misses_init = matches!(policy.body, CelBody::Validate) && !fields::names_init_containers(spec.written());
    let compiles_regexes = !matches!(policy.kind, CelKind::Generating | CelKind::Deleting);
    let mut walker = Walker::new(&object, misses_init, compiles_regexes, faults);
    walker.variables(&spec.variables, spec);
    walker.conditions(&spec.match_conditions);
    walker.validations(&spec.validations, &spec.audit_annotations);
    match &policy.body {
        CelBody::Validate => {}
        CelBody::Mutate(mutating) => {
            walker.conditions(&mutating.target_conditions);
            let patches = mutating.mutations.iter().flat_map(|one| [&one.apply_configuration, &one.json_patch]);
            walker.each(patches.map(|patch| &patch.expression).chain([&mutating.targets.expression]));
        }
        CelBody::Generate(generating) => walker.each(generating.entries.iter().map(|entry| &entry.expression)),
        CelBody::Delete(deleting) => walker.conditions(&deleting.conditions),
        CelBody::VerifyImages(images) => {
            walker.conditions(&images.extractors);
            walker.each(images.references.iter().map(|reference| &reference.expression));
            images.attestors.iter().for_each(|attestor| walker.each(&attestor.expressions()));
        }
    }
}

pub(super) fn exception(spec: &CelExceptionSpec, faults: &mut Faults) {
    Walker::new(&Typed::unknown(), false, false, faults).conditions(&spec.match_conditions);
}

/// Checks each set of constraints, and gives the type of what they match.
pub(super) fn matched(sets: &[&Node<Constraints>], faults: &mut Faults) -> Typed {
    let mut types = Vec::new();
    for constraints in sets.iter().filter(|constraints| constraints.is_given()) {
        types.push(kinds::constraints(constraints, faults));
        cancelled::constraints(constraints, faults);
    }
    if types.is_empty() { Typed::unknown() } else { Typed::union(types) }
}

/// Checks the `validate.cel` and `celPreconditions` of a classic rule.
pub(super) fn classic_rule(rule: &Rule, object: &Typed, misses_init: bool, faults: &mut Faults) {
    let (cel, mut walker) = (&rule.validate.cel, Walker::new(object, misses_init, false, faults));
    walker.variables(&cel.variables, cel);
    walker.validations(&cel.validations, &cel.audit_annotations);
    walker.conditions(&rule.cel_preconditions);
}

pub(super) fn describe_regex(function: &str, cause: &str) -> (String, String) {
    let message = format!("the regular expression of `{function}` does not compile: {cause}");
    (message, "use Go's syntax, which has no lookaround and no backreferences".to_owned())
}

struct Walker<'a> {
    globals: Typed,
    names: Vec<Str>,
    variables: Vec<Typed>,
    misses_init: bool,
    /// Whether a cluster admits it with Kubernetes' compiler, which compiles constant regular expressions too.
    compiles_regexes: bool,
    faults: &'a mut Faults,
}

impl<'a> Walker<'a> {
    fn new(object: &Typed, misses_init: bool, compiles_regexes: bool, faults: &'a mut Faults) -> Self {
        let globals = fields::request(object).with_member("request", fields::request(object));
        Self { globals, names: Vec::new(), variables: Vec::new(), misses_init, compiles_regexes, faults }
    }

    /// `body` is all that can read them.
    fn variables(&mut self, variables: &List<NamedExpression>, body: &dyn Sited) {
        for variable in variables {
            unused::cel_variable(variable, body, self.faults);
            let typed = self.expression(&variable.expression, true);
            self.names.push(variable.name.to_str());
            self.variables.push(typed);
        }
    }

    fn conditions(&mut self, conditions: &List<NamedExpression>) {
        self.each(conditions.iter().map(|condition| &condition.expression));
    }

    fn validations(&mut self, validations: &List<CelValidation>, annotations: &List<AuditAnnotation>) {
        for validation in validations {
            self.expression(&validation.expression, true);
            self.each([&validation.message_expression]);
        }
        self.each(annotations.iter().map(|annotation| &annotation.expression));
    }

    /// For expressions that give no verdict.
    fn each<'e>(&mut self, expressions: impl IntoIterator<Item = &'e Node<str>>) {
        expressions.into_iter().filter(|text| text.is_set()).for_each(|text| _ = self.expression(text, false));
    }

    fn expression(&mut self, site: &Node<str>, judges: bool) -> Typed {
        // Other names stay unknown, and loading reports those that are wrong.
        let globals = &[Global::Object, Global::OldObject, Global::Request];
        let environment = Environment { globals, variables: &self.names, is_strict: false };
        let Ok(program) = Program::compile(site, &environment) else { return Typed::unknown() };
        let found = program.inspect(&self.globals, &self.variables);
        for Read { owner, name, span, seeks_one } in found.reads {
            if judges && !seeks_one {
                let mark = Mark::Span(site, span.clone());
                fields::check_containers(&owner, &name, mark, &mut self.misses_init, self.faults);
            }
            fields::check_exists(&owner, &name, Mark::Span(site, span), self.faults);
        }
        for (function, cause, span) in found.bad_regexes {
            let (message, help) = describe_regex(function, &cause);
            if self.compiles_regexes && matches!(function, "matches" | "find" | "findAll") {
                self.faults.refuse(Mark::Span(site, span), "invalid-regex", message, help);
            } else {
                self.faults.warn(Mark::Span(site, span), "failing-expression", message, help);
            }
        }
        found.result
    }
}
