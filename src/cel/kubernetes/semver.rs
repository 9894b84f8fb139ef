//! Kubernetes' semantic version library.

use std::cmp::Ordering;

use semver::Version;

use crate::cel::function::{Call, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::go::version_range::parse_version;
use crate::value::Value;

functions! {
    in Kubernetes;
    "semver(string, bool?) -> Semver" => |args, call| parse(args, call).map(Val::opaque),
        "reads a version; `true` allows a `v`, leading zeros and missing numbers";
    "isSemver(string, bool?) -> bool" => is_semver, "tests whether `semver` would succeed";
    "<Semver>.isGreaterThan(Semver) -> bool" => |args, _| Ok(compare(args)?.is_gt().into()),
        "tests whether it is later";
    "<Semver>.isLessThan(Semver) -> bool" => |args, _| Ok(compare(args)?.is_lt().into()), "tests whether it is earlier";
    "<Semver>.compareTo(Semver) -> int" => |args, _| Ok(Val::Int(compare(args)? as i64)),
        "gives -1, 0 or 1 as it is earlier than, equal to or later than the other";
    "<Semver>.major() -> int" => |args, _| Ok(receiver(args)?.major.cast_signed().into()), "gives the first number";
    "<Semver>.minor() -> int" => |args, _| Ok(receiver(args)?.minor.cast_signed().into()), "gives the second number";
    "<Semver>.patch() -> int" => |args, _| Ok(receiver(args)?.patch.cast_signed().into()), "gives the third number";
}

impl Opaque for Version {
    fn type_name(&self) -> &'static str {
        "kubernetes.Semver"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast() == Some(self)
    }

    fn to_value(&self) -> Value {
        Value::String(self.to_string().into())
    }
}

fn receiver(args: &[Val]) -> Result<&Version, Error> {
    super::argument(args, 0)
}

fn compare(args: &[Val]) -> Result<Ordering, Error> {
    Ok(receiver(args)?.cmp(super::argument(args, 1)?))
}

fn is_semver(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    match parse(args, call) {
        Err(Error::Failed(_)) => Ok(false.into()),
        outcome => outcome.map(|_| true.into()),
    }
}

fn parse(args: &[Val], call: &Call<'_>) -> Result<Version, Error> {
    let text = super::first_text(args, call)?;
    let text = match args {
        [_] | [_, Val::Bool(false)] => text,
        [_, Val::Bool(true)] => &normalize(text)?,
        _ => return Err(Error::NoOverload),
    };
    parse_version(text).ok_or_else(|| Error::failed(fault(text)))
}

/// Drops a `v` and leading zeros, and fills in a missing minor or patch number.
fn normalize(text: &str) -> Result<String, Error> {
    let trim = |part: &str| {
        let rest = part.trim_start_matches('0');
        let needs_zero = part.len() > 1 && !rest.starts_with(|letter: char| letter.is_ascii_digit());
        if part.len() <= 1 { part.to_owned() } else { format!("{}{rest}", if needs_zero { "0" } else { "" }) }
    };
    let mut parts: Vec<_> = text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(trim).collect();
    if parts.len() < 3 && parts.last().is_some_and(|last| last.contains(['+', '-'])) {
        return Err(Error::failed("short version cannot contain PreRelease/Build meta data"));
    }
    parts.resize(3, "0".into());
    Ok(parts.join("."))
}

/// Upstream's words for why `text` is no version.
fn fault(text: &str) -> String {
    if text.is_empty() {
        return "Version string empty".into();
    }
    let [major, minor, rest] = *text.splitn(3, '.').collect::<Vec<_>>() else {
        return "No Major.Minor.Patch elements found".into();
    };
    let (patch, suffix) = rest.split_at(rest.find(['+', '-']).unwrap_or(rest.len()));
    for (name, title, digits) in [("major", "Major", major), ("minor", "Minor", minor), ("patch", "Patch", patch)] {
        if !digits.bytes().all(|byte| byte.is_ascii_digit()) {
            return format!("Invalid character(s) found in {name} number {digits:?}");
        } else if digits.len() > 1 && digits.starts_with('0') {
            return format!("{title} number must not contain leading zeroes {digits:?}");
        } else if digits.parse::<u64>().is_err() {
            let cause = if digits.is_empty() { "invalid syntax" } else { "value out of range" };
            return format!("strconv.ParseUint: parsing {digits:?}: {cause}");
        }
    }
    format!("Invalid prerelease or build meta data {suffix:?}")
}
