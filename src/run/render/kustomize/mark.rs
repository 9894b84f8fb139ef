//! Remembers where something was written. Lines and columns are worked out only when they are asked for.

use std::sync::{Arc, OnceLock};

use crate::run::load::Source;
use crate::source::{Origin, Place, Traced};
use crate::value::{Path, Step, Str};
use crate::yaml::{self, Outline};

#[derive(Clone)]
pub(super) enum Mark {
    Yaml(Arc<Text>, Path),
    /// In a file that is not YAML.
    Line(Arc<Place>),
}

/// One YAML document.
pub(super) struct Text {
    origin: Origin,
    /// The string that holds it, if it is no file but an inline patch, say.
    within: Option<(Mark, Str)>,
    outline: OnceLock<Outline>,
}

impl Mark {
    pub(super) fn new(origin: Origin, path: Path, within: Option<(Self, Str)>) -> Self {
        Self::Yaml(Arc::new(Text { origin, within, outline: OnceLock::new() }), path)
    }

    pub(super) fn child(&self, step: impl Into<Step>) -> Self {
        match self {
            Self::Yaml(text, path) => Self::Yaml(text.clone(), path.child(step)),
            Self::Line(_) => self.clone(),
        }
    }

    pub(super) fn is_beside(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Yaml(own, _), Self::Yaml(other, _)) if Arc::ptr_eq(own, other))
    }

    pub(super) fn traced(&self) -> Option<Traced> {
        let (text, path) = match self {
            Self::Yaml(text, path) => (text, path),
            Self::Line(place) => return Some(Traced { key: (**place).clone(), value: (**place).clone() }),
        };
        if let Some(rendered) = &text.origin.document.rendered {
            let whole = yaml::parse(&text.origin.document).ok()?;
            let object = text.origin.items.iter().try_fold(&whole, |list, at| list.field("items").items().get(*at))?;
            // Flux and Argo CD spell some settings in one string, where kustomize has a map.
            let mut path = path.clone();
            while object.at(&path).is_none() && path.pop().is_some() {}
            return rendered.tracer.field(object, &path);
        }
        let found = text.outline().locate(path);
        let Some((holder, string)) = &text.within else { return Some(Traced { key: found.key, value: found.value }) };
        let (key, value) = (holder.inside(string, &found.key)?, holder.inside(string, &found.value)?);
        Some(Traced { value: if value.line == key.line { value } else { key.clone() }, key })
    }

    /// Where `place` of `string`, which is written at this mark, stands in the file.
    fn inside(&self, string: &str, place: &Place) -> Option<Place> {
        match self {
            Self::Yaml(text, path) if text.within.is_none() && text.origin.document.rendered.is_none() => {
                let line: usize = string.split_inclusive('\n').take(place.line.checked_sub(1)?).map(str::len).sum();
                let start = line + string.get(line..)?.char_indices().nth(place.column.checked_sub(1)?)?.0;
                Some(text.outline().locate_in_text(path, string, start..start + place.width))
            }
            _ => self.traced().map(|holder| in_literal_block(&holder.key, place).unwrap_or(holder.key)),
        }
    }
}

impl Text {
    fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| Outline::of(&self.origin))
    }
}

/// The lines of a `|` block follow its key one for one. The file must bear that out.
fn in_literal_block(key: &Place, inner: &Place) -> Option<Place> {
    key.line_text.contains('|').then_some(())?;
    let file = Source::file(key.file.as_ref().as_ref()).whole().ok()?;
    let written = file.text.lines().nth(key.line + inner.line - 1)?;
    let indent = written.strip_suffix(&inner.line_text).filter(|indent| indent.trim().is_empty())?;
    let (line, column) = (key.line + inner.line, indent.len() + inner.column);
    Some(Place { line, column, width: inner.width, line_text: written.into(), ..key.clone() })
}
