//! Follows a rendered object back to its template.

use std::sync::Arc;

use super::Install;
use super::package::Package;
use super::stream::Manifest;
use super::values::Given;
use crate::source::{Document, Place, Traced, Tracer};
use crate::value::{Path, Value};

pub(super) struct Release {
    package: Package,
    declaration: Option<Place>,
}

impl Release {
    pub(super) fn new(install: &Install, package: Package, _: Vec<Given>, _: &[Manifest]) -> Self {
        Self { package, declaration: install.declaration() }
    }

    pub(super) fn tracer(&self, manifest: Manifest) -> Arc<dyn Tracer> {
        let template = self.package.resolve(&manifest.source).and_then(|(chart, name)| chart.editable(name));
        let home = template.map(|template| template.place(0..0)).or_else(|| self.declaration.clone());
        Arc::new(Home(home.unwrap_or_else(|| Document::whole(&manifest.source, "").place(0..0))))
    }
}

#[derive(Debug)]
struct Home(Place);

impl Tracer for Home {
    fn home(&self, _: &Value) -> Place {
        self.0.clone()
    }

    fn field(&self, _: &Value, _: &Path) -> Option<Traced> {
        None
    }
}
