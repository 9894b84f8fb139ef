//! The flags that load and generate PolicyExceptions.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use crate::go::duration;
use crate::kube::names;
use crate::report::{Format, GeneratedExceptions, Syntax};
use crate::run::load::exceptions::Sources;

#[derive(Args)]
pub(super) struct ExceptionFlags {
    /// PolicyException files or folders; `-` is stdin. Repeat it, or separate paths with commas
    #[arg(short, long, visible_alias = "exceptions", value_name = "PATH", value_delimiter = ',')]
    #[arg(value_hint = ValueHint::AnyPath, help_heading = "Exceptions")]
    pub(super) exception: Vec<PathBuf>,

    /// Use the PolicyExceptions that are among the resources
    #[arg(long, visible_alias = "exceptions-with-resources", help_heading = "Exceptions")]
    exceptions_within_resources: bool,

    /// Use the PolicyExceptions that are among the policies
    #[arg(long, help_heading = "Exceptions")]
    exceptions_within_policies: bool,

    /// Honour only the exceptions in this namespace; `*` is any
    #[arg(long, value_name = "NAME", value_parser = namespace, help_heading = "Exceptions")]
    exception_namespace: Option<String>,

    /// Print a PolicyException for each failure, in place of the results
    #[arg(long, conflicts_with = "stdin", help_heading = "Exceptions")]
    pub(super) generate_exceptions: bool,

    /// How long a cluster keeps a generated exception; 0 is for ever
    #[arg(long, value_name = "DURATION", default_value = "720h", value_parser = ttl, help_heading = "Exceptions")]
    generated_exception_ttl: i64,
}

impl ExceptionFlags {
    /// The format that takes the place of the results, if any.
    pub(super) fn format(&self, syntax: Syntax) -> Option<Format> {
        let (ttl, namespace) = (self.generated_exception_ttl, self.only_namespace().map(Into::into));
        self.generate_exceptions.then_some(Format::Exceptions(GeneratedExceptions { syntax, ttl, namespace }))
    }

    pub(super) fn into_sources(self) -> Sources {
        Sources {
            only_namespace: self.only_namespace().map(Into::into),
            paths: self.exception,
            within_resources: self.exceptions_within_resources,
            within_policies: self.exceptions_within_policies,
        }
    }

    fn only_namespace(&self) -> Option<&str> {
        self.exception_namespace.as_deref().filter(|name| *name != "*")
    }
}

fn namespace(text: &str) -> Result<String, &'static str> {
    (text == "*" || names::is_dns_subdomain(text)).then(|| text.to_owned()).ok_or("expected one namespace, or `*`")
}

/// Whole seconds, since a label's value cannot hold `µs`.
fn ttl(text: &str) -> Result<i64, &'static str> {
    let is_usable = |nanos: &i64| *nanos >= 0 && nanos % 1_000_000_000 == 0;
    duration::parse(text).filter(is_usable).ok_or("expected a duration in whole seconds, such as `72h` or `1h30m`")
}
