//! Variables inside a query or a text. A word stands in for each, so that the text around it can be parsed.

use super::{has_type, list_of, map_of, string};
use crate::cel::{Expr, Form};
use crate::migrate::template::to_text;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::plan::classic::holds_text;
use crate::schema::Shape;
use crate::value::Value;

const MARK: &str = "__hole_";
const END: &str = "__";

#[derive(Default)]
pub(in crate::migrate) struct Holes(Vec<Term>);

impl Holes {
    /// Refuses a text that could be mistaken for one with holes.
    pub(in crate::migrate) fn check(text: &str) -> Converted<()> {
        if text.contains(MARK) { Err(Refusal::new(format!("the text `{MARK}` is reserved"))) } else { Ok(()) }
    }

    /// The word for `term`.
    pub(in crate::migrate) fn add(&mut self, term: Term) -> String {
        self.0.push(term);
        format!("{MARK}{}{END}", self.0.len() - 1)
    }

    /// Turns a hole that is a whole JSON literal, or an index, into a name.
    pub(super) fn parsable(&self, text: &str) -> String {
        (0..self.0.len()).fold(text.to_owned(), |text, number| {
            let word = format!("{MARK}{number}{END}");
            let text = text.replace(&format!("`{word}`"), &format!("json{word}"));
            match text.split_once(&format!("[{word}]")) {
                // An odd number of quotes before it puts it inside a string.
                Some((before, after)) if before.matches(['\'', '"', '`']).count() % 2 == 0 => {
                    let is_first = before.trim_end().ends_with('|');
                    format!("{before}{}index{word}{after}", if is_first { "" } else { "." })
                }
                _ => text,
            }
        })
    }

    fn whole(&self, word: &str) -> Option<&Term> {
        self.0.get(word.strip_prefix(MARK)?.strip_suffix(END)?.parse::<usize>().ok()?)
    }

    pub(super) fn as_index(&self, name: &str) -> Option<Term> {
        let term = self.whole(name.strip_prefix("index")?)?.present();
        let is_whole = term.shape() == Shape::Integer;
        Some(if is_whole { term } else { Term::scalar(Expr::call("int", &[term.expr]), Shape::Integer) })
    }

    /// The value of a hole between backticks: a string is read as JSON there.
    pub(super) fn as_json(&self, name: &str) -> Option<Term> {
        let term = self.whole(name.strip_prefix("json")?)?;
        let value = term.present().expr;
        let read = Expr::call("json.unmarshal", std::slice::from_ref(&value));
        let expr = match term.shape() {
            Shape::String => read,
            Shape::List | Shape::Map | Shape::Struct | Shape::Integer | Shape::Number | Shape::Boolean => {
                return Some(term.clone());
            }
            _ => has_type(&value, "string").choose(&read, &value),
        };
        Some(Term::certain(expr, Sort::Unknown).when(&term.is_present()))
    }

    /// The string that `text` becomes.
    pub(in crate::migrate) fn text(&self, text: &str) -> Converted<Term> {
        if self.0.is_empty() || !text.contains(MARK) {
            return Ok(Term::constant(&text.into()));
        }
        if let Some(term) = self.whole(text).filter(|term| !term.is_optional && matches!(term.sort, Sort::Amount)) {
            return Ok(term.clone());
        }
        if let Some(term) = self.whole(text).filter(|term| !term.is_optional && term.shape() == Shape::Quantity) {
            return Ok(Term::certain(to_text(term)?, term.sort.clone()));
        }
        let mut pieces = text.split(MARK);
        let mut parts = vec![Expr::text(pieces.next().unwrap_or_default())];
        for piece in pieces {
            let found = piece
                .split_once(END)
                .and_then(|(number, rest)| self.0.get(number.parse::<usize>().ok()?).zip(Some(rest)));
            let (term, rest) = found.ok_or_else(|| Refusal::new("a nested variable stands where it cannot be read"))?;
            parts.extend([to_text(term)?, Expr::text(rest)]);
        }
        parts.retain(|part| *part != Expr::text(""));
        Ok(string(match parts.as_slice() {
            [only] => only.clone(),
            _ => Form::Infix("+", parts).into(),
        }))
    }

    /// A literal of a query, with the holes in its strings filled.
    pub(super) fn filled(&self, value: &Value) -> Converted<Term> {
        Ok(match value {
            _ if self.0.is_empty() || !holds_text(value, &|text| text.contains(MARK)) => Term::constant(value),
            Value::List(items) => list_of(&items.iter().map(|item| self.filled(item)).collect::<Converted<Vec<_>>>()?),
            Value::Map(map) => {
                let entries = map.entries().iter().map(|(key, item)| Ok((self.text(key)?, self.filled(item)?)));
                map_of(&entries.collect::<Converted<Vec<_>>>()?)
            }
            _ => self.text(value.text())?,
        })
    }
}
