//! Context lookups, prepared answers and `verifyImages`.

use crate::language::check_file;
use crate::sandbox::Sandbox;

#[test]
fn lookups() {
    check_file("lookups");
}

#[test]
fn images() {
    check_file("images");
}

#[test]
fn a_bad_context_file_is_refused_at_its_line() {
    let cases = [
        ("imagez: []", "imagez"),
        ("apiCallResponses: {}", "must be a list"),
        ("apiCallResponses: [{response: {body: {}}}]", "either `url` or `urlPath`"),
        ("apiCallResponses: [{urlPath: /a, method: PUT, response: {}}]", "neither `GET` nor `POST`"),
        ("apiCallResponses: [{urlPath: /a, response: {statusCode: ok}}]", "`statusCode` must be a number"),
        ("apiCallResponses: [{urlPath: /a, response: {bdoy: {}}}]", "unknown field `bdoy`"),
        ("apiCallResponses: [{urlPath: /a, response: {}}, {urlPath: /a, response: {}}]", "already has a response"),
        ("globalContextEntries: [{name: a}]", "either `data` or `resources`"),
        ("globalContextEntries: [{name: a, data: {}, fieldPath: 'a['}]", "not valid JMESPath"),
        ("globalContextEntries: [{name: a, data: {}}, {name: a, data: {}}]", "given twice"),
    ];
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example");
    let (policies, manifests) = (format!("{example}/policies"), format!("{example}/manifests"));
    for (spec, expected) in cases {
        let sandbox = Sandbox::new();
        sandbox.write("context.yaml", format!("kind: Context\nspec:\n  {spec}\n"));
        let run = sandbox.run(&["apply", &policies, "-r", &manifests, "--context-file", "context.yaml"]);
        assert!(run.stderr.contains(expected) && run.stderr.contains("context.yaml:3:"), "{spec}: {}", run.stderr);
    }
}
