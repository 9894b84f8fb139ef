//! Reads kustomize's own settings, and refuses whatever kustomize could read in another way than we do.

use granit_parser::{Event, Parser};

use crate::source::{Diagnostic, Document};
use crate::value::Value;
use crate::yaml;

/// The maps whose keys are the user's own. Kustomize reads no file by them.
const FREE_MAPS: [&str; 6] = ["metadata", "commonLabels", "commonAnnotations", "labels", "annotations", "pairs"];

pub(super) fn parse(document: &Document) -> Result<Value, Diagnostic> {
    let (value, repeats) = yaml::parse_noting_repeats(document)?;
    if let Some(place) = repeats.notice(document, usize::MAX).and_then(|notice| notice.place) {
        return Err(ambiguous("a key is given twice").at(*place));
    }
    let doubt = odd_character(&document.text).or_else(|| odd_syntax(&document.text));
    match doubt.or_else(|| Some((0, odd_key(&value)?))) {
        Some((start, what)) => Err(ambiguous(&what).at(document.place(start..start))),
        None => Ok(value),
    }
}

pub(super) fn ambiguous(what: &str) -> Diagnostic {
    Diagnostic::error("ambiguous-kustomization", format!("{what}, so it is not certain what kustomize would read"))
        .with_help("write it in plain YAML; a kustomization is rendered only if all that it loads is known")
}

/// Kustomize's parser ends a line, and so a comment, at more characters than ours.
fn odd_character(text: &str) -> Option<(usize, String)> {
    let is_odd = |&(at, letter): &(usize, char)| match letter {
        '\r' => text.as_bytes().get(at + 1) != Some(&b'\n'),
        '\u{feff}' => at > 0,
        _ => matches!(letter, '\u{85}' | '\u{2028}' | '\u{2029}'),
    };
    let (at, letter) = text.char_indices().find(is_odd)?;
    Some((at, format!("the text holds the character U+{:04X}", u32::from(letter))))
}

fn odd_syntax(text: &str) -> Option<(usize, String)> {
    if !text.contains(['!', '<', '\\']) {
        return None;
    }
    let options = granit_parser::options! { emit_comments: false };
    let (mut parser, mut opens_map) = (Parser::new_from_str_with_options(text, options), false);
    while let Some(next) = parser.next_event() {
        let Ok((event, span)) = next else { return Some((0, "the text is not strictly YAML".into())) };
        let start = span.byte_range().unwrap_or_default().start;
        match &event {
            // Parsers differ on whether it overrides the keys before it.
            Event::Scalar { value, .. } if value == "<<" && !opens_map => {
                return Some((start, "`<<` is not the first key of its map".into()));
            }
            _ if event.tag().is_some_and(|tag| tag.suffix() != "str") => {
                return Some((start, "a value has a tag".into()));
            }
            _ => opens_map = matches!(event, Event::MappingStart { .. }),
        }
    }
    None
}

/// Go matches keys in any letter case, and takes some letters outside ASCII for `s` and `k`.
fn odd_key(value: &Value) -> Option<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    let in_map = value.entries().iter().find_map(|(key, inner)| match key {
        _ if !key.is_ascii() => Some(format!("the key `{key}` is not ASCII")),
        // Kustomize writes a plugin's configuration out and reads it again, and then this may be a merge.
        _ if key == "<<" => Some("a key is the string `<<`".into()),
        _ if !seen.insert(key.to_ascii_lowercase()) => Some(format!("the key `{key}` is given in two spellings")),
        _ if FREE_MAPS.contains(&key.as_str()) => None,
        _ => odd_key(inner),
    });
    in_map.or_else(|| value.items().iter().find_map(odd_key))
}
