//! Reads an operand as a duration, a quantity, a number or a version, and compares by the first reading that fits.

use super::{Kind, Operand, equal};
use crate::cel::Expr;
use crate::go::duration;
use crate::go::version_range::parse_version;
use crate::kube::quantity::Quantity;
use crate::migrate::query::unspelt;
use crate::migrate::term::Sort;
use crate::schema::Shape;
use crate::value::Value;

/// CEL cannot ask whether `duration`, `double` or `int` would succeed.
const DURATION: &str = "^[-+]?(([0-9]+[.]?[0-9]*|[.][0-9]+)([nuµμm]?s|m|h))+$";
const DECIMAL: &str = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,2})?$";
const WHOLE: &str = "^[-+]?[0-9]{1,18}$";

pub(in crate::migrate) struct Reading {
    /// Whether the operand can be read so.
    pub(in crate::migrate) fits: Expr,
    value: Expr,
    /// Whether it is compared by methods.
    is_opaque: bool,
}

impl Reading {
    fn new(fits: impl Into<Expr>, value: Expr) -> Self {
        Self { fits: fits.into(), value, is_opaque: false }
    }

    fn of_text(text: &Operand, function: &'static str, regex: &str, parses: &dyn Fn(&str) -> bool) -> Self {
        if let Some(span) = unspelt(text.expr()) {
            return Self::new(function == "duration", span.clone());
        }
        let fits = match text.constant() {
            Some(value) => parses(value.text()).into(),
            None => text.expr().method("matches", &[Expr::text(regex)]),
        };
        Self::new(fits, Expr::call(function, std::slice::from_ref(text.expr())))
    }

    fn opaque(text: &Operand, [test, function]: [&'static str; 2], parses: &dyn Fn(&str) -> bool) -> Self {
        let call = |name| Expr::call(name, std::slice::from_ref(text.expr()));
        let fits = match text.constant() {
            Some(value) => parses(value.text()).into(),
            None if unspelt(text.expr()).is_some() => false.into(),
            None if matches!(text.term.sort, Sort::Amount) => (function == "quantity").into(),
            None => call(test),
        };
        Self { fits, value: call(function), is_opaque: true }
    }

    /// A duration with a unit.
    pub(in crate::migrate) fn duration(text: &Operand) -> Self {
        Self::of_text(text, "duration", DURATION, &|text| text != "0" && duration::parse(text).is_some())
    }

    /// A duration, which may be a bare `0`.
    pub(in crate::migrate) fn duration_or_zero(text: &Operand) -> Self {
        Self::of_text(text, "duration", &format!("^0$|{DURATION}"), &|text| duration::parse(text).is_some())
    }

    pub(in crate::migrate) fn quantity(text: &Operand) -> Self {
        Self::opaque(text, ["isQuantity", "quantity"], &|text| Quantity::parse(text).is_some())
    }

    pub(in crate::migrate) fn version(text: &Operand) -> Self {
        Self::opaque(text, ["isSemver", "semver"], &|text| parse_version(text).is_some())
    }

    /// A number, or text that spells one. `is_whole` admits only the text of an integer.
    pub(in crate::migrate) fn number(operand: &Operand, kind: Kind, is_whole: bool) -> Self {
        match operand.constant().and_then(Value::as_str) {
            _ if kind.is_number() => Self::new(true, operand.expr().clone()),
            Some(text) if let Ok(whole) = text.parse::<i64>() => Self::new(true, whole.into()),
            Some(text) => Self::of_amount(text.parse().ok().filter(|number: &f64| !is_whole && number.is_finite())),
            None if is_whole => Self::of_text(operand, "int", WHOLE, &|_| false),
            None => Self::of_text(operand, "double", DECIMAL, &|_| false),
        }
    }

    pub(in crate::migrate) fn of_amount(amount: Option<f64>) -> Self {
        let number = Value::Float(amount.unwrap_or_default());
        let whole = number.as_i64().filter(|whole| whole.unsigned_abs() < 1 << 53);
        Self::new(amount.is_some(), whole.map_or_else(|| (&number).into(), Expr::from))
    }

    /// This number as that many whole seconds.
    pub(in crate::migrate) fn seconds(self) -> Self {
        let text = match self.value.literal().and_then(Value::as_f64) {
            Some(seconds) => Expr::text(&format!("{}s", (seconds as i64).clamp(-9_223_372_036, 9_223_372_036))),
            None => Expr::call("string", &[Expr::call("int", &[self.value])]).infix("+", &Expr::text("s")),
        };
        Self::new(self.fits, Expr::call("duration", &[text]))
    }

    /// The checker takes `==` only between numbers of one type, and `other` may have either.
    pub(in crate::migrate) fn beside(self, other: &Operand) -> Self {
        let value = match (self.value.literal(), other.term.shape()) {
            _ if other.constant().is_some() => self.value,
            (Some(Value::Int(whole)), Shape::Number) => (&Value::Float(*whole as f64)).into(),
            (Some(Value::Float(_)), Shape::Integer) | (None, Shape::Number) => Expr::call("dyn", &[self.value]),
            _ => self.value,
        };
        Self { value, ..self }
    }

    pub(in crate::migrate) fn compare(&self, operator: &'static str, other: &Self) -> Expr {
        let method = |name| self.value.method(name, std::slice::from_ref(&other.value));
        let number = |side: &Self| side.value.literal()?.as_f64();
        match (operator, self.is_opaque, number(self).zip(number(other))) {
            ("==", ..) => equal(&self.value, &other.value),
            ("!=", ..) => equal(&self.value, &other.value).not(),
            (.., Some((left, right))) if left == right => operator.ends_with('=').into(),
            (.., Some((left, right))) => ((left < right) == operator.starts_with('<')).into(),
            (">", true, _) => method("isGreaterThan"),
            ("<", true, _) => method("isLessThan"),
            (_, true, _) => method("compareTo").infix(operator, &0.into()),
            _ => self.value.infix(operator, &other.value),
        }
    }
}

/// Compares the first pair of which both sides fit.
pub(in crate::migrate) fn first_fitting(pairs: &[[Reading; 2]], operator: &'static str, otherwise: Expr) -> Expr {
    pairs.iter().rfold(otherwise, |otherwise, [left, right]| {
        Expr::all(&[left.fits.clone(), right.fits.clone()]).choose(&left.compare(operator, right), &otherwise)
    })
}
