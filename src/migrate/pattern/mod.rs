//! Translates patterns. It follows `pattern::walk`, and keeps a failure apart from a skip as that does.

mod leaf;
mod masks;

pub(super) use super::operand::wildcard;
pub(super) use leaf::matches_text;

use super::operand::{Kind, Operand, is_too_large};
use super::query::item_name;
use super::scope::Scope;
use super::term::{Sort, Term};
use super::{Converted, Refusal};
use crate::cel::{Expr, Form};
use crate::pattern::{Anchor, KeyPattern, Node, Scalar};
use crate::schema::Shape;
use crate::value::{Path, Value};
use masks::Masks;

/// Whether `value` matches `pattern`, with neither a failure nor a skip.
pub(super) fn matches(pattern: &Value, value: &Term, scope: &Scope<'_>) -> Converted<Expr> {
    Ok(judge(pattern, &Path::root(), value, scope)?.passes)
}

const TOO_LARGE: &str = "the pattern is too large for one CEL expression";

/// Applies the pattern at `at` in `document`, all of which its references can reach.
pub(super) fn judge(document: &Value, at: &Path, value: &Term, scope: &Scope<'_>) -> Converted<Outcome> {
    // Room for some 10,000 nodes. Aliases can make far more out of a few lines.
    const MAX_BYTES: usize = 4 << 20;
    const NODE_BYTES: usize = 400;
    if document.at(at).unwrap_or(document).room_after(MAX_BYTES, NODE_BYTES, usize::MAX).is_none() {
        return Err(Refusal::new(TOO_LARGE));
    }
    let mut masks = Masks::default();
    let pattern = Node::compile(&masks.cover(document, at, scope)?);
    Walk { masks: &masks, scope }.node(&pattern, value, None)
}

/// Three tests, each of which implies the next.
#[derive(Clone, PartialEq)]
pub(super) struct Outcome {
    pub(super) passes: Expr,
    /// It passes, or is skipped in a way that leaves the anchors beside it in force.
    is_clear: Expr,
    /// It passes or is skipped.
    pub(super) is_tolerated: Expr,
}

impl From<Expr> for Outcome {
    fn from(passes: Expr) -> Self {
        Self { is_clear: passes.clone(), is_tolerated: passes.clone(), passes }
    }
}

impl Outcome {
    fn of(passes: bool) -> Self {
        Expr::from(passes).into()
    }

    /// A conditional or global anchor.
    fn unless_unmet(is_met: Expr) -> Self {
        Self { is_tolerated: true.into(), ..is_met.into() }
    }

    /// Each is checked only if those before it pass.
    fn in_turn(steps: &[Self]) -> Self {
        let chain = |part: fn(&Self) -> &Expr| {
            steps.iter().rfold(true.into(), |rest: Expr, step| {
                let rest = if *part(step) == step.passes { rest } else { Expr::any(&[step.passes.not(), rest]) };
                Expr::all(&[part(step).clone(), rest])
            })
        };
        Self {
            passes: chain(|step| &step.passes),
            is_clear: chain(|step| &step.is_clear),
            is_tolerated: chain(|step| &step.is_tolerated),
        }
    }

    /// The anchors of one map, or the items of a list: a skip counts only if none of them passes.
    fn together(members: &[Self]) -> Self {
        let skip_as_pass = |member: &Self| Self { passes: member.is_clear.clone(), ..member.clone() };
        let mut steps: Vec<_> = members.iter().map(skip_as_pass).collect();
        if !members.is_empty() && members.iter().all(|member| member.passes != member.is_clear) {
            steps
                .push(Self::unless_unmet(Expr::any(&members.iter().map(|own| own.passes.clone()).collect::<Vec<_>>())));
        }
        let whole = if let [only] = members { only.clone() } else { Self::in_turn(&steps) };
        Self { is_clear: whole.is_tolerated.clone(), ..whole }
    }

    fn when(&self, condition: &Expr, otherwise: bool) -> Self {
        let choose = |part| condition.choose(part, &otherwise.into());
        Self {
            passes: choose(&self.passes),
            is_clear: choose(&self.is_clear),
            is_tolerated: choose(&self.is_tolerated),
        }
    }
}

#[derive(Clone, Copy)]
struct Walk<'a> {
    masks: &'a Masks,
    scope: &'a Scope<'a>,
}

impl Walk<'_> {
    /// `absent` is whether a missing value passes. Without it, that is checked as a null.
    fn node(self, node: &Node, value: &Term, absent: Option<bool>) -> Converted<Outcome> {
        let may_be = |kind| Kind::all_of(value.shape()).contains(&kind);
        let if_absent = absent.unwrap_or(false);
        let outcome = match node {
            Node::Scalar(pattern) => self.scalar(pattern, value, absent)?.into(),
            _ if value.as_constant().is_some_and(Value::is_null) => Outcome::of(if_absent),
            Node::Map { guards, fields } if may_be(Kind::Map) => {
                // If an empty map comes out as a missing one does, optional chaining serves for both.
                let is_chained = self.map(guards, fields, &Term::constant(&Value::Null))? == Outcome::of(if_absent);
                match is_chained {
                    true => self.map(guards, fields, value)?,
                    false => self.map(guards, fields, &value.present())?.when(&value.is_present(), if_absent),
                }
            }
            Node::List(patterns) if may_be(Kind::List) => match patterns.first() {
                Some(Node::Map { .. }) if if_absent => self.list(patterns, &or_empty(value))?,
                _ => self.list(patterns, &value.present())?.when(&value.is_present(), if_absent),
            },
            _ => Outcome::of(false).when(&value.is_present(), if_absent),
        };
        if is_too_large(&outcome.passes) || is_too_large(&outcome.is_tolerated) {
            return Err(Refusal::new(TOO_LARGE));
        }
        Ok(outcome)
    }

    fn map(self, guards: &[KeyPattern], fields: &[KeyPattern], map: &Term) -> Converted<Outcome> {
        let each = |keys: &[KeyPattern]| keys.iter().map(|key| self.field(key, map)).collect::<Converted<Vec<_>>>();
        let (guards, fields) = (each(guards)?, each(fields)?);
        // Anchors that pass unless they are unmet or fail form one chain with the fields, which is shorter.
        let is_chain = guards.iter().all(|guard| guard.passes == guard.is_clear);
        let guards = match is_chain {
            true => guards.into_iter().map(|guard| Outcome { is_clear: guard.is_tolerated.clone(), ..guard }).collect(),
            false => vec![Outcome::together(&guards)],
        };
        Ok(Outcome::in_turn(&[guards, fields].concat()))
    }

    fn field(self, field: &KeyPattern, map: &Term) -> Converted<Outcome> {
        let name = self.masks.uncover(&field.name, self.scope)?;
        let value = match name.constant() {
            _ if field.is_wildcard => return self.wildcard_field(field, &name, map),
            Some(name) => map.key(name.text()),
            None if map.as_constant().is_some_and(Value::is_null) => map.clone(),
            None => {
                let expr = Form::Index(map.expr.clone(), name.expr().clone(), true).into();
                Term { expr, is_optional: true, sort: map.sort.field("").0 }
            }
        };
        Ok(match (field.anchor, &field.node) {
            (None, Node::Scalar(pattern)) if pattern.written.text() == "*" => value.is_present().into(),
            (None, node) => self.node(node, &value, None)?,
            (Some(Anchor::Negation), _) => value.is_present().not().into(),
            (Some(Anchor::Existence), node) => self.existence(node, &value)?.into(),
            (Some(anchor @ (Anchor::Condition | Anchor::Global)), node) => {
                Outcome::unless_unmet(self.node(node, &value, Some(anchor == Anchor::Global))?.passes)
            }
            (Some(Anchor::Equality | Anchor::AddIfAbsent), node) => self.node(node, &value, Some(true))?,
        })
    }

    /// A wildcard over the keys of labels or annotations.
    fn wildcard_field(self, field: &KeyPattern, name: &Operand, map: &Term) -> Converted<Outcome> {
        let Node::Scalar(pattern) = &field.node else { return Ok(Outcome::of(true)) };
        let (key, scope) = self.scope.local("key", Sort::Scalar(Shape::String));
        let (value, scope) = scope.local("value", Sort::Scalar(Shape::String));
        let is_named = name.accepts(&key.expr);
        let is_match = Walk { scope: &scope, ..self }.scalar(pattern, &value, None)?;
        let some = |test: Expr| match map.as_constant() {
            Some(Value::Null) => false.into(),
            _ => {
                let (entries, body) =
                    (map.or(&(&Value::Map(Default::default())).into()), Expr::all(&[is_named.clone(), test]));
                match body.holds(&|part| *part == value.expr) {
                    true => entries.method("exists", &[key.expr.clone(), value.expr.clone(), body]),
                    false => entries.each("exists", &key.expr, &body),
                }
            }
        };
        let (is_found, is_met, is_broken) = (some(true.into()), some(is_match.clone()), some(is_match.not()));
        Ok(match field.anchor {
            None => {
                let if_absent = self.scalar(pattern, &Term::constant(&Value::Null), None)?;
                Expr::all(&[Expr::any(&[is_found, if_absent]), is_broken.not()]).into()
            }
            Some(Anchor::Condition) => Outcome::unless_unmet(is_met),
            Some(Anchor::Global) => Outcome::unless_unmet(Expr::any(&[is_found.not(), is_met])),
            Some(Anchor::Negation | Anchor::Existence) => is_found.not().into(),
            Some(Anchor::Equality | Anchor::AddIfAbsent) => is_broken.not().into(),
        })
    }

    fn existence(self, node: &Node, value: &Term) -> Converted<Expr> {
        let patterns = match node {
            _ if value.as_constant().is_some_and(Value::is_null) => return Ok(true.into()),
            Node::List(patterns) if Kind::all_of(value.shape()).contains(&Kind::List) => patterns,
            _ => return Ok(value.is_present().not()),
        };
        let list = value.present();
        let found = patterns.iter().map(|pattern| {
            let (item, outcome) = self.item(pattern, &list)?;
            let is_map = matches!(pattern, Node::Map { .. });
            Ok(if is_map { list.expr.each("exists", &item, &outcome.passes) } else { false.into() })
        });
        Ok(value.is_present().choose(&Expr::all(&found.collect::<Converted<Vec<_>>>()?), &true.into()))
    }

    /// A local for the items of `list`, and how it fares under `pattern`.
    fn item(self, pattern: &Node, list: &Term) -> Converted<(Expr, Outcome)> {
        let (item, scope) = self.scope.local(&item_name(&list.expr), list.sort.item());
        let outcome = Walk { scope: &scope, ..self }.node(pattern, &item, None)?;
        Ok((item.expr, outcome))
    }

    fn list(self, patterns: &[Node], list: &Term) -> Converted<Outcome> {
        let size = Expr::call("size", std::slice::from_ref(&list.expr));
        match patterns.first() {
            None => Ok(Outcome::of(false)),
            Some(Node::List(_)) => {
                let paired = patterns.iter().zip(0_i64..).map(|(pattern, index)| {
                    let item = Form::Index(list.expr.clone(), index.into(), false).into();
                    let outcome = self.node(pattern, &Term::certain(item, list.sort.item()), None)?;
                    Ok(Outcome { is_clear: outcome.is_tolerated.clone(), ..outcome })
                });
                let is_long_enough = size.infix(">=", &(patterns.len() as i64).into());
                Ok(Outcome::together(&paired.collect::<Converted<Vec<_>>>()?).when(&is_long_enough, false))
            }
            Some(Node::Scalar(pattern)) => Ok(self.each_scalar(pattern, &list.expr, list.sort.item())?.into()),
            Some(pattern) => {
                let (item, outcome) = self.item(pattern, list)?;
                let is_tolerated = list.expr.each("all", &item, &outcome.is_tolerated);
                if outcome.passes == outcome.is_tolerated {
                    return Ok(is_tolerated.into());
                }
                let is_empty = if never_empty(&list.expr) { false.into() } else { size.infix("==", &0.into()) };
                let applies = Expr::any(&[is_empty, list.expr.each("exists", &item, &outcome.passes)]);
                Ok(Outcome { passes: Expr::all(&[is_tolerated.clone(), applies]), ..is_tolerated.into() })
            }
        }
    }

    /// A leaf applies to each item of a list.
    fn scalar(self, pattern: &Scalar, value: &Term, absent: Option<bool>) -> Converted<Expr> {
        let test = |value: &Operand| match value.constant() {
            Some(Value::List(items)) if items.is_empty() => Ok(true.into()),
            // Nobody asks `true` or `false` of a list.
            None if value.kinds().contains(&Kind::List)
                && (pattern.written.as_bool().is_none() || value.kinds().len() == 1) =>
            {
                self.each_scalar(pattern, &value.as_items(), value.term.sort.item())
            }
            _ => leaf::matches(pattern, value, self.masks, self.scope),
        };
        let value = Operand::new(value.clone(), self.scope);
        absent.map_or_else(|| value.or_null(&test), |absent| value.or_else(&absent.into(), &test))
    }

    fn each_scalar(self, pattern: &Scalar, list: &Expr, sort: Sort) -> Converted<Expr> {
        let (item, scope) = self.scope.local(&item_name(list), sort);
        let item = Operand::new(item, &scope);
        Ok(list.each("all", item.expr(), &leaf::matches(pattern, &item, self.masks, &scope)?))
    }
}

fn or_empty(list: &Term) -> Term {
    Term::certain(list.or(&Expr::list(&[])), list.sort.clone())
}

/// The API server demands at least one container of a Pod.
fn never_empty(list: &Expr) -> bool {
    *list == Expr::name("object").field("spec").field("containers")
}
