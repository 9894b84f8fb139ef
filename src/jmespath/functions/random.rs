//! Kyverno's `random`: text that a regular expression matches.

use super::{Arguments, Returned, functions};
use crate::go::random_text;
use crate::jmespath::Error;

functions! {
    random(String) -> String => random,
        "makes up text that matches a POSIX regular expression, such as `[a-z0-9]{8}`; not fit for secrets";
}

fn random(arguments: &Arguments<'_>) -> Returned {
    let pattern = arguments.text(0);
    if pattern.is_empty() {
        return Err(Error::failed("no pattern provided"));
    }
    random_text::matching(pattern, arguments.evaluator.root.seed()).map(Into::into).map_err(Error::failed)
}
