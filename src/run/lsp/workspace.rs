//! The open files and their projects, and which of them are out of date.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Sender;

use serde_json::{Value as Json, json};

use super::analysis::{Analysis, Sort, analyse, is_part_of_target};
use super::disk::{self, Watched};
use super::project::{Home, Project, shown};
use super::protocol::MessageType;
use super::rendering::Done;
use super::text::Text;
use super::view::View;
use super::{Choice, Configure, Event, notify, tell, uri};
use crate::run::load::config::{FILE_NAME, is_repository_root};
use crate::run::output::destination::real;
use crate::source::Diagnostic;

pub(super) struct Folder {
    pub(super) given: PathBuf,
    pub(super) real: PathBuf,
}

pub(super) struct Buffer {
    pub(super) uri: String,
    /// The real path. A document that is no file has a made-up one.
    pub(super) path: PathBuf,
    pub(super) is_untitled: bool,
    pub(super) version: Option<i64>,
    pub(super) text: Text,
    pub(super) sort: Sort,
    /// Its file has gone since the last edit.
    pub(super) is_deleted: bool,
    pub(super) analysis: Analysis,
    was_on_disk: bool,
    /// `None` until the projects know that it is open.
    home: Option<Home>,
    /// The projects have an older text.
    is_edited: bool,
    is_stale: bool,
    /// What the client has for this version.
    published: Option<Json>,
}

pub(super) struct Workspace<'a> {
    choice: Choice,
    configure: Configure<'a>,
    events: Sender<Event>,
    watcher: Sender<Watched>,
    capabilities: Json,
    folders: Vec<Folder>,
    /// The one that was edited last comes last.
    buffers: Vec<Buffer>,
    projects: Vec<Project>,
    needs_scan: bool,
    /// The faults of closed files that the user has been told of.
    told: Vec<String>,
}

impl<'a> Workspace<'a> {
    pub(super) fn new(choice: Choice, configure: Configure<'a>, events: Sender<Event>) -> Self {
        let (watcher, (capabilities, folders, buffers, projects, told)) =
            (disk::watch(events.clone()), Default::default());
        Self { choice, configure, events, watcher, capabilities, folders, buffers, projects, needs_scan: false, told }
    }

    pub(super) fn start(&mut self, folders: &[&str], capabilities: Json) {
        self.capabilities = capabilities;
        self.change_folders(folders, &[]);
        // Files and targets then have the names that `apply` gives them there.
        if let Some(first) = self.folders.first() {
            let _ = env::set_current_dir(&first.real);
        }
    }

    pub(super) fn change_folders(&mut self, added: &[&str], removed: &[&str]) {
        self.folders.retain(|folder| !removed.iter().any(|it| uri::to_path(it).as_ref() == Some(&folder.given)));
        let added = added.iter().filter_map(|it| uri::to_path(it));
        self.folders.extend(added.map(|given| Folder { real: real(&given), given }));
        self.note_disk();
    }

    pub(super) fn buffer(&self, uri: &str) -> Option<&Buffer> {
        self.buffers.get(self.index_of(uri)?)
    }

    fn index_of(&self, uri: &str) -> Option<usize> {
        let respelt = || {
            let path = real(&uri::to_path(uri)?);
            self.buffers.iter().position(|buffer| buffer.path == path)
        };
        self.buffers.iter().position(|buffer| buffer.uri == uri).or_else(respelt)
    }

    pub(super) fn open(&mut self, uri: &str, version: Option<i64>, text: Text) {
        self.buffers.retain(|buffer| buffer.uri != uri);
        let file = uri::to_path(uri);
        let is_untitled = file.is_none();
        let path = real(&file.unwrap_or_else(|| uri.replace(['/', '\\', '.'], "-").into()));
        // Such as the old side of a diff, which must not stand in for the file.
        if is_untitled && !uri.starts_with("untitled:") {
            return;
        }
        self.buffers.push(Buffer {
            uri: uri.into(),
            was_on_disk: path.exists(),
            path,
            is_untitled,
            version,
            text,
            sort: Sort::Whole,
            is_deleted: false,
            analysis: Analysis::default(),
            home: None,
            is_edited: true,
            is_stale: true,
            published: None,
        });
        self.outdate();
    }

    pub(super) fn change(&mut self, uri: &str, version: Option<i64>, text: Text) {
        let Some(index) = self.index_of(uri) else { return };
        let buffer = self.buffers.remove(index);
        self.needs_scan |= buffer.is_deleted;
        self.buffers.push(Buffer { version, text, is_deleted: false, is_edited: true, published: None, ..buffer });
        self.outdate();
    }

    pub(super) fn close(&mut self, uri: &str) {
        if let Some(buffer) = self.index_of(uri).map(|index| self.buffers.remove(index)) {
            notify("textDocument/publishDiagnostics", json!({"uri": buffer.uri, "diagnostics": []}));
            self.note_disk();
        }
    }

    pub(super) fn note_saved(&mut self, uri: &str) {
        if let Some(buffer) = self.index_of(uri).and_then(|index| self.buffers.get_mut(index)) {
            buffer.published = None;
        }
        self.note_disk();
    }

    /// `uri` may be a folder.
    pub(super) fn note_deleted(&mut self, uri: &str) {
        let Some(gone) = uri::to_path(uri).map(|path| real(&path)) else { return };
        self.buffers.iter_mut().filter(|buffer| buffer.path.starts_with(&gone)).for_each(|it| it.was_on_disk = true);
    }

    pub(super) fn note_disk(&mut self) {
        self.needs_scan = true;
        self.outdate();
    }

    pub(super) fn note_rendered(&mut self, done: Done) {
        if let Some(project) = self.projects.iter_mut().find(|project| project.home == done.home) {
            project.note_rendered(done);
            self.watch();
            self.outdate();
        }
    }

    /// Any file may be another's policy, fixture or answer to a lookup.
    fn outdate(&mut self) {
        self.buffers.iter_mut().for_each(|buffer| buffer.is_stale = true);
    }

    pub(super) fn has_work(&self) -> bool {
        self.buffers.iter().any(|buffer| buffer.is_stale)
    }

    /// Brings one file up to date, so that a newer edit waits for no more than that.
    pub(super) fn work(&mut self) {
        let is_urgent = |it: &Buffer| it.is_stale && (it.published.is_none() || !it.analysis.outcomes.is_empty());
        let next = self.buffers.iter().rposition(is_urgent).or_else(|| self.buffers.iter().rposition(|it| it.is_stale));
        next.and_then(|index| self.refresh(index));
    }

    /// With `needs_verdict`, the file's analysis is that of its present text.
    pub(super) fn view(&mut self, uri: &str, needs_verdict: bool) -> Option<View<'_>> {
        let index = self.index_of(uri)?;
        if needs_verdict && self.buffers.get(index)?.is_stale {
            self.refresh(index);
        }
        self.settle();
        self.view_at(index)
    }

    fn view_at(&self, index: usize) -> Option<View<'_>> {
        let buffer = self.buffers.get(index)?;
        let project = self.projects.iter().find(|project| Some(&project.home) == buffer.home.as_ref())?;
        Some(View { buffer, project, buffers: &self.buffers, folders: &self.folders, capabilities: &self.capabilities })
    }

    fn refresh(&mut self, index: usize) -> Option<()> {
        // First, so that a panic is not met again and again.
        let buffer = self.buffers.get_mut(index)?;
        (buffer.is_stale, buffer.analysis) = (false, Analysis::default());
        self.settle();
        let analysis = self.view_at(index).map(|view| analyse(view.project, view.buffer))?;
        self.buffers.get_mut(index)?.analysis = analysis;
        let diagnostics = self.view_at(index)?.diagnostics();
        let buffer = self.buffers.get_mut(index)?;
        if buffer.published.as_ref() != Some(&diagnostics) && !buffer.analysis.is_pending {
            let fields = [("uri", buffer.uri.as_str().into()), ("diagnostics", diagnostics.clone())];
            let version = buffer.version.map(|version| ("version", Json::from(version)));
            notify("textDocument/publishDiagnostics", fields.into_iter().chain(version).collect());
            buffer.published = Some(diagnostics);
        }
        Some(())
    }

    fn unsaved(&self) -> Arc<[(PathBuf, Arc<str>)]> {
        let present = self.buffers.iter().filter(|buffer| !buffer.is_deleted);
        present.map(|buffer| (buffer.path.clone(), buffer.text.shared.clone())).collect()
    }

    /// Brings the projects up to date with the open files and the disk.
    fn settle(&mut self) {
        let unsaved = self.unsaved();
        self.projects.iter_mut().for_each(|project| project.setup.options.loader.unsaved = unsaved.clone());
        for buffer in &mut self.buffers {
            if std::mem::take(&mut buffer.is_edited) && !self.needs_scan {
                self.needs_scan = !self.projects.iter_mut().all(|it| it.edit(&buffer.path, &buffer.text.shared));
            }
        }
        let is_scan = std::mem::take(&mut self.needs_scan);
        let mut before = if is_scan { self.look_at_disk() } else { Vec::new() };
        let has_news = is_scan || self.buffers.iter().any(|buffer| buffer.home.is_none());
        for index in 0..self.buffers.len() {
            self.house(index, &mut before);
        }
        for project in &mut self.projects {
            project.prepare();
            if project.rendered.is_due && !project.rendered.is_running {
                let own = self.buffers.iter().filter(|it| it.home.as_ref() == Some(&project.home) && !it.is_untitled);
                let files = own.map(|buffer| (buffer.path.clone(), is_part_of_target(project, buffer))).collect();
                project.rendered.is_running =
                    project.rendering_job(files).is_some_and(|job| job.start(self.events.clone()));
            }
        }
        if has_news {
            self.watch();
            self.tell_of_faults();
        }
    }

    /// Notes which open files have gone, and gives up the projects.
    fn look_at_disk(&mut self) -> Vec<Project> {
        for buffer in &mut self.buffers {
            let is_on_disk = buffer.path.exists();
            buffer.is_deleted = !is_on_disk && (buffer.is_deleted || buffer.was_on_disk);
            (buffer.was_on_disk, buffer.home) = (is_on_disk, None);
        }
        std::mem::take(&mut self.projects)
    }

    /// Gives a file its project, if it has none.
    fn house(&mut self, index: usize, before: &mut Vec<Project>) -> Option<()> {
        let home = self.home_of(&self.buffers.get(index).filter(|buffer| buffer.home.is_none())?.path);
        if !self.projects.iter().any(|project| project.home == home) {
            let mut setup = (self.configure)(home.config.as_deref().map(shown).as_deref())?;
            setup.options.loader.unsaved = self.unsaved();
            let old = before.iter().position(|project| project.home == home).map(|place| before.swap_remove(place));
            self.projects.push(Project::scan(home.clone(), setup, old));
        }
        let (project, buffer) = (self.projects.iter_mut().find(|it| it.home == home)?, self.buffers.get_mut(index)?);
        project.rendered.is_due = true;
        (buffer.sort, buffer.home) = (Sort::of(&buffer.path, project), Some(home));
        Some(())
    }

    /// The nearest configuration counts, up to the root of the repository or else of the workspace.
    fn home_of(&self, file: &Path) -> Home {
        let reals = || self.folders.iter().map(|folder| folder.real.as_path());
        let (own, here) = (file.parent().unwrap_or(file), real(".".as_ref()));
        let around = reals().filter(|folder| file.starts_with(folder)).max_by_key(|it| it.as_os_str().len());
        let repository = own.ancestors().find(|folder| is_repository_root(folder));
        let alone =
            repository.or(Some(&*here).filter(|it| it.parent().is_some() && file.starts_with(it))).unwrap_or(own);
        let folder = around.or_else(|| reals().next()).unwrap_or(alone);
        let nearest = |start: &Path, outermost: &Path| {
            let top = start.ancestors().find(|it| is_repository_root(it)).unwrap_or(outermost);
            let places = start.ancestors().take_while(|it| it.starts_with(top));
            places.map(|it| it.join(FILE_NAME)).find(|config| config.is_file())
        };
        let config = match &self.choice {
            Choice::Nearest => nearest(own, around.unwrap_or(alone)).or_else(|| nearest(folder, folder)),
            Choice::File(config) => Some(config.clone()),
            Choice::None => None,
        };
        Home { folder: config.as_deref().and_then(Path::parent).unwrap_or(folder).into(), config }
    }

    fn watch(&self) {
        let clusters = self.projects.iter().flat_map(|project| &project.rendered.clusters);
        let rendered: Vec<_> = clusters.flat_map(|cluster| &cluster.inputs).cloned().collect();
        let paths = self.projects.iter().flat_map(Project::inputs).chain(rendered.clone()).collect();
        let _ = self.watcher.send(Watched { paths, rendered });
    }

    /// A verdict may lack a policy or its settings for a fault that no open file shows.
    fn tell_of_faults(&mut self) {
        let mut faults = Vec::new();
        for project in &self.projects {
            let of_rules = project.rules().into_iter().flat_map(|rules| &rules.prepared.problems);
            let is_open = |file: &str| self.buffers.iter().any(|buffer| buffer.path == real(file.as_ref()));
            let is_unseen = |it: &&Diagnostic| {
                it.is_error() && it.code != "empty-folder" && !it.file.as_deref().is_some_and(is_open)
            };
            let problems = project.setup.problems.iter().chain(&project.problems).chain(of_rules).filter(is_unseen);
            faults.extend(problems.map(|problem| match &problem.place {
                Some(place) => format!("{place}: {}", problem.message),
                None => problem.message.clone(),
            }));
        }
        let mut news = faults.iter().filter(|fault| !self.told.contains(fault));
        if let Some(first) = news.next() {
            let more = Some(news.count()).filter(|count| *count > 0).map(|count| format!(" (and {count} more)"));
            tell(MessageType::Warning, &format!("{first}{}", more.unwrap_or_default()));
        }
        self.told = faults;
    }
}
