//! Reaches the template reader, the fitter and Helm's version ranges, for `fuzz/`.

use std::hint::black_box;
use std::sync::Arc;

use super::package::{Allowance, Files, Package};
use super::trace::Release;
use super::values::Given;
use super::{stream, version};
use crate::value::{Path, Value};
use crate::yaml;

/// Traces each of the `paths` of each object of `output`, as if `template` had printed it from `values`.
pub(crate) fn trace(template: &str, output: &str, values: &str, paths: fn(&Value) -> Vec<Path>) {
    let chart = "{apiVersion: v2, name: shop, version: 1.0.0}";
    let files = [("Chart.yaml", chart), ("values.yaml", values), ("templates/a.yaml", template)];
    let files = Files::from_iter(files.map(|(name, text)| (name.into(), text.into())));
    let Ok(package) = Package::of_files(files, "shop", Some("shop".into()), &mut Allowance::new(), 0) else { return };
    let Ok(manifests) = stream::documents(format!("---\n# Source: shop/templates/a.yaml\n{output}\n").into()) else {
        return;
    };
    let given = Given::File { name: "prod.yaml".into(), bytes: "image: {tag: v2}".into(), is_editable: true };
    let release = Arc::new(Release::new(package, vec![given], &manifests, None));
    for piece in stream::pieces(manifests, &release, Some("north")) {
        let object = yaml::parse_str(&piece.text).unwrap_or_default();
        black_box(piece.tracer.home(&object));
        paths(&object).iter().for_each(|path| _ = black_box(piece.tracer.field(&object, path)));
    }
}

pub(crate) fn admits(range: &str, version: &str) -> bool {
    version::Range::parse(range).is_some_and(|range| range.admits(version))
}
