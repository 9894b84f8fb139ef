//! Fills the variables of a template.

use std::borrow::Cow;
use std::fmt::Write;

use super::scope::Scope;
use crate::engine::error::RuleError;
use crate::engine::request::Operation;
use crate::plan::classic::{Part, Query, Staged, Template, Text, Variable, holds_text};
use crate::value::{JsonStyle, Map, Path, Step, Value};

/// A variable's value may hold variables, so a resource can make a template grow without end.
const MAX_ROUNDS: usize = 16;
const MAX_NESTED_VARIABLES: usize = 10_000;
const MAX_TEXT_BYTES: usize = 8 << 20;

pub(super) fn render<'t>(template: &'t Template, scope: Scope<'_>) -> Result<Cow<'t, Value>, RuleError> {
    match template.constant() {
        Some(value) => Ok(Cow::Borrowed(value)),
        None => Filler { scope, nested: 0 }.fill(template, 0).map(Cow::Owned),
    }
}

/// Runs `run` on the pattern, patch or query, which is built first if it has variables.
pub(super) fn with_staged<T, R>(
    staged: &Staged<T>,
    scope: Scope<'_>,
    run: impl FnOnce(&T) -> R,
) -> Result<R, RuleError> {
    match staged {
        Staged::Ready(ready) => Ok(run(ready)),
        Staged::Deferred(template, build) => Ok(run(&build(&*render(template, scope)?))),
    }
}

/// Most texts are too short for a substring search to pay.
fn has_braces(text: &str) -> bool {
    text.as_bytes().array_windows().any(|pair| pair == b"{{")
}

struct Filler<'a> {
    scope: Scope<'a>,
    /// How many variables have come out of other variables' values.
    nested: usize,
}

impl Filler<'_> {
    fn fill(&mut self, template: &Template, round: usize) -> Result<Value, RuleError> {
        match template {
            Template::Constant(value) => Ok(value.clone()),
            Template::Broken(cause) => Err(cause.as_str().into()),
            Template::Text(text) => self.fill_text(text, round),
            Template::List(items) => items.iter().map(|item| self.fill(item, round)).collect(),
            Template::Map(entries) => {
                let filled = entries.iter().map(|(key, item)| match self.fill(key, round)? {
                    Value::String(key) => Ok((key, self.fill(item, round)?)),
                    other => {
                        Err(format!("expected string after substituting variables in key, found {}", other.type_name())
                            .into())
                    }
                });
                filled.collect::<Result<Map, RuleError>>().map(Value::Map)
            }
        }
    }

    fn fill_text(&mut self, text: &Text, round: usize) -> Result<Value, RuleError> {
        if let [Part::Variable(variable)] = text.parts.as_slice() {
            let value = self.resolve(variable, &text.at, round)?;
            // Upstream quirk: the strings inside a list or a map are substituted again, a lone string is not.
            if value.as_str().is_none() && holds_text(&value, &has_braces) {
                return self.fill(&Template::compile_data(&value, &text.at), round + 1);
            }
            return Ok(value);
        }
        let mut filled = String::with_capacity(128);
        let mut ends_shallow = false;
        for part in &text.parts {
            match part {
                Part::Literal(literal) => filled.push_str(literal),
                Part::Variable(variable) => {
                    ends_shallow = variable.is_shallow;
                    match self.resolve(variable, &text.at, round)? {
                        Value::String(value) if variable.is_shallow => filled.push_str(&value.replace("{{", "\\{{")),
                        Value::String(value) => filled.push_str(&value),
                        value => value.write_json(JsonStyle::Go, &mut filled),
                    }
                }
            }
            if filled.len() > MAX_TEXT_BYTES {
                return Err(format!(
                    "the text at path {} grows past the limit of {MAX_TEXT_BYTES} bytes",
                    text.at.pointer()
                )
                .into());
            }
        }
        if !has_braces(&filled) {
            return Ok(filled.into());
        }
        match Text::compile(&filled, &text.at).filter(|_| !ends_shallow) {
            Some(outer) => self.fill_text(&outer, round + 1),
            None => Ok(filled.replace("\\{{", "{{").into()),
        }
    }

    fn resolve(&mut self, variable: &Variable, at: &Path, round: usize) -> Result<Value, RuleError> {
        self.nested += usize::from(round > 0);
        let is_delete = self.scope.request.operation == Operation::Delete;
        let result = if round > MAX_ROUNDS || self.nested > MAX_NESTED_VARIABLES {
            Err(format!("variables nest past the limit of {MAX_ROUNDS} levels or {MAX_NESTED_VARIABLES} variables")
                .into())
        } else if variable.query.text == "@" {
            self.scope.query(&self.current_field(at, is_delete))
        } else {
            self.scope.query(if is_delete { variable.query_on_delete() } else { &variable.query })
        };
        result.map_err(|cause| {
            cause.within(format_args!("failed to resolve {} at path {}", variable.query.text, at.pointer()))
        })
    }

    /// `{{ @ }}` is the resource's value at the place where the variable stands in the patch.
    fn current_field(&self, at: &Path, is_delete: bool) -> Query {
        let mut query = String::from(match (self.scope.binding("target"), is_delete) {
            (Some(_), _) => "target",
            (None, true) => "request.oldObject",
            (None, false) => "request.object",
        });
        // Upstream quirk: two steps are dropped, which is right only under `mutate.patchStrategicMerge`.
        for step in at.steps().iter().skip(2) {
            _ = match step {
                Step::Key(key) => write!(query, ".{}", Value::from(key.clone()).to_json()),
                Step::Index(index) => write!(query, "[{index}]"),
            };
        }
        Query::compile(&query)
    }
}
