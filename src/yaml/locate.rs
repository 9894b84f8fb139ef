//! Finds where a path was written. Values carry no positions, so a document is read again when one is needed.

use std::cell::RefCell;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::vec::Drain;

use granit_parser::Span;

use super::tree::{self, Context, Node};
use super::{plain, scan, without_bom};
use crate::source::{Document, Origin, Place};
use crate::value::{Path, Step, Str, Value};

/// How many outlines a thread remembers: enough for a `List` and the policies that its items fail.
const REMEMBERED: usize = 4;

/// Up to this many paths are each found by a reading that skips all else, and starts where an earlier one has been.
const MOST_GLANCES: usize = 128;
/// A longer document is read whole, since that reading is remembered from one outline to the next.
const LONGEST_GLANCED: usize = 16 * 1024;

/// A longer line, as in minified JSON, is not quoted: each failure would copy all of it.
const LONGEST_QUOTED_LINE: usize = 16 * 1024;

thread_local! {
    /// The last outlines used, newest last, so that the items of a `List` share one reading of it.
    static RECENT: RefCell<Vec<(Weak<Document>, Written)>> = const { RefCell::new(Vec::new()) };
}

/// Where a path was written, or else its nearest parent.
#[derive(Clone, Debug)]
pub(crate) struct Located {
    /// The entry's key, or the start of the item. For the root, its `kind` key or else its first.
    pub(crate) key: Place,
    /// The value if it is a scalar on the key's line, else the same as `key`.
    pub(crate) value: Place,
}

/// The positions of all the nodes of one object.
pub(crate) struct Outline {
    pub(super) document: Arc<Document>,
    /// Read at once for an item of a `List`, and otherwise when a glance will not do.
    root: OnceLock<Written>,
    /// Where the text that `root` was read from starts in the document.
    base: Spot,
    trail: Mutex<plain::Trail>,
    /// For a rendered document, all that it holds and the path of this object in that.
    rendered: Option<(Value, Path)>,
}

/// Locates a single path. That of a rendered document is followed back to the files; see `Place::is_exact`.
pub(crate) fn locate(origin: &Origin, path: &Path) -> Located {
    Outline::of(origin).locate(path)
}

/// Where an object begins, or where a rendered one is written. For a whole document of a file, that takes no parsing.
pub(crate) fn start(origin: &Origin) -> Place {
    let document = &origin.document;
    if let Some(rendered) = &document.rendered {
        return rendered.start(&super::parse(document).unwrap_or_default());
    }
    if !origin.items.is_empty() {
        return locate(origin, &Path::root()).value;
    }
    let is_preamble = |line: &&str| {
        let rest = line.strip_prefix("---").unwrap_or(line).trim_start();
        rest.is_empty() || rest.starts_with(['#', '%'])
    };
    let start = document.text.split_inclusive('\n').take_while(is_preamble).map(str::len).sum();
    document.place(start..start)
}

/// The template that Helm names in a `# Source:` comment above the document's content.
pub(crate) fn helm_source(document: &Document) -> Option<&str> {
    let mut rest = without_bom(&document.text);
    loop {
        // The first line of content is not read to its end, since it may be all of the document.
        let content =
            rest.strip_prefix("---").unwrap_or(rest).trim_start_matches(|it: char| it != '\n' && it.is_whitespace());
        let (line, after) =
            content.starts_with(['#', '\n']).then(|| content.split_once('\n').unwrap_or((content, "")))?;
        if let Some(template) = line.trim_end().strip_prefix("# Source: ") {
            return Some(template);
        }
        rest = after;
    }
}

impl Outline {
    pub(crate) fn of(origin: &Origin) -> Self {
        let root = OnceLock::new();
        let mut base = Spot::default();
        if let Some((first, deeper)) = origin.items.split_first() {
            let (whole, indexes) = match outline_of_item(&origin.document, *first) {
                Some((item, start)) => {
                    base = start;
                    (item, deeper)
                }
                None => (outline(&origin.document), origin.items.as_slice()),
            };
            let item = indexes.iter().try_fold(&whole, |list, index| list.entry("items")?.1.as_items()?.get(*index));
            root.get_or_init(|| item.unwrap_or(&whole).clone());
        }
        let rendered = origin
            .document
            .rendered
            .as_ref()
            .map(|_| (super::parse(&origin.document).unwrap_or_default(), origin.path()));
        Self { document: origin.document.clone(), root, base, trail: Mutex::default(), rendered }
    }

    pub(crate) fn locate(&self, path: &Path) -> Located {
        let (Located { key, value }, depth) = self.locate_in_document(path);
        let (Some(rendered), Some((whole, item))) = (&self.document.rendered, &self.rendered) else {
            return Located { key, value };
        };
        let found: Path = item.steps().iter().chain(path.steps().iter().take(depth)).cloned().collect();
        let source = match path.steps().get(depth) {
            Some(Step::Key(absent)) => rendered.tracer.missing(whole, &found, absent),
            _ => rendered.tracer.field(whole, &found),
        };
        let is_scalar = whole.at(&found).is_some_and(|node| node.as_map().is_none() && node.as_list().is_none());
        let is_scalar = is_scalar && (key != value || matches!(found.steps().last(), Some(Step::Index(_))));
        match source {
            Some(source) => Located {
                key: rendered.traced(key, false, source.key),
                value: rendered.traced(value, is_scalar, source.value),
            },
            None => Located { key: rendered.untraced(key, whole), value: rendered.untraced(value, whole) },
        }
    }

    fn root(&self) -> &Written {
        self.root.get_or_init(|| outline(&self.document))
    }

    /// The node that a start of `path` leads to, with its key and the length of that start. A block comes without children.
    fn glance(&self, path: &Path) -> Option<(Written, Spot, usize)> {
        let text = &self.document.text;
        let is_worthwhile =
            self.root.get().is_none() && self.document.is_plain.load(Ordering::Relaxed) && text.len() < LONGEST_GLANCED;
        let mut trail = self.trail.lock().ok().filter(|trail| is_worthwhile && trail.glances < MOST_GLANCES)?;
        let mut found = trail.glance::<Written>(text, path.steps())?;
        match (found.depth.checked_sub(1).and_then(|last| path.steps().get(last)), &found.leaf) {
            (None, _) => found.key = trail.glance::<Written>(text, &["kind".into()])?.key,
            (Some(Step::Index(_)), Some(item)) => found.key = item.start(),
            _ => {}
        }
        Some((found.leaf.unwrap_or_default(), found.key, found.depth))
    }

    /// Also gives how many steps of the path were found.
    fn locate_in_document(&self, path: &Path) -> (Located, usize) {
        let glance = self.glance(path);
        let whole = || {
            let root = self.root();
            (root, root.entry("kind").map_or_else(|| root.start(), |(key, _)| key.spot), 0)
        };
        let (mut node, mut key, mut depth) =
            glance.as_ref().map_or_else(whole, |(node, key, depth)| (node, *key, *depth));
        for step in path.steps().iter().skip(depth) {
            let child = match step {
                Step::Key(name) => node.entry(name).map(|(key, value)| (key.spot, value)),
                Step::Index(index) => {
                    node.as_items().and_then(|items| items.get(*index)).map(|item| (item.start(), item))
                }
            };
            let Some(child) = child else { break };
            (key, node) = child;
            depth += 1;
        }
        let shown =
            matches!(node.shape, Shape::Scalar) && node.spot.line == key.line && node.spot.start < node.spot.end;
        let key = self.place(key);
        (Located { value: if shown { self.place(node.spot) } else { key.clone() }, key }, depth)
    }

    /// Unlike `Document::place`, this takes no longer at the end of a large document than at its start.
    fn place(&self, spot: Spot) -> Place {
        let spot = spot.after(self.base);
        let text = self.document.text.as_str();
        let (before, after) = text.split_at(text.floor_char_boundary(spot.start));
        let before = before.split_at(before.ceil_char_boundary(before.len().saturating_sub(LONGEST_QUOTED_LINE))).1;
        let after = after.split_at(after.floor_char_boundary(LONGEST_QUOTED_LINE)).0;
        let line_start = memchr::memrchr2(b'\n', b'\r', before.as_bytes()).map_or(0, |end| end + 1);
        let lead = without_bom(before.split_at(line_start).1);
        let rest = after.split_at(scan::before_any(after.as_bytes(), *b"\n\r")).0;
        let marked = rest.split_at(rest.floor_char_boundary(spot.end.saturating_sub(spot.start))).0;
        // Each cut above may have given up three bytes to end on a whole character.
        let quoted = lead.len() + rest.len() + 3 < LONGEST_QUOTED_LINE;
        Place {
            file: self.document.file.clone(),
            line: self.document.first_line + spot.line,
            column: 1 + if quoted { lead.chars().count() } else { spot.column },
            width: marked.trim_end().chars().count().max(1),
            line_text: if quoted { [lead, rest].concat() } else { String::new() },
            rendition: None,
        }
    }
}

/// The outline of an item of a `List` that has been cut, and where its text starts.
fn outline_of_item(document: &Document, index: usize) -> Option<(Written, Spot)> {
    let ((item, text), cuts) = (document.item(index)?, document.cuts.get()?);
    // The readers mark a block scalar differently, so this takes the one that would read the whole.
    let fast = cuts.is_plain.load(Ordering::Relaxed).then(|| plain::read(text)).flatten();
    let root: Written = fast.or_else(|| tree::read(text, Context::File).ok()?).unwrap_or_default();
    let start = Spot { start: item.span.start, end: item.span.start, line: item.line, column: item.column };
    Some((root.as_items().and_then(<[_]>::first).unwrap_or(&root).clone(), start))
}

fn outline(document: &Arc<Document>) -> Written {
    RECENT.with_borrow_mut(|recent| {
        recent.retain(|(known, _)| known.strong_count() > 0);
        let known = recent.iter().position(|(known, _)| known.as_ptr() == Arc::as_ptr(document));
        let root = match known {
            Some(index) => recent.remove(index).1,
            None => plain::read(&document.text)
                .or_else(|| tree::read(&document.text, Context::File).ok()?)
                .unwrap_or_default(),
        };
        if recent.len() == REMEMBERED {
            recent.remove(0);
        }
        recent.push((Arc::downgrade(document), root.clone()));
        root
    })
}

/// A byte range of the document, with the 0-based line and column of its start.
#[derive(Clone, Copy, Default)]
pub(super) struct Spot {
    pub(super) start: usize,
    pub(super) end: usize,
    pub(super) line: usize,
    pub(super) column: usize,
}

impl Spot {
    /// This spot of a text that itself starts at `base`.
    fn after(self, base: Self) -> Self {
        let column = self.column + if self.line == 0 { base.column } else { 0 };
        Self { start: base.start + self.start, end: base.start + self.end, line: base.line + self.line, column }
    }
}

impl From<&Span> for Spot {
    fn from(span: &Span) -> Self {
        let bytes = span.byte_range().unwrap_or_default();
        Self { start: bytes.start, end: bytes.end, line: span.start.line().saturating_sub(1), column: span.start.col() }
    }
}

#[derive(Clone)]
struct Key {
    name: Str,
    spot: Spot,
}

/// A node as it was written.
#[derive(Clone, Default)]
struct Written {
    spot: Spot,
    shape: Shape,
}

#[derive(Clone, Default)]
enum Shape {
    #[default]
    Scalar,
    List(Arc<[Written]>),
    Map(Arc<[(Key, Written)]>),
}

impl Written {
    fn entry(&self, name: &str) -> Option<&(Key, Self)> {
        self.as_entries()?.iter().rfind(|(key, _)| key.name == name)
    }

    /// A block map has no mark of its own, so its first key stands for it.
    fn start(&self) -> Spot {
        let first_key = self.as_entries().and_then(<[_]>::first).map(|(key, _)| key.spot);
        first_key.filter(|key| key.start >= self.spot.start).unwrap_or(self.spot)
    }
}

impl Node for Written {
    type Key = Key;

    fn key(name: Str, span: &Span) -> Key {
        Key { name, spot: span.into() }
    }

    fn scalar(_: Value, span: &Span) -> Self {
        Self { spot: span.into(), shape: Shape::Scalar }
    }

    fn list(items: Drain<'_, Self>, span: &Span) -> Self {
        Self { spot: span.into(), shape: Shape::List(items.collect()) }
    }

    fn map(entries: Drain<'_, (Key, Self)>, span: &Span) -> Self {
        Self { spot: span.into(), shape: Shape::Map(entries.collect()) }
    }

    fn alias(&self, span: &Span) -> Self {
        Self { spot: span.into(), shape: self.shape.clone() }
    }

    fn as_items(&self) -> Option<&[Self]> {
        if let Shape::List(items) = &self.shape { Some(items) } else { None }
    }

    fn as_entries(&self) -> Option<&[(Key, Self)]> {
        if let Shape::Map(entries) = &self.shape { Some(entries) } else { None }
    }
}

impl plain::Build for Written {
    type Key = Key;

    fn key(name: Str, spot: Spot) -> Key {
        Key { name, spot }
    }

    fn scalar(_: Value, spot: Spot) -> Self {
        Self { spot, shape: Shape::Scalar }
    }

    fn list(items: Drain<'_, Self>, spot: Spot) -> Self {
        Self { spot, shape: Shape::List(items.collect()) }
    }

    fn map(entries: Drain<'_, (Key, Self)>, spot: Spot) -> Option<Self> {
        Some(Self { spot, shape: Shape::Map(entries.collect()) })
    }
}

/// Whether both readers give the same line and column for every path of `text`.
#[cfg(test)]
pub(super) fn readers_agree(text: &str) -> bool {
    fn paths(node: &Written, at: &Path) -> Vec<Path> {
        let items = node
            .as_items()
            .unwrap_or_default()
            .iter()
            .enumerate()
            .flat_map(|(index, item)| paths(item, &at.child(index)));
        let entries =
            node.as_entries().unwrap_or_default().iter().flat_map(|(key, value)| paths(value, &at.child(&key.name)));
        items.chain(entries).chain([at.clone()]).collect()
    }
    let document = Arc::new(Document::whole("", text));
    // Only a document that has been parsed is glanced at.
    let _ = super::parse(&document);
    let outline = |root| Outline {
        document: document.clone(),
        root,
        base: Spot::default(),
        trail: Mutex::default(),
        rendered: None,
    };
    let whole = |root: Written| outline(root.into());
    let general = whole(tree::read(text, Context::File).ok().flatten().unwrap_or_default());
    let fast = whole(plain::read(text).unwrap_or_default());
    let places = |found: Located| [found.key, found.value].map(|place| (place.line, place.column));
    let wanted = paths(general.root(), &Path::root());
    wanted == paths(fast.root(), &Path::root())
        && wanted.iter().all(|path| {
            let glancing = outline(OnceLock::new());
            [&fast, &glancing].iter().all(|own| places(own.locate(path)) == places(general.locate(path)))
        })
}
