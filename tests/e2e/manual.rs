//! Holds the README and `docs/` to the binary: every example runs as shown, and every link leads somewhere.
//! `docs/contributing.md` explains the words after a block's language. `UPDATE_GENERATED=1` rewrites what differs.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;
use walkdir::WalkDir;

/// The only reasons for which a block may go unrun.
const UNRUN: [&str; 5] = ["install", "ci", "editor", "cluster", "development"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn markdown_files() -> Vec<PathBuf> {
    let is_ours = |name: &str| !["target", "node_modules", ".git"].contains(&name);
    let walk = WalkDir::new(root()).sort_by_file_name().into_iter();
    walk.filter_entry(|entry| entry.depth() == 0 || is_ours(&entry.file_name().to_string_lossy()))
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.extension().is_some_and(|it| it == "md"))
        .collect()
}

fn pages() -> Vec<PathBuf> {
    let is_page = |path: &PathBuf| path.starts_with(root().join("docs")) || *path == root().join("README.md");
    markdown_files().into_iter().filter(is_page).collect()
}

/// A fenced block, with the text that leads up to it.
#[derive(Clone, Debug, Default, PartialEq)]
struct Block {
    prose: String,
    line: usize,
    /// The language, and then words of the form `key=value`.
    words: Vec<String>,
    body: String,
}

impl Block {
    fn get(&self, key: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn is_console(&self) -> bool {
        self.words.first().is_some_and(|language| language == "console")
    }

    fn fenced(&self) -> String {
        format!("```{}\n{}```\n", self.words.join(" "), self.body)
    }

    fn is_accounted_for(&self) -> bool {
        match self.get("unrun") {
            Some(reason) => UNRUN.contains(&reason) && !self.is_console(),
            None if self.is_console() => self.body.starts_with("$ "),
            None => self.get("save").or(self.get("file")).is_some(),
        }
    }
}

/// The blocks of a page, and the text after the last one.
fn parse(text: &str) -> (Vec<Block>, String) {
    let (mut blocks, mut block) = (Vec::new(), Block::default());
    for (index, line) in text.split_inclusive('\n').enumerate() {
        match (line.strip_prefix("```"), block.line) {
            (Some(words), 0) => {
                (block.line, block.words) = (index + 1, words.split_whitespace().map(Into::into).collect());
            }
            (Some(_), _) => blocks.push(std::mem::take(&mut block)),
            (None, 0) => block.prose += line,
            (None, _) => block.body += line,
        }
    }
    assert_eq!(block.line, 0, "a block is not closed");
    (blocks, block.prose)
}

fn prose_of(page: &Path) -> String {
    let (blocks, end) = parse(&fs::read_to_string(page).unwrap());
    blocks.into_iter().map(|block| block.prose).chain([end]).collect()
}

#[test]
fn each_block_is_run_or_says_why_not() {
    // Markdown's other ways to write a block would hide it from `parse`.
    let hidden = Regex::new(r"(?m)^[ >]*(```|~~~)|\n\n {4}\S|<pre").unwrap();
    for page in pages() {
        for block in parse(&fs::read_to_string(&page).unwrap()).0 {
            assert!(block.is_accounted_for(), "{}:{}: nothing runs this block", page.display(), block.line);
        }
        assert_eq!(hidden.find(&prose_of(&page)), None, "{}: fence each block at the margin", page.display());
    }
    for text in ["```sh\nls\n```\n", "```yaml unrun=lazy\na: b\n```\n", "```console\nno command\n```\n"] {
        assert!(!parse(text).0[0].is_accounted_for(), "{text}");
    }
}

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "-_".contains(*letter);
    let anchor = |title: &str| title.trim().to_lowercase().replace(' ', "-").chars().filter(is_kept).collect();
    prose_of(page).lines().filter_map(|line| Some(anchor(line.strip_prefix('#')?.trim_start_matches('#')))).collect()
}

#[test]
fn each_link_leads_somewhere_and_each_page_is_linked() {
    let code = Regex::new("`[^`]*`").unwrap();
    let link = Regex::new(r"\]\(([^)#]*)(?:#([^)]*))?\)").unwrap();
    let (mut broken, mut linked) = (Vec::new(), Vec::new());
    for page in markdown_files() {
        let prose = prose_of(&page);
        for found in link.captures_iter(&code.replace_all(&prose, "")).filter(|found| !found[1].contains("://")) {
            let target = if found[1].is_empty() { page.clone() } else { page.parent().unwrap().join(&found[1]) };
            let has = |anchor: regex::Match| anchors(&target).iter().any(|own| own == anchor.as_str());
            if target.exists() && found.get(2).is_none_or(has) {
                linked.push(target.canonicalize().unwrap());
            } else {
                broken.push(format!("{}: {}", page.display(), &found[0]));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
    for page in pages() {
        assert!(linked.contains(&page.canonicalize().unwrap()), "nothing links to {}", page.display());
    }
}

/// The examples are written for a POSIX shell.
#[cfg(unix)]
mod examples {
    use std::process::{Command, Stdio};
    use std::{env, fs};

    use walkdir::WalkDir;

    use super::{Block, Path, pages, parse, root};
    use crate::sandbox::Sandbox;

    #[test]
    fn run_as_shown() {
        assert!(check_pages() > 34);
    }

    #[test]
    fn a_wrong_output_or_exit_code_is_corrected() {
        let shown = "```console exit=3\n$ echo a; echo b\n...\nb\n$ echo c >&2; false\nd\n```\n";
        let real = "```console exit=0,1\n$ echo a; echo b\n...\nb\n$ echo c >&2; false\nc\n```\n";
        assert_eq!(follow(&parse(shown).0[0], &Sandbox::new()).fenced(), real);
        assert!(!fits("a\n", "a\nb\n") && !fits("...\na\n", "a\nb\n") && !fits("b\n...\na\n", "a\nb\n"));
    }

    /// Follows the blocks, and returns how many there were.
    fn check_pages() -> usize {
        let (mut count, mut stale) = (0, String::new());
        for page in pages() {
            let text = fs::read_to_string(&page).unwrap();
            let (blocks, end) = parse(&text);
            let mut sandbox = copy("testdata/example", "testdata/example");
            let mut fresh = String::new();
            for block in &blocks {
                if let Some(folder) = block.get("in") {
                    sandbox = copy(&format!("testdata/manual/{folder}"), "");
                }
                let is_run = block.get("unrun").is_none();
                let real = if is_run { follow(block, &sandbox) } else { block.clone() };
                if real != *block {
                    stale += &format!("{}:{} should be\n{}\n", page.display(), block.line, real.fenced());
                }
                count += usize::from(is_run);
                fresh += &(block.prose.clone() + &real.fenced());
            }
            fresh += &end;
            if fresh != text && is_updating() {
                fs::write(&page, fresh).unwrap();
            }
        }
        assert!(stale.is_empty() || is_updating(), "{stale}`UPDATE_GENERATED=1` rewrites the pages");
        count
    }

    fn is_updating() -> bool {
        env::var_os("UPDATE_GENERATED").is_some()
    }

    fn copy(from: &str, to: &str) -> Sandbox {
        let (from, sandbox) = (root().join(from), Sandbox::new());
        for file in WalkDir::new(&from).into_iter().map(|it| it.unwrap().into_path()).filter(|it| it.is_file()) {
            let name = Path::new(to).join(file.strip_prefix(&from).unwrap());
            sandbox.write(name.to_str().unwrap(), fs::read(&file).unwrap());
        }
        sandbox
    }

    /// Does what the block says, and returns it as it should be.
    fn follow(block: &Block, sandbox: &Sandbox) -> Block {
        let mut real = block.clone();
        if let Some(name) = block.get("save") {
            sandbox.write(name, &block.body);
        } else if let Some(name) = block.get("file") {
            real.body = keep_if_it_fits(&block.body, sandbox.read(name));
        } else {
            let mut codes = Vec::new();
            real.body.clear();
            for (command, shown) in steps(&block.body) {
                let (output, code) = run(command, sandbox);
                real.body += &format!("$ {command}\n{}", keep_if_it_fits(&shown, output));
                codes.push(code.to_string());
            }
            real.words.retain(|word| !word.starts_with("exit="));
            real.words.extend(codes.iter().any(|code| code != "0").then(|| format!("exit={}", codes.join(","))));
        }
        real
    }

    /// Each command, with the output that is shown for it.
    fn steps(body: &str) -> Vec<(&str, String)> {
        let mut steps: Vec<(&str, String)> = Vec::new();
        for line in body.split_inclusive('\n') {
            match line.strip_prefix("$ ") {
                Some(command) => steps.push((command.trim_end(), String::new())),
                None => steps.last_mut().unwrap().1 += line,
            }
        }
        steps
    }

    /// Gives stdout and stderr together, as a terminal shows them, and the exit code.
    fn run(command: &str, sandbox: &Sandbox) -> (String, i32) {
        let folder = Path::new(env!("CARGO_BIN_EXE_kyverno-rs")).parent().unwrap();
        // They come last, so the real kustomize and Helm are used where they are installed, as in `.ci/run`.
        let stand_ins = root().join("testdata/stand-ins");
        let output = Command::new("sh")
            .args(["-c", &format!("exec 2>&1\n{command}")])
            .current_dir(sandbox.path(""))
            .env("PATH", format!("{}:{}:{}", folder.display(), env::var("PATH").unwrap(), stand_ins.display()))
            .env("NO_COLOR", "1")
            .env_remove("CLICOLOR_FORCE")
            .stdin(Stdio::null())
            .output()
            .unwrap();
        (String::from_utf8(output.stdout).unwrap(), output.status.code().unwrap())
    }

    fn keep_if_it_fits(shown: &str, real: String) -> String {
        let real: String = real.lines().flat_map(|line| [line.trim_end(), "\n"]).collect();
        if fits(shown, &real) { shown.to_owned() } else { real }
    }

    /// A line `...` stands for any number of lines.
    fn fits(shown: &str, real: &str) -> bool {
        let pattern = |line: &str| if line == "..." { "(?:.*\n)*".to_owned() } else { regex::escape(line) + "\n" };
        regex::Regex::new(&format!("^{}$", shown.lines().map(pattern).collect::<String>())).unwrap().is_match(real)
    }
}
