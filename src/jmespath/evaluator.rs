//! Walks the tree over a value. Results borrow from the input or the expression wherever they can.

use std::borrow::Cow;
use std::cell::Cell;

use super::ast::{Call, Comparator, Node};
use super::{Error, Root, go_values};
use crate::value::{List, MAX_DEPTH, Map, Str, Value};

/// About how many bytes one evaluation may build. Values share nodes, so `[@,@] | [@,@] | ...` is cheap to build
/// but endless to print: each result is charged at its unshared size.
pub(crate) const BUDGET: usize = 128 << 20;
pub(crate) const NODE_COST: usize = 32;

const NULL: Cow<'_, Value> = Cow::Owned(Value::Null);

type Evaluated<'a> = Result<Cow<'a, Value>, Error>;

/// What `@` stands for.
#[derive(Clone, Copy)]
pub(super) enum Current<'a> {
    /// The root's variables, which load only when named.
    Variables,
    Value(&'a Value),
}

/// Where a chain of fields, such as `request.object.spec`, ends.
enum Reached<'a> {
    Value(&'a Value),
    MissingKey(&'a Str),
    /// It is no such chain, or its variable cannot be loaded.
    Unknown,
}

pub(super) struct Evaluator<'r> {
    pub(super) root: &'r dyn Root,
    budget: Cell<usize>,
    /// Set with an error that no operator may swallow.
    aborted: Cell<bool>,
    /// Set by a function that gives one of the stand-ins of `go_values`.
    pub(super) has_go_values: Cell<bool>,
}

impl<'r> Evaluator<'r> {
    pub(super) fn new(root: &'r dyn Root) -> Self {
        Self { root, budget: Cell::new(BUDGET), aborted: Cell::new(false), has_go_values: Cell::new(false) }
    }

    /// The value of a whole expression.
    pub(super) fn run(&self, node: &Node, current: Current<'_>) -> Result<Value, Error> {
        Ok(self.settled(self.evaluate(node, current)?).into_owned())
    }

    /// The value without stand-ins.
    pub(super) fn settled<'a>(&self, value: Cow<'a, Value>) -> Cow<'a, Value> {
        if self.has_go_values.get() { Cow::Owned(go_values::settled(&value)) } else { value }
    }

    fn evaluate<'a>(&'a self, node: &'a Node, current: Current<'a>) -> Evaluated<'a> {
        match node {
            Node::Current | Node::Identity => Ok(match current {
                Current::Variables => Cow::Owned(self.root.whole()),
                Current::Value(value) => Cow::Borrowed(value),
            }),
            Node::Literal(value) => Ok(Cow::Borrowed(value)),
            Node::Field(key) => self.field(key, current),
            Node::Index(index) => Ok(element(current.list().unwrap_or_default(), *index).map_or(NULL, Cow::Borrowed)),
            Node::Slice(parts) => current.list().map_or(Ok(NULL), |items| slice(items, parts).map(Cow::Owned)),
            Node::Child(left, right) => match self.reach(node, current) {
                Reached::Value(value) => Ok(Cow::Borrowed(value)),
                Reached::MissingKey(key) => Err(Error::NotFound(key.clone())),
                Reached::Unknown => self.chain(left, right, current),
            },
            Node::Pipe(left, right) => missing_as_null(self.chain_leniently(left, right, current)),
            Node::Or(left, right) => self
                .or_null(left, current)
                .and_then(|left| if is_true(&left) { Ok(left) } else { self.or_null(right, current) }),
            Node::And(left, right) => self
                .or_null(left, current)
                .and_then(|left| if is_true(&left) { self.evaluate(right, current) } else { Ok(left) }),
            Node::Not(operand) => self.or_null(operand, current).map(|value| Cow::Owned((!is_true(&value)).into())),
            Node::Compare(how, left, right) => self.compare(*how, left, right, current).map(Cow::Owned),
            Node::Flatten(list) => self.null_on_failure(list, current).map(flatten),
            Node::Project { list, filter, each } => self.project(list, filter.as_deref(), each, current),
            Node::ProjectValues { object, each } => self.project_values(object, each, current).map(Cow::Owned),
            Node::List(_) | Node::Object(_) if matches!(current, Current::Value(Value::Null)) => Ok(NULL),
            Node::List(items) => self.list(items, current).map(Cow::Owned),
            Node::Object(entries) => self.object(entries, current).map(Cow::Owned),
            // Functions take a reference from the tree. Anywhere else upstream shows it as an empty object.
            Node::Reference(_) => Ok(Cow::Owned(Map::new().into())),
            Node::Call(call) => self.call(call, current).map(Cow::Owned),
        }
    }

    /// Evaluates, reading a missing key as null.
    pub(super) fn or_null<'a>(&'a self, node: &'a Node, current: Current<'a>) -> Evaluated<'a> {
        match self.reach(node, current) {
            Reached::Value(value) => Ok(Cow::Borrowed(value)),
            Reached::MissingKey(_) => Ok(NULL),
            Reached::Unknown => missing_as_null(self.evaluate(node, current)),
        }
    }

    /// Most of every expression is chains of fields, which need none of the general results.
    fn reach<'a>(&'a self, node: &'a Node, current: Current<'a>) -> Reached<'a> {
        let (parent, key) = match (node, current) {
            (Node::Literal(value), _) => return Reached::Value(value),
            (Node::Field(key), Current::Value(value)) => (value, key),
            (Node::Field(name), Current::Variables) => {
                return match self.root.variable(name) {
                    Ok(value) => value.map_or(Reached::MissingKey(name), Reached::Value),
                    Err(_) => Reached::Unknown,
                };
            }
            (Node::Child(left, right), _) if let Node::Field(key) = &**right => {
                if let (Node::Field(name), Current::Variables) = (&**left, current)
                    && let Some(value) = self.root.member(name, key)
                {
                    return Reached::Value(value);
                }
                match self.reach(left, current) {
                    Reached::Value(parent) => (parent, key),
                    other => return other,
                }
            }
            _ => return Reached::Unknown,
        };
        match parent {
            Value::Map(map) => map.get(key).map_or(Reached::MissingKey(key), Reached::Value),
            _ => Reached::Value(&Value::Null),
        }
    }

    /// Upstream quirk: `[]`, `[?...]` and `.*` read any error on their left as null.
    fn null_on_failure<'a>(&'a self, node: &'a Node, current: Current<'a>) -> Evaluated<'a> {
        match self.evaluate(node, current) {
            Err(Error::NotFound(_) | Error::Failed(_)) if !self.aborted.get() => Ok(NULL),
            result => result,
        }
    }

    fn field<'a>(&'a self, key: &Str, current: Current<'a>) -> Evaluated<'a> {
        let found = match current {
            Current::Variables => self.root.variable(key)?,
            Current::Value(Value::Map(map)) => map.get(key),
            Current::Value(_) => return Ok(NULL),
        };
        found.map(Cow::Borrowed).ok_or_else(|| Error::NotFound(key.clone()))
    }

    fn chain<'a>(&'a self, left: &'a Node, right: &'a Node, current: Current<'a>) -> Evaluated<'a> {
        match left {
            Node::Current | Node::Identity => self.evaluate(right, current),
            _ => self.continue_on(self.evaluate(left, current)?, right),
        }
    }

    fn chain_leniently<'a>(&'a self, left: &'a Node, right: &'a Node, current: Current<'a>) -> Evaluated<'a> {
        match left {
            Node::Current => self.evaluate(right, current),
            _ => self.continue_on(self.or_null(left, current)?, right),
        }
    }

    fn continue_on<'a>(&'a self, value: Cow<'a, Value>, node: &'a Node) -> Evaluated<'a> {
        match value {
            Cow::Borrowed(value) => self.evaluate(node, Current::Value(value)),
            Cow::Owned(value) => Ok(Cow::Owned(self.evaluate(node, Current::Value(&value))?.into_owned())),
        }
    }

    fn compare(&self, how: Comparator, left: &Node, right: &Node, current: Current<'_>) -> Result<Value, Error> {
        let (left, right) = (self.or_null(left, current)?, self.or_null(right, current)?);
        Ok(match (how, go_values::as_number(&left).zip(go_values::as_number(&right))) {
            (Comparator::Equal, _) => (left == right).into(),
            (Comparator::NotEqual, _) => (left != right).into(),
            (_, None) => Value::Null,
            (Comparator::Less, Some((left, right))) => (left < right).into(),
            (Comparator::LessOrEqual, Some((left, right))) => (left <= right).into(),
            (Comparator::Greater, Some((left, right))) => (left > right).into(),
            (Comparator::GreaterOrEqual, Some((left, right))) => (left >= right).into(),
        })
    }

    fn project<'a>(
        &'a self,
        list: &'a Node,
        filter: Option<&Node>,
        each: &Node,
        current: Current<'a>,
    ) -> Evaluated<'a> {
        let list = match filter {
            Some(_) => self.null_on_failure(list, current)?,
            None if is_blind_to_null(each)
                && let Some(joined) = self.joined_fields(list, current) =>
            {
                joined
            }
            None => self.or_null(list, current)?,
        };
        let Some(items) = list.as_list() else { return Ok(NULL) };
        if filter.is_none() && matches!(each, Node::Identity) {
            if !items.iter().any(Value::is_null) {
                return Ok(list);
            }
            let mut present = List::with_capacity(items.len());
            present.extend(items.iter().filter(|item| !item.is_null()).cloned());
            return Ok(Cow::Owned(present.into()));
        }
        self.collect(items.iter(), filter, each).map(Cow::Owned)
    }

    fn project_values(&self, object: &Node, each: &Node, current: Current<'_>) -> Result<Value, Error> {
        let object = self.null_on_failure(object, current)?;
        let Some(map) = object.as_map() else { return Ok(Value::Null) };
        // Upstream quirk: one null for each value goes first. It shows only where `each` calls a function on it.
        let null = Value::Null;
        self.collect(std::iter::repeat_n(&null, map.len()).chain(map.values()), None, each)
    }

    fn collect<'a>(
        &self,
        items: impl Iterator<Item = &'a Value>,
        filter: Option<&Node>,
        each: &Node,
    ) -> Result<Value, Error> {
        let mut results = List::new();
        for item in items.map(Current::Value) {
            if let Some(filter) = filter
                && !is_true(&*self.or_null(filter, item)?)
            {
                continue;
            }
            let result = self.or_null(each, item)?;
            if !result.is_null() {
                results.push(result.into_owned());
            }
        }
        Ok(results.into())
    }

    /// The items that are not null of a `node` such as `spec.[initContainers, containers][]`, as most rules on Pods have one.
    /// If only one field has any, they are not copied.
    fn joined_fields<'a>(&'a self, node: &'a Node, current: Current<'a>) -> Option<Cow<'a, Value>> {
        let Node::Flatten(node) = node else { return None };
        let Node::Child(parent, list) = &**node else { return None };
        let Node::List(fields) = &**list else { return None };
        let Reached::Value(Value::Map(map)) = self.reach(parent, current) else { return None };
        let mut joined = are_distinct_fields(fields).then(|| Cow::<Value>::Owned(List::new().into()))?;
        for field in fields {
            match if let Node::Field(key) = field { map.get(key) } else { None } {
                None | Some(Value::Null) => {}
                Some(list @ Value::List(items)) if !items.iter().any(Value::is_null) => {
                    joined = match joined.as_ref() {
                        Value::List(earlier) if !earlier.is_empty() => {
                            Cow::Owned(earlier.iter().chain(items).cloned().collect())
                        }
                        _ => Cow::Borrowed(list),
                    };
                }
                Some(_) => return None,
            }
        }
        Some(joined)
    }

    fn list(&self, items: &[Node], current: Current<'_>) -> Result<Value, Error> {
        let mut list = List::with_capacity(items.len());
        for item in items {
            list.push(self.or_null(item, current)?.into_owned());
        }
        if matches!(current, Current::Value(Value::Map(_))) && are_distinct_fields(items) {
            Ok(list.into())
        } else {
            self.charge(list.into())
        }
    }

    fn object(&self, entries: &[(Str, Node)], current: Current<'_>) -> Result<Value, Error> {
        let entries = entries.iter().map(|(key, node)| Ok((key.clone(), self.or_null(node, current)?.into_owned())));
        self.charge(entries.collect::<Result<Map, Error>>()?.into())
    }

    fn call(&self, call: &Call, current: Current<'_>) -> Result<Value, Error> {
        // Only a variadic call can outgrow the stack buffer.
        let (mut few, mut many) = ([NULL; 4], Vec::new());
        let values = few.get_mut(..call.arguments.len()).unwrap_or_else(|| {
            many.resize(call.arguments.len(), NULL);
            &mut many
        });
        for (value, argument) in values.iter_mut().zip(&call.arguments) {
            *value = self.or_null(argument, current)?;
        }
        let function = call.function.ok_or_else(|| Error::Failed(format!("unknown function: {}", call.name)))?;
        self.charge(function.call(call, values, self)?)
    }

    /// An error that ends the whole evaluation: a limit, or something that we cannot decide.
    pub(super) fn abort(&self, message: String) -> Error {
        self.aborted.set(true);
        Error::Failed(message)
    }

    pub(super) fn too_large(&self) -> Error {
        self.abort(format!("the expression builds a value of over {} MiB or {MAX_DEPTH} levels", BUDGET >> 20))
    }

    fn charge(&self, value: Value) -> Result<Value, Error> {
        self.budget.set(value.room_after(self.budget.get(), NODE_COST, MAX_DEPTH).ok_or_else(|| self.too_large())?);
        Ok(value)
    }
}

impl<'a> Current<'a> {
    fn list(self) -> Option<&'a [Value]> {
        match self {
            Self::Variables => None,
            Self::Value(value) => value.as_list(),
        }
    }
}

/// A list of these, such as `[containers, initContainers]`, is no larger than the map that it is taken from.
fn are_distinct_fields(items: &[Node]) -> bool {
    const MOST_COMPARED: usize = 8;
    let is_new = |(place, item): (usize, &Node)| {
        let Node::Field(key) = item else { return false };
        !items.iter().take(place).any(|earlier| matches!(earlier, Node::Field(other) if other == key))
    };
    items.len() <= MOST_COMPARED && items.iter().enumerate().all(is_new)
}

/// Whether `node` is surely null for a null.
fn is_blind_to_null(node: &Node) -> bool {
    match node {
        Node::Identity | Node::Field(_) => true,
        Node::Child(left, right) => is_blind_to_null(left) && is_blind_to_null(right),
        _ => false,
    }
}

fn missing_as_null(result: Evaluated<'_>) -> Evaluated<'_> {
    if matches!(result, Err(Error::NotFound(_))) { Ok(NULL) } else { result }
}

fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Int(_) | Value::Float(_) => true,
        Value::String(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        Value::Map(map) => !map.is_empty(),
    }
}

fn flatten(list: Cow<'_, Value>) -> Cow<'_, Value> {
    let Some(items) = list.as_list() else { return NULL };
    if items.iter().all(|item| item.as_list().is_none()) {
        return list;
    }
    let parts = || items.iter().map(|item| item.as_list().unwrap_or(std::slice::from_ref(item)));
    let mut flat = List::with_capacity(parts().map(<[_]>::len).sum());
    parts().for_each(|part| flat.extend_from_slice(part));
    Cow::Owned(flat.into())
}

fn element(items: &[Value], index: i64) -> Option<&Value> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    items.get(if index < 0 { items.len().checked_sub(distance)? } else { distance })
}

fn slice(items: &[Value], &[start, stop, step]: &[Option<i64>; 3]) -> Result<Value, Error> {
    let step = step.unwrap_or(1);
    if step == 0 {
        return Err(Error::failed("Invalid slice, step cannot be 0"));
    }
    // Going backwards, the slice covers `stop + 1..start + 1`.
    let (length, shift) = (items.len() as i64, i64::from(step < 0));
    let edge = |bound: i64| (if bound < 0 { bound + length } else { bound }).saturating_add(shift).clamp(0, length);
    let (low, high) = if step < 0 { (stop, start) } else { (start, stop) };
    let covered = items.get(low.map_or(0, edge) as usize..high.map_or(length, edge) as usize).unwrap_or_default();
    let (covered, stride) = (covered.iter(), usize::try_from(step.unsigned_abs()).unwrap_or(usize::MAX));
    Ok(if step < 0 {
        covered.rev().step_by(stride).cloned().collect()
    } else {
        covered.step_by(stride).cloned().collect()
    })
}
