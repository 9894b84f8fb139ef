//! Kyverno's functions on plain text.

use super::{Arguments, Returned, functions};
use crate::jmespath::go_values;
use crate::value::Value;

functions! {
    compare(String, String) -> Number => compare,
        "gives -1, 0 or 1 as the first string sorts before, with or after the second";
    equal_fold(String, String) -> Bool => equal_fold, "tests for equality, ignoring case";
    path_canonicalize(String) -> String => |it| Ok(clean_path(it.text(0)).into()),
        "resolves `.`, `..` and repeated slashes in a path";
    replace(String, String, String, Number) -> String =>
        |it| replace(it, usize::try_from(it.number(3) as i64).unwrap_or(usize::MAX)),
        "swaps the second string for the third, at most so many times; a negative count means all";
    replace_all(String, String, String) -> String => |it| replace(it, usize::MAX),
        "swaps the second string for the third, everywhere in the first";
    split(String, String) -> Strings => split, "cuts at a separator; an empty one gives letters";
    to_boolean(String) -> Bool => to_boolean, "reads `true` or `false`, in any case";
    to_lower(String) -> String => |it| Ok(it.text(0).chars().map(lower).collect::<String>().into()),
        "makes every letter lower case";
    to_upper(String) -> String => |it| Ok(it.text(0).chars().map(upper).collect::<String>().into()),
        "makes every letter upper case";
    trim(String, String) -> String => |it| Ok(it.text(0).trim_matches(|letter| it.text(1).contains(letter)).into()),
        "strips from both ends any of the characters in the second string";
    trim_prefix(String, String) -> String => |it| Ok(it.text(0).strip_prefix(it.text(1)).unwrap_or(it.text(0)).into()),
        "removes a prefix, if it is there";
    truncate(String, Number) -> String =>
        |it| Ok(it.text(0).chars().take(it.number(1) as usize).collect::<String>().into()),
        "keeps at most so many characters";
}

/// Go maps one letter to one letter, so `ß` stays.
fn upper(letter: char) -> char {
    let mut mapped = letter.to_uppercase();
    let single = match letter {
        // Greek letters with an iota below have a one-letter capital as well as the two-letter one.
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => char::from_u32(u32::from(letter) + 8),
        'ᾳ' | 'ῃ' | 'ῳ' => char::from_u32(u32::from(letter) + 9),
        _ => mapped.next().filter(|_| mapped.len() == 0),
    };
    single.unwrap_or(letter)
}

fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

fn compare(arguments: &Arguments<'_>) -> Returned {
    let order = arguments.bytes(0).cmp(&arguments.bytes(1));
    arguments.evaluator.has_go_values.set(true);
    Ok(go_values::integer(order))
}

fn equal_fold(arguments: &Arguments<'_>) -> Returned {
    // The Turkish pair has case mappings to `i` and `I`, but does not fold to them.
    let fold = |letter| if matches!(letter, 'İ' | 'ı') { letter } else { lower(upper(letter)) };
    Ok(arguments.text(0).chars().map(fold).eq(arguments.text(1).chars().map(fold)).into())
}

fn replace(arguments: &Arguments<'_>, limit: usize) -> Returned {
    let (text, old, new) = (arguments.text(0), arguments.text(1), arguments.text(2));
    arguments.reserve(new, text.matches(old).take(limit).count())?;
    Ok(text.replacen(old, new, limit).into())
}

fn split(arguments: &Arguments<'_>) -> Returned {
    let (text, separator) = (arguments.text(0), arguments.text(1));
    Ok(text.split(separator).filter(|part| !part.is_empty() || !separator.is_empty()).map(Value::from).collect())
}

fn to_boolean(arguments: &Arguments<'_>) -> Returned {
    match arguments.text(0) {
        text if text.eq_ignore_ascii_case("true") => Ok(true.into()),
        text if text.eq_ignore_ascii_case("false") => Ok(false.into()),
        text => Err(arguments.error(format!("lowercase argument must be 'true' or 'false' (provided: '{text}')"))),
    }
}

fn clean_path(path: &str) -> String {
    let is_absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            ".." if is_absolute => {}
            _ => parts.push(part),
        }
    }
    match parts.join("/") {
        cleaned if is_absolute => format!("/{cleaned}"),
        cleaned if cleaned.is_empty() && !path.is_empty() => ".".into(),
        cleaned => cleaned,
    }
}
