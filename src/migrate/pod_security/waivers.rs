//! The exclusions of one control, as conditions under which a field is forgiven.

use super::read;
use crate::cel::Expr;
use crate::kube::wildcard::{has_wildcard, matches};
use crate::migrate::operand::wildcard;
use crate::migrate::{Converted, Refusal};
use crate::pss::Exclusion;
use crate::value::Str;

/// The controls in which one field stands for all the items of a list.
const OF_ITEMS: [&str; 3] = ["Host Ports", "HostPath Volumes", "Sysctls"];

pub(super) struct Waivers<'a>(Vec<&'a Exclusion>);

/// What holds a field: the Pod's spec, or a container.
pub(super) struct Holder {
    pub(super) expr: Expr,
    /// The key of a container's list.
    pub(super) list: Option<&'static str>,
}

/// Whether a value is among an exclusion's `values`.
pub(super) type IsListed<'a> = &'a dyn Fn(&Expr) -> Expr;

impl<'a> Waivers<'a> {
    pub(super) fn of(control: &str, all: &'a [Exclusion]) -> Converted<Self> {
        let own: Vec<_> = all.iter().filter(|exclusion| exclusion.control == control).collect();
        let meet = |one: &[Str], other: &[Str]| {
            let meets = |a: &str, b: &str| matches(a, b) || matches(b, a) || (has_wildcard(a) && has_wildcard(b));
            one.iter().any(|a| other.iter().any(|b| meets(a, b)))
        };
        let overlaps = |one: &Exclusion, other: &Exclusion| {
            one.restricted_field == other.restricted_field
                && !one.restricted_field.is_empty()
                && meet(&one.values, &other.values)
                && (one.images.is_empty() || meet(&one.images, &other.images))
        };
        let has_overlap =
            own.iter().enumerate().any(|(index, one)| own.iter().take(index).any(|other| overlaps(one, other)));
        if has_overlap && OF_ITEMS.contains(&control) {
            let reason = "a value that two exclusions list makes Kyverno forgive another value too; list it once";
            return Err(Refusal::new(reason));
        }
        Ok(Self(own))
    }

    /// Whether an exclusion forgives `field` of `holder`. `covers` tells whether all that offends in it is listed.
    pub(super) fn forgive(&self, holder: &Holder, field: &str, covers: &dyn Fn(IsListed<'_>) -> Expr) -> Expr {
        let name = holder.list.map_or_else(|| format!("spec.{field}"), |list| format!("spec.{list}[*].{field}"));
        let own = self.0.iter().filter(|exclusion| exclusion.images.is_empty() == holder.list.is_none());
        let cases = own.map(|exclusion| {
            let image = match holder.list {
                Some(_) => matches_any(&read(&holder.expr, &["image"], "".into()), &exclusion.images),
                None => true.into(),
            };
            let value = match exclusion.restricted_field.as_str() {
                "" => true.into(),
                own if own == name => covers(&|value| matches_any(value, &exclusion.values)),
                _ => false.into(),
            };
            Expr::all(&[image, value])
        });
        Expr::any(&cases.collect::<Vec<_>>())
    }

    pub(super) fn forgive_annotation(&self, key: &Expr, value: &Expr) -> Converted<Expr> {
        let mut cases = Vec::new();
        for exclusion in self.0.iter().filter(|exclusion| exclusion.images.is_empty()) {
            let field = &exclusion.restricted_field;
            cases.push(match field.strip_prefix("metadata.annotations[").and_then(|rest| rest.strip_suffix(']')) {
                Some(name) if name.contains(|letter: char| letter == '*' || letter.is_ascii_digit()) => {
                    return Err(Refusal::new("Kyverno reads the numbers in an annotation's key as `*`"));
                }
                Some(name) => Expr::all(&[key.infix("==", &Expr::text(name)), matches_any(value, &exclusion.values)]),
                None => field.is_empty().into(),
            });
        }
        Ok(Expr::any(&cases))
    }

    /// Upstream quirk: each exclusion without images also forgives one of `containers` for a required `field`.
    pub(super) fn spare_containers(&self, field: &str) -> Converted<usize> {
        let name = format!("spec.containers[*].{field}");
        let own = self.0.iter().filter(|exclusion| ["", &name].contains(&exclusion.restricted_field.as_str()));
        let spares: Vec<_> = own.map(|exclusion| exclusion.images.is_empty()).collect();
        if !spares.is_sorted() {
            let reason = "an exclusion without `images` also forgives one container, and which one depends on their \
                          order; put it after the exclusions with `images`";
            return Err(Refusal::new(reason));
        }
        Ok(spares.into_iter().filter(|spares| *spares).count())
    }

    pub(super) fn name_images(&self) -> bool {
        self.0.iter().any(|exclusion| !exclusion.images.is_empty())
    }
}

fn matches_any(text: &Expr, patterns: &[Str]) -> Expr {
    Expr::any(&patterns.iter().map(|pattern| wildcard(pattern, text)).collect::<Vec<_>>())
}
