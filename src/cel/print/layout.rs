//! Prints an expression with no more brackets than it needs, and breaks it over lines where it is long.

use std::fmt::Write;

use super::{Brackets, Expr, Form, Item};
use crate::cel::syntax::is_reserved;
use crate::value::Value;

const WIDTH: usize = 100;
const INDENT: usize = 2;

/// How tightly a form binds.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Rank {
    Conditional,
    Or,
    And,
    Relation,
    Sum,
    Product,
    Unary,
    Member,
}

pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first: char| !first.is_ascii_digit())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        && !is_reserved(name)
}

impl Expr {
    pub(crate) fn print(&self) -> String {
        if let Form::Written(text) = self.form() {
            return text.to_string();
        }
        let mut printer = Printer { out: String::new(), indent: 0, is_flat: false };
        printer.expr(self, Rank::Conditional);
        printer.out
    }

    fn rank(&self) -> Rank {
        match self.form() {
            Form::Conditional(_) | Form::Written(_) => Rank::Conditional,
            Form::Infix("||", _) => Rank::Or,
            Form::Infix("&&", _) => Rank::And,
            Form::Infix("+" | "-", _) => Rank::Sum,
            Form::Infix("*" | "/" | "%", _) => Rank::Product,
            Form::Infix(..) => Rank::Relation,
            Form::Not(_) => Rank::Unary,
            Form::Literal(number) if number.as_f64().is_some_and(f64::is_sign_negative) => Rank::Unary,
            _ => Rank::Member,
        }
    }
}

struct Printer {
    out: String,
    indent: usize,
    is_flat: bool,
}

impl Printer {
    fn column(&self) -> usize {
        self.out.rsplit('\n').next().map_or(0, str::len)
    }

    /// A line break, or else `flat`.
    fn gap(&mut self, flat: &str) {
        match self.is_flat {
            true => self.out.push_str(flat),
            false => _ = write!(self.out, "\n{:1$}", "", self.indent),
        }
    }

    fn indented(&mut self, print: &dyn Fn(&mut Self)) {
        self.indent += INDENT;
        print(self);
        self.indent -= INDENT;
    }

    /// On the rest of the line if it fits there. It gets brackets if it binds less tightly than `least`.
    fn expr(&mut self, expr: &Expr, least: Rank) {
        if !self.is_flat {
            let (start, room) = (self.out.len(), WIDTH.saturating_sub(self.column()));
            self.is_flat = true;
            self.expr(expr, least);
            self.is_flat = false;
            if self.out.len() - start <= room {
                return;
            }
            self.out.truncate(start);
        }
        if expr.rank() >= least {
            return self.form(expr);
        }
        self.out.push('(');
        self.indented(&|printer| printer.form(expr));
        self.out.push(')');
    }

    fn form(&mut self, expr: &Expr) {
        match expr.form() {
            Form::Literal(value) => self.literal(value),
            Form::Name(name) => self.out.push_str(name),
            // A comment would swallow what follows on its line.
            Form::Written(text) => self.out.extend([text.trim(), if text.contains("//") { "\n" } else { "" }]),
            Form::Field(operand, key, is_optional) if is_identifier(key) || key == "namespace" => {
                self.expr(operand, Rank::Member);
                self.out.extend([if *is_optional { ".?" } else { "." }, key]);
            }
            Form::Field(operand, key, is_optional) => self.index(operand, &Expr::text(key), *is_optional),
            Form::Index(operand, key, is_optional) => self.index(operand, key, *is_optional),
            Form::Call(receiver, name, arguments) => self.call(receiver.as_ref(), name, arguments),
            Form::Not(operand) => {
                self.out.push('!');
                self.expr(operand, Rank::Member);
            }
            Form::Infix(operator, operands) => self.infix(expr.rank(), operator, operands),
            Form::Conditional([condition, then, otherwise]) => {
                self.expr(condition, Rank::Or);
                self.indented(&|printer| {
                    for (mark, branch, least) in [("? ", then, Rank::Or), (": ", otherwise, Rank::Conditional)] {
                        printer.gap(" ");
                        printer.out.push_str(mark);
                        printer.indented(&|printer| printer.expr(branch, least));
                    }
                });
            }
            Form::Collection(brackets, items) => self.collection(brackets, items),
        }
    }

    fn index(&mut self, operand: &Expr, key: &Expr, is_optional: bool) {
        self.expr(operand, Rank::Member);
        self.out.push_str(if is_optional { "[?" } else { "[" });
        self.expr(key, Rank::Conditional);
        self.out.push(']');
    }

    fn infix(&mut self, rank: Rank, operator: &str, operands: &[Expr]) {
        for (place, operand) in operands.iter().enumerate() {
            if place > 0 {
                self.out.extend([" ", operator]);
                if rank == Rank::Relation { self.out.push(' ') } else { self.gap(" ") }
            }
            // `&&` inside `||` gets brackets too, for the reader.
            let least = match rank {
                Rank::Or | Rank::And => Rank::Relation,
                Rank::Sum | Rank::Product if place == 0 => rank,
                Rank::Relation => Rank::Sum,
                Rank::Sum => Rank::Product,
                _ => Rank::Unary,
            };
            self.expr(operand, least);
        }
    }

    /// The names that a macro binds stay on its line, and its body goes below.
    fn call(&mut self, receiver: Option<&Expr>, name: &str, arguments: &[Expr]) {
        if let Some(receiver) = receiver {
            self.expr(receiver, Rank::Member);
            self.out.push('.');
        }
        self.out.extend([name, "("]);
        self.indented(&|printer| {
            for (place, argument) in arguments.iter().enumerate() {
                printer.out.push_str(if place == 0 { "" } else { "," });
                match argument.form() {
                    Form::Name(_) | Form::Literal(_) => printer.out.push_str(if place == 0 { "" } else { " " }),
                    Form::Collection(_, items) if items.is_empty() && place == 0 => {}
                    _ => printer.gap(if place == 0 { "" } else { " " }),
                }
                printer.expr(argument, Rank::Conditional);
            }
        });
        self.out.push(')');
    }

    fn collection(&mut self, brackets: &Brackets, items: &[Item]) {
        let (name, open, close) = match brackets {
            Brackets::List => ("", "[", "]"),
            Brackets::Map => ("", "{", "}"),
            Brackets::Object(name) => (name.as_str(), "{", "}"),
        };
        self.out.extend([name, open]);
        self.indented(&|printer| {
            for (place, item) in items.iter().enumerate() {
                printer.out.push_str(if place == 0 { "" } else { "," });
                printer.gap(if place == 0 { "" } else { " " });
                printer.out.push_str(if item.is_optional { "?" } else { "" });
                if let Some(key) = &item.key {
                    match key.literal().and_then(Value::as_str).filter(|_| !name.is_empty()) {
                        Some(field) => printer.out.push_str(field),
                        None => printer.expr(key, Rank::Or),
                    }
                    printer.out.push_str(": ");
                }
                printer.expr(&item.value, Rank::Conditional);
            }
        });
        if !items.is_empty() {
            self.gap("");
        }
        self.out.push_str(close);
    }

    fn literal(&mut self, value: &Value) {
        match value {
            Value::String(text) => self.string(text),
            Value::Float(number) => _ = write!(self.out, "{number:?}"),
            _ => self.out.push_str(&value.to_json()),
        }
    }

    fn string(&mut self, text: &str) {
        let is_odd = |letter: char| letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{feff}');
        if text.contains('\\') && !text.contains(|letter| letter == '\'' || is_odd(letter)) && !text.ends_with('\\') {
            return self.out.extend(["r'", text, "'"]);
        }
        let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
        self.out.push(quote);
        for letter in text.chars() {
            match letter {
                '\n' => self.out.push_str("\\n"),
                _ if letter == '\\' || letter == quote => self.out.extend(['\\', letter]),
                _ if is_odd(letter) => _ = write!(self.out, "\\u{:04x}", u32::from(letter)),
                _ => self.out.push(letter),
            }
        }
        self.out.push(quote);
    }
}
