//! Follows a guide in `docs`: saves each file that it shows, runs each command, and looks for the output that it shows.

use crate::sandbox::Sandbox;

#[test]
fn the_guide_works_as_written() {
    assert!(follow(include_str!("../../docs/authoring.md"), &Sandbox::new()) > 5);
}

#[test]
fn the_migration_gives_what_its_guide_shows() {
    let (guide, sandbox) = (include_str!("../../docs/migrate.md"), Sandbox::new());
    assert_eq!(follow(guide, &sandbox), 1);
    let written = sandbox.read("cel/require-team.yaml");
    assert!(written.lines().all(|line| line.starts_with('#') || guide.contains(line)), "{written}");
}

/// Returns how many commands it ran.
fn follow(guide: &str, sandbox: &Sandbox) -> usize {
    let pieces: Vec<&str> = guide.split("```").collect();
    let mut commands = 0;
    for [prose, block] in pieces.as_chunks().0 {
        if let Some(content) = block.strip_prefix("yaml\n") {
            sandbox.write(prose.rsplit('`').nth(1).unwrap(), content);
            continue;
        }
        for step in block.split("\n$ kyverno-rs ").skip(1) {
            let mut lines = step.lines();
            let command = lines.next().unwrap();
            let (arguments, shows_code) =
                command.strip_suffix("; echo $?").map_or((command, false), |rest| (rest, true));
            let run = sandbox.run(&arguments.split(' ').collect::<Vec<_>>());
            assert!(shows_code || run.code == 0, "{command}: {run:?}");
            let output = format!("{}{}{}\n", run.stdout, run.stderr, run.code);
            for line in lines.filter(|line| *line != "...") {
                assert!(output.lines().any(|own| own.trim() == line.trim()), "{command}: no `{line}` in\n{output}");
            }
            commands += 1;
        }
    }
    commands
}
