//! `--baseline` and `--write-baseline`: turns known violations into skips, and keeps track of what became of each.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{self, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::offenders::{all_fields, is_violation};
use super::rules::Plans;
use crate::engine::{Engine, Offence, Outcome, Status};
use crate::kube::Resource;
use crate::report::baseline::{Entry, Known, decode, encode, field_name, resource_name};
use crate::run::load::{Cluster, Source};
use crate::run::output::console::counted;
use crate::run::output::destination::{Stream, real, relative_path};
use crate::run::output::guard::{Content, Guard};
use crate::run::output::rewrite::write_atomically;
use crate::run::render::{HelmTarget, Target};
use crate::run::{Console, load};
use crate::source::Diagnostic;
use crate::value::{Path, Str};

#[derive(Clone)]
pub(crate) enum BaselineFile {
    Read(PathBuf),
    /// `unread` is the `--baseline` that it takes the place of.
    Write {
        path: PathBuf,
        unread: Option<PathBuf>,
    },
}

impl BaselineFile {
    pub(crate) fn of(to_read: Option<PathBuf>, to_write: Option<PathBuf>) -> Option<Self> {
        match to_write {
            Some(path) => Some(Self::Write { path, unread: to_read }),
            None => to_read.map(Self::Read),
        }
    }

    /// The file of `--baseline`.
    pub(crate) fn given(&self) -> Option<&PathBuf> {
        match self {
            Self::Read(path) => Some(path),
            Self::Write { unread, .. } => unread.as_ref(),
        }
    }

    pub(super) fn written(&self) -> Option<&path::Path> {
        if let Self::Write { path, .. } = self { Some(path) } else { None }
    }

    /// What the files of its entries start from: its own folder, or for a stream the working folder.
    fn folder(&self) -> PathBuf {
        let (Self::Read(path) | Self::Write { path, .. }) = self;
        let is_stream = path == "-" || Stream::at(path).is_some();
        real(path.parent().filter(|_| !is_stream).unwrap_or(".".as_ref()))
    }
}

/// Where a resource comes twice, the later variant wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Fixed,
    /// Its rule erred.
    Undecided,
    Present,
}

#[derive(Default)]
struct Seen {
    fates: BTreeMap<Entry, Fate>,
    /// How many resources have each violation.
    counts: BTreeMap<Entry, usize>,
    skipped_results: usize,
    /// Only when writing: the names of the sources that held a resource, and whether any rule gave a result.
    sources: FxHashSet<Arc<str>>,
    has_results: bool,
}

pub(crate) struct Baseline {
    file: BaselineFile,
    folder: PathBuf,
    known: Known,
    /// The entries by resource, then by target and file.
    by_resource: FxHashMap<Str, FxHashMap<(Str, Str), Vec<Entry>>>,
    /// What an entry calls each source, by its name in this run.
    files: Mutex<FxHashMap<Arc<str>, Str>>,
    /// The same for each target.
    targets: FxHashMap<Arc<str>, Str>,
    seen: Mutex<Seen>,
}

impl Baseline {
    pub(crate) fn open(file: &BaselineFile, clusters: &[Cluster]) -> Result<Self, Vec<Diagnostic>> {
        let known = if let BaselineFile::Read(path) = file { load::single(path, decode)? } else { Known::default() };
        let mut by_resource: FxHashMap<Str, FxHashMap<_, Vec<Entry>>> = FxHashMap::default();
        for entry in known.entries.keys() {
            let homes = by_resource.entry(entry.resource.clone()).or_default();
            homes.entry((entry.target.clone(), entry.file.clone())).or_default().push(entry.clone());
        }
        let folder = file.folder();
        let named = |cluster: &Cluster| Some((cluster.name.clone(), target_name(cluster, &folder)?));
        let targets = clusters.iter().filter(|_| !known.goes_by_name).filter_map(named).collect();
        Ok(Self {
            file: file.clone(),
            folder,
            known,
            by_resource,
            files: Mutex::default(),
            targets,
            seen: Mutex::default(),
        })
    }

    /// The `target` and the `file` of the entries for a source. At most one is not empty.
    fn home_of(&self, source: &Arc<str>) -> (Str, Str) {
        match self.targets.get(source) {
            Some(target) => (target.clone(), Str::default()),
            None => (Str::default(), self.file_of(source)),
        }
    }

    /// The same from any working folder, and through any link. Empty for what is no file, such as stdin.
    fn file_of(&self, source: &Arc<str>) -> Str {
        if self.known.goes_by_name {
            return Str::default();
        }
        let resolve = || {
            let path = path::Path::new(&**source);
            if path.is_file() { relative_path(&self.folder, &real(path)).into() } else { Str::default() }
        };
        self.files.lock().unwrap_or_else(PoisonError::into_inner).entry(source.clone()).or_insert_with(resolve).clone()
    }

    /// `is_input` says that every rule has had its turn, so that a rule's silence means a fix.
    pub(crate) fn sift(&self, engine: &Engine<'_>, resource: &Resource, outcome: &mut Outcome, is_input: bool) {
        let (name, document) = (resource_name(&outcome.identity), &resource.origin.document);
        let source =
            document.rendered.as_ref().map(|it| &it.target).filter(|it| !it.is_empty()).unwrap_or(&document.file);
        let (known, records) = (self.by_resource.get(&name), self.file.written().is_some());
        if known.is_none() && !records {
            return;
        }
        let (target, file) = self.home_of(source);
        let mut present = BTreeSet::new();
        let own = known.and_then(|homes| homes.get(&(target.clone(), file.clone())));
        let mut fates = own.map(|entries| fates_if_absent(entries, engine, outcome, is_input)).unwrap_or_default();
        let object = &outcome.judged().unwrap_or(&resource.value).clone();
        let (found, mut skipped) = (all_fields(engine, resource, outcome), 0);
        for (result, mut fields) in outcome.results.iter_mut().filter(|result| is_violation(result)).zip(found) {
            if fields.is_empty() {
                fields.push(Offence { path: Path::root(), label: String::new() });
            }
            let count = fields.len();
            fields.retain(|field| {
                let (policy, rule) = (result.rule.policy.key.clone(), result.rule.name.clone());
                let (resource, target, file) = (name.clone(), target.clone(), file.clone());
                let entry = Entry { policy, rule, resource, target, file, field: field_name(&field.path, object) };
                let is_known = records || self.known.entries.contains_key(&entry);
                present.extend(is_known.then_some(entry));
                !is_known
            });
            if fields.is_empty() {
                result.message = format!("known violation, in the baseline: {}", result.message).into();
                result.status = Status::Skip;
                skipped += 1;
            } else if let Some(detail) = result.detail.as_mut().filter(|_| fields.len() < count) {
                detail.fields = fields;
            }
        }
        let mut seen = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        seen.skipped_results += skipped;
        if records {
            seen.sources.insert(source.clone());
            seen.has_results |= !outcome.results.is_empty();
        }
        for entry in present {
            *seen.counts.entry(entry.clone()).or_default() += 1;
            fates.push((entry, Fate::Present));
        }
        for (entry, fate) in fates {
            seen.fates.entry(entry).and_modify(|held| *held = fate.max(*held)).or_insert(fate);
        }
    }

    /// Writes the file, or says what became of its entries. `sources` is `None` if some input is unusable.
    pub(super) fn finish(mut self, plans: &Plans, sources: Option<&[Source]>, guard: &Guard, console: &mut Console) {
        let seen = std::mem::take(self.seen.get_mut().unwrap_or_else(PoisonError::into_inner));
        let violations = counted(seen.skipped_results, "known violation", "known violations");
        let Some(path) = self.file.written() else { return self.review(seen, &violations, plans, console) };
        let refuse = |reason: &str, help: &str| {
            let refusal = Diagnostic::error("baseline-not-written", format!("{reason}, so no baseline is written"));
            refusal.in_file(path.to_string_lossy()).with_help(help)
        };
        let write = || {
            let sources = sources.ok_or_else(|| refuse("some input is unusable", "fix the errors above first"))?;
            if let Some(reason) = self.emptiness(path, sources, &seen) {
                return Err(refuse(&reason, "check the input; to start afresh, delete the baseline first"));
            }
            write_atomically(&guard.admit(path, Content::Baseline)?, encode(&seen.counts).as_bytes())
        };
        match write() {
            Ok(()) => console.err(&format!("baseline: {violations} recorded in `{}`\n", path.display())),
            Err(problem) => console.diagnose(&problem),
        }
    }

    /// Why the baseline at `path` would lose entries only because an input is empty, as after a failed render.
    fn emptiness(&self, path: &path::Path, sources: &[Source], seen: &Seen) -> Option<String> {
        let mut empty = sources.iter().filter(|source| source.named && !seen.sources.contains(&source.name)).peekable();
        if (seen.has_results && empty.peek().is_none())
            || !path.metadata().is_ok_and(|old| old.is_file() && old.len() > 0)
        {
            return None;
        }
        let old = load::single(path, decode).ok();
        let entries = old.iter().flat_map(|old| old.entries.keys());
        let homes: FxHashSet<_> = entries.map(|entry| (entry.target.clone(), entry.file.clone())).collect();
        let had_entries = |source: &&Source| {
            old.as_ref().is_none_or(|old| {
                (old.goes_by_name && !homes.is_empty()) || homes.contains(&self.home_of(&source.name))
            })
        };
        let is_at_stake = !seen.has_results && old.as_ref().is_none_or(|old| !old.entries.is_empty());
        let reason = empty.find(had_entries).map(|source| format!("`{}` holds no resource", source.name));
        reason.or_else(|| is_at_stake.then(|| "no rule was applied to any resource".into()))
    }

    fn review(&self, Seen { mut fates, counts, .. }: Seen, violations: &str, plans: &Plans, console: &mut Console) {
        // Nothing tells namesakes in one file apart, so none of them can be shown as the new one.
        for (entry, count) in &counts {
            if let Some(waived) = self.known.entries.get(entry).filter(|waived| count > waived) {
                let message =
                    format!("{count} resources have a violation that the baseline waives for {waived}: {entry}");
                let help = "fix the new one, or accept it with `--write-baseline`";
                console.diagnose(&Diagnostic::error("baseline-exceeded", message).with_help(help));
            }
        }
        let loaded: FxHashSet<_> = plans.policies().map(|policy| &policy.key).collect();
        fates.retain(|entry, fate| *fate != Fate::Undecided && loaded.contains(&entry.policy));
        let unseen = self.known.entries.len().saturating_sub(fates.len());
        fates.retain(|_, fate| *fate == Fate::Fixed);
        fates.keys().for_each(|entry| console.err(&format!("fixed{entry}\n")));
        console.err(&format!("baseline: {violations} skipped\n"));
        if !fates.is_empty() {
            let fixed = counted(fates.len(), "entry", "entries");
            console.err(&format!("baseline: {fixed} fixed; `--write-baseline` drops what is fixed\n"));
        }
        if unseen > 0 {
            let unseen = counted(unseen, "entry", "entries");
            console.err(&format!("baseline: {unseen} for resources or policies that this run did not check\n"));
        }
    }
}

/// The name of a rendered cluster with its paths from `folder`, and so the same from any working folder.
fn target_name(cluster: &Cluster, folder: &path::Path) -> Option<Str> {
    let (target, rebased) = (cluster.target.as_ref()?, |path: &PathBuf| relative_path(folder, &real(path)).into());
    let lasting = match target {
        Target::Kustomize(path) => Target::Kustomize(rebased(path)),
        Target::Flux(path) => Target::Flux(rebased(path)),
        Target::ArgoCd(path) => Target::ArgoCd(rebased(path)),
        Target::Helm(helm) => {
            let values = helm.values.iter().map(rebased).collect();
            Target::Helm(HelmTarget { chart: rebased(&helm.chart), values, ..helm.clone() })
        }
    };
    Some(cluster.name.replacen(&target.name(), &lasting.name(), 1).into())
}

/// What has become of each of a resource's entries, unless its violation is found again.
fn fates_if_absent(entries: &[Entry], engine: &Engine<'_>, outcome: &Outcome, is_input: bool) -> Vec<(Entry, Fate)> {
    // A rule that is not here has run, and was silent.
    let mut by_rule: FxHashMap<(&Str, &Str), Option<Fate>> = FxHashMap::default();
    by_rule.extend(engine.unpicked().map(|rule| ((&rule.policy.key, &rule.name), None)));
    for result in &outcome.results {
        let held = by_rule.entry((&result.rule.policy.key, &result.rule.name)).or_default();
        *held = Some(if result.status == Status::Error { Fate::Undecided } else { Fate::Fixed }).max(*held);
    }
    let of_silence = (is_input && outcome.exempted_by.is_none()).then_some(Fate::Fixed);
    let fate = |entry: &Entry| by_rule.get(&(&entry.policy, &entry.rule)).copied().unwrap_or(of_silence);
    entries.iter().filter_map(|entry| Some((entry.clone(), fate(entry)?))).collect()
}
