//! The `images` variable. CEL's own image library splits a reference differently, so regular expressions do it.

use super::{choose, map_of, size, string};
use crate::cel::{Brackets, Expr, Form, Item};
use crate::kube::pod_spec_keys;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};
use crate::schema::Shape;

const REGISTRY: &str = "^([^/]*[.:A-Z][^/]*|localhost)/";
const PATH: &str = "^(?:(?:[^/]*[.:A-Z][^/]*|localhost)/)?([^:@]+)";
const NAME: &str = "([^/:@]+)(?::[^/@]*)?(?:@.*)?$";
const TAG: &str = "^[^@]*:([^/:@]+)(?:@|$)";
const DIGEST: &str = "@(.+)$";

pub(super) fn all(object: &Term, scope: &Scope<'_>) -> Converted<Term> {
    let kind =
        scope.kind().ok_or_else(|| Refusal::new("`images` is read in a rule that matches no single built-in kind"))?;
    let Some(keys) = pod_spec_keys(kind) else { return Ok(Term::null()) };
    let spec = keys.iter().fold(object.clone(), |parent, key| parent.key(key));
    let groups = ["containers", "ephemeralContainers", "initContainers"].map(|group| {
        let list = spec.key(group);
        let (container, inner) = scope.local("container", Sort::Unknown);
        let (key, value) = (Some(container.expr.field("name")), container.expr.field("image"));
        let entry = Form::Collection(Brackets::Map, vec![Item { key, value, is_optional: false }]).into();
        let has_image = container.key("image").or(&Expr::text("")).infix("!=", &Expr::text(""));
        let (items, index, other) =
            (list.present().expr, inner.local("i", Sort::Unknown), inner.local("other", Sort::Unknown));
        // Kyverno judges a Pod before the API server refuses a repeated name, and the last one counts.
        let names = items.each("map", &other.0.expr, &other.0.expr.field("name"));
        let is_last = names.method("lastIndexOf", &[container.expr.field("name")]).infix("==", &index.0.expr);
        let arguments = [index.0.expr, container.expr, Expr::all(&[has_image, is_last]), entry];
        let images = Term::certain(items.method("transformMapEntry", &arguments), Sort::Map(Sort::Image.into()));
        let is_filled = if group == "containers" { true.into() } else { size(&items).infix(">", &0.into()) };
        (group, images.when(&Expr::all(&[list.is_present(), is_filled])))
    });
    let whole = map_of(&groups.clone().map(|(group, images)| (Term::constant(&group.into()), images)));
    Ok(Term::record(whole.expr, &groups))
}

/// The field `key` of the image whose reference is `text`.
pub(in crate::migrate) fn part(text: &Expr, key: &str) -> Term {
    let found = |pattern: &str| Term {
        expr: Expr::call("regex.extract", &[text.clone(), Expr::text(pattern)]),
        is_optional: true,
        sort: Sort::Scalar(Shape::String),
    };
    let has_digest = text.method("contains", &[Expr::text("@")]);
    let joined = |mark: &str, last: Expr| {
        let parts = vec![part(text, "registry").expr, Expr::text("/"), part(text, "path").expr, Expr::text(mark), last];
        string(Form::Infix("+", parts).into())
    };
    let tag = || found(TAG).or(&has_digest.choose(&Expr::text(""), &Expr::text("latest")));
    match key {
        "registry" => string(found(REGISTRY).or(&Expr::text("docker.io"))),
        "path" => found(PATH).present(),
        "name" => found(NAME).present(),
        "digest" => found(DIGEST),
        "tag" => {
            string(found(TAG).or(&Expr::text("latest"))).when(&Expr::any(&[has_digest.not(), found(TAG).is_present()]))
        }
        "referenceWithTag" => joined(":", tag()),
        "reference" => {
            let with_tag = joined(":", found(TAG).or(&Expr::text("latest")));
            choose(&has_digest, &joined("@", found(DIGEST).present().expr), &with_tag)
        }
        // Still an image, which is refused wherever it would be read.
        "jsonPointer" => Term::certain(text.clone(), Sort::Image),
        _ => Term::null(),
    }
}
