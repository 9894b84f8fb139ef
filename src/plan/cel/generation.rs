//! The body of a GeneratingPolicy, compiled: expressions, and YAML templates with `(( ))` placeholders.

use super::{Compiler, Expression, Validations};
use crate::plan::classic::holds_text;
use crate::policy::PolicyInfo;
use crate::value::{Path, Str, Value, object};
use crate::yaml;

#[derive(Debug)]
pub(crate) struct Generation {
    pub(crate) synchronize: bool,
    pub(crate) server_side_apply: bool,
    pub(crate) entries: Vec<GenerateEntry>,
    /// Holds the audit annotations, and no check.
    pub(crate) audit: Validations,
}

#[derive(Debug)]
pub(crate) enum GenerateEntry {
    /// It generates by calling `generator.Apply`.
    Expression(Expression),
    /// One node for each document.
    Template(Vec<TemplateNode>),
}

#[derive(Debug)]
pub(crate) enum TemplateNode {
    Literal(Value),
    /// A placeholder that is a whole value, and may be of any type.
    Placeholder(Expression),
    /// Literal text and placeholders, joined.
    Text(Vec<TemplateNode>),
    List(Vec<TemplateNode>),
    Map(Vec<(Str, TemplateNode)>),
}

impl Generation {
    pub(super) fn compile(policy: &PolicyInfo, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let spec = policy.value.field("spec");
        let entry = |compiler: &mut Compiler<'_>, entry: &Value, at: &Path| {
            let (expression, template) = (compiler.optional(entry, "expression", at), entry.field("template"));
            if expression.is_some() != template.is_null() {
                let code = if template.is_null() { "missing-field" } else { "conflicting-fields" };
                compiler.refuse(code, "an entry of `generate` needs exactly one of `expression` and `template`", at);
            }
            match expression {
                Some(expression) => GenerateEntry::Expression(expression),
                None if template.is_null() => GenerateEntry::Template(Vec::new()),
                None => {
                    GenerateEntry::Template(Template { policy, template, at: at.child("template"), compiler }.compile())
                }
            }
        };
        Self {
            synchronize: spec.field("evaluation").field("synchronize").field("enabled").as_bool() == Some(true),
            server_side_apply: spec.field("useServerSideApply").as_bool() == Some(true),
            entries: compiler.each(spec, "generate", at, entry),
            audit: Validations::compile(spec, "validations", at, compiler),
        }
    }
}

struct Template<'a, 'c> {
    policy: &'a PolicyInfo,
    template: &'a Value,
    at: Path,
    compiler: &'a mut Compiler<'c>,
}

impl Template<'_, '_> {
    fn compile(mut self) -> Vec<TemplateNode> {
        self.documents().unwrap_or_else(|cause| {
            self.compiler.refuse("invalid-template", cause, &self.at.child("value"));
            Vec::new()
        })
    }

    fn documents(&mut self) -> Result<Vec<TemplateNode>, String> {
        let mut splitter = yaml::Splitter::new("template".into());
        splitter.push(self.template.field("value").text().as_bytes());
        splitter.finish();
        let mut documents = Vec::new();
        while let Some(document) = splitter.next_document() {
            let value = document.and_then(|document| yaml::parse_template(&document)).map_err(|problem| {
                let line = problem.place.map(|place| format!(" at its line {}", place.line)).unwrap_or_default();
                format!("the template is not valid YAML{line}: {}", problem.message)
            })?;
            let interpolates = self.template.field("interpolate").text() == "cel";
            match if interpolates { self.node(&value)? } else { TemplateNode::Literal(value) } {
                TemplateNode::Literal(Value::Null) => {}
                node @ (TemplateNode::Literal(Value::Map(_)) | TemplateNode::Map(_) | TemplateNode::Placeholder(_)) => {
                    documents.push(node)
                }
                _ => return Err("each document of the template must be a map that describes a resource".to_owned()),
            }
        }
        if documents.is_empty() { Err("the template has no document".to_owned()) } else { Ok(documents) }
    }

    fn node(&mut self, value: &Value) -> Result<TemplateNode, String> {
        Ok(match value {
            _ if !holds_text(value, &|text| text.contains("((")) => TemplateNode::Literal(value.clone()),
            Value::String(text) => self.text(text)?,
            Value::Map(map) => {
                let entry = |(key, child): &(Str, Value)| match key.replace(ESCAPE, "").contains("((") {
                    true => Err(format!("the key `{key}` has a placeholder: make the whole map one placeholder")),
                    false => Ok((key.clone(), self.node(child)?)),
                };
                TemplateNode::Map(map.entries().iter().map(entry).collect::<Result<_, _>>()?)
            }
            _ => TemplateNode::List(value.items().iter().map(|item| self.node(item)).collect::<Result<_, _>>()?),
        })
    }

    fn text(&mut self, text: &str) -> Result<TemplateNode, String> {
        let (mut parts, mut rest) = (Vec::new(), text);
        let literal = |text: &str| (!text.is_empty()).then(|| TemplateNode::Literal(text.into()));
        while let Some((before, after)) = rest.split_once("((") {
            if let Some(before) = before.strip_suffix('\\') {
                parts.extend(literal(&format!("{before}((")));
                rest = after;
                continue;
            }
            let (expression, after) = split_placeholder(after).ok_or_else(|| {
                format!("a placeholder in `{text}` is empty or not closed: a literal `((` is written `{ESCAPE}`")
            })?;
            parts.extend(literal(before));
            parts.push(TemplateNode::Placeholder(self.expression(expression)));
            rest = after;
        }
        parts.extend(literal(rest));
        Ok(<[_; 1]>::try_from(parts).map_or_else(TemplateNode::Text, |[only]| only))
    }

    /// Compiles a placeholder, and moves its errors to where the template has it.
    fn expression(&mut self, text: &str) -> Expression {
        let known = self.compiler.problems.len();
        let expression = self.compiler.expression(&object! { "value" => text }, "value", &self.at);
        let whole = self.template.field("value").text();
        for problem in self.compiler.problems.iter_mut().skip(known) {
            let is_enclosed =
                |start: &usize| whole.get(..*start).is_some_and(|before| before.trim_end().ends_with("(("));
            let start = whole.match_indices(text).map(|(start, _)| start).find(is_enclosed).unwrap_or_default();
            let place = yaml::locate_in_text(&self.policy.origin, &expression.path, whole, start..start + text.len());
            problem.place = Some(place.into());
        }
        expression
    }
}

const ESCAPE: &str = r"\((";

/// Splits what follows `((` into the expression and the text after its `))`.
fn split_placeholder(text: &str) -> Option<(&str, &str)> {
    let (mut letters, mut quote, mut depth) = (text.char_indices(), None, 0_usize);
    loop {
        let (offset, letter) = letters.next()?;
        match (quote, letter) {
            (Some(_), '\\') => _ = letters.next(),
            (Some(open), _) if open == letter => quote = None,
            (None, '"' | '\'') => quote = Some(letter),
            (None, '(') => depth += 1,
            (None, ')') if depth > 0 => depth -= 1,
            (None, ')') => {
                let (expression, rest) = text.split_at_checked(offset)?;
                return Some(expression.trim())
                    .filter(|expression| !expression.is_empty())
                    .zip(rest.strip_prefix("))"));
            }
            _ => {}
        }
    }
}
