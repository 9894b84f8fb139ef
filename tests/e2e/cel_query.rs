//! `cel query` and `cel function`.

use crate::sandbox::Sandbox;

#[test]
fn the_input_is_bound_to_object() {
    let sandbox = Sandbox::new();
    sandbox.write("pod.yaml", "spec:\n  containers: [{image: a}, {image: b}]\n");
    let run = sandbox.run(&["cel", "query", "-i", "pod.yaml", "object.spec.containers.map(c, c.image)"]);
    assert_eq!((run.code, run.stdout.as_str(), run.stderr.as_str()), (0, "[\"a\",\"b\"]\n", ""));
    assert_eq!(sandbox.run_with_stdin(&["cel", "query", "-i", "-", "object.a"], "a: 1").stdout, "1\n");
}

#[test]
fn numbers_keep_their_digits_and_type() {
    for number in ["18446744073709551615u", "9.223372036854776e18", "2.0", "-3"] {
        let run = Sandbox::new().run(&["cel", "query", "--", number]);
        assert_eq!(run.stdout.trim_end(), number.trim_end_matches('u'));
    }
}

#[test]
fn an_unknown_name_is_an_error_only_if_it_is_evaluated() {
    assert_eq!(Sandbox::new().run(&["cel", "query", "nothing(x) || true"]).stdout, "true\n");
    let run = Sandbox::new().run_with_stdin(&["cel", "query", "object"], "a: 1");
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("unknown name `object`"), "{run:?}");
}

#[test]
fn a_syntax_error_has_its_column() {
    let run = Sandbox::new().run(&["cel", "query", "1 + * 2"]);
    assert_eq!(run.code, 1);
    assert!(run.stderr.contains("<expression>:1:5"), "{run:?}");
}

#[test]
fn functions_are_described_under_either_name() {
    let sandbox = Sandbox::new();
    let md5 = "Name: hash.md5\n  Also:      md5\n  Library:   Kyverno\n  Signature: hash.md5(string) -> string\n  \
               Note:      gives the MD5 digest, in hexadecimal\n\n";
    assert_eq!(sandbox.run(&["cel", "function", "md5", "hash.md5"]).stdout, md5);
    assert!(sandbox.run(&["cel", "function"]).stdout.contains(md5));
    let both = sandbox.run(&["cel", "function", "reverse"]).stdout;
    assert!(both.contains("<string>.reverse()") && both.contains("<list<T>>.reverse()"), "{both}");
    let run = sandbox.run(&["cel", "function", "size", "startswith"]);
    assert_eq!((run.code, run.stdout.as_str()), (1, ""));
    assert!(run.stderr.contains("did you mean `startsWith`?"), "{run:?}");
}
