//! `image`: the parts of an image reference.
//!
//! Upstream quirk: CEL reads references as go-containerregistry does, which is not how `kube::image` reads them.
//! `nginx` is `library/nginx` at `index.docker.io`, and a digest hides the tag.

use crate::cel::function::{Call, first_text, functions};
use crate::cel::opaque::Opaque;
use crate::cel::{Error, Val};
use crate::go::url::Url;
use crate::value::{Str, Value};

functions! {
    in Kyverno;
    "parseImageReference(string) -> kyverno.image" => parse, "reads an image reference", also("image");
    "isImage(string) -> bool" => |args, call| Ok(Reference::parse(first_text(args, call)?).is_some().into()),
        "tests whether text is an image reference";
    "<kyverno.image>.containsDigest() -> bool" => |args, _| Ok((!receiver(args)?.digest.is_empty()).into()),
        "tests whether it names a digest";
    "<kyverno.image>.registry() -> string" => |args, _| Ok(receiver(args)?.registry.clone().into()),
        "gives the registry, by default `index.docker.io`";
    "<kyverno.image>.repository() -> string" => |args, _| Ok(receiver(args)?.repository.clone().into()),
        "gives the path within the registry, such as `library/nginx`";
    "<kyverno.image>.identifier() -> string" => |args, _| Ok(receiver(args)?.identifier().clone().into()),
        "gives the digest, or else the tag";
    "<kyverno.image>.tag() -> string" => |args, _| Ok(receiver(args)?.tag.clone().into()),
        "gives the tag, by default `latest`; it is empty beside a digest";
    "<kyverno.image>.digest() -> string" => |args, _| Ok(receiver(args)?.digest.clone().into()),
        "gives the digest, or an empty string";
}

const DOCKER_HUB: &str = "index.docker.io";
const MAX_REPOSITORY: usize = 255;
const MAX_TAG: usize = 128;

/// Either `tag` or `digest` is empty.
#[derive(Debug)]
struct Reference {
    written: Str,
    registry: Str,
    repository: Str,
    tag: Str,
    digest: Str,
}

impl Reference {
    fn parse(text: &str) -> Option<Self> {
        let (name, digest) = match text.split_once('@') {
            Some((name, digest)) => (name, is_digest(digest).then_some(digest)?),
            None => (text, ""),
        };
        let (name, tag) =
            name.rsplit_once(':').filter(|(_, tag)| !tag.is_empty() && !tag.contains('/')).unwrap_or((name, ""));
        let names_a_registry = |first: &str| first == "localhost" || first.contains(['.', ':']);
        let (registry, path) = name.split_once('/').filter(|(first, _)| names_a_registry(first)).unwrap_or(("", name));
        let is_valid = tag.len() <= MAX_TAG
            && tag.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte))
            && (2..=MAX_REPOSITORY).contains(&path.len())
            && path.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_' | b'-' | b'.' | b'/'))
            && (registry.is_empty() || Url::parse(&format!("//{registry}")).is_ok_and(|url| url.host == registry));
        let registry = if matches!(registry, "" | "docker.io") { DOCKER_HUB } else { registry };
        let is_official = registry == DOCKER_HUB && !path.contains('/');
        is_valid.then(|| Self {
            written: text.into(),
            registry: registry.into(),
            repository: if is_official { format!("library/{path}").into() } else { path.into() },
            tag: match (tag, digest) {
                ("", "") => "latest",
                (tag, "") => tag,
                _ => "",
            }
            .into(),
            digest: digest.into(),
        })
    }

    fn identifier(&self) -> &Str {
        if self.digest.is_empty() { &self.tag } else { &self.digest }
    }
}

fn is_digest(digest: &str) -> bool {
    let is_hash = |hash: &str| hash.len() == 64 && hash.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    digest.strip_prefix("sha256:").is_some_and(is_hash)
}

impl Opaque for Reference {
    fn type_name(&self) -> &'static str {
        "kyverno.image"
    }

    fn equals(&self, other: &Val) -> bool {
        other.downcast::<Self>().is_some_and(|other| other.written == self.written)
    }

    fn to_value(&self) -> Value {
        self.written.clone().into()
    }
}

fn parse(arguments: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let text = first_text(arguments, call)?;
    Reference::parse(text)
        .map(Val::opaque)
        .ok_or_else(|| Error::failed(format_args!("could not parse reference: {text}")))
}

fn receiver(arguments: &[Val]) -> Result<&Reference, Error> {
    arguments.first().and_then(Val::downcast).ok_or(Error::NoOverload)
}
