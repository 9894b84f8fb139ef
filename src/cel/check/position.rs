//! Tells the type at an offset, also in text that is still being written.

use std::ops::Range;

use super::types::Ty;
use super::{Checker, Inferred, Setting};
use crate::cel::{Environment, Program, syntax};
use crate::schema::Schema;
use crate::schema::typed::Typed;
use crate::value::Arrange;

#[derive(Debug, PartialEq)]
pub(crate) struct Description {
    /// As a signature writes it, with what the schemas know in place of `dyn`.
    pub(crate) name: String,
    /// What may follow it after a dot.
    pub(crate) fields: Vec<String>,
}

pub(super) struct Probe {
    /// Without one, the whole expression is meant.
    offset: Option<usize>,
    /// The shortest part at the offset so far, with its length.
    found: Option<(usize, Inferred)>,
}

impl Checker<'_> {
    pub(super) fn note(&mut self, span: &Range<usize>, value: &Inferred) {
        if let Some(Probe { offset: Some(offset), found }) = &mut self.probe
            && (span.start..=span.end).contains(offset)
            && found.as_ref().is_none_or(|(length, _)| span.len() < *length)
        {
            *found = Some((span.len(), value.clone()));
        }
    }

    pub(super) fn describe(&self, value: &Inferred) -> Description {
        let name_of = |known: &Typed| Ty::Plain(known.structs().find_map(Schema::struct_name).unwrap_or("object"));
        let ty = self.inference.settled(&value.ty).refined(&value.known, &name_of);
        let own = self.inference.settled(&value.ty);
        let declared = self.setting.dialect.fields(own.content().unwrap_or(&own).split().0).into_iter().flatten();
        let mut fields = Vec::from_iter(declared.map(|(name, _)| name.to_owned()));
        fields.extend(value.known.structs().flat_map(Schema::field_names).map(str::to_owned));
        fields.arrange();
        fields.dedup();
        Description { name: ty.to_string(), fields }
    }
}

/// The type of the smallest part of `text` at a byte offset, or of all of it. If the text does not compile, what
/// counts is the last value that is complete before the offset.
pub(crate) fn type_at(
    text: &str,
    offset: Option<usize>,
    environment: &Environment<'_>,
    setting: &Setting<'_>,
) -> Option<Description> {
    let read = |text: &str| Program::read(&text.into(), environment).ok().map(|(program, _)| program);
    let (program, offset) = read(text).map(|program| (program, offset)).or_else(|| {
        let before = text.get(..text.floor_char_boundary(offset.unwrap_or(text.len())))?;
        syntax::completions(before).find_map(|(whole, end)| Some((read(&whole)?, Some(end))))
    })?;
    let mut checker = Checker { probe: Some(Probe { offset, found: None }), ..Checker::new(&program, setting) };
    let whole = checker.node(&program.root);
    let Probe { offset, found } = checker.probe.take()?;
    Some(checker.describe(&if offset.is_some() { found?.1 } else { whole }))
}
