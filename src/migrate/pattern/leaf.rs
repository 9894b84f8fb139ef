//! Translates the leaves of a pattern: literals, and strings of operators, ranges and wildcards.

use super::masks::{Masks, is_masked};
use crate::cel::Expr;
use crate::kube::quantity::Quantity;
use crate::kube::wildcard::has_wildcard;
use crate::migrate::conditions::equal_numbers;
use crate::migrate::operand::{Kind, Operand, Reading, any_of, equal, first_fitting, is_name_field, may_match_number};
use crate::migrate::scope::Scope;
use crate::migrate::{Converted, Refusal};
use crate::pattern::{Comparand, Scalar, ScalarTerm, is_range};
use crate::schema::Shape;
use crate::value::Value;

/// Whether the string `value` matches `pattern`, which has no variables.
pub(in crate::migrate) fn matches_text(pattern: &str, value: &Operand) -> Converted<Expr> {
    let pattern = Scalar::compile(&pattern.into());
    match value.constant() {
        Some(value) => Ok(pattern.matches(value).into()),
        None => terms(&pattern, value, Kind::Text, &|text| Ok(Operand::of(&text.into()))),
    }
}

/// `value` is there, or is a constant null.
pub(super) fn matches(pattern: &Scalar, value: &Operand, masks: &Masks, scope: &Scope<'_>) -> Converted<Expr> {
    let written = pattern.written.text();
    if let Some(value) = value.constant().filter(|_| !is_masked(written)) {
        return Ok(pattern.matches(value).into());
    }
    let uncover = |text: &str| masks.uncover(text, scope).map(|own| own.holding(own.term.present()));
    let whole = if is_masked(written) { uncover(written)? } else { Operand::of(&pattern.written) };
    let is_absent = value.constant().is_some_and(Value::is_null);
    let test = |own: Kind, kind: Kind| match (own, kind) {
        (Kind::Text, _) => terms(pattern, value, kind, &|text| {
            Ok(if text == written { whole.as_text() } else { uncover(text)?.printed() })
        }),
        _ if is_absent => Ok(false.into()),
        (_, Kind::Text) if own.is_number() => Ok(equal_numbers(&whole, value, (own, kind))),
        _ if own.is_number() && kind.is_number() => Ok(equal_numbers(value, &whole, (kind, own))),
        (Kind::Boolean, Kind::Boolean) => Ok(equal(value.expr(), whole.expr())),
        _ => Ok(false.into()),
    };
    match &pattern.written {
        // Upstream quirk: null matches the zero value of every scalar type.
        Value::Null => value.by_kind(&|kind| {
            Ok(match kind {
                Kind::Text => equal(value.expr(), &Expr::text("")),
                Kind::Boolean => equal(value.expr(), &false.into()),
                _ if kind.is_number() => equal_numbers(value, &Operand::of(&0_i64.into()), (kind, Kind::Integer)),
                _ => false.into(),
            })
        }),
        _ if is_absent => whole.by_kind(&|own| test(own, Kind::Integer)),
        _ => value.by_kind(&|kind| whole.by_kind(&|own| test(own, kind))),
    }
}

fn terms(pattern: &Scalar, value: &Operand, kind: Kind, read: &dyn Fn(&str) -> Converted<Operand>) -> Converted<Expr> {
    let written = pattern.written.text();
    if kind == Kind::Boolean && !is_masked(written) {
        let accepted = [true, false].map(|flag| pattern.matches(&flag.into()));
        return Ok(match accepted {
            [yes, no] if yes == no => yes.into(),
            [yes, _] => equal(value.expr(), &yes.into()),
        });
    }
    let one = |sign, bound: &Comparand| {
        let bound_text = &bound.text;
        if is_masked(bound_text) && is_range(&bound_text.replace(|letter: char| !letter.is_ascii(), "")) {
            return Err(Refusal::new("a variable in the pattern may form a range, which CEL cannot interpret"));
        }
        Ok(compare(value, kind, sign, &read(bound_text)?))
    };
    let term = |term: &ScalarTerm| match term {
        ScalarTerm::Compare(operator, bound) => one(operator.sign(), bound),
        ScalarTerm::Inside(low, high) => Ok(Expr::all(&[one(">=", low)?, one("<=", high)?])),
        ScalarTerm::Outside(low, high) => Ok(Expr::any(&[one("<", low)?, one(">", high)?])),
    };
    let alternatives = pattern.alternatives.iter().map(|terms| {
        let broken = terms.iter().map(|own| Ok(term(own)?.not())).collect::<Converted<Vec<_>>>()?;
        Ok(any_of(&broken).not())
    });
    let mut alternatives = alternatives.collect::<Converted<Vec<_>>>()?;
    // A range such as `2024-01` is ordinary text too.
    if kind == Kind::Text && is_range(written) {
        alternatives.push(equal(value.expr(), &Expr::text(written)));
    }
    Ok(any_of(&alternatives))
}

/// Compares as durations if both sides are, or else as quantities, or else as text.
fn compare(value: &Operand, kind: Kind, sign: &'static str, bound: &Operand) -> Expr {
    let is_absent = value.constant().is_some_and(Value::is_null);
    let known = bound.constant().map(Value::text);
    let (as_duration, as_quantity) = (Reading::duration_or_zero(bound), Reading::quantity(bound));
    let is_amount = Expr::any(&[as_duration.fits.clone(), as_quantity.fits.clone()]).as_bool() == Some(true);
    let is_match = match kind {
        Kind::List | Kind::Map => return false.into(),
        // What equals an amount as text is one itself.
        _ if is_amount => false.into(),
        Kind::Text => bound.accepts(value.expr()),
        Kind::Boolean => bound.accepts(value.printed().expr()),
        _ => match known {
            Some("?*" | "*?") => true.into(),
            Some(text) if !has_wildcard(text) || !may_match_number(text, "") => false.into(),
            None if bound.is_name => false.into(),
            _ => bound.accepts(value.printed().expr()),
        },
    };
    let as_text = match sign {
        "==" if !is_absent => is_match,
        "!=" if !is_absent => is_match.not(),
        _ => false.into(),
    };
    if kind == Kind::Text && matches!(sign, "==" | "!=") && is_name_field(value.expr()) && is_name_field(bound.expr()) {
        return as_text;
    }
    let text = if is_absent { Operand::of(&"0".into()) } else { value.printed().as_text() };
    let text = if kind == Kind::Text { value.as_text() } else { text };
    let mut pairs = Vec::new();
    // A quantity that is a duration too, such as `500m`, has the same order either way.
    let is_only_quantity =
        value.term.shape() == Shape::Quantity || kind.is_number() && as_quantity.fits.as_bool() == Some(true);
    if !is_only_quantity {
        pairs.push([Reading::duration_or_zero(&text), as_duration]);
    }
    pairs.push(match known {
        Some(known) if kind.is_number() => {
            let amount = Reading::of_amount(Quantity::parse(known).map(Quantity::as_f64));
            [Reading::number(value, kind, false), amount.beside(value)]
        }
        _ => [Reading::quantity(&text), as_quantity],
    });
    first_fitting(&pairs, sign, as_text)
}
