//! Finds the few exceptions of a rule that may cover a resource, first by its namespace and name.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::Exception;
use super::demands::ways;
use super::sieve::{Reader, Sieve};
use crate::kube::Identity;
use crate::kube::wildcard::literal_start;
use crate::plan::classic::{Filter, Limits};
use crate::value::{Arrange, Str};

/// A filter is filed under each pair of its namespaces and names. With more of both than this, it goes by name alone.
const MOST_PAIRED: usize = 8;

/// To try this many costs less than to sift them.
const FEW: usize = 4;

static ANYTHING: [Str; 1] = [Str::new_static("*")];

/// The exceptions of one rule: an index for each spelling of its name, such as `memory` and `*`.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleExceptions(pub(super) Vec<Arc<Index>>);

impl RuleExceptions {
    /// Those that neither the resource's namespace and name nor the facts rule out, ordered by their own namespace, then name.
    pub(crate) fn candidates(&self, resource: &Identity, read: Option<Reader<'_>>) -> Vec<&Exception> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let namespace = resource.matched_namespace();
        let by_name = self.0.iter().flat_map(|index| index.0.get(namespace));
        let mut found = Vec::new();
        by_name.flat_map(|by_name| by_name.get(&resource.name)).for_each(|alike| alike.sift(read, &mut found));
        found.arrange_by_key(|(rank, _)| *rank);
        found.dedup_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, exception)| &**exception).collect()
    }
}

/// An exception, after its place in the order of all.
type Ranked = (usize, Arc<Exception>);

/// The exceptions that are filed under one namespace and name.
#[derive(Debug, Default)]
struct Alike {
    all: Vec<Ranked>,
    /// Of the indexes in `all`.
    sieve: OnceLock<Box<Sieve>>,
}

impl Alike {
    fn add(&mut self, rank: usize, exception: &Arc<Exception>) {
        if self.all.last().is_none_or(|(last, _)| *last != rank) {
            self.all.push((rank, exception.clone()));
        }
    }

    fn sift<'a>(&'a self, read: Option<Reader<'_>>, found: &mut Vec<&'a Ranked>) {
        let Some(read) = read.filter(|_| self.all.len() > FEW) else { return found.extend(&self.all) };
        let build = || {
            let mut sieve = Box::<Sieve>::default();
            for (index, (_, exception)) in self.all.iter().enumerate() {
                ways(exception).iter().for_each(|demands| sieve.insert(index, demands));
            }
            sieve
        };
        let mut indexes = Vec::new();
        self.sieve.get_or_init(build).find(read, &mut indexes);
        found.extend(indexes.into_iter().filter_map(|index| self.all.get(index)));
    }
}

/// By namespace, then by name.
#[derive(Debug, Default)]
pub(super) struct Index(ByPattern<ByPattern<Alike>>);

impl Index {
    pub(super) fn insert(&mut self, rank: usize, exception: &Arc<Exception>) {
        // Under `all`, the limits of any one filter hold for the whole.
        for filters in exception.matches.alternatives() {
            let names = limit(filters, Limits::deciding_names);
            let namespaces = limit(filters, |limits| &limits.namespaces);
            for namespace in if names.len().min(namespaces.len()) > MOST_PAIRED { &ANYTHING } else { namespaces } {
                let by_name = self.0.entry(namespace);
                names.iter().for_each(|name| by_name.entry(name).add(rank, exception));
            }
        }
    }
}

fn limit(filters: &[Filter], patterns: fn(&Limits) -> &[Str]) -> &[Str] {
    filters
        .iter()
        .filter_map(|filter| filter.limits.as_deref())
        .map(patterns)
        .find(|patterns| !patterns.is_empty())
        .unwrap_or(&ANYTHING)
}

/// Files a wildcard pattern under the text before its first wildcard.
#[derive(Debug, Default)]
pub(super) struct ByPattern<T> {
    literals: FxHashMap<Str, T>,
    prefixes: FxHashMap<Str, T>,
    prefix_lengths: BTreeSet<usize>,
}

impl<T: Default> ByPattern<T> {
    pub(super) fn entry(&mut self, pattern: &Str) -> &mut T {
        let prefix = literal_start(pattern);
        if prefix == pattern {
            return self.literals.entry(pattern.clone()).or_default();
        }
        self.prefix_lengths.insert(prefix.len());
        self.prefixes.entry(prefix.into()).or_default()
    }

    pub(super) fn all(&self) -> impl Iterator<Item = &T> {
        self.literals.values().chain(self.prefixes.values())
    }

    /// What is filed under the patterns that may match `text`.
    pub(super) fn get<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a T> {
        let lengths = self.prefix_lengths.range(..=text.len());
        self.literals.get(text).into_iter().chain(lengths.filter_map(|length| self.prefixes.get(text.get(..*length)?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kube::Resource;
    use crate::source::{Document, Origin};

    fn exception(name: &str, clause: &str) -> Arc<Exception> {
        let text = format!(
            "{{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {{name: {name}}}, \
             spec: {{exceptions: [], match: {clause}}}}}"
        );
        let document = Document::whole("a.yaml", text);
        let value = crate::yaml::parse(&document).unwrap();
        Arc::new(Exception::compile(&Resource { value, origin: Origin::of(Arc::new(document)) }).unwrap())
    }

    #[test]
    fn a_lookup_among_ten_thousand_yields_only_those_for_the_resource() {
        let mut index = Index::default();
        for rank in 0..10_000 {
            let clause = match rank % 4 {
                0 => format!("{{any: [{{resources: {{names: [app{rank}, 'app{rank}-*'], namespaces: [shop]}}}}]}}"),
                1 => format!("{{any: [{{resources: {{namespaces: [team{rank}]}}}}]}}"),
                2 => format!("{{all: [{{resources: {{kinds: [Pod]}}}}, {{resources: {{name: app{rank}}}}}]}}"),
                _ => format!("{{any: [{{resources: {{names: [web], namespaces: ['team{rank}-?']}}}}]}}"),
            };
            index.insert(rank, &exception(&format!("e{rank}"), &clause));
        }
        let exceptions = RuleExceptions(vec![Arc::new(index)]);
        for (kind, namespace, name, expected) in [
            ("Pod", "shop", "app40", "e40"),
            ("Pod", "shop", "app40-x1", "e40"),
            ("Pod", "other", "app40", ""),
            ("Pod", "team9", "app2", "e2 e9"),
            ("Pod", "team7-a", "web", "e7"),
            ("Namespace", "", "team9", "e9"),
        ] {
            let resource =
                Identity { kind: kind.into(), namespace: namespace.into(), name: name.into(), ..Identity::default() };
            let found: Vec<_> = exceptions.candidates(&resource, None).iter().map(|found| found.key.as_str()).collect();
            assert_eq!(found.join(" "), expected);
        }
    }

    #[test]
    fn labels_rule_exceptions_out_unless_they_are_not_known() {
        let mut index = Index::default();
        for rank in 0..100 {
            let clause =
                format!("{{any: [{{resources: {{selector: {{matchLabels: {{app: a{rank}, tier: 'w*'}}}}}}}}]}}");
            index.insert(rank, &exception(&format!("e{rank}"), &clause));
        }
        let exceptions = RuleExceptions(vec![Arc::new(index)]);
        let found = |labels: Option<[&str; 2]>| {
            let read = |_: &_| Some(labels?.map(Str::new).to_vec());
            let found = exceptions.candidates(&Identity::default(), Some(&read));
            found.iter().map(|found| found.key.to_string()).collect::<Vec<_>>()
        };
        assert_eq!(found(Some(["app=a7", "tier=web"])), ["e7"]);
        assert_eq!(found(Some(["app=a7", "tier=db"])), [""; 0]);
        assert_eq!(found(None).len(), 100);
    }
}
