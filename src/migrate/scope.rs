//! The names that a part of a rule can read, and the variables of the policy that it becomes.

use std::cell::RefCell;

use super::term::{Sort, Term};
use crate::cel::{Expr, Form, is_identifier};
use crate::value::Str;

/// The `variables` of a new policy, in the order of their first use.
#[derive(Default)]
pub(super) struct Variables(pub(super) RefCell<Vec<(Str, Expr)>>);

#[derive(Clone)]
pub(super) struct Scope<'a> {
    /// That of `object` and `oldObject`.
    pub(super) subject: Sort,
    /// Whether the rule also runs on DELETE, when `request.object` is the old object.
    pub(super) sees_deletes: bool,
    /// The namespace of a namespaced policy, and else empty.
    pub(super) home: Str,
    variables: &'a Variables,
    /// Context entries, `element` and the like. The last of a name counts. Each has the condition on which it loads.
    names: Vec<(Str, Term, Expr)>,
    /// The names that enclosing macros bind.
    locals: Vec<Str>,
}

impl<'a> Scope<'a> {
    pub(super) fn new(subject: Sort, sees_deletes: bool, variables: &'a Variables) -> Self {
        Self { subject, sees_deletes, home: Str::default(), variables, names: Vec::new(), locals: Vec::new() }
    }

    /// The object that patterns and patches apply to.
    pub(super) fn object(&self) -> Term {
        Term::certain(Expr::name("object"), self.subject.clone())
    }

    /// Those declared so far.
    pub(super) fn variables(&self) -> Vec<(Str, Expr)> {
        self.variables.0.borrow().clone()
    }

    pub(super) fn named(&self, name: &str) -> Option<&Term> {
        self.names.iter().rfind(|(own, ..)| own == name).map(|(_, term, _)| term)
    }

    /// False where reading `name` is an error.
    pub(super) fn needs_of(&self, name: &str) -> Expr {
        self.names.iter().rfind(|(own, ..)| own == name).map_or(true.into(), |(.., needs)| needs.clone())
    }

    /// The kind of `object`, if it is one built-in kind.
    pub(super) fn kind(&self) -> Option<&'static str> {
        let Sort::Schema(schema) = &self.subject else { return None };
        schema.struct_name().map(|name| if name == "PodTemplateSpec" { "Pod" } else { name })
    }

    /// The expression of a variable of the policy.
    pub(super) fn declared(&self, name: &str) -> Option<Expr> {
        self.variables.0.borrow().iter().find(|(own, _)| own == name).map(|(_, expr)| expr.clone())
    }

    pub(super) fn with(&self, name: &str, term: Term) -> Self {
        self.with_needs(name, term, true.into())
    }

    pub(super) fn with_needs(&self, name: &str, term: Term, needs: Expr) -> Self {
        let mut inner = self.clone();
        inner.names.push((name.into(), term, needs));
        inner
    }

    /// A name like `hint` for a macro to bind, and the scope of that macro's body.
    pub(super) fn local(&self, hint: &str, sort: Sort) -> (Term, Self) {
        const TAKEN: [&str; 27] = [
            "object",
            "oldObject",
            "request",
            "variables",
            "resource",
            "image",
            "type",
            "list",
            "map",
            "string",
            "int",
            "bool",
            "double",
            "bytes",
            "optional",
            "json",
            "yaml",
            "regex",
            "math",
            "time",
            "http",
            "user",
            "hash",
            "lists",
            "sets",
            "format",
            "ip",
        ];
        let name = unused(hint, &|name| TAKEN.contains(&name) || self.locals.iter().any(|own| own == name));
        let mut inner = self.clone();
        inner.locals.push(name.clone());
        (Term::certain(Expr::name(&name), sort), inner)
    }

    /// Makes `term` a variable of the policy with a name like `hint`, unless it reads a local.
    pub(super) fn declare(&self, hint: &str, term: Term) -> Term {
        if term.expr.holds(&|part| matches!(part.form(), Form::Name(name) if self.locals.contains(name))) {
            return term;
        }
        if term.is_optional {
            return if term.is_null() { term } else { self.declare(hint, term.present()).when(&term.is_present()) };
        }
        if matches!(term.expr.form(), Form::Field(parent, ..) if *parent == Expr::name("variables")) {
            return term;
        }
        let mut all = self.variables.0.borrow_mut();
        let name = all.iter().find(|(_, own)| *own == term.expr).map(|(name, _)| name.clone()).unwrap_or_else(|| {
            let name = unused(hint, &|name| all.iter().any(|(own, _)| own == name));
            all.push((name.clone(), term.expr.clone()));
            name
        });
        Term { expr: Expr::name("variables").field(&name), ..term }
    }
}

/// `hint` as an identifier, with a number if it is taken.
fn unused(hint: &str, is_taken: &dyn Fn(&str) -> bool) -> Str {
    let stem = hint.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    let stem = if is_identifier(&stem) { stem } else { format!("the_{stem}") };
    let mut names = (1..).map(|number| if number == 1 { stem.clone() } else { format!("{stem}{number}") });
    names.find(|name| !is_taken(name)).unwrap_or_default().into()
}
