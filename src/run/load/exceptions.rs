//! Gathers a run's PolicyExceptions from the places that the flags name.

use std::path::PathBuf;
use std::sync::Arc;

use crate::kube::{Identity, Resource};
use crate::plan::{Exception, Plan};
use crate::policy::is_exception;
use crate::policy::model::Mark;
use crate::run::load::{self, Input, Loader, Sought, inputs, internal_error, place_of};
use crate::run::schedule::contain;
use crate::source::Diagnostic;
use crate::value::Str;

pub(crate) const KIND: &str = "PolicyException";

pub(crate) struct Sources {
    pub(crate) paths: Vec<PathBuf>,
    pub(crate) within_resources: bool,
    pub(crate) within_policies: bool,
    /// Exceptions in any other namespace are ignored.
    pub(crate) only_namespace: Option<Str>,
}

#[derive(Default)]
pub(crate) struct Exceptions {
    pub(crate) compiled: Vec<Arc<Exception>>,
    pub(crate) problems: Vec<Diagnostic>,
}

impl Exceptions {
    fn add(&mut self, object: &Resource) {
        match Exception::compile(object) {
            Ok(exception) => self.compiled.push(Arc::new(exception)),
            Err(problems) => self.problems.extend(problems),
        }
    }
}

impl Sources {
    /// Compiles the exceptions of `paths`, and those `found` elsewhere. One that is refused hides no other.
    pub(crate) fn load<'a>(
        &self,
        found: impl Iterator<Item = &'a Resource>,
        default_namespace: &str,
        loader: &Loader,
    ) -> Exceptions {
        let mut all = if self.paths.is_empty() { Exceptions::default() } else { read(&self.paths, loader) };
        found.filter(|object| is_exception(&object.value)).for_each(|object| all.add(object));
        let now = jiff::Timestamp::now();
        all.compiled.retain(|exception| {
            let notice = expired(exception, now);
            let is_valid = notice.is_none();
            all.problems.extend(notice);
            is_valid
        });
        if let Some(wanted) = &self.only_namespace {
            all.compiled.retain(|exception| {
                let own = exception.identity.namespace.as_str();
                let namespace = if own.is_empty() { default_namespace } else { own };
                if namespace != wanted {
                    all.problems.push(ignored(exception, namespace, wanted));
                }
                namespace == wanted
            });
        }
        all
    }

    pub(crate) fn unused_among_policies(&self, object: &Resource, plan: &Plan) -> Option<Diagnostic> {
        if self.within_policies { None } else { self.unused(object, plan, "policies") }
    }

    pub(crate) fn unused_among_resources(&self, object: &Resource, plan: &Plan) -> Option<Diagnostic> {
        if self.within_resources { None } else { self.unused(object, plan, "resources") }
    }

    /// The notice for an exception that lies among `place`, unless it was loaded in some other way.
    fn unused(&self, object: &Resource, plan: &Plan, place: &str) -> Option<Diagnostic> {
        let identity = is_exception(&object.value).then(|| Identity::of(&object.value))?;
        (!plan.has_exception(&identity)).then(|| {
            Diagnostic::notice(
                "unused-exception",
                format!("exception `{}` among the {place} is not used", identity.name),
            )
            .at(place_of(&object.origin, &["kind"]))
            .with_help(format!("pass `--exceptions-within-{place}` to use it"))
        })
    }
}

fn read(paths: &[PathBuf], loader: &Loader) -> Exceptions {
    let discovered = loader.seek(Sought::Exception, paths);
    let mut all = Exceptions { compiled: Vec::new(), problems: discovered.problems };
    loader.threads.in_order(inputs(&discovered.files), exceptions_of, |some| {
        all.compiled.extend(some.compiled);
        all.problems.extend(some.problems);
    });
    // No error, since `--generate-exceptions` writes an empty file when nothing fails.
    if all.compiled.is_empty() && !all.problems.iter().any(Diagnostic::is_error) {
        let names: Vec<_> = paths.iter().map(|path| format!("`{}`", path.display())).collect();
        all.problems.push(Diagnostic::notice("no-exception", format!("no exception found in {}", names.join(", "))));
    }
    all
}

fn exceptions_of(Input { document, named }: Input) -> Exceptions {
    let refused = |problem| Exceptions { compiled: Vec::new(), problems: vec![problem] };
    let document = match document {
        Ok(document) => document,
        Err(problem) => return refused(problem),
    };
    let compile = || {
        let objects = load::objects(&document, named);
        let mut found = Exceptions { compiled: Vec::new(), problems: objects.problems };
        for object in &objects.resources {
            if is_exception(&object.value) {
                found.add(object);
            } else {
                found.problems.extend(not_an_exception(object, named));
            }
        }
        found
    };
    contain(compile).unwrap_or_else(|cause| refused(internal_error(&document, &cause)))
}

/// A folder may hold other objects too. Those are passed over, but a near miss of an exception is not.
fn not_an_exception(object: &Resource, named: bool) -> Option<Diagnostic> {
    let Identity { kind, api_version, .. } = Identity::of(&object.value);
    (named || strsim::damerau_levenshtein(&kind, KIND) <= 2).then(|| {
        Diagnostic::error("not-an-exception", format!("`{kind}` of `{api_version}` is not a kind of exception"))
            .at(place_of(&object.origin, &["kind"]))
            .with_help("an exception has `apiVersion: kyverno.io/v2` and `kind: PolicyException`")
    })
}

fn ignored(exception: &Exception, namespace: &str, wanted: &str) -> Diagnostic {
    let message = format!("exception `{}` is ignored: it is in `{namespace}`, not `{wanted}`", exception.key);
    let help = format!("`--exception-namespace` honours only those with `metadata.namespace: {wanted}`");
    let notice = Diagnostic::notice("ignored-exception", message).with_help(help);
    Mark::Value(&exception.info.model.object.metadata.name).place(notice, &exception.info.origin)
}

fn expired(exception: &Exception, now: jiff::Timestamp) -> Option<Diagnostic> {
    let written = &exception.cel.as_ref()?.spec.expires_at;
    let end: jiff::Timestamp = written.parse().ok().filter(|end| *end < now)?;
    let message = format!("exception `{}` is ignored: it expired at {end}", exception.key);
    Some(Mark::Value(written).place(Diagnostic::notice("ignored-exception", message), &exception.info.origin))
}
