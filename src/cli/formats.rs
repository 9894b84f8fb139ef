//! The flags that choose output formats, for `apply` and `lint`.

use std::io::{self, IsTerminal};

use clap::builder::PossibleValue;
use clap::{Args, ValueEnum};

use super::expected::Expected;
use crate::report::{Format, ReportFormat, Shown, Syntax, TextOptions};
use crate::run::output::reports::Report;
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

/// The default text has no `report`.
#[derive(Clone, Copy)]
struct OutputFormat {
    name: &'static str,
    report: Option<ReportFormat>,
}

impl ValueEnum for OutputFormat {
    fn value_variants<'a>() -> &'a [Self] {
        &[
            Self { name: "yaml", report: None },
            Self { name: "grouped", report: Some(ReportFormat::Grouped) },
            Self { name: "concise", report: Some(ReportFormat::Concise) },
            Self { name: "json", report: Some(ReportFormat::Json) },
            Self { name: "sarif", report: Some(ReportFormat::Sarif) },
            Self { name: "junit", report: Some(ReportFormat::Junit) },
            Self { name: "github", report: Some(ReportFormat::Github) },
            Self { name: "gitlab", report: Some(ReportFormat::Gitlab) },
            Self { name: "markdown", report: Some(ReportFormat::Markdown) },
        ]
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.name))
    }
}

impl FormatFlags {
    /// The syntax of a policy report or of generated exceptions.
    pub(super) fn syntax(&self) -> Syntax {
        if matches!(self.output_format.report, Some(ReportFormat::Json)) { Syntax::Json } else { Syntax::Yaml }
    }

    pub(super) fn reports(&self) -> Vec<Report> {
        self.reports_with(self.output_format.report, Shown::Everything)
    }

    /// `is_syntax` says that `--output-format` is spent on a policy report or on generated exceptions.
    pub(super) fn reports_of_results(&self, is_syntax: bool, shown: Shown) -> Vec<Report> {
        self.reports_with(self.output_format.report.filter(|_| !is_syntax && !self.is_grouped()), shown)
    }

    fn reports_with(&self, printed: Option<ReportFormat>, shown: Shown) -> Vec<Report> {
        let report = |format: ReportFormat| Report {
            format,
            file: None,
            shown: if format.is_a_log() { shown } else { Shown::Everything },
        };
        printed.map(report).into_iter().chain(self.report.iter().cloned()).collect()
    }

    fn is_grouped(&self) -> bool {
        matches!(self.output_format.report, Some(ReportFormat::Grouped))
    }

    /// The output for people, where no report takes its place.
    pub(super) fn text(&self, shown: Shown, is_on_stderr: bool) -> Format {
        let is_on_terminal = if is_on_stderr { io::stderr().is_terminal() } else { io::stdout().is_terminal() };
        if self.is_grouped() { Format::Grouped(shown) } else { Format::Text(TextOptions { shown, is_on_terminal }) }
    }

    /// Of the flags that are set, `documents` take only `json` or `yaml`, and `texts` only the default.
    pub(super) fn conflicts(&self, documents: &[(&str, bool)], texts: &[(&str, bool)]) -> Option<Diagnostic> {
        let is_set = |flag: &&(&str, bool)| flag.1;
        let (flag, help) = match (self.output_format.report, documents.iter().find(is_set)) {
            (None, _) | (Some(ReportFormat::Json), Some(_)) => return None,
            (_, Some((flag, _))) => {
                (flag, "choose `json` or `yaml`, and write other formats with `--report FORMAT=FILE`")
            }
            (_, None) => (&texts.iter().find(is_set)?.0, "drop one of them"),
        };
        let message = format!("`--output-format {}` cannot be used with `{flag}`", self.output_format.name);
        Some(Diagnostic::error("usage", message).with_help(help))
    }

    pub(super) fn has_files(&self) -> bool {
        !self.report.is_empty()
    }
}

fn report(text: &str) -> Result<Report, Expected> {
    let (name, file) =
        text.split_once('=').filter(|(_, file)| !file.is_empty()).ok_or(Expected::Form("FORMAT=FILE"))?;
    if file == "-" {
        return Err(Expected::Form("a file; `--output-format` prints to stdout"));
    }
    let format = OutputFormat::from_str(name, false).ok().and_then(|format| format.report).ok_or_else(|| {
        let known = OutputFormat::value_variants().iter().filter(|format| format.report.is_some());
        Expected::OneOfFormats(known.map(|format| format.name).collect())
    })?;
    Ok(Report { format, file: Some(file.into()), shown: Shown::Everything })
}
