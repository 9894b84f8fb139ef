//! Traces a false or failed expression to a field of the resource, by evaluating its parts again.

use std::cell::RefCell;
use std::ptr;

use super::cost::Budget;
use super::evaluate::{Binding, Evaluator, Origin, Scope, binding};
use super::operators::Operator;
use super::tree::{Fold, Kind, Loop, Node};
use super::{Activation, Error, Global, Program, Val};
use crate::value::{Path, Step, Value};

/// The most characters of an expression that a label quotes.
const MAX_QUOTED: usize = 80;

#[derive(Debug)]
pub(crate) struct Culprit {
    /// Its last step may name a field that is missing.
    pub(crate) path: Path,
    pub(crate) label: String,
}

impl Program {
    /// The field of `subject`, the value behind `object`, that made this program false or fail.
    pub(crate) fn blame(&self, activation: &dyn Activation, subject: &Value) -> Option<Culprit> {
        let _entered = self.enter().ok()?;
        let evaluator = Evaluator { activation, budget: Budget::full() };
        let culprit =
            Tracer { evaluator: &evaluator, subject, text: &self.text, causes: None }.culprit(&self.root, None, true);
        culprit.filter(|culprit| !culprit.path.steps().is_empty())
    }

    /// The innermost sub-expressions that made this program false or fail, each with the values of its operands.
    pub(crate) fn causes(&self, activation: &dyn Activation) -> Vec<String> {
        let (causes, entered) = (RefCell::default(), self.enter());
        let evaluator = Evaluator { activation, budget: Budget::full() };
        let tracer = Tracer { evaluator: &evaluator, subject: &Value::Null, text: &self.text, causes: Some(&causes) };
        entered.ok().and_then(|_entered| tracer.culprit(&self.root, None, true));
        causes.take()
    }

    /// This program's text with its `result`, on one line.
    pub(crate) fn describe(&self, result: &Result<Val, Error>) -> String {
        described(&self.text, result)
    }
}

fn described(text: &str, result: &Result<Val, Error>) -> String {
    let mut quoted = text.split_whitespace().take(MAX_QUOTED / 2 + 2).collect::<Vec<_>>().join(" ");
    if let Some((end, _)) = quoted.char_indices().nth(MAX_QUOTED) {
        quoted.replace_range(end.., "...");
    }
    match result.as_ref().map(|value| (value, value.to_value())) {
        Ok((Val::Optional(None), _)) => format!("`{quoted}` is absent"),
        Ok((_, Ok(value))) => format!("`{quoted}` is {}", value.to_json_within(2 * MAX_QUOTED)),
        Ok((value, Err(_))) => format!("`{quoted}` is a {}", value.type_name()),
        Err(error) => format!("`{quoted}` fails: {error}"),
    }
}

#[derive(Clone, Copy)]
struct Tracer<'a> {
    evaluator: &'a Evaluator<'a>,
    subject: &'a Value,
    /// The text of the program whose nodes are traced.
    text: &'a str,
    /// Set to collect every cause, whether or not a field has a part in it.
    causes: Option<&'a RefCell<Vec<String>>>,
}

impl Tracer<'_> {
    /// Why `node` is not `wanted`. `None` if it is, or if no field has a part in it.
    fn culprit(self, node: &Node, scope: Scope<'_>, wanted: bool) -> Option<Culprit> {
        self.culprit_of(node, &self.evaluator.truth(node, scope), scope, wanted)
    }

    /// As `culprit`, for a node whose `outcome` is known.
    fn culprit_of(self, node: &Node, outcome: &Result<bool, Error>, scope: Scope<'_>, wanted: bool) -> Option<Culprit> {
        if *outcome == Ok(wanted) || *outcome == Err(Error::CostLimit) {
            return None;
        }
        let inner = match &node.kind {
            Kind::Not(operand) => return self.culprit(operand, scope, !wanted),
            Kind::Logic { decisive, terms } => {
                let mut culprits = terms.iter().filter_map(|term| {
                    let own = Some(self.evaluator.truth(term, scope)).filter(|own| own.is_ok() == outcome.is_ok())?;
                    self.culprit_of(term, &own, scope, wanted)
                });
                // Where any term would have done, the deepest is the check itself and the others guard it.
                return if *decisive == wanted {
                    culprits.max_by_key(|culprit| culprit.path.steps().len())
                } else {
                    culprits.next()
                };
            }
            Kind::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                let Ok(taken) = self.evaluator.truth(condition, scope) else {
                    return self.culprit(condition, scope, true);
                };
                let culprit = self.culprit(if taken { then } else { otherwise }, scope, wanted);
                return culprit.or_else(|| self.culprit(condition, scope, !taken));
            }
            Kind::Binary(operator @ (Operator::Equal | Operator::NotEqual), operands) => match &**operands {
                [
                    operand @ Node { kind: Kind::Loop(_) | Kind::Logic { .. }, .. },
                    Node { kind: Kind::Constant(Val::Bool(flag)), .. },
                ] => self.culprit(operand, scope, *flag == (wanted == (*operator == Operator::Equal))),
                _ => None,
            },
            Kind::Loop(each) => self.offending_round(each, scope, wanted, outcome.is_ok()),
            _ => self.definition(node, scope, |tracer, node, scope| tracer.culprit(node, scope, wanted)),
        };
        inner.or_else(|| {
            let path = if self.note_cause(node, scope) { Path::root() } else { self.locate(node, scope)? };
            Some(Culprit { path, label: self.label(node, outcome) })
        })
    }

    /// Returns whether causes are being collected.
    fn note_cause(self, node: &Node, scope: Scope<'_>) -> bool {
        let Some(causes) = self.causes else { return false };
        let describe = |node: &Node| {
            described(self.text.get(node.span.clone()).unwrap_or_default(), &self.evaluator.value(node, scope))
        };
        let operands = match &node.kind {
            Kind::Loop(each) => vec![&each.range],
            other => other.operands(),
        };
        let values: Vec<_> =
            operands.into_iter().filter(|operand| !matches!(operand.kind, Kind::Constant(_))).map(describe).collect();
        let link = if values.is_empty() { "" } else { ", where " };
        causes.borrow_mut().push(format!("{}{link}{}", describe(node), values.join(" and ")));
        true
    }

    fn offending_round(self, each: &Loop, scope: Scope<'_>, wanted: bool, has_value: bool) -> Option<Culprit> {
        // If no item is as `exists` wants it, the fault lies with the list, where that is a field.
        let is_one_item = !has_value || each.fold == if wanted { Fold::All } else { Fold::Exists };
        if !is_one_item && (self.causes.is_some() || self.locate(&each.range, scope).is_some()) {
            return None;
        }
        self.find_round(each, scope, |scope| {
            let outcome = self.evaluator.truth(&each.body, scope);
            if outcome == Ok(wanted) || outcome.is_ok() != has_value {
                return None;
            }
            self.culprit_of(&each.body, &outcome, scope, wanted)
                .or_else(|| Some(Culprit { path: self.locate_local(scope)?, label: self.label(&each.body, &outcome) }))
        })
    }

    fn find_round<T>(self, each: &Loop, scope: Scope<'_>, work: impl Fn(Scope<'_>) -> Option<T>) -> Option<T> {
        let range = self.evaluator.value(&each.range, scope).ok()?;
        let mut rounds = each.rounds(&range).ok()?.take_while(|_| self.evaluator.budget.charge(1).is_ok());
        rounds.find_map(|round| each.within(&round, scope, &work))
    }

    /// Runs `work` on the expression that `node` stands for: that of a variable, a bound name or a `cel.bind`.
    fn definition<T>(
        self,
        node: &Node,
        scope: Scope<'_>,
        work: impl FnOnce(Tracer<'_>, &Node, Scope<'_>) -> Option<T>,
    ) -> Option<T> {
        match &node.kind {
            Kind::Variable(index) => {
                let program = self.evaluator.activation.variable_program(*index)?;
                let _entered = program.enter().ok()?;
                work(Tracer { text: &program.text, ..self }, &program.root, None)
            }
            Kind::Local(distance) => match binding(scope, *distance)? {
                Binding { origin: Origin::ValueOf(definition), outer, .. } => work(self, definition, *outer),
                _ => None,
            },
            Kind::Bind(operands) => {
                let [definition, body] = &**operands;
                let value = self.evaluator.value(definition, scope);
                work(
                    self,
                    body,
                    Some(&Binding { value: value.as_ref(), origin: Origin::ValueOf(definition), outer: scope }),
                )
            }
            _ => None,
        }
    }

    /// The field that `node` reads, or else the one that it has most to do with.
    fn locate(self, node: &Node, scope: Scope<'_>) -> Option<Path> {
        let value = match self.evaluator.value(node, scope) {
            Err(Error::CostLimit) => return None,
            value => value.ok(),
        };
        if let Some(path) = value.as_ref().and_then(|value| self.identify(value)) {
            return Some(path);
        }
        match &node.kind {
            Kind::Global(Global::Object) => Some(Path::root()),
            Kind::Local(distance) => self.locate_local(binding(scope, *distance)),
            Kind::Select(operand, fields) => {
                self.below(operand, scope, fields.iter().map(|field| (&field.name).into()))
            }
            Kind::Has(operand, name) => self.below(operand, scope, [name.into()]),
            Kind::Index { operands, .. } => {
                let [container, key] = &**operands;
                self.entry(container, key, scope)
            }
            Kind::Binary(Operator::In, operands) => {
                let [key, container] = &**operands;
                let is_map = self.evaluator.value(container, scope).is_ok_and(|value| value.as_map().is_some());
                let entry = if is_map { self.entry(container, key, scope) } else { None };
                entry.or_else(|| self.locate(key, scope)).or_else(|| self.locate(container, scope))
            }
            Kind::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                let branch =
                    self.evaluator.truth(condition, scope).ok().map(|taken| if taken { then } else { otherwise });
                branch.and_then(|branch| self.locate(branch, scope)).or_else(|| self.locate(condition, scope))
            }
            Kind::Loop(each) => {
                // A list of offenders is placed at its first.
                let first = value.as_ref().and_then(|list| list.as_list()?.get(0));
                let item = first.and_then(|first| self.locate_item(node, scope, &first));
                item.or_else(|| self.locate(&each.range, scope))
            }
            Kind::OptionalMap { operands, .. } => self.locate(operands.first()?, scope),
            Kind::Variable(_) | Kind::Bind(_) => {
                self.definition(node, scope, |tracer, node, scope| tracer.locate(node, scope))
            }
            other => other.operands().into_iter().find_map(|operand| self.locate(operand, scope)),
        }
    }

    fn locate_local(self, local: Scope<'_>) -> Option<Path> {
        let Binding { value, origin, outer } = local?;
        value.ok().and_then(|value| self.identify(value)).or_else(|| match *origin {
            Origin::ValueOf(definition) => self.locate(definition, *outer),
            Origin::ItemOf(range, scope) => self.locate_item(range, scope, value.ok()?),
        })
    }

    /// Where `item` came from, given that it is one of the items, keys or values of `range`.
    fn locate_item(self, range: &Node, scope: Scope<'_>, item: &Val) -> Option<Path> {
        let container = self.evaluator.value(range, scope).ok()?;
        if let Some(path) = self.identify(&container) {
            let node = self.subject.at(&path)?;
            let is_item = |value: &Value| Val::from(value) == *item;
            let entry = node.entries().iter().find(|(key, value)| item.as_str() == Some(key) || is_item(value));
            let index = node.items().iter().position(is_item);
            return Some(path.child(entry.map(|(key, _)| key.into()).or(index.map(Step::Index))?));
        }
        match &range.kind {
            Kind::Loop(each) if each.fold == Fold::List => self.find_round(each, scope, |scope| {
                let is_kept = each.filter.as_ref().is_none_or(|filter| self.evaluator.truth(filter, scope) == Ok(true));
                (is_kept && self.evaluator.value(&each.body, scope).ok()? == *item)
                    .then(|| self.locate(&each.body, scope))?
            }),
            Kind::Loop(each) => self.identify(item).or_else(|| self.locate_item(&each.range, scope, item)),
            Kind::List(items) => {
                let mut nodes = items.iter().map(|element| &element.value);
                self.locate(nodes.find(|node| self.evaluator.value(node, scope).as_ref() == Ok(item))?, scope)
            }
            Kind::Variable(_) | Kind::Bind(_) | Kind::Local(_) => {
                self.definition(range, scope, |tracer, node, scope| tracer.locate_item(node, scope, item))
            }
            other => other.operands().into_iter().find_map(|operand| self.locate_item(operand, scope, item)),
        }
    }

    fn entry(self, container: &Node, key: &Node, scope: Scope<'_>) -> Option<Path> {
        let step = match self.evaluator.value(key, scope) {
            Ok(Val::String(key)) => Some(Step::Key(key)),
            Ok(Val::Int(index)) => usize::try_from(index).ok().map(Step::Index),
            _ => None,
        };
        self.below(container, scope, step)
    }

    /// Follows `steps` down from `operand`, as far as the first that is missing.
    fn below(self, operand: &Node, scope: Scope<'_>, steps: impl IntoIterator<Item = Step>) -> Option<Path> {
        let mut path = self.locate(operand, scope)?;
        let mut node = self.subject.at(&path);
        // An operand that was only worked out from a field has other fields than that.
        let value = self.evaluator.value(operand, scope);
        if value.is_ok_and(|value| node.is_some_and(|node| Val::from(node) == *content(&value))) {
            for step in steps {
                node = match (&step, node) {
                    (Step::Key(key), Some(Value::Map(map))) => map.get(key),
                    (Step::Index(index), Some(Value::List(items))) => items.get(*index),
                    _ => break,
                };
                path.push(step);
            }
        }
        Some(path)
    }

    /// The place of a list or map that is a node of the subject. Empty ones have no identity.
    fn identify(self, value: &Val) -> Option<Path> {
        let mut steps = Vec::new();
        let is_found = match content(value) {
            Val::JsonMap(map) if !map.is_empty() => {
                self.search(self.subject, &|node| ptr::eq(node.entries(), map.entries()), &mut steps)
            }
            Val::JsonList(items) if !items.is_empty() => {
                self.search(self.subject, &|node| ptr::eq(node.items(), items.as_slice()), &mut steps)
            }
            _ => false,
        };
        is_found.then(|| steps.into_iter().rev().collect())
    }

    /// Adds the steps to what it finds, the last one first.
    fn search(self, node: &Value, is_wanted: &dyn Fn(&Value) -> bool, steps: &mut Vec<Step>) -> bool {
        if is_wanted(node) {
            return true;
        }
        if self.evaluator.budget.charge(node.entries().len() + node.items().len()).is_err() {
            return false;
        }
        let mut holds =
            |child| matches!(child, &Value::Map(_) | &Value::List(_)) && self.search(child, is_wanted, steps);
        let entry = node.entries().iter().find(|(_, child)| holds(child)).map(|(key, _)| Step::from(key));
        let step = entry.or_else(|| node.items().iter().position(holds).map(Step::Index));
        step.map(|step| steps.push(step)).is_some()
    }

    fn label(self, node: &Node, outcome: &Result<bool, Error>) -> String {
        described(self.text.get(node.span.clone()).unwrap_or_default(), &outcome.clone().map(Val::Bool))
    }
}

fn content(value: &Val) -> &Val {
    if let Val::Optional(Some(inner)) = value { inner } else { value }
}
