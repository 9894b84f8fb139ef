//! The templates of a chart and its subcharts, and the helpers that they define.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::super::package::Package;
use super::align::Pattern;
use super::follow;
use super::syntax::{self, Node, Template};
use crate::source::{Document, Place};
use crate::value::{Arrange, Path, Str, Value};

/// Aliases of aliases could otherwise make a small chart into any number.
const MOST_CHARTS: usize = 500;

/// A chart under one of its names.
pub(super) struct Mounted<'a> {
    pub(super) package: &'a Package,
    /// As in `# Source:`, such as `shop/charts/cache`.
    pub(super) name: String,
    /// The path of its values in those of the release.
    pub(super) mount: Path,
    /// The nearest entry of `dependencies` that a person can edit.
    pub(super) declaration: Option<Place>,
}

/// The chart and its subcharts, parents first. One that can be switched off is taken to be so unless `is_seen`.
pub(super) fn mounted<'a>(package: &'a Package, is_seen: impl Fn(&str) -> bool) -> Vec<Mounted<'a>> {
    let mut all = vec![Mounted { package, name: package.name().into(), mount: Path::root(), declaration: None }];
    let mut next = 0;
    while let Some(parent) = all.get(next).filter(|_| all.len() < MOST_CHARTS) {
        let subcharts = parent.package.mounts().filter_map(|(alias, package, index)| {
            let name = format!("{}/charts/{alias}", parent.name);
            let dependency = index.and_then(|index| parent.package.dependencies().get(index));
            let has_switch = dependency.is_some_and(|it| it.get("condition").or_else(|| it.get("tags")).is_some());
            let is_library = package.metadata.field("type").text() == "library";
            (!has_switch || is_library || is_seen(&name)).then(|| {
                let own = index.and_then(|index| parent.package.place_of_dependency(index));
                Mounted {
                    package,
                    name,
                    mount: parent.mount.child(alias),
                    declaration: own.or(parent.declaration.clone()),
                }
            })
        });
        let subcharts: Vec<_> = subcharts.take(MOST_CHARTS).collect();
        all.extend(subcharts);
        next += 1;
    }
    all
}

pub(super) struct File {
    /// As in `# Source:`.
    name: String,
    pub(super) document: Document,
    pub(super) is_editable: bool,
    /// Otherwise it is in `crds/`, and printed as it is.
    is_template: bool,
    pub(super) mount: Path,
    pub(super) declaration: Option<Place>,
    template: OnceLock<Option<Template>>,
    /// With the values, and without them.
    patterns: [OnceLock<Option<Arc<Pattern>>>; 2],
}

impl File {
    pub(super) fn template(&self) -> Option<&Template> {
        let text = &self.document.text;
        let plain = || Some(Template { nodes: vec![Node::Text(text.into(), 0)], defines: Vec::new() });
        self.template.get_or_init(|| if self.is_template { syntax::parse(text) } else { plain() }).as_ref()
    }
}

pub(super) struct Library {
    files: Vec<File>,
    /// The file of each helper, and its index there.
    defines: FxHashMap<Str, (usize, usize)>,
    changed_values: Vec<Path>,
}

impl Library {
    /// Of the files in `crds/`, which are large, only those that `is_seen` are taken.
    pub(super) fn new(charts: &[Mounted<'_>], is_seen: impl Fn(&str) -> bool) -> Self {
        let mut files = Vec::new();
        for chart in charts {
            for (own, bytes) in &chart.package.files {
                let (name, is_template) = (format!("{}/{own}", chart.name), own.starts_with("templates/"));
                if is_template || (own.starts_with("crds/") && is_seen(&name)) {
                    let editable = chart.package.editable(own);
                    files.push(File {
                        is_editable: editable.is_some(),
                        document: editable.unwrap_or_else(|| Document::whole(&name, String::from_utf8_lossy(bytes))),
                        name,
                        is_template,
                        mount: chart.mount.clone(),
                        declaration: chart.declaration.clone(),
                        template: OnceLock::new(),
                        patterns: Default::default(),
                    });
                }
            }
        }
        // Of two helpers with one name, Helm keeps that of the file which comes first in this order.
        files.arrange_by(|left, right| rank(&left.name).cmp(&rank(&right.name)));
        let (mut defines, mut changed_values) = (FxHashMap::default(), Vec::new());
        for (index, file) in files.iter().enumerate().rev().filter(|(_, file)| file.is_template) {
            let text = &file.document.text;
            let template = (text.contains("define") || text.contains("block")).then(|| file.template()).flatten();
            for (nth, (name, _)) in template.iter().flat_map(|template| &template.defines).enumerate() {
                defines.insert(name.clone(), (index, nth));
            }
            changed_values.extend(changes(text).map(|path| file.mount.join(&path)));
        }
        changed_values.arrange();
        changed_values.dedup();
        Self { files, defines, changed_values }
    }

    pub(super) fn find(&self, source: &str) -> Option<usize> {
        let wanted = rank(source);
        let index = self.files.partition_point(|file| rank(&file.name) < wanted);
        self.file(index).filter(|file| file.name == source).map(|_| index)
    }

    pub(super) fn file(&self, index: usize) -> Option<&File> {
        self.files.get(index)
    }

    pub(super) fn define(&self, name: &str) -> Option<(usize, &[Node])> {
        let &(file, nth) = self.defines.get(name)?;
        Some((file, &self.file(file)?.template()?.defines.get(nth)?.1))
    }

    /// What one template may change in `.Values`, and the next then sees.
    pub(super) fn changed_values(&self) -> &[Path] {
        &self.changed_values
    }

    /// `values` must be the same in each call that has them.
    pub(super) fn pattern(&self, file: usize, values: Option<&Value>) -> Option<Arc<Pattern>> {
        let known = self.file(file)?.patterns.get(usize::from(values.is_none()))?;
        known.get_or_init(|| follow::pattern_of(self, file, values).map(Pattern::new).map(Arc::new)).clone()
    }
}

fn rank(name: &str) -> (usize, &str) {
    (name.matches('/').count(), name)
}

/// The paths in calls such as `set .Values.image "tag"` and `merge $.Values.labels`.
fn changes(text: &str) -> impl Iterator<Item = Path> {
    text.match_indices(".Values").filter_map(|(start, word)| {
        let (before, after) = (text.split_at(start).0, text.split_at(start + word.len()).1);
        let before = before.trim_end_matches(|letter: char| letter.is_alphanumeric() || "$._".contains(letter));
        let function = before.trim_end().rsplit(|letter: char| !letter.is_alphanumeric()).next()?;
        let is_keyed = matches!(function, "set" | "unset");
        if !is_keyed && !matches!(function, "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite") {
            return None;
        }
        let (chain, rest) =
            after.split_at(after.find(|letter: char| !letter.is_alphanumeric() && !"._".contains(letter))?);
        let key = rest.trim_start().strip_prefix('"').and_then(|rest| rest.split('"').next()).filter(|_| is_keyed);
        Some(chain.split('.').skip(1).chain(key).map(Into::into).collect())
    })
}
