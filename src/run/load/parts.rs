//! Shares the input out for the workers: by document, and a long `List` by item, so that it is never held parsed.

use std::ops::Range;
use std::sync::Arc;

use super::objects::{cut_long_list, objects_of_item};
use super::{Input, Objects, objects_of_stream};
use crate::run::schedule::{Threads, contain};
use crate::source::{Diagnostic, Document};

/// The first reading of a `List` goes in runs of this many items, which makes the locks cheap.
const RUN_ITEMS: usize = 16;

pub(crate) struct Part {
    pub(crate) document: Arc<Document>,
    pub(crate) share: Share,
    named: bool,
    /// On a first item: those of the whole `List`, which come before any result.
    problems: Vec<Diagnostic>,
}

/// How much of its document a part is.
#[derive(Clone, Copy, Default)]
pub(crate) enum Share {
    #[default]
    Whole,
    Item {
        index: usize,
        is_last: bool,
    },
}

impl Share {
    pub(crate) fn is_first(self) -> bool {
        matches!(self, Self::Whole | Self::Item { index: 0, .. })
    }

    pub(crate) fn is_last(self) -> bool {
        matches!(self, Self::Whole | Self::Item { is_last: true, .. })
    }
}

impl Part {
    pub(crate) fn objects(&self) -> Objects {
        let Share::Item { index, .. } = self.share else { return objects_of_stream(&self.document, self.named) };
        // The item has been read before, and so cannot fail.
        Objects { problems: self.problems.clone(), ..objects_of_item(&self.document, index).unwrap_or_default() }
    }

    pub(crate) fn bytes(&self) -> usize {
        let Share::Item { index, .. } = self.share else { return self.document.text.len() };
        self.document.item(index).map_or(0, |(_, text)| text.len())
    }
}

pub(crate) fn parts(
    inputs: impl Iterator<Item = Input> + Send,
    threads: Threads,
) -> impl Iterator<Item = Result<Part, Diagnostic>> + Send {
    inputs.flat_map(move |Input { document, named }| {
        let (count, mut problems) = document.as_ref().ok().and_then(|it| survey(it, threads)).unwrap_or_default();
        std::iter::repeat_n(document, count.max(1)).enumerate().map(move |(index, document)| {
            let share = if count == 0 { Share::Whole } else { Share::Item { index, is_last: index + 1 == count } };
            Ok(Part { document: document?, share, named, problems: std::mem::take(&mut problems) })
        })
    })
}

/// How many items a long `List` has, and their problems. Each is read and dropped, since none may be judged if the
/// document does not parse.
pub(super) fn survey(document: &Arc<Document>, threads: Threads) -> Option<(usize, Vec<Diagnostic>)> {
    let count = contain(|| cut_long_list(document)).ok()??.items.len();
    let faulty_among = |mut run: Range<usize>| {
        run.try_fold(Vec::new(), |mut faulty, index| {
            let found = contain(|| objects_of_item(document, index)).ok()??;
            faulty.extend(found.problems.first().and(Some(index)));
            Some(faulty)
        })
    };
    let (mut faulty, mut are_all_read) = (Vec::new(), true);
    let runs = (0..count).step_by(RUN_ITEMS).map(|start| start..count.min(start + RUN_ITEMS));
    threads.in_order(runs, faulty_among, |found| {
        are_all_read &= found.is_some();
        faulty.extend(found.unwrap_or_default());
    });
    // How a place is marked depends on all the items, so a problem of the first reading would depend on thread timing.
    let problems = faulty.into_iter().filter_map(|index| objects_of_item(document, index)).flat_map(|it| it.problems);
    are_all_read.then(|| (count, problems.collect()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many resources each part of the document has.
    fn sizes(text: &str) -> Vec<usize> {
        let input = Input { document: Ok(Document::whole("a.yaml", text).into()), named: true };
        parts([input].into_iter(), Threads(None)).map(|part| part.unwrap().objects().resources.len()).collect()
    }

    #[test]
    fn a_long_list_is_shared_out_by_item_unless_one_needs_another() {
        let item = format!(r#"{{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"{}"}}}}"#, "a".repeat(1000));
        let block = |count| format!("apiVersion: v1\nkind: List\nitems:\n{}", format!("- {item}\n").repeat(count));
        let json = format!(r#"{{"apiVersion":"v1","kind":"PodList","items":[{}]}}"#, vec![&*item; 70].join(","));
        assert_eq!(sizes(&block(70)), [1; 70]);
        assert_eq!(sizes(&json), [1; 70]);
        assert_eq!(sizes(&block(7)), [7]);
        assert_eq!(sizes(&format!("{}- &pod {item}\n- *pod\n", block(70))), [72]);
        assert_eq!(sizes(&format!("{}- [\n", block(70))), [0]);
    }
}
