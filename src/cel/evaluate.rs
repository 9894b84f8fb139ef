//! Walks the compiled tree.

use std::borrow::Cow;

use ecow::EcoVec;

use super::cost::Budget;
use super::function::Call;
use super::operators::{self, lookup, missing};
use super::tree::{Element, Invocation, Kind, Node, Selection};
use super::val::Object;
use super::{Activation, Error, Val, protobuf};

/// The names that macros have bound, innermost first. They live on the stack.
pub(super) type Scope<'a> = Option<&'a Binding<'a>>;

pub(super) struct Binding<'a> {
    /// The error of a `cel.bind` counts only if the name is used.
    pub(super) value: Result<&'a Val, &'a Error>,
    pub(super) origin: Origin<'a>,
    pub(super) outer: Scope<'a>,
}

/// Where a bound value is from, so that a failure can be traced to it.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    ValueOf(&'a Node),
    /// The range of a loop, and the scope of that loop.
    ItemOf(&'a Node, Scope<'a>),
}

pub(super) fn binding(scope: Scope<'_>, distance: usize) -> Scope<'_> {
    std::iter::successors(scope, |binding| binding.outer).nth(distance)
}

pub(super) struct Evaluator<'a> {
    pub(super) activation: &'a dyn Activation,
    pub(super) budget: Budget,
}

impl Evaluator<'_> {
    pub(super) fn value(&self, node: &Node, scope: Scope<'_>) -> Result<Val, Error> {
        self.budget.charge(1)?;
        match &node.kind {
            Kind::Constant(_) | Kind::Local(_) => self.borrowed(node, scope).map(Cow::into_owned),
            Kind::Fail(error, _) => Err(Error::clone(error)),
            Kind::Global(name) => Ok(self.activation.global(*name)),
            Kind::Variable(index) => self.activation.variable(*index),
            Kind::Variables(names) => {
                let entry =
                    |(index, name): (usize, _)| Ok((Val::String(name), self.stored(self.activation.variable(index)?)?));
                names.iter().cloned().enumerate().map(entry).collect::<Result<_, _>>().map(Val::Map)
            }
            Kind::Select(operand, fields) => self.select(&*self.borrowed(operand, scope)?, fields, false),
            Kind::Has(operand, name) => {
                let found = self.index(&*self.borrowed(operand, scope)?, &Val::String(name.clone()), true)?;
                Ok(Val::Bool(found.is_some()))
            }
            Kind::Index { operands, is_optional } => self.subscript(operands, *is_optional, scope),
            Kind::Not(operand) => self.truth(operand, scope).map(|truth| Val::Bool(!truth)),
            Kind::Negate(operand) => operators::negate(&self.value(operand, scope)?),
            Kind::Binary(operator, operands) => {
                let [left, right] = &**operands;
                operator.apply(&*self.borrowed(left, scope)?, &*self.borrowed(right, scope)?, &self.budget)
            }
            Kind::Logic { decisive, terms } => decide(*decisive, terms.iter().map(|term| self.truth(term, scope))),
            Kind::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                self.value(if self.truth(condition, scope)? { then } else { otherwise }, scope)
            }
            Kind::List(items) => items.iter().filter_map(|item| self.element(item, scope).transpose()).collect(),
            Kind::Object(name, entries) if let Some(message) = protobuf::named(name) => {
                message.build(&Val::Map(self.map(entries, scope)?))
            }
            Kind::Map(entries) => self.map(entries, scope).map(Val::Map),
            Kind::Object(name, entries) => {
                self.map(entries, scope).map(|fields| Val::Object(Object { name: (**name).clone(), fields }.into()))
            }
            Kind::Call(invocation) => self.call(invocation, scope),
            Kind::Loop(each) => self.fold(each, scope),
            Kind::Bind(operands) => {
                let [definition, body] = &**operands;
                let value = self.value(definition, scope);
                self.value(
                    body,
                    Some(&Binding { value: value.as_ref(), origin: Origin::ValueOf(definition), outer: scope }),
                )
            }
            Kind::OptionalMap { operands, is_flat } => self.map_optional(operands, *is_flat, scope),
            Kind::Fallback { operands, unwraps } => {
                let [first, second] = &**operands;
                match self.value(first, scope)? {
                    Val::Optional(None) => self.value(second, scope),
                    Val::Optional(Some(value)) if *unwraps => Ok(std::sync::Arc::unwrap_or_clone(value)),
                    // Upstream quirk: `orValue` passes on a receiver that is no optional.
                    value if *unwraps || matches!(value, Val::Optional(_)) => Ok(value),
                    _ => Err(Error::NoOverload),
                }
            }
        }
    }

    /// Spares constants a clone, whose reference count all threads would contend for.
    pub(super) fn borrowed<'v>(&self, node: &'v Node, scope: Scope<'v>) -> Result<Cow<'v, Val>, Error> {
        match &node.kind {
            Kind::Constant(value) => Ok(Cow::Borrowed(value)),
            Kind::Local(distance) => {
                binding(scope, *distance).ok_or(Error::NoOverload)?.value.map(Cow::Borrowed).map_err(Error::clone)
            }
            _ => self.value(node, scope).map(Cow::Owned),
        }
    }

    pub(super) fn truth(&self, node: &Node, scope: Scope<'_>) -> Result<bool, Error> {
        if let Val::Bool(truth) = self.value(node, scope)? { Ok(truth) } else { Err(Error::NoOverload) }
    }

    pub(super) fn stored(&self, value: Val) -> Result<Val, Error> {
        self.budget.charge_storing(&value).map(|()| value)
    }

    /// From the first `?` or optional value on, a missing field gives an empty optional.
    fn select(&self, operand: &Val, mut fields: &[Selection], mut is_optional: bool) -> Result<Val, Error> {
        let mut current = Cow::Borrowed(operand);
        while let [field, rest @ ..] = fields {
            is_optional |= field.is_optional || matches!(*current, Val::Optional(_));
            fields = rest;
            let mut name = &field.name;
            let found = if let Val::JsonMap(map) = &*current {
                self.budget.charge_lookup(map.len())?;
                let mut node = map.get(name);
                while let (Some(map), [field, rest @ ..]) = (node.and_then(|node| node.as_map()), fields) {
                    self.budget.charge_lookup(map.len())?;
                    is_optional |= field.is_optional;
                    (node, name, fields) = (map.get(&field.name), &field.name, rest);
                }
                node.map(Val::from)
            } else {
                self.index(&current, &Val::String(name.clone()), true)?
            };
            match found {
                Some(value) => current = Cow::Owned(value),
                None if is_optional => return Ok(Val::Optional(None)),
                None => return Err(Error::NoSuchKey(name.clone())),
            }
        }
        let value = current.into_owned();
        Ok(if is_optional { Val::optional(Some(value)) } else { value })
    }

    fn index(&self, container: &Val, key: &Val, may_lack: bool) -> Result<Option<Val>, Error> {
        match container {
            Val::Optional(None) => Ok(None),
            Val::Optional(Some(inner)) => lookup(inner, key, &self.budget),
            _ => match lookup(container, key, &self.budget)? {
                None if !may_lack => Err(missing(container, key)),
                found => Ok(found),
            },
        }
    }

    fn subscript(&self, [container, key]: &[Node; 2], is_optional: bool, scope: Scope<'_>) -> Result<Val, Error> {
        let container = self.borrowed(container, scope)?;
        if matches!(*container, Val::Optional(None)) {
            return Ok(Val::Optional(None));
        }
        let is_optional = is_optional || matches!(*container, Val::Optional(_));
        let key = self.borrowed(key, scope)?;
        if !key.is_plain_key() && !matches!(*key, Val::Double(_)) {
            return Err(Error::failed(format_args!("invalid qualifier type: {}", key.type_name())));
        }
        let found = self.index(&container, &key, is_optional)?;
        Ok(if is_optional { Val::optional(found) } else { found.unwrap_or_default() })
    }

    fn element(&self, element: &Element, scope: Scope<'_>) -> Result<Option<Val>, Error> {
        match self.stored(self.value(&element.value, scope)?)? {
            value if !element.is_optional => Ok(Some(value)),
            Val::Optional(value) => Ok(value.map(std::sync::Arc::unwrap_or_clone)),
            other => Err(Error::failed(format_args!(
                "cannot initialize optional entry from non-optional value of type {}",
                other.type_name()
            ))),
        }
    }

    fn map(&self, entries: &[(Node, Element)], scope: Scope<'_>) -> Result<EcoVec<(Val, Val)>, Error> {
        let mut map: EcoVec<(Val, Val)> = EcoVec::with_capacity(entries.len());
        for (key, element) in entries {
            let key = self.stored(self.value(key, scope)?)?;
            self.budget.charge_lookup(map.len())?;
            // Upstream quirk: the last of a repeated key wins, where the specification has an error.
            map.retain(|(known, _)| *known != key || known.type_name() != key.type_name());
            map.extend(self.element(element, scope)?.map(|value| (key, value)));
        }
        Ok(map)
    }

    fn call(&self, invocation: &Invocation, scope: Scope<'_>) -> Result<Val, Error> {
        let value = |node| self.value(node, scope);
        match invocation.arguments.as_slice() {
            [only] => self.dispatch(invocation, &[value(only)?]),
            [first, second] => self.dispatch(invocation, &[value(first)?, value(second)?]),
            [first, second, third] => self.dispatch(invocation, &[value(first)?, value(second)?, value(third)?]),
            all => self.dispatch(invocation, &all.iter().map(value).collect::<Result<Vec<_>, _>>()?),
        }
    }

    fn dispatch(&self, invocation: &Invocation, arguments: &[Val]) -> Result<Val, Error> {
        arguments.iter().try_for_each(|argument| self.budget.charge_text(argument))?;
        let call = Call { host: self.activation.host(), budget: &self.budget, ready_regex: invocation.regex.as_ref() };
        for function in &invocation.functions {
            let body = function.specified.filter(|_| invocation.is_specified).unwrap_or(function.body);
            let result = body(arguments, &call);
            #[cfg(test)]
            super::registry::tests::note_call(function, invocation.name, &result);
            match result {
                Err(Error::NoOverload) => {}
                Ok(wrapped @ Val::Optional(_)) => return self.stored(wrapped),
                result => return result,
            }
        }
        let types: Vec<_> = arguments.iter().map(Val::type_name).collect();
        Err(Error::failed(format_args!("no such overload: {}({})", invocation.name, types.join(", "))))
    }

    fn map_optional(&self, [operand, body]: &[Node; 2], is_flat: bool, scope: Scope<'_>) -> Result<Val, Error> {
        let Val::Optional(content) = self.value(operand, scope)? else { return Err(Error::NoOverload) };
        let Some(content) = content else { return Ok(Val::Optional(None)) };
        let value =
            self.value(body, Some(&Binding { value: Ok(&content), origin: Origin::ValueOf(operand), outer: scope }))?;
        if is_flat { Ok(value) } else { self.stored(Val::optional(Some(value))) }
    }
}

/// A term that is `decisive` settles the result, and absorbs the errors of the others.
pub(super) fn decide(decisive: bool, terms: impl Iterator<Item = Result<bool, Error>>) -> Result<Val, Error> {
    let mut failure = None;
    for term in terms {
        match term {
            Ok(truth) if truth == decisive => return Ok(Val::Bool(decisive)),
            Ok(_) => {}
            Err(Error::CostLimit) => return Err(Error::CostLimit),
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.map_or(Ok(Val::Bool(!decisive)), Err)
}
