//! The functions on text.

use super::{boolean, images, size, string, strings};
use crate::cel::{Expr, Form};
use crate::go::regex;
use crate::go::version_range::VersionRange;
use crate::migrate::operand::Operand;
use crate::migrate::template::to_text;
use crate::migrate::term::{Sort, Term};
use crate::migrate::{Converted, Refusal};

pub(super) fn call(name: &str, values: &[Term]) -> Converted<Option<Term>> {
    let method = |text: &Term, name, rest: &[Term]| {
        text.expr.method(name, &rest.iter().map(|term| term.expr.clone()).collect::<Vec<_>>())
    };
    let function = |name, text: &Expr| Expr::call(name, std::slice::from_ref(text));
    Ok(Some(match (name, values) {
        ("starts_with", [text, rest @ ..]) => boolean(method(text, "startsWith", rest)),
        ("ends_with", [text, rest @ ..]) => boolean(method(text, "endsWith", rest)),
        ("join", [separator, list]) => string(method(list, "join", std::slice::from_ref(separator))),
        ("split", [text, rest @ ..]) if rest.len() == 1 => strings(method(text, "split", rest)),
        ("replace_all" | "replace", [text, rest @ ..]) => string(method(text, "replace", rest)),
        ("to_lower", [text]) => string(method(text, "lowerAscii", &[])),
        ("to_upper", [text]) => string(method(text, "upperAscii", &[])),
        ("equal_fold", [left, right]) => {
            boolean(method(left, "lowerAscii", &[]).infix("==", &method(right, "lowerAscii", &[])))
        }
        ("to_boolean", [text]) => boolean(function("bool", &method(text, "lowerAscii", &[]))),
        ("trim_prefix", [text, prefix]) => {
            let rest = text.expr.method("substring", &[size(&prefix.expr)]);
            string(method(text, "startsWith", std::slice::from_ref(prefix)).choose(&rest, &text.expr))
        }
        ("trim", [text, letters]) if let Some(letters) = known(letters) => {
            let class = escaped(letters).replace('-', r"\-");
            let core = Expr::text(&format!("(?s)[^{class}](.*[^{class}])?"));
            if letters.is_empty() { text.clone() } else { string(text.expr.method("find", &[core])) }
        }
        ("truncate", [text, most]) => {
            let most = match most.as_constant().and_then(|most| most.as_i64()) {
                Some(most) => most.max(0).into(),
                None => Expr::call("math.greatest", &[function("int", &most.expr), 0.into()]),
            };
            string(
                size(&text.expr)
                    .infix(">", &most)
                    .choose(&text.expr.method("substring", &[0.into(), most.clone()]), &text.expr),
            )
        }
        ("regex_match", [pattern, text]) => boolean(to_text(text)?.method("matches", &[checked(pattern)?])),
        // `regex.replace` needs a newer Kyverno than `replace` does.
        ("regex_replace_all_literal" | "regex_replace_all", [pattern, text, with])
            if known(pattern).is_some_and(|own| !own.is_empty() && escaped(own) == own)
                && (name.ends_with("literal") || known(with).is_some_and(|own| !own.contains('$'))) =>
        {
            string(to_text(text)?.method("replace", &[pattern.expr.clone(), to_text(with)?]))
        }
        ("regex_replace_all_literal", [pattern, text, with]) => {
            replaced(to_text(text)?, checked(pattern)?, literally(&to_text(with)?))
        }
        ("regex_replace_all", [pattern, text, with]) if let Some(Ok(compiled)) = known(pattern).map(regex::cached) => {
            replaced(
                to_text(text)?,
                pattern.expr.clone(),
                with_groups(&to_text(with)?, compiled.group_count(), pattern)?,
            )
        }
        ("pattern_match", [pattern, text]) => {
            boolean(Operand { term: pattern.clone(), is_name: false }.accepts(&to_text(text)?))
        }
        ("semver_compare", [version, range]) if let Some(Ok(range)) = known(range).map(VersionRange::parse) => {
            boolean(in_range(&version.expr, &range))
        }
        ("base64_encode", [text]) => string(function("base64.encode", &function("bytes", &text.expr))),
        ("base64_decode", [text]) => string(function("string", &function("base64.decode", &text.expr))),
        ("md5", [text]) => string(function("md5", &text.expr)),
        ("sha1", [text]) => string(function("sha1", &text.expr)),
        ("sha256", [text]) => string(function("sha256", &text.expr)),
        ("random", [pattern]) => string(function("random", &pattern.expr)),
        ("parse_json", [text]) => Term::certain(function("json.unmarshal", &text.expr), Sort::Unknown),
        ("parse_yaml", [text]) => Term::certain(function("yaml.parse", &text.expr), Sort::Unknown),
        ("image_normalize", [text]) => images::part(&text.expr, "reference"),
        _ => return Ok(None),
    }))
}

fn known(term: &Term) -> Option<&str> {
    term.as_constant()?.as_str()
}

/// A cluster refuses a policy with a bad constant pattern.
fn checked(pattern: &Term) -> Converted<Expr> {
    match known(pattern).map(regex::cached) {
        Some(Err(cause)) => Err(Refusal::new(format!("a regular expression is not valid ({cause})"))),
        _ => Ok(pattern.expr.clone()),
    }
}

fn replaced(text: Expr, pattern: Expr, with: Expr) -> Term {
    string(Expr::call("regex.replace", &[text, pattern, with]))
}

fn escaped(text: &str) -> String {
    text.chars()
        .flat_map(|letter| r"\.+*?()|[]{}^$".contains(letter).then_some('\\').into_iter().chain([letter]))
        .collect()
}

/// A replacement in which nothing stands for a group.
fn literally(with: &Expr) -> Expr {
    match with.literal() {
        Some(text) => Expr::text(&text.text().replace('\\', r"\\")),
        None => with.method("replace", &[Expr::text("\\"), Expr::text(r"\\")]),
    }
}

/// Go writes a group as `$1` or `${1}`, and CEL as `\1`.
fn with_groups(with: &Expr, groups: usize, pattern: &Term) -> Converted<Expr> {
    let mut rest = match with.form() {
        Form::Literal(text) => text.text(),
        Form::Infix("+", parts) => {
            let parts = parts.iter().map(|part| with_groups(part, groups, pattern));
            return Ok(Form::Infix("+", parts.collect::<Converted<_>>()?).into());
        }
        _ => return Ok(literally(with)),
    };
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut text = String::new();
    while let Some((before, after)) = rest.split_once('$') {
        text.push_str(&before.replace('\\', r"\\"));
        let braced = after.strip_prefix('{').and_then(|inner| inner.split_once('}'));
        let bare = after.split_at(after.find(|letter| !is_word(letter)).unwrap_or(after.len()));
        let name;
        (name, rest) = braced.filter(|(name, _)| !name.is_empty() && name.chars().all(is_word)).unwrap_or(bare);
        match name.parse::<usize>().ok().filter(|number| number.to_string() == name) {
            _ if name.is_empty() => {
                text.push('$');
                rest = rest.strip_prefix('$').unwrap_or(rest);
            }
            Some(number) if number > groups => {}
            Some(0..=9) => text.extend(["\\", name]),
            None if !pattern.expr.literal().is_some_and(|own| own.text().contains(&format!("<{name}>"))) => {}
            _ => return Err(Refusal::new(format!("a replacement in CEL cannot name the group `{name}`"))),
        }
    }
    Ok(Expr::text(&(text + &rest.replace('\\', r"\\"))))
}

/// A version that does not parse counts as 0.0.0.
fn in_range(version: &Expr, range: &VersionRange) -> Expr {
    let semver = |text: Expr| Expr::call("semver", &[text]);
    let own = semver(Expr::call("isSemver", std::slice::from_ref(version)).choose(version, &Expr::text("0.0.0")));
    let bound = |(operator, limit): &(&'static str, String)| {
        own.method("compareTo", &[semver(Expr::text(limit))]).infix(operator, &0.into())
    };
    let alternatives = range.comparisons().into_iter().map(|all| Expr::all(&all.iter().map(bound).collect::<Vec<_>>()));
    Expr::any(&alternatives.collect::<Vec<_>>())
}
