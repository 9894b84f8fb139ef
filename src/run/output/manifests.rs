//! Writes resulting resources as YAML: to stdout for `--stdin`, and to the file or folder of `--output`.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::destination;
use super::draft::Draft;
use super::guard::{Content, Guard};
use crate::kube::Identity;
use crate::source::Diagnostic;
use crate::value::{Str, Value};
use crate::yaml;

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const NAME_CHARS: usize = 200;

/// One resource, as a document that can follow any other in a stream.
pub(crate) struct Manifest {
    pub(crate) role: Role,
    pub(crate) identity: Identity,
    pub(crate) text: String,
}

pub(crate) enum Role {
    /// An input resource, by name, whether or not a rule changed it.
    Input(Str),
    /// A target that the policy of this name made or changed.
    Generated(Str),
}

impl Manifest {
    pub(crate) fn new(role: Role, identity: Identity, object: &Value) -> Self {
        let mut text = String::from("---\n");
        yaml::emit(object, &mut text);
        Self { role, identity, text }
    }
}

/// Remembers what has been written, to see a target that comes twice.
#[derive(Default)]
pub(crate) struct Ledger {
    /// Hashes, since there is an entry for every input.
    identities: FxHashSet<u64>,
    texts: FxHashSet<u64>,
}

impl Ledger {
    /// Whether `manifest` is to be written. A target is left out if the same text has been.
    pub(crate) fn admit(&mut self, manifest: &Manifest, problems: &mut Vec<Diagnostic>) -> bool {
        let Manifest { role, identity, text } = manifest;
        let is_target = matches!(role, Role::Generated(_));
        if is_target && !self.texts.insert(hash(text)) {
            return false;
        }
        if !self.identities.insert(hash(identity)) && is_target {
            let message = format!("`{identity}` is written in more than one version");
            let help = "`kubectl apply` keeps the last; give each trigger a target of its own";
            problems.push(Diagnostic::notice("conflicting-target", message).with_help(help));
        }
        true
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Puts targets after all inputs, since they may live in a Namespace that an input creates.
#[derive(Default)]
pub(crate) struct Stream {
    targets: BTreeMap<Stage, String>,
}

impl Stream {
    /// Returns the text to write at once.
    pub(crate) fn push<'a>(&mut self, manifest: &'a Manifest) -> &'a str {
        match manifest.role {
            Role::Input(_) => &manifest.text,
            Role::Generated(_) => {
                self.targets.entry(Stage::of(&manifest.identity.kind)).or_default().push_str(&manifest.text);
                ""
            }
        }
    }

    /// The text that ends the stream.
    pub(crate) fn rest(&self) -> String {
        self.targets.values().map(String::as_str).collect()
    }
}

/// The API server may refuse an object until those of earlier stages exist.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Definitions,
    Dependencies,
    Rest,
    /// A webhook whose server is not up yet would block all that follows it.
    Webhooks,
}

impl Stage {
    fn of(kind: &str) -> Self {
        match kind {
            "Namespace" | "CustomResourceDefinition" => Self::Definitions,
            "ResourceQuota" | "LimitRange" | "PriorityClass" | "RuntimeClass" | "StorageClass" | "ServiceAccount"
            | "Secret" | "ConfigMap" | "ClusterRole" | "Role" => Self::Dependencies,
            "MutatingWebhookConfiguration" | "ValidatingWebhookConfiguration" => Self::Webhooks,
            _ => Self::Rest,
        }
    }
}

/// The place that `--output` names. Each file appears whole or not at all.
pub(crate) struct Output<'a> {
    path: PathBuf,
    guard: &'a Guard,
    /// Whether it lies among the inputs, where the next run must be able to tell it from them.
    is_sealed: bool,
    target: Target,
    /// The first failure, after which nothing more is written.
    fault: Option<Diagnostic>,
}

enum Target {
    File {
        draft: Box<Draft>,
        stream: Stream,
    },
    /// With the number of files so far for each stem, in lower case since some file systems ignore case.
    Folder {
        uses: FxHashMap<String, usize>,
    },
}

impl<'a> Output<'a> {
    /// As upstream, a path that ends in `.yaml` or `.yml` is a file, and any other a folder.
    pub(crate) fn create(path: &Path, guard: &'a Guard) -> Result<Self, Diagnostic> {
        let (permit, is_sealed) = (guard.admit(path, Content::Manifests)?, guard.would_read(path));
        let is_file = !path.is_dir() && path.extension().is_some_and(|ending| ending == "yaml" || ending == "yml");
        let target = if is_file || destination::Stream::at(path).is_some() {
            let file = |draft: Draft| Target::File { draft: draft.sealed(is_sealed).into(), stream: Stream::default() };
            Draft::of(&permit).map(file)
        } else if path.is_file() {
            Err(io::Error::other("it is a file, but only a name in `.yaml` or `.yml` is taken as one"))
        } else {
            fs::create_dir_all(path).map(|()| Target::Folder { uses: FxHashMap::default() })
        };
        let target = target.map_err(|cause| unwritable(path, &cause))?;
        Ok(Self { path: path.to_owned(), guard, is_sealed, target, fault: None })
    }

    pub(crate) fn push(&mut self, manifest: &Manifest) {
        if self.fault.is_none() {
            self.fault = self.write(manifest).err();
        }
    }

    fn write(&mut self, manifest: &Manifest) -> Result<(), Diagnostic> {
        match &mut self.target {
            Target::File { draft, stream } => {
                draft.write(stream.push(manifest).as_bytes());
                Ok(())
            }
            Target::Folder { uses } => {
                let stem = file_stem(&manifest.role);
                let count = uses.entry(stem.to_ascii_lowercase()).or_default();
                *count += 1;
                let name = if *count == 1 { format!("{stem}.yaml") } else { format!("{stem}-{count}.yaml") };
                let permit = self.guard.admit_unannounced(&self.path.join(name), Content::Manifests)?;
                let mut draft = Draft::replacing(&permit).sealed(self.is_sealed);
                draft.write(manifest.text.as_bytes());
                draft.finish().map_err(|cause| unwritable(&self.path, &cause))
            }
        }
    }

    pub(crate) fn finish(self) -> Result<(), Diagnostic> {
        match (self.fault, self.target) {
            (Some(fault), _) => Err(fault),
            (None, Target::File { mut draft, stream }) => {
                draft.write(stream.rest().as_bytes());
                draft.finish().map_err(|cause| unwritable(&self.path, &cause))
            }
            (None, Target::Folder { .. }) => Ok(()),
        }
    }
}

/// Upstream's name for the file, less anything that could make it a path, a hidden file or an option.
fn file_stem(role: &Role) -> String {
    let (name, suffix) = match role {
        Role::Input(name) => (name, "-mutated"),
        Role::Generated(policy) => (policy, "-generated"),
    };
    let safe = |(index, character): (usize, char)| {
        let is_safe = character.is_ascii_alphanumeric() || (index > 0 && matches!(character, '.' | '-'));
        if is_safe { character } else { '_' }
    };
    let name = if name.is_empty() { "unnamed" } else { name };
    name.chars().take(NAME_CHARS).enumerate().map(safe).chain(suffix.chars()).collect()
}

fn unwritable(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-output", format!("cannot write to `{}`: {cause}", path.display()))
}
