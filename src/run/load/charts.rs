//! Tells the files of a Helm chart from manifests, for a run that does not render it.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

use super::Source;
use crate::run::output::destination::real;
use crate::source::Diagnostic;
use crate::value::ordered;

const CHART_FILE: &str = "Chart.yaml";

/// Whether the real path lies among the templates of a chart.
pub(crate) fn is_template(real: &Path) -> bool {
    lies_in(real, &["templates"])
}

/// Whether Helm would render the file at this real path, or take it for a subchart.
pub(crate) fn is_rendered(real: &Path) -> bool {
    lies_in(real, &["templates", "charts", "crds"])
}

fn lies_in(real: &Path, names: &[&str]) -> bool {
    let is_part = |folder: &Path| names.iter().any(|name| folder.ends_with(name));
    real.ancestors().any(|folder| is_part(folder) && folder.with_file_name(CHART_FILE).exists())
}

/// Takes the templates and subcharts that a walk of `paths` has found out of `files`. Returns an error for each chart,
/// but for those in the folders that are `rendered`.
pub(super) fn set_aside<'a>(
    files: &mut Vec<Source>,
    paths: &[PathBuf],
    rendered: impl Iterator<Item = &'a PathBuf>,
) -> Vec<Diagnostic> {
    let walked = files.iter().filter(|file| !file.named && file.name.ends_with(CHART_FILE)).filter_map(Source::path);
    let met = walked.filter(|path| path.ends_with(CHART_FILE)).filter_map(Path::parent);
    let suspects = paths.iter().filter(|path| path.to_string_lossy().contains("templates"));
    let above = suspects.flat_map(|path| path.ancestors()).filter(|folder| folder.ends_with("templates"));
    let above = above.filter_map(Path::parent).filter(|chart| chart.join(CHART_FILE).is_file());
    let charts: FxHashSet<PathBuf> =
        met.chain(above).map(|chart| chart.strip_prefix(".").unwrap_or(chart).into()).collect();
    if charts.is_empty() {
        return Vec::new();
    }
    let mut concerned = Vec::new();
    files.retain(|file| {
        let Some(path) = file.path().filter(|_| !file.named) else { return true };
        let parts = path.ancestors().filter(|folder| folder.ends_with("templates") || folder.ends_with("charts"));
        let outermost = parts.filter_map(|part| charts.get(part.parent()?)).last();
        concerned.extend(outermost);
        outermost.is_none()
    });
    let rendered: FxHashSet<_> = rendered.map(|path| real(path)).collect();
    let concerned = ordered(concerned.into_iter());
    concerned.into_iter().filter(|chart| !rendered.contains(&real(chart))).map(|chart| unrendered(chart)).collect()
}

fn unrendered(chart: &Path) -> Diagnostic {
    let name = if chart.as_os_str().is_empty() { ".".into() } else { chart.to_string_lossy() };
    Diagnostic::error("unrendered-chart", format!("`{name}` is a Helm chart, whose templates are not manifests"))
        .in_file(chart.join(CHART_FILE).to_string_lossy())
        .with_help(format!("add `--render`, or check it with its values: `--helm {name} --helm-values FILE`"))
}
