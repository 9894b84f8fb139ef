//! Shows the tree as upstream's `jp parse` does.

use std::fmt::Write;

use super::ast::Node;
use super::lexer::Kind;
use super::{Expression, go_text};
use crate::value::Value;

impl Expression {
    pub(crate) fn outline(&self) -> String {
        let mut text = String::new();
        write_node(&self.0, 0, &mut text);
        text
    }
}

fn write_node(node: &Node, indent: usize, out: &mut String) {
    let (name, value) = label(node);
    let children = node.children();
    write_block(name, value, !children.is_empty(), indent, out, |indent, out| match node {
        Node::Object(entries) => entries.iter().for_each(|(key, child)| {
            let key = Some(go_text::quoted(key));
            write_block("KeyValPair", key, true, indent, out, |indent, out| write_node(child, indent, out));
        }),
        _ => children.iter().for_each(|child| write_node(child, indent, out)),
    });
}

fn write_block(
    name: &str,
    value: Option<String>,
    has_children: bool,
    indent: usize,
    out: &mut String,
    write_children: impl FnOnce(usize, &mut String),
) {
    let margin = " ".repeat(indent);
    _ = writeln!(out, "{margin}AST{name} {{");
    if let Some(value) = value {
        _ = writeln!(out, "{margin}  value: {value}");
    }
    if has_children {
        // Upstream quirk: this brace is never closed.
        _ = writeln!(out, "{margin}  children: {{");
        write_children(indent + 4, out);
    }
    _ = writeln!(out, "{margin}}}");
}

fn label(node: &Node) -> (&'static str, Option<String>) {
    match node {
        Node::Current => ("CurrentNode", None),
        Node::Identity => ("Identity", None),
        Node::Literal(Value::Null) => ("Literal", None),
        Node::Literal(value) => ("Literal", Some(go_text::source(value))),
        Node::Field(key) => ("Field", Some(go_text::quoted(key))),
        Node::Index(index) => ("Index", Some(index.to_string())),
        // Upstream prints the addresses of the bounds; we print the bounds.
        Node::Slice(parts) => {
            let parts = parts.map(|part| part.map_or("(*int)(nil)".into(), |bound| format!("(*int)({bound})")));
            ("Slice", Some(format!("[]*int{{{}}}", parts.join(", "))))
        }
        Node::Child(_, right) if matches!(**right, Node::Index(_) | Node::Slice(_)) => ("IndexExpression", None),
        Node::Child(..) => ("Subexpression", None),
        Node::Pipe(..) => ("Pipe", None),
        Node::Or(..) => ("OrExpression", None),
        Node::And(..) => ("AndExpression", None),
        Node::Not(_) => ("NotExpression", None),
        Node::Compare(how, ..) => ("Comparator", Some(Kind::Compare(*how).name().into())),
        Node::Flatten(_) => ("Flatten", None),
        Node::Project { filter: None, .. } => ("Projection", None),
        Node::Project { .. } => ("FilterProjection", None),
        Node::ProjectValues { .. } => ("ValueProjection", None),
        Node::List(_) => ("MultiSelectList", None),
        Node::Object(_) => ("MultiSelectHash", None),
        Node::Reference(_) => ("ExpRef", None),
        Node::Call(call) => ("FunctionExpression", Some(go_text::quoted(&call.name))),
    }
}
