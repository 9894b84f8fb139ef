//! Stdout and stderr, and what has been said on them that bears on the exit code.

use std::io::{self, BufWriter, ErrorKind, Stdout, Write};

use anstream::{AutoStream, ColorChoice};

use crate::report::{Palette, render_diagnostic};
use crate::source::{Diagnostic, Severity, inert};

const BUFFER_BYTES: usize = 64 << 10;

/// Writing never fails here. After a closed pipe the run goes on unheard, so that its exit code is still its verdict.
pub(crate) struct Console {
    stdout: BufWriter<Stdout>,
    stdout_fault: Option<io::Error>,
    pub(crate) out_palette: Palette,
    pub(crate) err_palette: Palette,
    /// Under `--quiet`, what does not fail the run is only counted.
    pub(crate) hides_notices: bool,
    hidden: usize,
    worst: Option<Severity>,
    /// The diagnostics that no report has taken yet, if there is one to take them.
    kept: Option<Vec<Diagnostic>>,
}

impl Console {
    pub(crate) fn new(remove_color: bool) -> Self {
        let palette = |choice| Palette::new(!remove_color && choice != ColorChoice::Never);
        Self {
            stdout: BufWriter::with_capacity(BUFFER_BYTES, io::stdout()),
            stdout_fault: None,
            // Making an `AutoStream` also switches a Windows console to escape sequences.
            out_palette: palette(AutoStream::auto(io::stdout()).current_choice()),
            err_palette: palette(AutoStream::auto(io::stderr()).current_choice()),
            hides_notices: false,
            hidden: 0,
            worst: None,
            kept: None,
        }
    }

    /// Writes to stdout, through a buffer. Nothing in `text` but its colours reaches a terminal or a runner as a command.
    pub(crate) fn out(&mut self, text: &str) {
        self.out_verbatim(&inert::text(text, self.out_palette.coloured));
    }

    /// As `out`, to stderr.
    pub(crate) fn err(&mut self, text: &str) {
        self.err_verbatim(&inert::text(text, self.err_palette.coloured));
    }

    /// For a format that programs read, which has escapes of its own and must keep every byte.
    pub(crate) fn out_verbatim(&mut self, text: &str) {
        if self.stdout_fault.is_none() {
            self.stdout_fault = self.stdout.write_all(text.as_bytes()).err();
        }
    }

    /// Writes to stderr, after all that was written to stdout.
    pub(crate) fn err_verbatim(&mut self, text: &str) {
        if !text.is_empty() {
            self.flush();
            // There is nowhere left to report a failure of stderr.
            let _ = io::stderr().write_all(text.as_bytes());
        }
    }

    /// Prints a diagnostic on stderr. An error makes the exit code 1, and so does any other under `--strict`.
    pub(crate) fn diagnose(&mut self, diagnostic: &Diagnostic) {
        self.diagnose_all(std::slice::from_ref(diagnostic));
    }

    pub(crate) fn keep_diagnostics(&mut self) {
        self.kept = Some(Vec::new());
    }

    pub(crate) fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        self.kept.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Lets a diagnostic that is printed elsewhere bear on the exit code.
    pub(crate) fn count(&mut self, severity: Severity) {
        self.worst = Some(self.worst.map_or(severity, |worst| worst.min(severity)));
    }

    pub(crate) fn diagnose_all(&mut self, diagnostics: &[Diagnostic]) {
        let mut text = String::new();
        for diagnostic in diagnostics {
            self.count(diagnostic.severity);
            if let Some(kept) = &mut self.kept {
                kept.push(diagnostic.clone());
            }
            if self.hides_notices && !diagnostic.is_error() {
                self.hidden += 1;
            } else {
                render_diagnostic(diagnostic, self.err_palette, &mut text);
            }
        }
        if !text.is_empty() {
            self.err(&text);
        }
    }

    pub(crate) fn flush(&mut self) {
        if self.stdout_fault.is_none() {
            self.stdout_fault = self.stdout.flush().err();
        }
    }

    /// Whether a write to stdout has failed, so that no more can be said there.
    pub(crate) fn is_closed(&self) -> bool {
        self.stdout_fault.is_some()
    }

    /// Ends the output, and gives the exit code of a command whose results alone call for `code`.
    pub(crate) fn finish(mut self, code: u8, strict: bool) -> u8 {
        if self.hidden > 0 {
            self.err(&format!("`--quiet` hid {}\n", counted(self.hidden, "notice", "notices")));
        }
        self.flush();
        if let Some(fault) = self.stdout_fault.as_ref().filter(|fault| fault.kind() != ErrorKind::BrokenPipe) {
            let message = format!("cannot write to stdout: {fault}");
            self.diagnose(&Diagnostic::error("unwritable-output", message));
        }
        match self.worst {
            Some(Severity::Error) => 1,
            Some(_) if strict => 1,
            _ => code,
        }
    }
}

pub(crate) fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
