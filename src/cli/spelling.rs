//! Rewrites the spellings of upstream's flags that clap lacks: `--table=false` for a switch, and an empty value for none.

use std::ffi::OsString;

use clap::{Arg, ArgAction, ArgMatches, Command, CommandFactory, Id};

use super::{Cli, HELP_WIDTH};

/// Numbers and durations, which upstream wants too, and flags of ours whose loss would loosen or change a run.
const NEVER_EMPTY: [(&str, &str); 20] = [
    ("apply", "charts"),
    ("compare", "charts"),
    ("apply", "kustomize"),
    ("apply", "helm"),
    ("apply", "flux"),
    ("apply", "argocd"),
    ("compare", "kustomize"),
    ("compare", "helm"),
    ("compare", "flux"),
    ("compare", "argocd"),
    ("apply", "warn-exit-code"),
    ("apply", "generated-exception-ttl"),
    ("apply", "exception-namespace"),
    ("apply", "explain"),
    ("apply", "files"),
    ("apply", "shard"),
    ("apply", "cache-rebuild"),
    ("test", "cache-rebuild"),
    ("test", "fail-under"),
    ("status", "set"),
];

pub(super) struct Line {
    pub(super) words: Vec<OsString>,
    /// The flags that were turned off or given nothing. They are not among the words, and no configuration may set them.
    pub(super) cleared: Vec<Id>,
}

/// One flag with its value, or any other word.
struct Item<'c> {
    flag: Option<&'c Arg>,
    words: Vec<OsString>,
    is_cleared: bool,
}

impl Line {
    /// The command line of this process.
    pub(super) fn typed() -> Self {
        Self::of(std::env::args_os().collect())
    }

    pub(super) fn parse(&self) -> Result<ArgMatches, clap::Error> {
        let root = Cli::command();
        // Clap copies the global flags into every command, so the others are left out if the line starts with one.
        let Some(named) = self.words.get(1).and_then(|word| root.find_subcommand(word)) else {
            return root.try_get_matches_from(&self.words);
        };
        let alone = Command::new("kyverno-rs").args(root.get_arguments().cloned()).subcommand(named.clone());
        alone.max_term_width(HELP_WIDTH).args_override_self(true).try_get_matches_from(&self.words)
    }

    fn of(words: Vec<OsString>) -> Self {
        // Building every command takes time that most lines need not spend.
        if !words.iter().any(|word| may_need_respelling(&word.to_string_lossy())) {
            return Self { words, cleared: Vec::new() };
        }
        let mut root = Cli::command();
        root.build();
        let (mut kept, mut cleared) = (Vec::<Item<'_>>::new(), Vec::new());
        for item in items(&root, words) {
            let Some(flag) = item.flag.filter(|_| item.is_cleared) else {
                kept.push(item);
                continue;
            };
            // The last value counts, but to a list an empty one adds nothing.
            if !matches!(flag.get_action(), ArgAction::Append) {
                kept.retain(|earlier| earlier.flag.map(Arg::get_id) != Some(flag.get_id()));
            }
            cleared.push(flag.get_id().clone());
        }
        Self { words: kept.into_iter().flat_map(|item| item.words).collect(), cleared }
    }
}

fn boolean(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "t" | "1" => Some(true),
        "false" | "f" | "0" => Some(false),
        _ => None,
    }
}

fn may_need_respelling(word: &str) -> bool {
    let value = word.split_once('=').filter(|_| word.starts_with('-')).map(|(_, value)| value);
    word.is_empty() || value.is_some_and(|value| value.is_empty() || boolean(value).is_some())
}

fn items(root: &Command, words: Vec<OsString>) -> Vec<Item<'_>> {
    let plain = |word| Item { flag: None, words: vec![word], is_cleared: false };
    let (mut command, mut words) = (root, words.into_iter());
    let mut items = Vec::from_iter(words.next().map(plain));
    while let Some(word) = words.next() {
        if word == "--" {
            items.extend([word].into_iter().chain(words.by_ref()).map(plain));
        } else if let Some(flags) = word.to_str().and_then(|word| flags(command, word)) {
            items.extend(flags.into_iter().map(|(flag, name, value)| item(command, flag, name, value, &mut words)));
        } else {
            command = command.find_subcommand(&word).unwrap_or(command);
            items.push(plain(word));
        }
    }
    items
}

/// The flags in a word such as `--table=true` or `-tprdeploy`, each as it is spelt alone and with its attached value.
fn flags<'c, 'w>(command: &'c Command, word: &'w str) -> Option<Vec<(&'c Arg, String, Option<&'w str>)>> {
    if let Some(rest) = word.strip_prefix("--") {
        let (long, value) = rest.split_once('=').map_or((rest, None), |(long, value)| (long, Some(value)));
        let is_named =
            |flag: &&Arg| flag.get_long() == Some(long) || flag.get_all_aliases().unwrap_or_default().contains(&long);
        return Some(vec![(command.get_arguments().find(is_named)?, format!("--{long}"), value)]);
    }
    let (mut letters, mut found) = (word.strip_prefix('-')?.chars(), Vec::new());
    loop {
        let letter = letters.next()?;
        let (flag, rest) = (command.get_arguments().find(|flag| flag.get_short() == Some(letter))?, letters.as_str());
        let value = rest.strip_prefix('=').or((wants_value(flag) && !rest.is_empty()).then_some(rest));
        found.push((flag, format!("-{letter}"), value));
        if value.is_some() || rest.is_empty() {
            return Some(found);
        }
    }
}

fn wants_value(flag: &Arg) -> bool {
    flag.get_num_args().is_some_and(|count| count.min_values() > 0)
}

fn item<'c>(
    command: &Command,
    flag: &'c Arg,
    name: String,
    attached: Option<&str>,
    following: &mut impl Iterator<Item = OsString>,
) -> Item<'c> {
    let is_switch = !flag.get_action().takes_values();
    if let Some(is_on) = attached.filter(|_| is_switch).and_then(boolean) {
        return Item { flag: Some(flag), words: vec![name.into()], is_cleared: !is_on };
    }
    let next = (attached.is_none() && wants_value(flag)).then(|| following.next()).flatten();
    let is_empty = attached == Some("") || next.as_ref().is_some_and(|next| next.is_empty());
    let may_be_empty =
        wants_value(flag) && !NEVER_EMPTY.contains(&(command.get_name(), flag.get_long().unwrap_or_default()));
    let word = attached.map_or_else(|| name.clone(), |value| format!("{name}={value}"));
    Item {
        flag: Some(flag),
        words: [word.into()].into_iter().chain(next).collect(),
        is_cleared: is_empty && may_be_empty,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Words are parted by spaces, and `''` is an empty one.
    fn respelt(line: &str) -> String {
        let words = ["kyverno-rs"].into_iter().chain(line.split(' ')).map(|word| word.replace("''", "").into());
        let words = Line::of(words.collect()).words;
        let shown = words.iter().skip(1).map(|word| if word.is_empty() { "''" } else { word.to_str().unwrap() });
        shown.collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn only_flags_are_respelt_and_the_last_value_counts() {
        for (line, wanted) in [
            ("apply p --values-file= -u '' --exceptions '' -o=", "apply p"),
            ("apply -f a -f '' -r a -r '' --resources=", "apply -r a"),
            ("apply --table --table=false -p=0 -p=T", "apply -p"),
            ("apply -tp=false -irdeploy=true -tf ''", "apply -t -i -r=deploy=true -t"),
            (
                "--strict=true apply -s a= --set=b=false --table=no --table=",
                "--strict apply -s a= --set=b=false --table=no --table=",
            ),
            ("apply -t=1 -- --table=false ''", "apply -t -- --table=false ''"),
            ("apply --warn-exit-code= --absent= - ''", "apply --warn-exit-code= --absent= - ''"),
            ("jp query -c=false -i '' ''", "jp query ''"),
            ("create exception e -b=false --any=", "create exception e -b=false"),
        ] {
            assert_eq!(respelt(line), wanted);
        }
    }

    #[test]
    fn each_flag_that_is_never_empty_exists() {
        let mut root = Cli::command();
        root.build();
        for (command, long) in NEVER_EMPTY {
            assert!(root.find_subcommand(command).unwrap().get_arguments().any(|flag| flag.get_long() == Some(long)));
        }
    }
}
