//! Kyverno's functions on regular expressions, wildcards and version ranges.

use std::borrow::Cow;

use semver::Version;

use super::{Arguments, Returned, functions};
use crate::go::regex::{self, GoRegex};
use crate::go::version_range::{VersionRange, parse_version};
use crate::jmespath::Error;
use crate::jmespath::ast::Node;
use crate::kube::wildcard;

functions! {
    pattern_match(String, String | Number) -> Bool => |it| Ok(wildcard::matches(it.text(0), &it.scalar_text(1)).into()),
        "tests text against a wildcard pattern, where `*` is any run of characters and `?` is one";
    regex_match(Regex, String | Number) -> Bool =>
        |it| Ok(regex(it).map_err(Error::Failed)?.is_match(&it.scalar_text(1)).into()),
        "tests whether a Go regular expression matches anywhere in the text";
    regex_replace_all(Regex, String | Number, String | Number) -> String => |it| replace(it, GoRegex::replace_all),
        "replaces each match in the text; `$1` and `${name}` in the replacement stand for groups";
    regex_replace_all_literal(Regex, String | Number, String | Number) -> String =>
        |it| replace(it, GoRegex::replace_all_literal),
        "replaces each match in the text, taking the replacement as it stands";
    semver_compare(String, String) -> Bool => semver_compare,
        "tests whether a version is in a range such as `>=1.2.0 <2.0.0 || 3.x`";
}

/// The first argument, compiled. A constant one is kept with its call.
fn regex<'a>(arguments: &Arguments<'a>) -> Result<Cow<'a, GoRegex>, String> {
    let compile = || regex::cached(arguments.text(0));
    match arguments.call.arguments.first() {
        Some(Node::Literal(_)) => {
            arguments.call.regex.get_or_init(compile).as_ref().map(Cow::Borrowed).map_err(Clone::clone)
        }
        _ => compile().map(Cow::Owned),
    }
}

fn replace(arguments: &Arguments<'_>, replace: fn(&GoRegex, &str, &str) -> String) -> Returned {
    let regex = regex(arguments).map_err(|cause| arguments.error(cause))?;
    let (text, replacement) = (arguments.scalar_text(1), arguments.scalar_text(2));
    arguments.reserve(&text, replacement.matches('$').count())?;
    // Counting the matches costs a second search, so only a large product pays for it.
    if replacement.len().saturating_mul(text.len()) > 1 << 20 {
        arguments.reserve(&replacement, regex.find_all(&text).len())?;
    }
    Ok(replace(&regex, &text, &replacement).into())
}

fn semver_compare(arguments: &Arguments<'_>) -> Returned {
    let range = VersionRange::parse(arguments.text(1)).map_err(Error::Failed)?;
    // Upstream quirk: a version that does not parse, such as `v1.2.3`, is 0.0.0.
    Ok(range.contains(&parse_version(arguments.text(0)).unwrap_or(Version::new(0, 0, 0))).into())
}
