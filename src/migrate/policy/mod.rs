//! Puts the new policies together: each rule's match, its preconditions, its variables and its body.

mod autogen;
mod operations;
mod piece;
mod selection;
mod settings;
mod variables;
mod written;

pub(super) use operations::Operations;
pub(super) use piece::{Piece, document, free_name, named_expressions};
pub(super) use selection::{Purpose, Selection};
pub(super) use variables::inlined;

use super::scope::{Scope, Variables};
use super::{
    Converted, Migrated, Migration, Refusal, cleanup, conditions, context, generate, images, mutate, validate,
};
use crate::policy::PolicyInfo;
use crate::policy::autogen::PodTemplate;
use crate::policy::autogen::classic::{ExpandedRule, expand};
use crate::policy::model::{Body, CelKind, Check, ClassicSpec, Sited, Spec};

/// Each rule for whose name `is_apart` holds shares no policy with another.
pub(crate) fn convert_apart(policy: &PolicyInfo, is_apart: &dyn Fn(&str) -> bool) -> Migration {
    let spec = match &policy.model.spec {
        Spec::Classic(spec) => spec,
        Spec::Cleanup(spec) => return cleanup::convert(policy, spec),
        _ => return Migration::default(),
    };
    let (expanded, mut migration, mut pieces) = (expand(&policy.model), Migration::default(), Vec::<Piece>::new());
    let converter = Converter { policy, spec, expanded: &expanded };
    for rule in expanded.iter().filter(|rule| rule.template().is_none()) {
        let converted = converter.rule(rule).unwrap_or_else(|refusal| {
            migration.refusals.push((rule.name.clone(), refusal.at(&rule.authored)));
            Vec::new()
        });
        for piece in converted {
            // A mutation can only follow the one before it.
            let reach = if piece.kind == CelKind::Mutating { 1 } else { usize::MAX };
            let is_rival = |own: &&mut Piece| own.kind == piece.kind && own.suffix == piece.suffix;
            let mut earlier = pieces.iter_mut().rev().filter(is_rival).take(reach);
            if is_apart(&rule.name)
                || !earlier.any(|own| !own.rules.iter().any(|it| is_apart(it)) && own.absorb(&piece))
            {
                pieces.push(piece);
            }
        }
    }
    let names = names(policy, &pieces);
    for (mut piece, name) in pieces.into_iter().zip(names) {
        if matches!(piece.kind, CelKind::Validating | CelKind::Generating) {
            piece.name_repeats();
        }
        migration.policies.push(Migrated { document: piece.document(policy, &name), rules: piece.rules });
    }
    migration
}

/// Pieces keep the old name if they all stand for the same rules. Else they add that of their first rule.
fn names(policy: &PolicyInfo, pieces: &[Piece]) -> Vec<String> {
    let is_whole = pieces.iter().all(|piece| pieces.first().is_some_and(|first| first.rules == piece.rules));
    let mut mutating = pieces.iter().filter(|piece| piece.kind == CelKind::Mutating).map(|piece| &piece.rules);
    let is_ordered = mutating.next().is_some_and(|first| mutating.any(|other| other != first));
    let (rules, mut names) = (policy.model.rules(), Vec::new());
    for piece in pieces {
        let first = piece.rules.first().map_or("", |name| name.as_str());
        let stem = match rules.iter().position(|rule| rule.name.is(first)) {
            _ if is_whole => policy.name.to_string(),
            // The order of the names is that of the rules.
            Some(index) if is_ordered && piece.kind == CelKind::Mutating => {
                format!("{}-{:02$}-{first}", policy.name, index + 1, rules.len().to_string().len())
            }
            _ if first.starts_with(policy.name.as_str()) => first.to_owned(),
            _ => format!("{}-{first}", policy.name),
        };
        let keeps_name = is_whole && piece.suffix.is_empty() && stem.len() <= 63;
        names.push(if keeps_name { stem } else { free_name(&stem, &piece.suffix, &names) });
    }
    names
}

struct Converter<'a> {
    policy: &'a PolicyInfo,
    spec: &'a ClassicSpec,
    expanded: &'a [ExpandedRule],
}

impl<'a> Converter<'a> {
    /// The pieces for a written rule and its autogen copies.
    fn rule(&self, rule: &'a ExpandedRule) -> Converted<Vec<Piece>> {
        self.check_turn(rule)?;
        let is_copy = |own: &&ExpandedRule| own.template().is_some() && own.authored.path() == rule.authored.path();
        let copies: Vec<_> = self.expanded.iter().filter(is_copy).collect();
        let pieces = match self.with_autogen(rule, &copies) {
            Some(pieces) => pieces,
            None => self.without_autogen(rule, &copies)?,
        };
        pieces.iter().try_for_each(|piece| piece.check(self.policy))?;
        Ok(pieces)
    }

    /// Under `applyRules: One`, a rule waits for the outcome of those before it.
    fn check_turn(&self, rule: &ExpandedRule) -> Converted<()> {
        let phase = std::mem::discriminant(&rule.authored.body());
        let first = self.spec.rules.iter().find(|own| std::mem::discriminant(&own.body()) == phase);
        if self.spec.apply_rules.is("One") && first.is_some_and(|first| first.path() != rule.authored.path()) {
            let reason = "it runs only if no earlier rule applied, and a CEL policy cannot ask that of another";
            return Err(Refusal::new(reason).at(&self.spec.apply_rules));
        }
        Ok(())
    }

    /// `None` unless Kyverno's own copies of the pieces do what `copies` did.
    fn with_autogen(&self, rule: &'a ExpandedRule, copies: &[&'a ExpandedRule]) -> Option<Vec<Piece>> {
        let (selection, authored) = (self.selection(rule), &rule.authored);
        let conditions = |own: &Selection<'_>| own.conditions(&authored.matched, &authored.excluded).ok();
        let is_alike = |copy: &&'a ExpandedRule| conditions(&self.selection(copy)) == conditions(&selection);
        // A classic copy leaves these as they are.
        let reads_object = self.spec.webhook.match_conditions.iter().any(|own| own.expression.contains("bject."));
        let has_fixed_paths =
            autogen::has_pattern_for_object(&authored.validate.checks.loops) || autogen::has_quoted_root(authored);
        if copies.is_empty()
            || !selection.is_for_pods()
            || reads_object
            || has_fixed_paths
            || !copies.iter().all(is_alike)
        {
            return None;
        }
        let (controllers, mut pieces) = (autogen::controllers(self.policy)?, self.pieces(rule, true).ok()?);
        pieces.iter_mut().all(Piece::moves_faithfully).then_some(())?;
        // Autogen takes only a policy that names no other resource than Pods.
        let ephemeral = if self.judges_ephemeral(rule) { self.pieces(rule, false).ok()? } else { Vec::new() };
        pieces.iter_mut().filter(|_| !controllers.is_empty()).for_each(|own| own.set_controllers(controllers.clone()));
        for piece in ephemeral {
            let (suffix, constraints) = (format!("{}-ephemeral", piece.suffix), selection.ephemeral_constraints(true));
            pieces.push(Piece { suffix, constraints, ..piece });
        }
        Some(pieces)
    }

    fn without_autogen(&self, rule: &'a ExpandedRule, copies: &[&'a ExpandedRule]) -> Converted<Vec<Piece>> {
        let (selection, mut pieces) = (self.selection(rule), self.pieces(rule, false)?);
        for piece in &mut pieces {
            if self.judges_ephemeral(rule) {
                piece.constraints = selection.ephemeral_constraints(false);
            } else if selection.is_for_pods() && piece.kind != CelKind::Generating {
                piece.set_controllers(vec!["none".into()]);
            }
        }
        for copy in copies {
            let suffix = if copy.template() == Some(PodTemplate::CronJob) { "-cronjobs" } else { "-controllers" };
            let own = self.pieces(copy, false)?.into_iter();
            pieces.extend(own.map(|piece| Piece { suffix: format!("{}{suffix}", piece.suffix), ..piece }));
        }
        Ok(pieces)
    }

    /// Whether it has something to say when an ephemeral container is added to a Pod.
    fn judges_ephemeral(&self, rule: &'a ExpandedRule) -> bool {
        let authored = &rule.authored;
        let text = authored.validate.written().to_json() + &authored.gate.context.written().to_json();
        let reads_them = authored.validate.pod_security.is_given() || text.contains("ephemeralContainers");
        (authored.validates() && reads_them || authored.verifies_images()) && self.selection(rule).has_pods()
    }

    fn selection(&self, rule: &'a ExpandedRule) -> Selection<'a> {
        let (authored, allowed) = (&rule.authored, operations::split(&rule.authored.gate.preconditions).0);
        let operations = |listed, kind: &_| Operations::of(authored, listed, kind).and(allowed);
        Selection::of(&authored.matched, Some(rule), Purpose::Admit, &operations)
    }

    /// One piece, or one for each failure action. `is_for_templates` says that autogen is to copy them.
    fn pieces(&self, source: &'a ExpandedRule, is_for_templates: bool) -> Converted<Vec<Piece>> {
        let (selection, rule) = (self.selection(source), source.rule());
        let piece = self.piece(source, &selection, is_for_templates)?;
        let is_enforced = settings::is_enforced(&rule, self.spec, &selection);
        let variants = match is_enforced.as_bool() {
            _ if !piece.judges() => vec![(None, "", true.into())],
            Some(everywhere) => vec![(Some(everywhere), "", true.into())],
            None => vec![(Some(true), "-enforce", is_enforced.clone()), (Some(false), "-audit", is_enforced.not())],
        };
        let mut pieces = Vec::new();
        for (action, suffix, condition) in variants {
            let mut piece = Piece { suffix: suffix.into(), ..piece.clone() };
            piece.conditions.push(("failure-action".into(), condition));
            action.into_iter().for_each(|is_enforced| piece.set_action(is_enforced, self.spec));
            piece.carry_settings(&rule, self.spec)?;
            if is_for_templates {
                piece.name_metadata();
            }
            piece.place_conditions()?;
            pieces.push(piece);
        }
        Ok(pieces)
    }

    fn piece(&self, source: &ExpandedRule, selection: &Selection<'_>, is_for_templates: bool) -> Converted<Piece> {
        let (rule, authored, spec) = (&source.rule(), &source.authored, self.spec);
        let mut conditions = written::match_conditions(&spec.webhook.match_conditions, selection.operations())?;
        conditions.extend(selection.conditions(&authored.matched, &authored.excluded)?);
        let subject = match source.template() {
            _ if is_for_templates && !rule.mutates() => autogen::template_sort(),
            // These controllers have their templates in the same place.
            Some(PodTemplate::Controller) if autogen::controllers(self.policy).is_some() => autogen::controller_sort(),
            _ => selection.subject(),
        };
        let (declared, mut written) = (Variables::default(), Vec::new());
        let mut scope = Scope::new(subject, selection.operations().has("DELETE"), &declared);
        scope.home = self.policy.namespace.clone();
        let scope = context::enter(&rule.gate.context, &scope)?;
        // The whole list gives a refusal the right place.
        let gate = conditions::translate(&operations::split(&rule.gate.preconditions).1, &scope)
            .or_else(|_| conditions::translate(&rule.gate.preconditions, &scope))?;
        conditions.push(("preconditions".into(), gate));
        let draft = match rule.body() {
            Body::Validate(validation) if let Check::Cel(check) = validation.check() => {
                written = declared.0.take();
                let outline = written::Outline {
                    subject: &scope.subject,
                    operations: selection.operations(),
                    is_namespaced: !self.policy.namespace.is_empty(),
                    conditions: &mut conditions,
                    variables: &mut written,
                };
                written::draft(check, rule, outline)
            }
            Body::Validate(_) => validate::draft(rule, &scope),
            Body::Mutate(_) => mutate::draft(rule, spec, &scope),
            Body::Generate(_) => generate::draft(rule, spec, &scope),
            Body::VerifyImages(_) => images::draft(rule, spec, &scope),
        }?;
        written.extend(declared.0.take());
        Ok(Piece::new(authored.name.to_str(), selection.constraints(), conditions, written, draft))
    }
}
