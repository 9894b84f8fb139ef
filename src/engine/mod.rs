//! One pipeline for every resource: match, mutate, validate, generate.

mod classic;
mod images;
mod outcome;
mod request;
mod selection;
mod settings;
mod stored;

use std::sync::Arc;

#[cfg(test)]
pub(crate) use outcome::Detail;
pub(crate) use outcome::{Change, Field, Outcome, RuleResult, Status};
pub(crate) use settings::{Settings, User, Values};

use crate::cluster::Overlay;
use crate::kube::Resource;
use crate::plan::Plan;
use crate::policy::RuleInfo;
use request::{Request, Trigger};

pub(crate) struct Engine<'a> {
    plan: &'a Plan,
    settings: &'a Settings,
}

impl<'a> Engine<'a> {
    pub(crate) fn new(plan: &'a Plan, settings: &'a Settings) -> Self {
        Self { plan, settings }
    }

    pub(crate) fn evaluate(&self, resource: &Resource) -> Outcome {
        let (mut object, identity) = stored::as_stored(&resource.value, &self.settings.namespace);
        let trigger = Trigger::new(self.settings, &identity);
        let mut outcome =
            Outcome { identity: identity.clone(), results: Vec::new(), patched: None, notices: Vec::new() };
        let mut cluster = Overlay::default();
        let mut values = &self.settings.values.global;
        let mut request = Request::new(&trigger, &object, values);
        let mut is_mutated = false;
        let mut previous: Option<&RuleInfo> = None;
        let mut is_policy_done = false;
        for rule in self.plan.rules_for(trigger.kind) {
            if !previous.is_some_and(|previous| {
                Arc::ptr_eq(&previous.policy, &rule.info.policy) && previous.phase == rule.info.phase
            }) {
                let own_values = self.settings.values.for_resource(&rule.info.policy.name, &identity.name);
                if is_mutated || !std::ptr::eq(values, own_values) {
                    (values, is_mutated) = (own_values, false);
                    request = Request::new(&trigger, &object, values);
                }
                (previous, is_policy_done) = (Some(&*rule.info), false);
            }
            if is_policy_done {
                continue;
            }
            let Some(mut verdict) = classic::evaluate(rule, &request, &mut cluster, &mut outcome.notices) else {
                continue;
            };
            if let Some(change) = verdict.detail.as_mut().and_then(|detail| detail.change.as_mut()) {
                (object, is_mutated) = (change.after.clone(), true);
                request.set_object(object.clone());
                let written = outcome.patched.take().unwrap_or_else(|| resource.value.clone());
                *change = Change { after: stored::replay(&written, &change.before, &change.after), before: written };
                outcome.patched = Some(change.after.clone());
            }
            is_policy_done = rule.ends_policy && !matches!(verdict.status, Status::Skip | Status::Error);
            outcome.results.push(verdict.of(&rule.info));
        }
        outcome
    }
}
