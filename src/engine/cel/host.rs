//! Answers what CEL's libraries ask, from the fake cluster and the prepared answers.

use super::Frame;
use crate::cel::{Host, Val};
use crate::engine::request::Request;

impl Host for Frame<'_> {
    fn now(&self) -> jiff::Timestamp {
        self.request.trigger.settings.now
    }
}

pub(super) fn authorizer(_request: &Request<'_>) -> Val {
    Val::Null
}
