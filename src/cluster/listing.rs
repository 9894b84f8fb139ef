//! Finds the objects that a listing asks for: indexes narrow the search, and recent answers are shared.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::snapshot::{Key, Memo, Shelf, Slot};
use super::{FieldSelector, Snapshot};
use crate::kube::selector::Selector;
use crate::kube::wildcard::{has_wildcard, literal_start, matches};
use crate::value::{Arrange, List, Str, Value, ordered};

/// The objects of a longer listing stay parsed, since the next trigger is likely to ask for all of them again.
pub(crate) const SHORT_LISTING: usize = 100;
/// So few objects are tested one by one.
const WORTH_AN_INDEX: usize = 16;
/// A selector may take its field from the trigger, and each index is as long as the shelf.
const MOST_FIELD_INDEXES: usize = 16;
/// What a cached answer takes apart from its key and its objects.
const ANSWER_BYTES: usize = 256;

/// Gives an object the form that the caller is to see. All callers of one snapshot have the same.
pub(crate) type Form<'f> = &'f dyn Fn(&Value) -> Value;

#[derive(Clone, Copy, Default)]
pub(crate) struct ListQuery<'q> {
    /// If empty, the built-in kind of that name, else any group.
    pub(crate) api_version: &'q str,
    pub(crate) kind: &'q str,
    /// If empty, every namespace. It is ignored for a kind that has none.
    pub(crate) namespace: &'q str,
    /// Each of the two may have wildcards, and fits all if it is empty.
    pub(crate) namespace_pattern: &'q str,
    pub(crate) name_pattern: &'q str,
    pub(crate) labels: Option<&'q Selector>,
    /// Reads an object in its `form`.
    pub(crate) fields: Option<&'q FieldSelector>,
    /// If there are any, a role binding must have a subject of one of these names.
    pub(crate) subjects: &'q [&'q str],
    pub(crate) form: Option<Form<'q>>,
}

impl ListQuery<'_> {
    pub(super) fn fits(&self, key: &Key) -> bool {
        let fits = |pattern: &str, text: &str| pattern.is_empty() || matches(pattern, text);
        fits(self.namespace_pattern, &key.namespace) && fits(self.name_pattern, &key.name)
    }

    /// The object as it is listed, if it is selected.
    pub(super) fn take(&self, object: Value) -> Option<Value> {
        let is_selected = self.labels.is_none_or(|labels| labels.matches(object.field("metadata").field("labels")))
            && (self.subjects.is_empty() || subjects(&object).any(|name| self.subjects.contains(&name)));
        let formed = is_selected.then(|| self.formed(object))?;
        self.fields.is_none_or(|fields| fields.matches(&formed)).then_some(formed)
    }

    fn formed(&self, object: Value) -> Value {
        self.form.map(|form| form(&object)).unwrap_or(object)
    }
}

fn subjects(binding: &Value) -> impl Iterator<Item = &str> {
    binding.field("subjects").items().iter().map(|subject| subject.field("name").text())
}

/// All that decides a listing.
#[derive(PartialEq, Eq, Hash)]
pub(super) struct ListingKey {
    /// The kind, the group, the namespace and the two patterns.
    texts: [Str; 5],
    labels: Option<Selector>,
    fields: Option<FieldSelector>,
    subjects: Vec<Str>,
    is_formed: bool,
}

impl ListingKey {
    fn of(group: &str, query: &ListQuery<'_>) -> Self {
        Self {
            texts: [query.kind, group, query.namespace, query.namespace_pattern, query.name_pattern].map(Str::new),
            labels: query.labels.cloned(),
            fields: query.fields.cloned(),
            subjects: query.subjects.iter().map(Str::new).collect(),
            is_formed: query.form.is_some(),
        }
    }

    /// About how much memory it holds, which a trigger can decide.
    fn bytes(&self) -> usize {
        let labels = self.labels.iter().flat_map(Selector::as_patterns);
        let labels = labels.flat_map(|(key, values, _)| values.into_iter().chain([key]));
        let fields = self.fields.iter().flat_map(FieldSelector::texts);
        let own = self.texts.iter().chain(&self.subjects).map(Str::as_str);
        own.chain(labels).chain(fields).map(|text| size_of::<Str>() + text.len()).sum()
    }
}

/// The selected objects of one group, in order, and where each is on its shelf.
#[derive(Clone)]
pub(super) struct Listing {
    pub(super) positions: Arc<[usize]>,
    pub(super) objects: List,
}

/// Those of one shelf. Each is built when a listing first needs it.
#[derive(Default)]
pub(super) struct Indexes {
    /// Positions in the order of the names.
    by_name: OnceLock<Vec<usize>>,
    by_label_and_subject: OnceLock<Index>,
    by_field: Memo<Index>,
}

#[derive(Hash)]
enum Mark<'a> {
    Label(&'a str),
    LabelValue(&'a str, &'a str),
    Subject(&'a str),
    FieldValue(&'a str),
}

/// Rising positions, by the hash of a mark. A collision only adds candidates, and each of those is tested.
#[derive(Default)]
struct Index(FxHashMap<u64, Vec<usize>>);

impl Index {
    fn add(&mut self, mark: &Mark<'_>, position: usize) {
        self.0.entry(FxBuildHasher.hash_one(mark)).or_insert_with(|| Vec::with_capacity(1)).push(position);
    }

    fn find(&self, mark: &Mark<'_>, range: &Range<usize>) -> &[usize] {
        let all = self.0.get(&FxBuildHasher.hash_one(mark)).map_or(&[][..], Vec::as_slice);
        let before = |bound: usize| all.partition_point(|position| *position < bound);
        all.get(before(range.start)..before(range.end)).unwrap_or_default()
    }
}

impl Snapshot<'_> {
    /// `query.namespace` must be empty for a kind that has none.
    pub(super) fn listing(&self, shelf: &Shelf, group: &str, query: &ListQuery<'_>) -> Listing {
        let asked = ListingKey::of(group, query);
        if let Some(known) = self.listings.find(&asked) {
            return known;
        }
        let range = range_of(shelf, group, query);
        let keep = range.len() > SHORT_LISTING;
        let (mut positions, mut objects, mut bytes) = (Vec::new(), List::new(), ANSWER_BYTES + asked.bytes());
        for position in self.candidates(shelf, range, query) {
            let Some((_, slot)) = shelf.objects.get(position).filter(|(key, _)| query.fits(key)) else { continue };
            let Some(object) = query.take(self.open(slot, keep)) else { continue };
            bytes += size_of::<(usize, Value)>() + if keep { 0 } else { self.unparsed_bytes(slot) };
            positions.push(position);
            objects.push(object);
        }
        self.listings.keep(asked, Listing { positions: positions.into(), objects }, bytes)
    }

    /// The rising positions in `range` that the narrowest part of the query leaves.
    pub(super) fn candidates(&self, shelf: &Shelf, range: Range<usize>, query: &ListQuery<'_>) -> Vec<usize> {
        if range.len() <= WORTH_AN_INDEX {
            return range.collect();
        }
        let (mut fewest, mut count) = (None, range.len());
        let mut offer = |runs: Vec<&[usize]>| {
            let own = runs.iter().map(|run| run.len()).sum();
            if own < count {
                (fewest, count) = (Some(runs.concat()), own);
            }
        };
        if !literal_start(query.name_pattern).is_empty() {
            offer(vec![named(shelf, query.name_pattern)]);
        }
        let marked = |mark: Mark<'_>| self.by_label_and_subject(shelf).find(&mark, &range);
        for (key, values, is_wanted) in query.labels.map(Selector::as_patterns).unwrap_or_default() {
            if is_wanted && !has_wildcard(key) {
                let mark = |value| if has_wildcard(value) { Mark::Label(key) } else { Mark::LabelValue(key, value) };
                offer(values.into_iter().map(|value| marked(mark(value))).collect());
            }
        }
        if !query.subjects.is_empty() {
            offer(query.subjects.iter().map(|name| marked(Mark::Subject(name))).collect());
        }
        for (path, value) in query.fields.into_iter().flat_map(FieldSelector::equalities) {
            if let Some(index) = self.by_field(shelf, path, query) {
                offer(vec![index.find(&Mark::FieldValue(value), &range)]);
            }
        }
        let Some(mut positions) = fewest else { return range.collect() };
        positions.retain(|position| range.contains(position));
        ordered(positions.into_iter())
    }

    fn by_label_and_subject<'s>(&self, shelf: &'s Shelf) -> &'s Index {
        shelf.indexes.by_label_and_subject.get_or_init(|| {
            let mut index = Index::default();
            for (position, object) in self.objects(shelf).enumerate() {
                for (key, value) in object.field("metadata").field("labels").entries() {
                    index.add(&Mark::Label(key), position);
                    index.add(&Mark::LabelValue(key, value.text()), position);
                }
                subjects(&object).for_each(|name| index.add(&Mark::Subject(name), position));
            }
            index
        })
    }

    fn by_field(&self, shelf: &Shelf, path: &str, query: &ListQuery<'_>) -> Option<Arc<Index>> {
        let (indexes, name) = (&shelf.indexes.by_field, format!("{} {path}", query.form.is_some()));
        let build = || {
            let mut index = Index::default();
            for (position, object) in self.objects(shelf).enumerate() {
                let mut add = |text: &str| index.add(&Mark::FieldValue(text), position);
                FieldSelector::each_reading(path, &query.formed(object), &mut add);
            }
            index
        };
        indexes.has_room_for(&name, MOST_FIELD_INDEXES).then(|| indexes.get(&name, build))
    }
}

/// The objects of `group` whose namespace may be the wanted one.
pub(super) fn range_of(shelf: &Shelf, group: &str, query: &ListQuery<'_>) -> Range<usize> {
    let is_exact = !query.namespace.is_empty();
    let first = if is_exact { query.namespace } else { literal_start(query.namespace_pattern) };
    let is_before = |(key, _): &(Key, Slot)| (key.group.as_str(), key.namespace.as_str()) < (group, first);
    let is_within = |(key, _): &(Key, Slot)| {
        key.group == group && if is_exact { key.namespace == first } else { key.namespace.starts_with(first) }
    };
    shelf.objects.partition_point(is_before)..shelf.objects.partition_point(|it| is_before(it) || is_within(it))
}

/// The positions of the objects whose name may fit `pattern`.
fn named<'s>(shelf: &'s Shelf, pattern: &str) -> &'s [usize] {
    let name = |position: &usize| shelf.objects.get(*position).map_or("", |(key, _)| key.name.as_str());
    let all = shelf.indexes.by_name.get_or_init(|| {
        let mut all: Vec<usize> = (0..shelf.objects.len()).collect();
        all.arrange_by(|left, right| name(left).cmp(name(right)));
        all
    });
    let first = literal_start(pattern);
    let is_within = |own: &str| if first == pattern { own == first } else { own.starts_with(first) };
    let rest = all.split_at(all.partition_point(|position| name(position) < first)).1;
    rest.split_at(rest.partition_point(|position| is_within(name(position)))).0
}
