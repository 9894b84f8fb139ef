//! Policy values with `{{ }}` variables, split and parsed once.

use std::sync::OnceLock;

use crate::jmespath::Expression;
use crate::policy::{references, variables};
use crate::value::{Path, Step, Str, Value};

/// A JMESPath expression with its text, which messages quote.
#[derive(Debug)]
pub(crate) struct Query {
    pub(crate) text: Str,
    /// A syntax error counts only when the query is evaluated.
    pub(crate) expression: Result<Expression, String>,
    root_paths: OnceLock<Box<[Path]>>,
}

impl Query {
    pub(crate) fn compile(text: &str) -> Self {
        let text = text.trim();
        let expression = if text.is_empty() {
            Err("invalid query (nil)".to_owned())
        } else {
            Expression::parse(text).map_err(|error| format!("incorrect query {text}: {error}"))
        };
        Self { text: text.into(), expression, root_paths: OnceLock::new() }
    }

    /// What it reads, by which a failure is traced to a field.
    pub(crate) fn root_paths(&self) -> &[Path] {
        self.root_paths.get_or_init(|| self.expression.as_ref().map(Expression::root_paths).unwrap_or_default().into())
    }
}

#[derive(Debug)]
pub(crate) struct Variable {
    pub(crate) query: Query,
    /// The value of a shallow variable is not searched for more variables.
    pub(crate) is_shallow: bool,
    on_delete: OnceLock<Box<Query>>,
}

impl Variable {
    fn compile(braced: &str) -> Self {
        let (text, is_shallow) = variables::expression(braced);
        Self { query: Query::compile(&text), is_shallow, on_delete: OnceLock::new() }
    }

    /// A DELETE request has no object, so `request.object` reads the old one.
    pub(crate) fn query_on_delete(&self) -> &Query {
        self.on_delete
            .get_or_init(|| Box::new(Query::compile(&self.query.text.replace("request.object", "request.oldObject"))))
    }
}

#[derive(Debug)]
pub(crate) enum Part {
    Literal(Str),
    Variable(Variable),
}

/// A string that holds at least one variable.
#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) parts: Vec<Part>,
    /// Where the string stands, for `{{ @ }}` and for messages.
    pub(crate) at: Path,
}

impl Text {
    pub(crate) fn compile(text: &str, at: &Path) -> Option<Self> {
        let mut parts = Vec::new();
        let mut done = 0;
        let literal =
            |piece: Option<&str>| piece.filter(|piece| !piece.is_empty()).map(|piece| Part::Literal(piece.into()));
        for span in variables::find(text) {
            parts.extend(literal(text.get(done..span.start)));
            done = span.end;
            parts.push(Part::Variable(Variable::compile(text.get(span)?)));
        }
        (done > 0).then(|| {
            parts.extend(literal(text.get(done..)));
            parts.shrink_to_fit();
            Self { parts, at: at.clone() }
        })
    }
}

#[derive(Debug)]
pub(crate) enum Template {
    Constant(Value),
    Text(Text),
    List(Vec<Template>),
    Map(Vec<(Template, Template)>),
    /// A `$( )` reference leads nowhere, which is an error once the value is needed.
    Broken(String),
}

impl Template {
    pub(crate) fn compile(value: &Value) -> Self {
        Self::compile_at(value, &Path::root())
    }

    /// Compiles the part of `document` at `at`. References can reach all of `document`.
    pub(crate) fn compile_at(document: &Value, at: &Path) -> Self {
        Self::build(document.at(at).unwrap_or(&Value::Null), &mut at.clone(), Some(document))
    }

    /// Compiles a variable's value, in which variables count but references do not.
    pub(crate) fn compile_data(value: &Value, at: &Path) -> Self {
        Self::build(value, &mut at.clone(), None)
    }

    fn build(value: &Value, at: &mut Path, document: Option<&Value>) -> Self {
        let child = |step: Step, value: &Value, at: &mut Path| {
            at.push(step);
            let template = Self::build(value, at, document);
            at.pop();
            template
        };
        let template = match value {
            _ if !holds_text(value, &may_hold_placeholder) => {
                return Self::Constant(value.clone());
            }
            Value::List(items) => {
                Self::List(items.iter().enumerate().map(|(index, item)| child(index.into(), item, at)).collect())
            }
            Value::Map(map) => {
                let entries = map.entries().iter();
                Self::Map(
                    entries
                        .map(|(key, item)| (Self::of_text(key, at, document), child(key.into(), item, at)))
                        .collect(),
                )
            }
            _ => Self::of_text(value.text(), at, document),
        };
        template.folded().map_or(template, Self::Constant)
    }

    fn of_text(text: &str, at: &Path, document: Option<&Value>) -> Self {
        let resolved =
            match document.filter(|_| text.contains("$(")).map(|document| references::resolve(text, at, document)) {
                Some(Err(cause)) => return Self::Broken(cause),
                resolved => resolved.and_then(Result::ok),
            };
        let text = resolved.as_deref().unwrap_or(text);
        Text::compile(text, at).map_or_else(|| Self::Constant(text.replace("\\{{", "{{").into()), Self::Text)
    }

    /// The value of a list or map whose members all turned out constant.
    fn folded(&self) -> Option<Value> {
        match self {
            Self::List(items) => items.iter().map(|item| item.constant().cloned()).collect(),
            Self::Map(entries) => {
                let entries =
                    entries.iter().map(|(key, item)| Some((key.constant()?.text().into(), item.constant()?.clone())));
                entries.collect::<Option<_>>().map(Value::Map)
            }
            _ => None,
        }
    }

    pub(crate) fn constant(&self) -> Option<&Value> {
        if let Self::Constant(value) = self { Some(value) } else { None }
    }

    /// The queries of its variables, in order.
    pub(crate) fn queries(&self) -> Vec<&Query> {
        match self {
            Self::Constant(_) | Self::Broken(_) => Vec::new(),
            Self::Text(text) => {
                let parts = text.parts.iter();
                parts
                    .filter_map(|part| if let Part::Variable(variable) = part { Some(&variable.query) } else { None })
                    .collect()
            }
            Self::List(items) => items.iter().flat_map(Self::queries).collect(),
            Self::Map(entries) => entries.iter().flat_map(|(key, item)| [key, item]).flat_map(Self::queries).collect(),
        }
    }
}

/// Whether `text` has `{{` or `$(`. Most texts are too short for a substring search to pay.
fn may_hold_placeholder(text: &str) -> bool {
    text.as_bytes().array_windows().any(|pair| pair == b"{{" || pair == b"$(")
}

/// Whether any string or key in `value` passes `test`.
pub(crate) fn holds_text(value: &Value, test: &impl Fn(&str) -> bool) -> bool {
    match value {
        Value::String(text) => test(text),
        Value::List(items) => items.iter().any(|item| holds_text(item, test)),
        Value::Map(map) => map.entries().iter().any(|(key, item)| test(key) || holds_text(item, test)),
        _ => false,
    }
}

/// A pattern, patch or query that is built at load if it has no variables, and for each request otherwise.
#[derive(Debug)]
pub(crate) enum Staged<T> {
    Ready(T),
    Deferred(Template, fn(&Value) -> T),
}

impl<T> Staged<T> {
    pub(crate) fn new(template: Template, build: fn(&Value) -> T) -> Self {
        match template.constant() {
            Some(value) => Self::Ready(build(value)),
            None => Self::Deferred(template, build),
        }
    }
}
