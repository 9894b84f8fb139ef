//! Builds the tree of an expression by the grammar of the CEL specification. Macros stay calls.

use std::ops::Range;

use super::tokens::{Sort, Token};
use super::{is_reserved, literal};
use crate::cel::operators::Operator;
use crate::cel::{CompileError, Val};

/// The binary operators, from the loosest to the tightest.
const LEVELS: [&[(&str, Operator)]; 3] = [
    &[
        ("==", Operator::Equal),
        ("!=", Operator::NotEqual),
        ("<", Operator::Less),
        ("<=", Operator::LessOrEqual),
        (">", Operator::Greater),
        (">=", Operator::GreaterOrEqual),
        ("in", Operator::In),
    ],
    &[("+", Operator::Add), ("-", Operator::Subtract)],
    &[("*", Operator::Multiply), ("/", Operator::Divide), ("%", Operator::Remainder)],
];

pub(in crate::cel) struct Tree<'a> {
    pub(in crate::cel) form: Form<'a>,
    /// Without any parentheses around it.
    pub(in crate::cel) span: Range<usize>,
}

pub(in crate::cel) enum Form<'a> {
    Constant(Val),
    /// One that is rooted has a leading dot, and passes over the locals.
    Name {
        name: &'a str,
        is_rooted: bool,
    },
    Select {
        operand: Box<Tree<'a>>,
        field: Word<'a>,
        is_optional: bool,
    },
    Index {
        operands: Box<[Tree<'a>; 2]>,
        is_optional: bool,
    },
    Call {
        target: Option<Box<Tree<'a>>>,
        name: Word<'a>,
        arguments: Vec<Tree<'a>>,
    },
    Not(Box<Tree<'a>>),
    Negate(Box<Tree<'a>>),
    Binary(Operator, Box<[Tree<'a>; 2]>),
    /// `||` if a true term is decisive, or else `&&`.
    Logic {
        decisive: bool,
        terms: Vec<Tree<'a>>,
    },
    Conditional(Box<[Tree<'a>; 3]>),
    List(Vec<Item<'a>>),
    Map(Vec<Item<'a>>),
    /// With the name of its type, and where that is written.
    Object(String, Range<usize>, Vec<Item<'a>>),
}

pub(in crate::cel) struct Word<'a> {
    pub(in crate::cel) text: &'a str,
    pub(in crate::cel) span: Range<usize>,
}

/// An item of a list, or an entry of a map or an object.
pub(in crate::cel) struct Item<'a> {
    pub(in crate::cel) key: Option<Tree<'a>>,
    pub(in crate::cel) value: Tree<'a>,
    pub(in crate::cel) is_optional: bool,
}

type Parsed<T> = Result<T, CompileError>;

struct Parser<'t, 'a> {
    rest: &'t [Token<'a>],
    /// The end of the last token that was taken.
    end: usize,
    length: usize,
}

/// The height of `tokens` is checked already, which bounds the recursion. `length` is that of their text.
pub(super) fn parse<'a>(tokens: &[Token<'a>], length: usize) -> Parsed<Tree<'a>> {
    let mut parser = Parser { rest: tokens, end: 0, length };
    let tree = parser.expression()?;
    if parser.rest.is_empty() { Ok(tree) } else { Err(parser.unexpected(None)) }
}

fn error(message: &str, span: Range<usize>) -> CompileError {
    CompileError::new(format!("syntax error: {message}"), span)
}

impl<'a> Parser<'_, 'a> {
    fn start(&self) -> usize {
        self.rest.first().map_or(self.length, |token| token.start)
    }

    fn is_at(&self, mark: &str) -> bool {
        self.rest.first().is_some_and(|token| token.sort == Sort::Mark && token.text == mark)
    }

    fn take_if(&mut self, is_wanted: impl FnOnce(Sort) -> bool) -> Option<Token<'a>> {
        let (token, rest) = self.rest.split_first().filter(|(token, _)| is_wanted(token.sort))?;
        (self.rest, self.end) = (rest, token.span().end);
        Some(*token)
    }

    fn skip(&mut self, mark: &str) -> bool {
        self.is_at(mark) && self.take_if(|_| true).is_some()
    }

    fn expect(&mut self, mark: &str) -> Parsed<()> {
        if self.skip(mark) { Ok(()) } else { Err(self.unexpected(Some(&format!("`{mark}`")))) }
    }

    fn unexpected(&self, wanted: Option<&str>) -> CompileError {
        let Some(token) = self.rest.first() else {
            return error("the expression ends too early", self.length..self.length);
        };
        let message = match (token.text, wanted) {
            (text, _) if token.sort == Sort::Stray && text.ends_with(['\'', '"']) => "this quote is not closed".into(),
            (half @ ("&" | "|" | "="), _) => format!("unexpected `{half}`, expected `{half}{half}`"),
            (text, Some(wanted)) => format!("unexpected `{text}`, expected {wanted}"),
            (text, None) => format!("unexpected `{text}`"),
        };
        error(&message, token.span())
    }

    fn since(&self, start: usize, form: Form<'a>) -> Tree<'a> {
        Tree { form, span: start..self.end }
    }

    fn expression(&mut self) -> Parsed<Tree<'a>> {
        let (start, condition) = (self.start(), self.logic(true)?);
        if !self.skip("?") {
            return Ok(condition);
        }
        let then = self.logic(true)?;
        self.expect(":")?;
        let form = Form::Conditional(Box::new([condition, then, self.expression()?]));
        Ok(self.since(start, form))
    }

    fn logic(&mut self, decisive: bool) -> Parsed<Tree<'a>> {
        let term = |parser: &mut Self| if decisive { parser.logic(false) } else { parser.binary(0) };
        let (mark, start, first) = (if decisive { "||" } else { "&&" }, self.start(), term(self)?);
        if !self.is_at(mark) {
            return Ok(first);
        }
        let mut terms = vec![first];
        while self.skip(mark) {
            terms.push(term(self)?);
        }
        Ok(self.since(start, Form::Logic { decisive, terms }))
    }

    /// Takes the operators of `LEVELS` from `loosest` on.
    fn binary(&mut self, loosest: usize) -> Parsed<Tree<'a>> {
        let (start, mut left) = (self.start(), self.unary()?);
        while let Some((level, operator)) = self.next_operator().filter(|(level, _)| *level >= loosest) {
            self.take_if(|_| true);
            let form = Form::Binary(operator, Box::new([left, self.binary(level + 1)?]));
            left = self.since(start, form);
        }
        Ok(left)
    }

    fn next_operator(&self) -> Option<(usize, Operator)> {
        let next = self.rest.first().filter(|token| !matches!(token.text, ")" | "," | "]" | "&&" | "||"))?;
        let find = |operators: &[(&str, Operator)]| Some(operators.iter().find(|(mark, _)| *mark == next.text)?.1);
        LEVELS.iter().enumerate().find_map(|(level, operators)| Some((level, find(operators)?)))
    }

    /// As in cel-go, two signs cancel out, and only a lone minus is part of a number.
    fn unary(&mut self) -> Parsed<Tree<'a>> {
        let (start, sign, mut is_odd) = (self.start(), if self.is_at("!") { "!" } else { "-" }, false);
        let is_literal = self.is_at_negative_number();
        while !is_literal && self.skip(sign) {
            is_odd = !is_odd;
        }
        let operand = self.member()?;
        Ok(match (is_odd, sign) {
            (false, _) => operand,
            (true, "!") => self.since(start, Form::Not(operand.into())),
            (true, _) => self.since(start, Form::Negate(operand.into())),
        })
    }

    fn is_at_negative_number(&self) -> bool {
        let is_signed = |number: &Token<'_>| number.sort == Sort::Number && !number.text.ends_with(['u', 'U']);
        self.is_at("-") && self.rest.get(1).is_some_and(is_signed)
    }

    fn member(&mut self) -> Parsed<Tree<'a>> {
        let (start, tokens, mut tree) = (self.start(), self.rest, self.primary()?);
        loop {
            let form = if self.skip(".") {
                let (is_optional, field) = (self.skip("?"), self.field()?);
                let is_plain = !is_optional && field.span.len() == field.text.len();
                match is_plain && self.skip("(") {
                    true => Form::Call { target: Some(tree.into()), name: field, arguments: self.arguments()? },
                    false => Form::Select { operand: tree.into(), field, is_optional },
                }
            } else if self.skip("[") {
                let (is_optional, key) = (self.skip("?"), self.expression()?);
                self.expect("]")?;
                Form::Index { operands: Box::new([tree, key]), is_optional }
            } else if let Some(name) = self.is_at("{").then(|| self.dotted_name(tokens)).flatten() {
                self.skip("{");
                Form::Object(name, tree.span, self.items("}", Some(Self::field_as_key))?)
            } else {
                return Ok(tree);
            };
            tree = self.since(start, form);
        }
    }

    /// Such as `Object.spec`, if only names and dots were taken from `tokens`.
    fn dotted_name(&self, tokens: &[Token<'a>]) -> Option<String> {
        let taken = tokens.iter().take(tokens.len() - self.rest.len()).skip_while(|token| token.text == ".");
        taken.map(|token| (token.sort == Sort::Name || token.text == ".").then_some(token.text)).collect()
    }

    fn field(&mut self) -> Parsed<Word<'a>> {
        let token = self.take_if(|sort| matches!(sort, Sort::Name | Sort::QuotedName));
        let token = token.ok_or_else(|| self.unexpected(Some("the name of a field")))?;
        Ok(Word { text: token.text.trim_matches('`'), span: token.span() })
    }

    fn field_as_key(&mut self) -> Parsed<Tree<'a>> {
        self.field().map(|Word { text, span }| Tree { form: Form::Constant(text.into()), span })
    }

    fn primary(&mut self) -> Parsed<Tree<'a>> {
        let (start, is_negative) = (self.start(), self.is_at_negative_number() && self.skip("-"));
        let form = if let Some(token) = self.take_if(|sort| matches!(sort, Sort::Keyword | Sort::Number | Sort::Text)) {
            let (value, complaint) = match token.sort {
                Sort::Number => (literal::number(token.text, is_negative), "this number is malformed or too large"),
                Sort::Text => (literal::text(token.text), "this text has an unknown escape"),
                _ => (Some(token.text.parse().map_or(Val::Null, Val::Bool)), ""),
            };
            Form::Constant(value.ok_or_else(|| error(complaint, token.span()))?)
        } else if self.skip("(") {
            let inner = self.expression()?;
            return self.expect(")").map(|()| inner);
        } else if self.skip("[") {
            Form::List(self.items("]", None)?)
        } else if self.skip("{") {
            Form::Map(self.items("}", Some(Self::expression))?)
        } else {
            self.name_or_call()?
        };
        Ok(self.since(start, form))
    }

    fn name_or_call(&mut self) -> Parsed<Form<'a>> {
        let is_rooted = self.skip(".");
        let token = self.take_if(|sort| sort == Sort::Name).ok_or_else(|| self.unexpected(None))?;
        let (text, span) = (token.text, token.span());
        if is_reserved(text) {
            return Err(error(&format!("`{text}` is a reserved word"), span));
        }
        Ok(match self.skip("(") {
            true if is_rooted && text == "has" => {
                return Err(error("`has` is a macro, and takes no leading dot", span));
            }
            true => Form::Call { target: None, name: Word { text, span }, arguments: self.arguments()? },
            false => Form::Name { name: text, is_rooted },
        })
    }

    fn arguments(&mut self) -> Parsed<Vec<Tree<'a>>> {
        let (mut arguments, mut has_more) = (Vec::new(), !self.is_at(")"));
        while has_more {
            arguments.push(self.expression()?);
            has_more = self.skip(",");
        }
        self.expect(")").map(|()| arguments)
    }

    /// Up to `closer`. A comma may follow the last, or stand alone.
    fn items(&mut self, closer: &str, read_key: Option<fn(&mut Self) -> Parsed<Tree<'a>>>) -> Parsed<Vec<Item<'a>>> {
        let (mut items, mut has_more) = (Vec::new(), !self.skip(","));
        while has_more && !self.is_at(closer) {
            let (is_optional, key) = (self.skip("?"), read_key.map(|read| read(self)).transpose()?);
            if key.is_some() {
                self.expect(":")?;
            }
            items.push(Item { key, value: self.expression()?, is_optional });
            has_more = self.skip(",");
        }
        self.expect(closer).map(|()| items)
    }
}
