//! What the fields of Kyverno's kinds mean. `tables/README.md` has the format.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::{Schema, Source};

/// Each key, with the rest of its line.
static DESCRIPTIONS: LazyLock<FxHashMap<&str, &str>> = LazyLock::new(|| {
    let mut all = FxHashMap::default();
    for (keys, rest) in include_str!("tables/descriptions.tsv").lines().filter_map(|line| line.split_once('\t')) {
        keys.split(' ').for_each(|key| _ = all.insert(key, rest));
    }
    all
});

impl<'a> Schema<'a> {
    /// What a field of this struct means, if it is Kyverno's or its definition says.
    pub(crate) fn describe(self, key: &str) -> Option<&'a str> {
        let listed = self.description(key).and_then(|(_, rest)| rest.split('\t').next());
        listed.or_else(|| self.node().field("properties").field(key).field("description").as_str())
    }

    /// The values that mean something in a field, or in its items, for which the schema lists none.
    pub(crate) fn usual_values(self, key: &str) -> impl Iterator<Item = &'static str> + use<> {
        let values = self.description(key).and_then(|(_, rest)| rest.split_once('\t'));
        values.unwrap_or_default().1.split_terminator(',')
    }

    fn description(self, key: &str) -> Option<(&'static str, &'static str)> {
        let Source::Table(listed) = self.0 else { return None };
        let (line, field) = (listed.line_name(), self.property(key)?.name);
        // Only Kyverno's table numbers its lines.
        let (name, _) = line.split_once('@').filter(|(_, origin)| origin.parse::<u8>().is_ok())?;
        let keys = [&format!("{line}.{field}"), &format!("{name}.{field}"), field];
        keys.iter().find_map(|key| DESCRIPTIONS.get_key_value(*key)).map(|(key, rest)| (*key, *rest))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::schema::table::KYVERNO;

    #[test]
    fn every_field_is_described_and_no_description_is_stale() {
        let (mut unused, mut missing) = (DESCRIPTIONS.clone(), Vec::new());
        for line in include_str!("tables/kyverno.tsv").lines() {
            let (name, origin) = line.split('\t').next().unwrap().split_once('@').unwrap();
            let schema = Schema::listed(KYVERNO.find(name, origin).unwrap());
            for field in schema.field_names() {
                match schema.description(field) {
                    Some((key, _)) => _ = unused.remove(key),
                    None => missing.push(format!("{name}@{origin}.{field}")),
                }
            }
        }
        assert_eq!((missing, Vec::from_iter(unused.into_keys())), (vec![], vec![]));
        assert_eq!(Schema::builtin("v1", "Pod").unwrap().describe("spec"), None);
    }
}
