//! GitHub Actions workflow commands, which become annotations on the lines of a pull request.

use std::fmt::Write;

use super::concise::Lines;
use super::faults::Faults;
use super::{Assembler, Checked, Renderer};
use crate::engine::Status;
use crate::report::finding::{Finder, Finding, Level};
use crate::report::palette::push_visible;
use crate::source::inert;

pub(super) struct Github(pub(super) Finder, pub(super) Faults<Finding<'static>>);

impl Renderer for Github {
    fn render(&self, checked: &Checked<'_>, out: &mut String) {
        out.extend(
            self.0.violations(checked).filter_map(|finding| self.1.hold(finding)).map(|finding| command(&finding)),
        );
    }

    fn assembler(&self) -> Box<dyn Assembler> {
        self.1.as_findings(Lines(command), command)
    }
}

fn command(finding: &Finding<'_>) -> String {
    let name = match finding.level {
        Level::Result(Status::Warn) => "warning",
        Level::Result(_) => "error",
        Level::Diagnostic(_) => finding.level.name(),
    };
    let mut line = format!("::{name} ");
    if let Some(path) = finding.path.as_deref().filter(|path| *path != "<stdin>") {
        let _ = write!(line, "file={},", property(path));
        if let Some(place) = finding.place() {
            let (row, column, last) = (place.line, place.column, place.column + place.width - 1);
            let _ = write!(line, "line={row},endLine={row},col={column},endColumn={last},");
        }
    }
    let title = match finding.annotation("title") {
        "" => finding.id.clone(),
        title => format!("{title} ({})", finding.id),
    };
    let _ = writeln!(line, "title={}::{}", property(&title), data(&finding.sentence()));
    line
}

fn data(text: &str) -> String {
    let mut visible = String::new();
    push_visible(&mut visible, &text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    inert::respell_commands(&visible, ":", " [").into_owned()
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}
