//! Runs a rule's `mutate` block.

use super::conditions::decide;
use super::each::{self, Visits};
use super::scope::Scope;
use super::substitute::{render, with_staged};
use crate::engine::error::RuleError;
use crate::engine::outcome::{Change, DROPPED_ITEMS, Detail, Verdict};
use crate::kube::Identity;
use crate::patch::{self, Cause, Leniency, Loss};
use crate::plan::classic::{Each, Mutation, Patch};
use crate::source::Diagnostic;
use crate::value::{Value, object};
use crate::yaml;

/// Patches `object`, which is the request's or a target.
pub(super) fn mutate(mutation: &Mutation, object: &Value, scope: Scope<'_>) -> Verdict {
    if let Some(Err(cause)) = mutation.rest_of_rule.as_ref().map(|rest| render(rest, scope)) {
        return Verdict::error(unresolved(cause));
    }
    let mut mutator = Mutator { has_targets: !mutation.targets.is_empty(), visits: Visits::default() };
    match mutator.apply(&mutation.patch, object, scope, 0) {
        Err(cause) => Verdict::error(cause),
        Ok(None) if matches!(mutation.patch, Patch::ForEach(_)) => Verdict::skip("0 elements processed"),
        Ok(None) => Verdict::skip("no patches applied"),
        Ok(Some(after)) => {
            let Identity { kind, name, namespace, .. } = Identity::of(&after);
            let place = if namespace.is_empty() { "" } else { " in namespace " };
            let change = Some(Change { before: object.clone(), after });
            Verdict::pass(["mutated ", &kind, "/", &name, place, &namespace].concat())
                .with(Detail { change, ..Detail::default() })
        }
    }
}

fn unresolved(cause: RuleError) -> RuleError {
    cause.within("variable substitution failed")
}

struct Mutator {
    has_targets: bool,
    visits: Visits,
}

impl Mutator {
    /// The patched object, or `None` if nothing changed.
    fn apply(
        &mut self,
        patch: &Patch,
        object: &Value,
        scope: Scope<'_>,
        nesting: usize,
    ) -> Result<Option<Value>, RuleError> {
        let patched = match patch {
            Patch::ForEach(loops) => return self.for_each(loops, object, scope, nesting),
            Patch::StrategicMerge(overlay) => {
                let (overlay, trace) = (render(overlay, scope).map_err(unresolved)?, &scope.request.trigger.trace);
                if trace.is_on() {
                    patch::unmet_anchors(&overlay, object)
                        .iter()
                        .for_each(|anchor| trace.note(|| format!("anchor: {anchor}")));
                }
                patch::strategic_merge(object, &overlay).map(|(merged, losses)| {
                    losses.iter().for_each(|loss| scope.note(self.dropped(loss, object, scope)));
                    merged
                })
            }
            Patch::Json(operations) => {
                let apply = |operations: &Result<patch::JsonPatch, String>| {
                    operations
                        .as_ref()
                        .map_err(String::clone)?
                        .apply(object, Leniency::Kyverno)
                        .map_err(|cause| cause.to_string())
                };
                with_staged(operations, scope, apply).map_err(unresolved)?
            }
        };
        let patched = patched.map_err(|cause| format!("failed to patch resource: {cause}"))?;
        if patched.field("kind").text().is_empty() {
            return Err("failed to unmarshal patched resource: Object 'Kind' is missing".into());
        }
        Ok((patched != *object).then_some(patched))
    }

    fn dropped(&self, Loss { list, count, cause }: &Loss, object: &Value, scope: Scope<'_>) -> Diagnostic {
        let help = match cause {
            Cause::KeylessItem => {
                "give each item of the patch its merge key, and put at most one anchored item in a list"
            }
            Cause::RepeatedKey => "items of this list share a merge key, and only the last is kept; remove the repeats",
            Cause::ReplacedList => "Kyverno replaces this list and does not merge it; use `patchesJson6902`",
        };
        let (rule, items) = (scope.rule, if *count == 1 { "item" } else { "items" });
        let message = format!(
            "`{}/{}` drops {count} {items} from `{list}` of {}, as it would in a cluster",
            rule.policy.key,
            rule.name,
            Identity::of(object)
        );
        let notice = Diagnostic::notice(if self.has_targets { "dropped-target-items" } else { DROPPED_ITEMS }, message);
        notice.at(yaml::locate(&rule.policy.origin, &rule.path).key).with_help(help)
    }

    fn for_each(
        &mut self,
        loops: &[Each<Patch>],
        object: &Value,
        scope: Scope<'_>,
        nesting: usize,
    ) -> Result<Option<Value>, RuleError> {
        let mut patched: Option<Value> = None;
        for each in loops {
            let next = match &patched {
                None => self.one_loop(each, object, scope, nesting)?,
                Some(current) if self.has_targets => {
                    let target = object! { "target" => current.clone() };
                    scope.with_variables(&target, |scope| self.one_loop(each, current, scope, nesting))?
                }
                Some(current) => scope.with_object(current, |scope| self.one_loop(each, current, scope, nesting))?,
            };
            patched = next.or(patched);
        }
        Ok(patched)
    }

    fn one_loop(
        &mut self,
        each: &Each<Patch>,
        object: &Value,
        scope: Scope<'_>,
        nesting: usize,
    ) -> Result<Option<Value>, RuleError> {
        let elements = each::elements(each, scope)
            .map_err(|cause| cause.within(format_args!("failed to evaluate list {}", each.list.text)))?;
        let mut order: Vec<(usize, &Value)> = each::present(&elements).collect();
        if each.is_descending {
            order.reverse();
        }
        let mut patched = object.clone();
        for (index, value) in order {
            self.visits.count()?;
            let next =
                each::enter(each, (index, value), nesting, scope, |scope| match decide(&each.preconditions, scope) {
                    Ok(decision) if decision.holds => self.apply(&each.body, &patched, scope, nesting + 1),
                    Ok(_) => Ok(None),
                    Err(cause) => {
                        Err(cause.within(format_args!("failed to evaluate mutate.foreach[{index}].preconditions")))
                    }
                });
            patched = next.map_err(|cause| cause.within("failed to mutate elements"))?.unwrap_or(patched);
        }
        Ok((patched != *object).then_some(patched))
    }
}
