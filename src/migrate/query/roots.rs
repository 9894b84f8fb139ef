//! The variables that every rule has.

use super::{images, string, to_dyn};
use crate::cel::{Expr, Form};
use crate::kube::kinds;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::schema::{Schema, Shape};

pub(super) fn named(name: &str, is_in_braces: bool, scope: &Scope<'_>) -> Converted<Term> {
    let account = |part: &str| {
        let user = Expr::name("request").field("userInfo").optional_field("username");
        let user = user.method("orValue", &[Expr::text("")]);
        string(Expr::call("parseServiceAccount", &[user]).field(part))
    };
    Ok(match name {
        _ if let Some(term) = scope.named(name) => term.clone(),
        "request" => request(is_in_braces, scope),
        "serviceAccountName" => account("Name"),
        "serviceAccountNamespace" => account("Namespace"),
        "images" => images::all(&new_object(scope), scope)?,
        // As any missing key, which `||` may catch.
        _ => Term::null(),
    })
}

/// `parent.key`
pub(super) fn member(parent: &Term, key: &str, scope: &Scope<'_>) -> Converted<Term> {
    if parent.expr == Expr::name("request") && matches!(key, "roles" | "clusterRoles" | "uid") {
        return Err(Refusal::new(format!("a CEL policy cannot read `request.{key}`")));
    }
    let term = parent.key(key);
    let is_group =
        matches!((&parent.sort, &term.sort), (Sort::Record(_), Sort::Map(entry)) if matches!(**entry, Sort::Image));
    Ok(if is_group { scope.declare(&format!("{}Images", key.trim_end_matches('s')), term) } else { term })
}

/// What objects of every kind have in common.
pub(in crate::migrate) fn any_object() -> Sort {
    let pod = Schema::builtin("v1", "Pod").map_or(Sort::Unknown, Sort::Schema);
    Sort::Fields(["apiVersion", "kind", "metadata"].map(|key| (key.into(), pod.field(key).0)).into())
}

fn subject(scope: &Scope<'_>) -> Sort {
    if matches!(scope.subject, Sort::Unknown) { any_object() } else { scope.subject.clone() }
}

/// Whether the request has `object` or `oldObject`. One that it lacks is empty in the new kinds, and not null.
pub(in crate::migrate) fn is_sent(object: &Expr) -> Expr {
    Expr::call("has", &[object.field("kind")])
}

fn if_sent(name: &str, scope: &Scope<'_>) -> Term {
    let object = Expr::name(name);
    Term::certain(object.clone(), subject(scope)).when(&is_sent(&object))
}

fn new_object(scope: &Scope<'_>) -> Term {
    if scope.sees_deletes { if_sent("object", scope) } else { Term { sort: subject(scope), ..scope.object() } }
}

fn request(is_in_braces: bool, scope: &Scope<'_>) -> Term {
    let request = Expr::name("request");
    let text = Sort::Scalar(Shape::String);
    let optional = |parent: &Expr, key: &str, sort: &Sort| Term {
        expr: parent.optional_field(key),
        is_optional: true,
        sort: sort.clone(),
    };
    let record = |key: &str, last: &'static str| {
        let own = request.field(key);
        Term::record(to_dyn(&own), &["group", "version", last].map(|part| (part, string(own.field(part)))))
    };
    let object = if scope.sees_deletes && is_in_braces {
        let choice = [new_object(scope).is_present(), Expr::name("object"), Expr::name("oldObject")];
        Term::certain(Form::Conditional(choice).into(), subject(scope))
    } else {
        new_object(scope)
    };
    let is_namespaced = scope.kind().and_then(kinds::named).is_some_and(|kind| kind.namespaced);
    let namespace = optional(&request, "namespace", &text);
    let user = request.field("userInfo");
    let user_fields = [
        ("username", text.clone()),
        ("uid", text.clone()),
        ("groups", text.list()),
        ("extra", Sort::Map(text.list().into())),
    ];
    let members = [
        ("object", object),
        ("oldObject", if_sent("oldObject", scope)),
        ("operation", string(request.field("operation"))),
        ("namespace", if is_namespaced { namespace.present() } else { string(namespace.or(&Expr::text(""))) }),
        ("name", optional(&request, "name", &text)),
        ("subResource", optional(&request, "subResource", &text)),
        ("requestSubResource", optional(&request, "requestSubResource", &text)),
        ("userInfo", Term::record(to_dyn(&user), &user_fields.map(|(key, sort)| (key, optional(&user, key, &sort))))),
        ("kind", record("kind", "kind")),
        ("requestKind", record("requestKind", "kind")),
        ("resource", record("resource", "resource")),
        ("requestResource", record("requestResource", "resource")),
        ("dryRun", Term::scalar(request.field("dryRun"), Shape::Boolean)),
        ("options", Term::certain(request.field("options"), Sort::Unknown)),
    ];
    Term::record(request, &members)
}
