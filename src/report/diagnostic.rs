//! Renders a message about the input itself.

use super::palette::{BAD, DOUBTFUL, NEUTRAL, Palette};
use super::snippet::Snippet;
use crate::source::{Diagnostic, Severity};

pub(crate) fn render_diagnostic(diagnostic: &Diagnostic, palette: Palette, out: &mut String) {
    let (name, accent) = match diagnostic.severity {
        Severity::Error => ("error", BAD),
        Severity::Warning => ("warning", DOUBTFUL),
        Severity::Notice => ("notice", NEUTRAL),
    };
    let mut snippet = Snippet::new(out, palette, accent, diagnostic.place.as_ref().map_or(0, |place| place.line));
    snippet.title(&[name, "[", diagnostic.code, "]"], &diagnostic.message);
    if let Some(place) = &diagnostic.place {
        snippet.location(place);
        snippet.mark(place, "");
    } else if let Some(file) = &diagnostic.file {
        snippet.file(file);
    }
    snippet.target(diagnostic.place.as_ref().and_then(|place| place.target()));
    if let Some(help) = &diagnostic.help {
        snippet.note("help", help);
    }
    out.push('\n');
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Document;

    #[test]
    fn shows_the_place_and_the_fix() {
        let document = Document { first_line: 9, ..Document::whole("a.yaml", "spec:\n  rulez: []") };
        let diagnostic = Diagnostic::error("unknown-field", "unknown field `rulez`")
            .at(document.place(8..13))
            .with_help("use `rules`");
        let mut out = String::new();
        render_diagnostic(&diagnostic, Palette::new(false), &mut out);
        let wanted = "\
error[unknown-field]: unknown field `rulez`
  --> a.yaml:10:3
   |
10 |   rulez: []
   |   ^^^^^
   = help: use `rules`

";
        assert_eq!(out, wanted);
    }
}
