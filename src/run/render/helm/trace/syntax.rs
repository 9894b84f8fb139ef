//! Parses a Go template, keeping where each text and each action stands.

use std::iter::Peekable;
use std::ops::Range;
use std::vec::IntoIter;

use crate::value::{Str, Value};

const DEEPEST: usize = 64;

#[derive(Default)]
pub(super) struct Template {
    pub(super) nodes: Vec<Node>,
    pub(super) defines: Vec<(Str, Vec<Node>)>,
}

pub(super) enum Node {
    /// The text, less what `{{-` and `-}}` trim, and its offset.
    Text(Str, usize),
    /// `is_inline` if text shares its line.
    Action {
        span: Range<usize>,
        pipeline: Pipeline,
        is_inline: bool,
    },
    Control {
        keyword: Keyword,
        span: Range<usize>,
        pipeline: Pipeline,
        body: Vec<Node>,
        otherwise: Vec<Node>,
    },
    /// `break` or `continue`.
    Jump,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Keyword {
    If,
    With,
    Range,
}

#[derive(Default)]
pub(super) struct Pipeline {
    pub(super) variables: Vec<Str>,
    /// `:=`, as opposed to `=`.
    pub(super) declares: bool,
    pub(super) commands: Vec<Vec<Term>>,
}

pub(super) enum Term {
    Literal(Value),
    Function(Str),
    /// A variable, or `.`, and the fields after it.
    Chain(Str, Vec<Str>),
    Group(Pipeline, Vec<Str>),
}

#[derive(Clone, PartialEq)]
enum Token {
    Word(Str),
    Quoted(Str),
    Open,
    /// With the fields that follow it.
    Close(Str),
    Pipe,
    Comma,
    Assign {
        declares: bool,
    },
}

type Tokens = Peekable<IntoIter<Token>>;

/// What ended a list of nodes.
enum Closer {
    EndOfText,
    End,
    Else(Range<usize>, Tokens),
}

pub(super) fn parse(text: &str) -> Option<Template> {
    let mut parser = Parser { text, at: 0, defines: Vec::new() };
    let (nodes, Closer::EndOfText) = parser.nodes(0)? else { return None };
    Some(Template { nodes, defines: parser.defines })
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    defines: Vec<(Str, Vec<Node>)>,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        self.text.get(self.at..).unwrap_or_default()
    }

    fn nodes(&mut self, depth: usize) -> Option<(Vec<Node>, Closer)> {
        let mut nodes = Vec::new();
        loop {
            let (text, action) = self.rest().split_at(self.rest().find("{{").unwrap_or(self.rest().len()));
            let trims = action.strip_prefix("{{-").is_some_and(|rest| rest.starts_with(is_space));
            let kept = if trims { text.trim_end_matches(is_space) } else { text };
            if !kept.is_empty() {
                nodes.push(Node::Text(kept.into(), self.at));
            }
            if action.is_empty() {
                return Some((nodes, Closer::EndOfText));
            }
            let start = self.at + text.len();
            self.at = start + if trims { 3 } else { 2 };
            let (tokens, end) = self.tokens()?;
            let (span, mut tokens) = (start..end, tokens.into_iter().peekable());
            let word = if let Some(Token::Word(word)) = tokens.peek() { word.clone() } else { Str::default() };
            match word.as_str() {
                _ if tokens.peek().is_none() => {}
                "end" => return Some((nodes, Closer::End)),
                "else" => {
                    return Some((
                        nodes,
                        Closer::Else(span, tokens.skip(1).collect::<Vec<_>>().into_iter().peekable()),
                    ));
                }
                "if" | "with" | "range" => nodes.push(self.control(span, tokens, depth + 1)?),
                "break" | "continue" => nodes.push(Node::Jump),
                "define" | "block" | "template" => {
                    let Some(Token::Quoted(name)) = tokens.nth(1) else { return None };
                    if word != "template" {
                        let (body, Closer::End) = (depth < DEEPEST).then(|| self.nodes(depth + 1))?? else {
                            return None;
                        };
                        self.defines.push((name.clone(), body));
                    }
                    if word != "define" {
                        let dot = Term::Group(pipeline(&mut tokens, depth)?, Vec::new());
                        let call = vec![Term::Function("include".into()), Term::Literal(Value::String(name)), dot];
                        nodes.push(self.action(span, Pipeline { commands: vec![call], ..Pipeline::default() }));
                    }
                }
                _ => nodes.push(self.action(span, pipeline(&mut tokens, depth)?)),
            }
        }
    }

    fn action(&self, span: Range<usize>, pipeline: Pipeline) -> Node {
        let is_blank = |letter| letter == ' ' || letter == '\t' || letter == '\r';
        let before = self.text.get(..span.start).unwrap_or_default().trim_end_matches(is_blank);
        let after = self.text.get(span.end..).unwrap_or_default().trim_start_matches(is_blank);
        let is_first = before.is_empty() || before.ends_with('\n') || before.ends_with("}}");
        let is_last = after.is_empty() || after.starts_with('\n') || after.starts_with("{{");
        Node::Action { span, pipeline, is_inline: !(is_first && is_last) }
    }

    fn control(&mut self, span: Range<usize>, mut tokens: Tokens, depth: usize) -> Option<Node> {
        let keyword = match tokens.next().filter(|_| depth < DEEPEST)? {
            Token::Word(word) if word == "if" => Keyword::If,
            Token::Word(word) if word == "with" => Keyword::With,
            Token::Word(word) if word == "range" => Keyword::Range,
            _ => return None,
        };
        let pipeline = pipeline(&mut tokens, depth)?;
        let (body, closer) = self.nodes(depth)?;
        let otherwise = match closer {
            Closer::EndOfText => return None,
            Closer::End => Vec::new(),
            Closer::Else(span, tokens) if tokens.len() > 0 => vec![self.control(span, tokens, depth + 1)?],
            Closer::Else(..) => self.nodes(depth).filter(|(_, closer)| matches!(closer, Closer::End))?.0,
        };
        Some(Node::Control { keyword, span, pipeline, body, otherwise })
    }

    /// Reads to the end of the action, and gives that end.
    fn tokens(&mut self) -> Option<(Vec<Token>, usize)> {
        let mut tokens = Vec::new();
        loop {
            let rest = self.rest().trim_start_matches(is_space);
            self.at = self.text.len() - rest.len();
            if let Some(after) = rest.strip_prefix("-}}") {
                self.at = self.text.len() - after.trim_start_matches(is_space).len();
                return Some((tokens, self.text.len() - after.len()));
            } else if rest.starts_with("}}") {
                self.at += 2;
                return Some((tokens, self.at));
            } else if rest.starts_with("/*") {
                self.at += rest.find("*/")? + 2;
            } else {
                let (token, length) = token(rest)?;
                self.at += length;
                tokens.push(token);
            }
        }
    }
}

fn is_space(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\r' | '\n')
}

fn token(text: &str) -> Option<(Token, usize)> {
    fn word(text: &str) -> &str {
        // A name ends at a field, as in `with.Values`.
        let inner = if text.starts_with(char::is_alphabetic) { "_" } else { "$._-+" };
        text.split(|letter: char| !letter.is_alphanumeric() && !inner.contains(letter)).next().unwrap_or_default()
    }
    let mut letters = text.chars();
    Some(match letters.next()? {
        '(' => (Token::Open, 1),
        ')' => {
            let fields = if letters.as_str().starts_with('.') { word(letters.as_str()) } else { "" };
            (Token::Close(fields.into()), 1 + fields.len())
        }
        '|' => (Token::Pipe, 1),
        ',' => (Token::Comma, 1),
        '=' => (Token::Assign { declares: false }, 1),
        ':' if letters.next() == Some('=') => (Token::Assign { declares: true }, 2),
        '`' => {
            let raw = letters.as_str().split_once('`')?.0;
            (Token::Quoted(raw.replace('\r', "").into()), raw.len() + 2)
        }
        quote @ ('"' | '\'') => {
            let mut is_escaped = false;
            let length = letters.as_str().find(|letter| {
                let is_end = letter == quote && !is_escaped;
                is_escaped = letter == '\\' && !is_escaped;
                is_end
            })?;
            // What JSON does not read alike, such as a character, is a function that nobody knows.
            let string = serde_json::from_str::<String>(text.get(..length + 2)?);
            (string.map_or_else(|_| Token::Word("?".into()), |string| Token::Quoted(string.into())), length + 2)
        }
        _ => Some(word(text)).filter(|word| !word.is_empty()).map(|word| (Token::Word(word.into()), word.len()))?,
    })
}

/// Reads up to a closing parenthesis or the end of the action.
fn pipeline(tokens: &mut Tokens, depth: usize) -> Option<Pipeline> {
    let (mut read, mut command) = (Pipeline::default(), Vec::new());
    while let Some(token) = tokens.next_if(|token| !matches!(token, Token::Close(_))) {
        match token {
            Token::Word(word) if matches!(tokens.peek(), Some(Token::Comma | Token::Assign { .. })) => {
                read.variables.push(word);
                read.declares = tokens.next() == Some(Token::Assign { declares: true });
            }
            Token::Word(word) => command.push(term(word)),
            Token::Quoted(text) => command.push(Term::Literal(Value::String(text))),
            Token::Open if depth < DEEPEST => {
                let inner = pipeline(tokens, depth + 1)?;
                let Token::Close(after) = tokens.next()? else { return None };
                command.push(Term::Group(inner, fields(&after)));
            }
            Token::Pipe => read.commands.push(std::mem::take(&mut command)),
            _ => return None,
        }
    }
    read.commands.extend((!command.is_empty()).then_some(command));
    Some(read)
}

fn term(word: Str) -> Term {
    match word.as_str() {
        "true" | "false" => Term::Literal(Value::Bool(word == "true")),
        "nil" => Term::Literal(Value::Null),
        // A leading zero makes it octal.
        _ if let Some(number) = word.parse().ok().filter(|number: &i64| number.to_string() == word) => {
            Term::Literal(Value::Int(number))
        }
        _ if word.starts_with('.') && word.parse::<f64>().is_err() => Term::Chain(".".into(), fields(&word)),
        _ if word.starts_with('$') => Term::Chain(word.split('.').next().unwrap_or_default().into(), fields(&word)),
        _ => Term::Function(word),
    }
}

fn fields(chain: &str) -> Vec<Str> {
    chain.split('.').skip(1).filter(|name| !name.is_empty()).map(Str::from).collect()
}
