//! The `mutations` of a MutatingPolicy or a MutatingAdmissionPolicy, and their targets, compiled.

use super::{Compiler, Constraints, Expression, Kind, Named, Validations, type_names};
use crate::policy::autogen::PodTemplate;
use crate::value::{Path, Str, Value, object};

#[derive(Debug)]
pub(crate) struct Mutations {
    pub(crate) steps: Vec<Mutation>,
    /// `useServerSideApply`: an apply configuration may replace atomic lists and maps.
    pub(crate) allows_atomic: bool,
    /// `reinvocationPolicy: IfNeeded`.
    pub(crate) is_reinvoked: bool,
    /// It holds only the audit annotations.
    pub(crate) audit: Validations,
    /// Whether it reads `params.items`, and so takes all that a selector finds as one list.
    pub(crate) lists_params: bool,
    /// Whether a matching resource is only the trigger for changes to others.
    pub(crate) has_targets: bool,
    /// Set if `mutateExisting` is enabled.
    pub(crate) existing: Option<Existing>,
}

#[derive(Debug)]
pub(crate) struct Mutation {
    pub(crate) is_json_patch: bool,
    pub(crate) expression: Expression,
    /// Whether the value may hold a literal that `misnamed` reports.
    pub(crate) may_be_misnamed: bool,
}

/// The existing objects that a policy mutates.
#[derive(Debug)]
pub(crate) struct Existing {
    /// `targetMatchConstraints`, or else `matchConstraints`, for any operation.
    pub(crate) constraints: Constraints,
    /// It gives an object or a list of objects, and takes the place of the constraints.
    pub(crate) expression: Option<Expression>,
    pub(crate) conditions: Vec<Named>,
}

impl Mutations {
    pub(super) fn compile(spec: &Value, kind: Kind, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let evaluation = spec.field("evaluation");
        let is_enabled = |key: &str| evaluation.field(key).field("enabled").as_bool();
        let mutates_existing = is_enabled("mutateExisting") == Some(true);
        if is_enabled("admission") == Some(false) && !mutates_existing {
            let message = "the policy never runs: enable `admission` or `mutateExisting`";
            compiler.refuse("invalid-policy", message, &at.child("evaluation"));
        }
        if evaluation.field("mode").text() == "JSON" {
            let message = "a MutatingPolicy cannot run in JSON mode";
            compiler.refuse("unsupported", message, &at.child("evaluation").child("mode"));
        }
        if kind.is_admission() && spec.field("mutations").items().is_empty() {
            compiler.refuse("missing-field", "the policy needs at least one entry in `mutations`", at);
        }
        let existing = Existing::compile(spec, at, compiler);
        Self {
            steps: compiler.each(spec, "mutations", at, Mutation::compile).into_iter().flatten().collect(),
            allows_atomic: evaluation.field("useServerSideApply").as_bool() == Some(true),
            is_reinvoked: spec.field("reinvocationPolicy").text() == "IfNeeded",
            audit: Validations::compile(spec, "validations", at, compiler),
            lists_params: kind.is_admission() && spec.to_json().contains("params.items"),
            has_targets: has_targets(spec),
            existing: mutates_existing.then_some(existing),
        }
    }
}

pub(super) fn has_targets(spec: &Value) -> bool {
    let targets = spec.field("targetMatchConstraints");
    !targets.field("resourceRules").items().is_empty() || !targets.field("expression").text().is_empty()
}

/// Whether a cluster turns it into a MutatingAdmissionPolicy, whose match conditions must then do without variables.
pub(super) fn is_translated(spec: &Value) -> bool {
    spec.field("autogen").field("mutatingAdmissionPolicy").field("enabled").as_bool() == Some(true)
}

impl Mutation {
    fn compile(compiler: &mut Compiler<'_>, mutation: &Value, at: &Path) -> Option<Self> {
        let patch_type = mutation.field("patchType").text();
        let (key, literal, wanted) = match patch_type {
            "JSONPatch" => ("jsonPatch", "JSONPatch", "a list of `JSONPatch{}`"),
            "ApplyConfiguration" => ("applyConfiguration", "Object", "an `Object{}`"),
            _ => {
                compiler.refuse("invalid-policy", "`patchType` must be `ApplyConfiguration` or `JSONPatch`", at);
                return None;
            }
        };
        let (owner, place) = (mutation.field(key), &at.child(key));
        let text = owner.field("expression").text();
        if text.trim().is_empty() {
            compiler.refuse("missing-field", format!("`patchType: {patch_type}` needs `{key}.expression`"), at);
            return None;
        }
        let mut expression = compiler.expression(owner, "expression", place);
        if expression.program.is_ok() && !text.contains(literal) && !text.contains("variables") {
            compiler.refuse("invalid-cel", format!("the expression must give {wanted}"), &expression.path);
        }
        let marked = type_names::marked(text).filter(|_| expression.program.is_ok());
        if let Some(marked) = &marked {
            expression.program =
                compiler.expression(&object! { "expression" => marked.as_str() }, "expression", place).program;
        }
        Some(Self { is_json_patch: key == "jsonPatch", expression, may_be_misnamed: marked.is_some() })
    }
}

impl Existing {
    fn compile(spec: &Value, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let key = if has_targets(spec) { "targetMatchConstraints" } else { "matchConstraints" };
        let mut constraints = Constraints::compile(spec.field(key));
        for rule in constraints.rules.iter_mut().chain(&mut constraints.exclusions) {
            rule.operations = vec!["*".into()];
        }
        // A subresource such as `nodes/status` is a part of its object.
        for resource in constraints.rules.iter_mut().flat_map(|rule| &mut rule.resources) {
            *resource = Str::new(resource.split('/').next().unwrap_or_default());
        }
        Self {
            constraints,
            expression: compiler.optional(spec.field(key), "expression", &at.child(key)),
            conditions: compiler.named(spec, "targetMatchConditions", at),
        }
    }
}

/// The `spec` of an autogen copy.
///
/// Upstream quirk: only match conditions and apply configurations move to the Pod template. Variables and JSON patches
/// stay as they are written.
pub(super) fn shift(spec: &Value, template: PodTemplate) -> Value {
    let mut shifted = spec.clone();
    for (list, keys) in [("matchConditions", &["expression"][..]), ("mutations", &["applyConfiguration", "expression"])]
    {
        let shift_item = |item: &Value| {
            let mut item = item.clone();
            if let Some(text) = keys.iter().fold(&item, |owner, key| owner.field(key)).as_str() {
                let moved = move_paths(text, template);
                item.set(keys, wrap_literal(&moved, template).unwrap_or(moved).into());
            }
            item
        };
        shifted.set(&[list], spec.field(list).items().iter().map(shift_item).collect());
    }
    shifted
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
