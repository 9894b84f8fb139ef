//! Completes what loading refuses, which stops at a fault in the structure and may offer no fix.

use crate::cel::{Environment, Program};
use crate::kube::Resource;
use crate::plan::{Exception, cel, classic};
use crate::policy::check::{concerns, merge};
use crate::policy::{self, PolicyInfo};
use crate::source::Diagnostic;
use crate::value::{Map, Value};

/// `problems`, and the faults that lie behind those in the structure.
pub(super) fn complete(object: &Resource, problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
    if policy::schema::check(object).is_none_or(|structure| structure.is_empty()) {
        return problems;
    }
    let info = PolicyInfo::of(object).into();
    let kind = object.value.field("kind").text();
    let behind = match cel::Kind::of(kind) {
        Some(kind) => cel::Rule::compile_all(&info, kind).err(),
        None if kind.ends_with("CleanupPolicy") => classic::Rule::compile_cleanup(&info).err(),
        None if object.value.field("spec").get("policyRefs").is_some() => {
            Exception::compile(&expressions_of(object)).err()
        }
        None => None,
    };
    let mut behind = behind.unwrap_or_default();
    // A misspelt or mistyped field reads as absent, and its absence is no second mistake.
    if concerns(&problems, &["expression", "validations", "variables", "matchConditions"]) {
        let empty = Program::compile("", &Environment { globals: &[], variables: &[], is_strict: true }).err();
        behind.retain(|finding| empty.as_ref().is_none_or(|empty| empty.message != finding.message));
    }
    if concerns(&problems, &["variables", "name"]) {
        behind.retain(|finding| !finding.message.starts_with("unknown variable"));
    }
    merge(problems, behind)
}

/// A CEL exception without the fields that cannot bear on its expressions.
fn expressions_of(exception: &Resource) -> Resource {
    let spec = exception.value.field("spec");
    let kept = ["policyRefs", "matchConditions"].map(|key| (key.into(), spec.field(key).clone()));
    let mut copy = exception.clone();
    copy.value.set(&["spec"], Value::Map(Map::from_entries(kept)));
    copy
}

/// Gives the fix for its kind of fault to a finding that has none of its own.
pub(super) fn ensure_help(finding: &mut Diagnostic) {
    let says = |words: &str| finding.message.contains(words);
    let help = match finding.code {
        "invalid-cel" if says("unknown variable") => "declare it in `variables`, above its first use",
        "invalid-cel" if says("unknown name") => {
            "start from `object`, `request` or `variables`, and put text in quotes"
        }
        "invalid-cel" if says("must give") => "make the expression build a value of that type",
        "invalid-cel" => "correct the expression; `kyverno-rs cel query` tries one out",
        "invalid-yaml" => "check the indentation and the quotes at this place",
        "invalid-encoding" => "save the file as UTF-8",
        "invalid-template" => "write the template as YAML, with each expression between `((` and `))`",
        "missing-field" => "add the field",
        "conflicting-fields" => "keep one of the fields",
        "missing-path" => "check the spelling, and the folder that the command runs in",
        "unreadable-file" => "name a regular file that you may read",
        "unknown-policy" => "set `policyName` to the name of the policy, or lint that policy too",
        "unsupported" => "remove the setting",
        _ => "change the value as the message says",
    };
    finding.help.get_or_insert_with(|| help.to_owned());
}
