//! Fills in the variables of a Kustomization's `postBuild`.

use std::collections::BTreeMap;

use super::envsubst::{self, Variable};
use super::known::{self, Datum, Known};
use crate::run::render::Setting;
use crate::run::render::gitops::{Object, Yield};
use crate::source::Diagnostic;
use crate::value::{Arrange, Path, Str, Value};
use crate::yaml;

const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

#[derive(Default)]
struct Variables {
    /// `None` for one that is encrypted.
    values: BTreeMap<Str, Option<String>>,
    /// A source is not in the repository, so there may be more.
    is_partial: bool,
}

pub(super) fn substitute(owner: &Object, spec: &Setting, known: &Known, found: &mut Yield) -> Result<(), Diagnostic> {
    let post_build = spec.entry("postBuild");
    let objects = std::mem::take(&mut found.objects);
    let variables = Variables::read(owner, &post_build, known, &objects, &mut found.problems)?;
    let is_active = !variables.values.is_empty()
        || variables.is_partial
        || post_build.entry("substituteStrategy").text() == "Always";
    for mut object in objects {
        let switches = ["labels", "annotations"].map(|field| object.value.field("metadata").field(field).field(SWITCH));
        if is_active
            && !switches.iter().any(|switch| switch.text() == "disabled")
            && let Err(problem) = variables.fill(&mut object, &mut found.problems)
        {
            found.problems.push(problem);
        } else {
            found.objects.push(object);
        }
    }
    Ok(())
}

impl Variables {
    /// A source may be among the Kustomization's `own` objects, which an earlier apply has put in the cluster.
    fn read(
        owner: &Object,
        post_build: &Setting,
        known: &Known,
        own: &[Object],
        notices: &mut Vec<Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut variables = Self::default();
        for reference in post_build.entry("substituteFrom").items() {
            let in_own = || own.iter().find(|object| known::is_named(object, owner, &reference));
            if let Some(source) = known.find(owner, &reference).or_else(in_own) {
                for (name, datum) in known::data(source) {
                    variables.set(name, &datum, &reference)?;
                }
            } else if !reference.entry("optional").is_true() || known.promises(owner, &reference) {
                variables.is_partial = true;
                let title = known::title(&reference);
                let message = format!("{title} is not in the repository, so the variables that it sets are unknown");
                notices.push(reference.entry("name").notice("unknown-value", message));
            }
        }
        for (name, setting) in post_build.entry("substitute").entries() {
            variables.set(name, &Datum::Text(setting.clone()), &setting)?;
        }
        Ok(variables)
    }

    fn set(&mut self, name: Str, datum: &Datum, cause: &Setting) -> Result<(), Diagnostic> {
        let is_word = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        if !is_word || !name.starts_with(|letter: char| !letter.is_ascii_digit()) {
            let error = cause.error("invalid-substitution", format!("Flux refuses `{name}` as the name of a variable"));
            return Err(error.with_help("use letters, digits and `_`, and start with no digit"));
        }
        let value = match datum {
            Datum::Text(setting) if setting.value.is_null() => Some(String::new()),
            Datum::Text(setting) => Some(setting.value.to_text().replace('\n', "")),
            Datum::Encrypted => None,
        };
        self.values.insert(name, value);
        Ok(())
    }

    fn look_up(&self, name: &str) -> Variable<'_> {
        match self.values.get(name) {
            Some(Some(value)) => Variable::Set(value),
            Some(None) => Variable::Unknown { is_set: true },
            None if self.is_partial => Variable::Unknown { is_set: false },
            None => Variable::Unset,
        }
    }

    /// Flux works on the text that kustomize writes, which has no needless quotes. So `"${PORT}"` can become a number.
    fn fill(&self, object: &mut Object, notices: &mut Vec<Diagnostic>) -> Result<(), Diagnostic> {
        if find_text(&object.value, &|text| text.contains('$')).is_none() {
            return Ok(());
        }
        let mut text = String::new();
        yaml::emit(&object.value, &mut text);
        let place = |holds: &dyn Fn(&str) -> bool| Setting {
            path: find_text(&object.value, holds).unwrap_or_default(),
            ..object.root()
        };
        let look_up = |name: &str| self.look_up(name);
        let refusal = |cause: Setting, why: String| {
            cause.error("invalid-substitution", format!("cannot fill in the variables of {}: {why}", object.title()))
        };
        let filled = envsubst::substitute(&text, &look_up).map_err(|why| {
            let cause = place(&|text| envsubst::substitute(text, &|name| self.look_up(name)).is_err());
            refusal(cause, why.to_string()).with_help("write `$${` where `${` is meant to stay")
        })?;
        let value = yaml::parse_str(&filled.text)
            .map_err(|fault| refusal(object.root(), format!("the result is not YAML, at its {fault}")))?;
        let mut unset = filled.unset;
        unset.arrange();
        unset.dedup();
        for name in unset {
            let reads = |text: &str| {
                envsubst::substitute(text, &|name| self.look_up(name)).is_ok_and(|found| found.unset.contains(&name))
            };
            let message = format!("`{name}` is not set, so Flux refuses {}, or leaves the value out", object.title());
            let help =
                format!("set it under `postBuild`, give a default as `${{{name}:=value}}`, or write `$${{{name}}}`");
            notices.push(place(&reads).notice("unset-variable", message).with_help(help));
        }
        object.unknowns.extend(filled.unknown);
        object.unknowns.arrange();
        object.unknowns.dedup();
        object.fill_in(value);
        Ok(())
    }
}

/// The path of the first string or key that `holds` what is sought.
fn find_text(node: &Value, holds: &dyn Fn(&str) -> bool) -> Option<Path> {
    let in_entries = node.entries().iter().filter_map(|(key, value)| {
        let rest = if holds(key) { Path::root() } else { find_text(value, holds)? };
        Some(Path::root().child(key).join(&rest))
    });
    let items = node.items().iter().enumerate();
    let in_items = items.filter_map(|(index, item)| Some(Path::root().child(index).join(&find_text(item, holds)?)));
    in_entries.chain(in_items).next().or_else(|| node.as_str().is_some_and(holds).then(Path::root))
}
