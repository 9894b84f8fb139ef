//! Checks the types of a compiled expression, as a cluster does when it admits the policy.
//!
//! A cluster takes `object` and `params` for `dyn`. So each value has the type that decides a refusal, and beside it
//! the schemas that it may have, from which only doubts arise.

mod calls;
mod constants;
mod dialect;
mod inference;
mod literals;
mod loops;
mod names;
mod position;
#[cfg(test)]
mod tests;
mod types;

use std::ops::Range;

pub(crate) use constants::describe_regex;
pub(crate) use dialect::{Dialect, Wanted};
use inference::Inference;
pub(crate) use names::names_after;
pub(crate) use position::type_at;
use types::{BOOL, STRING, Ty};

use super::tree::{Kind, Node, Selection};
use super::{CompileError, Global, Program, Val};
use crate::schema::typed::Typed;
use crate::source::spelling::did_you_mean;
use crate::value::Str;

/// Where an expression stands.
pub(crate) struct Setting<'a> {
    pub(crate) dialect: Dialect,
    /// Set if the policy is known to belong to no namespace.
    pub(crate) is_cluster_wide: bool,
    pub(crate) wanted: Wanted,
    /// The globals that cannot be read here, each with the help to give.
    pub(crate) withheld: &'a [(Global, &'static str)],
    /// It has a member for each global whose schemas are known.
    pub(crate) schemas: &'a Typed,
    pub(crate) variables: &'a [Inferred],
}

/// What is known of a value.
#[derive(Clone, Debug)]
pub(crate) struct Inferred {
    ty: Ty,
    /// It looks through optionals.
    known: Typed,
}

impl Inferred {
    /// Of an expression that does not compile.
    pub(crate) fn unsure() -> Self {
        Self::of(Ty::Unsure)
    }

    fn of(ty: Ty) -> Self {
        Self { ty, known: Typed::unknown() }
    }
}

/// Spans are in bytes of the program's text.
pub(crate) struct Checked {
    /// What a variable with this expression is to those that read it.
    pub(crate) result: Inferred,
    /// What a cluster refuses.
    pub(crate) faults: Vec<CompileError>,
    /// What a cluster accepts, but fails or never holds when it is reached.
    pub(crate) doubts: Vec<CompileError>,
    pub(crate) reads: Vec<Read>,
}

/// A field that is read from a value with a schema.
pub(crate) struct Read {
    pub(crate) owner: Typed,
    pub(crate) name: Str,
    pub(crate) span: Range<usize>,
    /// Whether it is inside an `exists` that is not negated, where one item is enough.
    pub(crate) seeks_one: bool,
}

impl Program {
    pub(crate) fn check(&self, setting: &Setting<'_>) -> Checked {
        let mut checker = Checker::new(self, setting);
        let Inferred { ty, known } = checker.node(&self.root);
        checker.refuse_mixed_literals();
        let ty = checker.inference.settled(&ty);
        if let Some((message, help)) = setting.wanted.refusal(&ty) {
            checker.refuse(message, &self.root.span, Some(help.into()));
        }
        let ty = if setting.dialect.is_native() { ty.as_declared() } else { ty };
        let Checker { faults, doubts, reads, .. } = checker;
        Checked { result: Inferred { ty, known }, faults, doubts, reads }
    }
}

struct Checker<'a> {
    text: &'a str,
    setting: &'a Setting<'a>,
    inference: Inference,
    /// Innermost last.
    locals: Vec<Inferred>,
    is_negated: bool,
    seeks_one: bool,
    /// Inside a call of `format`, where literals may be mixed: the type of each part of a literal.
    formatted: Option<constants::Parts>,
    siblings: Vec<literals::Siblings>,
    probe: Option<position::Probe>,
    /// The owner of the field `names::WANTED`, with the locals there.
    wanted: Option<(Inferred, Vec<Inferred>)>,
    faults: Vec<CompileError>,
    doubts: Vec<CompileError>,
    reads: Vec<Read>,
}

impl<'a> Checker<'a> {
    fn new(program: &'a Program, setting: &'a Setting<'a>) -> Self {
        Self {
            text: &program.text,
            setting,
            inference: Inference::default(),
            locals: Vec::new(),
            is_negated: false,
            seeks_one: false,
            formatted: None,
            siblings: Vec::new(),
            probe: None,
            wanted: None,
            faults: program.liberties.clone(),
            doubts: Vec::new(),
            reads: Vec::new(),
        }
    }

    fn node(&mut self, node: &Node) -> Inferred {
        let found = self.infer(node);
        self.note(&node.span, &found);
        found
    }

    fn infer(&mut self, node: &Node) -> Inferred {
        let (span, dialect) = (&node.span, self.setting.dialect);
        let known = |found: Option<&Inferred>| found.cloned().unwrap_or_else(Inferred::unsure);
        match node.written() {
            Kind::Constant(Val::Type(name)) if !dialect.has_type_name(name) => self.lacks(name, span),
            Kind::Constant(value) => Inferred { ty: Ty::of_literal(value), known: Typed::default() },
            Kind::Fail(_, operands) => {
                operands.iter().for_each(|operand| _ = self.node(operand));
                Inferred::unsure()
            }
            Kind::Local(distance) => known(self.locals.iter().rev().nth(*distance)),
            Kind::Global(global) => self.global(*global, span),
            Kind::Variable(index) => known(self.setting.variables.get(*index)),
            Kind::Variables(_) => Inferred::of(Ty::Plain("Variables")),
            Kind::Select(operand, fields) => self.chain(operand, fields),
            Kind::Has(operand, name) => {
                let owner = self.node(operand);
                self.select(owner, name, false, &self.find(name, operand.span.end..span.end));
                Inferred::of(BOOL)
            }
            Kind::Index { operands, is_optional } => self.index(operands, *is_optional),
            Kind::Not(operand) => {
                self.is_negated = !self.is_negated;
                self.condition(operand, "the operand of `!`");
                self.is_negated = !self.is_negated;
                Inferred::of(BOOL)
            }
            Kind::Negate(operand) => self.negate(operand, span),
            Kind::Binary(operator, operands) => self.binary(*operator, operands),
            Kind::Logic { decisive, terms } => {
                let role = if *decisive { "each side of `||`" } else { "each side of `&&`" };
                terms.iter().for_each(|term| self.condition(term, role));
                Inferred::of(BOOL)
            }
            Kind::Conditional(operands) => self.conditional(operands),
            Kind::List(items) => self.list(items),
            Kind::Map(entries) => self.map(entries),
            Kind::Object(name, entries) => self.object(name, entries, span),
            Kind::Call(call) => self.call(call, node),
            Kind::Loop(each) => self.each(each),
            Kind::Bind(operands) => self.bind(operands, span),
            Kind::OptionalMap { operands, is_flat } => self.map_optional(operands, *is_flat),
            Kind::Fallback { operands, unwraps } => self.fallback(operands, *unwraps),
        }
    }

    fn global(&mut self, global: Global, span: &Range<usize>) -> Inferred {
        if let Some((_, help)) = self.setting.withheld.iter().find(|(withheld, _)| *withheld == global) {
            return self.refuse(format!("`{}` cannot be read here", global.name()), span, Some((*help).into()));
        }
        Inferred { ty: dialect::type_of(global), known: self.setting.schemas.field(global.name()) }
    }

    fn chain(&mut self, operand: &Node, fields: &[Selection]) -> Inferred {
        let (owner, fields) = match (self.node(operand), &operand.kind, fields) {
            // This is one global, with a dot in its name.
            (Inferred { ty: Ty::Plain(_), .. }, Kind::Global(Global::Authorizer), [first, rest @ ..])
                if first.name == "requestResource" && !first.is_optional =>
            {
                (Inferred::of(Ty::Plain("ResourceCheck")), rest)
            }
            (owner, ..) => (owner, fields),
        };
        fields.iter().fold(owner, |owner, field| self.select(owner, &field.name, field.is_optional, &field.span))
    }

    fn refuse_backticks(&mut self, span: &Range<usize>, help: &dyn Fn() -> String) {
        let is_quoted = |end: usize| self.text.as_bytes().get(end) == Some(&b'`');
        if self.setting.dialect.is_native() && (is_quoted(span.start) || is_quoted(span.end)) {
            self.refuse("the API server takes no field name in backticks".into(), span, Some(help()));
        }
    }

    fn select(&mut self, owner: Inferred, name: &str, is_optional: bool, span: &Range<usize>) -> Inferred {
        if name == names::WANTED {
            self.wanted = Some((owner.clone(), self.locals.clone()));
        }
        self.refuse_backticks(span, &|| format!("write `['{name}']`, or test for it with `'{name}' in`"));
        let whole = self.inference.current(&owner.ty);
        let (target, dialect) = (whole.content().unwrap_or(&whole), self.setting.dialect);
        let ty = match (target, target.split()) {
            (Ty::Unsure, _) => Ty::Unsure,
            (Ty::Dyn | Ty::Object(_) | Ty::Open(_), _) => {
                self.inference.fit([(&Ty::Dyn, target)]);
                Ty::Dyn
            }
            (_, ("map", [_, value])) => value.clone(),
            (Ty::Plain("Variables"), _) => Ty::Unsure,
            (_, (owner, _)) if dialect.fields(owner).is_some() => self.field(owner, name, span),
            _ => self.refuse(format!("a value of type `{target}` has no fields, and so no `{name}`"), span, None).ty,
        };
        let ty = if is_optional || whole.content().is_some() { ty.optional() } else { ty };
        let found = Inferred { ty, known: self.read(owner.known, name, span) };
        self.note(span, &found);
        found
    }

    /// The type of a field of a declared struct.
    fn field(&mut self, owner: &str, name: &str, span: &Range<usize>) -> Ty {
        let dialect = self.setting.dialect;
        let fields = || dialect.fields(owner).into_iter().flatten();
        if let Some((_, declared)) = fields().find(|(known, _)| *known == name) {
            return dialect::declared(declared);
        }
        let names = || fields().map(|(known, _)| known);
        let help = did_you_mean(name, names())
            .unwrap_or_else(|| format!("its fields are `{}`", Vec::from_iter(names()).join("`, `")).into());
        let error = CompileError::new(format!("`{name}` is no field of `{owner}`"), span.clone());
        self.reject(CompileError { help: Some(help), ..error }).ty
    }

    fn read(&mut self, owner: Typed, name: &str, span: &Range<usize>) -> Typed {
        // Kubernetes escapes a field that is a reserved word, as in `__namespace__`.
        let name = name.strip_prefix("__").and_then(|name| name.strip_suffix("__")).unwrap_or(name);
        let field = owner.field(name);
        if owner.has_schema() {
            self.reads.push(Read { owner, name: name.into(), span: span.clone(), seeks_one: self.seeks_one });
        }
        field
    }

    fn condition(&mut self, node: &Node, role: &str) {
        let found = self.node(node);
        let describe = |ty: Ty| format!("{role} must be a bool, but this has the type `{ty}`");
        if !self.inference.fit([(&found.ty, &BOOL)]) {
            self.refuse(describe(self.inference.settled(&found.ty)), &node.span, None);
        } else if let Some(refined) = self.refined(&found).filter(|refined| *refined != BOOL) {
            self.doubt(describe(refined), &node.span);
        }
    }

    /// The type by the schemas, if they add to it. A struct is a map when the expression runs.
    fn refined(&self, value: &Inferred) -> Option<Ty> {
        value.known.shape()?;
        let ty = self.inference.settled(&value.ty);
        Some(ty.refined(&value.known, &|_| STRING.map_to(Ty::Dyn))).filter(|refined| *refined != ty)
    }

    /// The schemas of a value that is any of `values`. Where their types differ, only their fields are kept.
    fn any_of(&self, values: &[Inferred]) -> Typed {
        let known = Typed::union(values.iter().map(|value| value.known.clone()));
        if known.shape().is_none() {
            return known;
        }
        let name = |value: &Inferred| {
            let ty = self.refined(value).unwrap_or_else(|| self.inference.settled(&value.ty));
            ty.content().unwrap_or(&ty).split().0
        };
        if values.iter().zip(values.iter().skip(1)).all(|(one, next)| name(one) == name(next)) {
            known
        } else {
            known.blurred()
        }
    }

    /// The first `word` within `span`, or else all of it.
    fn find(&self, word: &str, span: Range<usize>) -> Range<usize> {
        let offset = self.text.get(span.clone()).and_then(|text| text.find(word));
        offset.map_or(span.clone(), |offset| span.start + offset..span.start + offset + word.len())
    }

    fn refuse(&mut self, message: String, span: &Range<usize>, help: Option<String>) -> Inferred {
        self.reject(CompileError { help: help.map(Into::into), ..CompileError::new(message, span.clone()) })
    }

    fn reject(&mut self, error: CompileError) -> Inferred {
        self.faults.push(error);
        Inferred::unsure()
    }

    fn lacks(&mut self, name: &str, span: &Range<usize>) -> Inferred {
        let help = "write it another way, or use a kind of policy that has it";
        self.refuse(format!("{} has no `{name}`", self.setting.dialect.title()), span, Some(help.into()))
    }

    fn doubt(&mut self, message: String, span: &Range<usize>) {
        let doubt = CompileError { code: "type-mismatch", ..CompileError::new(message, span.clone()) };
        self.doubts.push(doubt.or_help("check the field's type in the matched kind, as with `kubectl explain`"));
    }
}
