//! Turns a mutate rule into the `mutations` of a MutatingPolicy.

mod anchors;
mod configuration;
mod json;
mod lists;
mod overlay;
mod place;
mod steps;
mod targets;

use self::place::Place;
use self::steps::{Loop, Step, reads, replaced, route};
use super::draft::{Draft, Part};
use super::scope::Scope;
use super::term::Sort;
use super::{Converted, Refusal, conditions, context, template};
use crate::cel::{Expr, Form};
use crate::kube::kinds;
use crate::patch;
use crate::policy::kind_selector::KindSelector;
use crate::policy::model::{AtSite, CelKind, ClassicSpec, Node, Patches, Rule, Sited};
use crate::policy::{references, variables};
use crate::value::{Map, Path, Step as PathStep, Str, Value, object};

pub(super) fn draft(rule: &Node<Rule>, _: &ClassicSpec, scope: &Scope<'_>) -> Converted<Draft> {
    let targets =
        (!rule.mutate.targets.is_empty()).then(|| targets::translate(&rule.mutate.targets, scope)).transpose()?;
    let (current, kinds, scope) = match &targets {
        Some(targets) => (targets.term.clone(), targets.kinds.clone(), &targets.scope),
        None => (scope.object(), matched_kinds(rule, scope), scope),
    };
    let schemas = kinds.iter().filter_map(|(api_version, kind)| patch::schema_of_kind(api_version, kind)).collect();
    let root = Place { current, pointer: Vec::new(), schemas, settler: None };
    let is_typed = !kinds.is_empty() && root.schemas.len() == kinds.len();
    // An apply configuration fails on an object with a field that Kyverno's schema lacks, and Pods often have one.
    let has_pods = root
        .schemas
        .iter()
        .filter_map(|own| own.field("spec"))
        .any(|spec| ["containers", "template", "jobTemplate"].iter().any(|key| spec.field(key).is_some()));
    let patches = &rule.mutate.patches;
    let mut configuration = None;
    if is_typed && !has_pods && patches.strategic_merge.is_given() && !patches.loops.is_given() {
        configuration = configuration::translate(&resolved(&patches.strategic_merge, rule, &root)?, &root, scope);
    }
    let (patch_type, field, expressions) = match configuration {
        Some(expression) => ("ApplyConfiguration", "applyConfiguration", vec![expression]),
        None => ("JSONPatch", "jsonPatch", json_patches(rule, &root, scope)?),
    };
    let finished = |expr: &Expr| Part::Cel(if targets.is_some() { on_target(expr, scope) } else { expr.clone() });
    let mutation = |expr: &Expr| {
        Part::Map(vec![
            ("patchType", Part::Data(patch_type.into())),
            (field, Part::Map(vec![("expression", finished(expr))])),
        ])
    };
    let mut fields = Vec::new();
    if let Some(targets) = &targets {
        let enabled = Part::Data(object! { "enabled" => true });
        fields.push(("evaluation", Part::Map(vec![("mutateExisting", enabled)])));
        fields.push(("targetMatchConstraints", targets.constraints.clone()));
        if targets.condition.as_bool() != Some(true) {
            let named = vec![("name", Part::Data("is-target".into())), ("expression", finished(&targets.condition))];
            fields.push(("targetMatchConditions", Part::List(vec![Part::Map(named)])));
        }
    }
    fields.push(("mutations", Part::List(expressions.iter().map(mutation).collect())));
    Ok(Draft { kind: CelKind::Mutating, fields })
}

/// The API version and kind of what the rule patches. Both are empty for a kind that is not built in.
fn matched_kinds(rule: &Rule, scope: &Scope<'_>) -> Vec<(String, String)> {
    let named = |selector: KindSelector| {
        let known = kinds::named(&selector.kind)
            .filter(|known| matches!(&*selector.group, "" | "*") || selector.group == known.group);
        let spelt = |known: &kinds::KindInfo| {
            let version = known.versions().find(|own| selector.version == *own).or(known.versions().next())?;
            Some((format!("{}/{version}", known.group).trim_start_matches('/').to_owned(), known.kind.to_owned()))
        };
        known.and_then(spelt).unwrap_or_default()
    };
    let written = rule.matched.filters().flat_map(|filter| filter.resources.kinds.texts());
    let all: Vec<_> = written.map(KindSelector::parse).map(named).collect();
    // The copy of a rule for Pod controllers still names Pods.
    match &scope.subject {
        Sort::Schema(schema)
            if let Some(kind) = schema
                .struct_name()
                .filter(|name| kinds::named(name).is_some() && all.iter().all(|own| own.1 != *name)) =>
        {
            vec![named(KindSelector::parse(kind))]
        }
        _ => all,
    }
}

/// A patch that has no loop inside it, with the loops around it.
struct Leaf {
    steps: Vec<Step>,
    /// Whether it shares its outermost loop with the one before.
    is_sibling: bool,
}

fn leaves(
    patches: &Patches,
    owner: &dyn AtSite,
    root: &Place,
    loops: &[Loop],
    scope: &Scope<'_>,
) -> Converted<Vec<Leaf>> {
    if patches.loops.is_empty() {
        let steps = match patches.strategic_merge.given() {
            Some(patch) => overlay::translate(&resolved(patch, owner, root)?, root, loops, scope)
                .map_err(|refusal| refusal.at(patch)),
            None => json::translate(resolved(&patches.json, owner, root)?.text(), root, loops, scope)
                .map_err(|refusal| refusal.at(&patches.json)),
        };
        return Ok(vec![Leaf { steps: steps?, is_sibling: false }]);
    }
    let mut all = Vec::new();
    for entry in patches.loops.iter() {
        let elements =
            context::elements(&entry.list, loops.len(), true, scope).map_err(|refusal| refusal.at(&entry.list))?;
        let inner = context::enter(&entry.gate.context, &elements.scope)?;
        let each = Loop {
            list: elements.list.expr,
            index: elements.index.map_or_else(|| Expr::name("index"), |index| index.expr),
            element: elements.element.expr,
            guard: conditions::translate(&entry.gate.preconditions, &inner)?,
            is_descending: entry
                .order
                .given()
                .map_or(entry.patches.strategic_merge.is_given(), |order| order.is("Descending")),
        };
        let found = leaves(&entry.patches, entry, root, &[loops, &[each]].concat(), &inner)?;
        all.extend(found.into_iter().enumerate().map(|(place, leaf)| Leaf { is_sibling: place > 0, ..leaf }));
    }
    Ok(all)
}

/// One expression for each run of loops. A new run starts where a loop reads what an earlier one writes.
fn json_patches(rule: &Node<Rule>, root: &Place, scope: &Scope<'_>) -> Converted<Vec<Expr>> {
    let of_rule: Vec<Str> = scope.variables().into_iter().map(|(name, _)| name).collect();
    let (mut runs, mut run, mut changed, mut earlier) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let own_inlined = |steps: &[Step]| inlined(&steps::expression(steps), scope, &|name| !of_rule.contains(name));
    for leaf in leaves(&rule.mutate.patches, rule, root, &[], scope)? {
        if reads_any(&own_inlined(&leaf.steps), &root.current.expr, &changed) {
            if leaf.is_sibling {
                return Err(Refusal::new("two loops inside one `foreach` work on the same part of the object"));
            }
            runs.push(std::mem::take(&mut run));
            earlier.append(&mut changed);
        }
        steps::written(&leaf.steps, &mut changed);
        run.extend(leaf.steps);
    }
    let Some(first) = runs.first().map(|steps| own_inlined(steps)) else { return Ok(vec![steps::expression(&run)]) };
    runs.push(run);
    // A variable keeps the value of its first use. So those of a loop cannot stay, and those of the rule must be used in time.
    let expressions: Vec<Expr> = runs.iter().map(|steps| own_inlined(steps)).collect();
    for name in &of_rule {
        let variable = Expr::name("variables").field(name);
        let is_late = !reads(&first, &variable) && expressions.iter().any(|expr| reads(expr, &variable));
        if is_late && reads_any(&inlined(&variable, scope, &|_| true), &root.current.expr, &earlier) {
            return Err(Refusal::new(format!(
                "a later loop reads `{name}`, which an earlier loop would have changed by then"
            )));
        }
    }
    Ok(expressions)
}

/// Whether `expr` reads a part of `subject` that is at, above or below one of `paths`.
fn reads_any(expr: &Expr, subject: &Expr, paths: &[Vec<Str>]) -> bool {
    if let Some(route) = route(expr) {
        let overlaps = |path: &Vec<Str>| path.iter().zip(route.iter().skip(1)).all(|(left, right)| left == right);
        return reads(expr, subject) && paths.iter().any(overlaps);
    }
    let mut is_found = false;
    expr.with_operands(&mut |operand| {
        is_found = is_found || reads_any(operand, subject, paths);
        operand.clone()
    });
    is_found
}

/// `expr` with the definition in place of each chosen variable that depends on the object.
fn inlined(expr: &Expr, scope: &Scope<'_>, is_chosen: &dyn Fn(&Str) -> bool) -> Expr {
    let mut bound: Vec<(Str, Expr)> = Vec::new();
    let variable = |name: &str| Expr::name("variables").field(name);
    for (name, definition) in scope.variables() {
        let sources = ["object", targets::TARGET].map(Expr::name);
        if sources
            .into_iter()
            .chain(bound.iter().map(|(own, _)| variable(own)))
            .any(|source| reads(&definition, &source))
        {
            bound.push((name, definition));
        }
    }
    let chosen = bound.iter().rev().filter(|(name, _)| is_chosen(name));
    chosen.fold(expr.clone(), |expr, (name, definition)| replaced(&expr, &variable(name), definition))
}

/// In a mutation of targets, `object` is the target and the trigger is `request.object`.
fn on_target(expr: &Expr, scope: &Scope<'_>) -> Expr {
    let object = Expr::name("object");
    let moved = replaced(&inlined(expr, scope, &|_| true), &object, &Expr::name("request").field("object"));
    replaced(&moved, &Expr::name(targets::TARGET), &object)
}

/// `patch` with its `$( )` references followed, and with the path that each `{{ @ }}` stands for.
fn resolved(patch: &dyn AtSite, owner: &dyn AtSite, root: &Place) -> Converted<Value> {
    let subject = if root.current.expr == Expr::name(targets::TARGET) { targets::TARGET } else { "request.object" };
    resolve(patch.written(), &patch.path_within(owner), owner.written(), subject)
        .map_err(|cause| Refusal::new(cause).at(patch))
}

fn resolve(written: &Value, at: &Path, document: &Value, subject: &str) -> Result<Value, String> {
    let child = |step: PathStep, value: &Value| {
        let mut at = at.clone();
        at.push(step);
        resolve(value, &at, document, subject)
    };
    match written {
        Value::List(items) => items.iter().enumerate().map(|(index, item)| child(index.into(), item)).collect(),
        Value::Map(map) => {
            let entries = map.entries().iter().map(|(key, value)| Ok((key.clone(), child(key.into(), value)?)));
            entries.collect::<Result<Map, String>>().map(Value::Map)
        }
        Value::String(text) => {
            let mut text =
                if text.contains("$(") { references::resolve(text, at, document)? } else { text.to_string() };
            // Upstream quirk: two steps are dropped, which is right only under `mutate.patchStrategicMerge`.
            let steps = at.steps().iter().skip(2).map(|step| match step {
                PathStep::Key(key) => format!(".{}", Value::from(key.clone()).to_json()),
                PathStep::Index(index) => format!("[{index}]"),
            });
            let own = format!("{{{{ {subject}{} }}}}", steps.collect::<String>());
            for span in variables::find(&text).into_iter().rev() {
                if text.get(span.clone()).is_some_and(|braced| variables::expression(braced).0 == "@") {
                    text.replace_range(span, &own);
                }
            }
            Ok(text.into())
        }
        _ => Ok(written.clone()),
    }
}

/// The key of a map, which may hold variables.
fn key(written: &str, scope: &Scope<'_>) -> Converted<Expr> {
    if written.contains("{{") {
        template::to_text(&template::translate(&written.into(), scope)?)
    } else {
        Ok(Expr::text(written))
    }
}

/// What to call an item of `list`.
fn item_name(list: &Expr) -> String {
    match list.form() {
        Form::Field(_, key, _) if key == "env" => "variable".to_owned(),
        Form::Field(_, key, _) if key.ends_with("ontainers") => "container".to_owned(),
        Form::Field(_, key, _) => key.strip_suffix('s').unwrap_or("item").to_owned(),
        _ => "item".to_owned(),
    }
}
