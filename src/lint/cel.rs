//! Follows the types of the matched kinds through a policy's CEL expressions.

use super::site::{Mark, Notes, Site};
use super::{cancelled, fields, kinds, unused};
use crate::cel::{Environment, Global, Program, Read};
use crate::schema::typed::Typed;
use crate::value::Str;

const EXPRESSION_KEYS: [&str; 3] = ["expression", "messageExpression", "valueExpression"];

pub(super) fn policy(spec: &Site<'_>, kind: &str, notes: &mut Notes<'_>) {
    let mut matched = Vec::new();
    for constraints in ["matchConstraints", "targetMatchConstraints", "matchResources"].map(|key| spec.field(key)) {
        if constraints.is_set() {
            matched.push(kinds::constraints(&constraints, notes));
            cancelled::constraints(&constraints, notes);
        }
    }
    let is_json = spec.field("evaluation").field("mode").text() == "JSON";
    let object = if is_json || matched.is_empty() { Typed::unknown() } else { Typed::union(matched) };
    let misses_init =
        kind.contains("Validating") && !kind.contains("Image") && !fields::names_init_containers(spec.value);
    let mut walker = Walker::new(&object, misses_init, kind.contains("Validating") || kind.contains("Mutating"), notes);
    walker.body(spec);
}

/// Checks the `validate.cel` and `celPreconditions` of a classic rule.
pub(super) fn classic_rule(rule: &Site<'_>, object: &Typed, misses_init: bool, notes: &mut Notes<'_>) {
    let mut walker = Walker::new(object, misses_init, false, notes);
    walker.body(&rule.field("validate").field("cel"));
    walker.expressions(&rule.field("celPreconditions"), false);
}

pub(super) fn describe_regex(function: &str, cause: &str) -> (String, String) {
    let message = format!("the regular expression of `{function}` does not compile: {cause}");
    (message, "use Go's syntax, which has no lookaround and no backreferences".to_owned())
}

struct Walker<'a, 'n> {
    globals: Typed,
    names: Vec<Str>,
    variables: Vec<Typed>,
    misses_init: bool,
    /// Whether a cluster admits it with Kubernetes' compiler, which compiles constant regular expressions too.
    compiles_regexes: bool,
    notes: &'a mut Notes<'n>,
}

impl<'a, 'n> Walker<'a, 'n> {
    fn new(object: &Typed, misses_init: bool, compiles_regexes: bool, notes: &'a mut Notes<'n>) -> Self {
        let globals = fields::request(object).with_member("request", fields::request(object));
        Self { globals, names: Vec::new(), variables: Vec::new(), misses_init, compiles_regexes, notes }
    }

    fn body(&mut self, body: &Site<'_>) {
        for variable in body.field("variables").items() {
            unused::cel_variable(&variable, body, self.notes);
            let typed = self.expression(&variable.field("expression"), true);
            self.names.push(variable.field("name").text().into());
            self.variables.push(typed);
        }
        // `autogen` holds settings, and no expressions of the author's.
        for part in body.entries().filter(|part| !matches!(part.key, "variables" | "autogen")) {
            self.expressions(&part, matches!(part.key, "validations" | "expressions"));
        }
    }

    fn expressions(&mut self, site: &Site<'_>, judges: bool) {
        if EXPRESSION_KEYS.contains(&site.key) {
            self.expression(site, judges && site.key == "expression");
        }
        site.children().for_each(|child| self.expressions(&child, judges));
    }

    fn expression(&mut self, site: &Site<'_>, judges: bool) -> Typed {
        // Other names stay unknown, and loading reports those that are wrong.
        let globals = &[Global::Object, Global::OldObject, Global::Request];
        let environment = Environment { globals, variables: &self.names, is_strict: false };
        let Ok(program) = Program::compile(site.text(), &environment) else { return Typed::unknown() };
        let found = program.inspect(&self.globals, &self.variables);
        for Read { owner, name, span, seeks_one } in found.reads {
            if judges && !seeks_one {
                let mark = Mark::Text(site, span.clone());
                fields::check_containers(&owner, &name, mark, &mut self.misses_init, self.notes);
            }
            fields::check_exists(&owner, &name, Mark::Text(site, span), self.notes);
        }
        for (function, cause, span) in found.bad_regexes {
            let (message, help) = describe_regex(function, &cause);
            if self.compiles_regexes && matches!(function, "matches" | "find" | "findAll") {
                self.notes.refuse(Mark::Text(site, span), "invalid-regex", message, help);
            } else {
                self.notes.warn(Mark::Text(site, span), "failing-expression", message, help);
            }
        }
        found.result
    }
}
