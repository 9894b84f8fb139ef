//! Kyverno's CEL libraries and `authorizer`.

use crate::language::check_file;
use crate::sandbox::Sandbox;

#[test]
fn functions() {
    let sandbox = Sandbox::new();
    let object = serde_json::json!({ "pem": include_str!("../../testdata/x509/certificate.pem") });
    sandbox.write("object.json", object.to_string());
    let mut wrong = Vec::new();
    for line in include_str!("../../testdata/cel/kyverno.txt").lines().filter(|line| !line.starts_with('#')) {
        let (expression, error) = line.split_once(" !! ").unwrap_or((line, ""));
        let run = sandbox.run(&["cel", "query", "-i", "object.json", expression]);
        let is_right = match error {
            "" => run.stdout.trim() == "true",
            _ => run.code == 1 && run.stderr.contains(error),
        };
        if !is_right {
            wrong.push(format!("{line}\n{}{}", run.stdout, run.stderr));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn unpacking_stops_at_the_cost_limit() {
    use base64::Engine;
    use std::io::Read;

    let mut member = Vec::new();
    let megabyte = std::io::repeat(b'a').take(1 << 20);
    flate2::read::GzEncoder::new(megabyte, flate2::Compression::fast()).read_to_end(&mut member).unwrap();
    let packed = base64::engine::general_purpose::STANDARD.encode(member.repeat(200));
    let sandbox = Sandbox::new();
    sandbox.write("object.json", serde_json::json!({ "packed": packed }).to_string());
    let run =
        sandbox.run(&["cel", "query", "-i", "object.json", "size(gzip.decompress(base64.decode(object.packed)))"]);
    assert!(run.stderr.contains("cost limit exceeded"), "{}{}", run.stdout, run.stderr);
}

#[test]
fn lookups() {
    check_file("cel_libraries");
}
