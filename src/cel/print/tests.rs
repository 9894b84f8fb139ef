//! The printer's layout, its round trip through the parser, and guards for written CEL.

use super::*;
use crate::cel::syntax::{self, Tree, parse};

#[test]
fn has_no_more_brackets_than_it_needs() {
    let [a, b, c] = ["a", "b", "c"].map(Expr::name);
    for (expr, expected) in [
        (a.infix("+", &b).infix("*", &c), "(a + b) * c"),
        (a.infix("-", &b).infix("-", &c), "a - b - c"),
        (a.infix("-", &b.infix("-", &c)), "a - (b - c)"),
        (a.infix("in", &b).not(), "!(a in b)"),
        (Expr::all(&[a.clone(), b.infix("==", &c)]).not(), "!a || b != c"),
        (a.choose(&b, &c).field("d"), "(a ? b : c).d"),
        (a.optional_field("app.io/name").field("in"), "a[?'app.io/name']['in']"),
        (Expr::from(-1).method("f", &[]), "(-1).f()"),
    ] {
        assert_eq!(expr.print(), expected);
    }
}

#[test]
fn breaks_a_long_expression_at_its_outermost_operators() {
    let item = Expr::name("container");
    let test = |key: &str| item.field("securityContext").field(key).infix("==", &false.into());
    let body = Expr::all(&[test("privileged"), test("allowPrivilegeEscalation")]);
    assert_eq!(
        Expr::name("containers").each("all", &item, &body).print(),
        "containers.all(container,\n  container.securityContext.privileged == false &&\n  \
         container.securityContext.allowPrivilegeEscalation == false)"
    );
}

fn random_text(random: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 14] = ["a", "'", "\"", "\\", "\n", "\r", "\0", "//", ")", " ", "é", "\u{2028}", "in", "'''"];
    (0..random.usize(..4)).filter_map(|_| random.choice(PIECES)).collect()
}

/// A tree, and the outline that its parsed text must have.
fn random_expr(random: &mut fastrand::Rng, depth: usize) -> (Expr, String) {
    let choice = random.usize(..if depth == 0 { 2 } else { 9 });
    let text = random_text(random);
    let mut operand = || random_expr(random, depth - 1);
    match choice {
        0 => (Expr::name("aRatherLongName"), "name".into()),
        1 => (Expr::text(&text), format!("{text:?}")),
        2 => {
            let (expr, outline) = operand();
            (Form::Not(expr).into(), format!("not({outline})"))
        }
        3 => {
            let (expr, outline) = operand();
            (expr.field(&text), format!("get({outline},{text:?})"))
        }
        4 => {
            let [(a, one), (b, two), (c, three)] = [operand(), operand(), operand()];
            (Form::Conditional([a, b, c]).into(), format!("if({one},{two},{three})"))
        }
        _ => {
            let [(a, one), (b, two)] = [operand(), operand()];
            let (expr, name) = match choice {
                5 => (a.method("f", &[b]), "call"),
                6 => (Expr::list(&[a, b]), "list"),
                7 => (a.infix(random.choice(["&&", "||"]).unwrap(), &b), "logic"),
                _ => (a.infix(random.choice(["==", "in", "<", "+", "-", "*", "%"]).unwrap(), &b), "binary"),
            };
            (expr, format!("{name}({one},{two})"))
        }
    }
}

fn outline(tree: &Tree<'_>) -> String {
    use syntax::Form;
    let (name, operands): (&str, Vec<&Tree<'_>>) = match &tree.form {
        Form::Constant(value) => return format!("{:?}", value.as_str().unwrap()),
        Form::Name { .. } => return "name".into(),
        Form::Select { operand, field, .. } => return format!("get({},{:?})", outline(operand), field.text),
        Form::Index { operands, .. } => ("get", operands.iter().collect()),
        Form::Not(operand) => ("not", vec![operand]),
        Form::Conditional(operands) => ("if", operands.iter().collect()),
        Form::Call { target, arguments, .. } => ("call", target.as_deref().into_iter().chain(arguments).collect()),
        Form::List(items) => ("list", items.iter().map(|item| &item.value).collect()),
        Form::Logic { terms, .. } => ("logic", terms.iter().collect()),
        Form::Binary(_, operands) => ("binary", operands.iter().collect()),
        _ => ("other", Vec::new()),
    };
    format!("{name}({})", operands.into_iter().map(outline).collect::<Vec<_>>().join(","))
}

#[test]
fn what_is_printed_parses_to_the_same_tree() {
    let mut random = fastrand::Rng::with_seed(15);
    for _ in 0..1000 {
        let (expr, expected) = random_expr(&mut random, 4);
        let text = expr.print();
        assert_eq!(parse(&text).map(|(tree, _)| outline(&tree)).ok(), Some(expected), "{text}");
    }
}

fn only_globals_are_certain(route: &[String]) -> Known {
    Known { is_certain: route.len() == 1, is_no_bool: false, is_quantity: false }
}

#[test]
fn guards_give_a_missing_key_the_verdict_that_is_asked_for() {
    let mut guards = Guards::new(&only_globals_are_certain);
    guards.declare("ports", "o.ports").unwrap();
    for (text, fallback, expected) in [
        ("o.a == 1", false, "has(o.a) && o.a == 1"),
        ("o.a == 1", true, "!has(o.a) || o.a == 1"),
        ("o.a == 1 || o.b == 2", false, "(has(o.a) && o.a == 1) || (has(o.b) && o.b == 2)"),
        ("!has(o.a.b) || o.a.b == 1", false, "has(o.a) && (!has(o.a.b) || o.a.b == 1)"),
        ("!o.?a.?b.hasValue() || o.a.b == 1", false, "!o.?a.?b.hasValue() || o.a.b == 1"),
        ("(o.a + o.b).size() > 0", false, "has(o.a) && has(o.b) && (o.a + o.b).size() > 0"),
        ("o['a/b'] == o.?c.orValue('')", false, "'a/b' in o && o['a/b'] == o.?c.orValue('')"),
        (
            "!variables.ports.exists(p, p.n == 22)",
            false,
            "has(o.ports) && !variables.ports.exists(p, !has(p.n) || p.n == 22)",
        ),
        ("[o].map(p, p.n) == [1]", false, "[o].all(p, has(p.n)) && [o].map(p, p.n) == [1]"),
        ("--o.a", true, "--(!has(o.a) || o.a)"),
        ("o.filter(o.a) == []", false, "has(o.a) && o.filter(o.a) == []"),
    ] {
        assert_eq!(guards.total(text, fallback).as_deref(), Some(expected));
    }
}

#[test]
fn guards_that_would_grow_without_bound_are_given_up() {
    let text = (0..30).fold("o.a".to_owned(), |inner, level| format!("(o.b{level} || [{inner}] == [o.c])"));
    assert_eq!(Guards::new(&only_globals_are_certain).total(&text, false), None);
}
