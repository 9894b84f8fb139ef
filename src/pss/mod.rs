//! The Pod Security Standards, as `validate.podSecurity` applies them.

mod checks;
mod exclusion;
mod field_types;
mod finding;
mod pod;
mod standard;
#[cfg(test)]
mod tests;
mod violations;

pub(crate) use exclusion::Exclusion;
pub(crate) use violations::Violations;

use crate::value::{Path, Value};
use pod::{Layout, Pod};
use standard::Standard;

/// Why a `podSecurity` map or an exclusion is refused: the path within it, and the cause.
type Refusal = (Path, String);

/// A compiled `validate.podSecurity`.
#[derive(Debug)]
pub(crate) struct PodSecurity {
    standard: Standard,
    exclusions: Vec<Exclusion>,
}

impl PodSecurity {
    /// Compiles the `podSecurity` map, refusing what a cluster refuses.
    pub(crate) fn compile(rule: &Value) -> Result<Self, Refusal> {
        expect_fields(rule, &["level", "version", "exclude"])?;
        let standard = Standard::parse(optional_text(rule, "level")?, optional_text(rule, "version")?)?;
        let compile_entry = |(index, entry)| {
            let compiled = Exclusion::compile(entry).and_then(|exclusion| exclusion.allowed_at(&standard));
            compiled.map_err(|(path, cause)| (Path::of_keys(&["exclude"]).child(index).join(&path), cause))
        };
        let entries = optional_list(rule, "exclude")?.iter().enumerate();
        let exclusions = entries.map(compile_entry).collect::<Result<_, Refusal>>()?;
        Ok(Self { standard, exclusions })
    }

    /// Checks a Pod or a Pod controller. `Err` is the message of an `error` result.
    pub(crate) fn check(&self, object: &Value) -> Result<Violations, String> {
        let unreadable = |cause: &str| format!("Error while getting new resource: {cause}");
        let layout = Layout::of(object).ok_or_else(|| unreadable("could not find correct resource type"))?;
        field_types::check(object, layout.go_type).map_err(|cause| unreadable(&cause))?;
        let mut violations = Violations::find(&self.standard, layout, &Pod::of(object, layout));
        violations.waive(&self.exclusions, object);
        Ok(violations)
    }
}

fn refuse<T>(key: &str, cause: impl Into<String>) -> Result<T, Refusal> {
    Err((Path::of_keys(&[key]), cause.into()))
}

fn expect_fields(value: &Value, known: &[&str]) -> Result<(), Refusal> {
    let map = value.as_map().ok_or_else(|| (Path::root(), format!("expected a map, found {}", value.type_name())))?;
    match map.keys().find(|key| !known.contains(&key.as_str())) {
        Some(key) => refuse(key, format!("unknown field `{key}`; expected one of `{}`", known.join("`, `"))),
        None => Ok(()),
    }
}

fn optional_text<'a>(map: &'a Value, key: &str) -> Result<&'a str, Refusal> {
    match map.field(key) {
        value @ (Value::Null | Value::String(_)) => Ok(value.text()),
        other => refuse(key, format!("`{key}` must be a string, found {}", other.type_name())),
    }
}

fn optional_list<'a>(map: &'a Value, key: &str) -> Result<&'a [Value], Refusal> {
    match map.field(key) {
        value @ (Value::Null | Value::List(_)) => Ok(value.items()),
        other => refuse(key, format!("`{key}` must be a list, found {}", other.type_name())),
    }
}
