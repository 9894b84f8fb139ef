//! The rows of all tests as one document for a program: JSON, YAML, Markdown or JUnit.

use super::text::render_failure;
use super::{Row, TestRun, View};
use crate::report::formats::junit::xml;
use crate::report::formats::markdown::escape;
use crate::report::palette::{Palette, push_json};
use crate::value::{Value, object};
use crate::yaml;

#[derive(Clone, Copy)]
pub(crate) enum TestFormat {
    Json,
    Yaml,
    Markdown,
    Junit,
}

pub(crate) fn render_rows(tests: &[&TestRun], format: TestFormat, view: View) -> String {
    let mut out = String::new();
    let rows = tests.iter().flat_map(|test| view.rows(test)).enumerate();
    let records = || rows.clone().map(|(index, row)| record(index + 1, row, view)).collect::<Value>();
    match format {
        TestFormat::Json => {
            push_json(&mut out, &records());
            out.push('\n');
        }
        TestFormat::Yaml => yaml::emit(&records(), &mut out),
        TestFormat::Markdown => markdown(records().items(), view, &mut out),
        TestFormat::Junit => junit(tests, view, &mut out),
    }
    out
}

/// The keys are upstream's.
fn record(id: usize, row: &Row, view: View) -> Value {
    let mut record = object! {
        "ID" => id,
        "POLICY" => row.policy.clone(),
        "RULE" => row.rule.clone(),
        "RESOURCE" => resource_key(row),
        "RESULT" => row.result_title(),
        "REASON" => row.reason_title(),
    };
    if view.detailed {
        record.set(&["Message"], row.message().into());
    }
    record
}

/// Upstream's name for an object, `apiVersion/kind/namespace/name`.
fn resource_key(Row { resource, .. }: &Row) -> String {
    if resource.api_version.is_empty() {
        return resource.name.to_string();
    }
    format!("{}/{}/{}/{}", resource.api_version, resource.kind, resource.namespace, resource.name)
}

fn markdown(records: &[Value], view: View, out: &mut String) {
    out.push_str("| ID | POLICY | RULE | RESOURCE | RESULT | REASON |");
    out.push_str(if view.detailed { " MESSAGE |\n|----|" } else { "\n|" });
    out.push_str("----|----|----|----|----|----|\n");
    for record in records {
        for (_, cell) in record.entries() {
            let text = cell.to_text();
            let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
            out.extend(["| ", &escape(&text), " "]);
        }
        out.push_str("|\n");
    }
    out.push('\n');
}

fn junit(tests: &[&TestRun], view: View, out: &mut String) {
    let counts = |tests: &[&TestRun]| {
        let rows = || tests.iter().flat_map(|test| view.rows(test));
        format!(r#"tests="{}" failures="{}""#, rows().count(), rows().filter(|row| row.is_failure()).count())
    };
    out.push_str(&format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n", counts(tests)));
    for test in tests.iter().filter(|test| view.rows(test).next().is_some()) {
        let (name, file) = (xml(test.name()), xml(&test.path.display().to_string()));
        out.push_str(&format!(" <testsuite name=\"{name}\" file=\"{file}\" {}>\n", counts(&[test])));
        for row in view.rows(test) {
            let class = xml(if row.rule.is_empty() { &row.policy } else { &row.rule });
            out.push_str(&format!("  <testcase classname=\"{class}\" name=\"{}\">\n", xml(&resource_key(row))));
            let reason = xml(&row.reason_title());
            if row.is_failure() {
                let mut text = String::new();
                render_failure(test, row, Palette::new(false), &mut text);
                out.push_str(&format!("   <failure message=\"{reason}\">{}</failure>\n", xml(&text)));
            } else {
                let message = if view.detailed { format!(": {}", xml(&row.message())) } else { String::new() };
                out.push_str(&format!("   <system-out>{reason}{message}</system-out>\n"));
            }
            out.push_str("  </testcase>\n");
        }
        out.push_str(" </testsuite>\n");
    }
    out.push_str("</testsuites>\n");
}
