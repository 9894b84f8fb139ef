//! Builds the `results` of a test for CEL policies: one entry for each object at first, and joined at the end.

use std::path::Path;

use super::{Writer, stream};
use crate::engine::Status;
use crate::kube::Identity;
use crate::report::test::TestRun;
use crate::run::load::Source;
use crate::run::test::naming::{Drafts, Namesakes};
use crate::run::test::run_alone;
use crate::source::Diagnostic;
use crate::value::{Value, object};

pub(super) const API_VERSION: &str = "cli.kyverno.io/v1alpha1";

/// A context file, by which a test's cluster holds the list of `objects`.
pub(super) fn context(objects: Value) -> Value {
    let (metadata, spec) = (object! { "name" => "cluster" }, object! { "resources" => objects });
    object! { "apiVersion" => API_VERSION, "kind" => "Context", "metadata" => metadata, "spec" => spec }
}

/// About the new `policy` and one object, which goes by its name alone unless another of `all` has that too.
pub(super) fn entry(policy: &Value, object: &Identity, status: Status, all: &Namesakes<'_>) -> Value {
    let Identity { kind, name, .. } = Identity::of(policy);
    let mut entry = object! { "policy" => name };
    entry.set(&[&format!("is{}", kind.trim_start_matches("Namespaced"))], true.into());
    entry.set(&["kind"], object.kind.clone().into());
    let (key, pick) = if let Some(name) = all.name(object) {
        ("resources", name)
    } else {
        let Identity { kind, namespace, name, .. } = object.clone();
        let (group, version) = (object.group(), object.version());
        (
            "resourceSpecs",
            object! { "group" => group, "version" => version, "kind" => kind, "namespace" => namespace, "name" => name },
        )
    };
    entry.set(&[key], vec![pick].into());
    entry.set(&["result"], status.name().into());
    entry
}

/// Makes one entry of those that differ only in their objects.
pub(super) fn joined(entries: &[Value]) -> Value {
    let mut all = Drafts::default();
    for entry in entries {
        let key = if entry.field("resources").is_null() { "resourceSpecs" } else { "resources" };
        let mut rest = entry.clone();
        rest.set(&[key], Value::Null);
        entry.field(key).items().iter().for_each(|pick| all.push(rest.clone(), key, pick.clone()));
    }
    all.into_entries().into()
}

impl Writer<'_> {
    /// Runs `test` with `entries`, as if it stood at `path`. The files that it names are written already.
    pub(super) fn rehearse(&self, path: &Path, test: &Value, entries: &[Value]) -> Result<TestRun, Option<Diagnostic>> {
        let mut test = test.clone();
        test.set(&["results"], entries.to_vec().into());
        let source = Source::in_memory(&path.to_string_lossy(), stream(&[test]));
        let mut run = run_alone(path, &source, &self.options.loader.ignore, false);
        let fault = run.problems.into_iter().find(Diagnostic::is_error);
        run.tests.pop().filter(|_| fault.is_none()).ok_or(fault)
    }
}
