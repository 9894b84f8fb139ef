//! The command line: flags, usage errors and exit codes.

use crate::sandbox::Sandbox;

#[test]
fn version_and_help_succeed_and_bad_usage_exits_1() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.run(&["--version"]).stdout, format!("kyverno-rs {}\n", env!("CARGO_PKG_VERSION")));
    for (args, code) in [(&["--help"][..], 0), (&[], 1), (&["--no-such-flag"], 1), (&["no-such-command"], 1)] {
        assert_eq!(sandbox.run(args).code, code, "{args:?}");
    }
}
