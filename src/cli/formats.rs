//! The flags that choose output formats, for `apply` and `lint`.

use std::fs;
use std::path::{self, Path, PathBuf};

use clap::{Args, ValueEnum};

use crate::report::{ReportFormat, Syntax};
use crate::run::reports::Report;
use crate::source::Diagnostic;

#[derive(Args)]
pub(super) struct FormatFlags {
    /// Format of the results. `yaml` is the default text, except as the syntax of a policy report
    #[arg(long, value_name = "FORMAT", default_value = "yaml", help_heading = "Output")]
    output_format: OutputFormat,

    /// Also write the results to FILE, in any format but `yaml`. Repeat it for more
    #[arg(long, value_name = "FORMAT=FILE", value_parser = report, help_heading = "Output")]
    report: Vec<Report>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum OutputFormat {
    Yaml,
    Concise,
    Json,
    Sarif,
    Junit,
    Github,
    Gitlab,
    Markdown,
}

impl OutputFormat {
    fn report_format(self) -> Option<ReportFormat> {
        match self {
            Self::Yaml => None,
            Self::Concise => Some(ReportFormat::Concise),
            Self::Json => Some(ReportFormat::Json),
            Self::Sarif => Some(ReportFormat::Sarif),
            Self::Junit => Some(ReportFormat::Junit),
            Self::Gitlab => Some(ReportFormat::Gitlab),
            Self::Github => Some(ReportFormat::Github),
            Self::Markdown => Some(ReportFormat::Markdown),
        }
    }

    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }
}

impl FormatFlags {
    /// The syntax of a policy report or of generated exceptions.
    pub(super) fn syntax(&self) -> Syntax {
        if self.output_format == OutputFormat::Json { Syntax::Json } else { Syntax::Yaml }
    }

    /// `is_syntax` says that `--output-format` is spent on a policy report or on generated exceptions.
    pub(super) fn reports(&self, is_syntax: bool) -> Vec<Report> {
        let printed = self.output_format.report_format().filter(|_| !is_syntax);
        printed.map(|format| Report { format, file: None }).into_iter().chain(self.report.iter().cloned()).collect()
    }

    /// Of the flags that are set, `documents` take only `json` or `yaml`, and `texts` only the default.
    pub(super) fn conflicts(&self, documents: &[(&str, bool)], texts: &[(&str, bool)]) -> Option<Diagnostic> {
        let is_set = |flag: &&(&str, bool)| flag.1;
        let (flag, help) = match (self.output_format, documents.iter().find(is_set)) {
            (OutputFormat::Yaml, _) | (OutputFormat::Json, Some(_)) => return None,
            (_, Some((flag, _))) => {
                (flag, "choose `json` or `yaml`, and write other formats with `--report FORMAT=FILE`")
            }
            (_, None) => (&texts.iter().find(is_set)?.0, "drop one of them"),
        };
        let message = format!("`--output-format {}` cannot be used with `{flag}`", self.output_format.name());
        Some(Diagnostic::error("usage", message).with_help(help))
    }

    pub(super) fn has_files(&self) -> bool {
        !self.report.is_empty()
    }

    /// Refuses each report whose file is another's, or among the `taken` that the run reads or writes.
    pub(super) fn overwrites<'a>(&self, taken: impl Iterator<Item = &'a PathBuf>) -> Vec<Diagnostic> {
        if !self.has_files() {
            return Vec::new();
        }
        let mut taken: Vec<_> = taken.map(|path| real(path)).collect();
        let mut refusals = Vec::new();
        for file in self.report.iter().filter_map(|report| report.file.as_deref()) {
            if taken.contains(&real(file)) {
                let message = format!("`--report` would overwrite `{}`, which this run also uses", file.display());
                refusals.push(Diagnostic::error("usage", message).with_help("give each report a file of its own"));
            }
            taken.push(real(file));
        }
        refusals
    }
}

fn real(path: &Path) -> PathBuf {
    fs::canonicalize(path).or_else(|_| path::absolute(path)).unwrap_or_else(|_| path.into())
}

fn report(text: &str) -> Result<Report, String> {
    let (name, file) = text.split_once('=').filter(|(_, file)| !file.is_empty()).ok_or("expected FORMAT=FILE")?;
    if file == "-" {
        return Err("expected a file; `--output-format` prints to stdout".into());
    }
    let format = OutputFormat::from_str(name, false).ok().and_then(OutputFormat::report_format).ok_or_else(|| {
        let known = OutputFormat::value_variants().iter().filter(|format| format.report_format().is_some());
        format!("expected one of the formats {}", known.map(|format| format.name()).collect::<Vec<_>>().join(", "))
    })?;
    Ok(Report { format, file: Some(file.into()) })
}
