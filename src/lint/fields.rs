//! Judges each field that a rule reads or writes: that it exists, and that init containers are not forgotten.

use super::text::any_text;
use crate::policy::model::{Faults, Mark};
use crate::schema::Schema;
use crate::schema::typed::Typed;
use crate::source::Help;
use crate::source::spelling::nearest;
use crate::value::Value;

/// The fields by which an init container can do the same harm as any other. It has no probes, and serves nothing.
const SHARED_WITH_INIT: [&str; 8] =
    ["image", "imagePullPolicy", "securityContext", "resources", "env", "envFrom", "volumeMounts", "hostPort"];

/// The variables of a request for an object of this type.
pub(super) fn request(object: &Typed) -> Typed {
    Typed::unknown().with_member("object", object.clone()).with_member("oldObject", object.clone())
}

pub(super) fn check_exists(owner: &Typed, name: &str, mark: Mark<'_>, faults: &mut Faults) {
    if !owner.lacks(name) {
        return;
    }
    let (what, help) = match owner.structs().next().map(Schema::struct_name) {
        Some(Some(type_name)) => (format!("`{type_name}`"), help(owner, name)),
        Some(None) => ("this part of the custom resource".to_owned(), help(owner, name)),
        None if owner.is_list() => ("a list".to_owned(), "take the field from each item of the list".into()),
        None => ("a plain value".to_owned(), "end the path before it".into()),
    };
    faults.warn(mark, "unknown-path", format!("`{name}` is no field of {what}"), help);
}

fn help(owner: &Typed, name: &str) -> Help {
    let known: Vec<_> = owner.structs().flat_map(Schema::field_names).collect();
    if let Some(near) = nearest(name, &known) {
        return Help::did_you_mean(name, near);
    }
    let mut level: Vec<_> = owner.structs().map(|schema| (String::new(), schema)).collect();
    // A CronJob's Pod is four levels down.
    for _ in 0..4 {
        let below = level.iter().flat_map(|(path, schema)| {
            let fields = schema.field_names().filter(|field| *field != "status");
            fields.filter_map(move |field| Some((format!("{path}{field}."), schema.field(field)?)))
        });
        level = below.collect();
        if let Some((path, _)) = level.iter().find(|(_, schema)| schema.field_names().any(|field| field == name)) {
            return format!("did you mean `{path}{name}`?").into();
        }
    }
    "check the path against the matched kind, as with `kubectl explain`".into()
}

/// Whether any part of the policy minds init containers, by name or through `images`.
pub(super) fn names_init_containers(spec: &Value) -> bool {
    any_text(spec, "", None, &|key, text| {
        key.contains("initContainers") || (key != "message" && text.contains("initContainers"))
    })
}

/// Warns if this read judges a container. `is_due` is then cleared, as one warning serves a whole rule.
pub(super) fn check_containers(owner: &Typed, name: &str, mark: Mark<'_>, is_due: &mut bool, faults: &mut Faults) {
    let is_container = |schema: Schema| matches!(schema.struct_name(), Some("Container" | "ContainerPort"));
    if *is_due && SHARED_WITH_INIT.contains(&name) && owner.structs().any(is_container) {
        *is_due = false;
        let message = format!("`{name}` is checked in `containers`, but not in `initContainers`");
        faults.warn(mark, "missed-init-containers", message, "apply the same check to `initContainers`");
    }
}
