//! Which texts are names. A comparison with one needs no provision for wildcards, operators or JSON.

use std::cell::RefCell;

use rustc_hash::FxHashSet;

use crate::cel::{Expr, Form};
use crate::migrate::scope::Scope;
use crate::migrate::term::Sort;
use crate::schema::Schema;
use crate::value::Str;

/// Fields that hold a name, a reference to an image or one of a few fixed words, wherever they stand.
const NAME_FIELDS: &str = "operation kind apiVersion namespace Name Namespace username serviceAccountName nodeName \
    priorityClassName runtimeClassName storageClassName ingressClassName schedulerName secretName claimName uid type \
    protocol effect operator image imagePullPolicy restartPolicy registry tag digest subResource cpu memory";
/// Maps whose values are names or quantities.
const NAME_MAPS: [&str; 5] = ["labels", "matchLabels", "nodeSelector", "requests", "limits"];

/// Whether `expr` is such a text, or a list of them.
pub(super) fn is_name(expr: &Expr, scope: &Scope<'_>) -> bool {
    holds_names(expr, scope, &RefCell::default())
}

/// One part that is no name decides the whole, so a variable that was `seen` needs no second look.
fn holds_names(expr: &Expr, scope: &Scope<'_>, seen: &RefCell<FxHashSet<Str>>) -> bool {
    let all = |parts: &[Expr]| parts.iter().all(|part| holds_names(part, scope, seen));
    match expr.form() {
        Form::Literal(value) => !value.text().contains(['*', '?', '|', '&', '!', '<', '>', '[']),
        Form::Field(parent, key, _) if *parent == Expr::name("variables") => {
            let is_new = seen.borrow_mut().insert(key.clone());
            !is_new || scope.declared(key).is_some_and(|definition| holds_names(&definition, scope, seen))
        }
        // The names in a role or a binding may be any text.
        Form::Field(parent, key, _) if key == "name" => match &scope.subject {
            Sort::Schema(schema) => has_plain_names(schema),
            Sort::OneOf(schemas) if schemas.iter().all(has_plain_names) => true,
            _ => last_key(parent) == "metadata" || *parent == Expr::name("request"),
        },
        Form::Field(parent, key, _) => {
            NAME_FIELDS.split(' ').any(|own| own == key)
                || NAME_MAPS.contains(&last_key(parent))
                || last_key(parent) == "capabilities"
        }
        Form::Index(parent, ..) => NAME_MAPS.contains(&last_key(parent)) || holds_names(parent, scope, seen),
        // The keys of labels or annotations.
        Form::Call(Some(map), "map", arguments) if arguments.first() == arguments.last() => {
            last_key(map) == "annotations" || NAME_MAPS.contains(&last_key(map))
        }
        Form::Call(_, "map" | "optMap" | "optFlatMap" | "transformList" | "transformMapEntry", arguments) => {
            arguments.last().is_some_and(|body| holds_names(body, scope, seen))
        }
        Form::Call(Some(receiver), "filter" | "find" | "split" | "substring" | "flatten", _) => {
            holds_names(receiver, scope, seen)
        }
        Form::Call(_, "size" | "registry" | "repository" | "tag" | "digest" | "identifier", _) => true,
        Form::Call(
            receiver,
            "orValue"
            | "or"
            | "value"
            | "string"
            | "dyn"
            | "distinct"
            | "sort"
            | "lowerAscii"
            | "upperAscii"
            | "trim"
            | "first"
            | "last"
            | "replace"
            | "unwrapOpt"
            | "optional.of"
            | "optional.none"
            | "optional.ofNonZeroValue",
            arguments,
        ) => all(receiver.as_slice()) && all(arguments),
        Form::Infix("+", parts) => all(parts),
        Form::Conditional([_, branches @ ..]) => all(branches),
        Form::Collection(_, items) => items.iter().all(|item| holds_names(&item.value, scope, seen)),
        _ => false,
    }
}

/// Whether `expr` is a field that names something, and so is not meant as a duration or a quantity.
pub(in crate::migrate) fn is_name_field(expr: &Expr) -> bool {
    let key = last_key(expr);
    matches!(key, "name" | "namespace") || key.ends_with("Name")
}

fn has_plain_names(kind: &Schema<'_>) -> bool {
    kind.struct_name().is_some_and(|name| !name.contains("Role"))
}

fn last_key(expr: &Expr) -> &str {
    match expr.form() {
        Form::Field(_, key, _) => key,
        Form::Call(Some(receiver), "orValue" | "value", _) => last_key(receiver),
        _ => "",
    }
}
