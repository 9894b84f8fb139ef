//! Checks each `{{ }}`: its syntax, that its name is declared, and that it may stand where it does.

use std::borrow::Cow;
use std::ops::Range;

use super::{Policy, context, fields, matching};
use crate::jmespath::Expression;
use crate::policy::schema::{Findings, Mark};
use crate::policy::variables::{expression, find};
use crate::source::spelling::nearest;
use crate::value::Value;

pub(super) const SYNTAX_HELP: &str = "put a key that has `-`, `.` or `/` in double quotes, and text in single quotes";

/// Variables nested deeper than this are left to the engine.
const MAX_NESTING: usize = 16;

const USER_VARIABLES: [&str; 5] =
    ["serviceAccountName", "serviceAccountNamespace", "request.userInfo", "request.roles", "request.clusterRoles"];

pub(super) fn check(root: &Value, policy: &Policy<'_>, findings: &mut Findings) {
    let rules = policy.spec.field("rules").items();
    let runs_on_update = || rules.iter().any(|rule| policy.mutates_on_update(rule)) && has_variables(policy.spec);
    let userless_help = if policy.is_background {
        Some("set `spec.background: false`")
    } else {
        runs_on_update().then_some("set `mutateExistingOnPolicyUpdate: false`")
    };
    // Upstream quirk: one rule with targets lets the whole policy name the user.
    let has_targets = rules.iter().any(|rule| !rule.field("mutate").field("targets").is_null());
    let user_ban = userless_help.filter(|_| !has_targets);
    if let Some(help) = user_ban {
        // Upstream quirk: even a description is searched.
        for (key, annotation) in root.field("metadata").field("annotations").entries() {
            if key != "kubectl.kubernetes.io/last-applied-configuration" {
                for variable in variables(annotation.text()) {
                    refuse_user_variable(variable, Mark::Text(annotation, variable), help, findings);
                }
            }
        }
    }
    for rule in rules {
        if let Some(help) = userless_help {
            refuse_user_filters(rule, help, findings);
        }
        let has_targets = !rule.field("mutate").field("targets").is_null();
        let scope = Scope { rule, userless_help, user_ban, has_targets, sees_target: has_targets, in_foreach: false };
        scope.check_rule(findings);
    }
}

/// `text` with each of the `spans` replaced.
pub(super) fn fill_in<'a>(text: &'a str, spans: &[Range<usize>], placeholder: &str) -> Cow<'a, str> {
    if spans.is_empty() {
        return text.into();
    }
    let mut filled = String::with_capacity(text.len());
    let mut done = 0;
    for span in spans {
        filled.extend([text.get(done..span.start).unwrap_or_default(), placeholder]);
        done = span.end;
    }
    filled.push_str(text.get(done..).unwrap_or_default());
    filled.into()
}

fn variables(text: &str) -> impl Iterator<Item = &str> {
    find(text).into_iter().filter_map(|span| text.get(span))
}

fn has_variables(node: &Value) -> bool {
    !find(node.text()).is_empty()
        || node.items().iter().any(has_variables)
        || node.entries().iter().any(|(_, child)| has_variables(child))
}

fn refuse_user_filters(rule: &Value, help: &str, findings: &mut Findings) {
    for filter in matching::filters(rule.field("match")).chain(matching::filters(rule.field("exclude"))) {
        for key in matching::USER_FIELDS.into_iter().filter(|key| fields::is_set(filter.field(key))) {
            let message = format!("`{key}` needs a user, and there is none when the policy runs in the background");
            findings.refuse(Mark::Key(filter.field(key)), "user-in-background", message, help);
        }
    }
}

fn refuse_user_variable(variable: &str, mark: Mark<'_>, help: &str, findings: &mut Findings) -> bool {
    let is_named = |name: &&str| {
        variable.contains(name)
            && variable.match_indices(name).any(|(start, _)| {
                let (before, rest) = variable.split_at(start);
                !before.ends_with('.') && !rest.as_bytes().get(name.len()).is_some_and(|next| is_word(*next))
            })
    };
    let Some(name) = USER_VARIABLES.into_iter().find(is_named) else { return false };
    let message = format!("`{name}` needs a user, and there is none when the policy runs in the background");
    findings.refuse(mark, "user-in-background", message, help);
    true
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn refuse_any_variable(node: &Value, section: &str, findings: &mut Findings) {
    let mut refuse = |mark| {
        let help = "use a wildcard here, and test the variable in `preconditions`";
        findings.refuse(mark, "forbidden-variable", format!("`{section}` cannot have variables"), help);
    };
    variables(node.text()).for_each(|variable| refuse(Mark::Text(node, variable)));
    node.entries().iter().filter(|(key, _)| !find(key).is_empty()).for_each(|(_, child)| refuse(Mark::Key(child)));
    for child in node.items().iter().chain(node.entries().iter().map(|(_, child)| child)) {
        refuse_any_variable(child, section, findings);
    }
}

/// What the variables in one part of a rule may name.
#[derive(Clone, Copy)]
struct Scope<'a> {
    rule: &'a Value,
    /// If the policy also runs without a user, how to turn that off.
    userless_help: Option<&'static str>,
    /// The same, if naming the user is refused.
    user_ban: Option<&'static str>,
    has_targets: bool,
    sees_target: bool,
    in_foreach: bool,
}

impl Scope<'_> {
    fn check_rule(self, findings: &mut Findings) {
        let before_targets = Self { sees_target: false, ..self };
        for (key, section) in self.rule.entries() {
            match key.as_str() {
                "match" | "exclude" => refuse_any_variable(section, key, findings),
                "context" | "preconditions" => before_targets.walk(section, findings),
                "verifyImages" => section.items().iter().for_each(|entry| self.check_verification(entry, findings)),
                _ => self.walk(section, findings),
            }
        }
        for target in self.rule.field("mutate").field("targets").items() {
            for key in ["apiVersion", "kind", "namespace", "name"] {
                before_targets.walk(target.field(key), findings);
            }
        }
    }

    fn check_verification(self, entry: &Value, findings: &mut Findings) {
        for (key, field) in entry.entries() {
            match key.as_str() {
                "image" | "imageReferences" => refuse_any_variable(field, key, findings),
                // The conditions of an attestation name the fields of its own payload.
                "attestations" => (field.items().iter().flat_map(Value::entries))
                    .filter(|(key, _)| key != "conditions")
                    .for_each(|(_, part)| self.walk(part, findings)),
                _ => self.walk(field, findings),
            }
        }
    }

    fn walk(self, node: &Value, findings: &mut Findings) {
        match node {
            Value::String(text) => self.check_text(text, node, false, findings),
            Value::List(items) => items.iter().for_each(|item| self.walk(item, findings)),
            Value::Map(map) => {
                for (key, child) in map.entries() {
                    self.check_text(key, child, true, findings);
                    Self { in_foreach: self.in_foreach || key == "foreach", ..self }.walk(child, findings);
                }
            }
            _ => {}
        }
    }

    /// Works from the innermost variables outwards, reading each as `null` once it is checked, as Kyverno does.
    fn check_text(self, text: &str, node: &Value, is_key: bool, findings: &mut Findings) {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_NESTING {
            let spans = find(&text);
            let mut is_shallow = false;
            for variable in spans.iter().filter_map(|span| text.get(span.clone())) {
                let query;
                (query, is_shallow) = expression(variable);
                let mark = if is_key { Mark::Key(node) } else { Mark::Text(node, variable) };
                if !self.user_ban.is_some_and(|help| refuse_user_variable(variable, mark, help, findings)) {
                    self.check_query(&query, mark, findings);
                }
            }
            if spans.is_empty() || is_shallow || text.matches("{{").count() <= spans.len() {
                return;
            }
            text = fill_in(&text, &spans, "null").into_owned().into();
        }
    }

    fn check_query(self, query: &str, mark: Mark<'_>, findings: &mut Findings) {
        if query.is_empty() {
            let help = "name a variable, or write `\\{{` to keep the braces as text";
            return findings.refuse(mark, "invalid-jmespath", "the variable is empty", help);
        }
        if !is_plain_path(query)
            && let Err(cause) = Expression::parse(query)
        {
            let help = format!("{SYNTAX_HELP}; write `\\{{{{` to keep the braces as text");
            return findings.refuse(
                mark,
                "invalid-jmespath",
                format!("`{query}` is not valid JMESPath: {cause}"),
                help,
            );
        }
        // Upstream quirk: any name that starts with `element` counts.
        if query.starts_with("element") && !self.in_foreach {
            let help = "move it into a `foreach`; outside one, no name may start with `element`";
            return findings.refuse(mark, "forbidden-variable", format!("`{query}` is used outside `foreach`"), help);
        }
        let unquoted = if query.contains('"') { query.replace('"', "").into() } else { Cow::Borrowed(query) };
        if !self.is_built_in(&unquoted) && !self.is_declared(&unquoted) {
            findings.refuse(mark, "undeclared-variable", format!("`{query}` is not declared"), self.help(&unquoted));
        }
    }

    /// Upstream quirk: a built-in name or a function call anywhere in the query is enough, even inside a word.
    fn is_built_in(self, query: &str) -> bool {
        let has = |names: &[&str]| names.iter().any(|name| query.contains(name));
        let is_call =
            |window: &[u8]| matches!(window, [b'a'..=b'z' | b'0'..=b'9' | b'_', b'(', next] if !b"{}".contains(next));
        has(&["request.", "element", "@", "images", "image."])
            || (self.sees_target && has(&["target."]))
            || (self.userless_help.is_none() && has(&["serviceAccountName"]))
            || (self.userless_help.is_none() && !self.has_targets && has(&["request", "image"]))
            || query.as_bytes().windows(3).any(is_call)
    }

    /// Upstream quirk: a declared name need only start the query, and what a nested `foreach` declares is not seen.
    fn is_declared(self, query: &str) -> bool {
        let declares = |entry: &Value| {
            let Some(rest) = query.strip_prefix(entry.field("name").text()) else { return false };
            let part = rest.strip_prefix('.').and_then(|rest| rest.split('.').next());
            entry.field("configMap").is_null() || matches!(part, Some("data" | "metadata"))
        };
        let verifications = self.rule.field("verifyImages").items();
        let validates = verifications.iter().any(|entry| !entry.field("validate").is_null());
        let attestations = verifications.iter().flat_map(|entry| entry.field("attestations").items());
        context::entries(self.rule).chain(attestations.filter(|_| validates)).any(declares)
    }

    fn help(self, query: &str) -> String {
        let root = query.split(|letter| !u8::try_from(letter).is_ok_and(is_word)).next().unwrap_or_default();
        let is_config_map = |entry: &Value| entry.field("name").text() == root && !entry.field("configMap").is_null();
        if context::entries(self.rule).any(is_config_map) {
            return format!("read a ConfigMap as `{root}.data.KEY` or `{root}.metadata.KEY`");
        }
        if root == "target" {
            return "`target` is known only in the patches of a rule with `targets`, and in a target's own \
                    `context` and `preconditions`"
                .into();
        }
        if let Some(help) = self.userless_help.filter(|_| USER_VARIABLES.contains(&root)) {
            return help.into();
        }
        let declared = context::entries(self.rule).map(|entry| entry.field("name").text());
        let known: Vec<&str> = declared.chain(["request", "element", "images"]).collect();
        match nearest(root, &known).filter(|near| *near != root) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "declare it in the `context` of the rule or of its outermost `foreach`, even if `--set` or a \
                     values file gives its value"
                .into(),
        }
    }
}

/// Most variables are names joined by dots, which need no parser.
fn is_plain_path(query: &str) -> bool {
    query
        .split('.')
        .all(|name| name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.bytes().all(is_word))
}
