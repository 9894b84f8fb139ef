//! Resolves the flags that `apply` and `compare` have in common.

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use crate::run::Threads;
use crate::run::load::settings::Variables;
use crate::value::Str;

pub(super) fn variables(values_file: Option<PathBuf>, set: &[String]) -> Variables {
    let assignments = set.iter().flat_map(|list| comma_list(list)).collect();
    values_file.map_or(Variables::Assignments(assignments), Variables::File)
}

pub(super) fn namespace(name: String) -> Str {
    if name.is_empty() { "default".into() } else { name.into() }
}

pub(super) fn threads(limit: Option<NonZeroUsize>) -> Threads {
    Threads(limit.or_else(|| env::var("RAYON_NUM_THREADS").ok()?.parse().ok()))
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
