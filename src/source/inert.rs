//! What a terminal or a CI runner would obey in a text, and how each kind of output keeps it from that.

use std::borrow::Cow;
use std::fmt::Write;

/// Control characters, line separators, and the marks that reorder text.
pub(crate) fn is_control(character: char) -> bool {
    matches!(character, '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// The one character that is shown in place of a control. Any other stands for itself.
pub(crate) fn visible(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\t' => ' ',
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + u32::from(character)).unwrap_or(char::REPLACEMENT_CHARACTER),
        _ if is_control(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// A runner obeys `::name::` at the start of a line.
fn is_command(line: &str) -> bool {
    line.trim_start().strip_prefix("::").is_some_and(|rest| rest.contains("::"))
}

/// The place of the bracket in each `##[`, `##vso[` or `##teamcity[`, which a runner obeys anywhere in a line.
fn brackets(text: &str) -> impl Iterator<Item = usize> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|start| {
        let rest = text.get(start..)?.strip_prefix("##")?;
        ["[", "vso[", "teamcity["].into_iter().find(|end| rest.starts_with(end)).map(|end| start + 1 + end.len())
    })
}

pub(crate) fn has_command(text: &str) -> bool {
    brackets(text).next().is_some() || (text.contains("::") && text.lines().any(is_command))
}

/// Writes `colon` for the first character of each command that opens a line, and `bracket` for the `[` of the others.
pub(crate) fn respell_commands<'a>(text: &'a str, colon: &str, bracket: &str) -> Cow<'a, str> {
    if !has_command(text) {
        return text.into();
    }
    let mut out = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let (line, mut copied) = (line.replacen(':', colon, usize::from(is_command(line))), 0);
        for place in brackets(&line) {
            out.extend([line.get(copied..place).unwrap_or_default(), bracket]);
            copied = place + 1;
        }
        out.push_str(line.get(copied..).unwrap_or_default());
    }
    out.into()
}

/// Lines for people. Tabs stay, and so do the sequences that set a colour if the text `is_coloured`.
pub(crate) fn text(text: &str, is_coloured: bool) -> Cow<'_, str> {
    if is_plain_ascii(text) {
        return respell_commands(text, ": ", " [");
    }
    let sets_colour = |at: usize| {
        let codes = text.get(at..).and_then(|rest| rest.strip_prefix("\x1b["));
        codes
            .is_some_and(|codes| codes.trim_start_matches(|it: char| it.is_ascii_digit() || it == ';').starts_with('m'))
    };
    let shown = |(at, character)| match character {
        '\n' | '\t' => character,
        '\x1b' if is_coloured && sets_colour(at) => character,
        _ => visible(character),
    };
    respell_commands(&text.char_indices().map(shown).collect::<String>(), ": ", " [").into_owned().into()
}

/// The same JSON value, with escapes for all that could be obeyed.
pub(crate) fn json(json: &str) -> Cow<'_, str> {
    if is_plain_ascii(json) {
        return respell_commands(json, ":", r"\u005b");
    }
    let mut out = String::with_capacity(json.len());
    for character in respell_commands(json, ":", r"\u005b").chars() {
        if character >= ' ' && is_control(character) {
            _ = write!(out, "\\u{:04x}", u32::from(character));
        } else {
            out.push(character);
        }
    }
    out.into()
}

fn is_plain_ascii(text: &str) -> bool {
    // A fold has no early exit, so it compiles to vector instructions.
    text.bytes().fold(true, |is_plain, byte| is_plain & matches!(byte, b' '..=b'~' | b'\n'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_broken_up_and_other_text_is_left_alone() {
        let written = " \u{a0}::error::a ###[group] ##vso[task.x]\nb::c:: ## [d] ##e[f]\n::1\n";
        assert_eq!(text(written, false), " \u{a0}: :error::a ### [group] ##vso [task.x]\nb::c:: ## [d] ##e[f]\n::1\n");
    }

    #[test]
    fn only_a_coloured_text_keeps_its_colours() {
        let written = "\x1b[1;31ma\x1b[2J\r\t\u{9b}\n";
        assert_eq!([true, false].map(|it| text(written, it)), ["\x1b[1;31ma␛[2J␍\t�\n", "␛[1;31ma␛[2J␍\t�\n"]);
    }
}
