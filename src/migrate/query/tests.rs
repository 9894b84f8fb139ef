//! Each query runs as JMESPath and as its translation, with and without a schema.

use super::{Holes, Start, answer};
use crate::cel::{Activation, Environment, Error, Expr, Global, Host, Program, Val};
use crate::jmespath::{Expression, Surroundings};
use crate::migrate::scope::{Scope, Variables};
use crate::migrate::template;
use crate::migrate::term::{Sort, Term};
use crate::schema::Schema;
use crate::value::{JsonStyle, Str, Value, object};

const PODS: [&str; 2] = [
    r#"{"kind": "Pod", "metadata": {"name": "web-1", "creationTimestamp": "2024-01-01T10:00:00Z",
        "labels": {"app": "web", "n": "12", "v": "1.4.2", "web": "it's", "e": ""}, "annotations": {"j": "{\"a\": [1, 2]}"}},
      "spec": {"priority": 7, "hostPID": false, "volumes": [{"name": "h", "hostPath": {"path": "/x"}}, {"name": "e", "emptyDir": {}}],
        "containers": [
          {"name": "a", "image": "r.io:443/t/a:1", "args": ["x", "y"], "ports": [{"containerPort": 80}, {"containerPort": 8}],
           "resources": {"limits": {"memory": "1Gi"}, "requests": {"memory": "256Mi"}}},
          {"name": "b", "image": "b"}],
        "initContainers": [{"name": "c", "image": "c:2", "args": []}]}}"#,
    r#"{"kind": "Pod", "metadata": {"name": "x"}, "spec": {"containers": [{"name": "a", "image": "a"}]}}"#,
];

/// `S` and `M` stand for the Pod's `spec` and `metadata`.
const QUERIES: &str = r#"S.[ephemeralContainers, initContainers, containers][].name
S.[initContainers, containers][].args[]
S.containers[*].ports[*].containerPort
S.containers[?args].name | [0]
S.containers[?name != 'a' || !args].image
S.containers[-1].name
S.containers[1:].name
S.containers[:-1].name
S.containers[::-1].name
S.containers[].{n: name, a: args}
S.containers[].[name, args]
S.containers[].resources.keys(@)[]
S.containers[?contains(args, 'x')].name[]
S.containers[].ports[?containerPort > `10`][].containerPort
S.volumes[?emptyDir].name
S.volumes[?contains(keys(@), 'emptyDir')] || `[]` | length(@)
S.volumes[].secret || '' | length(@)
S.hostPID || 'unset'
S.hostPID && S.priority
S.priority || `3`
S.priority > `5`
S.priority == S.activeDeadlineSeconds
[S.priority, S.nodeName][*]
M.labels.e || M.labels.none || M.name
M.labels.* | sort(@)
keys(M.labels)[?starts_with(@, 'w')]
not_null(M.labels.none, M.labels.e, 'x')
to_string(S.priority)
to_string(M.labels)
to_number(M.labels.n)
to_number(M.name)
to_array(M.name)
type(S.volumes)
merge(M.labels || `{}`, {app: 'z', k: M.name})
items(M.labels, 'k', 'v')[?v == 'web'].k
lookup(M.labels, M.labels.app)
label_match(`{"app": "web"}`, M.labels)
object_from_lists(split('a,b,a', ','), S.containers[].name)
map(&args, S.containers)
sort_by(S.containers, &image)[].name
max_by(S.containers, &name).name
max(S.containers[].ports[].containerPort)
avg(S.containers[].ports[].containerPort)
add(S.priority, `1.5`)
modulo(S.priority, `4`)
join('-', S.containers[].name)
split(M.name, '-')[1]
replace(M.name, 'e', 'E', `1`)
truncate(M.name, `3`)
trim(M.name, 'w-1')
trim(M.name, 'x')
trim(M.name, 'wb1-')
regex_replace_all('e', M.name, '\1')
regex_replace_all('e', M.name, '$0$0')
trim_prefix(M.name, 'web')
regex_match('^\d+$', M.labels.n)
regex_replace_all('(\w+)-(\d)', M.name, '${2}\ $1 $1x $$ $9')
regex_replace_all_literal('-', M.name, '$1\1')
pattern_match('w?b*', M.name)
pattern_match(M.name, 'web-1')
semver_compare(M.labels.v, '>=1.4.0 <2.0.0 || 3.x')
semver_compare(M.name, '<0.0.1')
base64_decode(base64_encode(M.name))
sha256(M.name)
parse_json(M.annotations.j).a[1]
parse_yaml(M.annotations.j).a
image_normalize(S.containers[0].image)
time_diff(M.creationTimestamp, '2024-01-02T11:30:05Z')
time_diff(M.creationTimestamp, '2024-01-01T09:58:00Z')
time_add(M.creationTimestamp, '90m')
time_before(M.creationTimestamp, '2025-01-01T00:00:00Z')"#;

struct Run {
    object: Value,
    programs: Vec<Program>,
}

impl Activation for Run {
    fn global(&self, _: Global) -> Val {
        Val::from(&self.object)
    }

    fn variable(&self, index: usize) -> Result<Val, Error> {
        self.programs[index].evaluate(self)
    }

    fn variable_program(&self, index: usize) -> Option<&Program> {
        self.programs.get(index)
    }

    fn host(&self) -> &dyn Host {
        self
    }
}

impl Host for Run {
    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        0
    }
}

fn pod() -> Sort {
    Sort::Schema(Schema::builtin("v1", "Pod").unwrap())
}

/// The value as JSON, or the error.
fn evaluate(expr: &Expr, variables: &Variables, object: &str) -> String {
    let (names, mut all): (Vec<Str>, Vec<Expr>) = variables.0.borrow().iter().cloned().unzip();
    all.push(expr.clone());
    let environment = Environment { globals: &[Global::Object], variables: &names, is_strict: true };
    let programs = all.iter().map(|own| Program::compile(&own.print(), &environment).unwrap()).collect();
    let result = Run { object: Value::from_json(object).unwrap(), programs }.variable(names.len());
    result.and_then(|value| value.to_value()).map_or_else(|error| error.to_string(), |it| it.to_json_as(JsonStyle::Go))
}

fn spelt_out(text: &str) -> String {
    text.replace("S.", "request.object.spec.").replace("M.", "request.object.metadata.")
}

/// What `check` makes of a template, or the reason for refusing it.
fn with_template(text: &str, check: &dyn Fn(&Term, &Variables) -> String) -> String {
    let variables = Variables::default();
    let term = template::translate(&spelt_out(text).into(), &Scope::new(pod(), false, &variables));
    term.map_or_else(|refusal| refusal.reason, |term| check(&term, &variables))
}

#[test]
fn a_translation_gives_what_its_query_gives() {
    let mut differences = Vec::new();
    for (query, subject) in QUERIES.lines().flat_map(|query| [(query, pod()), (query, Sort::Unknown)]) {
        let (text, variables) = (spelt_out(query), Variables::default());
        let found = answer(&text, Start::Braces, &Holes::default(), &Scope::new(subject, false, &variables)).unwrap();
        for object in PODS {
            let root = object! { "request" => object! { "object" => Value::from_json(object).unwrap() } };
            let clock = Surroundings { now: jiff::Timestamp::UNIX_EPOCH, seed: || 0 };
            let wanted = Expression::parse(&text).unwrap().search(&root, &clock);
            let (expr, wanted) = match wanted {
                Ok(value) if value.as_f64().is_some_and(f64::is_nan) => continue,
                Ok(value) => (found.term.or_null(), value.to_json_as(JsonStyle::Go)),
                Err(_) => (found.resolves(), "false".into()),
            };
            let own = evaluate(&expr, &variables, object);
            if own != wanted {
                differences.push(format!("{query}: {own} for {wanted} from {}", expr.print()));
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
}

#[test]
fn templates_keep_types_and_text() {
    for (text, expected) in [
        ("{{ S.priority }}", "7"),
        (r"{{ S.priority }}: \{{ a }} ' + {{ S.containers[0].args }}", r#""7: {{ a }} ' + [\"x\",\"y\"]""#),
        (r#"{{ M.labels."{{ M.labels.app }}" }}"#, r#""it's""#),
        ("{{ to_upper('<{{ M.labels.web }}') | length(@) }}", "5"),
        ("{{ S.containers[{{ length(S.initContainers) }}].name }}", r#""b""#),
        ("{{ label_match(`{{ M.labels }}`, M.labels) }}", "true"),
        ("{{ divide('{{ S.containers[0].resources.limits.memory }}', '256Mi') }}", "4"),
        (
            "{{ images.containers.*.[registry, path, name, tag] }}",
            r#"[["r.io:443","t/a","a","1"],["docker.io","b","b","latest"]]"#,
        ),
    ] {
        assert_eq!(
            with_template(text, &|term, variables| evaluate(&term.or_null(), variables, PODS[0])),
            expected,
            "{text}"
        );
    }
}

#[test]
fn an_image_is_split_without_the_regex_library() {
    let query =
        "{{ images.containers.a.[registry, path, name, tag || '-', digest || '-', reference, referenceWithTag] }}";
    for (image, expected) in [
        ("a", "docker.io a a latest - docker.io/a:latest docker.io/a:latest"),
        ("t/a:1.2", "docker.io t/a a 1.2 - docker.io/t/a:1.2 docker.io/t/a:1.2"),
        ("localhost/a", "localhost a a latest - localhost/a:latest localhost/a:latest"),
        ("r:80/t/a", "r:80 t/a a latest - r:80/t/a:latest r:80/t/a:latest"),
        ("r:80/a@sha256:0f", "r:80 a a - sha256:0f r:80/a@sha256:0f r:80/a:"),
        ("a.b:1@sha256:0f", "docker.io a.b a.b 1 sha256:0f docker.io/a.b@sha256:0f docker.io/a.b:1"),
    ] {
        let object = format!(r#"{{"spec": {{"containers": [{{"name": "a", "image": "{image}"}}]}}}}"#);
        let found = with_template(query, &|term, variables| {
            assert!(!term.expr.print().contains("regex."));
            evaluate(&term.or_null(), variables, &object)
        });
        assert_eq!(found, format!(r#"["{}"]"#, expected.replace(' ', r#"",""#)));
    }
}

#[test]
fn common_queries_read_plainly() {
    for (text, expected) in [
        ("{{ M.labels.app || '' }}", "object.metadata.?labels.?app.orValue('')"),
        ("{{ S.[ephemeralContainers, initContainers, containers][] }}", "variables.allContainers"),
        ("{{ S.volumes[].name || `[]` | length(@) }}", "size(object.spec.?volumes.orValue([]))"),
        ("{{ trim(M.name, 'x') }}", "object.metadata.name.find('(?s)[^x](.*[^x])?')"),
        ("{{ regex_replace_all('-', M.name, '_') }}", "object.metadata.name.replace('-', '_')"),
        ("{{ contains(keys(request.object.spec), 'tls') }}", "'tls' in object.spec"),
    ] {
        assert_eq!(with_template(text, &|term, _| term.expr.print()), expected);
    }
}

#[test]
fn what_has_no_faithful_form_is_refused() {
    let doubling = format!("{{{{ M.name{} }}}}", " | [@, @]".repeat(40));
    for (text, reason) in [
        ("{{ request.roles }}", "cannot read `request.roles`"),
        ("{{ path_canonicalize(M.name) }}", "what `path_canonicalize` does"),
        ("{{ images.containers }}", "only an image's registry"),
        ("{{ add(S.overhead.cpu, '1') }}", "cannot write it"),
        ("{{ unknown }}", "never has a value"),
        (&doubling, "parts in CEL"),
    ] {
        let found = with_template(text, &|term, _| term.expr.print());
        assert!(found.contains(reason), "{text}: {found}");
    }
}
