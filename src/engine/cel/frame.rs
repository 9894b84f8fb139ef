//! What the expressions of one policy can read for one request. Variables are evaluated on first use.

use std::cell::{OnceCell, RefCell};

use crate::cel::{self, Activation, Error, Global, Host, Program, Val};
use crate::engine::outcome::{Detail, Offence};
use crate::engine::request::Request;
use crate::plan::cel::{Expression, Kind, Named};
use crate::policy::RuleInfo;
use crate::value::{Map, Path, Value, object};

pub(in crate::engine) struct Frame<'a> {
    pub(super) request: &'a Request<'a>,
    pub(super) rule: &'a RuleInfo,
    /// What `object` stands for: the request's object, unless a mutation has changed it or has another target.
    pub(super) object: &'a Value,
    pub(super) params: &'a Value,
    /// `allowedImages` and `allowedValues`, or null if no exception gives any.
    pub(super) allowances: &'a Value,
    /// What `generator.Apply` was given: a namespace and an object.
    pub(super) generated: RefCell<Vec<(String, Value)>>,
    sees_namespace: bool,
    /// Whether `object` exists already, and is not that of the request.
    is_for_target: bool,
    variables: &'a [Named],
    values: Vec<OnceCell<Result<Val, Error>>>,
}

impl<'a> Frame<'a> {
    pub(in crate::engine) fn new(request: &'a Request<'a>, rule: &'a RuleInfo, variables: &'a [Named]) -> Self {
        let values = variables.iter().map(|_| OnceCell::new()).collect();
        let none = &Value::Null;
        Self {
            request,
            rule,
            object: &request.object,
            params: none,
            allowances: none,
            generated: RefCell::default(),
            sees_namespace: true,
            is_for_target: false,
            variables,
            values,
        }
    }

    /// A frame in which `object` is another one, and no variable has a value yet.
    pub(super) fn with_object<'b>(&'b self, object: &'b Value) -> Frame<'b> {
        Frame {
            object,
            params: self.params,
            allowances: self.allowances,
            is_for_target: self.is_for_target,
            ..Frame::new(self.request, self.rule, self.variables)
        }
    }

    pub(super) fn with_target<'b>(&'b self, target: &'b Value) -> Frame<'b> {
        Frame { is_for_target: true, ..self.with_object(target) }
    }

    pub(in crate::engine) fn given(self, params: &'a Value, allowances: &'a Value) -> Self {
        Self { params, allowances, ..self }
    }

    pub(super) fn evaluate(&self, expression: &Expression) -> Result<Val, Error> {
        let program = expression.program.as_ref().map_err(Error::failed)?;
        let result = program.evaluate(self);
        let trace = &self.request.trigger.trace;
        if trace.is_on() {
            let variable = self.variables.iter().find(|variable| std::ptr::eq(&variable.expression, expression));
            let place = || expression.path.steps().iter().skip(1).cloned().collect::<Path>().to_string();
            let title = variable.map_or_else(place, |variable| format!("variables.{}", variable.name));
            trace.note(|| format!("{title}: {}", program.describe(&result)));
            if variable.is_none() && matches!(result, Ok(Val::Bool(false)) | Err(_)) {
                program.causes(self).into_iter().for_each(|cause| trace.note(|| format!("because: {cause}")));
            }
        }
        result
    }

    pub(super) fn test(&self, expression: &Expression) -> Result<bool, Error> {
        match self.evaluate(expression)? {
            Val::Bool(holds) => Ok(holds),
            other => Err(Error::failed(format_args!("type conversion error from '{}' to 'bool'", other.type_name()))),
        }
    }

    /// Whether all `conditions` hold. One that is false outweighs any that is an error.
    pub(in crate::engine) fn all_hold<'c>(&self, conditions: &'c [Named]) -> Result<bool, (&'c Expression, Error)> {
        let mut first_error = None;
        for Named { expression, .. } in conditions {
            match self.test(expression) {
                Ok(true) => {}
                Ok(false) => return Ok(false),
                Err(error) => _ = first_error.get_or_insert((expression, error)),
            }
        }
        first_error.map_or(Ok(true), Err)
    }

    /// As `all_hold`, for the API server's match conditions, in which `namespaceObject` is null.
    pub(super) fn all_hold_at_admission<'c>(&self, conditions: &'c [Named]) -> Result<bool, (&'c Expression, Error)> {
        if conditions.is_empty() {
            return Ok(true);
        }
        Frame { sees_namespace: false, ..self.with_object(self.object) }.all_hold(conditions)
    }

    fn namespace_object(&self) -> &Value {
        let trigger = self.request.trigger;
        match self.rule.policy.cel().map(|policy| policy.kind) {
            _ if !self.sees_namespace => &Value::Null,
            // Kyverno looks a Namespace up by `request.namespace`, and so finds it once it exists.
            Some(Kind::Deleting) if trigger.is_for_namespace() => self.request.subject(),
            Some(kind) if trigger.is_for_namespace() && !kind.is_admission() => &self.request.old_object,
            _ => trigger.namespace_object(),
        }
    }

    /// Upstream quirk: where a request lacks an object, Kyverno's own kinds get an empty one, and Kubernetes' get null.
    fn object_or_blank(&self, object: &Value) -> Val {
        let is_blank = object.is_null()
            && !self.is_for_target
            && self.rule.policy.cel().is_some_and(|policy| !policy.kind.is_admission() && !policy.takes_json());
        if is_blank { (&Value::from(Map::new())).into() } else { object.into() }
    }

    /// Upstream quirk: a MutatingPolicy finds the empty object in `request` too.
    fn admission(&self) -> Val {
        let mut admission = self.request.admission().clone();
        if self.rule.policy.cel().is_some_and(|policy| policy.kind == Kind::Mutating) {
            for key in ["object", "oldObject"] {
                if admission.field(key).is_null() {
                    admission.set(&[key], Map::new().into());
                }
            }
        }
        (&admission).into()
    }

    /// `object`, or the old object under DELETE.
    pub(super) fn subject(&self) -> &Value {
        if self.object.is_null() { &self.request.old_object } else { self.object }
    }

    /// Points at `expression`, and at the field that made it false or an error.
    pub(super) fn blame(&self, expression: &Expression) -> Detail {
        let subject = self.subject();
        let culprit = expression.program.as_ref().ok().and_then(|program| program.blame(self, subject));
        let fields = culprit.map(|culprit| Offence { path: culprit.path, label: culprit.label }).into_iter().collect();
        Detail { fields, policy_path: Some(expression.path.clone()), ..Detail::default() }
    }
}

impl Activation for Frame<'_> {
    fn global(&self, name: Global) -> Val {
        match name {
            Global::Object => self.object_or_blank(self.object),
            Global::OldObject => self.object_or_blank(&self.request.old_object),
            Global::Request => self.admission(),
            Global::NamespaceObject => {
                self.request.trigger.note_namespace_read(&self.rule.policy);
                self.namespace_object().into()
            }
            Global::Params => self.params.into(),
            Global::Authorizer => cel::authorizer(self.request.admission()),
            Global::Exceptions if self.allowances.is_null() => {
                (&object! { "allowedImages" => Vec::new(), "allowedValues" => Vec::new() }).into()
            }
            Global::Exceptions => self.allowances.into(),
            Global::Images | Global::Attestors | Global::Attestations | Global::Ref => Val::Null,
        }
    }

    fn variable(&self, index: usize) -> Result<Val, Error> {
        let (variable, value) = self.variables.get(index).zip(self.values.get(index)).ok_or(Error::NoOverload)?;
        value.get_or_init(|| self.evaluate(&variable.expression)).clone().map_err(|error| {
            // Kubernetes' evaluator, which classic rules share, names the variable. Kyverno's own does not.
            let names_it = self.rule.policy.cel().is_none_or(|policy| policy.kind.is_admission());
            match error {
                Error::NoOverload | Error::NoSuchKey(_) | Error::Failed(_) if names_it => {
                    Error::failed(format_args!("composited variable \"{}\" fails to evaluate: {error}", variable.name))
                }
                _ => error,
            }
        })
    }

    fn variable_program(&self, index: usize) -> Option<&Program> {
        self.variables.get(index)?.expression.program.as_deref().ok()
    }

    fn host(&self) -> &dyn Host {
        self
    }
}
