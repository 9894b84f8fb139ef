//! The body of a GeneratingPolicy, compiled: expressions, and YAML templates with `(( ))` placeholders.

use super::{Compiler, Expression, Validations};
use crate::cel::Wanted;
use crate::plan::classic::holds_text;
use crate::policy::model::{self, CelSpec, GenerateTemplate, Generating, Mark, Node};
use crate::value::{Str, Value};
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
    pub(super) fn compile(generating: &Generating, spec: &CelSpec, compiler: &mut Compiler<'_>) -> Self {
        let entry = |entry: &Node<model::GenerateEntry>| match (
            compiler.optional(&entry.expression, Wanted::Bool),
            entry.template.given(),
        ) {
            (Some(expression), _) => GenerateEntry::Expression(expression),
            (None, Some(template)) => GenerateEntry::Template(Template { template, compiler }.compile()),
            (None, None) => GenerateEntry::Template(Vec::new()),
        };
        Self {
            synchronize: spec.evaluation.synchronize.enabled.is_true(),
            server_side_apply: generating.server_side_apply.is_true(),
            entries: generating.entries.iter().map(entry).collect(),
            audit: Validations::of(spec, compiler),
        }
    }
}

/// Why a template cannot be used.
enum TemplateFault {
    Yaml { line: Option<usize>, cause: String },
    NoMap,
    NoDocument,
    PlaceholderInKey(Str),
    OpenPlaceholder(Str),
}

impl TemplateFault {
    fn message(self) -> String {
        match self {
            Self::Yaml { line: Some(line), cause } => {
                format!("the template is not valid YAML at its line {line}: {cause}")
            }
            Self::Yaml { line: None, cause } => format!("the template is not valid YAML: {cause}"),
            Self::NoMap => "each document of the template must be a map that describes a resource".to_owned(),
            Self::NoDocument => "the template has no document".to_owned(),
            Self::PlaceholderInKey(key) => {
                format!("the key `{key}` has a placeholder: make the whole map one placeholder")
            }
            Self::OpenPlaceholder(text) => {
                format!("a placeholder in `{text}` is empty or not closed: a literal `((` is written `{ESCAPE}`")
            }
        }
    }
}

struct Template<'a, 'c> {
    template: &'a GenerateTemplate,
    compiler: &'a mut Compiler<'c>,
}

impl Template<'_, '_> {
    fn compile(mut self) -> Vec<TemplateNode> {
        self.documents().unwrap_or_else(|fault| {
            let help = "write the template as YAML, with each expression between `((` and `))`";
            self.compiler.faults.refuse(Mark::Key(&self.template.text), "invalid-template", fault.message(), help);
            Vec::new()
        })
    }

    fn documents(&mut self) -> Result<Vec<TemplateNode>, TemplateFault> {
        let mut splitter = yaml::Splitter::new("template".into());
        splitter.push(self.template.text.as_bytes());
        splitter.finish();
        let mut documents = Vec::new();
        while let Some(document) = splitter.next_document() {
            let value = document.and_then(|document| yaml::parse_template(&document)).map_err(|problem| {
                TemplateFault::Yaml { line: problem.place.map(|place| place.line), cause: problem.message }
            })?;
            let interpolates = self.template.interpolate.is("cel");
            match if interpolates { self.node(&value)? } else { TemplateNode::Literal(value) } {
                TemplateNode::Literal(Value::Null) => {}
                node @ (TemplateNode::Literal(Value::Map(_)) | TemplateNode::Map(_) | TemplateNode::Placeholder(_)) => {
                    documents.push(node)
                }
                _ => return Err(TemplateFault::NoMap),
            }
        }
        if documents.is_empty() { Err(TemplateFault::NoDocument) } else { Ok(documents) }
    }

    fn node(&mut self, value: &Value) -> Result<TemplateNode, TemplateFault> {
        Ok(match value {
            _ if !holds_text(value, &|text| text.contains("((")) => TemplateNode::Literal(value.clone()),
            Value::String(text) => self.text(text)?,
            Value::Map(map) => {
                let entry = |(key, child): &(Str, Value)| match key.replace(ESCAPE, "").contains("((") {
                    true => Err(TemplateFault::PlaceholderInKey(key.clone())),
                    false => Ok((key.clone(), self.node(child)?)),
                };
                TemplateNode::Map(map.entries().iter().map(entry).collect::<Result<_, _>>()?)
            }
            _ => TemplateNode::List(value.items().iter().map(|item| self.node(item)).collect::<Result<_, _>>()?),
        })
    }

    fn text(&mut self, text: &str) -> Result<TemplateNode, TemplateFault> {
        let (mut parts, mut rest) = (Vec::new(), text);
        let literal = |text: &str| (!text.is_empty()).then(|| TemplateNode::Literal(text.into()));
        while let Some((before, after)) = rest.split_once("((") {
            if let Some(before) = before.strip_suffix('\\') {
                parts.extend(literal(&format!("{before}((")));
                rest = after;
                continue;
            }
            let (expression, after) =
                split_placeholder(after).ok_or_else(|| TemplateFault::OpenPlaceholder(text.into()))?;
            parts.extend(literal(before));
            parts.push(TemplateNode::Placeholder(self.expression(expression)));
            rest = after;
        }
        parts.extend(literal(rest));
        Ok(<[_; 1]>::try_from(parts).map_or_else(TemplateNode::Text, |[only]| only))
    }

    /// Compiles a placeholder. An error marks all of it.
    fn expression(&mut self, text: &str) -> Expression {
        let whole = &self.template.text;
        self.compiler.piece(text, whole, |_| {
            let is_enclosed =
                |start: &usize| whole.get(..*start).is_some_and(|before| before.trim_end().ends_with("(("));
            let start = whole.match_indices(text).map(|(start, _)| start).find(is_enclosed).unwrap_or_default();
            start..start + text.len()
        })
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
