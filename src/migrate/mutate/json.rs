//! Translates `patchesJson6902`. Kyverno creates missing parents and forgives a missing path on `remove`, which a
//! JSON Patch in CEL must spell out.

use super::place::Place;
use super::steps::{
    self, Loop, Pointer, Step, add, collection, constant_text, is_same_list, reads, repeated, size, some, when,
};
use crate::cel::{Brackets, Expr, Form};
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, template};
use crate::policy::variables;
use crate::schema::Shape;
use crate::value::{Map, Value};
use crate::yaml;

/// Stands on both sides of a variable's number while the text is read as YAML. It is for private use in Unicode.
const MARK: char = '\u{e000}';

pub(super) fn translate(text: &str, root: &Place, loops: &[Loop], scope: &Scope<'_>) -> Converted<Vec<Step>> {
    let (masked, variables) = masked(text)?;
    let operations = yaml::parse_str(&masked).ok().filter(|operations| operations.as_list().is_some());
    let operations = operations
        .ok_or_else(|| Refusal::new("the patch is no list of operations until its variables are filled in"))?;
    let mut patch = Patch { variables, root, loops, scope, effects: Vec::new(), before: Vec::new(), steps: Vec::new() };
    operations.items().iter().try_for_each(|operation| patch.operation(operation))?;
    patch.finish()
}

struct Variable<'t> {
    text: &'t str,
    is_quoted: bool,
}

/// `text` with a number in place of each outermost variable.
fn masked(text: &str) -> Converted<(String, Vec<Variable<'_>>)> {
    if text.contains(MARK) {
        return Err(Refusal::new("the patch holds the private character U+E000"));
    }
    // Blanking the innermost variables lays bare those around them.
    let (mut blanked, mut spans) = (text.to_owned(), Vec::<std::ops::Range<usize>>::new());
    for _ in 0..crate::value::MAX_DEPTH {
        for span in variables::find(&blanked) {
            blanked.replace_range(span.clone(), &"x".repeat(span.len()));
            spans.retain(|inner| !span.contains(&inner.start));
            spans.insert(spans.partition_point(|other| other.start < span.start), span);
        }
    }
    let (mut masked, mut found, mut done) = (String::new(), Vec::new(), 0);
    for span in spans {
        masked.push_str(text.get(done..span.start).unwrap_or_default());
        let is_quoted = masked.ends_with(['"', '\'']);
        masked.push_str(&format!("{MARK}{}{MARK}", found.len()));
        done = span.end;
        found.push(Variable { text: text.get(span).unwrap_or_default(), is_quoted });
    }
    Ok((masked + text.get(done..).unwrap_or_default(), found))
}

/// What an earlier operation has done at a path.
enum Effect {
    /// There is a map or a list now, which is the old one if there was one.
    Ensured,
    /// The value with its variables masked, or null.
    Set(Value),
    /// The items of a list have moved, or the value is not known.
    Unknown,
}

struct Patch<'p, 'a> {
    variables: Vec<Variable<'p>>,
    root: &'p Place,
    loops: &'p [Loop],
    scope: &'p Scope<'a>,
    effects: Vec<(Pointer, Effect)>,
    /// What the loops would repeat, and must happen only once.
    before: Vec<Step>,
    steps: Vec<Step>,
}

struct Token {
    text: Expr,
    /// Set if it names an item of a list.
    index: Option<Expr>,
}

impl Token {
    fn is_in_list(&self) -> bool {
        self.index.is_some() || constant_text(&self.text) == Some("-")
    }
}

impl Patch<'_, '_> {
    fn unmasked(&self, text: &str) -> String {
        let original = |number: &str| self.variables.get(number.parse::<usize>().ok()?).map(|variable| variable.text);
        let pieces = text.split(MARK).enumerate();
        pieces.map(|(place, piece)| if place % 2 == 0 { piece } else { original(piece).unwrap_or_default() }).collect()
    }

    fn tokens(&self, pointer: &Value) -> Converted<Vec<Token>> {
        if !pointer.text().starts_with('/') {
            return Err(Refusal::new("a path of the patch does not start with `/`"));
        }
        let token = |written: &str| {
            let term = template::translate(&self.unmasked(written).into(), self.scope)?.present();
            let index = written.parse::<i64>().ok().map(Expr::from);
            let index = index.or((term.shape() == Shape::Integer).then(|| term.expr.clone()));
            Ok(Token { text: template::to_text(&term)?, index })
        };
        pointer.text().split('/').skip(1).map(token).collect()
    }

    /// `written` as a template whose variables read names that `scope` gains, each with the type that YAML would give it.
    fn template(&self, written: &Value, scope: &mut Scope<'_>) -> Converted<Value> {
        Ok(match written {
            Value::List(items) => items.iter().map(|item| self.template(item, scope)).collect::<Converted<_>>()?,
            Value::Map(map) => {
                let entries = map.entries().iter();
                let entries = entries.map(|(key, child)| Ok((self.unmasked(key).into(), self.template(child, scope)?)));
                entries.collect::<Converted<Map>>()?.into()
            }
            Value::String(text) => {
                let number = text.strip_prefix(MARK).and_then(|rest| rest.strip_suffix(MARK)?.parse::<usize>().ok());
                let Some((number, variable)) = number.and_then(|number| Some((number, self.variables.get(number)?)))
                else {
                    return Ok(self.unmasked(text).into());
                };
                let term = template::translate(&variable.text.into(), self.scope)?;
                let parsed = Expr::call("yaml.parse", &[term.present().expr]);
                let term = match term.shape() {
                    _ if variable.is_quoted => Term::scalar(template::to_text(&term)?, Shape::String),
                    _ if term.is_optional && term.shape() != Shape::String => term,
                    Shape::String => {
                        Term::certain(term.is_present().choose(&parsed, &(&Value::Null).into()), Sort::Unknown)
                    }
                    Shape::Any | Shape::IntOrString => {
                        let is_text =
                            Expr::call("type", std::slice::from_ref(&term.expr)).infix("==", &Expr::name("string"));
                        Term::certain(is_text.choose(&parsed, &term.expr), Sort::Unknown)
                    }
                    _ => term,
                };
                let name = format!("patchValue{number}");
                *scope = scope.with(&name, term);
                format!("{{{{{name}}}}}").into()
            }
            _ => written.clone(),
        })
    }

    /// What is at the end of `tokens` by now, or `None` if that is not known.
    fn find(&self, tokens: &[Token]) -> Option<Term> {
        let (mut current, mut path) = (Some(self.root.current.clone()), Vec::new());
        for token in tokens {
            current = current.map(|parent| self.child(&parent, token));
            path.push(token.text.clone());
            match self.effects.iter().rfind(|(own, effect)| *own == path && !matches!(effect, Effect::Ensured)) {
                Some((_, Effect::Set(value))) if !value.text().contains(MARK) => current = Some(Term::constant(value)),
                Some(_) => current = None,
                None => {}
            }
        }
        current
    }

    fn child(&self, parent: &Term, token: &Token) -> Term {
        let index = token.index.as_ref().filter(|_| !matches!(parent.shape(), Shape::Map | Shape::Struct));
        let Some(index) = index else {
            let key = match constant_text(&token.text) {
                Some(text) => Expr::text(&text.replace("~1", "/").replace("~0", "~")),
                None => [["~1", "/"], ["~0", "~"]]
                    .iter()
                    .fold(token.text.clone(), |key, pair| key.method("replace", &pair.map(Expr::text))),
            };
            return steps::member(parent, &key);
        };
        if let Some(each) =
            self.loops.iter().find(|each| each.index == *index && is_same_list(&each.list, &parent.expr))
        {
            return Term::certain(each.element.clone(), parent.sort.item());
        }
        let number = index.literal().and_then(Value::as_i64);
        if let (Some(list), Some(number)) = (parent.as_constant(), number) {
            let position =
                if number < 0 { number + i64::try_from(list.items().len()).unwrap_or_default() } else { number };
            let item = usize::try_from(position).ok().and_then(|position| list.items().get(position));
            return Term::constant(item.unwrap_or(&Value::Null));
        }
        let position = match number.filter(|number| *number < 0) {
            Some(number) => size(&parent.or(&Expr::list(&[]))).infix("-", &number.saturating_neg().into()),
            None => index.clone(),
        };
        Term {
            expr: Form::Index(parent.expr.clone(), position, true).into(),
            is_optional: true,
            sort: parent.sort.item(),
        }
    }

    /// Whether there is something at the end of `tokens` by now.
    fn is_present(&self, tokens: &[Token]) -> Converted<Expr> {
        let path = pointer(tokens);
        match self.effects.iter().rfind(|(own, _)| *own == path) {
            Some((_, Effect::Set(value))) => Ok((!value.is_null()).into()),
            Some(_) => Ok(true.into()),
            None => self
                .find(tokens)
                .map(|found| found.is_present())
                .ok_or_else(|| Refusal::new("an operation depends on what an earlier one has moved or computed")),
        }
    }

    /// Adds `steps`, which must not run twice for one path: ahead of the loops whose elements `path` does not name.
    fn once(&mut self, path: &[Expr], condition: &Expr, steps: Vec<Step>) {
        let is_named = |each: &Loop| path.iter().any(|token| each.is_read_by(token));
        match self.loops.split_at_checked(self.loops.iter().rposition(is_named).map_or(0, |last| last + 1)) {
            Some((outer, inner @ [_, ..])) => {
                let condition = Expr::all(&[condition.clone(), some(inner, &true.into())]);
                self.before.extend(repeated(outer, when(&condition, steps)));
            }
            _ => self.steps.extend(when(condition, steps)),
        }
    }

    fn create_parents(&mut self, tokens: &[Token]) -> Converted<()> {
        for (length, next) in tokens.iter().enumerate().skip(1) {
            let parent = tokens.get(..length).unwrap_or_default();
            let (path, is_missing) = (pointer(parent), self.is_present(parent)?.not());
            let empty = collection(if next.is_in_list() { Brackets::List } else { Brackets::Map }, &[]);
            self.once(&path, &is_missing, add(&path, empty));
            if is_missing.as_bool() != Some(false) {
                self.effects.push((path, Effect::Ensured));
            }
        }
        Ok(())
    }

    fn operation(&mut self, written: &Value) -> Converted<()> {
        let names = ["add", "remove", "replace", "move", "copy", "test"];
        let name = names.into_iter().find(|name| written.field("op").text() == *name);
        let name = name.ok_or_else(|| Refusal::new("the `op` of an operation is unknown"))?;
        let tokens = self.tokens(written.field("path"))?;
        let from = matches!(name, "move" | "copy").then(|| self.tokens(written.field("from"))).transpose()?;
        let mut value = None;
        if matches!(name, "add" | "replace" | "test") {
            let mut scope = self.scope.clone();
            let term = template::translate(&self.template(written.field("value"), &mut scope)?, &scope)?;
            value = Some(term.or(&(&Value::Null).into()));
        }
        let (path, is_item) = (pointer(&tokens), tokens.last().is_some_and(Token::is_in_list));
        let step = Step::Operation { name, path: path.clone(), from: from.as_deref().map(pointer), value };
        match name {
            "remove" if is_item && !self.loops.is_empty() => {
                let (last, innermost) = (tokens.last().and_then(|token| token.index.as_ref()), self.loops.last());
                let list = tokens.split_last().and_then(|(_, list)| self.find(list));
                let is_own = innermost
                    .zip(list)
                    .is_some_and(|(each, list)| last == Some(&each.index) && is_same_list(&each.list, &list.expr));
                if !is_own && !innermost.is_some_and(|each| each.is_descending && last == Some(&each.index)) {
                    return Err(Refusal::new("a `foreach` removes items other than its own elements"));
                }
                self.steps.extend(when(&self.is_present(&tokens)?, vec![step]));
            }
            "remove" => self.once(&path, &self.is_present(&tokens)?, vec![step]),
            "add" => self.create_parents(&tokens).map(|()| self.steps.push(step))?,
            _ => self.steps.push(step),
        }
        if let Some(from) = from.filter(|_| name == "move") {
            self.note(&from, true, Effect::Set(Value::Null));
        }
        match name {
            "test" => {}
            "move" | "copy" => self.note(&tokens, true, Effect::Unknown),
            _ => self.note(&tokens, name != "replace", Effect::Set(written.field("value").clone())),
        }
        Ok(())
    }

    /// With `shifts`, an operation on an item moves the later ones.
    fn note(&mut self, tokens: &[Token], shifts: bool, effect: Effect) {
        let (tokens, effect) = match tokens.split_last() {
            Some((last, list)) if shifts && last.is_in_list() => (list, Effect::Unknown),
            _ => (tokens, effect),
        };
        let path = pointer(tokens);
        self.effects.retain(|(own, _)| !own.starts_with(&path));
        self.effects.push((path, effect));
    }

    fn finish(self) -> Converted<Vec<Step>> {
        let removes = |each: &Loop, step: &Step| matches!(step, Step::Operation { name: "remove", path, .. } if path.last().is_some_and(|last| matches!(last.form(), Form::Call(_, "string", own) if own.contains(&each.index))));
        let Some((each, outer)) = self
            .loops
            .split_last()
            .filter(|(each, _)| !each.is_descending && self.steps.iter().any(|step| removes(each, step)))
        else {
            return Ok([self.before, repeated(self.loops, self.steps)].concat());
        };
        if self.steps.len() > 1 || reads(&steps::expression(&self.steps), &each.element) {
            return Err(Refusal::new("a `foreach` removes its elements in ascending order, and does more besides"));
        }
        // Upstream quirk: each removal moves the later items, and an index past the new end is forgiven.
        let removed = self.scope.local("removed", Sort::Unknown).0.expr;
        let guard = each.index.infix("+", &removed).infix("<", &size(&each.list));
        let indices = Loop {
            list: each.collect(&each.index),
            index: removed,
            element: each.index.clone(),
            guard,
            is_descending: false,
        };
        Ok([self.before, repeated(&[outer, &[indices]].concat(), self.steps)].concat())
    }
}

fn pointer(tokens: &[Token]) -> Pointer {
    tokens.iter().map(|token| token.text.clone()).collect()
}
