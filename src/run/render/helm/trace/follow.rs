//! Walks a template as far as its values decide it, and gives the pattern of what it may have printed.
//!
//! This renders nothing: a pattern counts only where it fits what Helm did print.

use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use super::library::Library;
use super::pattern::{self, Part, Shape, Spot, Start};
use super::syntax::{Keyword, Node, Pipeline, Term};
use crate::value::{Arrange, Path, Step, Str, Value};

/// Roughly in nodes visited and parts copied.
const MOST_WORK: usize = 1_000_000;
const DEEPEST: usize = 96;

/// What is known of a value of the template language.
#[derive(Clone)]
pub(super) enum Known {
    Nothing,
    /// It prints on one line, as does any field of it.
    Word,
    /// With its path in the release's values.
    Data(Value, Option<Arc<Path>>),
    /// The `.` that a template starts with.
    Top,
    /// Indexes into `Walk::dicts` and `Walk::lists`.
    Dict(usize),
    List(usize),
    Text(Rc<[Part]>),
}

impl From<bool> for Known {
    fn from(truth: bool) -> Self {
        Self::Data(Value::Bool(truth), None)
    }
}

struct Variable {
    name: Str,
    value: Known,
    /// The walk's `doubt` where it was declared.
    doubt: usize,
}

pub(super) struct Walk<'a> {
    library: &'a Library,
    /// `.Values`.
    values: Known,
    /// Paths of values that a template may have changed.
    pub(super) changed: Vec<Path>,
    /// `None` once it has been changed in a way that is not known.
    pub(super) dicts: Vec<Option<Vec<(Str, Known)>>>,
    pub(super) lists: Vec<Vec<Known>>,
    variables: Vec<Variable>,
    /// How many enclosing branches and loops may not have run.
    pub(super) doubt: usize,
    file: usize,
    /// The innermost action that a person can edit.
    action: Option<Spot>,
    included: Vec<Str>,
    has_jumped: bool,
    depth: usize,
    work: usize,
}

/// `values` are those of the whole release. `None` if the template is beyond us.
pub(super) fn pattern_of(library: &Library, file: usize, values: Option<&Value>) -> Option<Vec<Part>> {
    let mount = &library.file(file)?.mount;
    let own = values.and_then(|values| values.at(mount));
    let mut walk = Walk {
        library,
        values: own.map_or(Known::Nothing, |own| Known::Data(own.clone(), Some(Arc::new(mount.clone())))),
        changed: library.changed_values().to_vec(),
        dicts: Vec::new(),
        lists: Vec::new(),
        variables: vec![Variable { name: "$".into(), value: Known::Top, doubt: 0 }],
        doubt: 0,
        file,
        action: None,
        included: Vec::new(),
        has_jumped: false,
        depth: 0,
        work: 0,
    };
    walk.nodes(&library.file(file)?.template()?.nodes, &Known::Top)
}

impl Walk<'_> {
    pub(super) fn spend(&mut self, work: usize) -> Option<()> {
        self.work += work;
        (self.work < MOST_WORK && self.depth < DEEPEST).then_some(())
    }

    pub(super) fn part(&self, shape: Shape) -> Part {
        Part::new(shape, self.action.clone())
    }

    fn spot(&self, span: Range<usize>) -> Option<Spot> {
        self.library.file(self.file).filter(|file| file.is_editable).map(|_| Spot { file: self.file, span })
    }

    fn nodes(&mut self, nodes: &[Node], dot: &Known) -> Option<Vec<Part>> {
        let (declared, caller, mut parts) = (self.variables.len(), self.action.clone(), Vec::new());
        self.depth += 1;
        self.spend(1 + nodes.len())?;
        for node in nodes {
            if let Node::Action { span, .. } | Node::Control { span, .. } = node {
                self.action = self.spot(span.clone()).or_else(|| caller.clone());
            }
            match node {
                Node::Text(text, start) => {
                    self.spend(text.len() / 32)?;
                    parts.push(match self.spot(*start..start + text.len()) {
                        Some(spot) => Part::new(Shape::Written(text.clone()), Some(spot)),
                        None => Part::new(Shape::Printed(text.clone()), caller.clone()),
                    });
                }
                Node::Action { pipeline, is_inline, .. } => {
                    let value = self.pipeline(pipeline, dot)?;
                    if pipeline.variables.is_empty() {
                        parts.extend(self.printed(&value).map(|parts| if *is_inline { inline(parts) } else { parts })?);
                    }
                }
                Node::Control { keyword, pipeline, body, otherwise, .. } => {
                    let declared = self.variables.len();
                    let value = self.pipeline(pipeline, dot)?;
                    parts.extend(match keyword {
                        Keyword::If => self.choose(self.truth(&value), (body, dot), (otherwise, dot))?,
                        Keyword::With => self.choose(self.truth(&value), (body, &value), (otherwise, dot))?,
                        Keyword::Range => self.range(&value, &pipeline.variables, body, (otherwise, dot))?,
                    });
                    self.variables.truncate(declared);
                }
                Node::Jump => self.has_jumped = true,
            }
        }
        self.variables.truncate(declared);
        (self.depth, self.action) = (self.depth - 1, caller);
        Some(parts)
    }

    fn choose(&mut self, truth: Option<bool>, then: Branch<'_>, otherwise: Branch<'_>) -> Option<Vec<Part>> {
        match truth {
            Some(true) => self.nodes(then.0, then.1),
            Some(false) => self.nodes(otherwise.0, otherwise.1),
            None => Some(pattern::either(self.perhaps(then)?, self.perhaps(otherwise)?)),
        }
    }

    fn perhaps(&mut self, (nodes, dot): Branch<'_>) -> Option<Vec<Part>> {
        self.doubt += 1;
        let parts = self.nodes(nodes, dot);
        self.doubt -= 1;
        parts
    }

    fn range(&mut self, over: &Known, names: &[Str], body: &[Node], otherwise: Branch<'_>) -> Option<Vec<Part>> {
        let outer_jump = std::mem::take(&mut self.has_jumped);
        let mut parts = Vec::new();
        let entries = self.entries(over);
        if entries.as_ref().is_some_and(Vec::is_empty) {
            self.has_jumped = outer_jump;
            return self.nodes(otherwise.0, otherwise.1);
        }
        for (key, item) in entries.iter().flatten() {
            names.iter().rev().zip([item, key]).for_each(|(name, value)| self.assign(name, value.clone()));
            parts.extend(self.nodes(body, item)?);
        }
        if entries.is_none() || self.has_jumped {
            names.iter().for_each(|name| self.assign(name, Known::Nothing));
            // The first round makes unknown what one round hands to the next.
            self.perhaps((body, &Known::Nothing))?;
            let mut round = self.perhaps((body, &Known::Nothing))?;
            if self.has_jumped && !round.iter().all(Part::is_blank) {
                // A round may end after any of its parts, which a pattern cannot say.
                return None;
            }
            round = pattern::repeated(round);
            parts = pattern::either(round, self.perhaps(otherwise)?);
        }
        self.has_jumped = outer_jump;
        Some(parts)
    }

    /// The keys and items that `range` goes through.
    fn entries(&self, over: &Known) -> Option<Vec<(Known, Known)>> {
        let numbered = |(index, item): (usize, Known)| (Known::Data(Value::Int(index as i64), None), item);
        if let Known::List(list) = over {
            return Some(self.lists.get(*list)?.iter().cloned().enumerate().map(numbered).collect());
        }
        match self.data(over)? {
            Value::Null => Some(Vec::new()),
            Value::List(items) => {
                Some((0..items.len()).map(|index| numbered((index, self.child(over, index.into())))).collect())
            }
            Value::Map(map) => {
                let mut keys: Vec<_> = map.keys().collect();
                keys.arrange();
                let entry = |key: &Str| (Known::Data(Value::String(key.clone()), None), self.child(over, key.into()));
                Some(keys.into_iter().map(entry).collect())
            }
            _ => None,
        }
    }

    fn assign(&mut self, name: &str, value: Known) {
        if let Some(variable) = self.variables.iter_mut().rfind(|variable| variable.name == name) {
            variable.value = if variable.doubt == self.doubt { value } else { Known::Nothing };
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, dot: &Known) -> Option<Known> {
        self.depth += 1;
        let mut piped = None;
        for command in &pipeline.commands {
            self.spend(command.len() + (self.variables.len() + self.changed.len()) / 16)?;
            let (first, rest) = command.split_first()?;
            let mut arguments = rest.iter().map(|term| self.term(term, dot)).collect::<Option<Vec<_>>>()?;
            arguments.extend(piped.take());
            piped = Some(match first {
                Term::Function(name) => self.call(name, &arguments)?,
                _ if arguments.is_empty() => self.term(first, dot)?,
                // A method, such as `.Files.Get`.
                _ => Known::Nothing,
            });
        }
        let value = piped.unwrap_or(Known::Data(Value::Null, None));
        for name in &pipeline.variables {
            if pipeline.declares {
                self.variables.push(Variable { name: name.clone(), value: value.clone(), doubt: self.doubt });
            } else {
                self.assign(name, value.clone());
            }
        }
        self.depth -= 1;
        Some(value)
    }

    fn term(&mut self, term: &Term, dot: &Known) -> Option<Known> {
        let (base, fields) = match term {
            Term::Literal(value) => return Some(Known::Data(value.clone(), None)),
            Term::Function(name) => return self.call(name, &[]),
            Term::Chain(name, fields) if name == "." => (dot.clone(), fields),
            Term::Chain(name, fields) => (self.variables.iter().rfind(|it| it.name == *name)?.value.clone(), fields),
            Term::Group(pipeline, fields) => (self.pipeline(pipeline, dot)?, fields),
        };
        Some(fields.iter().fold(base, |parent, name| self.child(&parent, name.into())))
    }

    pub(super) fn child(&self, parent: &Known, step: Step) -> Known {
        let null = Known::Data(Value::Null, None);
        match (parent, &step) {
            (Known::Word, _) => Known::Word,
            (Known::Top, Step::Key(key)) => match key.as_str() {
                "Values" => self.values.clone(),
                "Release" | "Chart" | "Capabilities" | "Template" => Known::Word,
                _ => Known::Nothing,
            },
            (Known::Dict(dict), Step::Key(key)) => match self.dicts.get(*dict) {
                Some(Some(entries)) => entries.iter().rfind(|(name, _)| name == key).map_or(null, |(_, it)| it.clone()),
                _ => Known::Nothing,
            },
            (Known::List(list), Step::Index(index)) => {
                self.lists.get(*list).and_then(|items| items.get(*index)).cloned().unwrap_or(Known::Nothing)
            }
            (Known::Data(value, path), _) => {
                let child = match &step {
                    Step::Key(key) => value.get(key),
                    Step::Index(index) => value.items().get(*index),
                };
                Known::Data(child.cloned().unwrap_or_default(), path.as_ref().map(|path| Arc::new(path.child(step))))
            }
            _ => Known::Nothing,
        }
    }

    /// The value, unless a template may have changed a part of it.
    pub(super) fn data(&self, known: &Known) -> Option<Value> {
        let overlaps =
            |path: &Path| self.changed.iter().any(|it| it.steps().iter().zip(path.steps()).all(|(a, b)| a == b));
        match known {
            Known::Data(value, path) if !path.as_deref().is_some_and(overlaps) => Some(value.clone()),
            Known::Text(parts) => pattern::text_of(parts).map(|text| Value::String(text.into())),
            _ => None,
        }
    }

    pub(super) fn truth(&self, known: &Known) -> Option<bool> {
        Some(match known {
            Known::Top => true,
            Known::Dict(dict) => !self.dicts.get(*dict)?.as_ref()?.is_empty(),
            Known::List(list) => !self.lists.get(*list)?.is_empty(),
            _ => match self.data(known)? {
                Value::Null => false,
                Value::Bool(truth) => truth,
                Value::Int(number) => number != 0,
                Value::Float(number) => number != 0.0,
                Value::String(text) => !text.is_empty(),
                Value::List(items) => !items.is_empty(),
                Value::Map(map) => !map.is_empty(),
            },
        })
    }

    pub(super) fn printed(&mut self, known: &Known) -> Option<Vec<Part>> {
        let parts = match known {
            Known::Text(parts) => parts.to_vec(),
            Known::Word => vec![self.part(Shape::Word)],
            _ => vec![match self.data(known) {
                None => self.part(Shape::Lines(Start::Unknown)),
                Some(Value::Null) => return Some(Vec::new()),
                Some(Value::String(text)) => self.part_from(Shape::Printed(text), known),
                Some(Value::Bool(truth)) => self.part_from(Shape::Printed(truth.to_string().into()), known),
                // From a million on, the form depends on whether Helm took the number for a float.
                Some(Value::Int(number @ 0..1_000_000)) => {
                    self.part_from(Shape::Printed(number.to_string().into()), known)
                }
                Some(_) => self.part_from(Shape::Word, known),
            }],
        };
        self.spend(parts.iter().map(|part| 1 + part.text().map_or(0, |text| text.len() / 32)).sum())?;
        Some(parts)
    }

    pub(super) fn part_from(&self, shape: Shape, known: &Known) -> Part {
        Part { value: if let Known::Data(_, path) = known { path.clone() } else { None }, ..self.part(shape) }
    }

    pub(super) fn include(&mut self, name: &str, dot: &Known) -> Option<Known> {
        // Under conditions that are not known, a helper that includes itself would never stop.
        let is_endless = self.doubt > 0 && self.included.iter().any(|outer| outer == name);
        let Some((file, nodes)) = self.library.define(name).filter(|_| !is_endless) else {
            return Some(Known::Nothing);
        };
        let top = Variable { name: "$".into(), value: dot.clone(), doubt: self.doubt };
        let outer = (std::mem::replace(&mut self.variables, vec![top]), std::mem::replace(&mut self.file, file));
        self.included.push(name.into());
        let parts = self.nodes(nodes, dot)?;
        self.included.pop();
        (self.variables, self.file) = outer;
        Some(Known::Text(parts.into()))
    }
}

/// Nodes, and their `.`.
type Branch<'a> = (&'a [Node], &'a Known);

/// What an action prints in the middle of a line is taken to be a part of one YAML value, unless it is seen to be more.
pub(super) fn inline(mut parts: Vec<Part>) -> Vec<Part> {
    if parts.iter().all(|part| part.indent == 0 && part.text().is_none_or(|text| !text.contains('\n'))) {
        parts
            .iter_mut()
            .filter(|part| matches!(part.shape, Shape::Lines(_)))
            .for_each(|part| part.shape = Shape::Inline);
    }
    parts
}
