//! The flags of `jp`, which tries out JMESPath expressions.

use std::path::PathBuf;

use clap::Subcommand;

use crate::run::{Console, jp};

#[derive(Subcommand)]
#[command(defer = true)]
pub(super) enum Jp {
    /// Evaluate expressions on a JSON or YAML document
    #[command(after_help = "Example:\n  kyverno-rs jp query -i pod.yaml 'spec.containers[].image'")]
    Query {
        /// Expressions to evaluate; with none and no --query, one is read from stdin
        #[arg(value_name = "EXPRESSION")]
        expressions: Vec<String>,

        /// Read an expression from this file (repeatable)
        #[arg(short, long, value_name = "FILE", value_delimiter = ',')]
        query: Vec<PathBuf>,

        /// Read the document from this file, not from stdin
        #[arg(short, long, value_name = "FILE")]
        input: Option<PathBuf>,

        /// Print each result on one line
        #[arg(short, long)]
        compact: bool,

        /// Print a string result without quotes
        #[arg(short, long)]
        unquoted: bool,
    },

    /// Describe the functions that Kyverno adds to JMESPath
    #[command(after_long_help = "Examples:\n  kyverno-rs jp function truncate")]
    Function {
        /// Describe only these, which may be standard functions too
        #[arg(value_name = "NAME")]
        names: Vec<String>,
    },

    /// Show the syntax tree of expressions
    #[command(after_long_help = "Examples:\n  kyverno-rs jp parse 'spec.containers[].image'")]
    Parse {
        /// Expressions to parse; with none and no --file, one is read from stdin
        #[arg(value_name = "EXPRESSION")]
        expressions: Vec<String>,

        /// Read an expression from this file (repeatable)
        #[arg(short, long, value_name = "FILE", value_delimiter = ',')]
        file: Vec<PathBuf>,
    },
}

impl Jp {
    pub(super) fn run(self, console: &mut Console) -> u8 {
        let outcome = match self {
            Self::Query { expressions, query, input, compact, unquoted } => {
                jp::query(expressions, &query, input.as_deref(), jp::Style { compact, unquoted }, console)
            }
            Self::Function { names } => jp::describe(&names, console),
            Self::Parse { expressions, file } => jp::parse(expressions, &file, console),
        };
        u8::from(outcome.inspect_err(|problem| console.diagnose(problem)).is_err())
    }
}
