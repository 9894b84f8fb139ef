//! CEL's extensions and Kubernetes' libraries, through `cel query`.

use serde_json::Value;

use crate::sandbox::Sandbox;

#[test]
fn each_expression_gives_its_value_or_its_error() {
    let sandbox = Sandbox::new();
    let lines = include_str!("../../testdata/cel/extensions.txt").lines();
    let mut faults = Vec::new();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (expression, wanted) = line.split_once(" => ").unwrap();
        let run = sandbox.run(&["cel", "query", "--", expression]);
        let holds = match wanted.strip_prefix("error: ") {
            Some(cause) => run.code == 1 && run.stderr.contains(cause),
            None => serde_json::from_str::<Value>(&run.stdout).ok() == Some(wanted.parse().unwrap()),
        };
        if !holds {
            faults.push(format!("{line}\n  {run:?}"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
