//! `cel query`.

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
