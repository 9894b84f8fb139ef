//! The flags that shape the requests of `apply` and `compare`.

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::selection::SelectionFlags;
use crate::run::load::settings::{DEFAULT_NAMESPACE, Sources, Variables};

#[derive(Args)]
pub(super) struct RequestFlags {
    /// Judge each object as the API server hands it on: decoded, and with its defaults
    #[arg(long, help_heading = "Cluster")]
    as_cluster: bool,

    /// File with answers for what needs a network: image data, HTTP responses and global context
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Cluster")]
    pub(super) context_file: Option<PathBuf>,

    /// File with values for policy variables, and labels for namespaces
    #[arg(short = 'f', long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Input")]
    pub(super) values_file: Option<PathBuf>,

    /// Value for a policy variable. Repeat it, or separate pairs with commas
    #[arg(short, long, value_name = "NAME=VALUE", conflicts_with = "values_file", help_heading = "Input")]
    set: Vec<String>,

    /// File with the user, groups and roles that make the request
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath, help_heading = "Input")]
    pub(super) userinfo: Option<PathBuf>,

    /// Namespace in which to evaluate resources that name none
    #[arg(short, long, value_name = "NAME", default_value = DEFAULT_NAMESPACE, help_heading = "Input")]
    namespace: String,

    #[command(flatten)]
    pub(super) selection: SelectionFlags,
}

impl RequestFlags {
    pub(super) fn into_sources(self, audit_warn: bool) -> Sources {
        let assignments = self.set.iter().flat_map(|list| comma_list(list)).collect();
        Sources {
            variables: self.values_file.map_or(Variables::Assignments(assignments), Variables::File),
            context_file: self.context_file,
            user_file: self.userinfo,
            namespace: if self.namespace.is_empty() { DEFAULT_NAMESPACE } else { &self.namespace }.into(),
            audit_warn,
            as_cluster: self.as_cluster,
            filter: self.selection.filter(),
            kyverno_config: self.selection.kyverno_config,
        }
    }
}

/// Splits as upstream does, by the rules of CSV: an item in double quotes may hold commas, and `""` for a quote.
fn comma_list(text: &str) -> Vec<String> {
    let (mut items, mut item, mut is_quoted) = (Vec::new(), String::new(), false);
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.next_if_eq(&'"').is_some() => item.push('"'),
            '"' if is_quoted || item.is_empty() => is_quoted = !is_quoted,
            ',' if !is_quoted => items.push(std::mem::take(&mut item)),
            _ => item.push(character),
        }
    }
    items.push(item);
    items.retain(|item| !item.is_empty());
    items
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_item_keeps_its_commas() {
        assert_eq!(comma_list(r#"a=1,"b=2,""3""",c=x"y,"#), ["a=1", r#"b=2,"3""#, r#"c=x"y"#]);
    }
}
