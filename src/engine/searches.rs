//! Remembers what a query has made of a long listing, which every trigger would otherwise go through again.

use super::trigger::Trigger;
use crate::cluster::{Recent, SHORT_LISTING};
use crate::jmespath::{Error, Expression};
use crate::value::Value;

/// By the address of the items and the query's text: the input, which keeps that address taken, and the result.
pub(super) type Searches = Recent<(usize, String), (Value, Value)>;

impl Trigger<'_> {
    /// Evaluates `query`, which was written as `text`, on the answer to a lookup.
    pub(super) fn search_answer(&self, text: &str, query: &Expression, answer: &Value) -> Result<Value, Error> {
        let items = items_of(answer);
        if items.len() <= SHORT_LISTING {
            return query.search(answer, self);
        }
        self.remembered((items.as_ptr().addr(), text.to_owned()), answer, &|| query.search(answer, self))
    }

    /// What `search` makes of `answer`. A result that depends on `random` is not kept.
    pub(super) fn remembered(
        &self,
        key: (usize, String),
        answer: &Value,
        search: &dyn Fn() -> Result<Value, Error>,
    ) -> Result<Value, Error> {
        let searches = &self.listed.searches;
        if let Some((_, found)) = searches.find(&key).filter(|(input, _)| input == answer) {
            return Ok(found);
        }
        let had_drawn = self.has_drawn.replace(false);
        let found = search();
        let is_random = self.has_drawn.get();
        self.has_drawn.set(had_drawn || is_random);
        if let (Ok(found), false) = (&found, is_random) {
            let bytes = size_of_val(items_of(answer)) + size_of_val(found.items()) + found.text().len() + key.1.len();
            searches.keep(key, (answer.clone(), found.clone()), bytes);
        }
        found
    }
}

fn items_of(answer: &Value) -> &[Value] {
    answer.as_list().unwrap_or_else(|| answer.field("items").items())
}
