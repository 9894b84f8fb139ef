//! The new text of a document after a fix. Each is read again, and dropped if it is not what was meant.

use std::ops::Range;
use std::sync::Arc;

use similar::DiffTag;

use crate::lint::{self, Silences};
use crate::migrate::Migration;
use crate::patch::line_changes;
use crate::policy::PolicyInfo;
use crate::policy::model::{Sited, Spec};
use crate::source::{Diagnostic, Document, Origin, Place, Remedy};
use crate::value::Value;
use crate::yaml::{self, Change};

/// The runs of whole lines of `old` that differ in `new`, each with its new text.
pub(crate) fn splices(old: &str, new: &str) -> Vec<(Range<usize>, String)> {
    let [old, new] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (mut splices, mut start) = (Vec::<(Range<usize>, String)>::new(), 0);
    for (tag, removed, added) in line_changes(&old, &new).iter().map(similar::DiffOp::as_tag_tuple) {
        let end = start + old.get(removed).unwrap_or_default().iter().map(|line| line.len()).sum::<usize>();
        if tag != DiffTag::Equal {
            let (span, text) = splices.pop_if(|(span, _)| span.end == start).unwrap_or((start..start, String::new()));
            splices.push((span.start..end, text + &new.get(added).unwrap_or_default().concat()));
        }
        start = end;
    }
    splices
}

fn line_end(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// `text` with more documents at its end. `None` if the last of its own would then read as another value.
pub(crate) fn appended(text: &str, documents: &[Value]) -> Option<String> {
    let (mut added, end) = (String::new(), line_end(text));
    for document in documents {
        added.push_str(if text.is_empty() && added.is_empty() { "" } else { "---\n" });
        yaml::emit(document, &mut added);
    }
    let ended = [text, if text.is_empty() || text.ends_with('\n') { "" } else { end }].concat();
    // A line break adds to a block of text that stands last.
    let last =
        |text: &str| yaml::parse(&Document::whole("", text.rsplit_once("\n---").map_or(text, |(_, last)| last))).ok();
    (ended == text || last(&ended) == last(text)).then(|| ended + &added.replace('\n', end))
}

/// The byte at which the line of `place` starts, and that line.
fn line_of<'a>(document: &'a Document, place: &Place) -> Option<(usize, &'a str)> {
    let before = document.text.split_inclusive('\n').take(place.line.checked_sub(document.first_line)?);
    let start = before.map(str::len).sum();
    Some((start, document.text.get(start..)?.lines().next()?))
}

/// The title of the remedy of `finding`, which lies in the object at `origin`, and the text after it.
pub(crate) fn remedied(origin: &Origin, finding: &Diagnostic) -> Option<(String, String)> {
    let (document, place) = (&*origin.document, finding.place.as_ref()?);
    let (line_start, line) = line_of(document, place)?;
    let (lead, rest) = line.split_at(line.char_indices().nth(place.column.checked_sub(1)?)?.0);
    let marked = rest.split_at(rest.char_indices().nth(place.width).map_or(rest.len(), |(end, _)| end)).0;
    let (title, skipped, old, new) = match finding.remedy.as_deref()? {
        Remedy::Respell { word, name } => {
            let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
            let is_whole = |(start, _): &(usize, &str)| {
                !rest.split_at(*start).0.ends_with(is_word) && !rest.split_at(start + word.len()).1.starts_with(is_word)
            };
            let (start, old) = rest.match_indices(word.as_str()).find(is_whole).filter(|_| !word.is_empty())?;
            (format!("Change to `{name}`"), start, old, name.to_string())
        }
        Remedy::Quote if marked.ends_with(':') || rest.split_at(marked.len()).1.starts_with(':') => return None,
        Remedy::Quote => ("Put the value in quotes".into(), 0, marked, format!("\"{marked}\"")),
        Remedy::Unquote => ("Remove the quotes".into(), 0, marked, marked.trim_matches(['"', '\'']).into()),
        Remedy::Append(path, names) => {
            let (whole, path) = (yaml::parse(document).ok()?, origin.path().join(path));
            let list = whole.at(&path)?.items().iter().cloned().chain(names.iter().cloned().map(Value::from)).collect();
            return Some((
                format!("Add `{}`", names.join("`, `")),
                yaml::change(document, &[Change::Set(path, list)]).ok()?,
            ));
        }
        Remedy::TurnOff(path) => {
            let text = yaml::change(document, &[Change::Set(path.clone(), false.into()).within(origin)]).ok()?;
            return Some((format!("Set `{path}: false`"), text));
        }
    };
    let (mut text, start) = (document.text.clone(), line_start + lead.len() + skipped);
    text.replace_range(start..start + old.len(), &new);
    // The right key may be there already, and one of the two values would be lost.
    let repeats =
        |document: &Document| Some(yaml::parse_noting_repeats(document).ok()?.1.notice(document, usize::MAX).is_some());
    let edited = Document::whole(&document.file, text);
    (old != new && repeats(&edited)? == repeats(document)?).then_some((title, edited.text))
}

/// The text with a comment that turns the warning off, as close above it as a comment can stand.
pub(crate) fn silenced(document: &Arc<Document>, finding: &Diagnostic) -> Option<String> {
    const MOST_LINES: usize = 200;
    lint::check_id(finding.code).ok().filter(|()| !finding.is_error())?;
    let (place, value) = (finding.place.as_deref()?, yaml::parse(document).ok()?);
    let moved = finding.clone().at(Place { line: place.line + 1, ..place.clone() });
    (document.first_line..=place.line).rev().take(MOST_LINES).find_map(|line| {
        let (start, own) = line_of(document, &Place { line, ..place.clone() })?;
        let indentation = own.strip_suffix(own.trim_start())?;
        let mut text = document.text.clone();
        text.insert_str(
            start,
            &format!("{indentation}# kyverno-rs: ignore[{}]{}", finding.code, line_end(&document.text)),
        );
        let edited = Document { first_line: document.first_line, ..Document::whole(&document.file, text) };
        let mut silences = Silences::default();
        silences.read(&edited);
        (yaml::parse(&edited).ok()? == value && silences.hide(&moved)).then_some(edited.text)
    })
}

/// The text with the new policies in place of `old`, which is all of its document. It stays for its refused rules.
pub(crate) fn converted(old: &PolicyInfo, migration: &Migration) -> Option<String> {
    let document = &old.origin.document;
    let new: Vec<_> = migration.policies.iter().map(|new| new.document.clone()).collect();
    let is_converted = |name: &str| migration.policies.iter().any(|new| new.rules.iter().any(|own| own == name));
    let is_refused = |name: &str| migration.refusals.iter().any(|(own, _)| own == name);
    let kept = old.model.rules().iter().filter(|rule| is_refused(&rule.name) || !is_converted(&rule.name));
    let kept: Value = kept.map(|rule| rule.written().clone()).collect();
    if let Spec::Classic(spec) = &old.model.spec
        && !migration.refusals.is_empty()
    {
        return appended(&yaml::change(document, &[Change::Set(spec.rules.path(), kept)]).ok()?, &new);
    }
    let is_preamble = |line: &&str| {
        let rest = line.strip_prefix("---").unwrap_or(line).trim_start();
        rest.is_empty() || rest.starts_with(['#', '%'])
    };
    let head: String = document.text.split_inclusive('\n').take_while(is_preamble).collect();
    // The marker may share its line with the policy.
    let marker = if document.text.split_at(head.len()).1.starts_with("---") { "---\n" } else { "" };
    let body = [marker, &appended("", &new)?].concat();
    migration.refusals.is_empty().then(|| head + &body.replace('\n', line_end(&document.text)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::object;

    #[test]
    fn splices_hold_only_the_lines_that_differ() {
        let found = splices("a\r\né\r\nc\r\nd", "a\r\nb\r\nc\r\nd\r\ne");
        assert_eq!(found, [(3..7, "b\r\n".into()), (10..11, "d\r\ne".into())]);
        assert_eq!(splices("", "a\n"), [(0..0, "a\n".into())]);
    }

    #[test]
    fn appending_keeps_every_byte_and_value() {
        let new = [object! { "b" => true }];
        assert_eq!(appended("", &new).unwrap(), "b: true\n");
        assert_eq!(appended("# c\r\na: 1", &new).unwrap(), "# c\r\na: 1\r\n---\r\nb: true\r\n");
    }
}
