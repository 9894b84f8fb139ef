//! Builds the tree from tokens, by binding power.

use std::sync::OnceLock;

use super::ast::{Call, Node};
use super::lexer::{Kind, Token, tokenize};
use super::{SyntaxError, functions};
use crate::value::{Str, Value};

/// The tallest tree that we build. It bounds every recursion over a `Node`.
const MAX_HEIGHT: usize = 200;

/// Tokens that bind less tightly than this end a projection.
const PROJECTION_STOP: u8 = 10;

type Parsed<T = Node> = Result<T, SyntaxError>;

pub(super) fn parse(text: &str) -> Parsed {
    let tokens = tokenize(text)?;
    let end = Token { kind: Kind::End, text: "", offset: text.len() };
    let mut parser = Parser { tokens: &tokens, end, depth: 0, height: 0 };
    let node = parser.expression(0)?;
    match parser.kind() {
        Kind::End => Ok(node),
        kind => Err(parser.error(format!("Unexpected token at the end of the expression: {}", kind.name()))),
    }
}

fn power(kind: Kind) -> u8 {
    match kind {
        Kind::Pipe => 1,
        Kind::Or => 2,
        Kind::And => 3,
        Kind::Compare(_) => 5,
        Kind::Flatten => 9,
        Kind::Star => 20,
        Kind::Filter => 21,
        Kind::Dot => 40,
        Kind::Not => 45,
        Kind::OpenBrace => 50,
        Kind::OpenBracket => 55,
        Kind::OpenParen => 60,
        _ => 0,
    }
}

struct Parser<'a> {
    tokens: &'a [Token<'a>],
    end: Token<'a>,
    /// How many expressions are open.
    depth: usize,
    /// Of the tallest operand so far in the open expression. `a.b.c` grows in height without growing in depth.
    height: usize,
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens.get(ahead).copied().unwrap_or(self.end)
    }

    fn kind(&self) -> Kind {
        self.peek(0).kind
    }

    fn take(&mut self) -> Token<'a> {
        let token = self.peek(0);
        self.tokens = self.tokens.get(1..).unwrap_or_default();
        token
    }

    fn accept(&mut self, kind: Kind) -> bool {
        let found = self.kind() == kind;
        if found {
            self.take();
        }
        found
    }

    fn require(&mut self, kind: Kind) -> Parsed<()> {
        if self.accept(kind) { Ok(()) } else { Err(self.expected(kind.name())) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        self.error(format!("Expected {what}, received: {}", self.kind().name()))
    }

    fn error(&self, message: impl Into<String>) -> SyntaxError {
        SyntaxError::new(message, self.peek(0).offset)
    }

    fn one_more(&self, levels: usize) -> Parsed<usize> {
        if levels < MAX_HEIGHT {
            Ok(levels + 1)
        } else {
            Err(self.error(format!("the expression nests more than {MAX_HEIGHT} levels deep")))
        }
    }

    fn expression(&mut self, floor: u8) -> Parsed {
        self.depth = self.one_more(self.depth)?;
        let siblings = std::mem::take(&mut self.height);
        let mut node = self.prefix()?;
        self.height = self.one_more(self.height)?;
        while floor < power(self.kind()) {
            node = self.suffix(node)?;
            self.height = self.one_more(self.height)?;
        }
        self.height = self.height.max(siblings);
        self.depth -= 1;
        Ok(node)
    }

    fn operand(&mut self, operator: Kind) -> Parsed<Box<Node>> {
        self.expression(power(operator)).map(Box::new)
    }

    fn prefix(&mut self) -> Parsed {
        let token = self.take();
        match token.kind {
            Kind::QuotedName if self.kind() == Kind::OpenParen => {
                Err(SyntaxError::new("Can't have quoted identifier as function Name.", token.offset))
            }
            Kind::Name | Kind::QuotedName => name(token).map(Node::Field),
            Kind::Json | Kind::RawString => literal(token).map(Node::Literal),
            Kind::Current => Ok(Node::Current),
            Kind::Star => self.project_values(Node::Identity, Kind::Star),
            Kind::Filter => self.filter(Node::Identity),
            Kind::Flatten => self.project(Node::Flatten(Node::Identity.into()), Kind::Flatten),
            Kind::OpenBrace => self.object(),
            Kind::OpenBracket => match (self.kind(), self.peek(1).kind) {
                (Kind::Number | Kind::Colon, _) | (Kind::Star, Kind::CloseBracket) => self.bracket(Node::Identity),
                _ => self.list(),
            },
            Kind::Reference => self.operand(token.kind).map(Node::Reference),
            Kind::Not => self.operand(token.kind).map(Node::Not),
            Kind::OpenParen => self.expression(0).and_then(|node| self.require(Kind::CloseParen).map(|()| node)),
            Kind::End => Err(self.error("Incomplete expression")),
            kind => Err(SyntaxError::new(format!("Invalid token: {}", kind.name()), token.offset)),
        }
    }

    fn suffix(&mut self, left: Node) -> Parsed {
        let kind = self.take().kind;
        match kind {
            Kind::Dot if self.accept(Kind::Star) => self.project_values(left, kind),
            Kind::Dot => self.after_dot(kind).map(|right| Node::Child(left.into(), right.into())),
            Kind::Pipe => self.operand(kind).map(|right| Node::Pipe(left.into(), right)),
            Kind::Or => self.operand(kind).map(|right| Node::Or(left.into(), right)),
            Kind::And => self.operand(kind).map(|right| Node::And(left.into(), right)),
            Kind::Compare(how) => self.operand(kind).map(|right| Node::Compare(how, left.into(), right)),
            Kind::OpenParen => self.call(left),
            Kind::Filter => self.filter(left),
            Kind::Flatten => self.project(Node::Flatten(left.into()), kind),
            Kind::OpenBracket => self.bracket(left),
            _ => Err(self.error(format!("Unexpected token: {}", kind.name()))),
        }
    }

    fn after_dot(&mut self, operator: Kind) -> Parsed {
        match self.kind() {
            Kind::Name | Kind::QuotedName | Kind::Star => self.expression(power(operator)),
            _ if self.accept(Kind::OpenBracket) => self.list(),
            _ if self.accept(Kind::OpenBrace) => self.object(),
            _ => Err(self.error("Expected identifier, lbracket, or lbrace")),
        }
    }

    /// What a projection does to each element.
    fn projected(&mut self, operator: Kind) -> Parsed<Box<Node>> {
        match self.kind() {
            kind if power(kind) < PROJECTION_STOP => Ok(Node::Identity.into()),
            Kind::OpenBracket | Kind::Filter => self.operand(operator),
            _ if self.accept(Kind::Dot) => self.after_dot(operator).map(Box::new),
            _ => Err(self.error("Error")),
        }
    }

    fn project(&mut self, list: Node, operator: Kind) -> Parsed {
        Ok(Node::Project { list: list.into(), filter: None, each: self.projected(operator)? })
    }

    fn project_values(&mut self, object: Node, operator: Kind) -> Parsed {
        Ok(Node::ProjectValues { object: object.into(), each: self.projected(operator)? })
    }

    fn filter(&mut self, list: Node) -> Parsed {
        let filter = Some(self.expression(0)?.into());
        self.require(Kind::CloseBracket)?;
        Ok(Node::Project { list: list.into(), filter, each: self.projected(Kind::Filter)? })
    }

    /// The rest of `[0]`, `[0:1]` or `[*]`.
    fn bracket(&mut self, left: Node) -> Parsed {
        let list = match (self.kind(), self.peek(1).kind) {
            (Kind::Colon, _) | (Kind::Number, Kind::Colon) => Node::Child(left.into(), self.slice()?.into()),
            (Kind::Number, _) => {
                let index = self.number()?;
                self.require(Kind::CloseBracket)?;
                return Ok(Node::Child(left.into(), Node::Index(index).into()));
            }
            _ => self.require(Kind::Star).map(|()| left)?,
        };
        self.require(Kind::CloseBracket)?;
        self.project(list, Kind::Star)
    }

    fn slice(&mut self) -> Parsed {
        let mut parts = [None; 3];
        for part in &mut parts {
            while self.kind() == Kind::Number {
                *part = Some(self.number()?);
            }
            if self.kind() != Kind::CloseBracket && !self.accept(Kind::Colon) {
                return Err(self.expected("tColon or tNumber"));
            }
        }
        Ok(Node::Slice(parts.into()))
    }

    fn number(&mut self) -> Parsed<i64> {
        let Token { text, offset, .. } = self.take();
        text.parse().map_err(|_| SyntaxError::new(format!("`{text}` is not a valid index"), offset))
    }

    fn list(&mut self) -> Parsed {
        let mut items = vec![self.expression(0)?];
        while !self.accept(Kind::CloseBracket) {
            self.require(Kind::Comma)?;
            items.push(self.expression(0)?);
        }
        Ok(Node::List(items))
    }

    fn object(&mut self) -> Parsed {
        let mut entries = Vec::new();
        loop {
            if !matches!(self.kind(), Kind::Name | Kind::QuotedName) {
                return Err(self.error("Expected tQuotedIdentifier or tUnquotedIdentifier"));
            }
            let key = name(self.take())?;
            self.require(Kind::Colon)?;
            entries.push((key, self.expression(0)?));
            // Upstream quirk: the comma between entries is optional.
            if !self.accept(Kind::Comma) && self.accept(Kind::CloseBrace) {
                return Ok(Node::Object(entries));
            }
        }
    }

    fn call(&mut self, callee: Node) -> Parsed {
        let (Node::Field(name) | Node::Literal(Value::String(name))) = callee else {
            return Err(self.error("Expected a function name before tLparen"));
        };
        let mut arguments = Vec::new();
        while !self.accept(Kind::CloseParen) {
            arguments.push(self.expression(0)?);
            // Upstream quirk: the comma between arguments is optional, and one may trail.
            self.accept(Kind::Comma);
        }
        Ok(Node::Call(Box::new(Call { function: functions::find(&name), name, arguments, regex: OnceLock::new() })))
    }
}

fn name(token: Token<'_>) -> Parsed<Str> {
    match token.kind {
        Kind::QuotedName => json(token.text, token).map(|name| name.text().into()),
        _ => Ok(token.text.into()),
    }
}

fn literal(token: Token<'_>) -> Parsed<Value> {
    let inner = token.text.get(1..token.text.len() - 1).unwrap_or_default();
    match token.kind {
        Kind::Json => json(&inner.replace("\\`", "`"), token),
        _ => Ok(inner.replace("\\'", "'").into()),
    }
}

fn json(text: &str, token: Token<'_>) -> Parsed<Value> {
    Value::from_json(text)
        .map_err(|error| SyntaxError::new(format!("invalid JSON in {}: {error}", token.text), token.offset))
}
