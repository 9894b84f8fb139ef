//! Finds the few exceptions of a rule that may cover a resource, by its namespace and name.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::Exception;
use crate::kube::Identity;
use crate::plan::classic::Filter;
use crate::value::{Arrange, Str};

/// A filter is filed under each pair of its namespaces and names. With more of both than this, it goes by name alone.
const MOST_PAIRED: usize = 8;

static ANYTHING: [Str; 1] = [Str::new_static("*")];

/// The exceptions of one rule: an index for each spelling of its name, such as `memory` and `*`.
#[derive(Clone, Debug, Default)]
pub(crate) struct RuleExceptions(pub(super) Vec<Arc<Index>>);

impl RuleExceptions {
    /// Those that the resource's namespace and name do not rule out, ordered by their own namespace, then name.
    pub(crate) fn candidates(&self, resource: &Identity) -> Vec<&Exception> {
        let namespace = if resource.kind == "Namespace" { &resource.name } else { &resource.namespace };
        let by_name = self.0.iter().flat_map(|index| index.0.get(namespace));
        let mut found: Vec<_> = by_name.flat_map(|by_name| by_name.get(&resource.name)).flatten().collect();
        found.arrange_by_key(|(rank, _)| *rank);
        found.dedup_by_key(|(rank, _)| *rank);
        found.into_iter().map(|(_, exception)| &**exception).collect()
    }
}

/// An exception, after its place in the order of all.
type Ranked = (usize, Arc<Exception>);

/// By namespace, then by name.
#[derive(Debug, Default)]
pub(super) struct Index(ByPattern<ByPattern<Vec<Ranked>>>);

impl Index {
    pub(super) fn insert(&mut self, rank: usize, exception: &Arc<Exception>) {
        let clause = &exception.matches;
        // Under `all`, the limits of any one filter hold for the whole.
        let group_size = if clause.needs_all { clause.filters.len().max(1) } else { 1 };
        for filters in clause.filters.chunks(group_size) {
            let names =
                limit(filters, |filter| if filter.name.is_some() { filter.name.as_slice() } else { &filter.names });
            let namespaces = limit(filters, |filter| &filter.namespaces);
            for namespace in if names.len().min(namespaces.len()) > MOST_PAIRED { &ANYTHING } else { namespaces } {
                let by_name = self.0.entry(namespace);
                names.iter().for_each(|name| by_name.entry(name).push((rank, exception.clone())));
            }
        }
    }
}

fn limit(filters: &[Filter], patterns: impl Fn(&Filter) -> &[Str]) -> &[Str] {
    filters.iter().map(patterns).find(|patterns| !patterns.is_empty()).unwrap_or(&ANYTHING)
}

/// Files a wildcard pattern under the text before its first wildcard.
#[derive(Debug, Default)]
struct ByPattern<T> {
    literals: FxHashMap<Str, T>,
    prefixes: FxHashMap<Str, T>,
    prefix_lengths: BTreeSet<usize>,
}

impl<T: Default> ByPattern<T> {
    fn entry(&mut self, pattern: &Str) -> &mut T {
        let Some((prefix, _)) = pattern.split_once(['*', '?']) else {
            return self.literals.entry(pattern.clone()).or_default();
        };
        self.prefix_lengths.insert(prefix.len());
        self.prefixes.entry(prefix.into()).or_default()
    }

    /// What is filed under the patterns that may match `text`.
    fn get<'a>(&'a self, text: &str) -> impl Iterator<Item = &'a T> {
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
            let found: Vec<_> = exceptions.candidates(&resource).iter().map(|found| found.key.as_str()).collect();
            assert_eq!(found.join(" "), expected);
        }
    }
}
