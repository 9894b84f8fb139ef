//! Kyverno's `random`: text that a regular expression matches.

use super::{Arguments, Function, Returned, STRING, Type};
use crate::go::random_text;
use crate::jmespath::Error;

pub(super) const FUNCTIONS: &[Function] = &[Function::new(
    "random",
    &[STRING],
    Type::String,
    random,
    "makes up text that matches a POSIX regular expression, such as `[a-z0-9]{8}`; not fit for secrets",
)];

fn random(arguments: &Arguments<'_>) -> Returned {
    let pattern = arguments.text(0);
    if pattern.is_empty() {
        return Err(Error::failed("no pattern provided"));
    }
    random_text::matching(pattern).map(Into::into).map_err(Error::Failed)
}
