//! From a field of a rendered document, through the part that printed it, to a place in a file.

use std::ops::Range;
use std::sync::Arc;

use super::align::{self, Alignment, Cover, Pattern};
use super::layers::Layers;
use super::library::Library;
use super::pattern::Shape;
use crate::source::{Document, Origin, Place, Traced};
use crate::value::{Path, Step, Value};
use crate::yaml::{self, Outline};

/// A rendered document, and the ways in which its template's pattern fits it.
pub(super) struct Fitted {
    pub(super) object: Value,
    document: Arc<Document>,
    outline: Outline,
    line_starts: Vec<usize>,
    pattern: Arc<Pattern>,
    alignment: Alignment,
}

/// A node of the rendered document.
struct Field<'a> {
    path: &'a Path,
    node: &'a Value,
    /// The entry's key, or the start of the item.
    key: Range<usize>,
    /// The same, unless it is a scalar on the key's line.
    value: Range<usize>,
}

impl Fitted {
    pub(super) fn new(pattern: Arc<Pattern>, document: &Arc<Document>) -> Option<Self> {
        let text = &document.text;
        let alignment = pattern.align(text, text.len() - without_header(text).len())?;
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(newline, _)| newline + 1)).collect();
        let (object, outline) = (yaml::parse(document).ok()?, Outline::of(&Origin::of(document.clone())));
        Some(Self { object, document: document.clone(), outline, line_starts, pattern, alignment })
    }

    pub(super) fn trace(&self, path: &Path, library: &Library, layers: Option<&Layers>) -> Option<Traced> {
        let field = self.field(path)?;
        let in_values = |path: Option<Path>| layers?.trace(&path?);
        let covers = self.covers_at(field.key.start);
        let in_template = || agreed(&covers, |cover| self.in_template(cover, &field, library));
        if let Some(traced) = in_values(agreed(&covers, |cover| self.in_block(cover, &field))) {
            return Some(traced);
        }
        let is_entry = matches!(path.steps().last(), Some(Step::Key(_)));
        let content = if is_entry { self.covers_at(self.content_start(&field)) } else { Vec::new() };
        in_values(agreed(&content, |cover| whole_block(cover, &field))).or_else(in_template).or_else(|| {
            let is_in_archive = covers.iter().all(|cover| cover.part.spot.is_none());
            self.set_by_one_value(&field, layers.filter(|_| is_in_archive)?)
        })
    }

    fn field<'a>(&'a self, path: &'a Path) -> Option<Field<'a>> {
        let (node, located) = (self.object.at(path)?, self.outline.locate(path));
        Some(Field { path, node, key: self.range_of(&located.key)?, value: self.range_of(&located.value)? })
    }

    fn range_of(&self, place: &Place) -> Option<Range<usize>> {
        let start = *self.line_starts.get(place.line.checked_sub(self.document.first_line)?)?;
        let rest = self.document.text.get(start..)?;
        let mut offsets = rest.char_indices().map(|(offset, _)| start + offset).chain([start + rest.len()]);
        Some(offsets.nth(place.column - 1)?..offsets.nth(place.width - 1)?)
    }

    fn covers_at(&self, at: usize) -> Vec<Cover<'_>> {
        self.pattern.covers(&self.alignment, at..at + 1)
    }

    /// Where the value of an entry starts, past any comments.
    fn content_start(&self, field: &Field<'_>) -> usize {
        let text = &self.document.text;
        let mut at = align::after_blanks(text, field.key.end + 1);
        while let Some(comment) = text.get(at..).filter(|rest| rest.starts_with('#')) {
            at = align::after_blanks(text, at + comment.find('\n').unwrap_or(comment.len()));
        }
        at
    }

    /// The path in the values of a field that lies in the output of `toYaml`.
    fn in_block(&self, cover: &Cover<'_>, field: &Field<'_>) -> Option<Path> {
        let (Shape::Yaml { value, .. }, Some(base)) = (&cover.part.shape, &cover.part.value) else { return None };
        let (text, steps) = (&self.document.text, field.path.steps());
        for (depth, step) in steps.iter().enumerate() {
            let start = self.field(&steps.iter().take(depth + 1).cloned().collect())?.key.start;
            let top = match step {
                Step::Key(_) if value.as_map().is_some() && start >= cover.range.start => step.clone(),
                Step::Index(_) if value.as_list().is_some() && start > cover.range.start => {
                    let own = align::column(text, cover.range.start);
                    let earlier = align::lines(text, cover.range.start).take_while(|line| line.start < start);
                    Step::Index(earlier.filter(|line| line.indent == own && line.is_item()).count().checked_sub(1)?)
                }
                _ => continue,
            };
            let inner: Path = [top].into_iter().chain(steps.iter().skip(depth + 1).cloned()).collect();
            return value.at(&inner).map(|_| base.join(&inner));
        }
        // An item starts where its first entry does.
        whole_block(cover, field)
    }

    fn in_template(&self, cover: &Cover<'_>, field: &Field<'_>, library: &Library) -> Option<Traced> {
        let spot = cover.part.spot.as_ref()?;
        let template = &library.file(spot.file)?.document;
        if !matches!(cover.part.shape, Shape::Written(_)) {
            let action = template.place(spot.span.clone());
            return Some(Traced { key: action.clone(), value: action });
        }
        let start = spot.span.start + cover.within + (field.key.start - cover.range.start);
        let line = template.text.get(start..)?.lines().next().unwrap_or_default();
        // What the template has as it was printed is marked exactly, and anything else to the end of the line.
        let marked = |skipped: usize, printed: &Range<usize>| {
            let rest = line.get(skipped..).filter(|rest| !rest.trim().is_empty())?;
            let is_written = printed.end <= cover.range.end;
            Some(template.place(start + skipped..start + skipped + if is_written { printed.len() } else { rest.len() }))
        };
        let key = marked(0, &field.key)?;
        let before_value = self.document.text.get(field.key.start..field.value.start)?;
        let value = line.starts_with(before_value).then(|| marked(before_value.len(), &field.value)).flatten();
        Some(Traced { value: value.unwrap_or_else(|| key.clone()), key })
    }

    /// For a template that nobody edits: the one value of the release that is printed into a scalar.
    fn set_by_one_value(&self, field: &Field<'_>, layers: &Layers) -> Option<Traced> {
        if matches!(field.node, Value::Map(_) | Value::List(_)) {
            return None;
        }
        let covers = self.pattern.covers(&self.alignment, field.value.clone());
        if covers.iter().any(|cover| matches!(cover.part.shape, Shape::Yaml { .. })) {
            return None;
        }
        let set: Vec<_> =
            covers.iter().filter_map(|cover| Some((cover, layers.trace(cover.part.value.as_ref()?)?))).collect();
        let (cover, traced) = set.first()?;
        let is_only = set.iter().all(|(other, _)| other.part.value == cover.part.value);
        let rivals = self.covers_at(cover.range.start.max(field.value.start));
        (is_only && rivals.iter().all(|rival| rival.part.value == cover.part.value)).then(|| traced.clone())
    }
}

/// The path in the values of a map or a list that is all of the output of `toYaml`.
fn whole_block(cover: &Cover<'_>, field: &Field<'_>) -> Option<Path> {
    let Shape::Yaml { value, is_exact } = &cover.part.shape else { return None };
    let size = |value: &Value| (value.type_name(), value.items().len() + value.entries().len());
    let is_whole = if *is_exact { align::is_alike(value, field.node) } else { size(value) == size(field.node) };
    cover.part.value.as_deref().filter(|_| is_whole).cloned()
}

/// The answer, if every cover gives the same.
fn agreed<T: PartialEq>(covers: &[Cover<'_>], answer: impl Fn(&Cover<'_>) -> Option<T>) -> Option<T> {
    let (first, others) = covers.split_first()?;
    answer(first).filter(|first| others.iter().all(|other| answer(other).as_ref() == Some(first)))
}

/// Without the `---` and the `# Source:` line that Helm has added.
fn without_header(text: &str) -> &str {
    let text = text.trim_start_matches('\u{feff}').trim_ascii_start();
    let text = text.strip_prefix("---").unwrap_or(text).trim_ascii_start();
    text.strip_prefix("# Source: ").map_or(text, |rest| rest.split_once('\n').map_or("", |(_, rest)| rest))
}
