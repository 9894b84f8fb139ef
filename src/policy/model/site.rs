//! A part of a document as it was written, and the route to it.

use std::sync::Arc;

use crate::value::{Map, Path, Step, Str, Value, length_bit};

/// A policy has a site for every field, written or not, so it is small: it copies neither its key nor its value.
#[derive(Clone)]
pub(crate) struct Site {
    /// Siblings share it, so a site costs no path until a fault asks for one.
    frame: Arc<Frame>,
    slot: Slot,
}

struct Frame {
    /// The parent of the sites in it. The root has none.
    parent: Option<Site>,
    written: Value,
    naming: Naming,
}

enum Naming {
    /// `written` is the parent's. These are the keys of its fields in the model.
    Fields(&'static [&'static str]),
    /// `written` is that of the frame's only site, which is at this step.
    Own(Option<Box<Step>>),
}

#[derive(Clone, Copy)]
enum Slot {
    /// The entry or item at this place in the parent.
    Child(u32),
    /// The field of the model at this place, which is not written.
    Absent(u32),
    Own,
}

/// Makes the sites of a struct's fields, one after the other.
pub(super) struct FieldSites {
    frame: Arc<Frame>,
    is_caseless: bool,
    taken: u32,
    /// A bit for the length of each written key. Most fields are not written, and this tells so without a search.
    lengths: u64,
}

impl Default for Site {
    fn default() -> Self {
        Self::root(&Value::Null)
    }
}

impl Site {
    pub(crate) fn root(written: &Value) -> Self {
        Self::own(None, None, written.clone())
    }

    fn own(parent: Option<Self>, step: Option<Step>, written: Value) -> Self {
        Self { frame: Arc::new(Frame { parent, written, naming: Naming::Own(step.map(Box::new)) }), slot: Slot::Own }
    }

    /// The same place, with something else written there.
    pub(super) fn holding(&self, written: Value) -> Self {
        Self::own(self.frame.parent.clone(), self.step(), written)
    }

    fn frame_for(&self, keys: &'static [&'static str]) -> Arc<Frame> {
        Arc::new(Frame { parent: Some(self.clone()), written: self.value().clone(), naming: Naming::Fields(keys) })
    }

    pub(super) fn fields(&self, keys: &'static [&'static str], is_caseless: bool) -> FieldSites {
        let lengths = self.value().entries().iter().fold(0, |lengths, (key, _)| lengths | length_bit(key));
        FieldSites { frame: self.frame_for(keys), is_caseless, taken: 0, lengths }
    }

    /// For a free-form body, whose keys the model cannot know.
    pub(crate) fn field(&self, key: &str) -> Self {
        self.any_field(key, false)
    }

    /// As `field`, in any letter case.
    pub(crate) fn caseless_field(&self, key: &str) -> Self {
        self.any_field(key, true)
    }

    fn any_field(&self, key: &str, is_caseless: bool) -> Self {
        match find(self.value(), key, is_caseless) {
            Some(slot) => Self { frame: self.frame_for(&[]), slot },
            None => Self::own(Some(self.clone()), Some(key.into()), Value::Null),
        }
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Self> + use<> {
        self.first_children(self.value().items().len())
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Self> + use<> {
        self.first_children(self.value().entries().len())
    }

    fn first_children(&self, count: usize) -> impl Iterator<Item = Self> + use<> {
        // With no children, any frame will do.
        let frame = if count > 0 { self.frame_for(&[]) } else { self.frame.clone() };
        (0..u32::try_from(count).unwrap_or(u32::MAX))
            .map(move |place| Self { frame: frame.clone(), slot: Slot::Child(place) })
    }

    pub(crate) fn text(&self) -> &str {
        self.value().text()
    }

    /// Null where nothing is written.
    #[inline(never)]
    fn value(&self) -> &Value {
        let value = match (self.slot, &self.frame.written) {
            (Slot::Own, own) => Some(own),
            (Slot::Child(place), Value::Map(map)) => map.entries().get(place as usize).map(|(_, value)| value),
            (Slot::Child(place), Value::List(items)) => items.get(place as usize),
            _ => None,
        };
        value.unwrap_or(&Value::Null)
    }

    fn entry_key(&self) -> Option<&str> {
        match (self.slot, &self.frame.naming) {
            (Slot::Child(place), _) => Some(&self.frame.written.entries().get(place as usize)?.0),
            (Slot::Absent(place), Naming::Fields(keys)) => keys.get(place as usize).copied(),
            (_, Naming::Own(Some(step))) if let Step::Key(key) = &**step => Some(key),
            _ => None,
        }
    }

    fn step(&self) -> Option<Step> {
        match (self.slot, &self.frame.naming) {
            (_, Naming::Own(step)) => step.as_deref().cloned(),
            (Slot::Child(place), _) => {
                let entry = self.frame.written.entries().get(place as usize);
                Some(entry.map_or(Step::Index(place as usize), |(key, _)| key.into()))
            }
            _ => self.entry_key().map(Step::from),
        }
    }

    /// It and the sites above it, less the root.
    fn upwards(&self) -> impl Iterator<Item = &Self> {
        let all = std::iter::successors(Some(self), |site| site.frame.parent.as_ref());
        all.filter(|site| site.frame.parent.is_some())
    }

    fn nearest_key(&self) -> &str {
        self.upwards().find_map(Self::entry_key).unwrap_or("")
    }

    /// Its path, less the first `skipped` steps.
    fn path_after(&self, skipped: usize) -> Path {
        let count = self.step_count().saturating_sub(skipped);
        let mut steps = Vec::with_capacity(count);
        steps.extend(self.upwards().take(count).filter_map(Self::step));
        steps.reverse();
        steps.into_iter().collect()
    }

    fn step_count(&self) -> usize {
        self.upwards().count()
    }

    /// The key of its entry. Empty for an item.
    pub(crate) fn own_key(&self) -> &str {
        self.entry_key().unwrap_or("")
    }

    /// Whether a struct here is decoded with paths of its own. All absent ones share one, but an empty item is not absent.
    pub(super) fn has_own_fields(&self) -> bool {
        self.is_given() || (self.frame.parent.is_some() && self.entry_key().is_none())
    }

    /// Whether it stands under a `foreach`.
    pub(crate) fn is_in_loop(&self) -> bool {
        self.upwards().any(|site| site.own_key() == "foreach")
    }

    /// Whether the key and value of any node at or under it pass a test.
    pub(crate) fn holds_any(&self, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
        holds("", self.value(), is_wanted)
    }

    fn collect(&self, is_wanted: &dyn Fn(&str, &Value) -> bool, found: &mut Vec<Self>) {
        let items = self.value().items().iter().map(|item| ("", item));
        let entries = self.value().entries().iter().map(|(key, child)| (key.as_str(), child));
        let mut frame = None;
        for (place, (key, value)) in (0..).zip(items.chain(entries)) {
            if holds(key, value, is_wanted) {
                let frame = frame.get_or_insert_with(|| self.frame_for(&[])).clone();
                let child = Self { frame, slot: Slot::Child(place) };
                found.extend(is_wanted(key, value).then(|| child.clone()));
                child.collect(is_wanted, found);
            }
        }
    }
}

fn holds(key: &str, node: &Value, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
    is_wanted(key, node)
        || node.items().iter().any(|item| holds("", item, is_wanted))
        || node.entries().iter().any(|(key, child)| holds(key, child, is_wanted))
}

fn find(map: &Value, key: &str, is_caseless: bool) -> Option<Slot> {
    let is_meant = |own: &Str| own.len() == key.len() && (own == key || (is_caseless && own.eq_ignore_ascii_case(key)));
    (0..).zip(map.entries()).find(|(_, (own, _))| is_meant(own)).map(|(place, _)| Slot::Child(place))
}

impl FieldSites {
    #[inline(never)]
    pub(super) fn next(&mut self) -> Site {
        let (frame, place) = (&self.frame, self.taken);
        self.taken += 1;
        let absent = Site { frame: frame.clone(), slot: Slot::Absent(place) };
        match (absent.own_key(), &frame.parent) {
            (super::node::INLINE, Some(parent)) => parent.clone(),
            (key, _) if self.lengths & length_bit(key) == 0 => absent,
            (key, _) => Site { slot: find(&frame.written, key, self.is_caseless).unwrap_or(absent.slot), ..absent },
        }
    }
}

/// Anything that stands at a site: a decoded node, or a part of a free-form body.
pub(crate) trait AtSite {
    fn site(&self) -> &Site;
}

impl AtSite for Site {
    fn site(&self) -> &Site {
        self
    }
}

impl<T: AtSite + ?Sized> Sited for T {}

/// What its site tells of a part. In `AtSite` itself, each method would be compiled for every type of the model.
pub(crate) trait Sited: AtSite {
    fn written(&self) -> &Value {
        self.site().value()
    }

    /// The key of its entry, or of the list that it is an item of.
    fn key(&self) -> &str {
        self.site().nearest_key()
    }

    fn path(&self) -> Path {
        self.site().path_after(0)
    }

    fn depth(&self) -> usize {
        self.site().step_count()
    }

    /// Its path from `owner`, which stands above it.
    fn path_within(&self, owner: &dyn AtSite) -> Path {
        self.site().path_after(owner.depth())
    }

    /// Whether it is written, and not as null.
    fn is_given(&self) -> bool {
        !self.written().is_null()
    }

    /// Whether it says anything: Kyverno cannot tell an empty string or list from an absent one.
    fn is_set(&self) -> bool {
        is_set(self.written())
    }

    /// Whether it holds nothing but empty values.
    fn is_blank(&self) -> bool {
        is_blank(self.written())
    }

    fn is_map(&self) -> bool {
        self.written().as_map().is_some()
    }

    /// The nodes at or under it whose key and value pass a test, in the order of the file. An item's key is empty.
    fn find_all(&self, is_wanted: impl Fn(&str, &Value) -> bool) -> Vec<Site> {
        let mut found = Vec::from_iter(is_wanted("", self.written()).then(|| self.site().clone()));
        self.site().collect(&is_wanted, &mut found);
        found
    }

    /// The map without all entries but `fields`.
    fn only(&self, fields: &[&dyn AtSite]) -> Site {
        keeping(self.site(), fields, true)
    }

    /// The map without the entries of `fields`.
    fn without(&self, fields: &[&dyn AtSite]) -> Site {
        keeping(self.site(), fields, false)
    }
}

fn keeping(site: &Site, fields: &[&dyn AtSite], keeps_named: bool) -> Site {
    let is_kept = |(key, _): &&(Str, Value)| fields.iter().any(|field| field.key() == key) == keeps_named;
    site.holding(site.value().entries().iter().filter(is_kept).cloned().collect::<Map>().into())
}

pub(super) fn is_set(node: &Value) -> bool {
    match node {
        Value::Null => false,
        Value::String(text) => !text.is_empty(),
        Value::List(items) => !items.is_empty(),
        _ => true,
    }
}

fn is_blank(node: &Value) -> bool {
    match node {
        Value::Bool(flag) => !flag,
        Value::List(items) => items.iter().all(is_blank),
        Value::Map(map) => map.values().all(is_blank),
        _ => !is_set(node),
    }
}
