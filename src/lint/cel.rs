//! Follows the types of the matched kinds through a policy's CEL expressions.

use super::{CelScope, Position, cancelled, fields, kinds, unused};
use crate::cel::{Dialect, Environment, Global, Inferred, Program, Read, Setting, Wanted};
use crate::plan::cel::{ADMISSION_GLOBALS, KYVERNO_GLOBALS, dialect, globals};
use crate::policy::model::{
    AtSite, AuditAnnotation, CelBody, CelExceptionSpec, CelPolicy, CelValidation, Constraints, Faults, List, Mark,
    NamedExpression, Node, ParameterKind, Rule, Sited,
};
use crate::schema::typed::{Definitions, Typed};
use crate::source::Diagnostic;
use crate::value::Str;

pub(super) fn policy(
    policy: &CelPolicy,
    definitions: &Definitions,
    faults: &mut Faults,
    position: Option<&mut Position<'_>>,
) {
    let spec = &policy.spec;
    let targets = policy.mutating().map(|mutating| &mutating.targets);
    let object = matched(&Vec::from_iter(std::iter::once(&spec.constraints).chain(targets)), definitions, faults);
    let object = if spec.evaluation.mode.is("JSON") { Typed::unknown() } else { object };
    let misses_init = matches!(policy.body, CelBody::Validate) && !fields::names_init_containers(spec.written());
    let schemas = schemas(&object, &spec.parameter_kind, definitions);
    let mut walker =
        Walker { misses_init, position, ..Walker::new(dialect(policy.kind), globals(policy.kind), schemas, faults) };
    walker.variables(&spec.variables, spec);
    policy.templates().for_each(|template| walker.note(template));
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

pub(super) fn exception(spec: &CelExceptionSpec, faults: &mut Faults, position: Option<&mut Position<'_>>) {
    Walker { position, ..Walker::new(Dialect::Any, KYVERNO_GLOBALS, Typed::unknown(), faults) }
        .conditions(&spec.match_conditions);
}

/// Checks each set of constraints, and gives the type of what they match.
pub(super) fn matched(sets: &[&Node<Constraints>], definitions: &Definitions, faults: &mut Faults) -> Typed {
    let mut types = Vec::new();
    for constraints in sets.iter().filter(|constraints| constraints.is_given()) {
        types.push(kinds::constraints(constraints, definitions, faults));
        cancelled::constraints(constraints, faults);
    }
    if types.is_empty() { Typed::unknown() } else { Typed::union(types) }
}

/// Checks the `validate.cel` and `celPreconditions` of a classic rule.
pub(super) fn classic_rule(
    rule: &Rule,
    object: &Typed,
    misses_init: bool,
    definitions: &Definitions,
    faults: &mut Faults,
    position: Option<&mut Position<'_>>,
) {
    let cel = &rule.validate.cel;
    let schemas = schemas(object, &cel.parameter_kind, definitions);
    let mut walker = Walker { misses_init, position, ..Walker::new(Dialect::Any, ADMISSION_GLOBALS, schemas, faults) };
    walker.variables(&cel.variables, cel);
    walker.validations(&cel.validations, &cel.audit_annotations);
    walker.conditions(&rule.cel_preconditions);
}

fn schemas(object: &Typed, parameters: &ParameterKind, definitions: &Definitions) -> Typed {
    let parameters = definitions.type_of(&parameters.api_version, &parameters.kind);
    fields::request(object).with_member("request", fields::request(object)).with_member("params", parameters)
}

struct Walker<'a, 'p> {
    /// `Any` where a cluster admits the expressions unchecked, so that their faults show only when they run.
    dialect: Dialect,
    globals: &'static [Global],
    schemas: Typed,
    names: Vec<Str>,
    variables: Vec<Inferred>,
    misses_init: bool,
    faults: &'a mut Faults,
    position: Option<&'a mut Position<'p>>,
}

impl<'a> Walker<'a, '_> {
    fn new(dialect: Dialect, globals: &'static [Global], schemas: Typed, faults: &'a mut Faults) -> Self {
        Self {
            dialect,
            globals,
            schemas,
            names: Vec::new(),
            variables: Vec::new(),
            misses_init: false,
            faults,
            position: None,
        }
    }

    /// `body` is all that can read them.
    fn variables(&mut self, variables: &List<NamedExpression>, body: &dyn AtSite) {
        for variable in variables {
            unused::cel_variable(variable, body, self.faults);
            let result = self.expression(&variable.expression, true);
            self.names.push(variable.name.to_str());
            self.variables.push(result);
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
        for text in expressions {
            if text.is_set() { _ = self.expression(text, false) } else { self.note(text) }
        }
    }

    fn note(&mut self, site: &Node<str>) {
        if let Some(position) = self.position.as_mut().filter(|position| *position.path == site.path()) {
            let (schemas, names, variables) = (self.schemas.clone(), self.names.clone(), self.variables.clone());
            position.cel = Some(CelScope { dialect: self.dialect, globals: self.globals, schemas, names, variables });
        }
    }

    /// Loading has reported what a cluster refuses.
    fn expression(&mut self, site: &Node<str>, judges: bool) -> Inferred {
        self.note(site);
        let environment = Environment { globals: self.globals, variables: &self.names, is_strict: true };
        let Ok((program, _)) = Program::read(&site.to_str(), &environment) else { return Inferred::unsure() };
        let (dialect, schemas, variables) = (self.dialect, &self.schemas, &self.variables);
        let found = program.check(&Setting {
            dialect,
            wanted: Wanted::Any,
            is_cluster_wide: false,
            withheld: &[],
            schemas,
            variables,
        });
        for Read { owner, name, span, seeks_one } in found.reads {
            if judges && !seeks_one {
                let mark = Mark::Span(site, span.clone());
                fields::check_containers(&owner, &name, mark, &mut self.misses_init, self.faults);
            }
            fields::check_exists(&owner, &name, Mark::Span(site, span), self.faults);
        }
        let late =
            found.faults.into_iter().filter(|_| dialect == Dialect::Any).map(|fault| ("failing-expression", fault));
        for (code, error) in found.doubts.into_iter().map(|doubt| (doubt.code, doubt)).chain(late) {
            let warning = Diagnostic::warning(code, error.message).with_any_help(error.help);
            self.faults.add(Mark::Span(site, error.span), warning);
        }
        found.result
    }
}
