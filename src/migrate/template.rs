//! Translates text and data that hold `{{ }}` variables.

use super::query::{self, Answer, Holes, Start};
use super::scope::Scope;
use super::term::Term;
use super::{Converted, Refusal};
use crate::cel::Expr;
use crate::policy::{references, variables};
use crate::schema::Shape;
use crate::value::{JsonStyle, Path, Value};

const MAX_ROUNDS: usize = 16;
const MAX_TEXT_BYTES: usize = 1 << 20;

/// `written` with its variables filled in, at any depth. It is a constant if it has none.
pub(super) fn translate(written: &Value, scope: &Scope<'_>) -> Converted<Term> {
    answer(written, scope)?.term.plain()
}

/// The same, with what tells a missing key from null. `{{ @ }}` is what `scope` calls `@`.
pub(super) fn answer(written: &Value, scope: &Scope<'_>) -> Converted<Answer> {
    let mut needs = Vec::new();
    let mut inner = |written: &Value| {
        let found = answer(written, scope)?;
        needs.push(found.resolves());
        if found.is_strict { found.term.present() } else { found.term }.plain()
    };
    let term = match written {
        Value::String(text) => {
            return match Filled::of(text, true, scope)? {
                Filled { whole: Some(whole), .. } => Ok(whole),
                Filled { text, holes, needs, .. } => Ok(Answer { term: holes.text(&text)?, is_strict: false, needs }),
            };
        }
        Value::List(items) => query::written_list(&items.iter().map(inner).collect::<Converted<Vec<_>>>()?)?,
        Value::Map(map) => {
            let entries = map.entries().iter().map(|(key, item)| Ok((inner(&key.clone().into())?, inner(item)?)));
            query::written_map(&entries.collect::<Converted<Vec<_>>>()?)?
        }
        _ => Term::constant(written),
    };
    Ok(Answer { term, is_strict: false, needs: Expr::all(&needs) })
}

/// A text in which a word stands for each variable that is not constant.
pub(super) struct Filled {
    pub(super) text: String,
    pub(super) holes: Holes,
    /// Whether the variables resolve.
    pub(super) needs: Expr,
    /// Set if the text is one variable, which keeps its type.
    whole: Option<Answer>,
}

impl Filled {
    pub(super) fn text(text: &str, scope: &Scope<'_>) -> Converted<Self> {
        Self::of(text, false, scope)
    }

    /// Each round fills the innermost variables.
    fn of(text: &str, keeps_type: bool, scope: &Scope<'_>) -> Converted<Self> {
        let text = references::resolve(text, &Path::root(), &Value::Null)
            .map_err(|_| Refusal::new("a `$( )` reference to another part of the policy is not converted"))?;
        if text.contains("{{") {
            Holes::check(&text)?;
        }
        let mut filled = Self { text, holes: Holes::default(), needs: true.into(), whole: None };
        for _ in 0..MAX_ROUNDS {
            let (text, mut done, mut ends_shallow) = (std::mem::take(&mut filled.text), 0, false);
            for span in variables::find(&text) {
                let (query, is_shallow) = variables::expression(text.get(span.clone()).unwrap_or_default());
                let found = match scope.named("@").filter(|_| query == "@") {
                    Some(term) => Answer { term: term.clone(), is_strict: true, needs: true.into() },
                    None => query::answer(&query, Start::Braces, &filled.holes, scope)?,
                };
                if found.resolves().as_bool() == Some(false) {
                    return Err(Refusal::new(format!("the variable `{query}` never has a value")));
                }
                if keeps_type && span.len() == text.len() {
                    filled.whole = Some(Answer { needs: Expr::all(&[filled.needs.clone(), found.needs]), ..found });
                    return Ok(filled);
                }
                filled.text.push_str(text.get(done..span.start).unwrap_or_default());
                filled.push(found, is_shallow)?;
                (done, ends_shallow) = (span.end, is_shallow);
            }
            filled.text.push_str(text.get(done..).unwrap_or_default());
            if done == 0 || ends_shallow {
                filled.text = filled.text.replace("\\{{", "{{");
                return Ok(filled);
            }
        }
        Err(Refusal::new(format!("variables nest more than {MAX_ROUNDS} levels deep")))
    }

    fn push(&mut self, found: Answer, is_shallow: bool) -> Converted<()> {
        self.needs = Expr::all(&[self.needs.clone(), found.resolves()]);
        let piece = match found.term.as_constant() {
            Some(known) if is_shallow => spelt(known).replace("{{", "\\{{"),
            Some(known) => spelt(known),
            None => self.holes.add(if found.is_strict { found.term.present() } else { found.term }),
        };
        self.text.push_str(&piece);
        if self.text.len() > MAX_TEXT_BYTES { Err(Refusal::new("a text grows past 1 MiB")) } else { Ok(()) }
    }
}

fn spelt(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_json_as(JsonStyle::Go), str::to_owned)
}

/// The string that `term` becomes inside a longer text.
pub(super) fn to_text(term: &Term) -> Converted<Expr> {
    if let Some(known) = term.as_constant() {
        return Ok(Expr::text(&spelt(known)));
    }
    let value = term.present().plain()?.expr;
    let call = |name| Expr::call(name, std::slice::from_ref(&value));
    let text = match term.shape() {
        Shape::String if term.is_optional => return Ok(term.or(&Expr::text("null"))),
        Shape::String => value.clone(),
        Shape::Integer | Shape::Boolean | Shape::IntOrString | Shape::Quantity | Shape::Scalar => call("string"),
        Shape::Any => call("type").infix("==", &Expr::name("string")).choose(&call("string"), &call("json.marshal")),
        _ => call("json.marshal"),
    };
    Ok(term.is_present().choose(&text, &Expr::text("null")))
}
