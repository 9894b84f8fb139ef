//! The template functions that decide a chart's branches, or that hand text on. Any other gives something unknown.

use super::follow::{Known, Walk, inline};
use super::pattern::{Part, Shape, Start};
use crate::value::{Map, Step, Str, Value};

/// Whatever they are given, these print on one line.
const WORDS: [&str; 19] = [
    "add",
    "b64enc",
    "ceil",
    "div",
    "float64",
    "floor",
    "int",
    "int64",
    "len",
    "max",
    "min",
    "mul",
    "mustToJson",
    "randAlphaNum",
    "sha256sum",
    "sub",
    "toJson",
    "toRawJson",
    "trunc",
];

impl Walk<'_> {
    /// `None` if the walk is to be given up.
    pub(super) fn call(&mut self, name: &str, arguments: &[Known]) -> Option<Known> {
        let text = |parts: Vec<Part>| Known::Text(parts.into());
        Some(match (name, arguments) {
            ("include", [name, dot]) if let Some(name) = self.string(name) => self.include(&name, dot)?,
            ("toYaml" | "mustToYaml", [value]) => text(vec![self.yaml(value)]),
            ("tpl", [template, _]) => text(self.printed(template)?.into_iter().map(expanded).collect()),
            ("indent" | "nindent", [width, inner]) => {
                let Some(Value::Int(width @ 0..1000)) = self.data(width) else { return Some(Known::Nothing) };
                let line_break = (name == "nindent").then(|| self.part(Shape::Printed("\n".into())));
                let indented = |part: Part| Part { indent: part.indent + width as usize, ..part };
                let mut parts = self.printed(inner)?;
                if let [Part { shape: Shape::Lines(start @ Start::Bare), indent: 0, .. }] = parts.as_mut_slice()
                    && line_break.is_some()
                {
                    *start = Start::Flush;
                }
                text(line_break.into_iter().chain(parts).map(indented).collect())
            }
            ("trim", [inner]) => self.trimmed(inner)?,
            ("trimSuffix" | "trimPrefix" | "trimAll", [cut, inner])
                if self.string(cut).is_some_and(|cut| cut.trim().is_empty()) =>
            {
                text(self.printed(inner)?.into_iter().map(|part| Part { is_trimmed: true, ..part }).collect())
            }
            ("quote" | "squote", [inner]) => self.quoted(inner, if name == "quote" { "\"" } else { "'" })?,
            ("toString" | "print", [inner]) if !matches!(inner, Known::Data(Value::Null, _)) => {
                text(self.printed(inner)?)
            }
            ("printf", [format, rest @ ..]) if let Some(format) = self.string(format) => {
                self.formatted(&format, rest)?
            }
            ("fail", _) => text(Vec::new()),
            ("dict", _) => {
                let entries = arguments.chunks(2).map(|pair| Some((self.string(pair.first()?)?, pair.get(1)?.clone())));
                let entries = entries.collect();
                self.dicts.push(entries);
                Known::Dict(self.dicts.len() - 1)
            }
            ("list" | "tuple", _) => {
                self.lists.push(arguments.to_vec());
                Known::List(self.lists.len() - 1)
            }
            ("set" | "unset" | "merge" | "mustMerge" | "mergeOverwrite" | "mustMergeOverwrite", [map, rest @ ..]) => {
                self.change(name, map, rest)
            }
            _ => self.computed(name, arguments).unwrap_or_else(|| {
                let edits_a_word = matches!(name, "trimSuffix" | "trimPrefix" | "lower" | "upper")
                    && matches!(arguments.last(), Some(Known::Word));
                if edits_a_word || WORDS.contains(&name) { Known::Word } else { Known::Nothing }
            }),
        })
    }

    /// The result of a function that changes and prints nothing, if it is known.
    fn computed(&self, name: &str, arguments: &[Known]) -> Option<Known> {
        Some(match (name, arguments) {
            ("not" | "empty", [value]) => (!self.truth(value)?).into(),
            ("and", [first @ .., last]) => match first.iter().find(|value| self.truth(value) != Some(true)) {
                Some(value) if self.truth(value).is_some() => value.clone(),
                Some(_) => arguments.iter().any(|value| self.truth(value) == Some(false)).then(|| false.into())?,
                None => last.clone(),
            },
            ("or", [first @ .., last]) => self.first_true(first, last)?,
            ("coalesce", _) => self.first_true(arguments, &Known::Data(Value::Null, None))?,
            ("default", [fallback, value]) => self.first_true(std::slice::from_ref(value), fallback)?,
            ("ternary", [yes, no, truth]) => if self.truth(truth)? { yes } else { no }.clone(),
            ("required", [_, value]) | ("deepCopy" | "mustDeepCopy", [value @ Known::Data(..)]) => value.clone(),
            ("eq" | "ne", [left, right]) => ((self.data(left)? == self.data(right)?) == (name == "eq")).into(),
            ("index", [parent, steps @ ..]) => {
                steps.iter().try_fold(parent.clone(), |parent, step| Some(self.child(&parent, self.step(step)?)))?
            }
            ("get", [map, key]) => {
                Some(self.child(map, self.step(key)?)).filter(|found| !matches!(found, Known::Data(Value::Null, _)))?
            }
            // Helm drops some keys that are null, and keeps others.
            ("hasKey", [map, key]) => match self.data(map)?.get(&self.string(key)?) {
                Some(Value::Null) => return None,
                found => found.is_some().into(),
            },
            ("omit" | "pick", [map @ Known::Data(_, path), keys @ ..]) => {
                let keys = keys.iter().map(|key| self.string(key)).collect::<Option<Vec<_>>>()?;
                let map = self.data(map)?;
                let kept = map.entries().iter().filter(|(key, _)| keys.contains(key) == (name == "pick"));
                Known::Data(Map::from_entries(kept.cloned()).into(), path.clone())
            }
            ("kindIs" | "typeIs", [kind, value]) => {
                let kind = self.string(kind)?;
                let actual = match self.data(value)? {
                    _ if name == "typeIs" && kind != "string" => return None,
                    Value::Null => "invalid",
                    Value::Bool(_) => "bool",
                    Value::String(_) => "string",
                    Value::List(_) => "slice",
                    Value::Map(_) => "map",
                    Value::Int(_) | Value::Float(_) if kind.contains("64") || kind == "int" => return None,
                    Value::Int(_) | Value::Float(_) => "number",
                };
                (actual == kind).into()
            }
            ("contains", [part, whole]) => self.string(whole)?.contains(self.string(part)?.as_str()).into(),
            _ => return None,
        })
    }

    fn string(&self, known: &Known) -> Option<Str> {
        if let Value::String(text) = self.data(known)? { Some(text) } else { None }
    }

    fn step(&self, known: &Known) -> Option<Step> {
        match self.data(known)? {
            Value::String(key) => Some(Step::Key(key)),
            Value::Int(index) => index.try_into().ok().map(Step::Index),
            _ => None,
        }
    }

    fn first_true(&self, values: &[Known], otherwise: &Known) -> Option<Known> {
        match values.iter().find(|value| self.truth(value) != Some(false)) {
            Some(value) => self.truth(value).map(|_| value.clone()),
            None => Some(otherwise.clone()),
        }
    }

    fn yaml(&self, known: &Known) -> Part {
        match self.data(known) {
            Some(value @ (Value::Map(_) | Value::List(_))) => {
                self.part_from(Shape::Yaml { value, is_exact: true }, known)
            }
            Some(_) => self.part_from(Shape::Inline, known),
            None => self.part(Shape::Lines(Start::Bare)),
        }
    }

    fn trimmed(&mut self, inner: &Known) -> Option<Known> {
        let parts = self.printed(inner)?;
        Some(match self.string(inner).filter(|text| !text.contains(": ") && !text.trim().contains('\n')) {
            Some(text) if text.trim() == text => inner.clone(),
            Some(text) => Known::Data(text.trim().into(), None),
            None => Known::Text(parts.into_iter().map(|part| Part { is_trimmed: true, ..part }).collect()),
        })
    }

    fn quoted(&mut self, inner: &Known, quote: &str) -> Option<Known> {
        let mut parts = self.printed(inner)?;
        let needs_no_escape =
            |text: &Str| text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !b"\"\\".contains(&byte));
        let is_plain = |part: &Part| {
            part.indent == 0 && !matches!(part.shape, Shape::Yaml { .. }) && part.text().is_none_or(needs_no_escape)
        };
        let is_hole = |part: &Part| matches!(part.shape, Shape::Lines(_) | Shape::Inline);
        // Null gives no quotes, and what is unknown may be null.
        if parts.is_empty() || !parts.iter().all(is_plain) || parts.iter().any(is_hole) {
            return Some(Known::Text([self.part_from(Shape::Word, inner)].into()));
        }
        parts.insert(0, self.part(Shape::Printed(quote.into())));
        parts.push(self.part(Shape::Printed(quote.into())));
        Some(Known::Text(parts.into()))
    }

    fn formatted(&mut self, format: &str, arguments: &[Known]) -> Option<Known> {
        let mut pieces = format.split('%');
        let mut parts = vec![self.part(Shape::Printed(pieces.next()?.into()))];
        let mut arguments = arguments.iter();
        for piece in pieces {
            let (Some(after), Some(argument)) = (piece.strip_prefix(['s', 'v', 'd', 'q']), arguments.next()) else {
                return Some(Known::Nothing);
            };
            if piece.starts_with(['s', 'v']) && self.data(argument).is_none_or(|value| value.as_str().is_some()) {
                parts.extend(self.printed(argument)?);
            } else {
                parts.push(self.part_from(Shape::Word, argument));
            }
            parts.push(self.part(Shape::Printed(after.into())));
        }
        Some(Known::Text(if format.len() > 2 { inline(parts) } else { parts }.into()))
    }

    /// These functions change their first argument in place.
    fn change(&mut self, name: &str, map: &Known, rest: &[Known]) -> Known {
        let key = rest.first().and_then(|key| self.string(key)).filter(|_| name.ends_with("set"));
        match map {
            Known::Data(_, Some(path)) => {
                self.changed.push(key.map_or_else(|| (**path).clone(), |key| path.child(&key)))
            }
            Known::Dict(dict) if let Some(entries) = self.dicts.get_mut(*dict) => match (entries.as_mut(), key, rest) {
                (Some(entries), Some(key), [_, value]) if self.doubt == 0 => entries.push((key, value.clone())),
                _ => *entries = None,
            },
            _ => return Known::Nothing,
        }
        map.clone()
    }
}

/// A part after `tpl`.
fn expanded(part: Part) -> Part {
    let shape = match part.shape {
        Shape::Yaml { value, is_exact } => Shape::Yaml { is_exact: is_exact && !value.to_json().contains("{{"), value },
        Shape::Written(text) | Shape::Printed(text) if text.contains("{{") => Shape::Lines(Start::Unknown),
        shape => shape,
    };
    Part { shape, ..part }
}
