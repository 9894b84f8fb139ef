//! Turns a cleanup policy into a DeletingPolicy.

use super::draft::{Draft, Part};
use super::policy::{Operations, Piece, Purpose, Selection};
use super::scope::{Scope, Variables};
use super::{Converted, Migrated, Migration, conditions, context};
use crate::policy::PolicyInfo;
use crate::policy::model::{CelKind, CleanupSpec, Node, Sited};

/// A cleanup policy is one rule, which has the policy's name.
pub(super) fn convert(policy: &PolicyInfo, spec: &Node<CleanupSpec>) -> Migration {
    let mut migration = Migration::default();
    match piece(policy, spec) {
        Ok(piece) => {
            let document = piece.document(policy, &policy.name);
            migration.policies.push(Migrated { document, rules: vec![policy.name.clone()] });
        }
        Err(refusal) => migration.refusals.push((policy.name.clone(), refusal.at(spec))),
    }
    migration
}

fn piece(policy: &PolicyInfo, spec: &CleanupSpec) -> Converted<Piece> {
    let selection = Selection::of(&spec.matched, None, Purpose::Delete, &|_, _| Operations::WRITES);
    let mut conditions = selection.conditions(&spec.matched, &spec.excluded)?;
    let variables = Variables::default();
    let scope = Scope::new(selection.subject(), false, &variables);
    let scope = context::enter(&spec.context, &scope.with("target", scope.object()))?;
    conditions.push(("conditions".into(), conditions::translate(&spec.conditions, &scope)?));
    let mut fields = vec![("schedule", Part::Data(spec.schedule.written().clone()))];
    fields.extend(spec.propagation.given().map(|own| ("deletionPropagationPolicy", Part::Data(own.written().clone()))));
    let draft = Draft { kind: CelKind::Deleting, fields };
    let mut piece = Piece::new(policy.name.clone(), selection.constraints(), conditions, variables.0.take(), draft);
    piece.place_conditions()?;
    piece.check(policy)?;
    Ok(piece)
}
