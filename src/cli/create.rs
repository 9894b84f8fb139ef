//! The flags of `create`, and the documents that they spell out.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{ArgAction, Args, Subcommand};

use super::expected::Expected;
use crate::run::{self, Console, IgnoreRules};
use crate::value::{Map, Str, Value, object};

const TEST_EXAMPLES: &str = "\
Examples:
  # Record today's results in kyverno-test.yaml, with the patched and generated resources beside it
  kyverno-rs create test policy.yaml -r resources.yaml

  # Print a test whose results you give
  kyverno-rs create test -p policy.yaml -r pod.yaml --pass require-team,team,web,default,Pod";

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Create {
    /// Write a test, from today's results or from flags
    #[command(after_long_help = TEST_EXAMPLES)]
    Test(Test),
    /// Write a values file
    #[command(after_long_help = "Examples:\n  kyverno-rs create values -g request.operation=UPDATE -o values.yaml")]
    Values(Values),
    /// Write a user info file
    #[command(after_long_help = "Examples:\n  kyverno-rs create user-info -u dana -g ops")]
    UserInfo(UserInfo),
    /// Write a PolicyException
    #[command(
        after_long_help = "Examples:\n  kyverno-rs create exception legacy --policy-rules require-limits,memory --any kind=Pod,name=old"
    )]
    Exception(Exception),
}

#[derive(Args)]
struct Output {
    /// Write to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Args)]
pub(super) struct Test {
    /// Policies to run. Their results are recorded in kyverno-test.yaml, or in the file that -o names
    #[arg(value_name = "POLICY", requires = "resource", conflicts_with_all = ["policy", "pass", "fail", "skip"])]
    recorded: Vec<String>,
    /// The test's name [default: the first policy's when recording, else test-name]
    #[arg(short, long)]
    name: Option<String>,
    /// A policy file to list, without running it
    #[arg(short, long, value_name = "FILE", value_delimiter = ',')]
    policy: Vec<String>,
    /// A resource file
    #[arg(short, long, value_name = "FILE", value_delimiter = ',')]
    resource: Vec<String>,
    /// A values file
    #[arg(short = 'f', long, value_name = "FILE")]
    values: Option<String>,
    /// A result that should pass: POLICY,RULE,RESOURCE,NAMESPACE,KIND and optionally a patched resource's file
    #[arg(long, value_name = "RESULT", value_parser = |text: &str| expectation(text, "pass"))]
    pass: Vec<Value>,
    /// A result that should fail, as for --pass
    #[arg(long, value_name = "RESULT", value_parser = |text: &str| expectation(text, "fail"))]
    fail: Vec<Value>,
    /// A result that should be skipped, as for --pass
    #[arg(long, value_name = "RESULT", value_parser = |text: &str| expectation(text, "skip"))]
    skip: Vec<Value>,
    /// Replace a recorded test that exists
    #[arg(long, requires = "recorded")]
    force: bool,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(super) struct Values {
    /// A namespace's labels: NAMESPACE,KEY=VALUE,...
    #[arg(short, long, value_name = "LABELS", value_parser = |text: &str| named(text, "labels"))]
    ns_selector: Vec<Value>,
    /// A value for all policies
    #[arg(short, long, value_name = "KEY=VALUE", value_delimiter = ',', value_parser = pair)]
    global: Vec<(Str, Value)>,
    /// A rule's values: POLICY,RULE,KEY=VALUE,...
    #[arg(long, value_name = "VALUES", value_parser = |text: &str| policy_values(text, "rules"))]
    rule: Vec<Value>,
    /// A resource's values: POLICY,RESOURCE,KEY=VALUE,...
    #[arg(long, value_name = "VALUES", value_parser = |text: &str| policy_values(text, "resources"))]
    resource: Vec<Value>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(super) struct UserInfo {
    /// The user's name
    #[arg(short, long, default_value = "", hide_default_value = true)]
    username: String,
    /// A Role that the user has
    #[arg(short, long, value_delimiter = ',')]
    role: Vec<String>,
    /// A ClusterRole that the user has
    #[arg(short, long, value_delimiter = ',')]
    cluster_role: Vec<String>,
    /// A group that the user is in
    #[arg(short, long, value_delimiter = ',')]
    group: Vec<String>,
    #[command(flatten)]
    output: Output,
}

#[derive(Args)]
pub(super) struct Exception {
    /// The exception's name
    name: String,
    /// The exception's namespace
    #[arg(long, default_value = "default")]
    namespace: String,
    /// Whether background scans honour it
    #[arg(short, long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "true", default_missing_value = "true", value_parser = BoolishValueParser::new())]
    background: bool,
    /// The rules to except: POLICY,RULE,...
    #[arg(long, required = true, value_name = "RULES", value_parser = excepted_rules)]
    policy_rules: Vec<Value>,
    /// A filter of which one must match: kind=,name=,namespace=,operation=
    #[arg(long, value_name = "FILTER", value_parser = filter)]
    any: Vec<Value>,
    /// A filter that must match, as for --any
    #[arg(long, value_name = "FILTER", value_parser = filter)]
    all: Vec<Value>,
    #[command(flatten)]
    output: Output,
}

impl Create {
    pub(super) fn run(self, ignore: IgnoreRules, console: &mut Console) -> u8 {
        let (document, Output { output }) = match self {
            Self::Test(test) if !test.recorded.is_empty() => {
                let Test { recorded: policies, resource: resources, name, values, force, output, .. } = test;
                let path = output.output.unwrap_or_else(|| "kyverno-test.yaml".into());
                return run::create::Recording { policies, resources, values, name, path, force, ignore }.run(console);
            }
            Self::Test(test) => {
                let name = test.name.as_deref().unwrap_or("test-name");
                let mut document = run::create::test(name, &test.policy, &test.resource, test.values.as_deref());
                document.set(&["results"], [test.pass, test.fail, test.skip].into_iter().flatten().collect());
                (document, test.output)
            }
            Self::Values(values) => {
                let document = object! {
                    "apiVersion" => "cli.kyverno.io/v1alpha1",
                    "kind" => "Values",
                    "policies" => by_policy(values.rule.into_iter().chain(values.resource)),
                    "globalValues" => Map::from_entries(values.global.into_iter().map(typed)),
                    "namespaceSelector" => Value::from_iter(values.ns_selector),
                };
                (document, values.output)
            }
            Self::UserInfo(user) => {
                let document = object! {
                    "apiVersion" => "cli.kyverno.io/v1alpha1",
                    "kind" => "UserInfo",
                    "roles" => strings(&user.role),
                    "clusterRoles" => strings(&user.cluster_role),
                    "userInfo" => object! { "username" => user.username.as_str(), "groups" => strings(&user.group) },
                };
                (document, user.output)
            }
            Self::Exception(exception) => {
                let filters = [("any", exception.any), ("all", exception.all)].into_iter();
                let filters = filters.filter(|(_, filters)| !filters.is_empty());
                let document = object! {
                    "apiVersion" => "kyverno.io/v2",
                    "kind" => "PolicyException",
                    "metadata" => object! { "name" => exception.name.as_str(), "namespace" => exception.namespace.as_str() },
                    "spec" => object! {
                        "background" => exception.background,
                        "match" => Map::from_entries(filters.map(|(key, list)| (key.into(), Value::from_iter(list)))),
                        "exceptions" => Value::from_iter(exception.policy_rules),
                    },
                };
                (document, exception.output)
            }
        };
        run::create::write(&document, output.as_deref(), console);
        0
    }
}

fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Value {
    texts.into_iter().map(|text| Value::from(text.as_ref())).collect()
}

fn expectation(text: &str, result: &str) -> Result<Value, Expected> {
    let parts: Vec<_> = text.split(',').collect();
    let ([policy, rule, name, namespace, kind], patched @ ([] | [_])) =
        parts.split_first_chunk().ok_or(Expected::Form("POLICY,RULE,RESOURCE,NAMESPACE,KIND"))?
    else {
        return Err(Expected::Form("at most a patched resource's file after the kind"));
    };
    let resource = if namespace.is_empty() { (*name).to_owned() } else { format!("{namespace}/{name}") };
    let mut row = object! { "policy" => *policy, "rule" => *rule, "kind" => *kind, "resources" => strings([resource]), "result" => result };
    if let [file] = patched {
        row.set(&["patchedResources"], (*file).into());
    }
    Ok(row)
}

fn pair(text: &str) -> Result<(Str, Value), Expected> {
    let pair = text.split_once('=').filter(|(key, _)| !key.is_empty());
    pair.map(|(key, value)| (key.into(), value.into())).ok_or_else(|| Expected::InPlaceOf("KEY=VALUE", text.into()))
}

/// Upstream pastes a value into YAML, so `3` and `true` are not strings.
fn typed((key, value): (Str, Value)) -> (Str, Value) {
    let read = crate::yaml::parse_str(value.text()).ok();
    (key, read.filter(|read| matches!(read, Value::Bool(_) | Value::Int(_) | Value::Float(_))).unwrap_or(value))
}

/// Reads `NAME,KEY=VALUE,...`.
fn named(text: &str, field: &str) -> Result<Value, Expected> {
    let mut parts = text.split(',');
    let mut value = object! { "name" => parts.next().unwrap_or_default() };
    let pairs = parts.map(|part| pair(part).map(|pair| if field == "labels" { pair } else { typed(pair) }));
    value.set(&[field], pairs.collect::<Result<Map, _>>()?.into());
    Ok(value)
}

fn policy_values(text: &str, field: &str) -> Result<Value, Expected> {
    let (policy, rest) = text.split_once(',').ok_or(Expected::Form("a policy, a name and values, parted by commas"))?;
    let mut value = object! { "name" => policy };
    value.set(&[field], Value::from_iter([named(rest, "values")?]));
    Ok(value)
}

/// Joins the entries for one policy, since a reader takes only one of them.
fn by_policy(entries: impl Iterator<Item = Value>) -> Value {
    let mut policies: Vec<Value> = Vec::new();
    for entry in entries {
        let Some(known) = policies.iter_mut().find(|known| known.field("name") == entry.field("name")) else {
            policies.push(entry);
            continue;
        };
        for (field, list) in entry.entries().iter().filter(|(field, _)| field != "name") {
            known.set(&[field], known.field(field).items().iter().chain(list.items()).cloned().collect());
        }
    }
    policies.into_iter().collect()
}

fn excepted_rules(text: &str) -> Result<Value, Expected> {
    let (policy, rules) = text.split_once(',').ok_or(Expected::Form("POLICY,RULE,..."))?;
    Ok(object! { "policyName" => policy, "ruleNames" => strings(rules.split(',')) })
}

fn filter(text: &str) -> Result<Value, Expected> {
    let mut resources = Value::from(Map::new());
    for part in text.split(',') {
        let (key, value) = pair(part)?;
        if !matches!(key.as_str(), "kind" | "name" | "namespace" | "operation") {
            return Err(Expected::InPlaceOf("`kind`, `name`, `namespace` or `operation`", key.into()));
        }
        let field = format!("{key}s");
        resources.set(&[&field], resources.field(&field).items().iter().cloned().chain([value]).collect());
    }
    Ok(object! { "resources" => resources })
}
