//! Translates preconditions and the conditions of `deny`.

mod sets;

use super::operand::{Kind, Operand, Reading, equal, first_fitting, may_match_number};
use super::scope::Scope;
use super::term::Sort;
use super::{Converted, Refusal, template};
use crate::cel::Expr;
use crate::kube::wildcard::has_wildcard;
use crate::plan::classic::Operator;
use crate::policy::model::{Condition, Conditions, List, Node, Sited};
use crate::schema::Shape;
use crate::value::Value;

/// Whether `conditions` hold.
pub(super) fn translate(conditions: &Node<Conditions>, scope: &Scope<'_>) -> Converted<Expr> {
    let each = |list: &List<Condition>| list.iter().map(|one| translate_one(one, scope)).collect::<Converted<Vec<_>>>();
    let any = if conditions.any.is_given() { Expr::any(&each(&conditions.any)?) } else { true.into() };
    Ok(Expr::all(&[any, Expr::all(&each(required(conditions))?)]))
}

/// Upstream quirk: an element whose preconditions cannot be evaluated is passed over. This is false for it.
pub(super) fn translate_for_element(conditions: &Node<Conditions>, scope: &Scope<'_>) -> Converted<Expr> {
    let guarded = |condition: &Node<Condition>, later: Expr| {
        let holds = translate_one(condition, scope)?;
        let [key, value] = [&condition.left, &condition.right].map(|side| template::answer(side, scope));
        Ok(Expr::all(&[key?.resolves(), value?.resolves(), Expr::any(&[holds, later])]))
    };
    let any = conditions.any.iter().try_rfold((!conditions.any.is_given()).into(), |later, own| guarded(own, later))?;
    let all = required(conditions).iter().map(|own| guarded(own, false.into())).collect::<Converted<Vec<_>>>()?;
    Ok(Expr::all(&[any, Expr::all(&all)]))
}

/// Those that must all hold.
pub(super) fn required(conditions: &Conditions) -> &List<Condition> {
    if conditions.bare.is_empty() { &conditions.all } else { &conditions.bare }
}

pub(super) fn translate_one(condition: &Node<Condition>, scope: &Scope<'_>) -> Converted<Expr> {
    let translated = || {
        let unknown = || Refusal::new(format!("`{}` is no operator", condition.operator));
        let operator = Operator::parse(&condition.operator).ok_or_else(unknown)?;
        let side = |written: &Node<Value>| {
            let answer = template::answer(written, scope).map_err(|own| own.at(written))?;
            // A missing key is an error in both engines.
            let term = if answer.is_strict { answer.term.present() } else { answer.term };
            let is_by_value = matches!(operator, Operator::Compare(_)) && matches!(term.sort, Sort::Amount);
            Ok(Operand::new(if is_by_value { term } else { term.plain()? }, scope))
        };
        holds(operator, &side(&condition.left)?, &side(&condition.right)?, scope)
    };
    translated().map_err(|refusal| refusal.at(condition))
}

fn holds(operator: Operator, key: &Operand, value: &Operand, scope: &Scope<'_>) -> Converted<Expr> {
    key.or_else(&false.into(), &|key| {
        value.or_null(&|value| match (operator, key.constant(), value.constant()) {
            (_, Some(key), Some(value)) => Ok(crate::engine::condition_holds(operator, key, value).into()),
            (.., Some(Value::Null)) => Ok((operator == Operator::NotEquals).into()),
            (Operator::Equals, ..) => equals(key, value),
            (Operator::NotEquals, ..) => Ok(equals(key, value)?.not()),
            (Operator::Compare(comparison), ..) => {
                by_kinds(key, value, &|kinds| compare(comparison.sign(), key, value, kinds))
            }
            (Operator::CompareDurations(comparison), ..) => by_kinds(key, value, &|(left, right)| {
                let pair =
                    span(key, left, Reading::duration_or_zero).zip(span(value, right, Reading::duration_or_zero));
                first_fitting(pair.map(<[_; 2]>::from).as_slice(), comparison.sign(), false.into())
            }),
            _ => sets::holds(operator, key, value, scope),
        })
    })
}

fn by_kinds(key: &Operand, value: &Operand, test: &dyn Fn((Kind, Kind)) -> Expr) -> Converted<Expr> {
    key.by_kind(&|left| value.by_kind(&|right| Ok(test((left, right)))))
}

fn equals(key: &Operand, value: &Operand) -> Converted<Expr> {
    // Between two values of unknown type, one `==` serves all the cases that need no conversion.
    let is_open = key.kinds().len() > 1 && value.kinds().len() > 1;
    let same = equal(key.expr(), value.expr());
    let converted = by_kinds(key, value, &|kinds| match kinds {
        (Kind::Text, Kind::Text) => equal_texts(key, value),
        (Kind::Text, right) if right.is_number() => {
            let pair = [Reading::duration(key), Reading::number(value, right, false).seconds()];
            first_fitting(&[pair], "==", false.into())
        }
        (left, Kind::Text) if left.is_number() => equal_numbers(key, value, kinds),
        _ if is_open => false.into(),
        (left, right) if left.is_number() && right.is_number() => equal_numbers(key, value, kinds),
        (left, right) if left == right => same.clone(),
        _ => false.into(),
    })?;
    Ok(if is_open { Expr::any(&[same, converted]) } else { converted })
}

/// The first is a number, and the second a number or the text of one.
pub(super) fn equal_numbers(first: &Operand, second: &Operand, (left, right): (Kind, Kind)) -> Expr {
    let (own, other) = (Reading::number(first, left, false), Reading::number(second, right, left == Kind::Integer));
    let (own, other) =
        if first.constant().is_some() { (own.beside(second), other) } else { (own, other.beside(first)) };
    // An integer equals only the text of an integer.
    let is_spelt_alike = match (left, right) {
        (Kind::Number, Kind::Text) if first.constant().is_none() && first.term.shape() != Shape::Number => {
            Expr::any(&[Kind::Integer.test(first.expr()).not(), Reading::number(second, right, true).fits])
        }
        _ => true.into(),
    };
    Expr::all(&[first_fitting(&[[own, other]], "==", false.into()), is_spelt_alike])
}

fn equal_texts(key: &Operand, value: &Operand) -> Expr {
    let both = |read: fn(&Operand) -> Reading| [read(key), read(value)];
    // Upstream quirk: a key that is a quantity matches no wildcard.
    let may_hide_quantity = match value.constant() {
        Some(pattern) => has_wildcard(pattern.text()) && may_match_number(pattern.text(), "einumkEKMGTP"),
        None => !value.is_name,
    };
    let is_quantity = Reading::quantity(key).fits;
    let is_settled = Reading::quantity(value).fits.as_bool() == Some(true) || is_quantity.as_bool() == Some(true);
    let is_text = if may_hide_quantity || is_settled { is_quantity.not() } else { true.into() };
    let is_duration = [key, value].iter().any(|side| Reading::duration(side).fits.as_bool() == Some(true));
    let is_plain = value.constant().is_some() || value.is_name;
    let as_text = match is_settled || (is_duration && is_plain) {
        true => false.into(),
        false => Expr::all(&[is_text, value.accepts(key.expr())]),
    };
    let converted =
        [both(Reading::duration), both(Reading::quantity)].map(|pair| first_fitting(&[pair], "==", false.into()));
    Expr::any(&[as_text, Expr::any(&converted)])
}

/// A duration, or a number of seconds.
fn span(operand: &Operand, kind: Kind, read: fn(&Operand) -> Reading) -> Option<Reading> {
    match kind {
        Kind::Text => Some(read(operand)),
        _ => kind.is_number().then(|| Reading::number(operand, kind, false).seconds()),
    }
}

fn compare(sign: &'static str, key: &Operand, value: &Operand, (left, right): (Kind, Kind)) -> Expr {
    let both = |read: fn(&Operand) -> Reading| [read(key), read(value)];
    let numbers = || [Reading::number(key, left, false), Reading::number(value, right, false)];
    let spans = span(key, left, Reading::duration).zip(span(value, right, Reading::duration));
    let pairs = match (left, right, spans) {
        (.., None) => Vec::new(),
        (Kind::Text, Kind::Text, _) if [key, value].iter().all(|side| is_quantity(side)) => {
            vec![both(Reading::quantity)]
        }
        (Kind::Text, Kind::Text, _) => {
            let mut pairs = vec![both(Reading::duration), both(Reading::quantity)];
            if !is_quantity(value) {
                // Upstream quirk: a key such as `"30"` counts as seconds against a duration.
                pairs.push([Reading::number(key, left, false).seconds(), Reading::duration(value)]);
                pairs.push(both(Reading::version));
            }
            pairs
        }
        (Kind::Text, _, Some(spans)) | (_, Kind::Text, Some(spans)) => vec![spans.into(), numbers()],
        _ => vec![numbers()],
    };
    first_fitting(&pairs, sign, false.into())
}

/// Two quantities that are durations too, such as `500m`, have the same order either way.
fn is_quantity(text: &Operand) -> bool {
    text.term.shape() == Shape::Quantity || Reading::quantity(text).fits.as_bool() == Some(true)
}
