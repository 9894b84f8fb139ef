//! The copies of a CEL policy for Pod controllers.

use super::{PodTemplate, map_strings, shift_paths};
use crate::policy::model::{CelKind, CelPolicy, Constraints, Edit, Mutating, Node, Sited};
use crate::value::{Value, object};

const CONTROLLERS: [(&str, &str, PodTemplate); 6] = [
    ("apps", "daemonsets", PodTemplate::Controller),
    ("apps", "deployments", PodTemplate::Controller),
    ("apps", "replicasets", PodTemplate::Controller),
    ("apps", "statefulsets", PodTemplate::Controller),
    ("batch", "jobs", PodTemplate::Controller),
    ("batch", "cronjobs", PodTemplate::CronJob),
];

/// The entries of `podControllers` that Kyverno passes over, since its CEL kinds know only the built-in controllers.
pub(crate) fn unknown_controllers(policy: &CelPolicy) -> impl Iterator<Item = &Node<str>> {
    let named = policy.spec.autogen.pod_controllers.controllers.iter();
    named.filter(|name| !name.is("none") && !CONTROLLERS.iter().any(|(_, plural, _)| name.is(plural)))
}

/// The `matchConstraints` of each copy that the policy gets.
pub(crate) fn copies(policy: &CelPolicy) -> Vec<(PodTemplate, Node<Constraints>)> {
    let constraints = &policy.spec.constraints;
    let [rule] = &*constraints.rules else { return Vec::new() };
    let has_autogen = matches!(policy.kind, CelKind::Validating | CelKind::Mutating | CelKind::ImageValidating)
        && !policy.takes_json()
        && !policy.mutating().is_some_and(|mutating| mutating.has_targets());
    let is_for_pods =
        rule.groups.texts().eq([""]) && rule.versions.texts().eq(["v1"]) && rule.resources.texts().eq(["pods"]);
    let is_specific =
        !rule.names.is_empty() || !constraints.exclusions.is_empty() || !constraints.object_selector.is_empty();
    if !has_autogen || !is_for_pods || is_specific {
        return Vec::new();
    }
    let wanted = policy.spec.autogen.pod_controllers.controllers.given();
    let one = |text: &str| Value::from(vec![text.into()]);
    let copy = |template: PodTemplate| {
        let controllers = CONTROLLERS.iter().filter(|(_, plural, own)| {
            *own == template && wanted.is_none_or(|wanted| wanted.texts().any(|name| name == *plural))
        });
        let for_controller = |(group, plural, _): &(&str, &str, _)| {
            // Any version counts, as for a classic rule, since the API server converts an older one.
            let older = matches!(*plural, "daemonsets" | "deployments" | "replicasets").then_some("extensions");
            object! {
                rule.groups.key() => older.into_iter().chain([*group]).map(Value::from).collect::<Value>(),
                rule.versions.key() => one("*"),
                rule.resources.key() => one(plural),
                rule.operations.key() => rule.operations.written().clone(),
            }
        };
        let rules: Value = controllers.map(for_controller).collect();
        (!rules.items().is_empty()).then(|| {
            let mut edit = Edit::of(constraints);
            edit.set(&constraints.rules, rules);
            (template, constraints.rewritten(edit.finish()))
        })
    };
    [PodTemplate::Controller, PodTemplate::CronJob].into_iter().filter_map(copy).collect()
}

/// The policy with its paths moved from the Pod to the Pod template.
pub(crate) fn shift(policy: &CelPolicy, template: PodTemplate) -> CelPolicy {
    policy.rewritten(match policy.mutating() {
        Some(mutating) => shift_mutations(policy, mutating, template),
        None => shift_texts(policy.spec.written(), template),
    })
}

fn shift_texts(spec: &Value, template: PodTemplate) -> Value {
    // A template has no namespace of its own, so a path to that stays.
    let is_namespace = |rest: &str| {
        let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
        rest.strip_prefix(".namespace").is_some_and(|rest| !rest.starts_with(is_word))
    };
    // Upstream quirk: paths move by text replacement, in messages too.
    map_strings(spec, &mut |text| shift_paths(text, &["object", "oldObject"], template, is_namespace))
}

/// Upstream quirk: only match conditions and apply configurations move to the Pod template. Variables and JSON patches
/// stay as they are written.
fn shift_mutations(policy: &CelPolicy, mutating: &Mutating, template: PodTemplate) -> Value {
    let mut edit = Edit::of(&policy.spec);
    let conditions = policy.spec.match_conditions.iter().map(|condition| &condition.expression);
    let configurations = mutating.mutations.iter().map(|mutation| &mutation.apply_configuration.expression);
    for expression in conditions.chain(configurations).filter(|expression| expression.is_given()) {
        let moved = move_paths(expression, template);
        edit.set(expression, wrap_literal(&moved, template).unwrap_or(moved).into());
    }
    edit.finish()
}

/// Upstream quirk: of the metadata only labels and annotations move, so `Object.metadata{}` is misnamed in a copy.
fn move_paths(text: &str, template: PodTemplate) -> String {
    let inner = template.keys().join(".");
    let (mut moved, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('.') {
        let word = before.rsplit(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_').next();
        moved.extend([before, "."]);
        if matches!(word, Some("object" | "oldObject" | "Object"))
            && ["spec", "metadata.labels", "metadata.annotations"].iter().any(|part| after.starts_with(part))
        {
            moved.extend([&inner, "."]);
        }
        rest = after;
    }
    moved + rest
}

/// Puts an expression that starts with the literal of a Pod inside the literal of its controller.
fn wrap_literal(text: &str, template: PodTemplate) -> Option<String> {
    let fields = text.trim().strip_prefix("Object")?.trim_start().strip_prefix('{')?;
    let mut depth = 1_usize;
    let end = fields.find(|letter| {
        depth = depth + usize::from(letter == '{') - usize::from(letter == '}');
        depth == 0
    });
    let (fields, rest) = fields.split_at_checked(end.filter(|end| *end > 0)?)?;
    let (mut name, mut wrapped) = ("Object".to_owned(), "Object{".to_owned());
    for key in template.keys() {
        name = format!("{name}.{key}");
        wrapped.push_str(&format!("{key}: {name}{{"));
    }
    Some(format!("{wrapped}{fields}{}{rest}", "}".repeat(template.keys().len())))
}
