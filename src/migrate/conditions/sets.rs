//! Translates `In`, `AnyIn`, `AllIn` and their negative forms.

use crate::cel::Expr;
use crate::engine::members_of;
use crate::kube::wildcard::has_wildcard;
use crate::migrate::operand::{Kind, Operand, Reading, any_of, equal, first_fitting};
use crate::migrate::query::item_name;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, pattern};
use crate::pattern::is_range;
use crate::plan::classic::Operator;
use crate::schema::Shape;
use crate::value::Value;

const JSON_STRINGS: &str = r#"^\s*\[\s*("([^"\\]|\\.)*"\s*(,\s*"([^"\\]|\\.)*"\s*)*)?\]\s*$"#;
/// JSON that is no list of strings, and so no set.
const OTHER_JSON: &str =
    r#"(?s)^\s*(true|false|-?(0|[1-9][0-9]*)([.][0-9]+)?|"[^"]*"|[{]\s*(".*)?[}]|\[\s*[-0-9{].*\])\s*$"#;
const RANGE: &str = "^[0-9]+([.][0-9]+)?[A-Za-z]*-[0-9]+([.][0-9]+)?[A-Za-z]*$";

type Test<'t> = &'t dyn Fn(&Operand, &Scope<'_>) -> Converted<Expr>;

pub(super) fn holds(operator: Operator, key: &Operand, set: &Operand, scope: &Scope<'_>) -> Converted<Expr> {
    let test = SetTest { operator, key, scope };
    if key.kinds().contains(&Kind::List) && test.is_legacy() || set.kinds() != [Kind::List] {
        return key.by_kind(&|own| set.by_kind(&|kind| test.of_kinds(own, set, kind)));
    }
    // Against a list, a single key behaves like a list of one.
    let may_be_list = key.kinds().contains(&Kind::List);
    let own = if may_be_list { Kind::List } else { key.kinds().first().copied().unwrap_or(Kind::Map) };
    let is_map =
        if may_be_list && key.kinds().contains(&Kind::Map) { Kind::Map.test(key.expr()) } else { false.into() };
    Ok(Expr::all(&[is_map.not(), test.of_kinds(own, set, Kind::List)?]))
}

struct SetTest<'a> {
    operator: Operator,
    key: &'a Operand,
    scope: &'a Scope<'a>,
}

impl SetTest<'_> {
    fn is_legacy(&self) -> bool {
        matches!(self.operator, Operator::In | Operator::NotIn)
    }

    /// `is_in`, or its opposite for a negative operator.
    fn signed(&self, is_in: Expr) -> Expr {
        let is_negative = matches!(self.operator, Operator::NotIn | Operator::AnyNotIn | Operator::AllNotIn);
        if is_negative { is_in.not() } else { is_in }
    }

    fn of_kinds(&self, own: Kind, set: &Operand, kind: Kind) -> Converted<Expr> {
        match (own, kind) {
            (Kind::Map, _) | (_, Kind::Map) => Ok(false.into()),
            (Kind::List, _) if self.is_legacy() => self.legacy_keys(set, kind),
            (Kind::List, Kind::List) => self.quantify(&|key, scope| is_among(key, set, scope)),
            (Kind::List, Kind::Text) => self.keys_in_text(&set.as_text()),
            (Kind::List, _) if matches!(self.operator, Operator::AnyIn | Operator::AnyNotIn) => {
                self.quantify(&|key, _| Ok(either_accepts(&key.printed(), &set.printed())))
            }
            (_, Kind::List) => Ok(self.signed(is_among(self.key, set, self.scope)?)),
            (_, Kind::Text) => self.key_in_text(&self.key.printed(), &set.as_text()),
            _ => Ok(false.into()),
        }
    }

    /// Applies the operator to a list of keys.
    fn quantify(&self, is_member: Test<'_>) -> Converted<Expr> {
        let test = |key: &Operand, scope: &Scope<'_>| Ok(self.signed(is_member(key, scope)?));
        let wants_any = matches!(self.operator, Operator::AnyIn | Operator::AnyNotIn);
        if self.key.constant().is_none() && !wants_any {
            let (key, inner) = item_of(self.key, self.scope)?;
            return Ok(self.key.as_items().each("all", key.expr(), &test(&key, &inner)?));
        } else if wants_any {
            return some_item(self.key, self.scope, &test);
        }
        Ok(some_item(self.key, self.scope, &|key, scope| Ok(test(key, scope)?.not()))?.not())
    }

    fn key_in_text(&self, key: &Operand, text: &Operand) -> Converted<Expr> {
        let (is_set, members) = self.members(text);
        let is_listed = match members.constant() {
            Some(members) => {
                any_of(&members.items().iter().map(|own| equal(key.expr(), &own.into())).collect::<Vec<_>>())
            }
            None => key.expr().infix("in", members.expr()),
        };
        let is_range = if self.is_legacy() { false.into() } else { is_range_text(text) };
        let otherwise =
            is_range.choose(&self.signed(is_inside(key, text, false)?), &Expr::all(&[is_set, self.signed(is_listed)]));
        let is_match = text.accepts(key.expr());
        // A plain text is the only member of its set, and needs no second test.
        if members.constant().is_some_and(|own| own.items() == text.constant().cloned().as_slice())
            && is_range.as_bool() == Some(false)
        {
            return Ok(self.signed(is_match));
        }
        Ok(is_match.choose(&self.signed(true.into()), &otherwise))
    }

    fn keys_in_text(&self, text: &Operand) -> Converted<Expr> {
        let (is_set, members) = self.members(text);
        let is_range = is_range_text(text);
        let listed = Expr::all(&[is_set.clone(), self.quantify(&|key, scope| is_among(key, &members, scope))?]);
        // Upstream quirk: a key that is no number is neither inside nor outside a range.
        let ranged = self.quantify(&|key, _| match self.operator {
            Operator::AnyNotIn => Ok(is_inside(&key.printed(), text, true)?.not()),
            _ => is_inside(&key.printed(), text, false),
        })?;
        let otherwise = is_range.choose(&ranged, &listed);
        if Expr::all(&[is_set, is_range.not()]).as_bool() == Some(true) {
            return Ok(otherwise);
        }
        let is_alone = Expr::call("size", std::slice::from_ref(self.key.expr())).infix("==", &1.into());
        let is_same = some_item(self.key, self.scope, &|key, _| Ok(equal(key.printed().expr(), text.expr())))?;
        Ok(Expr::all(&[is_alone, is_same]).choose(&self.signed(true.into()), &otherwise))
    }

    /// Whether a string stands for a set, and its members.
    fn members(&self, text: &Operand) -> (Expr, Operand) {
        if let Some(text) = text.constant() {
            let members = members_of(text.text(), !self.is_legacy());
            return (members.is_some().into(), Operand::of(&members.unwrap_or_default().into()));
        }
        let matches = |regex| text.expr().method("matches", &[Expr::text(regex)]);
        let is_list = if text.is_name { false.into() } else { matches(JSON_STRINGS) };
        let own = std::slice::from_ref(text.expr());
        let members = is_list.choose(&Expr::call("json.unmarshal", own), &Expr::list(own));
        let is_set = if self.is_legacy() { is_list } else { matches(OTHER_JSON).not() };
        (is_set, text.holding(Term::certain(members, Sort::List(Sort::Scalar(Shape::String).into()))))
    }

    /// `In` and `NotIn` on a list of keys take strings only, and know no wildcards.
    fn legacy_keys(&self, set: &Operand, kind: Kind) -> Converted<Expr> {
        let as_dyn = |operand: &Operand| Expr::call("dyn", std::slice::from_ref(operand.expr()));
        let (is_set, members) = match kind {
            Kind::Text => self.members(&set.as_text()),
            Kind::List => {
                let is_other =
                    |member: &Operand, _: &Scope<'_>| member.by_kind(&|kind| Ok((kind != Kind::Text).into()));
                (some_item(set, self.scope, &is_other)?.not(), set.clone())
            }
            _ => return Ok(false.into()),
        };
        let keys =
            if self.key.term.sort.item().shape() == Shape::String { self.key.expr().clone() } else { as_dyn(self.key) };
        let is_subset = Expr::call("sets.contains", &[members.expr().clone(), keys.clone()]);
        // Upstream quirk: this holds for `NotIn` too.
        let is_same =
            if kind == Kind::Text { equal(&keys, &Expr::list(std::slice::from_ref(set.expr()))) } else { false.into() };
        Ok(Expr::any(&[is_same, Expr::all(&[is_set, self.signed(is_subset)])]))
    }
}

/// A local for the items of `list`.
fn item_of<'a>(list: &Operand, scope: &Scope<'a>) -> Converted<(Operand, Scope<'a>)> {
    let sort = list.term.sort.item();
    if matches!(Kind::all_of(sort.shape()), [Kind::List | Kind::Map]) {
        return Err(Refusal::new(
            "a set operator compares maps and lists by the text that Go prints, which CEL cannot make",
        ));
    }
    let (item, inner) = scope.local(&item_name(list.expr()), sort);
    Ok((list.holding(item), inner))
}

fn some_item(list: &Operand, scope: &Scope<'_>, test: Test<'_>) -> Converted<Expr> {
    if let Some(items) = list.constant() {
        let tests = items.items().iter().map(|item| test(&Operand::of(item), scope));
        return Ok(any_of(&tests.collect::<Converted<Vec<_>>>()?));
    }
    let (item, inner) = item_of(list, scope)?;
    let found = test(&item, &inner)?;
    Ok(match found.form() {
        crate::cel::Form::Infix("==", sides)
            if let Some(other) = sides.iter().find(|side| !side.holds(&|part| part == item.expr()))
                && sides.contains(item.expr()) =>
        {
            other.infix("in", &list.as_items())
        }
        _ => list.as_items().each("exists", item.expr(), &found),
    })
}

/// Either side may hold wildcards.
fn either_accepts(key: &Operand, member: &Operand) -> Expr {
    let is_plain = |side: &Operand| side.constant().map_or(side.is_name, |text| !has_wildcard(text.text()));
    match (is_plain(key), is_plain(member)) {
        (true, _) => member.accepts(key.expr()),
        (false, true) => key.accepts(member.expr()),
        (false, false) => Expr::any(&[member.accepts(key.expr()), key.accepts(member.expr())]),
    }
}

fn is_among(key: &Operand, set: &Operand, scope: &Scope<'_>) -> Converted<Expr> {
    let text = key.printed();
    let Some(members) = set.constant().filter(|_| key.constant().is_none()) else {
        return some_item(set, scope, &|member, _| Ok(either_accepts(&text, &member.printed())));
    };
    let members: Vec<_> =
        members.items().iter().filter_map(|own| Operand::of(own).printed().constant().cloned()).collect();
    let direct = members.iter().map(|member| {
        let number = member.text().parse::<i64>().ok().filter(|number| number.to_string() == member.text());
        let is_word = member.text().starts_with(char::is_alphabetic) && !matches!(member.text(), "true" | "false");
        match number {
            Some(number) if key.kinds() == [Kind::Integer] => equal(key.expr(), &number.into()),
            _ if is_word && !has_wildcard(member.text()) && key.kinds().contains(&Kind::Text) => {
                equal(key.expr(), &member.into())
            }
            _ => Operand::of(member).accepts(text.expr()),
        }
    });
    let direct = any_of(&direct.collect::<Vec<_>>());
    if text.is_name {
        return Ok(direct);
    }
    // As a wildcard, the key also matches the member that equals it.
    let has_wildcards = members.iter().any(|member| has_wildcard(member.text()));
    let (member, _) = scope.local("member", Sort::Unknown);
    let reverse = match members.as_slice() {
        [only] => text.accepts(&only.into()),
        _ => Expr::from(&Value::from(members)).each("exists", &member.expr, &text.accepts(&member.expr)),
    };
    Ok(if has_wildcards { Expr::any(&[direct, reverse]) } else { reverse })
}

fn is_range_text(text: &Operand) -> Expr {
    text.constant()
        .map_or_else(|| text.expr().method("matches", &[Expr::text(RANGE)]), |own| is_range(own.text()).into())
}

/// Whether the string `key` lies inside `range`, or else outside it.
fn is_inside(key: &Operand, range: &Operand, wants_outside: bool) -> Converted<Expr> {
    match range.constant().map(Value::text) {
        Some(range) if !is_range(range) => Ok(false.into()),
        Some(range) if wants_outside => pattern::matches_text(&range.replacen('-', "!-", 1), key),
        Some(range) => pattern::matches_text(range, key),
        None => {
            let bounds = range.expr().method("split", &[Expr::text("-")]);
            let beyond = |place: i64, sign| {
                let bound = crate::cel::Form::Index(bounds.clone(), place.into(), false).into();
                let bound = range.holding(Term::scalar(bound, Shape::String));
                let pairs = [Reading::duration, Reading::quantity].map(|read| [read(key), read(&bound)]);
                first_fitting(&pairs, sign, false.into())
            };
            Ok(match wants_outside {
                true => Expr::any(&[beyond(0, "<"), beyond(1, ">")]),
                false => Expr::all(&[beyond(0, ">="), beyond(1, "<=")]),
            })
        }
    }
}
