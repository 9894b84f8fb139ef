//! From a name to its declaration.

use std::ops::Range;

use super::Reference;
use super::cursor::{Cursor, Role};
use crate::cel;
use crate::policy::autogen::classic::expand;
use crate::policy::model::{
    AtSite, CelBody, CelPolicy, ContextEntry, Gate, List, Model, MutationLoop, NamedExpression, Node, Rule, Site,
    Sited, Spec, ValidationLoop,
};
use crate::policy::{self, PolicyInfo, variables};
use crate::source::Place;
use crate::value::{Step, Str};
use crate::yaml;

/// What the name at `offset` of a policy, exception, binding or test stands for.
pub(crate) fn reference(text: &str, offset: usize) -> Option<Reference> {
    let cursor = Cursor::at(text, offset)?;
    let root = Site::root(&cursor.document);
    let site = cursor.path.steps().iter().try_fold(root.clone(), |site, step| match step {
        Step::Key(key) => Some(site.field(key)),
        Step::Index(index) => site.items().nth(*index),
    })?;
    let is_value = !matches!(cursor.role, Role::Key { .. });
    if !policy::is_policy(&cursor.document) {
        return of_test(&root, &site).filter(|_| is_value && root.caseless_field("policies").is_given());
    }
    let model = Model::decode(&cursor.document).0;
    of_waiver(&model, &site).filter(|_| is_value).or_else(|| {
        let word = Some(cursor.word(is_word)).filter(|word| !word.is_empty())?;
        Usage { site: &site, at: word.start, cursor: &cursor }.declaration(&model).map(Reference::Here)
    })
}

/// Where `policy` names itself or its `rule`, if `name` is its name or its key.
pub(crate) fn declared(policy: &PolicyInfo, name: &str, rule: &str) -> Option<Place> {
    let is_named = policy.key == name
        || (policy.namespace.is_empty() || !name.contains('/')) && name.rsplit('/').next() == Some(&policy.name);
    let rules = is_named.then(|| expand(&policy.model))?;
    let found = rules.iter().find(|own| crate::kube::wildcard::matches(rule, &own.name)).filter(|_| !rule.is_empty());
    let node = found.map_or(&policy.model.object.metadata.name, |own| &own.authored.name);
    Some(yaml::locate(&policy.origin, &node.path()).value)
}

fn holds(owner: &dyn AtSite, site: &dyn AtSite) -> bool {
    owner.is_given() && site.path().steps().starts_with(owner.path().steps())
}

fn policy_named(kind: &str, name: &str, rule: &str, files: Vec<Str>) -> Option<Reference> {
    Some(Reference::Policy { kind: kind.into(), name: name.into(), rule: rule.into(), files })
}

fn of_test(test: &Site, site: &Site) -> Option<Reference> {
    if crate::lint::names_file(site) {
        return Some(Reference::File(site.text().into()));
    }
    let row = test.caseless_field("results").items().find(|row| holds(row, site))?;
    let (policy, rule) = (row.caseless_field("policy"), row.caseless_field("rule"));
    let rule = if holds(&rule, site) { rule.text() } else { holds(&policy, site).then_some("")? };
    policy_named(
        "",
        policy.text(),
        rule,
        test.caseless_field("policies").items().map(|file| file.text().into()).collect(),
    )
}

/// In an exception or a binding.
fn of_waiver(model: &Model, site: &Site) -> Option<Reference> {
    match &model.spec {
        Spec::Exception(spec) => {
            let entry = spec.entries.iter().find(|entry| holds(*entry, site))?;
            let rule = if holds(&entry.rule_names, site) { site.text() } else { "" };
            policy_named(
                if entry.policy_name.contains('/') { "Policy" } else { "ClusterPolicy" },
                &entry.policy_name,
                rule,
                Vec::new(),
            )
        }
        Spec::CelException(spec) => {
            let entry = spec.policies.iter().find(|entry| holds(*entry, site))?;
            policy_named(&entry.kind, &entry.name, "", Vec::new())
        }
        Spec::Binding(spec) if holds(&spec.policy_name, site) => {
            policy_named(model.object.kind.trim_end_matches("Binding"), &spec.policy_name, "", Vec::new())
        }
        _ => None,
    }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// A word of a string in a policy.
struct Usage<'a> {
    site: &'a Site,
    at: usize,
    cursor: &'a Cursor,
}

/// The declarations of classic variables that a string can see, the innermost last.
#[derive(Default)]
struct Scope<'a> {
    entries: Vec<&'a Node<ContextEntry>>,
    lists: Vec<&'a Node<str>>,
    /// Whether the string is JMESPath without braces.
    is_query: bool,
}

impl Usage<'_> {
    fn declaration(&self, model: &Model) -> Option<Range<usize>> {
        let mut scope = Scope::default();
        match &model.spec {
            Spec::Cel(policy) => return self.in_cel_policy(policy),
            Spec::CelException(spec) if holds(&spec.match_conditions, self.site) => return self.in_cel(&[]),
            Spec::Cleanup(spec) => self.enter_context(&spec.context, &mut scope),
            Spec::Classic(spec) if holds(&spec.webhook, self.site) => return self.in_cel(&[]),
            _ => {
                let rule = model.rules().iter().find(|rule| holds(*rule, self.site))?;
                if holds(&rule.validate.cel, self.site) {
                    return self.in_cel(&rule.validate.cel.variables);
                } else if holds(&rule.cel_preconditions, self.site) {
                    return self.in_cel(&[]);
                }
                self.enter_rule(rule, &mut scope);
            }
        }
        self.in_jmespath(&scope)
    }

    /// Whether the word is a part of `name`, and that is no field of something else.
    fn reads(&self, name: &str) -> bool {
        let text = &self.cursor.text;
        text.match_indices(name).any(|(start, _)| {
            let (before, after) = (text.split_at(start).0, text.split_at(start + name.len()).1);
            (start..start + name.len()).contains(&self.at)
                && !before.ends_with(is_word)
                && !before.trim_end_matches('"').ends_with('.')
                && !after.starts_with(is_word)
        })
    }

    fn place(&self, node: &dyn AtSite) -> Option<Range<usize>> {
        self.cursor.locate(&node.path())
    }

    fn member(&self, owner: &str, names: &mut dyn Iterator<Item = &Node<str>>) -> Option<Range<usize>> {
        let is_read = |name: &&Node<str>| [".", ".?"].iter().any(|dot| self.reads(&[owner, dot, name].concat()));
        names.filter(|name| !name.is_empty()).find(is_read).and_then(|name| self.place(name))
    }

    fn in_cel_policy(&self, policy: &CelPolicy) -> Option<Range<usize>> {
        self.in_cel(&policy.spec.variables).or_else(|| {
            let CelBody::VerifyImages(own) = &policy.body else { return None };
            self.member("attestors", &mut own.attestors.iter().map(|one| &one.name))
                .or_else(|| self.member("attestations", &mut own.attestations.iter().map(|one| &one.name)))
                .or_else(|| self.member("images", &mut own.extractors.iter().map(|one| &one.name)))
        })
    }

    fn in_cel(&self, variables: &List<NamedExpression>) -> Option<Range<usize>> {
        let local = cel::find_binding(&self.cursor.text, self.at);
        let local = local.map(|span| self.cursor.span(span));
        local.or_else(|| self.member("variables", &mut variables.iter().map(|variable| &variable.name)))
    }

    fn in_jmespath(&self, scope: &Scope<'_>) -> Option<Range<usize>> {
        let is_evaluated =
            scope.is_query || variables::outermost(&self.cursor.text).iter().any(|span| span.contains(&self.at));
        let entry = scope.entries.iter().rfind(|entry| self.reads(&entry.name)).map(|entry| &entry.name);
        let is_element =
            |level: &str| ["element", "elementIndex"].iter().any(|name| self.reads(&[name, level].concat()));
        let list = || {
            let mut levels = scope.lists.iter().enumerate();
            let numbered = levels.find(|(level, _)| is_element(&level.to_string())).map(|(_, list)| list);
            numbered.or(scope.lists.last().filter(|_| is_element(""))).copied()
        };
        entry.or_else(list).filter(|_| is_evaluated).and_then(|node| self.place(node))
    }

    /// An entry sees only those before it.
    fn enter_context<'a>(&self, context: &'a List<ContextEntry>, scope: &mut Scope<'a>) {
        scope.entries.extend(context.iter().take_while(|entry| !holds(*entry, self.site)));
        let is_query =
            |entry: &Node<ContextEntry>| holds(&entry.variable.query, self.site) && !entry.variable.value.is_given();
        scope.is_query |= context.iter().any(is_query);
    }

    /// Gives whether the string lies in the loop. Its `list` is read before the loop starts.
    fn enter_loop<'a>(&self, own: &dyn AtSite, list: &'a Node<str>, gate: &'a Gate, scope: &mut Scope<'a>) -> bool {
        scope.is_query |= holds(list, self.site);
        let is_inside = holds(own, self.site) && !holds(list, self.site);
        if is_inside {
            scope.lists.push(list);
            self.enter_context(&gate.context, scope);
        }
        is_inside
    }

    fn enter_rule<'a>(&self, rule: &'a Rule, scope: &mut Scope<'a>) {
        self.enter_context(&rule.gate.context, scope);
        let mut checks: &List<ValidationLoop> = &rule.validate.checks.loops;
        while let Some(own) = checks.iter().find(|own| self.enter_loop(*own, &own.list, &own.gate, scope)) {
            checks = &own.checks.loops;
        }
        for target in rule.mutate.targets.iter() {
            if holds(target, self.site) || (holds(&rule.mutate, self.site) && !holds(&rule.mutate.targets, self.site)) {
                self.enter_context(&target.gate.context, scope);
            }
        }
        let mut patches: &List<MutationLoop> = &rule.mutate.patches.loops;
        while let Some(own) = patches.iter().find(|own| self.enter_loop(*own, &own.list, &own.gate, scope)) {
            patches = &own.patches.loops;
        }
        for own in rule.generate.loops.iter() {
            self.enter_loop(own, &own.list, &own.gate, scope);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `‸` marks the cursor, and `«` the start of the declaration, if there is one.
    fn check(head: &str, body: &str) {
        let marked = format!("{head}\nmetadata: {{name: p}}\nspec:\n{body}\n");
        let (offset, declared) = (marked.replace('«', "").find('‸').unwrap(), marked.replace('‸', "").find('«'));
        let found = reference(&marked.replace(['‸', '«'], ""), offset);
        assert_eq!(
            found.map(|found| if let Reference::Here(span) = found { span.start } else { 0 }),
            declared,
            "{body}"
        );
    }

    #[test]
    fn cel_names_lead_to_their_declarations() {
        for (variable, expression) in [
            ("«ab", "variables.a‸b > 1"),
            ("«ab", "vari‸ables.?ab"),
            ("ab", "object.variables.a‸b"),
            ("a", "variables.a‸b"),
            ("v", "x.all(c, c.ports.all(«c, c‸.a))"),
            ("v", "x.all(«c, c‸.ports.all(c, c.a))"),
            ("v", "x.all(k, «v, f(k, v‸"),
            ("v", "x.all(c, true) && c‸"),
            ("v", "x.all(c, a.c‸)"),
            ("v", "x.all(«c, cel.bind(c, c‸, c))"),
            ("v", "x.all(c, cel.bind(«c, c, c‸))"),
        ] {
            let body =
                format!("  variables:\n  - name: {variable}\n  validations:\n  - expression: >-\n      {expression}");
            check("apiVersion: policies.kyverno.io/v1\nkind: ValidatingPolicy", &body);
        }
    }

    #[test]
    fn jmespath_names_lead_to_their_context_entries_and_loops() {
        for rule in [
            "{context: [{name: «a}], validate: {message: '{{ a‸.b }}'}}",
            "{context: [{name: a}], validate: {message: 'a‸ {{ b }}'}}",
            "{context: [{name: a}], validate: {message: '{{ b.a‸ }}'}}",
            "{context: [{name: «a-b}], validate: {pattern: {'{{ \"a-b‸\" }}': x}}}",
            "{context: [{name: «a}, {name: a, variable: {jmesPath: a‸}}]}",
            "{context: [{name: a}], validate: {foreach: [{context: [{name: «a}], pattern: '{{a‸}}'}]}}",
            "{validate: {foreach: [{list: «x, foreach: [{list: ele‸ment.y}]}]}}",
            "{mutate: {foreach: [{list: «x, foreach: [{list: y, patchesJson6902: '{{ element‸Index0 }}'}]}]}}",
            "{mutate: {foreach: [{list: x, foreach: [{list: «y, patchesJson6902: '{{ element‸ }}'}]}]}}",
            "{context: [{name: a}]}\n  - {validate: {message: '{{ a‸ }}'}}",
        ] {
            check("apiVersion: kyverno.io/v1\nkind: ClusterPolicy", &format!("  rules:\n  - {rule}"));
        }
    }
}
