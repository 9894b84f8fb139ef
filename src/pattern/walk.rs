//! Walks a pattern and a resource together and decides: match, failure or skip.

use super::Anchor;
use super::node::{KeyPattern, Node};
use super::scalar::Scalar;
use crate::kube::wildcard;
use crate::value::{Map, Value};

/// Turns what the walk finds into notes. The verdict never depends on it.
pub(super) trait Observer {
    type Note;

    fn note(&mut self, at: &Place, problem: Problem) -> Self::Note;
    /// Marks a note as the reason why a conditional or global anchor is unmet.
    fn unmet(&mut self, anchor: Anchor, note: Self::Note) -> Self::Note;
    fn join(&mut self, first: Self::Note, next: Self::Note) -> Self::Note;
    /// Called for each anchor, other than a global one, of each map that the walk enters.
    fn saw_guard(&mut self, guard: &KeyPattern, map: &Map);
}

pub(super) enum Problem<'a> {
    NotMap(&'a Value),
    NotList(&'a Value),
    Differs {
        value: &'a Value,
        pattern: &'a Scalar,
    },
    /// The pattern is `*`, and the field is absent or null.
    Required,
    Forbidden,
    ConditionKeyAbsent,
    EmptyListPattern,
    TooFewItems {
        found: usize,
        wanted: usize,
    },
    NoItemMatches,
    ExistenceOnNonList(&'a Value),
    ExistenceWithoutList(&'a Node),
    ExistenceWithoutMap,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    Failed,
    /// A negation anchor found its key.
    Forbidden,
    /// A conditional or global anchor is unmet. That overrules the anchors beside it.
    Unmet,
    /// A map or list does not apply, because of unmet anchors inside. The anchors beside it still count.
    Inapplicable,
}

impl Verdict {
    pub(super) fn is_skip(self) -> bool {
        matches!(self, Self::Unmet | Self::Inapplicable)
    }
}

pub(super) struct Fault<Note> {
    pub(super) verdict: Verdict,
    pub(super) note: Note,
}

type Outcome<O> = Result<(), Fault<<O as Observer>::Note>>;

/// The position in both trees, as a chain through the call stack.
pub(super) enum Place<'a> {
    Root,
    Field { parent: &'a Place<'a>, name: &'a str, key: &'a str },
    Item { parent: &'a Place<'a>, index: usize, pattern_index: usize },
}

pub(super) fn run<O: Observer>(pattern: &Node, resource: &Value, observer: &mut O) -> Outcome<O> {
    Walk(observer).node(pattern, resource, &Place::Root)
}

struct Walk<'o, O>(&'o mut O);

impl<O: Observer> Walk<'_, O> {
    fn fault(&mut self, verdict: Verdict, at: &Place, problem: Problem) -> Outcome<O> {
        Err(Fault { verdict, note: self.0.note(at, problem) })
    }

    fn fail(&mut self, at: &Place, problem: Problem) -> Outcome<O> {
        self.fault(Verdict::Failed, at, problem)
    }

    fn gather(&mut self, earlier: Option<O::Note>, note: O::Note) -> Option<O::Note> {
        Some(match earlier {
            Some(earlier) => self.0.join(earlier, note),
            None => note,
        })
    }

    fn node(&mut self, node: &Node, value: &Value, at: &Place) -> Outcome<O> {
        match (node, value) {
            (Node::Scalar(pattern), _) => self.scalar(pattern, value, at),
            (Node::Map { guards, fields }, Value::Map(map)) => {
                if !guards.is_empty() {
                    self.guards(guards, map, at)?;
                }
                for field in fields {
                    self.field(field, map, at)?;
                }
                Ok(())
            }
            (Node::Map { .. }, _) => self.fail(at, Problem::NotMap(value)),
            (Node::List(patterns), Value::List(_)) => self.list(patterns, value, at),
            (Node::List(_), _) => self.fail(at, Problem::NotList(value)),
        }
    }

    fn scalar(&mut self, pattern: &Scalar, value: &Value, at: &Place) -> Outcome<O> {
        let items = value.as_list().unwrap_or(std::slice::from_ref(value));
        if items.iter().all(|item| pattern.matches(item)) {
            return Ok(());
        }
        self.fail(at, Problem::Differs { value, pattern })
    }

    fn guards(&mut self, guards: &[KeyPattern], map: &Map, at: &Place) -> Outcome<O> {
        guards.iter().for_each(|guard| self.0.saw_guard(guard, map));
        let (mut skips, mut unmet, mut applied) = (None, false, false);
        for guard in guards {
            match self.field(guard, map, at) {
                Ok(()) => applied = true,
                Err(fault) if fault.verdict.is_skip() => {
                    unmet |= fault.verdict == Verdict::Unmet;
                    skips = self.gather(skips, fault.note);
                }
                Err(_) if unmet => {}
                Err(fault) => return Err(fault),
            }
        }
        match skips {
            Some(note) if unmet || !applied => Err(Fault { verdict: Verdict::Inapplicable, note }),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    fn field(&mut self, field: &KeyPattern, map: &Map, parent: &Place) -> Outcome<O> {
        let (name, value) = field.find_in(map);
        let at = &Place::Field { parent, name, key: &field.key };
        match (field.anchor, value) {
            (None, _) => self.plain(&field.node, value.unwrap_or(&Value::Null), at),
            (Some(Anchor::Condition), None) => self.fault(Verdict::Unmet, at, Problem::ConditionKeyAbsent),
            // Upstream quirk: a global or existence anchor is content with an absent key.
            (Some(_), None) => Ok(()),
            (Some(Anchor::Negation), Some(_)) => self.fault(Verdict::Forbidden, at, Problem::Forbidden),
            (Some(Anchor::Existence), Some(value)) => self.existence(&field.node, value, at),
            (Some(anchor @ (Anchor::Condition | Anchor::Global)), Some(value)) => self
                .node(&field.node, value, at)
                .map_err(|fault| Fault { verdict: Verdict::Unmet, note: self.0.unmet(anchor, fault.note) }),
            (Some(Anchor::Equality | Anchor::AddIfAbsent), Some(value)) => self.node(&field.node, value, at),
        }
    }

    #[inline(always)]
    fn plain(&mut self, node: &Node, value: &Value, at: &Place) -> Outcome<O> {
        match node {
            Node::Scalar(pattern) if pattern.written.text() == "*" => {
                if value.is_null() {
                    self.fail(at, Problem::Required)
                } else {
                    Ok(())
                }
            }
            _ => self.node(node, value, at),
        }
    }

    fn existence(&mut self, node: &Node, value: &Value, at: &Place) -> Outcome<O> {
        let Value::List(items) = value else { return self.fail(at, Problem::ExistenceOnNonList(value)) };
        let Node::List(patterns) = node else { return self.fail(at, Problem::ExistenceWithoutList(node)) };
        for pattern in patterns {
            if !matches!(pattern, Node::Map { .. }) {
                return self.fail(at, Problem::ExistenceWithoutMap);
            }
            if !items.iter().any(|item| self.node(pattern, item, at).is_ok()) {
                return self.fail(at, Problem::NoItemMatches);
            }
        }
        Ok(())
    }

    /// Upstream quirk: the first item of the pattern stands for all, unless it is a list; lists pair up by index.
    fn list(&mut self, patterns: &[Node], list: &Value, at: &Place) -> Outcome<O> {
        let items = list.items();
        match patterns.first() {
            None => self.fail(at, Problem::EmptyListPattern),
            Some(Node::Scalar(pattern)) => self.scalar(pattern, list, at),
            Some(pattern @ Node::Map { .. }) => self.items(std::iter::repeat((0, pattern)), items, at),
            Some(Node::List(_)) if items.len() < patterns.len() => {
                self.fail(at, Problem::TooFewItems { found: items.len(), wanted: patterns.len() })
            }
            Some(Node::List(_)) => self.items(patterns.iter().enumerate(), items, at),
        }
    }

    fn items<'p>(
        &mut self,
        patterns: impl Iterator<Item = (usize, &'p Node)>,
        items: &[Value],
        parent: &Place,
    ) -> Outcome<O> {
        let (mut skips, mut applied) = (None, false);
        for ((index, item), (pattern_index, pattern)) in items.iter().enumerate().zip(patterns) {
            match self.node(pattern, item, &Place::Item { parent, index, pattern_index }) {
                Ok(()) => applied = true,
                Err(fault) if fault.verdict.is_skip() => skips = self.gather(skips, fault.note),
                Err(fault) => return Err(fault),
            }
        }
        match skips {
            Some(note) if !applied => Err(Fault { verdict: Verdict::Inapplicable, note }),
            _ => Ok(()),
        }
    }
}

impl KeyPattern {
    /// The resource's key and value for this field.
    #[inline(always)]
    pub(super) fn find_in<'a>(&'a self, map: &'a Map) -> (&'a str, Option<&'a Value>) {
        match &self.node {
            Node::Scalar(pattern) if self.is_wildcard => self.strictest(pattern, map),
            _ => (&self.name, map.get(&self.name)),
        }
    }

    /// Upstream checks one of a wildcard's keys, picked at random. We pick the strictest: one that meets a
    /// condition, or one that breaks anything else.
    fn strictest<'a>(&'a self, pattern: &Scalar, map: &'a Map) -> (&'a str, Option<&'a Value>) {
        let is_condition = matches!(self.anchor, Some(Anchor::Condition | Anchor::Global));
        map.entries()
            .iter()
            .filter(|(key, value)| value.as_str().is_some() && wildcard::matches(&self.name, key))
            .min_by_key(|(_, value)| pattern.matches(value) != is_condition)
            .map_or((&self.name, None), |(key, value)| (key, Some(value)))
    }
}
