//! Renders the chart of a HelmRelease.

use std::path::PathBuf;

use super::known::{self, Datum};
use super::sources::Sources;
use super::{kustomization, post_render};
use crate::go::digest::hexadecimal;
use crate::run::render::gitops::{Object, Yield, literal_parameter};
use crate::run::render::helm::{Chart, Install, Values};
use crate::run::render::{Renderers, Setting};
use crate::source::Diagnostic;

/// Helm's limit.
const LONGEST_NAME: usize = 53;

pub(super) fn install(
    owner: &Object,
    spec: &Setting,
    sources: &Sources<'_>,
    renderers: &Renderers,
    found: &mut Yield,
) -> Result<(), Diagnostic> {
    let (chart, mut values) = chart(owner, spec, sources, found)?;
    let mut unknowns = Vec::new();
    add_values(owner, spec, sources, &mut values, &mut unknowns)?;
    let install = Install {
        chart,
        values,
        release: Some(name(owner, spec)),
        namespace: namespace(owner, spec).map(|namespace| namespace.text().into()),
        includes_crds: spec.part("install.crds").text() != "Skip" && !spec.part("install.skipCRDs").is_true(),
        declared_at: Some(owner.root()),
    };
    found.install(&install, spec.part("test.enable").is_true(), renderers);
    for post_renderer in spec.entry("postRenderers").items() {
        post_render::apply(&post_renderer.entry("kustomize"), renderers, found)?;
    }
    kustomization::add_common_metadata(spec, &mut found.objects);
    found.objects.iter_mut().for_each(|object| object.unknowns.clone_from(&unknowns));
    Ok(())
}

pub(super) fn namespace(owner: &Object, spec: &Setting) -> Option<Setting> {
    spec.entry("targetNamespace").given().or_else(|| owner.root().part("metadata.namespace").given())
}

fn name(owner: &Object, spec: &Setting) -> String {
    let name = match (spec.entry("releaseName").text(), spec.entry("targetNamespace").text()) {
        ("", "") => owner.name().to_owned(),
        ("", namespace) => format!("{namespace}-{}", owner.name()),
        (name, _) => name.to_owned(),
    };
    if name.len() <= LONGEST_NAME { name } else { format!("{name:.40}-{:.12}", hexadecimal::<sha2::Sha256>(&name)) }
}

/// The chart, and its `valuesFiles`.
fn chart(
    owner: &Object,
    spec: &Setting,
    sources: &Sources<'_>,
    found: &mut Yield,
) -> Result<(Chart, Vec<Values>), Diagnostic> {
    let Some(reference) = spec.entry("chartRef").given() else {
        return chart_of_template(owner, owner, &spec.part("chart.spec"), sources, found);
    };
    let chart = match (reference.entry("kind").text(), sources.known.find(owner, &reference)) {
        ("HelmChart", Some(chart)) => {
            return chart_of_template(owner, chart, &chart.root().entry("spec"), sources, found);
        }
        ("ExternalArtifact", _) => {
            let name = reference.entry("name");
            let folder = sources.locate(owner, &reference, &name.holding(""));
            Chart::Folder(folder.and_then(|folder| existing(folder, &name, sources, found))?)
        }
        (_, Some(source)) => {
            let spec = source.value.field("spec");
            let (repository, name) =
                spec.field("url").text().trim_end_matches('/').rsplit_once('/').unwrap_or_default();
            let version = ["semver", "tag"].into_iter().find_map(|key| spec.field("ref").get(key));
            if version.is_none() && spec.field("ref").get("digest").is_some() {
                return Err(owner.not_rendered(&reference, "its chart is known only by a digest"));
            }
            // A tag has `_` where the version has `+`.
            let version = version.map(|version| version.to_text().replace('_', "+")).filter(|tag| tag != "latest");
            Chart::Remote {
                repository: Some(repository.into()),
                name: name.into(),
                version: version.unwrap_or("*".into()),
            }
        }
        (_, None) => return Err(absent(owner, &reference)),
    };
    Ok((chart, Vec::new()))
}

/// `template` is the spec of a HelmChart, or the like of it in the HelmRelease. `holder` is the object that has it.
fn chart_of_template(
    owner: &Object,
    holder: &Object,
    template: &Setting,
    sources: &Sources<'_>,
    found: &mut Yield,
) -> Result<(Chart, Vec<Values>), Diagnostic> {
    let (reference, name) = (template.entry("sourceRef"), template.entry("chart"));
    if name.text().is_empty() {
        return Err(template.error("invalid-source", format!("{} names no chart", owner.title())));
    }
    let mut files: Vec<_> = template.entry("valuesFile").given().into_iter().collect();
    files.extend(template.entry("valuesFiles").items());
    if reference.entry("kind").text() == "HelmRepository" {
        let source = sources.known.find(holder, &reference);
        let chart = Chart::Remote {
            repository: source.map(|source| source.value.field("spec").field("url").text().into()),
            name: name.text().into(),
            version: template.entry("version").given().map_or("*".into(), |version| version.value.to_text()),
        };
        return Ok((chart, files.iter().map(|file| Values::OfChart(file.text().into())).collect()));
    }
    let folder = existing(sources.locate(holder, &reference, &name)?, &name, sources, found)?;
    let mut values = Vec::new();
    for file in files {
        match existing(sources.locate(holder, &reference, &file)?, &file, sources, found) {
            Err(_) if template.entry("ignoreMissingValuesFiles").is_true() => {}
            place => values.push(Values::File(place?)),
        }
    }
    Ok((Chart::Folder(folder), values))
}

fn existing(
    place: PathBuf,
    written: &Setting,
    sources: &Sources<'_>,
    found: &mut Yield,
) -> Result<PathBuf, Diagnostic> {
    found.inputs.push(place.clone());
    if place.exists() { Ok(place) } else { Err(sources.repository.missing(&place, written)) }
}

fn absent(owner: &Object, reference: &Setting) -> Diagnostic {
    owner.not_rendered(&reference.entry("name"), &format!("{} is not in the repository", known::title(reference)))
}

/// Adds `valuesFrom` and `values`. One value that only the cluster has is stood in for by one of the `unknowns`.
fn add_values(
    owner: &Object,
    spec: &Setting,
    sources: &Sources<'_>,
    values: &mut Vec<Values>,
    unknowns: &mut Vec<String>,
) -> Result<(), Diagnostic> {
    let mut parameters = Vec::new();
    for reference in spec.entry("valuesFrom").items() {
        let key = reference.value.field("valuesKey").as_str().unwrap_or("values.yaml");
        let source = sources.known.find(owner, &reference);
        let datum = source.and_then(|source| known::data(source).into_iter().rfind(|(name, _)| name == key));
        let is_promised = source.is_none() && sources.known.promises(owner, &reference);
        let title = known::title(&reference);
        let target = reference.entry("targetPath").given();
        match (datum.map(|(_, datum)| datum), target) {
            (None, _) if reference.entry("optional").is_true() && !is_promised => {}
            (None, _) if source.is_some() => {
                return Err(reference.error("invalid-values", format!("{title} has no key `{key}`")));
            }
            (Some(Datum::Text(text)), Some(target)) => {
                parameters.push(parameter(&target, &text, reference.entry("literal").is_true()));
            }
            (Some(Datum::Text(text)), None) => {
                let invalid = |fault| text.error("invalid-values", format!("`{key}` of {title} is not YAML: {fault}"));
                values.extend(text.parsed().map_err(|fault| invalid(fault.to_string()))?.given().map(Values::Inline));
            }
            (_, Some(target)) => {
                let placeholder = format!("${{{}}}", target.text());
                parameters.push(parameter(&target, &target.holding(placeholder.as_str()), true));
                unknowns.push(placeholder);
            }
            (Some(Datum::Encrypted), None) => {
                return Err(
                    owner.not_rendered(&reference.entry("name"), &format!("its values in {title} are encrypted"))
                );
            }
            (None, None) => return Err(absent(owner, &reference)),
        }
    }
    values.extend(spec.entry("values").given().map(Values::Inline));
    // Flux's manual has a `targetPath` overrule all else.
    values.append(&mut parameters);
    Ok(())
}

fn parameter(target: &Setting, datum: &Setting, is_literal: bool) -> Values {
    const QUOTES: [char; 2] = ['"', '\''];
    let text = datum.text();
    let is_quoted = QUOTES.iter().any(|quote| text.starts_with(*quote) && text.ends_with(*quote));
    let text = match () {
        () if is_literal => literal_parameter(text),
        () if is_quoted => text.trim_matches(QUOTES).into(),
        () => text.into(),
    };
    Values::Parameter { name: target.text().into(), value: datum.holding(text), is_string: is_literal || is_quoted }
}
