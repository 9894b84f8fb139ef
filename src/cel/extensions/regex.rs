//! The regex extension.

use crate::cel::function::{Call, functions, limit};
use crate::cel::{Error, Val};

functions! {
    in Extension;
    "regex.extract(string, regex) -> optional<string>" => |args, call| Ok(Val::optional(extract(args, call, 1)?.pop())),
        "gives the first match, or its group if the pattern has one";
    "regex.extractAll(string, regex) -> list<string>" =>
        |args, call| Ok(Val::List(extract(args, call, usize::MAX)?.into())),
        "lists the matches, or their group if the pattern has one";
    "regex.replace(string, regex, string, int?) -> string" => replace,
        "replaces at most so many matches; `\\1` in the replacement stands for a group";
}

/// The first `most` matches or, if the pattern has a group, what that holds in them unless it is empty.
fn extract(args: &[Val], call: &Call<'_>, most: usize) -> Result<Vec<Val>, Error> {
    let [Val::String(text), Val::String(pattern)] = args else { return Err(Error::NoOverload) };
    call.charge((text.len() + pattern.len()) / 10)?;
    let regex = call.regex(pattern)?;
    let group = regex.group_count();
    if group > 1 {
        return Err(Error::failed(format_args!("regular expression has more than one capturing group: {pattern:?}")));
    }
    let pieces = regex.matches(text).take(most).map(|found| call.charge(1).map(|()| found.group(group)));
    pieces.filter(|piece| group == 0 || *piece != Ok("")).map(|piece| piece.map(Val::from)).collect()
}

fn replace(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [Val::String(text), Val::String(pattern), Val::String(template), rest @ ..] = args else {
        return Err(Error::NoOverload);
    };
    let most = limit(rest)?;
    call.charge((text.len() + pattern.len()) / 10)?;
    let regex = call.regex(pattern)?;
    let (mut output, mut copied) = (String::new(), 0);
    for found in regex.matches(text).take(most) {
        output.extend(text.get(copied..found.range().start));
        copied = found.range().end;
        call.charge(1 + template.len() / 10)?;
        let mut rest = template.as_str();
        while let Some((before, after)) = rest.split_once('\\') {
            let mut letters = after.chars();
            let piece = match read_escape(letters.next(), template, regex.group_count())? {
                Some(group) => found.group(group),
                None => "\\",
            };
            call.charge(piece.len() / 10)?;
            output.extend([before, piece]);
            rest = letters.as_str();
        }
        output.push_str(rest);
    }
    output.extend(text.get(copied..));
    Ok(output.into())
}

/// The group that the letter after a backslash names, or `None` for a second backslash.
fn read_escape(letter: Option<char>, template: &str, groups: usize) -> Result<Option<usize>, Error> {
    let invalid = |cause| Err(Error::failed(format_args!("invalid replacement string: '{template}' \\ {cause}")));
    let Some(letter) = letter else { return invalid("not allowed at end") };
    match letter.to_digit(10).map(|digit| digit as usize) {
        Some(group) if group > groups => Err(Error::failed(format_args!(
            "replacement string references group {group} but regex has only {groups} group(s)"
        ))),
        None if letter != '\\' => invalid("must be followed by a digit or \\"),
        group => Ok(group),
    }
}
