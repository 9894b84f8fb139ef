//! Completion and hover. Both ask what could stand at the cursor, and hover picks the one that does.

mod expressions;
mod fields;
mod kinds;
#[cfg(test)]
mod tests;
mod variables;

use std::ops::Range;

use super::cursor::{Cursor, Role};
use super::{Completion, Hover, Sort};
use crate::lint::Position;
use crate::policy::model::Model;
use crate::schema::typed::Definitions;
use crate::value::{Step, Str};

struct Offer {
    label: Str,
    sort: Sort,
    /// A type, or signatures with a line for each.
    detail: String,
    description: String,
}

/// What could stand in place of a word.
struct Offers {
    /// In the cursor's text.
    word: Range<usize>,
    part: Part,
    list: Vec<Offer>,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Key,
    Value,
    Expression,
}

impl Offers {
    fn new(word: Range<usize>, part: Part) -> Self {
        Self { word, part, list: Vec::new() }
    }

    /// The first of a name counts, and a function gains the signatures of its namesakes.
    fn add(&mut self, label: &str, sort: Sort, detail: &str, description: &str) {
        let is_call = |sort| sort == Sort::Function;
        match self.list.iter_mut().find(|known| known.label == label && is_call(known.sort) == is_call(sort)) {
            Some(known) if is_call(sort) && !known.detail.contains(detail) => known.detail += &format!("\n{detail}"),
            Some(_) => {}
            None => self.list.push(Offer {
                label: label.into(),
                sort,
                detail: detail.into(),
                description: description.into(),
            }),
        }
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// The key that the cursor's path ends with, past any indices.
fn last_key(steps: &[Step]) -> &str {
    steps.iter().rev().find_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).unwrap_or("")
}

fn offers(cursor: &mut Cursor, definitions: &Definitions) -> Option<Offers> {
    if let Some(offers) = kinds::header(cursor) {
        return Some(offers);
    }
    let root = kinds::identify(&mut cursor.document)?;
    let (model, _) = Model::decode(&cursor.document);
    let position = Position::of(&model, &cursor.path, definitions);
    expressions::offers(cursor, &position).or_else(|| fields::offers(cursor, root, position.subject, definitions))
}

pub(crate) fn complete(text: &str, offset: usize, definitions: &Definitions) -> Vec<Completion> {
    let Some(mut cursor) = Cursor::at(text, offset) else { return Vec::new() };
    let written = cursor.document.at(&cursor.path).cloned().unwrap_or_default();
    let Some(Offers { word, part, list }) = offers(&mut cursor, definitions) else { return Vec::new() };
    // In an expression, what follows the cursor may be the next operand.
    let replaced = cursor.span(word.start..if part == Part::Expression { cursor.offset } else { word.end });
    if text.get(replaced.clone()).is_none_or(|old| old.contains('\n')) {
        return Vec::new();
    }
    let (own, is_alone) = (cursor.text.get(word.clone()).unwrap_or_default(), word.len() == cursor.text.len());
    let has_colon = cursor.role == Role::Key { has_colon: true };
    let mut completions = Vec::new();
    for Offer { label, sort, detail, description } in list {
        let text = match part {
            Part::Key if written.get(&label).is_some() && !(has_colon && label == own) && is_alone => continue,
            Part::Key if cursor.is_plain && is_alone && !has_colon => format!("{label}: "),
            Part::Value if cursor.is_plain && matches!(&*label, "" | "*") => format!("\"{label}\""),
            _ => label.to_string(),
        };
        let label = if label.is_empty() { "\"\"".into() } else { label };
        let detail = detail.lines().next().unwrap_or_default().to_owned();
        completions.push(Completion { label, sort, detail, description, text, replaced: replaced.clone() });
    }
    completions
}

pub(crate) fn hover(text: &str, offset: usize, definitions: &Definitions) -> Option<Hover> {
    let mut cursor = Cursor::at(text, offset)?;
    let Offers { mut word, part, list } = offers(&mut cursor, definitions)?;
    let mut after = cursor.text.get(word.end..)?;
    // The namespace of a function is part of its name.
    if let Some(rest) = after.strip_prefix('.').map(|rest| rest.trim_start_matches(is_name_letter))
        && let whole = (word.start..cursor.text.len() - rest.len())
        && rest.starts_with('(')
        && list.iter().any(|offer| cursor.text.get(whole.clone()) == Some(&offer.label))
    {
        (word, after) = (whole, rest);
    }
    let name = cursor.text.get(word.clone()).filter(|name| !name.is_empty())?;
    let is_call = part == Part::Expression && after.trim_start().starts_with('(');
    let named = || list.iter().filter(|offer| offer.label == name);
    let Offer { label, sort, detail, description } =
        named().find(|offer| (offer.sort == Sort::Function) == is_call).or_else(|| named().next())?;
    let heading = match sort {
        Sort::Function => detail.clone(),
        _ if detail.is_empty() => label.to_string(),
        _ => format!("{label}: {detail}"),
    };
    let markdown = format!("```text\n{}\n```\n{description}", heading.replace('`', "'"));
    Some(Hover { span: cursor.span(word), markdown })
}
