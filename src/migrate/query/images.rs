//! The `images` variable. CEL's own image library splits a reference differently, so the functions on text do it.

use super::{choose, map_of, size, string};
use crate::cel::{Brackets, Expr, Form, Item};
use crate::kube::pod_spec_keys;
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};

const HAS_REGISTRY: &str = "^([^/]*[.:A-Z][^/]*|localhost)/";
const HAS_TAG: &str = "^[^@]*:[^/:@]+(@|$)";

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
    let with = |text: &Expr, method, argument| text.method(method, &[Expr::text(argument)]);
    let item = |list: Expr, index: i64| Expr::from(Form::Index(list, index.into(), false));
    let (has_registry, has_tag) = (with(text, "matches", HAS_REGISTRY), with(text, "matches", HAS_TAG));
    let has_digest = with(text, "contains", "@");
    let [tagged, digest] = [0, 1].map(|index| item(with(text, "split", "@"), index));
    let tag_or = |fallback: &Expr| has_tag.choose(&with(&tagged, "find", "[^:]+$"), fallback);
    let latest = Expr::text("latest");
    let joined = |mark: &str, last: Expr| {
        let parts = vec![part(text, "registry").expr, Expr::text("/"), part(text, "path").expr, Expr::text(mark), last];
        string(Form::Infix("+", parts).into())
    };
    match key {
        "registry" => string(has_registry.choose(&item(with(text, "split", "/"), 0), &Expr::text("docker.io"))),
        "path" => {
            let rest = item(text.method("split", &[Expr::text("/"), 2.into()]), 1);
            string(with(&has_registry.choose(&rest, text), "find", "^[^:@]+"))
        }
        "name" => string(item(with(&with(&tagged, "find", "[^/]+$"), "split", ":"), 0)),
        "digest" => string(digest).when(&has_digest),
        "tag" => string(tag_or(&latest)).when(&Expr::any(&[has_digest.not(), has_tag.clone()])),
        "referenceWithTag" => joined(":", tag_or(&has_digest.choose(&Expr::text(""), &latest))),
        "reference" => choose(&has_digest, &joined("@", digest), &joined(":", tag_or(&latest))),
        // Still an image, which is refused wherever it would be read.
        "jsonPointer" => Term::certain(text.clone(), Sort::Image),
        _ => Term::null(),
    }
}
