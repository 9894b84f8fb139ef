//! Wildcards as the plainest CEL that means the same.

use super::{Operand, equal};
use crate::cel::Expr;
use crate::kube::wildcard::{has_wildcard, matches};

/// Whether the string `text` matches `pattern`.
pub(in crate::migrate) fn wildcard(pattern: &str, text: &Expr) -> Expr {
    let method = |name, argument: &str| text.method(name, &[Expr::text(argument)]);
    let (middle, stem) = (pattern.trim_matches('*'), pattern.strip_suffix("?*").filter(|stem| !has_wildcard(stem)));
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        _ if let Some(text) = text.literal() => matches(pattern, text.text()).into(),
        _ if !has_wildcard(pattern) => equal(text, &Expr::text(pattern)),
        _ if middle.is_empty() => true.into(),
        _ if middle == "?" && pattern != "?" => text.infix("!=", &Expr::text("")),
        _ if let Some(stem) = stem => Expr::all(&[method("startsWith", stem), text.infix("!=", &Expr::text(stem))]),
        _ if has_wildcard(middle) => method("matches", &regex(pattern)),
        (true, true) => method("contains", middle),
        (true, false) => method("endsWith", middle),
        (false, _) => method("startsWith", middle),
    }
}

fn regex(pattern: &str) -> String {
    let mut regex = String::from("(?s)^");
    for letter in pattern.chars() {
        match letter {
            '*' if regex.ends_with(".*") => {}
            '*' => regex.push_str(".*"),
            '?' => regex.push('.'),
            '.' | '+' | '$' | '(' | ')' | '{' | '}' | '|' => regex.extend(['[', letter, ']']),
            '\\' | '^' | '[' | ']' => regex.extend(['\\', letter]),
            _ => regex.push(letter),
        }
    }
    regex + "$"
}

/// Whether `pattern` may match digits together with at most two of `letters`, as in a number or a quantity.
pub(in crate::migrate) fn may_match_number(pattern: &str, letters: &str) -> bool {
    let rest = pattern.replace(|letter: char| letter.is_ascii_digit() || "*?+-.".contains(letter), "");
    rest.len() <= 2 && rest.chars().all(|letter| letters.contains(letter)) && pattern.matches('.').count() < 2
}

impl Operand {
    /// Whether this string, as a wildcard, matches the string `text`.
    pub(in crate::migrate) fn accepts(&self, text: &Expr) -> Expr {
        if let Some(pattern) = self.constant() {
            return wildcard(pattern.text(), text);
        } else if self.is_name {
            return equal(text, self.expr());
        }
        // Between `\Q` and `\E` a regular expression is plain text.
        let replacements = [(r"\E", r"\E\\E\Q"), ("*", r"\E.*\Q"), ("?", r"\E.\Q")];
        let quoted = replacements
            .iter()
            .fold(self.expr().clone(), |own, (old, new)| own.method("replace", &[Expr::text(old), Expr::text(new)]));
        text.method("matches", &[Expr::text(r"(?s)^\Q").infix("+", &quoted).infix("+", &Expr::text(r"\E$"))])
    }
}
