//! Finds the fields and operators that Kyverno has deprecated, each with the rewrite that keeps its meaning.

mod images;
mod operators;
mod settings;
pub(super) mod test_file;

pub(super) use operators::{conditions, is_scalar_query};
pub(super) use settings::settings;

use crate::policy::model::{AtSite, Clause, Mark, Node, Rule, Site, Sited};
use crate::source::{Diagnostic, Origin};
use crate::value::{Path, Value};
use crate::yaml::Change;

/// The changes that mend a finding, or why none keeps the meaning.
type Rewrite = Result<Vec<Change>, &'static str>;

/// A finding that has no place yet.
pub(super) struct Outdated {
    site: Site,
    finding: Diagnostic,
    rewrite: Rewrite,
}

/// A finding with its fix, for `yaml::change`. Findings that can only be mended together have equal changes.
#[derive(Clone)]
pub(crate) struct Mend {
    pub(crate) finding: Diagnostic,
    /// Their paths start at the root of the document. There are none if no rewrite keeps the meaning.
    pub(crate) changes: Vec<Change>,
}

impl Outdated {
    /// Nothing is rewritten in an object whose structure is wrong, since what it means is not known.
    pub(super) fn unless_misread(self, is_misread: bool) -> Self {
        if is_misread { Self { rewrite: Ok(Vec::new()), ..self } } else { self }
    }

    pub(super) fn placed(self, origin: &Origin) -> Mend {
        let is_operator = self.finding.code == "deprecated-operator";
        let mark = if is_operator { Mark::Value(&self.site) } else { Mark::Key(&self.site) };
        let mut finding = mark.place(self.finding, origin);
        if let Err(reason) = self.rewrite {
            finding.help = finding.help.map(|help| format!("{help}; `--fix` cannot, since {reason}"));
        }
        Mend { finding, changes: self.rewrite.into_iter().flatten().map(|change| change.within(origin)).collect() }
    }
}

pub(super) fn clause(clause: &Node<Clause>, found: &mut Vec<Outdated>) {
    let resources = &clause.bare.resources;
    if !resources.written().entries().is_empty() {
        let message = format!("`resources` directly under `{}` is deprecated", clause.key());
        let rewrite = match clause.group() {
            Some(_) => Err("a list of filters stands beside it"),
            None => {
                let blank_lists = [&clause.any, &clause.all].map(|list| remove(list));
                Ok(blank_lists.into_iter().chain([Change::Nest(clause.path(), "any".into())]).collect())
            }
        };
        let finding = Diagnostic::warning("deprecated-field", message).with_help("move it into an entry of `any`");
        found.push(Outdated { site: resources.site().clone(), finding, rewrite });
    }
    for resources in clause.filters().map(|filter| &filter.resources) {
        field(&resources.name, "use `names`", found, &|| match (resources.name.is_set(), resources.names.is_set()) {
            (true, true) => Err("a resource must have both `name` and one of `names`"),
            _ => Ok(move_into_list(&resources.name, &resources.names)),
        });
    }
}

/// `scalars` are the paths of the variables that stand for a single value.
pub(super) fn rule(rule: &Rule, scalars: &[Path], found: &mut Vec<Outdated>) {
    rule.verify_images.iter().for_each(|entry| images::entry(entry, found));
    rule.conditions().into_iter().for_each(|block| conditions(block, scalars, found));
}

fn field(field: &dyn AtSite, help: &str, found: &mut Vec<Outdated>, rewrite: &dyn Fn() -> Rewrite) {
    if field.is_given() {
        let finding = Diagnostic::warning("deprecated-field", format!("`{}` is deprecated", field.key()));
        found.push(Outdated { site: field.site().clone(), finding: finding.with_help(help), rewrite: rewrite() });
    }
}

fn set(field: &dyn AtSite, value: &Value) -> Change {
    Change::Set(field.path(), value.clone())
}

fn remove(field: &dyn AtSite) -> Change {
    Change::Remove(field.path())
}

/// Gives `value` to the field `new`, in the place of its sibling `old` unless it has a place of its own.
fn replace(old: &dyn AtSite, new: &dyn AtSite, value: &Value) -> Vec<Change> {
    vec![if new.is_given() { remove(old) } else { Change::Rename(old.path(), new.key().into()) }, set(new, value)]
}

fn move_into_list(old: &dyn AtSite, list: &dyn AtSite) -> Vec<Change> {
    if old.is_set() { replace(old, list, &with_item(list, old.written())) } else { vec![remove(old)] }
}

fn with_item(list: &dyn AtSite, item: &Value) -> Value {
    list.written().items().iter().chain([item]).cloned().collect()
}
