//! Follows a rendered object back to the line of the template, or of the values, that wrote each field.
//!
//! The template becomes a pattern, which is fitted to what Helm printed. Helm does not run again, and nothing is done
//! until a place is asked for.

mod align;
mod entries;
mod follow;
mod functions;
mod layers;
mod library;
mod pattern;
mod place;
mod syntax;
#[cfg(test)]
mod tests;

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::package::Package;
use super::stream::{Manifest, is_list};
use super::values::Given;
use crate::source::{Document, Place, Traced, Tracer};
use crate::value::{Path, Value, ordered};
use layers::Layers;
use library::{File, Library};
use place::Fitted;

/// What the objects of one run of Helm share.
pub(super) struct Release {
    package: Package,
    /// `None` for output that somebody else has rendered, with values that we do not know.
    given: Option<Vec<Given>>,
    /// The templates that printed something, if all of the output is at hand.
    sources: Option<Vec<Arc<str>>>,
    declaration: Option<Place>,
    library: OnceLock<(Library, Option<Layers>)>,
}

impl Release {
    pub(super) fn new(package: Package, given: Vec<Given>, output: &[Manifest], declaration: Option<Place>) -> Self {
        let sources = Some(ordered(output.iter().map(|manifest| manifest.source.clone())));
        Self { package, given: Some(given), sources, declaration, library: OnceLock::new() }
    }

    pub(super) fn with_unknown_values(package: Package) -> Self {
        Self { package, given: None, sources: None, declaration: None, library: OnceLock::new() }
    }

    pub(super) fn has_editable(&self, source: &str) -> bool {
        self.package.resolve(source).is_some_and(|(chart, _)| chart.folder.is_some())
    }

    fn library(&self) -> &(Library, Option<Layers>) {
        self.library.get_or_init(|| {
            let is_seen = |name: &str| {
                let is_within = |source: &Arc<str>| {
                    source.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
                };
                self.sources.as_ref().is_none_or(|sources| sources.iter().any(is_within))
            };
            let charts = library::mounted(&self.package, is_seen);
            (Library::new(&charts, is_seen), self.given.as_ref().and_then(|given| Layers::new(&charts, given)))
        })
    }
}

pub(super) struct ManifestTracer {
    release: Arc<Release>,
    manifest: Manifest,
    fitted: OnceLock<Option<Fitted>>,
}

impl ManifestTracer {
    pub(super) fn new(release: Arc<Release>, manifest: Manifest) -> Self {
        Self { release, manifest, fitted: OnceLock::new() }
    }

    fn file(&self) -> Option<&File> {
        let (library, _) = self.release.library();
        library.file(library.find(&self.manifest.source)?)
    }

    /// Whether the template can have printed the document.
    pub(super) fn fits(&self) -> bool {
        self.fitted().is_some()
    }

    fn fitted(&self) -> Option<&Fitted> {
        let fit = || {
            let (library, layers) = self.release.library();
            let file = library.find(&self.manifest.source)?;
            let with = |values| Fitted::new(library.pattern(file, values)?, &self.manifest.document);
            // If the values were followed wrongly, the template's text alone may still tell.
            layers.as_ref().and_then(|layers| with(Some(&layers.merged))).or_else(|| with(None))
        };
        self.fitted.get_or_init(fit).as_ref()
    }
}

impl Tracer for ManifestTracer {
    fn home(&self, object: &Value) -> Place {
        let file = self.file();
        let own = file.filter(|file| file.is_editable).map(|file| {
            self.field(object, &Path::root()).map_or_else(|| file.document.place(0..0), |traced| traced.key)
        });
        own.or_else(|| self.release.declaration.clone())
            .or_else(|| file?.declaration.clone())
            .unwrap_or_else(|| Document::whole(&self.manifest.source, "").place(0..0))
    }

    fn field(&self, object: &Value, path: &Path) -> Option<Traced> {
        let fitted = self.fitted()?;
        let (asked, path) = (object.at(path)?, within(&fitted.object, object)?.join(path));
        // The namespace may have been filled in since.
        if asked.as_str().is_some() && fitted.object.at(&path) != Some(asked) {
            return None;
        }
        let (library, layers) = self.release.library();
        fitted.trace(&path, library, layers.as_ref())
    }
}

/// The path of `object` in the document, which may be a `List`.
fn within(document: &Value, object: &Value) -> Option<Path> {
    if !is_list(document) || is_list(object) {
        return Some(Path::root());
    }
    let is_same = |item: &Value| {
        let (own, other) = (item.field("metadata"), object.field("metadata"));
        item.field("kind") == object.field("kind")
            && own.field("name") == other.field("name")
            && own.get("namespace").is_none_or(|namespace| namespace == other.field("namespace"))
    };
    let mut matching = document.field("items").items().iter().enumerate().filter(|(_, item)| is_same(item));
    let (index, _) = matching.next().filter(|_| matching.next().is_none())?;
    Some(Path::of_keys(&["items"]).child(index))
}

impl fmt::Debug for ManifestTracer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("ManifestTracer").field(&self.manifest.source).finish()
    }
}
