//! The combinations of flags and paths that `apply` refuses before it reads anything.

use super::Arguments;
use crate::cli::is_stream;
use crate::run::is_url;
use crate::source::Diagnostic;

impl Arguments {
    /// Every reason not to start.
    pub(in crate::cli) fn refusals(&self) -> Vec<Diagnostic> {
        let usage = |message: String, help: &str| Diagnostic::error("usage", message).with_help(help);
        let mut refusals = self.unavailable.refusals();
        if self.policies.is_empty() && !self.policies_within_resources && self.remove_annotation.is_empty() {
            refusals.push(usage(
                "no policy to apply".into(),
                "name a file or folder, or list `policies` in `.kyverno-rs.yaml`",
            ));
        }
        if self.files.is_none()
            && self.resource.is_empty()
            && self.targets.named.is_empty()
            && self.json.is_empty()
            && self.cluster_state.is_empty()
            && refusals.is_empty()
        {
            refusals
                .push(usage("no resource to check".into(), "name a file or folder with `-r`, or stdin with `-r -`"));
        }
        if self.files.is_some() && self.resource.is_empty() && self.targets.has_nowhere_to_search() {
            refusals.push(usage("`--render` has no folder to search".into(), "name one with `-r`, such as `-r .`"));
        }
        let paths = || self.inputs().into_iter().flat_map(|(_, paths)| paths);
        let for_one_run = [
            ("--stdin", self.stdin),
            ("--policy-report", self.policy_report),
            ("--generate-exceptions", self.exceptions.generate_exceptions),
            ("--stats", self.stats),
            ("--report", self.formats.has_files()),
            ("--write", self.write),
            ("--check", self.check),
            ("--files", self.files.is_some()),
            ("--shard", self.shard.is_some()),
        ];
        refusals.extend(self.watch.refusals(paths(), &for_one_run));
        for stream in self.resource.iter().filter(|_| self.write || self.check).filter(|path| is_stream(path)) {
            let flag = if self.write { "--write" } else { "--check" };
            let message = format!("`{flag}` needs files, but `{}` is stdin or a pipe", stream.display());
            refusals.push(usage(message, "print the changed resources with `--stdin`, or save them with `-o`"));
        }
        for url in paths().filter(|path| is_url(&path.to_string_lossy()) && !path.exists()) {
            let message = format!("`{}` is a URL, and kyverno-rs never uses the network", url.display());
            let help = "fetch it first with `git clone` or `curl`, and pass the local path or `-` for stdin";
            refusals.push(Diagnostic::error("offline", message).with_help(help));
        }
        let mut stdin_readers = self.inputs().into_iter().filter(|(_, paths)| paths.iter().any(|path| path == "-"));
        if let (Some((first, _)), Some((second, _))) = (stdin_readers.next(), stdin_readers.next()) {
            refusals.push(usage(format!("stdin can hold either {first} or {second}, not both"), "put one in a file"));
        }
        refusals.extend(self.formats.conflicts(
            &[("--policy-report", self.policy_report), ("--generate-exceptions", self.exceptions.generate_exceptions)],
            &[
                ("--table", self.table),
                ("--explain", self.explain.is_some()),
                ("--watch", self.watch.lifetime().is_some()),
            ],
        ));
        if self.write_baseline.as_ref().is_some_and(|file| file == "-") {
            refusals.push(usage("`--write-baseline` needs a file of its own".into(), "name one that is no input"));
        }
        if self.output.as_ref().is_some_and(|output| output == "-") {
            refusals.push(usage("`--output` needs a file or folder".into(), "print resources with `--stdin`"));
        }
        refusals
    }
}
