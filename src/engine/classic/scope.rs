//! The variables that a rule can read: a chain of frames over the request, each loaded on first use.

use std::cell::{Cell, OnceCell, RefCell};

use super::context;
use crate::engine::dotted::{key_parts, merge_at};
use crate::engine::error::RuleError;
use crate::engine::explanation::shown;
use crate::engine::outcome::Verdict;
use crate::engine::request::Request;
use crate::jmespath::{Error, Root};
use crate::plan::classic::{ContextEntry, Query};
use crate::policy::RuleInfo;
use crate::source::Diagnostic;
use crate::value::{Map, Str, Value, object};

/// What one rule has missed for lack of a network.
#[derive(Default)]
pub(super) struct Gaps {
    notices: RefCell<Vec<Diagnostic>>,
    /// The message of the skip that takes the place of the rule's verdict.
    skip: OnceCell<String>,
}

impl Gaps {
    pub(super) fn settle(self, verdict: Option<Verdict>, notices: &mut Vec<Diagnostic>) -> Option<Verdict> {
        notices.append(&mut self.notices.into_inner());
        self.skip.into_inner().map(Verdict::skip).or(verdict)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Scope<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) rule: &'a RuleInfo,
    gaps: &'a Gaps,
    /// The values file's entry for this rule.
    rule_values: Option<&'a Map>,
    frame: Option<&'a Frame<'a>>,
    /// How many of the frame's context entries are in sight. An entry sees only those before it.
    visible: usize,
}

struct Frame<'a> {
    outer: Scope<'a>,
    layer: Layer<'a>,
}

enum Layer<'a> {
    Fixed(&'a Value),
    Element(&'a Element<'a>),
    Context(&'a [ContextEntry], &'a [OnceCell<Result<Value, RuleError>>]),
}

/// The current element of a `foreach`.
pub(super) struct Element<'a> {
    pub(super) value: &'a Value,
    pub(super) index: Value,
    pub(super) nesting: usize,
    pub(super) list: &'a Query,
}

/// What a variable's name stands for, with the scope in which that was worked out.
pub(super) enum Binding<'a> {
    Value(&'a Value),
    Element(&'a Element<'a>, Scope<'a>),
    Entry(&'a ContextEntry, &'a OnceCell<Result<Value, RuleError>>, Scope<'a>),
}

impl<'a> Scope<'a> {
    pub(super) fn new(request: &'a Request<'a>, rule: &'a RuleInfo, gaps: &'a Gaps) -> Self {
        let rule_values = request.trigger.settings.values.for_rule(&rule.policy.name, &rule.name);
        Self { request, rule, gaps, rule_values, frame: None, visible: 0 }
    }

    pub(super) fn note(self, notice: Diagnostic) {
        self.gaps.notices.borrow_mut().push(notice);
    }

    /// Tells the user what the rule does for lack of a network.
    pub(super) fn note_network_need(self, consequence: &str) {
        let message = format!("`{}/{}` {consequence}", self.rule.policy.key, self.rule.name);
        self.gaps.notices.borrow_mut().push(Diagnostic::notice("needs-network", message));
    }

    /// Turns the rule's verdict into a skip for lack of a registry, even if something catches the error.
    pub(super) fn skip_for(self, cause: &str) {
        let message = format!("`{}/{}` is skipped: {cause}", self.rule.policy.key, self.rule.name);
        self.gaps.skip.get_or_init(|| message.clone());
        self.gaps.notices.borrow_mut().push(Diagnostic::notice("needs-registry", message));
    }

    /// The values that the user gave for `name`, weakest first, each with the keys that lead to it from there.
    pub(super) fn given_values(self, name: &str) -> impl Iterator<Item = (Vec<&'a str>, &'a Value)> {
        let general = self.request.trigger.values(&self.rule.policy);
        [general].into_iter().chain(self.rule_values).flat_map(Map::entries).filter_map(move |(key, value)| {
            let parts = key_parts(key);
            let (first, rest) = parts.split_first()?;
            (*first == name).then(|| (rest.to_vec(), value))
        })
    }

    fn with_layer<T>(self, layer: Layer<'_>, run: impl FnOnce(Scope<'_>) -> T) -> T {
        let frame = Frame { outer: self, layer };
        run(Scope { frame: Some(&frame), visible: usize::MAX, ..self })
    }

    /// Runs `run` with the entries of the map `variables` in sight.
    pub(super) fn with_variables<T>(self, variables: &Value, run: impl FnOnce(Scope<'_>) -> T) -> T {
        self.with_layer(Layer::Fixed(variables), run)
    }

    pub(super) fn with_element<T>(self, element: &Element<'_>, run: impl FnOnce(Scope<'_>) -> T) -> T {
        self.with_layer(Layer::Element(element), run)
    }

    /// Runs `run` with the rule's values in sight, and over them the `context` entries.
    pub(super) fn with_context<T>(self, entries: &[ContextEntry], run: impl FnOnce(Scope<'_>) -> T) -> T {
        let mut cells = Vec::new();
        if !entries.is_empty() {
            cells.resize_with(entries.len(), OnceCell::new);
        }
        let enter = |scope: Scope<'_>| scope.with_layer(Layer::Context(entries, &cells), run);
        let Some(values) = self.rule_values else { return enter(self) };
        let mut given = Value::Null;
        for (key, value) in values.entries() {
            let parts = key_parts(key);
            if let Some(name) = parts.first().filter(|name| given.get(name).is_none()) {
                given.set(&[name], self.lookup(name).ok().flatten().cloned().unwrap_or_default());
            }
            merge_at(&mut given, &parts, value);
        }
        self.with_variables(&given, enter)
    }

    /// Runs `run` with `object` as `request.object`. The nearest context entries that are not loaded yet see it too.
    pub(super) fn with_object<T>(self, object: &Value, run: impl FnOnce(Scope<'_>) -> T) -> T {
        let mut variables = object! { "request" => self.lookup("request").ok().flatten().cloned().unwrap_or_default() };
        variables.set(&["request", "object"], object.clone());
        match self.frame {
            Some(&Frame { outer, layer: Layer::Context(entries, cells) }) => {
                let cells = cells.to_vec();
                outer.with_variables(&variables, |scope| scope.with_layer(Layer::Context(entries, &cells), run))
            }
            _ => self.with_variables(&variables, run),
        }
    }

    pub(super) fn binding(self, name: &str) -> Option<Binding<'a>> {
        let mut scope = self;
        while let Some(frame) = scope.frame {
            let found = match frame.layer {
                Layer::Fixed(variables) => variables.get(name).map(Binding::Value),
                Layer::Element(element) => element.binding(name, frame.outer),
                Layer::Context(entries, cells) => {
                    let mut in_sight = entries.iter().zip(cells).take(scope.visible).enumerate();
                    let found = in_sight.rfind(|(_, (entry, _))| entry.name == name);
                    found.map(|(visible, (entry, cell))| Binding::Entry(entry, cell, Scope { visible, ..scope }))
                }
            };
            if found.is_some() {
                return found;
            }
            scope = frame.outer;
        }
        None
    }

    fn lookup(self, name: &str) -> Result<Option<&'a Value>, RuleError> {
        let loaded = |result: &'a Result<Value, RuleError>| result.as_ref().map_err(RuleError::clone);
        Ok(match self.binding(name) {
            Some(Binding::Value(value)) => Some(value),
            Some(Binding::Element(element, _)) => Some(element.value),
            Some(Binding::Entry(entry, cell, scope)) => Some(loaded(cell.get_or_init(|| context::load(entry, scope)))?),
            None if name == "images" => Some(loaded(self.request.images())?).filter(|images| !images.is_null()),
            None => self.request.variables().get(name),
        })
    }

    /// Upstream quirk: an entry is loaded, and can fail the query, as soon as the query's text mentions it.
    fn load_mentioned(self, text: &str) -> Result<(), RuleError> {
        let Some(frame) = self.frame else { return Ok(()) };
        frame.outer.load_mentioned(text)?;
        if let Layer::Context(entries, cells) = frame.layer {
            for (visible, (entry, cell)) in entries.iter().zip(cells).take(self.visible).enumerate() {
                if cell.get().is_none() && mentions(text, &entry.name) {
                    cell.get_or_init(|| context::load(entry, Scope { visible, ..self }))
                        .as_ref()
                        .map_err(RuleError::clone)?;
                }
            }
        }
        Ok(())
    }

    /// Evaluates `query` on the variables. The error is in upstream's words.
    pub(super) fn query(self, query: &Query) -> Result<Value, RuleError> {
        let result = self.evaluate(query);
        self.request.trigger.trace.note(|| match &result {
            Ok(value) => format!("variable: `{}` is {}", query.text, shown(value)),
            Err(cause) => format!("variable: `{}` has no value: {cause}", query.text),
        });
        result
    }

    fn evaluate(self, query: &Query) -> Result<Value, RuleError> {
        self.load_mentioned(&query.text)?;
        let variables = Variables { scope: self, failure: Cell::default() };
        let result = query.expression.as_ref().map_err(String::as_str)?.evaluate(&variables);
        result.map_err(|error| variables.failure.take().unwrap_or_else(|| RuleError::of_query(error)))
    }

    /// The names whose values are at hand without loading anything.
    fn loaded_names(self) -> Vec<Str> {
        let Some(frame) = self.frame else {
            return self.request.variables().entries().iter().map(|(name, _)| name.clone()).collect();
        };
        let mut names = frame.outer.loaded_names();
        match frame.layer {
            Layer::Fixed(variables) => names.extend(variables.entries().iter().map(|(name, _)| name.clone())),
            Layer::Element(_) => names.extend(["element", "elementIndex"].map(Str::new)),
            Layer::Context(entries, cells) => {
                let in_sight = entries.iter().zip(cells).take(self.visible);
                names.extend(in_sight.filter(|(_, cell)| cell.get().is_some()).map(|(entry, _)| entry.name.clone()));
            }
        }
        names
    }
}

impl<'a> Element<'a> {
    /// Knows `element` and `elementIndex`, also with this element's nesting level appended.
    fn binding(&'a self, name: &str, outer: Scope<'a>) -> Option<Binding<'a>> {
        let rest = name.strip_prefix("element")?;
        let (level, binding) = match rest.strip_prefix("Index") {
            Some(level) => (level, Binding::Value(&self.index)),
            None => (rest, Binding::Element(self, outer)),
        };
        (level.is_empty() || level.parse() == Ok(self.nesting)).then_some(binding)
    }
}

fn mentions(text: &str, name: &str) -> bool {
    let (text, name) = (text.as_bytes(), name.as_bytes());
    let is_word_at = |start: usize| {
        let before = start.checked_sub(1).and_then(|before| text.get(before));
        !before.is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'.')
            && !text.get(start + name.len()).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
    };
    let Some(first) = name.first() else { return false };
    memchr::memchr_iter(*first, text)
        .any(|start| text.get(start..).is_some_and(|rest| rest.starts_with(name)) && is_word_at(start))
}

/// A scope as one query reads it.
struct Variables<'a> {
    scope: Scope<'a>,
    /// Why a variable failed to load, which ends the query.
    failure: Cell<Option<RuleError>>,
}

impl Root for Variables<'_> {
    fn variable(&self, name: &str) -> Result<Option<&Value>, Error> {
        self.scope.lookup(name).map_err(|cause| {
            let error = Error::Load(cause.to_string());
            self.failure.set(Some(cause));
            error
        })
    }

    fn member(&self, name: &str, key: &str) -> Option<&Value> {
        (name == "request" && self.scope.binding(name).is_none()).then(|| self.scope.request.classic_field(key))?
    }

    fn whole(&self) -> Value {
        let entry = |name: Str| Some((name.clone(), self.scope.lookup(&name).ok()??.clone()));
        self.scope.loaded_names().into_iter().filter_map(entry).collect::<Map>().into()
    }

    fn now(&self) -> jiff::Timestamp {
        self.scope.request.trigger.now()
    }

    fn seed(&self) -> u64 {
        self.scope.request.trigger.seed()
    }
}
