//! The terms of a condition, for an index that rules out many conditions by one evaluation.

use super::operators::Operator;
use super::tree::{Kind, Node};
use super::{Activation, Program, Val};
use crate::value::Str;

/// An operand of the outermost `&&`. The condition is false if the term has a reading that fits none of `patterns`.
pub(crate) struct Term<'a> {
    /// Terms of the same text and sort have the same reading.
    pub(crate) text: &'a str,
    /// Whether it compares a string with constants. The reading is then that string, and else `true` or `false`.
    pub(crate) compares: bool,
    /// With wildcards.
    pub(crate) patterns: Vec<Str>,
}

impl Program {
    pub(crate) fn terms(&self) -> impl Iterator<Item = Term<'_>> {
        conjuncts(&self.root).into_iter().map(|term| match self.comparison(term) {
            Some((operand, patterns)) => Term { text: self.text_of(operand), compares: true, patterns },
            None => Term { text: self.text_of(term), compares: false, patterns: vec!["true".into()] },
        })
    }

    /// `None` for an error, or a value of another type.
    pub(crate) fn read_term(&self, index: usize, activation: &dyn Activation) -> Option<Str> {
        let term = *conjuncts(&self.root).get(index)?;
        let operand = self.comparison(term).map(|(operand, _)| operand);
        match (self.evaluate_part(operand.unwrap_or(term), activation).ok()?, operand) {
            (Val::String(text), Some(_)) => Some(text),
            (Val::Bool(holds), None) => Some(if holds { "true" } else { "false" }.into()),
            _ => None,
        }
    }

    fn text_of(&self, node: &Node) -> &str {
        self.text.get(node.span.clone()).unwrap_or(&self.text)
    }

    /// The operand that `term` compares with constant strings, and a pattern for each.
    fn comparison<'a>(&self, term: &'a Node) -> Option<(&'a Node, Vec<Str>)> {
        let string =
            |node: &Node| if let Kind::Constant(value) = &node.kind { value.as_str().map(Str::new) } else { None };
        match &term.kind {
            Kind::Binary(Operator::Equal, operands) => {
                let [left, right] = &**operands;
                string(right).map(|text| (left, vec![text])).or_else(|| Some((right, vec![string(left)?])))
            }
            Kind::Binary(Operator::In, operands) => {
                let [operand, Node { kind: Kind::Constant(list), .. }] = &**operands else { return None };
                Some((operand, list.as_list()?.iter().map(|item| item.as_str().map(Str::new)).collect::<Option<_>>()?))
            }
            Kind::Call(call) => match (call.name, call.arguments.as_slice()) {
                ("startsWith", [operand, start]) => Some((operand, vec![format!("{}*", string(start)?).into()])),
                ("endsWith", [operand, end]) => Some((operand, vec![format!("*{}", string(end)?).into()])),
                _ => None,
            },
            Kind::Logic { decisive: true, terms } => {
                let (operand, mut patterns) = self.comparison(terms.first()?)?;
                for term in terms.iter().skip(1) {
                    let is_alike = |(other, _): &(&Node, _)| self.text_of(other) == self.text_of(operand);
                    patterns.extend(self.comparison(term).filter(is_alike)?.1);
                }
                Some((operand, patterns))
            }
            _ => None,
        }
    }
}

fn conjuncts(node: &Node) -> Vec<&Node> {
    match &node.kind {
        Kind::Logic { decisive: false, terms } => terms.iter().flat_map(conjuncts).collect(),
        _ => vec![node],
    }
}
