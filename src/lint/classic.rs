//! Follows the types of the matched kinds through a classic rule's patterns, patches and JMESPath.

use std::ops::Range;

use super::deprecated::Outdated;
use super::text::occurrences;
use super::{Position, cancelled, cel, deprecated, fields, kinds, unused};
use crate::cel::describe_regex;
use crate::jmespath::{CallFault, Expression};
use crate::kube::wildcard::has_wildcard;
use crate::pattern::Anchor;
use crate::policy::model::{
    AtSite, Checks, ClassicSpec, Clause, CleanupSpec, ContextEntry, DataSource, ExceptionSpec, Faults, Gate, List,
    Mark, Node, Patches, Rule, Site, Sited,
};
use crate::policy::variables;
use crate::schema::typed::{Definitions, Typed};
use crate::source::Help;
use crate::source::spelling::nearest;
use crate::value::{Path, Step};
use crate::{jmespath, yaml};

pub(super) fn policy(
    spec: &Node<ClassicSpec>,
    definitions: &Definitions,
    faults: &mut Faults,
    mut position: Option<&mut Position<'_>>,
) -> Vec<Outdated> {
    let mut outdated = Vec::new();
    deprecated::settings(spec, &mut outdated);
    let names_init_containers = fields::names_init_containers(spec.written());
    for rule in spec.rules.iter() {
        let object = selection(&rule.matched, &rule.excluded, &mut outdated, faults, position.as_deref());
        let targets: Vec<_> = rule.mutate.targets.iter().map(|target| kinds::target(&target.object, faults)).collect();
        let target = if targets.is_empty() { object.clone() } else { Typed::union(targets) };
        let misses_init = rule.validate.is_given() && !names_init_containers;
        cel::classic_rule(rule, &object, misses_init, definitions, faults, position.as_deref_mut());
        let mut walker = Walker { rule, misses_init, scalars: Vec::new(), faults, position: position.as_deref_mut() };
        walker.rule(rule, &Scope::of(object, target));
        deprecated::rule(rule, &walker.scalars, &mut outdated);
    }
    outdated
}

pub(super) fn cleanup(
    spec: &Node<CleanupSpec>,
    faults: &mut Faults,
    position: Option<&mut Position<'_>>,
) -> Vec<Outdated> {
    let mut outdated = Vec::new();
    let object = selection(&spec.matched, &spec.excluded, &mut outdated, faults, position.as_deref());
    let mut walker = Walker { rule: spec, misses_init: false, scalars: Vec::new(), faults, position };
    let scope = walker.context(&spec.context, &Scope::of(object.clone(), object));
    walker.texts(&spec.conditions, &scope);
    deprecated::conditions(&spec.conditions, &walker.scalars, &mut outdated);
    outdated
}

pub(super) fn exception(
    spec: &Node<ExceptionSpec>,
    faults: &mut Faults,
    position: Option<&mut Position<'_>>,
) -> Vec<Outdated> {
    let mut outdated = Vec::new();
    let object = selection(&spec.matched, &spec.excluded, &mut outdated, faults, position.as_deref());
    let mut walker = Walker { rule: spec, misses_init: false, scalars: Vec::new(), faults, position };
    walker.texts(&spec.conditions, &Scope::of(object.clone(), object));
    deprecated::conditions(&spec.conditions, &walker.scalars, &mut outdated);
    outdated
}

/// Checks a `match` and its `exclude`, and gives the type of what is matched.
fn selection(
    matched: &Node<Clause>,
    excluded: &Node<Clause>,
    outdated: &mut Vec<Outdated>,
    faults: &mut Faults,
    position: Option<&Position<'_>>,
) -> Typed {
    deprecated::clause(matched, outdated);
    deprecated::clause(excluded, outdated);
    cancelled::clause(matched, excluded, faults);
    kinds::clause(excluded, faults);
    let object = kinds::clause(matched, faults);
    match position {
        Some(position) => position.with_custom_kinds(object, matched),
        None => object,
    }
}

#[derive(Clone)]
struct Scope {
    /// The root of each JMESPath query.
    names: Typed,
    /// What a pattern applies to.
    validated: Typed,
    patched: Typed,
    /// `None` where a query reads the answer of a lookup, and no variable.
    loops: Option<usize>,
    /// Whether this part gives the verdict, as opposed to choosing what is judged.
    judges: bool,
}

impl Scope {
    fn of(object: Typed, target: Typed) -> Self {
        let names =
            Typed::unknown().with_member("request", fields::request(&object)).with_member("target", target.clone());
        Self { names, validated: object, patched: target, loops: Some(0), judges: false }
    }
}

struct Walker<'a, 'p> {
    /// The rule, or the `spec` of a policy that has no rules.
    rule: &'a dyn AtSite,
    misses_init: bool,
    /// The keys of conditions that are one variable, and never a list.
    scalars: Vec<Path>,
    faults: &'a mut Faults,
    position: Option<&'a mut Position<'p>>,
}

impl Walker<'_, '_> {
    /// The scope of the deepest part around the position counts.
    fn note(&mut self, part: &Site, scope: &Scope) {
        if let Some(position) = &mut self.position
            && part.depth() >= position.depth.max(1)
            && position.path.steps().starts_with(part.path().steps())
        {
            (position.depth, position.names) = (part.depth(), Some(scope.names.clone()));
            position.reads_variables = scope.loops.is_some();
        }
    }

    fn rule(&mut self, rule: &Node<Rule>, scope: &Scope) {
        let scope = &self.gate(&rule.gate, scope);
        self.texts(&rule.only(&[&rule.report_properties, &rule.image_extractors, &rule.verify_images]), scope);
        self.texts(&rule.validate.only(&[&rule.validate.message, &rule.validate.manifests]), scope);
        self.checks(&rule.validate.checks, scope);
        self.patches(&rule.mutate.patches, scope);
        for target in rule.mutate.targets.iter() {
            let scope = self.gate(&target.gate, scope);
            self.texts(&target.without(&[&target.gate.context, &target.gate.preconditions]), &scope);
        }
        self.texts(&rule.generate.without(&[&rule.generate.loops]), scope);
        for each in rule.generate.loops.iter() {
            let scope = self.each(&each.list, &each.gate, None, scope);
            self.texts(&each.without(&[&each.list, &each.gate.context, &each.gate.preconditions]), &scope);
        }
    }

    fn checks(&mut self, checks: &Checks, scope: &Scope) {
        for pattern in checks.patterns() {
            self.pattern(pattern.site(), &scope.validated, true);
            self.texts(pattern, scope);
        }
        self.texts(&checks.deny, &Scope { judges: true, ..scope.clone() });
        for each in checks.loops.iter() {
            let scope = self.each(&each.list, &each.gate, *each.element_scope, scope);
            self.checks(&each.checks, &scope);
        }
    }

    fn patches(&mut self, patches: &Patches, scope: &Scope) {
        self.pattern(patches.strategic_merge.site(), &scope.patched, false);
        self.texts(&patches.strategic_merge, scope);
        self.json_patch(patches.json.site(), &scope.patched);
        self.texts(&patches.json, scope);
        for each in patches.loops.iter() {
            let scope = self.each(&each.list, &each.gate, None, scope);
            self.patches(&each.patches, &scope);
        }
    }

    /// Gives the scope behind the gate.
    fn gate(&mut self, gate: &Gate, outer: &Scope) -> Scope {
        let scope = self.context(&gate.context, outer);
        self.texts(&gate.preconditions, &scope);
        scope
    }

    fn context(&mut self, context: &List<ContextEntry>, outer: &Scope) -> Scope {
        let mut scope = outer.clone();
        for entry in context {
            unused::context_entry(entry, self.rule, self.faults);
            let typed = Typed::union([self.context_entry(entry, &scope)]);
            scope.names = scope.names.with_member(&entry.name, typed);
        }
        scope
    }

    fn context_entry(&mut self, entry: &Node<ContextEntry>, scope: &Scope) -> Typed {
        self.texts(entry, scope);
        let mut result = Typed::unknown();
        for source in entry.sources() {
            if let (DataSource::ConfigMap(_), Some(position)) = (source, &self.position) {
                result = position.definitions.type_of("v1", "ConfigMap");
            }
            let reads_variables = matches!(source, DataSource::Variable(variable) if !variable.value.is_given());
            let names = if reads_variables { scope.names.clone() } else { Typed::unknown() };
            if let Some(query) = source.query() {
                let loops = scope.loops.filter(|_| reads_variables);
                result = self.bare_query(query.site(), &Scope { names, loops, ..scope.clone() });
            }
        }
        result
    }

    /// Gives the scope inside a `foreach` entry.
    fn each(&mut self, list: &Node<str>, gate: &Gate, element_scope: Option<bool>, outer: &Scope) -> Scope {
        self.texts(list, outer);
        let element = self.bare_query(list.site(), outer).item();
        let depth = outer.loops.unwrap_or_default();
        let mut scope = Scope { loops: Some(depth + 1), ..outer.clone() };
        for name in ["element", &format!("element{depth}")] {
            scope.names = scope.names.with_member(name, element.clone());
        }
        scope.validated = match element_scope {
            Some(false) if depth == 0 => scope.validated,
            None | Some(true) if element.structs().next().is_some() => element,
            _ => Typed::unknown(),
        };
        self.gate(gate, &scope)
    }

    fn pattern(&mut self, pattern: &Site, typed: &Typed, judges: bool) {
        if let Some(position) = self.position.as_mut().filter(|position| *position.path == pattern.path()) {
            position.subject = Some(typed.clone());
        }
        pattern.items().for_each(|item| self.pattern(&item, &typed.item(), judges));
        for entry in pattern.entries() {
            let (anchor, name) =
                Anchor::parse(entry.key()).map_or((None, entry.key()), |(mark, name)| (Some(mark), name));
            if has_wildcard(name) || name.contains("{{") || name.contains('$') {
                continue;
            }
            let judges = judges && !matches!(anchor, Some(Anchor::Condition | Anchor::Global | Anchor::Existence));
            self.read(typed, name, Mark::Key(&entry), judges);
            self.pattern(&entry, &typed.field(name), judges);
        }
    }

    fn json_patch(&mut self, patch: &Site, root: &Typed) {
        let text = patch.text();
        // A variable may stand where YAML would read its braces as a map.
        let Ok(operations) = yaml::parse_str(&text.replace("{{", "$").replace("}}", "$")) else { return };
        for pointer in operations.items().iter().flat_map(|one| [one.field("path").text(), one.field("from").text()]) {
            let known = pointer.split('$').next().unwrap_or_default();
            let (mut typed, mut start) = (root.clone(), text.find(known).map(|start| start + 1));
            for step in pointer.split('/').skip(1).take_while(|step| !step.is_empty() && !step.contains('$')) {
                if typed.is_list() && step.bytes().all(|byte| byte.is_ascii_digit() || b"-*".contains(&byte)) {
                    typed = typed.item();
                } else {
                    let mark = start.map_or(Mark::Value(patch), |start| Mark::Span(patch, start..start + step.len()));
                    self.read(&typed, step, mark, false);
                    typed = typed.field(step);
                }
                start = start.map(|start| start + step.len() + 1);
            }
        }
    }

    /// Checks the innermost `{{ }}` of every string under `part`.
    fn texts(&mut self, part: &impl Sited, scope: &Scope) {
        self.note(part.site(), scope);
        for site in part.find_all(|_, node| node.text().contains("{{")) {
            for span in variables::find(site.text()) {
                let (query, _) = variables::expression(site.text().get(span.clone()).unwrap_or_default());
                if span.len() == site.text().len() && site.key().eq_ignore_ascii_case("key") {
                    self.scalars.extend(deprecated::is_scalar_query(&query, &scope.names).then(|| site.path()));
                }
                self.query(&query, &site, span, scope);
            }
        }
    }

    /// A field that holds JMESPath without braces.
    fn bare_query(&mut self, site: &Site, scope: &Scope) -> Typed {
        let text = site.text();
        if text.is_empty() || text.contains("{{") {
            return Typed::unknown();
        }
        self.note(site, scope);
        // Loading checks the syntax only where a cluster does.
        if let Err(cause) = Expression::parse(text)
            && !self.faults.has("invalid-jmespath")
        {
            let message = format!("`{}` is not valid JMESPath: {cause}", site.key());
            let help = "put a key that has `-`, `.` or `/` in double quotes, and text in single quotes";
            self.faults.warn(Mark::Value(site), "failing-expression", message, help);
        }
        self.query(text, site, 0..text.len(), scope)
    }

    fn query(&mut self, query: &str, site: &Site, span: Range<usize>, scope: &Scope) -> Typed {
        let Ok(expression) = Expression::parse(query) else { return Typed::unknown() };
        let found = expression.inspect(&scope.names);
        let mark = |word: &str| {
            let inside = site.text().get(span.clone()).and_then(|text| occurrences(text, word).next());
            Mark::Span(site, inside.map_or(span.clone(), |inside| span.start + inside.start..span.start + inside.end))
        };
        // Loading has refused a variable that starts with `element`, but a cluster sees no other use of it.
        let is_refused = query.starts_with("element") && self.faults.has("forbidden-variable");
        for path in scope.loops.filter(|_| !is_refused).map(|_| expression.root_paths()).unwrap_or_default() {
            if let Some(Step::Key(name)) = path.steps().first()
                && let Some(needed) = loops_needed(name).filter(|needed| Some(*needed) > scope.loops)
            {
                let place =
                    if needed == 1 { "a `foreach`".to_owned() } else { format!("{needed} nested `foreach` loops") };
                let message = format!("`{name}` is used outside {place}, so it has no value");
                self.faults.warn(
                    mark(name),
                    "failing-expression",
                    message,
                    format!("move it into {place}, or read `request.object`"),
                );
            }
        }
        // A query that picks a container by its name is about that one alone.
        let picks_one = query.contains("[?") && found.reads.iter().any(|(_, name)| name == "name");
        for (owner, name) in &found.reads {
            self.read(owner, name, mark(name), scope.judges && !picks_one);
        }
        for (name, fault) in &found.bad_calls {
            let (message, help) = describe(name, fault);
            self.faults.warn(mark(name), "failing-expression", message, help);
        }
        found.result
    }

    fn read(&mut self, owner: &Typed, name: &str, mark: Mark<'_>, judges: bool) {
        if judges {
            fields::check_containers(owner, name, mark.clone(), &mut self.misses_init, self.faults);
        }
        fields::check_exists(owner, name, mark, self.faults);
    }
}

/// How many loops must enclose a use of `name`, if it is `element`, `elementIndex1` or the like.
fn loops_needed(name: &str) -> Option<usize> {
    let level = name.strip_prefix("elementIndex").or(name.strip_prefix("element"))?;
    if level.is_empty() { Some(1) } else { level.parse::<usize>().ok()?.checked_add(1) }
}

fn describe(name: &str, fault: &CallFault) -> (String, Help) {
    match fault {
        CallFault::UnknownFunction => {
            let help = match nearest(name, &jmespath::function_names().collect::<Vec<_>>()) {
                Some(near) => Help::did_you_mean(name, near),
                None => "`kyverno-rs jp function` lists Kyverno's functions".into(),
            };
            (format!("unknown function `{name}`"), help)
        }
        CallFault::WrongCount { given, signature } => {
            let plural = if *given == 1 { "" } else { "s" };
            (format!("`{name}` does not take {given} argument{plural}"), format!("call it as `{signature}`").into())
        }
        CallFault::BadRegex(cause) => {
            let (message, help) = describe_regex(name, cause);
            (message, help.into())
        }
    }
}
