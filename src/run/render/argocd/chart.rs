//! Renders a Helm source of an Application.

use std::fs;
use std::path::{Path, PathBuf};

use super::options::Options;
use super::source::{Application, glob};
use crate::run::is_url;
use crate::run::render::Setting;
use crate::run::render::gitops::{self, Entry, Yield, is_encrypted, literal_parameter};
use crate::run::render::helm::{Chart, Install, Values};
use crate::source::Diagnostic;
use crate::value::Arrange;

/// `folder` is `None` for a chart from elsewhere.
pub(super) fn install(
    application: &Application<'_>,
    options: &Options,
    folder: Option<&Path>,
    found: &mut Yield,
) -> Result<(), Diagnostic> {
    let (source, option) = (&options.source, |key| options.get("helm", key));
    let files = Files { application, source, folder };
    let mut values = files.values(&option("valueFiles"), option("ignoreMissingValueFiles").is_true(), found)?;
    values.extend(inline_values(options)?.into_iter().map(Values::Inline));
    let mut parameters = option("parameters").items();
    parameters.arrange_by_key(|parameter| parameter.entry("forceString").is_true());
    for parameter in parameters {
        let (name, value) = (parameter.entry("name").text().into(), parameter.entry("value"));
        let text = application.expand(source, &value);
        let is_list = text.starts_with('{') && text.ends_with('}');
        let value = value.holding(if is_list { text } else { text.replace(r"\,", ",").replace(',', r"\,") });
        values.push(Values::Parameter { name, value, is_string: parameter.entry("forceString").is_true() });
    }
    for parameter in option("fileParameters").items() {
        let path = parameter.entry("path");
        let value = path.holding(literal_parameter(&files.read(&path, found)?));
        values.push(Values::Parameter { name: parameter.entry("name").text().into(), value, is_string: true });
    }
    let namespace = option("namespace").given().or_else(|| application.spec.part("destination.namespace").given());
    let release = option("releaseName");
    let install = Install {
        chart: folder.map_or_else(|| remote(source), |folder| Chart::Folder(folder.into())),
        values,
        release: Some(if release.text().is_empty() { application.object.name() } else { release.text() }.into()),
        namespace: namespace.map(|namespace| namespace.text().into()),
        includes_crds: !option("skipCrds").is_true(),
        declared_at: Some(source.clone()),
    };
    found.install(&install, false, application.renderers);
    Ok(())
}

fn remote(source: &Setting) -> Chart {
    let url = source.value.field("repoURL").text().trim_end_matches('/');
    let (url, name) = match source.value.field("chart").text() {
        "" => url.rsplit_once('/').unwrap_or_default(),
        name => (url, name),
    };
    // Argo CD writes an OCI registry without a scheme.
    let repository = Some(if url.contains("://") { url.into() } else { format!("oci://{url}") });
    let version = source.entry("targetRevision").given().map_or("*".into(), |version| version.value.to_text());
    Chart::Remote { repository, name: name.into(), version }
}

/// `valuesObject` takes the place of `values`; the two are not merged.
fn inline_values(options: &Options) -> Result<Vec<Setting>, Diagnostic> {
    let objects: Vec<_> = options.layers("helm", "valuesObject").into_iter().filter(|it| !it.value.is_null()).collect();
    let text = options.get("helm", "values");
    if !objects.is_empty() {
        return Ok(objects);
    }
    let invalid = |fault| text.error("invalid-values", format!("`values` is not YAML: {fault}"));
    if !text.value.is_null() && text.value.as_str().is_none() {
        return Err(text
            .error("invalid-values", "`values` must be a string")
            .with_help("put a map under `valuesObject`"));
    }
    Ok(text.parsed().map_err(|fault| invalid(fault.to_string()))?.given().into_iter().collect())
}

/// Finds the files that a source names.
struct Files<'a> {
    application: &'a Application<'a>,
    source: &'a Setting,
    folder: Option<&'a Path>,
}

impl Files<'_> {
    /// The path, and the source that it lies in. `None` for a file of a chart from elsewhere.
    fn locate(&self, written: &Setting) -> Result<Option<(PathBuf, Setting)>, Diagnostic> {
        let Application { object, repository, .. } = self.application;
        if is_url(written.text()) {
            return Err(object.not_rendered(written, "a file of its values is at a URL"));
        }
        let referred =
            written.text().strip_prefix('$').and_then(|rest| rest.split_once('/')).and_then(|(name, rest)| {
                let source =
                    self.application.sources().into_iter().find(|source| source.entry("ref").text() == name)?;
                Some((repository.root(), written.holding(rest), source))
            });
        let own = || Some((self.folder?.into(), written.clone(), self.source.clone()));
        let Some((folder, path, source)) = referred.or_else(own) else { return Ok(None) };
        let path = path.holding(self.application.expand(self.source, &path));
        Ok(Some((repository.resolve(&folder, &path)?, source)))
    }

    fn values(&self, list: &Setting, may_be_missing: bool, found: &mut Yield) -> Result<Vec<Values>, Diagnostic> {
        let list = list.items();
        let places = list.iter().map(|written| self.locate(written)).collect::<Result<Vec<_>, _>>()?;
        let mut taken: Vec<_> = places.iter().flatten().map(|(file, _)| file.clone()).collect();
        // A repository that one of the files is found in is this one.
        let found_in = places.iter().flatten().filter(|(file, _)| file.is_file()).map(|(_, source)| &source.path);
        let here: Vec<_> = found_in.chain([&self.source.path]).cloned().collect();
        let mut values = Vec::new();
        for (written, place) in list.iter().zip(places) {
            let Some((file, source)) = place else {
                values.push(Values::OfChart(self.application.expand(self.source, written).into()));
                continue;
            };
            let mut files = self.matching(&file, written, found)?;
            let is_here = here.contains(&source.path) || self.application.is_here(&source);
            if files.is_empty() && !is_here {
                return Err(self.application.missing(&source, &file, written));
            }
            if files.is_empty() && !may_be_missing {
                return Err(self.application.repository.missing(&file, written));
            }
            if files.iter().any(|file| fs::read_to_string(file).is_ok_and(|text| is_encrypted(&text))) {
                return Err(self.application.object.not_rendered(written, "a file of its values is encrypted"));
            }
            // A glob leaves out what the list names itself, and what an earlier glob has found.
            files.retain(|each| *each == file || !taken.contains(each));
            taken.extend(files.iter().cloned());
            values.extend(files.into_iter().map(Values::File));
        }
        Ok(values)
    }

    fn matching(&self, pattern: &Path, written: &Setting, found: &mut Yield) -> Result<Vec<PathBuf>, Diagnostic> {
        let is_plain = |path: &&Path| !path.to_string_lossy().contains(['*', '?', '[']);
        let fixed =
            pattern.ancestors().find(is_plain).filter(|path| !path.as_os_str().is_empty()).unwrap_or(".".as_ref());
        found.inputs.push(fixed.into());
        if fixed == pattern || !fixed.is_dir() {
            return Ok(pattern.is_file().then(|| pattern.into()).into_iter().collect());
        }
        let glob = glob(written, &pattern.to_string_lossy(), true)?;
        Ok(gitops::walk(fixed, self.application.repository, found, |path, is_folder| match is_folder {
            true => Entry::Enter,
            false if glob.is_match(path) => Entry::Take,
            false => Entry::Skip,
        }))
    }

    fn read(&self, written: &Setting, found: &mut Yield) -> Result<String, Diagnostic> {
        let Some((file, source)) = self.locate(written)? else {
            return Err(self
                .application
                .object
                .not_rendered(written, "a parameter is a file of a chart from elsewhere"));
        };
        found.inputs.push(file.clone());
        if !file.is_file() {
            return Err(self.application.missing(&source, &file, written));
        }
        let unreadable = |cause| written.error("unreadable-file", format!("cannot read `{}`: {cause}", file.display()));
        fs::read_to_string(&file).map_err(unreadable)
    }
}
