//! Turns an entry of `results` into rows: finds its policy, rule and objects, and holds each result against it.

use std::path::Path;
use std::sync::Arc;

use super::compare::{Expectation, Expected};
use super::discover::cleaned;
use super::fixture::Fixture;
use super::index::{ByName, Evaluations, Rules, Targets};
use super::selector::Selector;
use crate::cluster::Snapshot;
use crate::engine::{RuleResult, Status, Target, TargetAction};
use crate::kube::Identity;
use crate::policy::{Phase, RuleInfo};
use crate::report::test::{Evaluation, Reason, Row};
use crate::value::{self, Value};

pub(super) fn wanted_status(entry: &Value) -> Option<Status> {
    let statuses = [Status::Pass, Status::Fail, Status::Warn, Status::Error, Status::Skip];
    statuses.into_iter().find(|status| status.name() == entry.field("result").text())
}

pub(super) struct Judge<'a> {
    pub(super) path: &'a Path,
    pub(super) fixture: &'a Fixture,
    pub(super) snapshot: &'a Snapshot<'a>,
    pub(super) rules: &'a Rules<'a>,
    pub(super) expected: &'a Expected<'a>,
    /// Those of the entry's `operation`.
    pub(super) evaluations: &'a Evaluations<'a>,
    pub(super) targets: &'a Targets,
    pub(super) selector: &'a Selector,
}

/// How an entry names objects.
enum Pick<'a> {
    /// `name`, `namespace/name`, or the path of a payload.
    Name(&'a str),
    Spec(&'a Value),
    All,
}

impl Pick<'_> {
    fn name(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Spec(spec) => spec.field("name").text(),
            Self::All => "*",
        }
    }

    /// The places of at least the objects that it takes, of `count`.
    fn places(&self, named: &ByName, count: usize) -> Vec<usize> {
        match self {
            Self::Name(name) => named.get_written(name),
            Self::Spec(spec) => named.get(spec.field("namespace").text(), self.name()),
            Self::All => (0..count).collect(),
        }
    }

    /// Upstream knows a resource with a `generateName` by its empty name, as in `shop/`.
    fn takes_unnamed(&self, Evaluation { resource, outcome }: &Evaluation) -> bool {
        (self.name().is_empty() || self.name().ends_with('/'))
            && resource.value.field("metadata").field("name").text().is_empty()
            && self.takes(&Identity { name: "".into(), ..outcome.identity.clone() })
    }

    fn takes(&self, object: &Identity) -> bool {
        // A cluster-scoped object has no namespace to differ in.
        let is_in = |namespace: &str| object.namespace.is_empty() || object.namespace == namespace;
        match self {
            Self::Name(name) if object.api_version.is_empty() => cleaned(name.as_ref()) == Path::new(&object.name),
            Self::Name(name) if !name.ends_with(object.name.as_str()) => false,
            Self::Name(name) => match name.split_once('/') {
                Some((namespace, name)) => object.name == name && is_in(namespace),
                None => object.name == *name,
            },
            Self::Spec(spec) => {
                let fits = |key: &str, own: &str| ["", own].contains(&spec.field(key).text());
                object.name == self.name()
                    && (object.namespace.is_empty() || fits("namespace", &object.namespace))
                    && fits("group", object.group())
                    && fits("version", object.version())
                    && fits("kind", &object.kind)
            }
            Self::All => true,
        }
    }
}

fn picks(entry: &Value) -> Vec<(Option<value::Path>, Pick<'_>)> {
    let listed = |key: &'static str| {
        let items = entry.field(key).items().iter().enumerate();
        items.map(move |(index, item)| (Some(value::Path::of_keys(&[key]).child(index)), item))
    };
    let names = listed("resources").map(|(at, name)| (at, Pick::Name(name.text())));
    let picks: Vec<_> = names.chain(listed("resourceSpecs").map(|(at, spec)| (at, Pick::Spec(spec)))).collect();
    if picks.is_empty() { vec![(None, Pick::All)] } else { picks }
}

impl Judge<'_> {
    pub(super) fn rows(&self, index: usize, entry: &Value) -> Vec<Row> {
        let rules = self.rules(entry);
        let mut rows = Vec::new();
        for (item, pick) in picks(entry) {
            let is_all = matches!(pick, Pick::All);
            if !is_all && !self.selector.takes_resource(pick.name()) {
                continue;
            }
            let blank = Row {
                entry: index,
                item,
                policy: entry.field("policy").text().into(),
                rule: entry.field("rule").text().into(),
                resource: Identity { name: pick.name().into(), ..Identity::default() },
                wanted: wanted_status(entry).unwrap_or(Status::Pass),
                actual: None,
                reason: Reason::Excluded,
                comparison: None,
            };
            match &rules {
                Ok(rules) => {
                    let picked = self.picked_rows(entry, rules, &pick, &blank).into_iter();
                    rows.extend(picked.filter(|row| !is_all || self.selector.takes_resource(&row.resource.name)));
                }
                Err(reason) => rows.push(Row { reason: reason.clone(), ..blank }),
            }
        }
        rows
    }

    /// The rules that an entry is about.
    fn rules<'r>(&'r self, entry: &'r Value) -> Result<Vec<&'r RuleInfo>, Reason> {
        let (plan, key, name) = (&self.fixture.plan, entry.field("policy").text(), entry.field("rule").text());
        let bare = key.rsplit('/').next().unwrap_or(key);
        // Upstream ignores the namespace. Here it tells policies of one name apart.
        let policy = if self.rules.has_policy(key) { key } else { bare };
        if !self.rules.has_policy(bare) {
            return Err(match self.fixture.refused.iter().find(|refusal| refusal.name == bare) {
                Some(refusal) => Reason::InvalidPolicy { cause: refusal.cause.clone() },
                None => unknown("policy", bare, plan.policies().map(|policy| policy.name.to_string())),
            });
        }
        let all = self.rules.get(policy, None);
        // A rule without a name answers to any.
        let named = if name.is_empty() {
            all.to_vec()
        } else {
            [name, ""].map(|name| self.rules.get(policy, Some(name))).concat()
        };
        if named.is_empty() {
            Err(unknown("rule", name, all.iter().map(|rule| rule.name.to_string())))
        } else {
            Ok(named)
        }
    }

    fn picked_rows(&self, entry: &Value, rules: &[&RuleInfo], pick: &Pick<'_>, blank: &Row) -> Vec<Row> {
        let expectation = Expectation { test: self.path, entry, expected: self.expected, snapshot: self.snapshot };
        let about = |identity: &Identity| Row { resource: identity.clone(), ..blank.clone() };
        let mut rows = Vec::with_capacity(1);
        for place in pick.places(&self.evaluations.named, self.evaluations.all.len()) {
            let Some(evaluation) = self.evaluations.all.get(place) else { continue };
            let outcome = &evaluation.outcome;
            let is_picked = pick.takes(&outcome.identity) || pick.takes_unnamed(evaluation);
            let first = rows.len();
            for result in self.evaluations.results(place, rules) {
                let targets = targets_of(result);
                if is_picked && targets.is_empty() {
                    let is_compared = result.rule.phase != Phase::Generate && expectation.key().is_some();
                    let object = is_compared.then(|| patched(evaluation, &result.rule));
                    rows.push(judged(about(&outcome.identity), result, object, &expectation));
                }
                for target in targets {
                    let identity = self.snapshot.identity_of(&target.after);
                    if is_picked || pick.takes(&identity) {
                        let row = about(if is_picked { &outcome.identity } else { &identity });
                        rows.push(judged(row, result, Some(&target.after), &expectation));
                    }
                }
            }
            if is_picked && rows.len() == first {
                rows.push(about(&outcome.identity));
            }
        }
        let Targets { all: targets, named } = self.targets;
        if rows.is_empty() {
            let found = pick.places(named, targets.len()).into_iter().filter_map(|place| targets.get(place));
            rows.extend(found.filter(|target| pick.takes(target)).map(about));
        }
        if rows.is_empty() {
            let known = self.evaluations.all.iter().map(|evaluation| &evaluation.outcome.identity).chain(targets);
            let is_qualified = pick.name().contains('/');
            let names = known.map(|Identity { namespace, name, .. }| {
                if is_qualified && !namespace.is_empty() { format!("{namespace}/{name}") } else { name.to_string() }
            });
            return vec![Row { reason: unknown("resource", pick.name(), names), ..blank.clone() }];
        }
        if blank.wanted == Status::Fail {
            demand_result(&mut rows, entry.field("kind").text());
        }
        rows
    }
}

/// An expected failure needs a result. Of several objects with one name, those of the entry's `kind` are meant.
fn demand_result(rows: &mut [Row], kind: &str) {
    let has_kind = rows.iter().any(|row| row.resource.kind == kind);
    let is_meant = |row: &Row| !has_kind || row.resource.kind == kind;
    if !rows.iter().any(|row| is_meant(row) && row.actual.is_some()) {
        rows.iter_mut().filter(|row| is_meant(row)).for_each(|row| row.reason = Reason::WrongResult);
    }
}

fn targets_of(result: &RuleResult) -> Vec<&Target> {
    let all = result.detail.iter().flat_map(|detail| &detail.targets);
    all.filter(|target| target.action != TargetAction::Delete).collect()
}

/// The resource as it stands when the policy of `rule` has finished with that phase.
fn patched<'a>(evaluation: &'a Evaluation, rule: &RuleInfo) -> &'a Value {
    let results = evaluation.outcome.results.iter().rev();
    let mut so_far =
        results.skip_while(|result| !Arc::ptr_eq(&result.rule.policy, &rule.policy) || result.rule.phase != rule.phase);
    let last = so_far.find_map(|result| result.change());
    last.map_or(&evaluation.resource.value, |change| &change.after)
}

/// `object` is what the rule patched or generated, if anything.
fn judged(row: Row, result: &RuleResult, object: Option<&Value>, expectation: &Expectation<'_>) -> Row {
    let comparison = object.and_then(|object| expectation.compare(object));
    // Only a rule that applied has an object to show.
    let has_applied =
        result.status == Status::Pass && result.detail.as_ref().is_none_or(|detail| detail.exceptions.is_empty());
    let reason = match &comparison {
        _ if result.status != row.wanted => Reason::WrongResult,
        Some(comparison) if comparison.difference.is_some() => Reason::WrongDocument,
        Some(comparison) if comparison.expected.is_none() && has_applied => Reason::MissingDocument,
        None if has_applied && expectation.key().is_some() => Reason::NothingGenerated,
        _ => Reason::Ok,
    };
    Row { rule: result.rule.name.clone(), actual: Some(result.clone()), reason, comparison, ..row }
}

fn unknown(field: &'static str, name: &str, known: impl Iterator<Item = String>) -> Reason {
    let help = match known.min_by_key(|other| strsim::osa_distance(name, other)) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("no {field} was loaded"),
    };
    Reason::Unknown { field, help }
}
