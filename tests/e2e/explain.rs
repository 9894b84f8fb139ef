//! `apply --explain`.

use crate::language::check_file;
use crate::sandbox::Sandbox;

#[test]
fn each_rule_says_what_decided_it() {
    check_file("explain");
}

#[test]
fn a_name_picks_rules_and_their_autogen_copies() {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/testdata/example");
    let (policies, manifests) = (format!("{example}/policies"), format!("{example}/manifests"));
    let run = |flag: &str| Sandbox::new().run(&["apply", &policies, "-r", &manifests, flag]);
    let explained = |flag: &str| {
        run(flag)
            .stdout
            .lines()
            .filter_map(|line| Some(line.strip_prefix("explain[")?.split_once(']')?.0.to_owned()))
            .collect::<Vec<_>>()
    };
    assert_eq!(explained("--explain=require-limits/memory"), ["require-limits/autogen-memory"]);
    assert_eq!(explained("--explain=shop-*"), ["shop-defaults/add-team", "shop-defaults/add-account"]);
    assert!(run("--explain=shop").stderr.contains("names no loaded rule"));
}
