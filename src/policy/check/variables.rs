//! Checks each `{{ }}`: its syntax, that its name is declared, and that it may stand where it does.

use std::borrow::Cow;
use std::ops::Range;

use super::Policy;
use crate::jmespath::Expression;
use crate::policy::model::{AtSite, ContextEntry, Faults, ImageVerification, Mark, Model, Node, Rule, Site, Sited};
use crate::policy::variables::{expression, find};
use crate::source::spelling::nearest;
use crate::source::{Help, Remedy};
use crate::value::Value;

pub(super) const SYNTAX_HELP: &str = "put a key that has `-`, `.` or `/` in double quotes, and text in single quotes";

/// Variables nested deeper than this are left to the engine.
const MAX_NESTING: usize = 16;

const USER_VARIABLES: [&str; 5] =
    ["serviceAccountName", "serviceAccountNamespace", "request.userInfo", "request.roles", "request.clusterRoles"];

pub(super) fn check(model: &Model, policy: &Policy<'_>, faults: &mut Faults) {
    let rules = &policy.spec.rules;
    let runs_on_update = || {
        rules.iter().any(|rule| policy.spec.mutates_on_update(rule))
            && !policy.spec.find_all(|_, node| has_variables(node.text())).is_empty()
    };
    let userless_help = if policy.is_background() {
        Some(Help::from("set `spec.background: false`").by(Remedy::TurnOff(policy.spec.background.path())))
    } else {
        runs_on_update().then(|| "set `mutateExistingOnPolicyUpdate: false`".into())
    };
    let userless_help = userless_help.as_ref();
    // Upstream quirk: one rule with targets lets the whole policy name the user.
    let user_ban = userless_help.filter(|_| !rules.iter().any(|rule| rule.mutate.targets.is_given()));
    if let Some(help) = user_ban {
        // Upstream quirk: even a description is searched.
        for annotation in model.object.metadata.annotations.iter() {
            if annotation.key() != "kubectl.kubernetes.io/last-applied-configuration" {
                for variable in variables(annotation) {
                    refuse_user_variable(variable, || Mark::text(annotation, variable), help, faults);
                }
            }
        }
    }
    for rule in rules.iter() {
        if let Some(help) = userless_help {
            for field in rule.filters().flat_map(|filter| filter.user_fields()) {
                refuse_user(field.key(), Mark::Key(field), help, faults);
            }
        }
        if !rule.site().holds_any(&has_variable_in) {
            continue;
        }
        let has_targets = rule.mutate.targets.is_given();
        let scope = Scope { policy, rule, userless_help, user_ban, has_targets, sees_target: has_targets };
        scope.check_rule(faults);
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

fn has_variables(text: &str) -> bool {
    // Most texts are too short to repay a call of `memchr`.
    text.as_bytes().contains(&b'{') && !find(text).is_empty()
}

/// The nodes at or under `part` that have a variable in their key or their text.
fn holders(part: &impl Sited) -> Vec<Site> {
    part.find_all(has_variable_in)
}

fn has_variable_in(key: &str, node: &Value) -> bool {
    has_variables(key) || has_variables(node.text())
}

fn refuse_user(name: &str, mark: Mark<'_>, help: &Help, faults: &mut Faults) {
    let message = format!("`{name}` needs a user, and there is none when the policy runs in the background");
    faults.refuse(mark, "user-in-background", message, help.clone());
}

fn refuse_user_variable<'a>(variable: &str, mark: impl Fn() -> Mark<'a>, help: &Help, faults: &mut Faults) -> bool {
    let is_named = |name: &&str| {
        variable.contains(name)
            && variable.match_indices(name).any(|(start, _)| {
                let (before, rest) = variable.split_at(start);
                !before.ends_with('.') && !rest.as_bytes().get(name.len()).is_some_and(|next| is_word(*next))
            })
    };
    USER_VARIABLES.into_iter().find(is_named).map(|name| refuse_user(name, mark(), help, faults)).is_some()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

fn refuse_any_variable(section: &impl Sited, faults: &mut Faults) {
    for holder in holders(section) {
        let in_key = has_variables(holder.own_key()).then_some(Mark::Key(&holder));
        for mark in variables(holder.text()).map(|variable| Mark::text(&holder, variable)).chain(in_key) {
            let help = "use a wildcard here, and test the variable in `preconditions`";
            faults.refuse(mark, "forbidden-variable", format!("`{}` cannot have variables", section.key()), help);
        }
    }
}

/// What the variables in one part of a rule may name.
#[derive(Clone, Copy)]
struct Scope<'a> {
    policy: &'a Policy<'a>,
    rule: &'a Node<Rule>,
    /// If the policy also runs without a user, how to turn that off.
    userless_help: Option<&'a Help>,
    /// The same, if naming the user is refused.
    user_ban: Option<&'a Help>,
    has_targets: bool,
    sees_target: bool,
}

impl<'a> Scope<'a> {
    fn check_rule(self, faults: &mut Faults) {
        let (rule, before_targets) = (self.rule, Self { sees_target: false, ..self });
        let (context, preconditions) = (&rule.gate.context, &rule.gate.preconditions);
        refuse_any_variable(&rule.matched, faults);
        refuse_any_variable(&rule.excluded, faults);
        before_targets.walk(context, faults);
        before_targets.walk(preconditions, faults);
        self.walk(&rule.without(&[&rule.matched, &rule.excluded, context, preconditions, &rule.verify_images]), faults);
        rule.verify_images.iter().for_each(|entry| self.check_verification(entry, faults));
        for target in rule.mutate.targets.iter() {
            before_targets.walk(&target.only(&target.object.fields()), faults);
        }
    }

    fn check_verification(self, entry: &Node<ImageVerification>, faults: &mut Faults) {
        refuse_any_variable(&entry.image, faults);
        refuse_any_variable(&entry.references, faults);
        self.walk(&entry.without(&[&entry.image, &entry.references, &entry.attestations]), faults);
        // The conditions of an attestation name the fields of its own payload.
        for attestation in entry.attestations.iter() {
            self.walk(&attestation.without(&[&attestation.conditions]), faults);
        }
    }

    fn walk(self, part: &impl Sited, faults: &mut Faults) {
        for holder in holders(part) {
            self.check_text(holder.own_key(), &holder, true, faults);
            self.check_text(holder.text(), &holder, false, faults);
        }
    }

    /// Works from the innermost variables outwards, reading each as `null` once it is checked, as Kyverno does.
    fn check_text(self, text: &str, holder: &Site, is_key: bool, faults: &mut Faults) {
        let mut text = Cow::Borrowed(text);
        for _ in 0..MAX_NESTING {
            let spans = find(&text);
            let mut is_shallow = false;
            for variable in spans.iter().filter_map(|span| text.get(span.clone())) {
                let query;
                (query, is_shallow) = expression(variable);
                let mark = || if is_key { Mark::Key(holder) } else { Mark::text(holder, variable) };
                if !self.user_ban.is_some_and(|help| refuse_user_variable(variable, mark, help, faults)) {
                    self.check_query(&query, holder, mark, faults);
                }
            }
            if spans.is_empty() || is_shallow || text.matches("{{").count() <= spans.len() {
                return;
            }
            text = fill_in(&text, &spans, "null").into_owned().into();
        }
    }

    fn check_query<'m>(self, query: &str, holder: &Site, mark: impl Fn() -> Mark<'m>, faults: &mut Faults) {
        let unquoted = if query.contains('"') { query.replace('"', "").into() } else { Cow::Borrowed(query) };
        if query.is_empty() {
            let help = "name a variable, or write `\\{{` to keep the braces as text";
            faults.refuse(mark(), "invalid-jmespath", "the variable is empty", help);
        } else if !is_plain_path(query)
            && let Err(cause) = Expression::parse(query)
        {
            let help = format!("{SYNTAX_HELP}; write `\\{{{{` to keep the braces as text");
            faults.refuse(mark(), "invalid-jmespath", format!("`{query}` is not valid JMESPath: {cause}"), help);
        // Upstream quirk: any name that starts with `element` counts.
        } else if query.starts_with("element") && !holder.is_in_loop() {
            let help = "move it into a `foreach`; outside one, no name may start with `element`";
            faults.refuse(mark(), "forbidden-variable", format!("`{query}` is used outside `foreach`"), help);
        } else if !self.is_built_in(&unquoted) && !self.is_declared(&unquoted) {
            let message = format!("`{query}` is not declared");
            faults
                .refuse(mark(), "undeclared-variable", message, self.help(&unquoted, holder))
                .rests_on(self.declarers());
        }
    }

    /// The entries of the rule itself, of its outermost `foreach` loops and of its targets.
    fn context(self) -> impl Iterator<Item = &'a Node<ContextEntry>> {
        self.rule.gates().flat_map(|gate| gate.context.iter())
    }

    /// The fields that bear on which names are known.
    fn declarers(self) -> impl Iterator<Item = &'a dyn AtSite> {
        let (rule, background) = (self.rule, &self.policy.spec.background);
        let owners: [&dyn AtSite; 8] = [
            background,
            &rule.validate,
            &rule.mutate,
            &rule.generate,
            &rule.validate.checks.loops,
            &rule.mutate.patches.loops,
            &rule.mutate.targets,
            &rule.generate.loops,
        ];
        let contexts = rule.gates().map(|gate| &gate.context as &dyn AtSite);
        owners.into_iter().chain(contexts).chain(self.context().map(|entry| &entry.name as &dyn AtSite))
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
        let declares = |name: &str, is_config_map: bool| {
            let Some(rest) = query.strip_prefix(name) else { return false };
            let part = rest.strip_prefix('.').and_then(|rest| rest.split('.').next());
            !is_config_map || matches!(part, Some("data" | "metadata"))
        };
        let verifications = &self.rule.verify_images;
        let mut attestations = verifications.iter().flat_map(|entry| entry.attestations.iter());
        self.context().any(|entry| declares(&entry.name, entry.config_map.is_given()))
            || (verifications.iter().any(|entry| entry.validate.is_given())
                && attestations.any(|attestation| declares(&attestation.name, false)))
    }

    fn help(self, query: &str, holder: &Site) -> Help {
        let root = query.split(|letter| !u8::try_from(letter).is_ok_and(is_word)).next().unwrap_or_default();
        if self.context().any(|entry| entry.name.is(root) && entry.config_map.is_given()) {
            return format!("read a ConfigMap as `{root}.data.KEY` or `{root}.metadata.KEY`").into();
        }
        if root == "target" {
            return "`target` is known only in the patches of a rule with `targets`, and in a target's own \
                    `context` and `preconditions`"
                .into();
        }
        if let Some(help) = self.userless_help.filter(|_| USER_VARIABLES.contains(&root)) {
            return help.clone();
        }
        let declared = self.context().map(|entry| &*entry.name);
        let known: Vec<&str> = declared.chain(["request", "element", "images"]).collect();
        match nearest(root, &known).filter(|near| *near != root) {
            Some("element") if !holder.is_in_loop() => {
                "did you mean `element`? It exists only inside a `foreach`".into()
            }
            Some(near) => Help::did_you_mean(root, near),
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
