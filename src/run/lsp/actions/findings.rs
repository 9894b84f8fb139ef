//! The fixes for what `lint` finds.

use std::sync::Arc;

use super::MOST_OFFERS;
use super::file::{Action, FIX_ALL, File, QUICK_FIX};
use crate::editor::fixes;
use crate::run::lint::{Read, read_document};
use crate::run::load;
use crate::source::{Diagnostic, Document, Origin};
use crate::yaml;

pub(super) fn quick_fixes(file: &File<'_>, found: &mut Vec<Action>) {
    let problems = file.view.buffer.analysis.problems.iter();
    let placed = problems.filter_map(|(finding, related)| Some((finding, related.as_ref(), finding.place.as_deref()?)));
    for (finding, related, place) in placed.filter(|(.., place)| file.selects(place)).take(MOST_OFFERS) {
        let Some(document) = file.documents.iter().rfind(|document| document.first_line <= place.line) else {
            continue;
        };
        let read = read(file, document);
        let mut offer = |is_preferred, (title, text): (String, String)| {
            let action = Action::new(QUICK_FIX, title, vec![file.with(&[(document, text)])]);
            found.push(Action { answers: Some(file.view.of_problem(finding, related)), is_preferred, ..action });
        };
        let mut origins = load::objects(document, false).resources.into_iter().map(|object| object.origin);
        let origin = origins.rfind(|origin| yaml::start(origin).line <= place.line);
        let origin = origin.unwrap_or_else(|| Origin::of(document.clone()));
        let fix = fixes::remedied(&origin, finding).or_else(|| mended(&read, document, finding));
        fix.into_iter().for_each(|fix| offer(true, fix));
        // Only `lint` heeds the comment.
        if let Some(text) = fixes::silenced(document, finding).filter(|_| !read.objects.is_empty()) {
            offer(false, (format!("Silence `{}` here", finding.code), text));
        }
    }
}

fn read(file: &File<'_>, document: &Arc<Document>) -> Read {
    read_document(&file.source, Ok(document.clone()), file.view.project.loader())
}

fn mended(read: &Read, document: &Document, finding: &Diagnostic) -> Option<(String, String)> {
    let mut mends = read.objects.iter().flat_map(|object| object.mends());
    let mend = mends.find(|mend| {
        (mend.finding.code, &mend.finding.place) == (finding.code, &finding.place) && !mend.changes.is_empty()
    })?;
    Some((format!("Rewrite, since {}", finding.message), yaml::change(document, &mend.changes).ok()?))
}

/// What `lint --fix` does. An editor may run it on each save, so it makes no guess at a misspelt name.
pub(super) fn fix_all(file: &File<'_>) -> Option<Action> {
    let mut changed = Vec::new();
    // Each finding that has a fix is shown, unless it is silenced.
    for document in file.documents.iter().filter(|_| !file.view.buffer.analysis.problems.is_empty()) {
        let mut read = read(file, document);
        read.silences.extend_with(&file.view.project.setup.silences);
        let changes: Vec<_> = read.objects.iter().flat_map(|object| object.fix(&read.silences).0).collect();
        if !changes.is_empty() {
            changed.extend(yaml::change(document, &changes).ok().map(|text| (&**document, text)));
        }
    }
    (!changed.is_empty()).then(|| Action::new(FIX_ALL, "Fix all that is deprecated".into(), vec![file.with(&changed)]))
}
