//! A part of a document as it was written, and the route to it.

use std::sync::Arc;

use crate::value::{Map, Path, Step, Str, Value};

/// Siblings share the route to their parent, so a site costs no path until a fault asks for one.
#[derive(Clone, Default)]
struct Route {
    parent: Option<Arc<Route>>,
    step: Option<Step>,
}

impl Route {
    fn upwards(&self) -> impl Iterator<Item = &Step> {
        std::iter::successors(Some(self), |route| route.parent.as_deref()).filter_map(|route| route.step.as_ref())
    }
}

#[derive(Clone, Default)]
pub(crate) struct Site {
    route: Route,
    /// Null where nothing is written.
    written: Value,
}

/// Makes the sites under one parent.
pub(super) struct Children<'a> {
    route: Arc<Route>,
    parent: &'a Site,
}

impl Site {
    pub(crate) fn root(written: &Value) -> Self {
        Self { route: Route::default(), written: written.clone() }
    }

    /// The same place, with something else written there.
    pub(super) fn holding(&self, written: Value) -> Self {
        Self { route: self.route.clone(), written }
    }

    pub(super) fn children(&self) -> Children<'_> {
        Children { route: Arc::new(self.route.clone()), parent: self }
    }

    /// For a free-form body, whose keys the model cannot know.
    pub(crate) fn field(&self, key: &str) -> Self {
        self.children().at(key.into(), self.written.field(key))
    }

    /// As `field`, in any letter case.
    pub(crate) fn caseless_field(&self, key: &'static str) -> Self {
        self.children().field(key, true)
    }

    pub(crate) fn items(&self) -> impl Iterator<Item = Self> + use<> {
        let (children, items) = (self.children(), self.written.items().iter().enumerate());
        items.map(|(index, item)| children.at(index.into(), item)).collect::<Vec<_>>().into_iter()
    }

    pub(crate) fn entries(&self) -> impl Iterator<Item = Self> + use<> {
        let (children, entries) = (self.children(), self.written.entries().iter());
        entries.map(|(key, child)| children.at(key.into(), child)).collect::<Vec<_>>().into_iter()
    }

    pub(crate) fn text(&self) -> &str {
        self.written.text()
    }

    fn nearest_key(&self) -> &str {
        let mut steps = self.route.upwards();
        steps.find_map(|step| if let Step::Key(key) = step { Some(key.as_str()) } else { None }).unwrap_or("")
    }

    /// Its path, less the first `skipped` steps.
    fn path_after(&self, skipped: usize) -> Path {
        let steps: Vec<&Step> = self.route.upwards().collect();
        steps.into_iter().rev().skip(skipped).cloned().collect()
    }

    fn step_count(&self) -> usize {
        self.route.upwards().count()
    }

    /// The key of its entry. Empty for an item.
    pub(crate) fn own_key(&self) -> &str {
        if let Some(Step::Key(key)) = &self.route.step { key } else { "" }
    }

    /// Whether a struct here is decoded with paths of its own. All absent ones share one, but an empty item is not absent.
    pub(super) fn has_own_fields(&self) -> bool {
        self.is_given() || matches!(self.route.step, Some(Step::Index(_)))
    }

    /// Whether it stands under a `foreach`.
    pub(crate) fn is_in_loop(&self) -> bool {
        self.route.upwards().any(|step| matches!(step, Step::Key(key) if key == "foreach"))
    }

    /// Whether the key and value of any node at or under it pass a test.
    pub(crate) fn holds_any(&self, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
        holds("", &self.written, is_wanted)
    }

    fn collect(&self, is_wanted: &dyn Fn(&str, &Value) -> bool, found: &mut Vec<Self>) {
        let is_worth_a_look = |key: &str, child: &Value| holds(key, child, is_wanted);
        let mut children = None;
        let mut visit = |step: Step, key: &str, child: &Value| {
            let child = children.get_or_insert_with(|| self.children()).at(step, child);
            if is_wanted(key, &child.written) {
                found.push(child.clone());
            }
            child.collect(is_wanted, found);
        };
        for (index, item) in self.written.items().iter().enumerate().filter(|(_, item)| is_worth_a_look("", item)) {
            visit(index.into(), "", item);
        }
        for (key, child) in self.written.entries().iter().filter(|(key, child)| is_worth_a_look(key, child)) {
            visit(key.into(), key, child);
        }
    }
}

fn holds(key: &str, node: &Value, is_wanted: &dyn Fn(&str, &Value) -> bool) -> bool {
    is_wanted(key, node)
        || node.items().iter().any(|item| holds("", item, is_wanted))
        || node.entries().iter().any(|(key, child)| holds(key, child, is_wanted))
}

impl Children<'_> {
    pub(super) fn at(&self, step: Step, written: &Value) -> Site {
        Site { route: Route { parent: Some(self.route.clone()), step: Some(step) }, written: written.clone() }
    }

    pub(super) fn field(&self, key: &'static str, is_caseless: bool) -> Site {
        if key == super::node::INLINE {
            return self.parent.clone();
        }
        let mut entries = self.parent.written.entries().iter();
        match entries.find(|(own, _)| own == key || (is_caseless && own.eq_ignore_ascii_case(key))) {
            Some((key, written)) => self.at(key.into(), written),
            None => self.at(Step::Key(Str::new_static(key)), &Value::Null),
        }
    }
}

/// Anything that stands at a site: a decoded node, or a part of a free-form body.
pub(crate) trait Sited {
    fn site(&self) -> &Site;

    fn written(&self) -> &Value {
        &self.site().written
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
    fn path_within(&self, owner: &dyn Sited) -> Path {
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
    fn find_all(&self, is_wanted: impl Fn(&str, &Value) -> bool) -> Vec<Site>
    where
        Self: Sized,
    {
        let mut found = Vec::from_iter(is_wanted("", self.written()).then(|| self.site().clone()));
        self.site().collect(&is_wanted, &mut found);
        found
    }

    /// The map without all entries but `fields`.
    fn only(&self, fields: &[&dyn Sited]) -> Site {
        keeping(self.site(), fields, true)
    }

    /// The map without the entries of `fields`.
    fn without(&self, fields: &[&dyn Sited]) -> Site {
        keeping(self.site(), fields, false)
    }
}

impl Sited for Site {
    fn site(&self) -> &Site {
        self
    }
}

fn keeping(site: &Site, fields: &[&dyn Sited], keeps_named: bool) -> Site {
    let is_kept = |(key, _): &&(Str, Value)| fields.iter().any(|field| field.key() == key) == keeps_named;
    site.holding(site.written.entries().iter().filter(is_kept).cloned().collect::<Map>().into())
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
