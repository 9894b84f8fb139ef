//! Follows the types of the matched kinds through a classic rule's patterns, patches and JMESPath.

use std::ops::Range;

use super::site::{Mark, Notes, Site, occurrences};
use super::{cancelled, cel, deprecated, fields, kinds, unused};
use crate::jmespath::{CallFault, Expression};
use crate::kube::wildcard::has_wildcard;
use crate::pattern::Anchor;
use crate::policy::variables;
use crate::schema::typed::Typed;
use crate::source::spelling::nearest;
use crate::{jmespath, yaml};

/// Checks a rule, or the `spec` of a cleanup policy or an exception, which has the same parts.
pub(super) fn rule(rule: &Site<'_>, spec: &Site<'_>, notes: &mut Notes<'_>) {
    let object = kinds::clause(&rule.field("match"), notes);
    kinds::clause(&rule.field("exclude"), notes);
    cancelled::rule(rule, notes);
    deprecated::rule(rule, notes);
    let targets: Vec<_> = rule.field("mutate").field("targets").items().map(|one| kinds::target(&one, notes)).collect();
    let target = if targets.is_empty() { object.clone() } else { Typed::union(targets) };
    let names = Typed::unknown().with_member("request", fields::request(&object)).with_member("target", target.clone());
    let misses_init = rule.field("validate").is_set() && !fields::names_init_containers(spec.value);
    cel::classic_rule(rule, &object, misses_init, notes);
    let scope = Scope { names, validated: object, patched: target, loops: 0, judges: false };
    Walker { rule, misses_init, notes }.block(rule, scope);
}

#[derive(Clone)]
struct Scope {
    /// The root of each JMESPath query.
    names: Typed,
    /// What a pattern applies to.
    validated: Typed,
    patched: Typed,
    loops: usize,
    /// Whether this part gives the verdict, as opposed to choosing what is judged.
    judges: bool,
}

struct Walker<'a, 'n> {
    rule: &'a Site<'a>,
    misses_init: bool,
    notes: &'a mut Notes<'n>,
}

impl Walker<'_, '_> {
    /// A part of the rule's own structure, in which keys have their meaning.
    fn block(&mut self, block: &Site<'_>, mut scope: Scope) {
        for entry in block.field("context").items() {
            unused::context_entry(&entry, self.rule, self.notes);
            let typed = Typed::union([self.context_entry(&entry, &scope)]);
            scope.names = scope.names.with_member(entry.field("name").text(), typed);
        }
        for part in block.entries() {
            match part.key {
                "context" | "match" | "exclude" | "cel" | "celPreconditions" | "list" => {}
                "validate" | "mutate" | "generate" => self.block(&part, scope.clone()),
                "targets" => part.items().for_each(|target| self.block(&target, scope.clone())),
                "foreach" => part.items().for_each(|each| self.each(&each, &scope)),
                "deny" => self.texts(&part, &Scope { judges: true, ..scope.clone() }),
                key => {
                    match key {
                        "pattern" => self.pattern(&part, &scope.validated, true),
                        "anyPattern" => part.items().for_each(|one| self.pattern(&one, &scope.validated, true)),
                        "patchStrategicMerge" => self.pattern(&part, &scope.patched, false),
                        "patchesJson6902" => self.json_patch(&part, &scope.patched),
                        _ => {}
                    }
                    self.texts(&part, &scope);
                }
            }
        }
    }

    fn context_entry(&mut self, entry: &Site<'_>, scope: &Scope) -> Typed {
        self.texts(entry, scope);
        let mut result = Typed::unknown();
        for source in entry.entries() {
            let reads_variables = source.key == "variable" && !source.field("value").is_set();
            let names = if reads_variables { scope.names.clone() } else { Typed::unknown() };
            if source.field("jmesPath").is_set() {
                result = self.bare_query(&source.field("jmesPath"), &Scope { names, ..scope.clone() });
            }
        }
        result
    }

    fn each(&mut self, each: &Site<'_>, outer: &Scope) {
        self.texts(&each.field("list"), outer);
        let element = self.bare_query(&each.field("list"), outer).item();
        let mut scope = Scope { loops: outer.loops + 1, ..outer.clone() };
        for name in ["element", &format!("element{}", outer.loops)] {
            scope.names = scope.names.with_member(name, element.clone());
        }
        scope.validated = match each.field("elementScope").value.as_bool() {
            Some(false) if outer.loops == 0 => scope.validated,
            None | Some(true) if element.structs().next().is_some() => element,
            _ => Typed::unknown(),
        };
        self.block(each, scope);
    }

    fn pattern(&mut self, pattern: &Site<'_>, typed: &Typed, judges: bool) {
        pattern.items().for_each(|item| self.pattern(&item, &typed.item(), judges));
        for entry in pattern.entries() {
            let (anchor, name) = Anchor::parse(entry.key).map_or((None, entry.key), |(mark, name)| (Some(mark), name));
            if has_wildcard(name) || name.contains("{{") || name.contains('$') {
                continue;
            }
            let judges = judges && !matches!(anchor, Some(Anchor::Condition | Anchor::Global | Anchor::Existence));
            self.read(typed, name, Mark::Key(&entry), judges);
            self.pattern(&entry, &typed.field(name), judges);
        }
    }

    fn json_patch(&mut self, patch: &Site<'_>, root: &Typed) {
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
                    let mark = start.map_or(Mark::Value(patch), |start| Mark::Text(patch, start..start + step.len()));
                    self.read(&typed, step, mark, false);
                    typed = typed.field(step);
                }
                start = start.map(|start| start + step.len() + 1);
            }
        }
    }

    /// Checks the innermost `{{ }}` of every string under `site`.
    fn texts(&mut self, site: &Site<'_>, scope: &Scope) {
        for span in variables::find(site.text()) {
            let (query, _) = variables::expression(site.text().get(span.clone()).unwrap_or_default());
            self.query(&query, site, span, scope);
        }
        site.children().for_each(|child| self.texts(&child, scope));
    }

    /// A field that holds JMESPath without braces.
    fn bare_query(&mut self, site: &Site<'_>, scope: &Scope) -> Typed {
        let text = site.text();
        if text.is_empty() || text.contains("{{") {
            return Typed::unknown();
        }
        // Loading checks the syntax only where a cluster does.
        if let Err(cause) = Expression::parse(text)
            && !self.notes.has("invalid-jmespath")
        {
            let message = format!("`{}` is not valid JMESPath: {cause}", site.key);
            let help = "put a key that has `-`, `.` or `/` in double quotes, and text in single quotes";
            self.notes.warn(Mark::Value(site), "failing-expression", message, help);
        }
        self.query(text, site, 0..text.len(), scope)
    }

    fn query(&mut self, query: &str, site: &Site<'_>, span: Range<usize>, scope: &Scope) -> Typed {
        let Ok(expression) = Expression::parse(query) else { return Typed::unknown() };
        let found = expression.inspect(&scope.names);
        let mark = |word: &str| {
            let inside = site.text().get(span.clone()).and_then(|text| occurrences(text, word).next());
            Mark::Text(site, inside.map_or(span.clone(), |inside| span.start + inside.start..span.start + inside.end))
        };
        // A query that picks a container by its name is about that one alone.
        let picks_one = query.contains("[?") && found.reads.iter().any(|(_, name)| name == "name");
        for (owner, name) in &found.reads {
            self.read(owner, name, mark(name), scope.judges && !picks_one);
        }
        for (name, fault) in &found.bad_calls {
            let (message, help) = describe(name, fault);
            self.notes.warn(mark(name), "failing-expression", message, help);
        }
        found.result
    }

    fn read(&mut self, owner: &Typed, name: &str, mark: Mark<'_>, judges: bool) {
        if judges {
            fields::check_containers(owner, name, mark.clone(), &mut self.misses_init, self.notes);
        }
        fields::check_exists(owner, name, mark, self.notes);
    }
}

fn describe(name: &str, fault: &CallFault) -> (String, String) {
    match fault {
        CallFault::UnknownFunction => {
            let help = match nearest(name, &jmespath::function_names().collect::<Vec<_>>()) {
                Some(near) => format!("did you mean `{near}`?"),
                None => "`kyverno-rs jp function` lists Kyverno's functions".to_owned(),
            };
            (format!("unknown function `{name}`"), help)
        }
        CallFault::WrongCount { given, signature } => {
            let plural = if *given == 1 { "" } else { "s" };
            (format!("`{name}` does not take {given} argument{plural}"), format!("call it as `{signature}`"))
        }
        CallFault::BadRegex(cause) => cel::describe_regex(name, cause),
    }
}
