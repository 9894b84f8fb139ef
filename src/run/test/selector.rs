//! `--test-case-selector`: which entries of `results`, and which of their resources, are run.

use std::fmt;
use std::str::FromStr;

use crate::kube::wildcard::matches;
use crate::value::Value;

/// Wildcard patterns, all of which must match.
#[derive(Clone, Default)]
pub(crate) struct Selector {
    policies: Vec<String>,
    rules: Vec<String>,
    resources: Vec<String>,
}

#[derive(Debug)]
pub(crate) struct UnknownTerm(String);

impl fmt::Display for UnknownTerm {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "`{}` is not `policy=NAME`, `rule=NAME` or `resource=NAME`", self.0)
    }
}

impl std::error::Error for UnknownTerm {}

impl FromStr for Selector {
    type Err = UnknownTerm;

    fn from_str(text: &str) -> Result<Self, UnknownTerm> {
        let mut selector = Self::default();
        for term in text.split(',').filter(|term| !term.trim().is_empty()) {
            let (key, pattern) = term.split_once('=').unwrap_or_default();
            let patterns = match key.trim() {
                "policy" => &mut selector.policies,
                "rule" => &mut selector.rules,
                "resource" => &mut selector.resources,
                _ => return Err(UnknownTerm(term.into())),
            };
            patterns.push(pattern.trim().to_owned());
        }
        Ok(selector)
    }
}

impl Selector {
    /// As upstream, an entry without a rule passes any `rule=`.
    pub(super) fn takes_entry(&self, entry: &Value) -> bool {
        let rule = entry.field("rule").text();
        fits(&self.policies, entry.field("policy").text()) && (rule.is_empty() || fits(&self.rules, rule))
    }

    pub(super) fn takes_resource(&self, name: &str) -> bool {
        fits(&self.resources, name)
    }
}

/// A name of the form `namespace/name` also fits by its last part.
fn fits(patterns: &[String], name: &str) -> bool {
    let bare = name.rsplit('/').next().unwrap_or(name);
    patterns.iter().all(|pattern| matches(pattern, name) || matches(pattern, bare))
}
