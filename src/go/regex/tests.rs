//! Go's regular expression syntax and replacement rules, case by case.

use super::*;

#[test]
fn finds_what_go_finds() {
    for (pattern, text, expected) in [
        (r"\d+", "٣12", Some("12")),
        (r"\w+", "éa_1", Some("a_1")),
        (r"\s", "\x0b\u{a0}", None),
        (r"\W", "aé", Some("é")),
        (r"\ba", "éa", Some("a")),
        (r"\Qa.b\E+", "axb a.bb", Some("a.bb")),
        (r"\Q(*", "(*", Some("(*")),
        (r"[\w-.]+", "/a-b.c", Some("a-b.c")),
        (r"{{a}}", "{{a}}", Some("{{a}}")),
        (r"a{,2}b{01}", "a{,2}b{01}", Some("a{,2}b{01}")),
        (r"a{2,3}?", "aaa", Some("aa")),
        (r"[[a&&b~~]+", "x[&~", Some("[&~")),
        (r"[+--]+", "+,-", Some("+,-")),
        (r"[]a]+", "a]", Some("a]")),
        (r"[[:^alpha:][:upper:]]+", "a1B", Some("1B")),
        (r"(?i)[^a]", "Aab", Some("b")),
        (r"((?i)a)b", "AB Ab", Some("Ab")),
        (r"(?U)a+", "aa", Some("a")),
        (r"a$", "a\n", None),
        (r"(?ms)^b.$", "a\nb\n", Some("b\n")),
        (r"\pL\p{Greek}\P{^Nd}", "aβ1", Some("aβ1")),
        (r"\101\x42\x{43}\<\_", "ABC<_", Some("ABC<_")),
    ] {
        assert_eq!(compile(pattern).unwrap().find_all(text).first().copied(), expected, "{pattern}");
        assert_eq!(cached(pattern).unwrap().is_match(text), expected.is_some(), "{pattern}");
    }
}

#[test]
fn refuses_what_go_refuses() {
    for (pattern, cause) in [
        ("(a", "missing closing ): `(a`"),
        ("a)", "unexpected ): `a)`"),
        ("x[a", "missing closing ]: `[a`"),
        ("*a", "missing argument to repetition operator: `*`"),
        ("a++", "invalid nested repetition operator: `++`"),
        ("a{1001}", "invalid repeat count: `{1001}`"),
        ("a{2,1}", "invalid repeat count: `{2,1}`"),
        ("(a{100}){11}", "invalid repeat count: `{11}`"),
        ("(?!a)", "invalid or unsupported Perl syntax: `(?!`"),
        ("(?x)a", "invalid or unsupported Perl syntax: `(?x`"),
        ("(?P<a-b>c)", "invalid named capture: `(?P<a-b>`"),
        (r"(a)\1", r"invalid escape sequence: `\1`"),
        (r"\u0041", r"invalid escape sequence: `\u`"),
        ("[z-a]", "invalid character class range: `z-a`"),
        (r"\p{Emoji}", r"invalid character class range: `\p{Emoji}`"),
        ("a\\", "trailing backslash at end of expression: ``"),
    ] {
        assert_eq!(compile(pattern).unwrap_err(), format!("error parsing regexp: {cause}"));
    }
}

#[test]
fn limits_depth_and_size() {
    let nested = |depth| format!("{}a{}", "(b|c".repeat(depth), ")*".repeat(depth));
    assert!(compile(&nested(32)).unwrap().is_match("cca"));
    assert!(compile(&nested(10_000)).unwrap_err().contains("nests too deeply"));
    assert!(compile(&format!("a{}", "(?i)*".repeat(10_000))).unwrap_err().contains("nests too deeply"));
    assert!(compile(&"a{1000}".repeat(1000)).unwrap_err().contains("too large"));
    assert!(compile(&"[[:".repeat(200_000)).unwrap_err().contains("missing closing ]"));
}

#[test]
fn replaces_as_go_does() {
    let regex = compile("(?P<x>a)(b)?|(?<x>c)").unwrap();
    for (template, expected) in [
        ("$2$1", "ba-"),
        ("[$x]", "[a]-[c]"),
        ("${1}z", "az-z"),
        ("$1z$01$9", "-"),
        ("$$0$0", "$0ab-$0c"),
        ("${1$", "${1$-${1$"),
    ] {
        assert_eq!(regex.replace_all("ab-c", template), expected, "{template}");
    }
    assert_eq!(regex.replace_all_literal("ab-c", "$1"), "$1-$1");
}

#[test]
fn an_empty_match_next_to_a_match_is_skipped() {
    let regex = compile("a*").unwrap();
    assert_eq!(regex.find_all("éaab"), ["", "aa", ""]);
    assert_eq!(regex.replace_all_literal("éaab", "-"), "-é-b-");
}
