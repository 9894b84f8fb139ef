//! What holds for whole runs on any input. Each case comes from a seed.

use fastrand::Rng;

use crate::sandbox::{Sandbox, pod, policy};

/// Each has its own name and labels, in block or flow style.
fn pods(rng: &mut Rng) -> Vec<String> {
    let mut one = |n| {
        let labels = ["app: web", "team: a", "tier: 'no'"].into_iter().filter(|_| rng.bool()).collect::<Vec<_>>();
        let text = pod(&format!("p{n}"), &labels.join(", "));
        let block = labels.iter().map(|label| format!("\n    {label} # kept")).collect::<String>();
        if rng.bool() { text.replace(&format!(" {{{}}}", labels.join(", ")), &block) } else { text }
    };
    (0..80).map(&mut one).collect()
}

#[test]
fn file_order_and_thread_count_change_no_verdict() {
    let sandbox = Sandbox::with_examples();
    let needs_team = "validate: {cel: {expressions: [{expression: 'object.metadata.labels.team == \"yes\"'}]}}";
    let looks_up = "context: [{name: total, apiCall: {urlPath: /api/v1/pods, jmesPath: 'length(items)'}}]\n    \
                    validate: {deny: {conditions: {all: [{key: '{{ total }}', operator: NotEquals, value: 80}]}}}";
    sandbox.write("need-team.yaml", policy("need-team", "team", "Pod", needs_team));
    sandbox.write("count.yaml", policy("count", "all", "Pod", looks_up));
    let mut policies = ["need-app.yaml", "need-team.yaml", "add-team.yaml", "count.yaml"];
    for seed in 0..3 {
        let mut rng = Rng::with_seed(seed);
        let mut pods = pods(&mut rng);
        let mut verdicts = |threads: &str| {
            rng.shuffle(&mut pods);
            rng.shuffle(&mut policies);
            for (n, share) in pods.chunks(10).enumerate() {
                sandbox.write(&format!("pods/{n}.yaml"), share.concat());
            }
            let rows = sandbox.report(&[&policies[..], &["-r", "pods", "--threads", threads]].concat()).rows();
            let mut rows: Vec<_> = rows.into_iter().map(|row| (row.resource, row.policy, row.result)).collect();
            rows.sort();
            rows
        };
        let expected = verdicts("1");
        assert_eq!(expected.len(), 4 * 80);
        assert!(expected.iter().all(|(_, policy, result)| policy == "need-app" || result == "pass"), "{expected:?}");
        for threads in ["1", "2", "7"] {
            assert_eq!(verdicts(threads), expected, "seed {seed}, {threads} threads");
        }
    }
}

#[test]
fn an_edit_in_place_equals_the_engines_result() {
    let sandbox = Sandbox::with_examples();
    let objects = |text: &str| -> Vec<serde_json::Value> {
        text.split("---\n").skip(1).map(|document| serde_yaml::from_str(document).unwrap()).collect()
    };
    for seed in 0..3 {
        let text = pods(&mut Rng::with_seed(seed)).concat();
        let printed = sandbox.write("pods.yaml", &text).apply("add-team.yaml -r pods.yaml --stdin").stdout;
        sandbox.apply("add-team.yaml -r pods.yaml --write");
        let edited = sandbox.read("pods.yaml");
        assert_eq!(objects(&edited), objects(&printed), "seed {seed}");
        assert_ne!(edited, text);
        assert_eq!(edited.matches("# kept").count(), text.matches("# kept").count());
    }
}
