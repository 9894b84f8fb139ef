//! Holds the printer and the guards to the parser, for `fuzz/`.

use super::{Brackets, Expr, Form, Guards, Item, Known, is_identifier};
use crate::cel::Val;
use crate::cel::operators::Operator;
use crate::cel::syntax::{self, Tree, parse};

/// Brackets and guards add levels, which must stay within the parser's limit.
const MOST_HEIGHT: usize = 40;

pub(crate) fn print_and_read_back(text: &str) {
    let Some((tree, _)) = parse(text).ok().filter(|(_, height)| *height <= MOST_HEIGHT) else { return };
    let expr = rebuilt(&tree);
    let printed = expr.print();
    assert_eq!(parse(&printed).ok().map(|(tree, _)| rebuilt(&tree)), Some(expr), "printed as {printed:?}");
    let wrapped = Expr::from(Form::Written(text.into())).field("a").print();
    assert!(parse(&wrapped).is_ok(), "wrapped as {wrapped:?}");
    let know = |route: &[String]| Known { is_certain: route.len() == 1, is_no_bool: false, is_quantity: false };
    let mut guards = Guards::new(&know);
    guards.declare("pod", "object.spec");
    let guarded = [guards.total(text, false), guards.total(text, true), guards.has_value(text)];
    for guarded in guarded.iter().flatten().filter(|guarded| (1..4096).contains(&guarded.len())) {
        assert!(parse(guarded).is_ok(), "guarded as {guarded:?}");
    }
}

/// The tree as the printer's own, with a stand-in for each name and literal that it never prints.
fn rebuilt(tree: &Tree<'_>) -> Expr {
    use syntax::Form as Parsed;
    let all = |trees: &[Tree<'_>]| Vec::from_iter(trees.iter().map(rebuilt));
    let collection = |brackets: Brackets, items: &[syntax::Item<'_>]| {
        let key = |key: &Tree<'_>| if let Brackets::Object(_) = brackets { Expr::text("key") } else { rebuilt(key) };
        let items = items.iter().map(|item| Item {
            key: item.key.as_ref().map(key),
            value: rebuilt(&item.value),
            is_optional: item.is_optional,
        });
        Form::Collection(brackets.clone(), items.collect())
    };
    Expr::from(match &tree.form {
        Parsed::Constant(value @ (Val::String(_) | Val::Int(_) | Val::Double(_) | Val::Bool(_))) => {
            Form::Literal(value.to_value().unwrap_or_default())
        }
        Parsed::Name { name, .. } if is_identifier(name) => Form::Name((*name).into()),
        Parsed::Constant(_) | Parsed::Name { .. } => Form::Name("other".into()),
        Parsed::Select { operand, field, is_optional } => {
            Form::Field(rebuilt(operand), field.text.into(), *is_optional)
        }
        Parsed::Index { operands, is_optional } => {
            let [operand, key] = operands.each_ref().map(rebuilt);
            match key.literal().and_then(|key| key.as_str()) {
                Some(key) => Form::Field(operand, key.into(), *is_optional),
                None => Form::Index(operand, key, *is_optional),
            }
        }
        Parsed::Call { target, arguments, .. } => Form::Call(target.as_deref().map(rebuilt), "f", all(arguments)),
        Parsed::Not(operand) => Form::Not(rebuilt(operand)),
        Parsed::Negate(operand) => Form::Call(None, "f", vec![rebuilt(operand)]),
        Parsed::Binary(operator, operands) => Form::Infix(sign(*operator), all(&**operands)),
        Parsed::Logic { decisive, terms } => Form::Infix(if *decisive { "||" } else { "&&" }, all(terms)),
        Parsed::Conditional(operands) => Form::Conditional(operands.each_ref().map(rebuilt)),
        Parsed::List(items) => collection(Brackets::List, items),
        Parsed::Map(items) => collection(Brackets::Map, items),
        Parsed::Object(_, _, items) => collection(Brackets::Object("Object.spec".into()), items),
    })
}

fn sign(operator: Operator) -> &'static str {
    match operator {
        Operator::Add => "+",
        Operator::Subtract => "-",
        Operator::Multiply => "*",
        Operator::Divide | Operator::Remainder => "%",
        Operator::In => "in",
        Operator::Less => "<",
        _ => "==",
    }
}
