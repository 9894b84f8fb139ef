//! Manifests as people save them.

use crate::sandbox::{Run, Sandbox};

const POLICY: &str = include_str!("../../testdata/example/policies/require-limits.yaml");
const WEB: &str = include_str!("../../testdata/example/manifests/web.yaml");

fn check(manifest: impl AsRef<[u8]>) -> Run {
    Sandbox::new().write("p.yaml", POLICY).write("m.yaml", manifest).run(&["apply", "p.yaml", "-r", "m.yaml"])
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    let windows = format!("\u{feff}{}", WEB.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(check(WEB).stdout.contains("m.yaml:21:13"));
    assert_eq!(check(windows), check(WEB));
    assert_eq!(check(utf16), check(WEB));
}

#[test]
fn a_bad_document_is_named_and_hides_no_other() {
    let run = check(format!("a: [\n---\n{WEB}"));
    assert!(run.code == 1 && run.stderr.contains("m.yaml:") && run.stdout.contains("fail: 1"), "{run:?}");
}

#[test]
fn a_misspelt_kind_gets_a_warning() {
    for (kind, help) in [("deployment", "`Deployment`?"), ("Deploymnet", "`Deployment`?"), ("Ｄｅｐｌｏｙ", "ASCII")]
    {
        let run = check(WEB.replace("kind: Deployment", &format!("kind: {kind}")));
        assert!(run.stderr.contains("m.yaml:2:7") && run.stderr.contains(help), "{run:?}");
    }
    assert_eq!(check(format!("{WEB}---\n{}", WEB.replace("apps/v1", "example.com/v1"))).stderr, "");
}
