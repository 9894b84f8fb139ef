//! Which images a rule is about: where they stand in the object, and the patterns that choose among them.
//!
//! A classic pattern sees an image with its registry, and its digest or else its tag. A glob sees it as written.

use super::numbered;
use crate::cel::{Brackets, Expr, Form, Item};
use crate::kube::pod_spec_keys;
use crate::kube::wildcard::has_wildcard;
use crate::migrate::draft::Part;
use crate::migrate::operand::wildcard;
use crate::migrate::pod_security::CONTAINER_LISTS;
use crate::migrate::query::{Holes, Start};
use crate::migrate::scope::Scope;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal, query};
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{ImageExtractor, ImageVerification, Rule, Sited};
use crate::schema::Shape;
use crate::value::Str;

const HAS_REGISTRY: &str = "^([^/]*[.:A-Z][^/]*|localhost)/";
const HAS_TAG: &str = ":[^/]*$";

fn patterns(entry: &ImageVerification) -> Vec<Str> {
    entry.references.to_strs().into_iter().chain(entry.image.is_set().then(|| entry.image.to_str())).collect()
}

pub(super) fn are_alike(one: &ImageVerification, other: &ImageVerification) -> bool {
    patterns(one) == patterns(other) && one.skipped_references.written() == other.skipped_references.written()
}

/// The entries of `matchImageReferences`.
pub(super) fn matched(entry: &ImageVerification, skips: bool) -> Vec<Part> {
    let (image, expression) = (Expr::name("ref"), |test| Part::Map(vec![("expression", Part::Cel(test))]));
    if skips && entry.skipped_references.is_set() {
        return vec![expression(covers(entry, &image, true, true))];
    }
    let one = |pattern: Str| match is_prefix(&pattern) && has_own_registry(&pattern) || pattern == "*" {
        true if !pattern.contains(['[', '{', '\\']) => Part::Map(vec![("glob", Part::Data(pattern.into()))]),
        _ => expression(is_like(&image, pattern)),
    };
    patterns(entry).into_iter().map(one).collect()
}

/// Whether `image` is among the entry's references, if `chooses`, and not among those that it `skips`.
pub(super) fn covers(entry: &ImageVerification, image: &Expr, chooses: bool, skips: bool) -> Expr {
    let any = |patterns: Vec<Str>| Expr::any(&patterns.into_iter().map(|own| is_like(image, own)).collect::<Vec<_>>());
    let is_skipped = Expr::all(&[skips.into(), any(entry.skipped_references.to_strs())]);
    Expr::all(&[Expr::any(&[(!chooses).into(), any(patterns(entry))]), is_skipped.not()])
}

/// Whether it ends in its only wildcard, before any tag or digest.
fn is_prefix(pattern: &str) -> bool {
    let path = |start: &str| start.split_once('/').is_some_and(|(_, path)| !path.contains([':', '@']));
    pattern.strip_suffix('*').is_some_and(|start| !has_wildcard(start) && path(start))
}

/// Whether it starts with a registry that an image cannot leave out.
fn has_own_registry(pattern: &str) -> bool {
    let host = pattern.split_once('/').map_or("", |(host, _)| host);
    !has_wildcard(host) && !host.ends_with("docker.io") && (host.contains(['.', ':']) || host == "localhost")
}

fn is_like(image: &Expr, pattern: Str) -> Expr {
    let test = |text: &Expr, regex| text.method("matches", &[Expr::text(regex)]);
    let join =
        |parts: &[Expr]| parts.iter().cloned().reduce(|left, right| left.infix("+", &right)).unwrap_or(Expr::text(""));
    let registry = test(image, HAS_REGISTRY).choose(&Expr::text(""), &Expr::text("docker.io/"));
    let parsed = |part| Expr::call("image", std::slice::from_ref(image)).method(part, &[]);
    let separator = parsed("containsDigest").choose(&Expr::text("@"), &Expr::text(":"));
    let text = match (is_prefix(&pattern), has_own_registry(&pattern)) {
        (true, true) => image.clone(),
        (true, false) => join(&[registry, image.clone()]),
        (false, true) => {
            join(&[parsed("registry"), Expr::text("/"), parsed("repository"), separator, parsed("identifier")])
        }
        // `image()` would spell Docker Hub and its library in another way.
        (false, false) => {
            let named: Expr = Form::Index(image.method("split", &[Expr::text("@")]), 0.into(), false).into();
            let untagged = named.method("substring", &[0.into(), named.method("lastIndexOf", &[Expr::text(":")])]);
            join(&[registry, test(&named, HAS_TAG).choose(&untagged, &named), separator, parsed("identifier")])
        }
    };
    wildcard(&pattern, &text)
}

/// The entries of `images`, and what gives the list of all images, which is declared only if it is needed.
pub(super) fn images<'a>(
    rule: &Rule,
    adds_digest: bool,
    scope: &'a Scope<'a>,
) -> Converted<(Vec<Part>, impl Fn() -> Expr + 'a)> {
    let mut kinds = Vec::new();
    for selector in rule.matched.filters().flat_map(|filter| filter.resources.kinds.texts()).map(KindSelector::parse) {
        kinds.extend((!kinds.contains(&selector.kind)).then_some(selector.kind));
    }
    let has_pods = |kind: &Str| pod_spec_keys(kind).is_some() && kind != "ReplicationController";
    let own = |kind: &Str| rule.image_extractors.named(kind).filter(|list| list.is_set());
    let (mut parts, mut names) = (Vec::new(), Vec::new());
    // An autogen copy has no `match` of its own.
    let is_copy = !rule.matched.is_given() && !rule.image_extractors.is_set();
    if is_copy || !kinds.is_empty() && kinds.iter().all(|kind| has_pods(kind) && own(kind).is_none()) {
        names = CONTAINER_LISTS.map(str::to_owned).into();
        let is_cron_job = matches!(&scope.subject, Sort::Schema(schema) if schema.struct_name() == Some("CronJob"));
        parts.extend(CONTAINER_LISTS.into_iter().filter(|_| is_copy && !is_cron_job).map(of_template));
    } else if kinds.is_empty() || kinds.iter().any(|kind| has_pods(kind) || own(kind).is_none()) {
        let reason = "the rule must match only Pods and their controllers, or only other kinds with `imageExtractors`";
        return Err(Refusal::new(reason).at(&rule.matched));
    } else if adds_digest {
        let reason = "an ImageValidatingPolicy adds digests only to containers; set `mutateDigest: false`";
        return Err(Refusal::new(reason).at(&rule.image_extractors));
    }
    for (kind, extractor) in
        kinds.iter().flat_map(|kind| own(kind).into_iter().flat_map(|it| it.iter()).map(move |it| (kind, it)))
    {
        let is_own =
            Expr::any(&[(kinds.len() == 1).into(), Expr::name("object").field("kind").infix("==", &Expr::text(kind))]);
        let list = extract(extractor, scope).map_err(|refusal| refusal.at(extractor))?;
        let name = numbered("extracted", names.len());
        let expression = Part::Cel(is_own.choose(&list, &Expr::list(&[])));
        parts.push(Part::Map(vec![("name", Part::Data(name.as_str().into())), ("expression", expression)]));
        names.push(name);
    }
    let all = names.iter().map(|name| Expr::name("images").field(name)).reduce(|left, right| left.infix("+", &right));
    let all = Term::certain(all.unwrap_or(Expr::list(&[])), Sort::Unknown);
    Ok((parts, move || if names.len() > 1 { scope.declare("allImages", all.clone()).expr } else { all.expr.clone() }))
}

/// Kyverno finds no images in a ReplicationController by itself.
fn of_template(list: &str) -> Part {
    let (spec, container) =
        (Expr::name("object").field("spec").field("template").field("spec"), Expr::name("container"));
    let images = spec.optional_field(list).method("orValue", &[Expr::list(&[])]).each(
        "map",
        &container,
        &container.field("image"),
    );
    Part::Map(vec![("name", Part::Data(list.into())), ("expression", Part::Cel(images))])
}

fn extract(extractor: &ImageExtractor, scope: &Scope<'_>) -> Converted<Expr> {
    let steps = extractor.route.split('/').map(str::trim).chain([&*extractor.image_field]);
    let steps: Vec<_> = steps.filter(|step| !step.is_empty()).collect();
    let (item, key) = (Expr::name("item"), Expr::name("key"));
    let follow =
        |start: &Expr, keys: &[&str]| keys.iter().fold(start.clone(), |parent, key| parent.optional_field(key));
    // From the innermost `*` outwards. Each may stand for the items of a list or of a map.
    let stretches: Vec<_> = steps.split(|step| *step == "*").collect();
    let mut list: Option<Expr> = None;
    for (index, keys) in stretches.iter().enumerate().rev() {
        let value = follow(&if index == 0 { Expr::name("object") } else { item.clone() }, keys);
        list = Some(match list {
            None if keys.is_empty() => return Err(Refusal::new("the path names no field")),
            None => Form::Collection(Brackets::List, vec![Item { key: None, value, is_optional: true }]).into(),
            Some(inner) => {
                let members = if keys.is_empty() {
                    value
                } else {
                    value.method("orValue", &[Expr::call("dyn", &[Expr::list(&[])])])
                };
                members.method("transformList", &[key.clone(), item.clone(), inner]).method("flatten", &[])
            }
        });
    }
    let (image, inner) = scope.local("ref", Sort::Scalar(Shape::String));
    let list = list.unwrap_or(Expr::list(&[])).each("filter", &image.expr, &image.expr.infix("!=", &Expr::text("")));
    let rewritten = if extractor.query.is_set() {
        query::answer(&extractor.query, Start::Value(&image), &Holes::default(), &inner)?.term
    } else {
        image.clone()
    };
    Ok(list.each("map", &image.expr, &rewritten.present().expr))
}
