//! Runs the `cel` crate's parser, and makes up for what it lacks: a depth limit, spans, and unexpanded macros.

use std::ops::Range;

use cel_parser::IdedExpr;
use cel_parser::parser::pratt_parser::{Lexer, TokenKind as Tok};
use cel_parser::parser::{ParseErrors, PrattParser};

use super::CompileError;

/// cel-go's limits.
const MAX_HEIGHT: usize = 250;
const MAX_CHARACTERS: usize = 100_000;

struct Token {
    kind: Tok,
    span: Range<usize>,
    /// Whether the tree accounts for it: a name, a literal, or a bracket that does more than group.
    is_landmark: bool,
    /// The index of the matching bracket, or its own.
    partner: usize,
}

/// Finds the text of each node, for a caller that visits the tree in the order of the text.
pub(super) struct Cursor<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    next: usize,
}

impl<'a> Cursor<'a> {
    /// The index of the landmark that comes next.
    pub(super) fn peek(&self) -> usize {
        self.next + self.tokens.iter().skip(self.next).take_while(|token| !token.is_landmark).count()
    }

    /// Passes the next landmark, and gives its span.
    pub(super) fn take(&mut self) -> Range<usize> {
        let index = self.peek();
        self.next = index + 1;
        self.tokens.get(index).map(|token| token.span.clone()).unwrap_or_default()
    }

    /// The name of a call, after `skipped` other landmarks. The tree holds it masked.
    pub(super) fn name_after(&self, skipped: usize) -> &'a str {
        let token = self.tokens.iter().skip(self.next).filter(|token| token.is_landmark).nth(skipped);
        token.and_then(|token| self.text.get(token.span.clone())).unwrap_or_default()
    }

    /// The text from token `first` to the last one taken, with its brackets balanced.
    pub(super) fn span_from(&self, first: usize) -> Range<usize> {
        let tokens = self.tokens.get(first..self.next).unwrap_or_default();
        let partners = || tokens.iter().filter_map(|token| self.tokens.get(token.partner));
        let start = partners().map(|token| token.span.start).min().unwrap_or_default();
        start..partners().map(|token| token.span.end).max().unwrap_or_default()
    }

    /// The index of the `!` or `-` that the next landmark stands under.
    pub(super) fn sign(&self) -> usize {
        let landmark = self.peek();
        let is_sign = |index: &usize| {
            self.tokens.get(*index).is_some_and(|token| matches!(token.kind, Tok::TokExclamation | Tok::TokMinus))
        };
        (self.next..landmark).rfind(is_sign).unwrap_or(landmark)
    }
}

/// The tree, an upper bound of its height, and a cursor at its start.
pub(super) fn parse(text: &str) -> Result<(IdedExpr, usize, Cursor<'_>), CompileError> {
    if let Some((end, _)) = text.char_indices().nth(MAX_CHARACTERS) {
        return Err(CompileError::new(format!("the expression is over {MAX_CHARACTERS} characters long"), end..end));
    }
    let tokens = tokenize(text);
    let height = height(&tokens)?;
    let parser = || {
        PrattParser::new()
            .enable_optional_syntax(true)
            .enable_ident_escape_syntax(true)
            .enable_variadic_operator_asts(true)
            .max_recursion_depth(u16::MAX)
            .error_recovery_limit(0)
    };
    match parser().parse(&mask_calls(text, &tokens)) {
        Ok(tree) => Ok((tree, height, Cursor { text, tokens, next: 0 })),
        Err(errors) => Err(describe(&errors, text)),
    }
}

/// Where the text first selects from `name` itself, and not from a field that is so called.
pub(crate) fn find_receiver(text: &str, name: &str) -> Option<Range<usize>> {
    let tokens = tokenize(text);
    let is =
        |index: usize, word: &str| tokens.get(index).is_some_and(|token| text.get(token.span.clone()) == Some(word));
    let index = (0..tokens.len()).find(|&at| {
        is(at, name)
            && is(at + 1, ".")
            && !is(at.wrapping_sub(1), ".")
            && !(is(at.wrapping_sub(1), "?") && is(at.wrapping_sub(2), "."))
    });
    tokens.get(index?).map(|token| token.span.clone())
}

/// Whole expressions that unfinished text may be the start of, each with where the kept text ends. Each keeps a token
/// less than the one before, and closes what is then open.
pub(super) fn completions(text: &str) -> impl Iterator<Item = (String, usize)> {
    const MAX_DROPPED: usize = 16;
    let tokens = tokenize(text);
    (1..=tokens.len()).rev().take(MAX_DROPPED).filter_map(move |count| {
        let (kept, mut closers, mut last) = (tokens.get(..count)?, Vec::new(), Tok::TokEnd);
        for token in kept {
            match token.kind {
                // `has(a` goes on with a field.
                Tok::TokLeftParen if text.get(..token.span.start)?.ends_with("has") => closers.push("._)"),
                Tok::TokLeftParen => closers.push(")"),
                Tok::TokLeftBracket => closers.push("]"),
                Tok::TokLeftBrace => closers.push("}"),
                Tok::TokQuestion
                    if !matches!(last, Tok::TokDot | Tok::TokLeftBracket | Tok::TokLeftBrace | Tok::TokComma) =>
                {
                    closers.push(" : _");
                }
                Tok::TokColon => _ = closers.pop_if(|closer| *closer == " : _"),
                Tok::TokRightParen | Tok::TokRightBracket | Tok::TokRightBrace => _ = closers.pop(),
                _ => {}
            }
            last = token.kind;
        }
        let end = kept.last()?.span.end;
        Some((std::iter::once(text.get(..end)?).chain(closers.into_iter().rev()).collect(), end))
    })
}

fn tokenize(text: &str) -> Vec<Token> {
    let mut lexer = Lexer::new(text);
    let mut tokens: Vec<Token> = Vec::new();
    let mut open = Vec::new();
    loop {
        let (token, index) = (lexer.lex(), tokens.len());
        let (mut partner, mut is_landmark) = (index, false);
        match token.kind {
            Tok::TokEnd | Tok::TokError => return tokens,
            Tok::TokWhitespace | Tok::TokComment => continue,
            Tok::TokLeftParen => open.push((index, tokens.last().is_some_and(is_name))),
            Tok::TokLeftBracket | Tok::TokLeftBrace => {
                open.push((index, true));
                is_landmark = true;
            }
            Tok::TokRightParen | Tok::TokRightBracket | Tok::TokRightBrace => {
                (partner, is_landmark) = open.pop().unwrap_or((index, false));
                if let Some(opener) = tokens.get_mut(partner) {
                    opener.partner = index;
                }
            }
            Tok::TokIdent | Tok::TokReservedWord | Tok::TokNull | Tok::TokTrue | Tok::TokFalse => is_landmark = true,
            Tok::TokInt | Tok::TokUint | Tok::TokFloat | Tok::TokString | Tok::TokBytes => is_landmark = true,
            _ => {}
        }
        tokens.push(Token { kind: token.kind, span: token.start..token.end, is_landmark, partner });
    }
}

fn is_name(token: &Token) -> bool {
    matches!(token.kind, Tok::TokIdent | Tok::TokReservedWord)
}

/// The parser counts only brackets, but chains of operators, fields and conditionals deepen the tree too.
fn height(tokens: &[Token]) -> Result<usize, CompileError> {
    #[derive(Default)]
    struct Level {
        chain: usize,
        conditionals: usize,
        inner: usize,
        height: usize,
    }
    let (mut level, mut outer) = (Level::default(), Vec::new());
    let mut previous = Tok::TokEnd;
    for token in tokens {
        match token.kind {
            Tok::TokLeftParen | Tok::TokLeftBracket | Tok::TokLeftBrace => {
                level.chain += usize::from(token.kind == Tok::TokLeftBracket);
                outer.push(std::mem::take(&mut level));
            }
            Tok::TokRightParen | Tok::TokRightBracket | Tok::TokRightBrace => {
                if let Some(parent) = outer.pop() {
                    level = Level { inner: parent.inner.max(level.height + 1), ..parent };
                }
            }
            Tok::TokComma => level = Level { height: level.height, ..Level::default() },
            Tok::TokQuestion if matches!(previous, Tok::TokDot | Tok::TokLeftBracket) => {}
            Tok::TokQuestion | Tok::TokColon | Tok::TokLogicalAnd | Tok::TokLogicalOr => {
                level.conditionals += usize::from(token.kind == Tok::TokQuestion);
                (level.chain, level.inner) = (0, 0);
            }
            _ => level.chain += usize::from(!token.is_landmark),
        }
        previous = token.kind;
        level.height = level.height.max(level.chain + level.conditionals + level.inner);
        if level.height + outer.len() > MAX_HEIGHT {
            let message = format!("the expression is nested more than {MAX_HEIGHT} deep");
            return Err(CompileError::new(message, token.span.clone()));
        }
    }
    Ok(level.height + 1)
}

/// Starts the name of each call with `_`, so that the parser takes none for a macro.
fn mask_calls(text: &str, tokens: &[Token]) -> String {
    let mut masked = text.to_owned();
    for (name, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        let initial = name.span.start..name.span.start + 1;
        let is_call = name.kind == Tok::TokIdent && next.kind == Tok::TokLeftParen;
        if is_call && text.get(initial.clone()).is_some_and(|letter| letter != "`") {
            masked.replace_range(initial, "_");
        }
    }
    masked
}

fn describe(errors: &ParseErrors, text: &str) -> CompileError {
    let first = errors.errors.iter().find_map(|error| {
        let (start, end) = error.source_info.as_ref()?.offset_for(error.expr_id)?;
        Some((error.msg.as_str(), text.floor_char_boundary(start as usize)..text.ceil_char_boundary(end as usize)))
    });
    let (cause, span) = first.unwrap_or(("unexpected token", 0..text.len()));
    let cause = cause.trim_start_matches("Syntax error: ");
    let message = match text.get(span.clone()).unwrap_or_default() {
        "" => "the expression ends too early".to_owned(),
        found if cause.starts_with("mismatched") || cause == "unexpected token" => format!("unexpected `{found}`"),
        _ => cause.replace('\'', "`"),
    };
    CompileError::new(format!("syntax error: {message}"), span)
}
