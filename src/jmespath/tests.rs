//! The language: syntax, the missing-key rule, limits and static inspection.

use super::*;
use crate::value::Path;

const INPUT: &str = r#"{"a":{"b":1,"n":null},"l":[{"x":1},{"y":2},{"x":3}],"s":"t","d":[0,1,2,3,4],"m":[[1,null],2]}"#;

struct Variables(Value);

impl Root for Variables {
    fn variable(&self, name: &str) -> Result<Option<&Value>, Error> {
        if name == "broken" { Err(Error::Load("no such ConfigMap".into())) } else { Ok(self.0.get(name)) }
    }

    fn whole(&self) -> Value {
        self.0.clone()
    }

    fn now(&self) -> jiff::Timestamp {
        "2026-03-04T05:06:07.5Z".parse().unwrap()
    }

    fn seed(&self) -> u64 {
        fastrand::u64(..)
    }
}

pub(super) fn evaluate(text: &str) -> Result<Value, Error> {
    Expression::parse(text).unwrap().evaluate(&Variables(Value::from_json(INPUT).unwrap()))
}

/// Checks lines of the form `expression => JSON` or `expression => error: message`.
pub(super) fn check(table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (text, wanted) = line.rsplit_once(" => ").unwrap();
        let got = evaluate(text).map_or_else(|error| format!("error: {error}"), |value| value.to_json());
        assert_eq!(got, wanted, "{text}");
    }
}

#[test]
fn selects_projects_and_compares() {
    check(
        r#"
        "a".b => 1
        @.l[-1].x => 3
        l[9] => null
        l[*].x => [1,3]
        l[?x > `1`].x | [0] => 3
        m[] => [1,2]
        a.* => [1]
        d[1:3] => [1,2]
        d[::-2] => [4,2,0]
        d[3:0:-1] => [3,2,1]
        d[-9:9223372036854775807:9223372036854775807] => [0]
        d[:-9:-1] => [4,3,2,1,0]
        d[::0] => error: Invalid slice, step cannot be 0
        {k: s, "l m": [a.b]} => {"k":"t","l m":[1]}
        a.n.[b] => null
        'it\'s \d' => "it's \\d"
        `"\`"` => "`"
        a.b == `1.0` => true
        'a' < 'b' => null
        `0` && `[]` || s => "t"
        keys(@)[0] => "a"
        "#,
    );
}

#[test]
fn a_missing_key_is_an_error_that_most_operators_read_as_null() {
    check(
        r#"
        a.z => error: Unknown key "z" in path
        z[0] => error: Unknown key "z" in path
        s && z => error: Unknown key "z" in path
        a.n.z => null
        s.z => null
        z || y => null
        z && s => null
        !z => true
        z == null => true
        z | type(@) => "null"
        a | z => null
        z[:1] => null
        [z] => [null]
        not_null(z, y, x, w, s) => "t"
        map(&x, l) => [1,null,3]
        "#,
    );
}

#[test]
fn keeps_upstreams_quirks() {
    check(
        r#"
        abs(s)[] => null
        abs(s)[?x] => null
        abs(s).* => null
        abs(s)[*] => error: Invalid type for: t, expected: []jmespath.JpType{"number"}
        a.*.type(@) => ["null","null","number","null"]
        [compare(s, s) == `0`, compare(s, s) < `1`, compare(s, s) == compare('', '')] => [false,null,true]
        contains(s s,) => true
        {x: s y: s} => {"x":"t","y":"t"}
        s || nope() => "t"
        nope() => error: unknown function: nope
        abs() => error: incorrect number of args
        "#,
    );
}

#[test]
fn nothing_swallows_a_failed_load() {
    for text in ["broken || s", "broken[]", "broken[?x]", "broken.*", "[broken]", "!broken", "@ | broken"] {
        assert_eq!(evaluate(text), Err(Error::Load("no such ConfigMap".into())), "{text}");
    }
}

#[test]
fn syntax_errors_have_a_place() {
    for (text, message, offset) in [
        ("", "Incomplete expression", 0),
        ("a.", "Expected identifier, lbracket, or lbrace", 2),
        ("a b", "Unexpected token at the end of the expression: tUnquotedIdentifier", 2),
        ("a[1", "Expected tRbracket, received: tEOF", 3),
        ("a/é", "Unknown char: '/'", 1),
        ("é", "Unknown char: '\\u00e9'", 0),
        ("'a\\'", "Unclosed delimiter: '", 4),
        ("@(a)", "Expected a function name before tLparen", 2),
    ] {
        assert_eq!(Expression::parse(text).unwrap_err(), SyntaxError::new(message, offset), "{text}");
    }
}

#[test]
fn nesting_is_limited() {
    for (open, close) in [("(", ")"), ("[", "]"), ("!", ""), ("to_array(", ")"), ("", ".a"), ("", "[]"), ("", "[*]")] {
        let nested = |levels| format!("{}a{}", open.repeat(levels), close.repeat(levels));
        assert!(Expression::parse(&nested(50_000)).unwrap_err().message.contains("nests"), "{open}{close}");
        assert!(matches!(evaluate(&nested(95)), Ok(_) | Err(Error::NotFound(_))), "{open}{close}");
    }
}

#[test]
fn growth_is_limited_even_under_a_flatten() {
    for step in ["[@, @]", "join('', [@, @])", "replace_all(@, '', @)"] {
        let error = evaluate(&format!("(s{})[]", format!(" | {step}").repeat(60))).unwrap_err();
        assert!(error.to_string().contains("builds a value of over"), "{step}");
    }
}

#[test]
fn finds_the_paths_that_start_at_the_root() {
    for (text, wanted) in [
        ("a.b[0].c", "a.b[0].c"),
        ("a.b[-1].c || @.d", "a.b d"),
        ("a.b[?c == d].e", "a.b"),
        ("a.[b, c][].d", "a.b a.c"),
        ("a.b | length(@) > c", "a.b a.b.c"),
        ("sort_by(a, &b)[0].c", "a"),
        ("keys(@)", ""),
    ] {
        let paths = Expression::parse(text).unwrap().root_paths();
        assert_eq!(paths.iter().map(Path::to_string).collect::<Vec<_>>().join(" "), wanted, "{text}");
    }
}
