//! The strings extension. Positions count code points.

use crate::cel::function::{Call, first_text, functions, limit, optional_int};
use crate::cel::{Error, Val};

functions! {
    in Extension;
    "<string>.charAt(int) -> string" => char_at, "gives the code point at a position, or nothing at the end";
    "<string>.indexOf(string, int?) -> int" => |args, call| search(args, call, false),
        "finds the first place of a substring, from a position on if one is given, or gives -1";
    "<string>.lastIndexOf(string, int?) -> int" => |args, call| search(args, call, true),
        "finds the last place of a substring, up to a position if one is given, or gives -1";
    "<string>.lowerAscii() -> string" => |args, call| Ok(first_text(args, call)?.to_ascii_lowercase().into()),
        "makes ASCII letters lower case";
    "<string>.upperAscii() -> string" => |args, call| Ok(first_text(args, call)?.to_ascii_uppercase().into()),
        "makes ASCII letters upper case";
    "<string>.trim() -> string" => |args, call| Ok(first_text(args, call)?.trim().into()),
        "strips white space from both ends";
    "<string>.reverse() -> string" => |args, call| Ok(first_text(args, call)?.chars().rev().collect::<String>().into()),
        "turns a string around";
    "<string>.replace(string, string, int?) -> string" => replace,
        "swaps one substring for another, at most so many times";
    "<string>.split(string, int?) -> list<string>" => split, "cuts at a separator, into at most so many pieces";
    "<string>.substring(int, int?) -> string" => substring, "takes the text from a start to just before an end";
    "<list<string>>.join(string?) -> string" => join, "strings the items together, with a separator if one is given";
    "strings.quote(string) -> string" => quote, "puts text in double quotes, with escapes";
}

fn out_of_range(position: i64) -> Error {
    Error::failed(format_args!("index out of range: {position}"))
}

/// The text before and from a position, which may be the end.
fn cut(text: &str, position: i64) -> Result<(&str, &str), Error> {
    let mut offsets = text.char_indices().map(|(offset, _)| offset).chain([text.len()]);
    let offset = usize::try_from(position).ok().and_then(|position| offsets.nth(position));
    offset.map(|offset| text.split_at(offset)).ok_or_else(|| out_of_range(position))
}

fn char_at(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::Int(position)] = args else { return Err(Error::NoOverload) };
    let (_, rest) = cut(first_text(args, call)?, *position)?;
    Ok(cut(rest, 1).map_or("", |(first, _)| first).into())
}

fn search(args: &[Val], call: &Call<'_>, backwards: bool) -> Result<Val, Error> {
    let [_, Val::String(needle), rest @ ..] = args else { return Err(Error::NoOverload) };
    let (text, needle, from) = (first_text(args, call)?, needle.as_str(), optional_int(rest)?);
    let found = match from {
        None if backwards => text.rfind(needle),
        None => text.find(needle),
        // Upstream quirk: the empty text is found at any start, even one out of range.
        Some(from) if needle.is_empty() => return Ok(from.into()),
        Some(from @ ..0) => return Err(out_of_range(from)),
        Some(from) => match cut(text, from) {
            // Upstream quirk: a start past the last letter finds nothing, where the specification has an error.
            Err(_) | Ok((_, "")) => None,
            Ok((before, _)) if backwards => {
                text.split_at(text.floor_char_boundary(before.len() + needle.len())).0.rfind(needle)
            }
            Ok((before, after)) => after.find(needle).map(|offset| before.len() + offset),
        },
    };
    Ok(Val::Int(found.map_or(-1, |offset| text.split_at(offset).0.chars().count() as i64)))
}

fn replace(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::String(old), Val::String(new), rest @ ..] = args else { return Err(Error::NoOverload) };
    let text = first_text(args, call)?;
    let count = text.matches(old.as_str()).take(limit(rest)?).count();
    call.charge(count.saturating_mul(new.len()) / 10)?;
    Ok(text.replacen(old.as_str(), new, count).into())
}

fn split(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::String(separator), rest @ ..] = args else { return Err(Error::NoOverload) };
    let (text, most) = (first_text(args, call)?, limit(rest)?);
    let paid = |piece: &str| call.charge(1).map(|()| Val::from(piece));
    if separator.is_empty() {
        // Go gives the letters alone, with no empty piece at either end.
        let pieces = text.splitn(most.saturating_add(1), "").filter(|piece| !piece.is_empty());
        return pieces.take(most).map(paid).collect();
    }
    text.splitn(most, separator.as_str()).map(paid).collect()
}

fn substring(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let [_, Val::Int(start), rest @ ..] = args else { return Err(Error::NoOverload) };
    let text = first_text(args, call)?;
    let Some(end) = optional_int(rest)? else { return Ok(cut(text, *start)?.1.into()) };
    if *start > end {
        return Err(Error::failed(format_args!("invalid substring range. start: {start}, end: {end}")));
    }
    let skipped = cut(text, *start)?.0.len();
    Ok(cut(text, end)?.0.split_at(skipped).1.into())
}

fn join(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let (list, separator) = match args {
        [list] => (list, ""),
        [list, Val::String(separator)] => (list, separator.as_str()),
        _ => return Err(Error::NoOverload),
    };
    let mut output = String::new();
    for (index, item) in list.as_list().ok_or(Error::NoOverload)?.iter().enumerate() {
        let Some(text) = item.as_str() else {
            // Upstream picks the overload by the first item alone.
            return Err(if index == 0 { Error::NoOverload } else { invalid_item(&item) });
        };
        call.charge(1 + (separator.len() + text.len()) / 10)?;
        output.extend([if index == 0 { "" } else { separator }, text]);
    }
    Ok(output.into())
}

fn invalid_item(item: &Val) -> Error {
    let shown = super::format::scalar_text(item).unwrap_or_else(|| item.type_name().into());
    Error::failed(format_args!("join: invalid input: {shown}"))
}

/// The letter that follows a backslash to stand for `letter` in a literal.
pub(super) fn short_escape(letter: char) -> Option<char> {
    match letter {
        '"' | '\\' => Some(letter),
        '\u{7}'..='\r' => "abtnvfr".chars().nth(letter as usize - 7),
        _ => None,
    }
}

fn quote(args: &[Val], call: &Call<'_>) -> Result<Val, Error> {
    let mut output = String::from('"');
    for letter in first_text(args, call)?.chars() {
        match short_escape(letter) {
            Some(escape) => output.extend(['\\', escape]),
            None => output.push(letter),
        }
    }
    Ok((output + "\"").into())
}
