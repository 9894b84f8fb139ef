//! `schema [KIND]`.

use clap::Args;
use clap::builder::PossibleValuesParser;

use crate::run::Console;
use crate::schema::export;

pub(super) const EXAMPLES: &str = "\
Examples:
  kyverno-rs schema > kyverno.schema.json
  kyverno-rs schema ValidatingPolicy
  kyverno-rs schema config";

const CONFIG: &str = "config";

#[derive(Args)]
pub(super) struct Arguments {
    /// One kind, `test` for a kyverno-test.yaml, or `config` for a .kyverno-rs.yaml
    #[arg(ignore_case = true, value_parser = names())]
    kind: Option<String>,
}

fn names() -> PossibleValuesParser {
    let kinds = export::kinds().into_iter().filter(|kind| *kind != "Test");
    PossibleValuesParser::new(kinds.chain(["test", CONFIG]))
}

impl Arguments {
    pub(super) fn run(self, console: &mut Console) -> u8 {
        let schema = match self.kind {
            None => export::of_all_kinds(),
            Some(name) if let Some(kind) = export::kinds().iter().find(|kind| kind.eq_ignore_ascii_case(&name)) => {
                export::of_kind(kind)
            }
            Some(_) => {
                console.out(include_str!("../../schema/config-v1.json"));
                return 0;
            }
        };
        console.out(&(serde_json::to_string_pretty(&schema).unwrap_or_default() + "\n"));
        0
    }
}
