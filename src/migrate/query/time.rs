//! The functions on times. A classic rule passes times and durations around as text.

use super::{boolean, string};
use crate::cel::{Expr, Form};
use crate::go::duration as go_duration;
use crate::migrate::term::Term;

pub(super) fn call(name: &str, values: &[Term]) -> Option<Term> {
    let now = Expr::call("time.now", &[]);
    let is_blank = |term: &Term| term.expr == Expr::text("");
    let before = |left, right| Some(moment(left)?.infix("<", &moment(right)?));
    Some(match (name, values) {
        ("time_now" | "time_now_utc", _) => written(&now),
        ("time_before", [left, right]) | ("time_after", [right, left]) => boolean(before(left, right)?),
        ("time_between", [own, start, end]) => boolean(Expr::all(&[before(start, own)?, before(own, end)?])),
        ("time_diff", [start, end]) => spelt(&moment(end)?.infix("-", &moment(start)?)),
        ("time_since", [layout, start, end]) if is_blank(layout) => {
            spelt(&if is_blank(end) { now } else { moment(end)? }.infix("-", &moment(start)?))
        }
        ("time_utc", [time]) => written(&Expr::call("timestamp", &[Expr::call("int", &[moment(time)?])])),
        ("time_add", [time, span]) if is_utc(time) => written(&moment(time)?.infix("+", &duration(span)?)),
        ("time_truncate", [time, span]) if is_utc(time) => {
            written(&Expr::call("time.truncate", &[moment(time)?, duration(span)?]))
        }
        ("time_to_cron", [time]) if is_utc(time) => string(Expr::call("time.toCron", &[moment(time)?])),
        _ => return None,
    })
}

fn of(text: &str) -> Expr {
    Expr::call("duration", &[Expr::text(text)])
}

/// A cluster refuses a policy with a bad constant.
fn duration(span: &Term) -> Option<Expr> {
    let is_valid = span.as_constant().is_none_or(|known| go_duration::parse(known.text()).is_some());
    is_valid.then(|| Expr::call("duration", std::slice::from_ref(&span.expr)))
}

/// In whole seconds, as RFC 3339.
fn written(time: &Expr) -> Term {
    string(Expr::call("string", &[Expr::call("time.truncate", &[time.clone(), of("1s")])]))
}

/// The time that `written` made `text` from.
fn unwritten(text: &Expr) -> Option<&Expr> {
    let Form::Call(None, "string", arguments) = text.form() else { return None };
    arguments.first().filter(|time| matches!(time.form(), Form::Call(None, "time.truncate", _)))
}

fn moment(text: &Term) -> Option<Expr> {
    let is_valid = text.as_constant().is_none_or(|known| known.text().parse::<jiff::Timestamp>().is_ok());
    is_valid.then(|| {
        unwritten(&text.expr).cloned().unwrap_or_else(|| Expr::call("timestamp", std::slice::from_ref(&text.expr)))
    })
}

/// The result of a classic function keeps the zone of its argument, which CEL does not promise.
fn is_utc(text: &Term) -> bool {
    unwritten(&text.expr).is_some()
        || matches!(text.expr.form(), Form::Field(_, key, _) if key == "creationTimestamp" || key == "deletionTimestamp")
        || text.as_constant().is_some_and(|known| known.text().ends_with('Z'))
}

/// The duration that `spelt` made `text` from.
pub(in crate::migrate) fn unspelt(text: &Expr) -> Option<&Expr> {
    let Form::Call(None, "cel.bind", arguments) = text.form() else { return None };
    arguments.get(1).filter(|span| spelt(span).expr == *text)
}

/// As Go writes a duration, such as `1h30m0s`. CEL would write `5400s`.
fn spelt(span: &Expr) -> Term {
    let (own, length) = (Expr::name("span"), Expr::name("length"));
    let text = |expr: Expr| Expr::call("string", &[expr]);
    let bind = |name: &Expr, value: Expr, body: Expr| Expr::call("cel.bind", &[name.clone(), value, body]);
    let unit = |count: Expr, mark: &str, least: &str| {
        length.infix(">=", &of(least)).choose(&text(count).infix("+", &Expr::text(mark)), &Expr::text(""))
    };
    let minutes = length.method("getMinutes", &[]);
    let whole_minutes = Expr::call("duration", &[text(minutes.clone()).infix("+", &Expr::text("m"))]);
    let is_negative = own.infix("<", &of("0s"));
    let parts = vec![
        is_negative.choose(&Expr::text("-"), &Expr::text("")),
        unit(length.method("getHours", &[]), "h", "1h"),
        unit(minutes.infix("%", &60.into()), "m", "1m"),
        text(length.infix("-", &whole_minutes)),
    ];
    let absolute = is_negative.choose(&of("0s").infix("-", &own), &own);
    string(bind(&own, span.clone(), bind(&length, absolute, Form::Infix("+", parts).into())))
}
