//! Turns `match` and `exclude` into `matchConstraints`, and conditions for what those cannot say.

use crate::cel::Expr;
use crate::kube::kinds::{self, KindInfo};
use crate::kube::selector::Selector;
use crate::kube::wildcard::{has_wildcard, matches};
use crate::migrate::pattern::wildcard;
use crate::migrate::query::is_sent;
use crate::migrate::term::Sort;
use crate::migrate::{Converted, Refusal};
use crate::policy::autogen::classic::ExpandedRule;
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{Clause, Filter, LabelSelector, Node, Sited, Subject};
use crate::schema::Schema;
use crate::value::{Map, Str, Value, object};

use super::operations::Operations;

/// What the conditions are for. That decides what they can read.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::migrate) enum Purpose {
    Admit,
    /// There is no request, only the object.
    Delete,
    Waive,
}

/// The requests that reach a policy's conditions.
pub(in crate::migrate) struct Selection<'a> {
    purpose: Purpose,
    copy: Option<&'a ExpandedRule>,
    reach: Vec<(KindSelector, Operations)>,
    /// The one that the constraints hold.
    namespace_selector: Option<Value>,
}

impl<'a> Selection<'a> {
    /// `operations` gives those of a filter from those that it lists, if it lists any.
    pub(in crate::migrate) fn of(
        matched: &Clause,
        copy: Option<&'a ExpandedRule>,
        purpose: Purpose,
        operations: &dyn Fn(Option<Operations>, &KindSelector) -> Operations,
    ) -> Self {
        let mut selection = Self { purpose, copy, reach: Vec::new(), namespace_selector: None };
        let filters = matched.deciding_filters();
        let shared = filters.iter().filter_map(listed_operations).reduce(Operations::and);
        let narrowest = filters.iter().find(|filter| !filter.resources.kinds.is_empty()).or(filters.first());
        for filter in if matched.needs_all() { narrowest.map_or(filters, std::slice::from_ref) } else { filters } {
            for kind in selection.kinds(matched, filter) {
                let own = operations(if matched.needs_all() { shared } else { listed_operations(filter) }, &kind);
                match selection.reach.iter_mut().find(|(known, _)| *known == kind) {
                    Some((_, known)) => *known = known.or(own),
                    None if own.is_empty() => {}
                    None => selection.reach.push((kind, own)),
                }
            }
        }
        let selectors = || filters.iter().map(|filter| &filter.resources.namespace_selector);
        let is_shared = |own: &&Node<LabelSelector>| {
            !own.is_empty()
                && matches!(own.read(), Some(Ok(_)))
                && (matched.needs_all() || selectors().all(|other| other.written() == own.written()))
        };
        selection.namespace_selector =
            selectors().find(is_shared).filter(|_| purpose != Purpose::Waive).map(|own| own.written().clone());
        selection
    }

    fn kinds(&self, clause: &Clause, filter: &Filter) -> Vec<KindSelector> {
        let written = self.copy.and_then(|copy| copy.own_kinds(clause, filter));
        match written.unwrap_or(filter.resources.kinds.written()).items() {
            [] => vec![KindSelector::parse("*")],
            kinds => kinds.iter().map(|kind| KindSelector::parse(kind.text())).collect(),
        }
    }

    pub(super) fn operations(&self) -> Operations {
        self.reach.iter().fold(Operations::NONE, |all, (_, own)| all.or(*own))
    }

    /// Whether it has just the form for which Kyverno makes autogen copies.
    pub(super) fn is_for_pods(&self) -> bool {
        matches!(self.resource_rules().as_slice(), [([group, version], plurals, _)]
            if group.is_empty() && version == "v1" && plurals.len() == 1)
            && self.reach.iter().all(|(kind, _)| is_pod(kind))
    }

    pub(super) fn has_pods(&self) -> bool {
        self.reach.iter().any(|(kind, own)| is_pod(kind) && own.has("UPDATE"))
    }

    /// The sort of the objects. Of a custom resource only the metadata is known.
    pub(in crate::migrate) fn subject(&self) -> Sort {
        static NO_DEFINITION: Value = Value::Null;
        let schema = |(kind, _): &(KindSelector, _)| {
            let listed = builtin(kind).and_then(|known| {
                let version = known.versions().find(|version| matches(&kind.version, version))?;
                Schema::builtin(format!("{}/{version}", known.group).trim_start_matches('/'), known.kind)
            });
            let is_whole = matches!(&*kind.subresource, "" | "status" | "ephemeralcontainers");
            (is_whole && !kind.kind.ends_with("Options")).then(|| listed.unwrap_or(Schema::custom("", &NO_DEFINITION)))
        };
        self.reach.iter().map(schema).collect::<Option<Vec<_>>>().map_or(Sort::Unknown, |all| Sort::one_of(&all))
    }

    fn resource_rules(&self) -> Vec<([Str; 2], Vec<Value>, Operations)> {
        let mut rules: Vec<([Str; 2], Vec<Value>, Operations)> = Vec::new();
        let widened = |part: &str| Str::new(if has_wildcard(part) { "*" } else { part });
        for (kind, operations) in &self.reach {
            // A kind without a group stands for that kind in every group.
            let place = match kind.kind == "Pod" && builtin(kind).is_some() && matches(&kind.version, "v1") {
                true => ["".into(), "v1".into()],
                false => [widened(&kind.group), widened(&kind.version)],
            };
            let plural = if has_wildcard(&kind.kind) { "*".into() } else { plural(&kind.group, &kind.kind) };
            let resource = Value::from(format!("{plural}/{}", widened(&kind.subresource)).trim_end_matches('/'));
            match rules.iter_mut().find(|(known, _, own)| *known == place && own == operations) {
                Some((_, resources, _)) if resources.contains(&resource) => {}
                Some((_, resources, _)) => resources.push(resource),
                None => rules.push((place, vec![resource], *operations)),
            }
        }
        rules
    }

    pub(in crate::migrate) fn constraints(&self) -> Value {
        let rule = |([group, version], resources, operations): ([Str; 2], Vec<Value>, Operations)| {
            self.resource_rule(&group, &version, resources, operations)
        };
        self.constraints_with(self.resource_rules().into_iter().map(rule).collect())
    }

    /// A classic rule for Pods also sees an ephemeral container being added. `is_alone` leaves the rest out.
    pub(super) fn ephemeral_constraints(&self, is_alone: bool) -> Value {
        let rule = |([group, version], resources, operations): ([Str; 2], Vec<Value>, Operations)| {
            self.resource_rule(&group, &version, resources, operations)
        };
        let own = (["".into(), "v1".into()], vec!["pods/ephemeralcontainers".into()], Operations::UPDATE);
        let mut rules = if is_alone { Vec::new() } else { self.resource_rules() };
        rules.push(own);
        self.constraints_with(rules.into_iter().map(rule).collect())
    }

    fn resource_rule(&self, group: &str, version: &str, resources: Vec<Value>, operations: Operations) -> Value {
        let mut rule = object! { "apiGroups" => vec![group.into()], "apiVersions" => vec![version.into()] };
        if self.purpose == Purpose::Admit {
            rule.set(&["operations"], operations.names().map(Value::from).collect());
        }
        rule.set(&["resources"], resources.into());
        rule
    }

    fn constraints_with(&self, rules: Value) -> Value {
        let mut constraints = object! { "resourceRules" => rules };
        self.namespace_selector.iter().for_each(|own| constraints.set(&["namespaceSelector"], own.clone()));
        constraints
    }

    /// Whether a request that meets the constraints is matched, and whether it is not excluded.
    pub(in crate::migrate) fn conditions(
        &self,
        matched: &Clause,
        excluded: &Node<Clause>,
    ) -> Converted<Vec<(Str, Expr)>> {
        if self.reach.is_empty() {
            return Err(Refusal::new("it does nothing under any of the operations that it matches"));
        }
        let filters = matched.deciding_filters();
        let limits = filters.iter().map(|filter| self.limits(filter, true)).collect::<Converted<Vec<_>>>()?;
        let is_exact = self.purpose != Purpose::Waive && self.reach.iter().all(|(kind, _)| is_exact(kind));
        let is_matched = match limits.split_first() {
            Some((first, rest)) if is_exact && !matched.needs_all() && rest.iter().all(|own| own == first) => {
                first.clone()
            }
            _ => self.clause(matched, true)?,
        };
        let is_excluded = if excluded.is_given() { self.clause(excluded, false)? } else { false.into() };
        Ok(vec![("match".into(), is_matched), ("exclude".into(), is_excluded.not())])
    }

    fn clause(&self, clause: &Clause, is_match: bool) -> Converted<Expr> {
        let mut terms = Vec::new();
        for filter in clause.deciding_filters() {
            // Upstream quirk: an exception ignores `operations`.
            let listed = listed_operations(filter).filter(|_| !is_match || self.purpose != Purpose::Waive);
            let is_operation = match listed.map(|listed| listed.and(self.operations())) {
                Some(own) if own != self.operations() => is_among(&request("operation"), &Vec::from_iter(own.names())),
                _ => true.into(),
            };
            let is_kind = self.has_kind(&self.kinds(clause, filter));
            terms.push(Expr::all(&[is_kind, is_operation, self.limits(filter, is_match)?]));
        }
        Ok(if clause.needs_all() { Expr::all(&terms) } else { Expr::any(&terms) })
    }

    /// Whether the resource is of one of `kinds`.
    pub(in crate::migrate) fn has_kind(&self, kinds: &[KindSelector]) -> Expr {
        let is_constrained = self.purpose != Purpose::Waive;
        let is_covered = |own: &KindSelector| {
            let covers =
                |wanted: &KindSelector| parts(wanted).iter().zip(parts(own)).all(|(a, b)| *a == "*" || *a == b);
            is_exact(own) && kinds.iter().any(covers)
        };
        if is_constrained && self.reach.iter().all(|(own, _)| is_covered(own)) {
            return true.into();
        }
        let may_meet = |wanted: &&KindSelector| {
            let meets = |(a, b): (&&str, &str)| has_wildcard(a) || has_wildcard(b) || *a == b;
            !is_constrained || self.reach.iter().any(|(own, _)| parts(wanted).iter().zip(parts(own)).all(meets))
        };
        let has_subresources = self.reach.iter().any(|(own, _)| !own.subresource.is_empty());
        let (mut names, mut terms) = (Vec::new(), Vec::new());
        for wanted in kinds.iter().filter(may_meet) {
            let is_implied = |index: usize| {
                let part = parts(wanted).get(index).copied();
                is_constrained
                    && self.reach.iter().all(|(own, _)| is_exact(own) && parts(own).get(index).copied() == part)
            };
            let test = |index: usize, pattern: &str, text: Expr| match is_implied(index) {
                true => true.into(),
                false => is_among(&text, &[pattern]),
            };
            let mut tests = match self.purpose {
                Purpose::Delete => {
                    let api_version = format!("{}/{}", wanted.group, wanted.version);
                    let patterns = [api_version.as_str(), &wanted.version];
                    let count = if matches(&wanted.group, "") { 2 } else { 1 };
                    let is_free = (wanted.group == "*" || is_implied(0)) && (wanted.version == "*" || is_implied(1));
                    let own = Expr::name("object").field("apiVersion");
                    vec![if is_free { true.into() } else { is_among(&own, patterns.split_at(count).0) }]
                }
                _ => vec![
                    test(0, &wanted.group, request("resource").field("group")),
                    test(1, &wanted.version, request("resource").field("version")),
                ],
            };
            if has_subresources {
                tests.push(test(3, &wanted.subresource, text_or_empty(&Expr::name("request"), "subResource")));
            }
            // The object of a subresource may have a kind of its own.
            if !wanted.subresource.is_empty() && !has_wildcard(&wanted.kind) {
                tests.push(test(2, &plural(&wanted.group, &wanted.kind), request("resource").field("resource")));
            } else if Expr::all(&tests).as_bool() == Some(true) {
                names.push(wanted.kind.as_str());
                continue;
            } else {
                tests.push(test(2, &wanted.kind, self.kind()));
            }
            terms.push(Expr::all(&tests));
        }
        terms.insert(0, is_among(&self.kind(), &names));
        Expr::any(&terms)
    }

    fn kind(&self) -> Expr {
        if self.purpose == Purpose::Delete { Expr::name("object").field("kind") } else { request("kind").field("kind") }
    }

    /// All that a filter asks but for its kinds and operations.
    fn limits(&self, filter: &Node<Filter>, is_match: bool) -> Converted<Expr> {
        let resources = &filter.resources;
        if let Some(roles) = [&filter.roles, &filter.cluster_roles].into_iter().find(|roles| !roles.is_empty()) {
            return Err(Refusal::new("the CEL kinds of policy are not told a user's roles").at(roles));
        }
        let metadata = self.metadata();
        let mut terms = vec![(resources.names_any() || !filter.subjects.is_empty()).into()];
        if resources.name.is_set() {
            terms.push(is_among(&self.name(), &[&resources.name]));
        }
        for (patterns, text) in [(&resources.names, self.name()), (&resources.namespaces, self.namespace(true))] {
            terms.extend((!patterns.is_empty()).then(|| is_among(&text, &Vec::from_iter(patterns.texts()))));
        }
        let annotations = resources.annotations.entries().iter();
        terms.extend(annotations.map(|(key, value)| has_entry(&metadata, "annotations", key, value.text())));
        terms.push(selects(&resources.selector, &metadata));
        if let Some(selector) = resources.namespace_selector.given() {
            let is_held = is_match && self.namespace_selector.as_ref() == Some(selector.written());
            let is_namespace = match self.reach.iter().any(|(own, _)| matches(&own.kind, "Namespace")) {
                true => self.has_kind(&[KindSelector::parse("Namespace")]),
                false => false.into(),
            };
            let is_waived = is_match && self.purpose == Purpose::Waive;
            terms.push(is_namespace.choose(&is_waived.into(), &self.is_in_selected(selector, is_held)));
        }
        if !filter.subjects.is_empty() {
            terms.push(is_subject(&filter.subjects));
        }
        Ok(Expr::all(&terms))
    }

    /// Whether the resource's Namespace has the labels. `is_held` says that the constraints have checked any Namespace.
    pub(super) fn is_in_selected(&self, selector: &Node<LabelSelector>, is_held: bool) -> Expr {
        let own =
            if is_held { true.into() } else { selects(selector, &Expr::name("namespaceObject").field("metadata")) };
        if self.is_namespaced(false) {
            return own;
        }
        let without = Selector::from_value_with_wildcards(selector.written()).is_ok_and(|it| it.matches(&Value::Null));
        self.namespace(false).infix("!=", &Expr::text("")).choose(&own, &without.into())
    }

    fn is_namespaced(&self, counts_namespaces: bool) -> bool {
        let holds = |known: &KindInfo| known.namespaced || (counts_namespaces && known.kind == "Namespace");
        self.purpose != Purpose::Waive && self.reach.iter().all(|(kind, _)| builtin(kind).is_some_and(holds))
    }

    /// The resource's namespace. That of a Namespace is its own name if `is_own`, and else empty.
    pub(super) fn namespace(&self, is_own: bool) -> Expr {
        let has_request = self.purpose != Purpose::Delete;
        let holder = if has_request { Expr::name("request") } else { self.metadata() };
        let text = match self.is_namespaced(has_request) {
            true => holder.field("namespace"),
            false => text_or_empty(&holder, "namespace"),
        };
        if is_own == has_request || !self.reach.iter().any(|(own, _)| matches(&own.kind, "Namespace")) {
            return text;
        }
        let own = if is_own { self.name() } else { Expr::text("") };
        self.has_kind(&[KindSelector::parse("Namespace")]).choose(&own, &text)
    }

    fn metadata(&self) -> Expr {
        let (new, old) = (Expr::name("object"), Expr::name("oldObject"));
        let subject = match self.operations() {
            Operations::DELETE => old,
            own if own.has("DELETE") => is_sent(&new).choose(&new, &old),
            _ => new,
        };
        match self.operations().has("CONNECT") {
            // The options of a CONNECT have no metadata.
            true => subject.optional_field("metadata"),
            false => subject.field("metadata"),
        }
    }

    fn name(&self) -> Expr {
        let metadata = self.metadata();
        let is_named = |known: &KindInfo| !matches!(known.kind, "Pod" | "Job");
        if self.operations().has("CONNECT") {
            text_or_empty(&Expr::name("request"), "name")
        } else if self.purpose == Purpose::Delete
            || self.reach.iter().all(|(own, _)| builtin(own).is_some_and(is_named))
        {
            metadata.field("name")
        } else {
            metadata.optional_field("name").method("orValue", &[text_or_empty(&metadata, "generateName")])
        }
    }
}

fn listed_operations(filter: &Node<Filter>) -> Option<Operations> {
    let listed = &filter.resources.operations;
    (!listed.is_empty()).then(|| Operations::those(&|name| listed.texts().any(|own| own == name)))
}

fn parts(kind: &KindSelector) -> [&str; 4] {
    [&kind.group, &kind.version, &kind.kind, &kind.subresource]
}

/// Whether a resource rule can say just that: it has `*` only for a whole part.
fn is_exact(kind: &KindSelector) -> bool {
    parts(kind).iter().all(|part| *part == "*" || !has_wildcard(part))
}

fn is_pod(kind: &KindSelector) -> bool {
    kind.kind == "Pod" && kind.subresource.is_empty()
}

fn builtin(kind: &KindSelector) -> Option<&'static KindInfo> {
    if kind.group == "*" { kinds::named(&kind.kind) } else { kinds::builtin(&kind.group, &kind.kind) }
}

pub(super) fn plural(group: &str, kind: &str) -> String {
    let known = kinds::builtin(group, kind).or_else(|| kinds::named(kind));
    known.map_or_else(|| kinds::guess_plural(kind), |known| known.plural.to_owned())
}

fn request(key: &str) -> Expr {
    Expr::name("request").field(key)
}

fn text_or_empty(holder: &Expr, key: &str) -> Expr {
    holder.optional_field(key).method("orValue", &[Expr::text("")])
}

/// Whether `text` matches one of `patterns`.
pub(super) fn is_among(text: &Expr, patterns: &[&str]) -> Expr {
    let mut plain = Vec::new();
    for own in patterns.iter().filter(|own| !has_wildcard(own)).map(|own| Expr::text(own)) {
        if !plain.contains(&own) {
            plain.push(own);
        }
    }
    let mut terms = match plain.as_slice() {
        [] => Vec::new(),
        [one] => vec![text.infix("==", one)],
        several => vec![text.infix("in", &Expr::list(several))],
    };
    let wild = patterns.iter().filter(|own| has_wildcard(own));
    terms.extend(wild.map(|own| if *own == "*" { true.into() } else { wildcard(own, text) }));
    Expr::any(&terms)
}

/// Whether the labels or annotations have an entry that matches both patterns.
fn has_entry(metadata: &Expr, field: &str, key: &str, value: &str) -> Expr {
    if !has_wildcard(key) {
        return has_value(metadata, field, key, &[value]);
    }
    let (entries, local) = (metadata.optional_field(field), Expr::name("key"));
    let entries = entries.method("orValue", &[(&Value::from(Map::new())).into()]);
    let found = crate::cel::Form::Index(entries.clone(), local.clone(), false).into();
    entries.each("exists", &local, &Expr::all(&[is_among(&local, &[key]), is_among(&found, &[value])]))
}

fn has_value(metadata: &Expr, field: &str, key: &str, patterns: &[&str]) -> Expr {
    let entry = metadata.optional_field(field).optional_field(key);
    let is_empty_wanted = patterns.iter().any(|pattern| matches(pattern, ""));
    let is_present = if is_empty_wanted { entry.method("hasValue", &[]) } else { true.into() };
    Expr::all(&[is_present, is_among(&entry.method("orValue", &[Expr::text("")]), patterns)])
}

fn selects(selector: &Node<LabelSelector>, metadata: &Expr) -> Expr {
    let Ok(selector) = Selector::from_value_with_wildcards(selector.written()) else { return false.into() };
    let term = |(key, values, is_wanted): (&str, Vec<&str>, bool)| {
        let has = match values.as_slice() {
            [value] => has_entry(metadata, "labels", key, value),
            values => has_value(metadata, "labels", key, values),
        };
        if is_wanted { has } else { has.not() }
    };
    Expr::all(&selector.as_patterns().into_iter().map(term).collect::<Vec<_>>())
}

fn is_subject(subjects: &[Node<Subject>]) -> Expr {
    let (mut users, mut groups) = (Vec::new(), Vec::new());
    for subject in subjects {
        match &*subject.kind {
            "ServiceAccount" => users.push(format!("system:serviceaccount:{}:{}", subject.namespace, subject.name)),
            "User" => users.push(subject.name.to_string()),
            "Group" => groups.push(&*subject.name),
            _ => {}
        }
    }
    let (user, group) = (request("userInfo"), Expr::name("group"));
    let own_groups = user.optional_field("groups").method("orValue", &[Expr::list(&[])]);
    let is_user = is_among(&text_or_empty(&user, "username"), &Vec::from_iter(users.iter().map(String::as_str)));
    Expr::any(&[is_user, own_groups.each("exists", &group, &is_among(&group, &groups))])
}
