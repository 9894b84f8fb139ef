//! The flags of `cel`, which tries out CEL expressions.

use std::path::PathBuf;

use clap::Subcommand;

use crate::run::{Console, cel};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Cel {
    /// Evaluate an expression and print its value as JSON
    #[command(after_help = "Example:\n  kyverno-rs cel query -i pod.yaml 'object.spec.containers.map(c, c.image)'")]
    Query {
        /// The expression to evaluate
        #[arg(value_name = "EXPRESSION")]
        expression: String,

        /// Bind this JSON or YAML document to `object`; `-` is stdin
        #[arg(short, long, value_name = "FILE")]
        input: Option<PathBuf>,
    },

    /// Print the type of an expression, and the fields that it has
    #[command(after_help = "Example:\n  kyverno-rs cel type --kind Pod 'object.spec.containers.all(c, c.ports[0].'")]
    Type {
        /// The expression, which may be unfinished
        #[arg(value_name = "EXPRESSION")]
        expression: String,

        /// Give `object` and `oldObject` the schema of this built-in kind
        #[arg(long, value_name = "KIND")]
        kind: Option<String>,

        /// Describe the part at this offset, in bytes from 0
        #[arg(long, value_name = "OFFSET")]
        at: Option<usize>,
    },

    /// Describe the functions that an expression can call
    #[command(after_help = "Example:\n  kyverno-rs cel function split resource.get")]
    Function {
        /// Describe only these
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },
}

impl Cel {
    pub(super) fn run(self, console: &mut Console) -> u8 {
        let outcome = match self {
            Self::Query { expression, input } => cel::query(expression, input.as_deref(), console),
            Self::Type { expression, kind, at } => cel::type_of(expression, kind.as_deref(), at, console),
            Self::Function { names } => cel::describe(&names, console),
        };
        u8::from(outcome.inspect_err(|problem| console.diagnose(problem)).is_err())
    }
}
