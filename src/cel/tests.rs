//! The language: values, compile errors, tracing a failure to its field, and limits.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::value::{Str, Value};

const POD: &str = r#"{"kind": "Pod", "metadata": {"name": "web", "labels": {"app": "web", "a/b": "x"}, "annotations": {}},
  "spec": {"none": null, "containers": [
    {"name": "a", "image": "a:1", "securityContext": {"privileged": false, "add": ["KILL"]}},
    {"name": "b", "image": "b:latest", "securityContext": {"privileged": true, "add": ["KILL", "ALL"]}}],
  "initContainers": [{"name": "c", "image": "c"}]}}"#;

const VARIABLES: [(&str, &str); 3] = [
    ("all", "object.spec.containers + object.spec.?initContainers.orValue([])"),
    ("named", "variables.all.all(c, c.name != 'c')"),
    ("broken", "1 / 0"),
];

struct Fixture {
    object: Value,
    names: Vec<Str>,
    programs: Vec<Program>,
}

impl Fixture {
    fn new() -> Self {
        let mut fixture = Self { object: Value::from_json(POD).unwrap(), names: Vec::new(), programs: Vec::new() };
        VARIABLES.into_iter().for_each(|(name, text)| fixture.define(name, text));
        fixture
    }

    fn define(&mut self, name: &str, text: &str) {
        self.programs.push(self.compile(text).unwrap());
        self.names.push(name.into());
    }

    fn compile(&self, text: &str) -> Result<Program, CompileError> {
        Program::compile(text, &Environment { globals: &[Global::Object], variables: &self.names, is_strict: true })
    }

    /// The value as JSON, or the error.
    fn run(&self, text: &str) -> String {
        let value = self.compile(text).unwrap().evaluate(self).and_then(|value| value.to_value());
        value.map_or_else(|error| error.to_string(), |value| value.to_json())
    }
}

impl Activation for Fixture {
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

impl Host for Fixture {
    fn now(&self) -> jiff::Timestamp {
        jiff::Timestamp::UNIX_EPOCH
    }

    fn seed(&self) -> u64 {
        fastrand::u64(..)
    }
}

fn on_big_stack(test: fn()) {
    std::thread::Builder::new().stack_size(64 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn expressions_have_their_values_and_errors() {
    let fixture = Fixture::new();
    for (text, expected) in [
        ("[7 / 2, -7 % 2, 2u * 3u, 1.0 / 0.0, 1 < 1.5, 2u == 2.0]", r#"[3,-1,6,"Infinity",true,true]"#),
        ("9223372036854775807 + 1", "integer overflow"),
        ("0u - 1u", "unsigned integer overflow"),
        ("object.spec.none + 1", "no such overload: _+_"),
        ("object.kind < 1", "no such overload"),
        ("size(object.spec.none)", "no such overload: size"),
        ("int(object.spec)", "no such overload: int(map)"),
        ("{'a': 1, 'a': 2}", r#"{"a":2}"#),
        ("timestamp('9999-12-31T23:59:58.5Z') + duration('1s')", r#""9999-12-31T23:59:59.5Z""#),
        ("timestamp('9999-12-31T23:59:59Z') + duration('1s')", "timestamp overflow"),
        ("cel.bind(t, timestamp(253402300799), [t > timestamp(0), t == t, t.getDate()])", "[true,true,31]"),
        ("1 % 0", "modulus by zero"),
        ("[object.x || true, object.x && false, [0, 1].exists(n, 1 / n == 1)]", "[true,false,true]"),
        ("object.x || object.y", "no such key: x"),
        ("object.spec.none.x", "no such key: x"),
        ("object.spec.containers[2]", "index out of bounds: 2"),
        ("[has(object.spec.none), has(object.spec.none.x), has(object.?x.y)]", "[true,false,false]"),
        ("[object.?x.y.orValue(1), object.kind.orValue(2), object.?x.or(object.?kind).value()]", r#"[1,"Pod","Pod"]"#),
        ("[?object.?x, {?'a': object.?x, ?'b': [5][?0]}]", r#"[{"b":5}]"#),
        ("object.?kind.optMap(k, k + '!').orValue(1 / 0)", r#""Pod!""#),
        ("object.metadata.labels.`a/b`", r#""x""#),
        ("[1, 2, 3].map(n, n > 1, [10].map(m, m + n))", "[[12],[13]]"),
        ("[[1, 2].exists_one(n, n > 0), [5, 1].existsOne(i, n, i == n)]", "[false,true]"),
        ("{'a': 1}.transformMap(k, v, v + 1).transformMapEntry(k, v, {v: k})", r#"{"2":"a"}"#),
        ("[1, 2].transformMapEntry(i, v, {'k': v})", "insert failed: key k already exists"),
        ("['bb', 'a'].sortBy(s, size(s))", r#"["a","bb"]"#),
        ("cel.bind(unused, 1 / 0, cel.bind(object, 2, [object, .object.kind]))", r#"[2,"Pod"]"#),
        ("cel.bind(optional, 'ab', optional.size())", "2"),
        ("[size(variables.all), variables['named'], has(variables.x), variables.?x.orValue(0)]", "[3,false,false,0]"),
        ("size(variables)", "division by zero"),
        ("Object{spec: Object.spec{a: [JSONPatch{op: 'add'}]}}", r#"{"spec":{"a":[{"op":"add"}]}}"#),
        ("[type(1) == int, type(duration('1s')) == google.protobuf.Duration]", "[true,true]"),
        ("[string(1500000.0), string(0.5), int('-3'), b'a']", r#"["1.5e+06","0.5",-3,"YQ=="]"#),
        ("timestamp('2024-02-28T23:00:00Z') + duration('90m')", r#""2024-02-29T00:30:00Z""#),
        ("[google.protobuf.Int64Value{value: 1} + 1, google.protobuf.StringValue{}]", r#"[2,""]"#),
        ("[google.protobuf.FloatValue{value: 0.1} == 0.1, google.protobuf.Value{}]", "[false,null]"),
        ("google.protobuf.Duration{seconds: 1, nanos: -5} == duration('999999995ns')", "true"),
        ("google.protobuf.Timestamp{seconds: 60}", r#""1970-01-01T00:01:00Z""#),
        ("type(google.protobuf.Struct{fields: {'a': [1]}}.a[0])", r#""double""#),
        (
            "google.protobuf.Int32Value{value: 2147483648}",
            "field type conversion error for google.protobuf.Int32Value.value value type: integer overflow",
        ),
        ("timestamp(0).getHours('-02:30')", "21"),
        ("timestamp('2024-01-02T03:04:05.50-03:30') - duration('1h')", r#""2024-01-02T02:04:05.5-03:30""#),
        (
            "cel.bind(t, timestamp('2024-01-02T03:04:05+02:00'), [t.getHours(), time.toCron(t), time.truncate(t, duration('1h'))])",
            r#"[1,"4 3 2 1 2","2024-01-02T03:00:00+02:00"]"#,
        ),
        ("object.spec[?object.spec.none]", "invalid qualifier type: null_type"),
        ("[{1.5: 1}[1.5], {1: 2}[1.0], 1 in {1.0: 3}, size({object.spec.none: 4})]", "[1,2,false,1]"),
        (
            "'%d'.format([1.5])",
            "error during formatting: decimal clause can only be used on integers, was given double",
        ),
        ("'%f'.format([1])", "error during formatting: fixed-point clause can only be used on doubles, was given int"),
        (
            "'%e %.2e %e %f'.format([1500.0, -0.00012, 'NaN', -1.0 / 0.0])",
            r#""1.500000×10⁰³ -1.200000×10⁻⁰⁴    NaN -∞""#,
        ),
        ("object.kind.matches('^P\\\\w+$') && object.kind.matches(object.kind)", "true"),
    ] {
        assert_eq!(fixture.run(text), expected, "{text}");
    }
}

#[test]
fn compile_errors_point_at_their_text() {
    for (text, message, marked, help) in [
        ("'é' + objet.kind", "unknown name `objet`", "objet", Some("did you mean `object`?")),
        ("(1) + variables.nmaed", "unknown variable `nmaed`", "nmaed", Some("did you mean `named`?")),
        (
            "[1].all(x, x.startswith('a'))",
            "unknown function `startswith`",
            "startswith",
            Some("did you mean `startsWith`?"),
        ),
        ("optional.off(1)", "unknown function `optional.off`", "optional.off", Some("did you mean `optional.of`?")),
        ("Objet{a: 1}", "unknown type `Objet`", "Objet", Some("did you mean `Object`?")),
        (
            "'a'.contains()",
            "`contains` does not take 0 arguments",
            "contains",
            Some("call it as `<string>.contains(string) -> bool`"),
        ),
        ("[1].all(true)", "`all` does not take 1 argument", "all", None),
        ("[1].all(1, true)", "expected a simple name for the macro to bind", "1", None),
        ("1 +\n size(1) size(2)", "syntax error: unexpected `size`", "size", None),
        ("(1 +", "syntax error: the expression ends too early", "", None),
    ] {
        let error = Fixture::new().compile(text).unwrap_err();
        assert_eq!(
            (error.message.as_str(), text.get(error.span).unwrap(), error.help.as_deref()),
            (message, marked, help)
        );
    }
}

#[test]
fn a_failure_is_traced_to_its_field() {
    let fixture = Fixture::new();
    let blame = |text| fixture.compile(text).unwrap().blame(&fixture, &fixture.object);
    for (text, path, label) in [
        (
            "variables.all.all(c, !has(c.securityContext) || c.securityContext.privileged == false)",
            "spec.containers[1].securityContext.privileged",
            "`c.securityContext.privileged == false` is false",
        ),
        ("variables.named", "spec.initContainers[0].name", "`c.name != 'c'` is false"),
        (
            "true && has(object.metadata.annotations.x)",
            "metadata.annotations.x",
            "`has(object.metadata.annotations.x)` is false",
        ),
        (
            "!variables.all.exists(c, c.image.endsWith('t'))",
            "spec.containers[1].image",
            "`c.image.endsWith('t')` is true",
        ),
        ("variables.all.map(c, c.image).all(i, i != 'c')", "spec.initContainers[0].image", "`i != 'c'` is false"),
        (
            "variables.all.all(c, c.?securityContext.add.orValue([]).all(a, a in ['KILL']))",
            "spec.containers[1].securityContext.add[1]",
            "`a in ['KILL']` is false",
        ),
        ("cel.bind(l, object.metadata.labels, ['app', 'x'].all(k, k in l))", "metadata.labels.x", "`k in l` is false"),
        ("object.metadata.labels.all(k, k == 'app')", "metadata.labels.a/b", "`k == 'app'` is false"),
        (
            "object.spec.containers.exists(c, false)",
            "spec.containers",
            "`object.spec.containers.exists(c, false)` is false",
        ),
        ("object.kind == 'Pod' ? false : true", "kind", "`object.kind == 'Pod'` is true"),
        ("-1 > (object.spec.a.b)", "spec.a", "`-1 > (object.spec.a.b)` fails: no such key: a"),
        (
            "variables.all.filter(c, c.name == 'b') == []",
            "spec.containers[1]",
            "`variables.all.filter(c, c.name == 'b') == []` is false",
        ),
    ] {
        let culprit = blame(text).unwrap();
        assert_eq!((culprit.path.to_string().as_str(), culprit.label.as_str()), (path, label));
    }
    assert!(blame("1 > 2").is_none());
    assert!(blame("object.kind == 'Pod'").is_none());
}

#[test]
fn runaway_expressions_meet_the_cost_limit() {
    let doubled =
        |seed: &str, step: &str| format!("[{seed}]{}.size() > 0 || true", format!(".map(x, {step})").repeat(60));
    for text in [doubled("'ab'", "x + x"), doubled("1", "[x, x]")] {
        assert_eq!(Fixture::new().run(&text), Error::CostLimit.to_string());
    }
}

#[test]
fn depth_is_limited() {
    on_big_stack(|| {
        let mut fixture = Fixture::new();
        for (open, close) in [("(", ")"), ("[", "]"), ("", ".a"), ("", "+1"), ("", "[0]"), ("true?1:", ""), ("!(", ")")]
        {
            let nested = |depth| format!("{}object{}", open.repeat(depth), close.repeat(depth));
            assert!(fixture.compile(&nested(100)).is_ok(), "{open}{close}");
            assert!(fixture.compile(&nested(10_000)).unwrap_err().message.contains("nested"), "{open}{close}");
        }
        assert_eq!(fixture.run(&format!("{}true", "object.kind == 'x' || ".repeat(2_000))), "true");
        assert!(fixture.run(&format!("[1]{}", ".map(x, [[[x]]])".repeat(100))).contains("nested"));
        (0..3_000).for_each(|_| fixture.define("broken", "variables.broken"));
        assert_eq!(fixture.run("variables.broken"), "variables refer to each other too deeply");
    });
}

const PIECES: &[&str] = &[
    "object",
    ".spec",
    ".?a",
    ".",
    "x",
    ".all(x,",
    ".map(x,",
    "has(",
    "size(",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ":",
    "?",
    "!",
    "-",
    "+",
    "&&",
    "||",
    "==",
    " in ",
    "1",
    "0x",
    "1e",
    "u",
    "'",
    "\"",
    "'''",
    "b",
    "r",
    "\\",
    "\\u",
    "\\x",
    "\\0",
    "é",
    "`",
    "//",
    "\n",
    "Object",
    "variables",
    "null",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 5_000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_program_or_an_error_within_it(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..8)) {
        let (text, fixture) = (pieces.concat(), Fixture::new());
        let span = fixture.compile(&text).map_or_else(|error| error.span, |program| {
            program.blame(&fixture, &fixture.object);
            program.root.span
        });
        prop_assert!(text.get(span).is_some());
    }
}
