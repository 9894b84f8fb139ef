//! Places the output of a `helm template` that somebody else has run, by its `# Source:` comments.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use ignore::WalkBuilder;

use super::folder::{Reader, lexical, repository_of};
use super::stream::Manifest;
use super::trace::{ManifestTracer, Release};
use crate::run::load::Source;
use crate::source::{Document, Origin, Place, Rendered, Traced, Tracer};
use crate::value::{self, Value};
use crate::yaml;

/// The search for charts stays short even in a home folder.
const DEEPEST: usize = 6;
const MOST_ENTRIES: usize = 10_000;

static CHARTS: LazyLock<Vec<Nearby>> = LazyLock::new(nearby_charts);

/// A chart in or below the working folder.
struct Nearby {
    name: String,
    folder: PathBuf,
    release: OnceLock<Option<Arc<Release>>>,
}

/// The document with a tracer, if it names a template, and has no better place of its own.
pub(crate) fn traced_by_source(document: &Arc<Document>) -> Option<Arc<Document>> {
    let source: Arc<str> = yaml::helm_source(document).filter(|_| document.rendered.is_none())?.into();
    let name = source.split_once('/')?.0;
    let releases = CHARTS.iter().filter(|chart| chart.name == name).filter_map(Nearby::release);
    let manifest = || Manifest { document: document.clone(), source: source.clone() };
    let candidates: Vec<_> =
        releases.filter(|it| it.has_editable(&source)).map(|it| ManifestTracer::new(it.clone(), manifest())).collect();
    let is_piped = document.file == Source::stdin().name || document.file.starts_with("/dev/");
    if candidates.is_empty() && !is_piped {
        return None;
    }
    let tracer = Arc::new(Piped { candidates, source, saved: (!is_piped).then(|| Origin::of(document.clone())) });
    let (file, text, first_line) = (document.file.clone(), document.text.clone(), document.first_line);
    Some(Arc::new(Document {
        file,
        text,
        first_line,
        rendered: Some(Rendered { target: "".into(), tracer }),
        is_plain: false.into(),
        cuts: Default::default(),
    }))
}

fn nearby_charts() -> Vec<Nearby> {
    let mut walk = WalkBuilder::new(".");
    walk.standard_filters(false).hidden(true).max_depth(Some(DEEPEST)).sort_by_file_name(Ord::cmp);
    let entries = walk.filter_entry(|entry| entry.file_name() != "node_modules").build().take(MOST_ENTRIES).flatten();
    let files = entries.filter(|it| it.file_name() == "Chart.yaml" && it.file_type().is_some_and(|it| it.is_file()));
    let chart = |file: &Path| {
        let name = yaml::parse_str(&fs::read_to_string(file).ok()?).ok()?.field("name").as_str()?.into();
        Some(Nearby { name, folder: lexical(file.parent()?), release: OnceLock::new() })
    };
    files.filter_map(|file| chart(file.path())).collect()
}

impl Nearby {
    fn release(&self) -> Option<&Arc<Release>> {
        let read = || Reader::new(Vec::new()).chart(&self.folder, &repository_of(&self.folder)).ok();
        self.release.get_or_init(|| read().map(Release::with_unknown_values).map(Arc::new)).as_ref()
    }
}

#[derive(Debug)]
struct Piped {
    /// One for each chart that has a template of that name.
    candidates: Vec<ManifestTracer>,
    source: Arc<str>,
    /// The document in its file, where a line that cannot be traced is shown.
    saved: Option<Origin>,
}

impl Piped {
    /// The one template that can have printed the document.
    fn template(&self) -> Option<&ManifestTracer> {
        let mut fitting = self.candidates.iter().filter(|candidate| candidate.fits());
        fitting.next().filter(|_| fitting.next().is_none())
    }
}

impl Tracer for Piped {
    fn home(&self, object: &Value) -> Place {
        match (self.template(), &self.saved, self.candidates.as_slice()) {
            (Some(template), ..) | (None, None, [template]) => template.home(object),
            (None, Some(saved), _) => yaml::start(saved),
            (None, None, _) => Document::whole(&self.source, "").place(0..0),
        }
    }

    fn field(&self, object: &Value, path: &value::Path) -> Option<Traced> {
        self.template().and_then(|template| template.field(object, path)).or_else(|| {
            let located = yaml::locate(self.saved.as_ref()?, path);
            Some(Traced { key: located.key, value: located.value })
        })
    }
}
