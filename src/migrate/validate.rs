//! Turns a validate rule into the `validations` of a ValidatingPolicy.

use super::draft::{Draft, Part};
use super::operand::Kind;
use super::query::is_dyn;
use super::scope::Scope;
use super::term::Term;
use super::{Converted, Refusal, conditions, context, pattern, template};
use crate::cel::{Expr, Form};
use crate::policy::model::{CelKind, Check, Conditions, Node, Rule, Sited, ValidationLoop};
use crate::policy::variables;
use crate::value::{Path, Value};

pub(super) fn draft(rule: &Node<Rule>, scope: &Scope<'_>) -> Converted<Draft> {
    if let Check::PodSecurity(standard) = rule.validate.check() {
        return super::pod_security::draft(standard, rule, scope);
    }
    let mut validations = Validator { rule, element: None, nesting: 0 }.check(rule.validate.check(), scope)?;
    if validations.is_empty() {
        validations.push(Validation { holds: true.into(), message: Expr::text("") });
    }
    let fields = vec![("validations", Part::List(validations.into_iter().map(Validation::into_part).collect()))];
    Ok(Draft { kind: CelKind::Validating, fields })
}

struct Validation {
    holds: Expr,
    /// It is evaluated only where `holds` is false.
    message: Expr,
}

impl Validation {
    fn into_part(self) -> Part {
        let message = match self.message.literal() {
            Some(text) => ("message", Part::Data(one_line(text.text()).trim().into())),
            None => ("messageExpression", Part::Cel(self.message)),
        };
        Part::Map(vec![("expression", Part::Cel(self.holds)), message])
    }
}

/// A validation's message may hold no line break.
fn one_line(text: &str) -> String {
    text.replace("\r\n", " ").replace(['\r', '\n'], " ")
}

#[derive(Clone, Copy)]
struct Validator<'a> {
    rule: &'a Rule,
    /// What patterns apply to in place of the resource.
    element: Option<&'a Term>,
    nesting: usize,
}

impl Validator<'_> {
    fn check(self, check: Check<'_>, scope: &Scope<'_>) -> Converted<Vec<Validation>> {
        let subject = self.element.cloned().unwrap_or_else(|| scope.object());
        let holds = match check {
            Check::Deny(conditions) => return Ok(vec![self.deny(conditions, scope)?]),
            Check::ForEach(loops) => {
                return loops.iter().map(|each| self.for_each(each, scope).map_err(|own| own.at(each))).collect();
            }
            Check::Pattern(written) => {
                pattern::judge(written, &Path::root(), &subject, scope).map_err(|own| own.at(written))?.is_tolerated
            }
            Check::AnyPattern(patterns) => {
                let outcomes = patterns.iter().enumerate().map(|(index, own)| {
                    let at = Path::root().child(index);
                    pattern::judge(patterns.written(), &at, &subject, scope).map_err(|refusal| refusal.at(own))
                });
                any_pattern(&outcomes.collect::<Converted<Vec<_>>>()?)
            }
            Check::Signature => return Err(Refusal::new("no CEL policy verifies the signature of a manifest")),
            Check::Cel(_) | Check::PodSecurity(_) => return Err(Refusal::new("this check cannot stand here")),
        };
        // Under DELETE there is no object, and nothing to say about it.
        let is_exempt = match scope.sees_deletes && self.element.is_none() {
            true => Expr::name("request").field("operation").infix("==", &Expr::text("DELETE")),
            false => false.into(),
        };
        Ok(vec![Validation { holds: Expr::any(&[is_exempt, holds]), message: self.message(&[], scope)? }])
    }

    fn deny(self, conditions: &Node<Conditions>, scope: &Scope<'_>) -> Converted<Validation> {
        let holds = conditions::translate(conditions, scope)?.not();
        let required: Vec<&str> = conditions::required(conditions).iter().map(|own| &*own.message).collect();
        // The first of `any` that holds adds its message.
        let mut message = None;
        for condition in conditions.any.iter().rev() {
            let own = self.message(&[&[&*condition.message], required.as_slice()].concat(), scope)?;
            let is_chosen = conditions::translate_one(condition, scope)?;
            message = Some(message.map_or_else(|| own.clone(), |later| is_chosen.choose(&own, &later)));
        }
        Ok(Validation { holds, message: message.map_or_else(|| self.message(&required, scope), Ok)? })
    }

    fn for_each(self, each: &Node<ValidationLoop>, scope: &Scope<'_>) -> Converted<Validation> {
        let needs_index =
            each.written().to_json().contains("elementIndex") || self.rule.validate.message.contains("elementIndex");
        let elements = context::elements(&each.list, self.nesting, needs_index, scope)?;
        let inner = context::enter(&each.gate.context, &elements.scope)?;
        let may_be_map = Kind::all_of(elements.element.shape()).contains(&Kind::Map);
        let element = if each.element_scope.unwrap_or(may_be_map) { Some(&elements.element) } else { self.element };
        let checks = Validator { element, nesting: self.nesting + 1, ..self }.check(each.checks.check(), &inner)?;

        let applies = conditions::translate_for_element(&each.gate.preconditions, &inner)?;
        let holds =
            Expr::any(&[applies.not(), Expr::all(&checks.iter().map(|own| own.holds.clone()).collect::<Vec<_>>())]);
        let last = checks.last().map_or_else(|| Expr::text(""), |own| own.message.clone());
        let message = checks.iter().rfold(last, |later, own| own.holds.not().choose(&own.message, &later));

        let list = &elements.list.expr;
        let locals: Vec<_> = elements.index.iter().chain([&elements.element]).map(|own| own.expr.clone()).collect();
        let over = |name, rest: &[Expr]| list.method(name, &[&locals, rest].concat());
        let message = match message.holds(&|part| locals.contains(part)) {
            true => {
                let messages = over(if locals.len() == 1 { "map" } else { "transformList" }, &[holds.not(), message]);
                Form::Index(messages, 0.into(), false).into()
            }
            false => message,
        };
        Ok(Validation { holds: if holds.as_bool() == Some(true) { holds } else { over("all", &[holds]) }, message })
    }

    /// The rule's message, followed by those of conditions.
    fn message(self, others: &[&str], scope: &Scope<'_>) -> Converted<Expr> {
        let own = &self.rule.validate.message;
        let parts: Vec<_> =
            [&**own].into_iter().chain(others.iter().copied()).filter(|part| !part.is_empty()).collect();
        if parts.is_empty() {
            return Ok(Expr::text(&format!("validation error: rule {} failed", self.rule.name)));
        }
        message(&parts.join("; "), scope).map_err(|refusal| refusal.at(own))
    }
}

/// It fails if no pattern passes and one fails.
fn any_pattern(outcomes: &[pattern::Outcome]) -> Expr {
    let passes = Expr::any(&outcomes.iter().map(|own| own.passes.clone()).collect::<Vec<_>>());
    if outcomes.iter().any(|own| own.passes == own.is_tolerated) {
        return passes;
    }
    Expr::any(&[passes, Expr::all(&outcomes.iter().map(|own| own.is_tolerated.clone()).collect::<Vec<_>>())])
}

/// `text` as a string that always has a value. A variable that has none is left empty.
pub(super) fn message(text: &str, scope: &Scope<'_>) -> Converted<Expr> {
    let text = one_line(text.trim());
    let literal = |piece: Option<&str>| Expr::text(&piece.unwrap_or_default().replace("\\{{", "{{"));
    let (mut parts, mut done) = (Vec::new(), 0);
    for span in variables::outermost(&text) {
        parts.push(literal(text.get(done..span.start)));
        done = span.end;
        parts.push(variable_text(text.get(span).unwrap_or_default(), scope)?);
    }
    parts.push(literal(text.get(done..)));
    let mut parts = parts.into_iter().filter(|part| *part != Expr::text(""));
    let first = parts.next().unwrap_or_else(|| Expr::text(""));
    // A `dyn` is no message, but a string plus a `dyn` is one.
    let is_typed = first.literal().is_some() || parts.clone().next().is_some();
    let first = if is_typed { first } else { Expr::call("string", &[first]) };
    Ok(parts.fold(first, |joined, part| match (joined.literal(), part.literal()) {
        (Some(left), Some(right)) => Expr::text(&[left.text(), right.text()].concat()),
        _ => joined.infix("+", &part),
    }))
}

fn variable_text(variable: &str, scope: &Scope<'_>) -> Converted<Expr> {
    let (answer, empty) = (template::answer(&Value::from(variable), scope)?, Expr::text(""));
    let term = answer.term.plain()?;
    let text = match Kind::all_of(term.shape()) {
        [Kind::Text] => term.or(&empty),
        // `json.marshal` would tie the whole policy to a newer Kyverno.
        kinds if term.as_constant().is_none() && (kinds.contains(&Kind::List) || kinds.contains(&Kind::Map)) => {
            let value = term.present().expr;
            // The checker lets `format` take no struct.
            let value = if is_dyn(&value) { value } else { Expr::call("dyn", &[value]) };
            term.is_present().choose(&Expr::text("%s").method("format", &[Expr::list(&[value])]), &empty)
        }
        _ => term.is_present().choose(&template::to_text(&term.present())?, &empty),
    };
    Ok(answer.needs.choose(&text, &empty))
}
