//! Hides the variables of a pattern behind marks, so that their queries are not read as operators and wildcards.

use crate::migrate::operand::{Kind, Operand};
use crate::migrate::scope::Scope;
use crate::migrate::{Converted, Refusal, template};
use crate::policy::{references, variables};
use crate::value::{Map, Path, Value};

/// It stands on both sides of a variable's number.
const MARK: char = '\u{e000}';

/// The variables as they are written.
#[derive(Default)]
pub(super) struct Masks(Vec<String>);

pub(super) fn is_masked(text: &str) -> bool {
    text.contains(MARK)
}

impl Masks {
    /// The part of `document` at `at`, with its references resolved and its variables filled in or masked.
    pub(super) fn cover(&mut self, document: &Value, at: &Path, scope: &Scope<'_>) -> Converted<Value> {
        match document.at(at).unwrap_or(&Value::Null) {
            Value::String(text) => self.cover_text(text, document, at, scope),
            Value::List(items) => (0..items.len()).map(|index| self.cover(document, &at.child(index), scope)).collect(),
            Value::Map(map) => {
                let entries = map.keys().map(|key| {
                    let name = self.cover_text(key, document, at, scope)?;
                    Ok((name.text().into(), self.cover(document, &at.child(key), scope)?))
                });
                entries.collect::<Converted<Map>>().map(Value::Map)
            }
            other => Ok(other.clone()),
        }
    }

    fn cover_text(&mut self, text: &str, document: &Value, at: &Path, scope: &Scope<'_>) -> Converted<Value> {
        let text = references::resolve(text, at, document)
            .map_err(|cause| Refusal::new(format!("a reference in the pattern leads nowhere: {cause}")))?;
        if is_masked(&text) {
            return Err(Refusal::new("the pattern holds the private character U+E000"));
        }
        let (mut covered, mut done) = (String::new(), 0);
        for span in variables::outermost(&text) {
            let variable = text.get(span.clone()).unwrap_or_default();
            let operand = Operand::new(template::translate(&variable.into(), scope)?, scope);
            covered.push_str(text.get(done..span.start).unwrap_or_default());
            match operand.constant() {
                Some(value) if span.len() == text.len() => return Ok(value.clone()),
                Some(value) => covered.push_str(&value.to_text()),
                None if operand.is_name || is_amount(&operand) => {
                    covered.push_str(&format!("{MARK}{}{MARK}", self.0.len()));
                    self.0.push(variable.to_owned());
                }
                None => {
                    let reason = "may bring operators into the pattern, which CEL cannot interpret";
                    return Err(Refusal::new(format!("the value of `{variable}` {reason}")));
                }
            }
            done = span.end;
        }
        covered.push_str(text.get(done..).unwrap_or_default());
        Ok(covered.replace("\\{{", "{{").into())
    }

    /// The value of a text that may hold masks.
    pub(super) fn uncover(&self, text: &str, scope: &Scope<'_>) -> Converted<Operand> {
        if !is_masked(text) {
            return Ok(Operand::of(&text.into()));
        }
        let pieces = text.split(MARK).enumerate().map(|(place, piece)| {
            let variable = piece.parse().ok().and_then(|number: usize| self.0.get(number)).filter(|_| place % 2 == 1);
            variable.cloned().unwrap_or_else(|| piece.replace("{{", "\\{{").replace("$(", "\\$("))
        });
        let term = template::translate(&pieces.collect::<String>().into(), scope)?;
        Ok(Operand { term, is_name: !crate::kube::wildcard::has_wildcard(text) })
    }
}

fn is_amount(operand: &Operand) -> bool {
    operand.kinds().iter().all(|kind| kind.is_number() || *kind == Kind::Boolean)
        || matches!(operand.term.shape(), crate::schema::Shape::Quantity | crate::schema::Shape::IntOrString)
}
