//! Reads the fields of a Flux or Argo CD object, each with its place.

use super::traced;
use crate::run::load::Source;
use crate::run::load::kustomization::FILE_NAMES;
use crate::run::render::Setting;
use crate::source::{Diagnostic, Document, Origin, Place};
use crate::value::{Path, Str, Value};
use crate::yaml;

impl Setting {
    /// The field that a dotted chain of keys leads to. One that is absent is null.
    pub(in crate::run::render) fn part(&self, keys: &str) -> Self {
        keys.split('.').fold(self.clone(), |parent, key| parent.entry(key))
    }

    pub(in crate::run::render) fn entry(&self, key: &str) -> Self {
        Self { value: self.value.field(key).clone(), origin: self.origin.clone(), path: self.path.child(key) }
    }

    pub(in crate::run::render) fn entries(&self) -> impl Iterator<Item = (Str, Self)> {
        self.value.entries().iter().map(|(key, value)| {
            (key.clone(), Self { value: value.clone(), origin: self.origin.clone(), path: self.path.child(key) })
        })
    }

    pub(in crate::run::render) fn items(&self) -> Vec<Self> {
        let item = |(index, value): (usize, &Value)| Self {
            value: value.clone(),
            origin: self.origin.clone(),
            path: self.path.child(index),
        };
        self.value.items().iter().enumerate().map(item).collect()
    }

    pub(in crate::run::render) fn text(&self) -> &str {
        self.value.text()
    }

    pub(in crate::run::render) fn is_true(&self) -> bool {
        self.value.as_bool() == Some(true)
    }

    /// `None` if it is absent or empty, which the controllers do not tell apart.
    pub(in crate::run::render) fn given(self) -> Option<Self> {
        let is_empty = match &self.value {
            Value::Null => true,
            Value::String(text) => text.is_empty(),
            Value::List(items) => items.is_empty(),
            Value::Map(map) => map.is_empty(),
            _ => false,
        };
        (!is_empty).then_some(self)
    }

    /// The same place, with the value in the form that a renderer takes.
    pub(in crate::run::render) fn holding(&self, value: impl Into<Value>) -> Self {
        Self { value: value.into(), origin: self.origin.clone(), path: self.path.clone() }
    }

    /// The YAML that this string holds.
    pub(in crate::run::render) fn parsed(&self) -> Result<Self, yaml::EmbeddedFault> {
        let value = yaml::parse_str(self.text())?;
        Ok(match self.lines_in_file() {
            Some(document) => Self { value, origin: Origin::of(document.into()), path: Path::root() },
            None => self.holding(value),
        })
    }

    /// The lines of this string, if a file has them as they are: in a `|` block, or as a file that a generator names.
    fn lines_in_file(&self) -> Option<Document> {
        let place = (!self.text().is_empty()).then(|| traced(self).value).filter(Place::is_exact)?;
        let holder = std::path::Path::new(&*place.file);
        let entry: String = place.line_text.chars().skip(place.column - 1).take(place.width).collect();
        let generated = holder.with_file_name(entry.trim_matches(['"', '\'']).rsplit('=').next()?);
        let is_generated = FILE_NAMES.iter().any(|name| holder.ends_with(name)) && generated.is_file();
        let (file, skipped) = if is_generated { (generated.as_path(), 0) } else { (holder, place.line) };
        let (file, wanted) = (Source::file(file).whole().ok()?, self.text().lines().map(str::trim_start));
        let lines: Vec<_> = file.text.lines().skip(skipped).take(wanted.clone().count()).collect();
        let is_same = lines.iter().map(|line| line.trim_start()).eq(wanted);
        is_same.then(|| Document { first_line: skipped + 1, ..Document::whole(&file.file, lines.join("\n")) })
    }

    pub(in crate::run::render) fn error(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(code, message).at(traced(self).value)
    }

    pub(in crate::run::render) fn notice(&self, code: &'static str, message: impl Into<String>) -> Diagnostic {
        Diagnostic::notice(code, message).at(traced(self).value)
    }
}
