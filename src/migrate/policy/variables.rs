//! Tidies the variables of a new policy: drops the unused, names what repeats, and spells them out where they are unknown.

use std::cell::Cell;

use super::piece::Piece;
use crate::cel::{Expr, Form, find_names, is_identifier};
use crate::migrate::{Converted, Refusal};
use crate::value::Str;

const GLOBALS: [&str; 5] = ["object", "oldObject", "request", "variables", "namespaceObject"];
const MAX_INLINED: usize = 200;
const MAX_HOISTED: usize = 16;
/// A shorter expression reads better than a name for it.
const MIN_HOISTED_LENGTH: usize = 40;

pub(super) fn reference(name: &str) -> Expr {
    Expr::name("variables").field(name)
}

pub(super) fn reads(expr: &Expr, global: &str) -> bool {
    expr.holds(&|part| match part.form() {
        Form::Name(name) => name == global,
        Form::Written(text) => !find_names(text, global).is_empty(),
        _ => false,
    })
}

/// `expr` with each part replaced for which `change` has another, from the outside in.
pub(super) fn replaced(expr: &Expr, change: &dyn Fn(&Expr) -> Option<Expr>) -> Expr {
    change(expr).unwrap_or_else(|| expr.with_operands(&mut |operand| replaced(operand, change)))
}

/// `expr` with the expression of each variable in place of its name.
pub(in crate::migrate) fn inlined(expr: &Expr, variables: &[(Str, Expr)]) -> Converted<Expr> {
    let (count, mut expr) = (Cell::new(0), expr.clone());
    for (name, value) in variables.iter().rev() {
        let wanted = reference(name);
        expr = replaced(&expr, &|part| (*part == wanted).then(|| (count.set(count.get() + 1), value.clone()).1));
        if count.get() > MAX_INLINED {
            return Err(Refusal::new("a match condition cannot read variables, and these are too many to spell out"));
        }
    }
    Ok(expr)
}

impl Piece {
    pub(super) fn drop_unused_variables(&mut self) {
        for (name, _) in self.variables.clone().iter().rev() {
            let wanted = reference(name);
            let is_read = self.holds(&|part| match part.form() {
                Form::Written(text) => text.contains("variables") && text.contains(name.as_str()),
                _ => *part == wanted,
            });
            self.variables.retain(|(own, _)| is_read || own != name);
        }
    }

    /// Declares `value` before the first variable that reads it, once `change` has put in its name.
    pub(super) fn declare(&mut self, hint: &str, value: &Expr, change: &dyn Fn(&Expr, &Expr) -> Option<Expr>) {
        let mut names = (1..).map(|number| if number == 1 { hint.to_owned() } else { format!("{hint}{number}") });
        let name = names.find(|name| self.variables.iter().all(|(own, _)| own != name)).unwrap_or_default();
        let own = reference(&name);
        self.rewrite(&mut |expr| replaced(expr, &|part| change(part, &own)));
        let first = self.variables.iter().position(|(_, expr)| expr.holds(&|part| *part == own));
        self.variables.insert(first.unwrap_or(self.variables.len()), (name.into(), value.clone()));
    }

    pub(super) fn name_repeats(&mut self) {
        // Match conditions cannot read variables.
        let conditions = std::mem::take(&mut self.conditions);
        for _ in 0..MAX_HOISTED {
            let mut found = Vec::new();
            self.rewrite(&mut |expr| (collect_values(expr, &mut found), expr.clone()).1);
            let repeats = found.iter().filter(|own| found.iter().filter(|other| other == own).nth(1).is_some());
            let longest = repeats.map(|own| (own.print().len(), own)).max_by_key(|(length, _)| *length);
            let Some((_, value)) = longest.filter(|(length, _)| *length >= MIN_HOISTED_LENGTH) else { break };
            match self.variables.iter().position(|(_, own)| own == value) {
                Some(index) if !self.variables.iter().take(index).any(|(_, own)| own.holds(&|part| part == value)) => {
                    let declared = self.variables.remove(index);
                    let own = reference(&declared.0);
                    self.rewrite(&mut |expr| replaced(expr, &|part| (part == value).then(|| own.clone())));
                    self.variables.insert(index, declared);
                }
                _ => self.declare(&hint(value), value, &|part, own| (part == value).then(|| own.clone())),
            }
        }
        self.conditions = conditions;
    }
}

/// The parts of `expr` that could be variables: lists and values with a default that read no local of an outer macro.
fn collect_values(expr: &Expr, found: &mut Vec<Expr>) {
    let is_value = matches!(expr.form(), Form::Call(Some(_), "orValue" | "filter" | "map", _) | Form::Infix("+", _));
    let binds = |local: &Expr| {
        expr.holds(&|part| match part.form() {
            Form::Call(Some(_), "all" | "exists" | "exists_one" | "filter" | "map", arguments) => {
                arguments.first() == Some(local)
            }
            _ => false,
        })
    };
    let is_unfit = |part: &Expr| match part.form() {
        Form::Name(name) => !GLOBALS.contains(&name.as_str()) && !binds(part),
        Form::Collection(crate::cel::Brackets::Object(_), _) | Form::Written(_) => true,
        // Each call must still be made.
        Form::Call(_, name, _) => name.starts_with("random") || name.starts_with("generator"),
        _ => false,
    };
    if is_value && !expr.holds(&is_unfit) {
        found.push(expr.clone());
    }
    expr.with_operands(&mut |operand| (collect_values(operand, found), operand.clone()).1);
}

/// A name for `value`, after the field that it reads.
fn hint(value: &Expr) -> String {
    match value.form() {
        Form::Field(_, key, _) => {
            let mut words = key.rsplit('/').next().unwrap_or(key).split(|letter: char| !letter.is_ascii_alphanumeric());
            let first = words.next().unwrap_or_default().to_owned();
            let name = words.fold(first, |name, word| name + &capitalized(word));
            if is_identifier(&name) { name } else { "value".into() }
        }
        Form::Call(Some(receiver), "filter", _) => format!("selected{}", capitalized(&hint(receiver))),
        Form::Call(Some(_), "map", arguments) => arguments.last().map(hint).unwrap_or_default() + "List",
        Form::Call(Some(receiver), ..) | Form::Index(receiver, ..) => hint(receiver),
        Form::Infix(_, operands) => match operands.last().map(hint).unwrap_or_default() {
            last if last.ends_with("ontainers") => "allContainers".into(),
            last => last,
        },
        _ => "value".into(),
    }
}

fn capitalized(word: &str) -> String {
    word.split_at_checked(1).map_or_else(String::new, |(first, rest)| first.to_uppercase() + rest)
}
