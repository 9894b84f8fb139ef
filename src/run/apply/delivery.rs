//! Takes each document's results in input order, and sends every part where it belongs.

use std::io::{self, IsTerminal};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::check::DocumentResults;
use super::fix::{Edit, ItemEdit};
use super::{Options, left_out_line, skipped_line};
use crate::report::{Assembler, Tally};
use crate::run::Console;
use crate::run::load::{Share, Source};
use crate::run::output::manifests::{Ledger, Output, Role, Stream};
use crate::run::output::progress::Progress;
use crate::run::output::reports::Reports;
use crate::source::Diagnostic;

pub(super) struct Delivery<'a> {
    console: &'a mut Console,
    options: &'a Options,
    assembler: Box<dyn Assembler>,
    reports: &'a mut Reports,
    progress: Progress<'a>,
    stdout_is_terminal: bool,
    /// The resources on stdout.
    pipe: Option<Stream>,
    output: Option<Output<'a>>,
    output_takes_inputs: bool,
    ledger: Ledger,
    pub(super) edits: Vec<Edit>,
    /// These three wait for the last item of a long `List`.
    item_edits: Vec<ItemEdit>,
    ledger_problems: Vec<Diagnostic>,
    results_for_stderr: String,
    /// A notice about a rule comes with every resource that the rule sees, and is shown once.
    shown_notices: FxHashSet<(String, Option<Arc<str>>, Option<usize>)>,
    pub(super) saw_error: bool,
    tally: Tally,
    resources: usize,
    skipped: usize,
}

impl<'a> Delivery<'a> {
    pub(super) fn new(
        console: &'a mut Console,
        options: &'a Options,
        assembler: Box<dyn Assembler>,
        reports: &'a mut Reports,
        files: &'a [Source],
    ) -> Self {
        Self {
            console,
            options,
            assembler,
            reports,
            progress: Progress::new(files),
            stdout_is_terminal: io::stdout().is_terminal(),
            pipe: None,
            output: None,
            output_takes_inputs: false,
            ledger: Ledger::default(),
            edits: Vec::new(),
            item_edits: Vec::new(),
            ledger_problems: Vec::new(),
            results_for_stderr: String::new(),
            shown_notices: FxHashSet::default(),
            saw_error: false,
            tally: Tally::default(),
            resources: 0,
            skipped: 0,
        }
    }

    pub(super) fn send_manifests(&mut self, to_stdout: bool, output: Option<Output<'a>>, output_takes_inputs: bool) {
        self.pipe = to_stdout.then(Stream::default);
        self.output = output;
        self.output_takes_inputs = output_takes_inputs;
    }

    /// What one cluster gets says nothing about the next.
    pub(super) fn start_cluster(&mut self) {
        self.ledger = Ledger::default();
    }

    pub(super) fn push(&mut self, mut found: DocumentResults) {
        self.tally += found.tally;
        self.resources += found.resources;
        self.skipped += found.skipped;
        self.edits.extend(found.edit.take());
        self.item_edits.extend(found.item_edit.take());
        found.manifests.retain(|manifest| self.ledger.admit(manifest, &mut self.ledger_problems));
        if found.share.is_last() {
            self.edits.extend(ItemEdit::join(std::mem::take(&mut self.item_edits)));
            found.problems.append(&mut self.ledger_problems);
        }
        found.problems.retain(|problem| self.is_news(problem));

        // This document's own problems reach the reports with the next one, once the console has had them.
        let diagnostics = if found.share.is_first() { self.console.take_diagnostics() } else { Vec::new() };
        let reported = self.reports.push(&diagnostics, &found.reported);
        let mut results = if reported.is_empty() { self.assembler.push(&found.rendered) } else { reported.into() };
        // Where they share a stream, all of a document's problems come before its results.
        if matches!(found.share, Share::Item { .. }) && self.options.results_go_to_stderr() {
            self.results_for_stderr.push_str(&results);
            results =
                if found.share.is_last() { std::mem::take(&mut self.results_for_stderr).into() } else { "".into() };
        }
        let mut piped = String::new();
        for manifest in &found.manifests {
            if let Some(pipe) = &mut self.pipe {
                piped.push_str(pipe.push(manifest));
            }
            if let Some(output) = &mut self.output
                && (self.output_takes_inputs || matches!(manifest.role, Role::Generated(_)))
            {
                output.push(manifest);
            }
        }

        let (out, err) = if self.options.results_go_to_stderr() { (&*piped, &*results) } else { (&*results, "") };
        if !found.problems.is_empty() || !err.is_empty() || (self.stdout_is_terminal && !out.is_empty()) {
            self.progress.hide();
        }
        self.console.diagnose_all(&found.problems);
        print_results(&results, self.options, self.console);
        self.console.out_verbatim(&piped);
        if self.stdout_is_terminal {
            self.console.flush();
        }
        self.progress.advance(found.bytes, found.resources);
    }

    fn is_news(&mut self, problem: &Diagnostic) -> bool {
        let is_error = problem.is_error();
        self.saw_error |= is_error;
        let line = problem.place.as_ref().map(|place| place.line);
        is_error || self.shown_notices.insert((problem.message.clone(), problem.file.clone(), line))
    }

    /// How many resources were checked, if none has had a result.
    pub(super) fn checked_in_vain(&self) -> Option<usize> {
        (self.tally.total() == 0).then_some(self.resources)
    }

    pub(super) fn finish(self, last_notice: Option<Diagnostic>) -> Tally {
        let Self { console, options, tally, .. } = self;
        drop(self.progress);
        if let Some(pipe) = &self.pipe {
            console.out_verbatim(&pipe.rest());
        }
        if let Some(Err(problem)) = self.output.map(Output::finish) {
            console.diagnose(&problem);
        }
        console.diagnose_all(last_notice.as_slice());
        print_results(&self.assembler.finish(tally), options, console);
        console.err(&skipped_line(self.skipped, "manifest"));
        console.err(&left_out_line("left out", tally.exempted, "resource", "by `--kyverno-config`"));
        let summary = format!("{tally}\n");
        if options.results_go_to_stderr() || options.format.is_for_machines() {
            console.err(&summary)
        } else {
            console.out(&summary)
        }
        tally
    }
}

fn print_results(text: &str, options: &Options, console: &mut Console) {
    match (options.results_go_to_stderr(), options.format.is_for_machines()) {
        (true, true) => console.err_verbatim(text),
        (true, false) => console.err(text),
        (false, true) => console.out_verbatim(text),
        (false, false) => console.out(text),
    }
}
