//! Reads the text of an expression, within cel-go's limits.

mod literal;
mod parser;
#[cfg(test)]
mod tests;
mod tokens;

use std::ops::Range;

pub(super) use parser::{Form, Item, Tree, Word};
use tokens::{Sort, Token, tokenize};

use super::CompileError;

const MAX_HEIGHT: usize = 250;
const MAX_CHARACTERS: usize = 100_000;

/// Whether CEL keeps `word` for itself.
pub(crate) fn is_reserved(word: &str) -> bool {
    const WORDS: [&str; 21] = [
        "as",
        "break",
        "const",
        "continue",
        "else",
        "false",
        "for",
        "function",
        "if",
        "import",
        "in",
        "let",
        "loop",
        "namespace",
        "null",
        "package",
        "return",
        "true",
        "var",
        "void",
        "while",
    ];
    WORDS.contains(&word)
}

/// The tree, and an upper bound of its height.
pub(super) fn parse(text: &str) -> Result<(Tree<'_>, usize), CompileError> {
    if let Some((end, _)) = (text.len() > MAX_CHARACTERS).then(|| text.char_indices().nth(MAX_CHARACTERS)).flatten() {
        return Err(CompileError::new(format!("the expression is over {MAX_CHARACTERS} characters long"), end..end));
    }
    let tokens = tokenize(text);
    let height = height(&tokens)?;
    Ok((parser::parse(&tokens, text.len())?, height))
}

/// Where the text first selects from `name` itself, and not from a field that is so called.
pub(crate) fn find_receiver(text: &str, name: &str) -> Option<Range<usize>> {
    find_names(text, name)
        .into_iter()
        .find(|span| text.get(span.end..).is_some_and(|rest| rest.trim_start().starts_with('.')))
}

/// Where the text reads `name` itself, and not a field that is so called.
pub(crate) fn find_names(text: &str, name: &str) -> Vec<Range<usize>> {
    let tokens = tokenize(text);
    let is = |index: usize, word: &str| tokens.get(index).is_some_and(|token| token.text == word);
    let is_field =
        |at: usize| is(at.wrapping_sub(1), ".") || (is(at.wrapping_sub(1), "?") && is(at.wrapping_sub(2), "."));
    tokens.iter().enumerate().filter(|(at, _)| is(*at, name) && !is_field(*at)).map(|(_, token)| token.span()).collect()
}

/// Where one of `names` is compared with null, with that name, and whether the operator is `!=`.
pub(crate) fn find_null_tests<'t>(text: &'t str, names: &[&str]) -> Vec<(Range<usize>, &'t str, bool)> {
    let tokens = tokenize(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let mut tests = Vec::new();
    for (at, window) in tokens.windows(3).enumerate() {
        let [left, operator, right] = window else { continue };
        let (("null", name) | (name, "null")) = (left.text, right.text) else { continue };
        // Anything else beside it would bind more tightly than the comparison.
        let is_whole = matches!(word(at.wrapping_sub(1)), "" | "(" | "[" | "," | "&&" | "||" | ":" | "?")
            && word(at.wrapping_sub(2)) != "."
            && matches!(word(at + 3), "" | ")" | "]" | "}" | "," | "&&" | "||" | ":" | "?");
        if is_whole && names.contains(&name) && matches!(operator.text, "==" | "!=") {
            tests.push((left.start..right.span().end, name, operator.text == "!="));
        }
    }
    tests
}

/// Where a macro binds the name that starts at byte `start`. The text may be unfinished.
pub(crate) fn find_binding(text: &str, start: usize) -> Option<Range<usize>> {
    let tokens = tokenize(text);
    let word = |index: usize| tokens.get(index).map_or("", |token| token.text);
    let used = tokens.iter().position(|token| token.start == start)?;
    find_names(text, word(used)).iter().find(|span| span.start == start)?;
    let (mut depth, mut commas) = (0_usize, 0);
    for at in (0..used).rev() {
        match word(at) {
            ")" | "]" | "}" => depth += 1,
            "," if depth == 0 => commas += 1,
            "(" | "[" | "{" if depth > 0 => depth -= 1,
            opening @ ("(" | "[" | "{") => {
                let name = if opening == "(" && word(at.wrapping_sub(2)) == "." { word(at - 1) } else { "" };
                let places = (0..super::compile::most_bound(name)).map(|count| at + 1 + 2 * count);
                let bound = places.take_while(|at| word(at + 1) == ",").find(|at| word(*at) == word(used));
                // The value that `cel.bind` names cannot read that name.
                if let Some(bound) = bound.filter(|_| name != "bind" || commas != 1) {
                    return tokens.get(bound).map(Token::span);
                }
                commas = 0;
            }
            _ => {}
        }
    }
    None
}

/// `span` with the parentheses that it opens or closes in part, as that of `(a + b).c` may.
pub(super) fn balanced(text: &str, mut span: Range<usize>) -> Range<usize> {
    let (mut unopened, mut unclosed) = (0, 0_usize);
    for token in tokenize(text.get(span.clone()).unwrap_or_default()) {
        match token.text {
            "(" => unclosed += 1,
            ")" if unclosed == 0 => unopened += 1,
            ")" => unclosed -= 1,
            _ => {}
        }
    }
    if unopened + unclosed > 0 {
        let tokens = tokenize(text);
        let opening = tokens.iter().rev().filter(|token| token.start < span.start).take(unopened).last();
        let closing = tokens.iter().filter(|token| token.start >= span.end).take(unclosed).last();
        span = opening.map_or(span.start, |token| token.start)..closing.map_or(span.end, |token| token.span().end);
    }
    span
}

/// Whole expressions that unfinished text may be the start of, each with where the kept text ends. Each keeps a token
/// less than the one before, and closes what is then open.
pub(super) fn completions(text: &str) -> impl Iterator<Item = (String, usize)> {
    const MAX_DROPPED: usize = 16;
    let mut tokens = tokenize(text);
    tokens.pop_if(|token| token.sort == Sort::Stray);
    (1..=tokens.len()).rev().take(MAX_DROPPED).filter_map(move |count| {
        let (kept, mut closers, mut last) = (tokens.get(..count)?, Vec::new(), "");
        for token in kept {
            match token.text {
                // `has(a` goes on with a field.
                "(" if last == "has" => closers.push("._)"),
                "(" => closers.push(")"),
                "[" => closers.push("]"),
                "{" => closers.push("}"),
                "?" if !matches!(last, "." | "[" | "{" | ",") => closers.push(" : _"),
                ":" => _ = closers.pop_if(|closer| *closer == " : _"),
                ")" | "]" | "}" => _ = closers.pop(),
                _ => {}
            }
            last = token.text;
        }
        let end = kept.last()?.span().end;
        Some((std::iter::once(text.get(..end)?).chain(closers.into_iter().rev()).collect(), end))
    })
}

/// The name of the struct, such as `Object.spec`, if unfinished text ends where one of its fields is to be named.
pub(super) fn struct_at_end(text: &str) -> Option<&str> {
    let (tokens, mut depth) = (tokenize(text), 0);
    tokens.last().filter(|token| matches!(token.text, "{" | ","))?;
    let open = tokens.iter().rfind(|token| {
        depth += i32::from(matches!(token.text, ")" | "]" | "}")) - i32::from(matches!(token.text, "(" | "[" | "{"));
        depth < 0
    });
    Some(name_at_end(text.get(..open.filter(|token| token.text == "{")?.start)?.trim_end()))
}

/// The name, with any dots in it, that the text ends with.
pub(super) fn name_at_end(text: &str) -> &str {
    text.rsplit(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter)).next().unwrap_or_default()
}

/// The names that open macros bind at the end of unfinished text, outermost first. `None` unless it ends with `last`.
pub(super) fn locals_at_end<'a>(text: &'a str, last: &str) -> Option<Vec<&'a str>> {
    let tokens = tokenize(text);
    tokens.last().filter(|token| token.text == last)?;
    // Each open bracket, with the commas that it has had.
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match (token.text, open.last_mut()) {
            (",", Some((_, commas))) => *commas += 1,
            ("(" | "[" | "{", _) => open.push((at, 0_usize)),
            (")" | "]" | "}", _) => _ = open.pop(),
            _ => {}
        }
    }
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let mut locals = Vec::new();
    for (at, commas) in open.into_iter().filter(|(at, _)| word(*at) == "(" && word(at + 2) == ",") {
        let count = match word(at.wrapping_sub(1)) {
            "bind" => usize::from(commas > 1),
            "filter" | "map" | "sortBy" | "optMap" | "optFlatMap" => 1,
            "all" | "exists" | "exists_one" | "existsOne" | "transformList" | "transformMap" | "transformMapEntry" => {
                commas.min(2)
            }
            _ => 0,
        };
        locals.extend([word(at + 1), word(at + 3)].into_iter().take(count));
    }
    Some(locals)
}

/// Chains of operators, fields and conditionals deepen the tree, as brackets do.
fn height(tokens: &[Token<'_>]) -> Result<usize, CompileError> {
    #[derive(Default)]
    struct Level {
        chain: usize,
        conditionals: usize,
        inner: usize,
        height: usize,
    }
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let mut previous = "";
    for token in tokens {
        match token.text {
            "(" | "[" | "{" => {
                level.chain += usize::from(token.text == "[");
                outer.push(std::mem::take(&mut level));
            }
            ")" | "]" | "}" => {
                if let Some(parent) = outer.pop() {
                    level = Level { inner: parent.inner.max(level.height + 1), ..parent };
                }
            }
            "," => level = Level { height: level.height, ..Level::default() },
            "?" if matches!(previous, "." | "[") => {}
            "?" | ":" | "&&" | "||" => {
                level.conditionals += usize::from(token.text == "?");
                (level.chain, level.inner) = (0, 0);
            }
            _ => level.chain += usize::from(!token.is_operand()),
        }
        previous = token.text;
        level.height = level.height.max(level.chain + level.conditionals + level.inner);
        if level.height + outer.len() > MAX_HEIGHT {
            let message = format!("the expression is nested more than {MAX_HEIGHT} deep");
            return Err(CompileError::new(message, token.span()));
        }
    }
    Ok(level.height + 1)
}
