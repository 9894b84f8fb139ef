//! Reads the tables of types, a line at a time and only when it is needed. `tables/README.md` has the format.

use std::sync::{LazyLock, OnceLock};

use super::{Keys, Shape};
use crate::value::Value;

pub(super) static KUBERNETES: Table = Table(LazyLock::new(|| Line::all(include_str!("tables/kubernetes.tsv"))));
pub(super) static KYVERNO: Table = Table(LazyLock::new(|| Line::all(include_str!("tables/kyverno.tsv"))));
pub(super) static SERVER: Table = Table(LazyLock::new(|| Line::all(include_str!("tables/server.tsv"))));
pub(super) static GO: Table = Table(LazyLock::new(|| Line::all(include_str!("tables/go.tsv"))));

pub(super) struct Table(LazyLock<Vec<Line>>);

struct Line {
    name: &'static str,
    origin: &'static str,
    text: &'static str,
    definition: OnceLock<Option<Box<Type>>>,
}

pub(super) struct Type {
    /// The name of its line, or else the type as a field writes it, without the notes.
    pub(super) name: &'static str,
    /// `name=value` pairs, split by `;`.
    notes: &'static str,
    body: Body,
}

pub(super) enum Body {
    Scalar(Shape),
    List(Box<Type>),
    Map(Box<Type>),
    Struct(Keys, Box<[Cell]>),
    /// The index of another line.
    Reference(&'static Table, usize),
}

/// A field of a struct.
pub(super) struct Cell {
    pub(super) name: &'static str,
    pub(super) is_required: bool,
    pub(super) value: Type,
    /// What the API server writes for it when it is not set.
    pub(super) unset: Option<Value>,
    /// Whether the API server takes `""`, `0`, `false`, `[]` or `{}` for not set.
    pub(super) zero_is_unset: bool,
}

impl Line {
    fn all(table: &'static str) -> Vec<Self> {
        let read = |text: &'static str| {
            let (name, origin) = split_name(text.split_once('\t')?.0);
            Some(Self { name, origin, text, definition: OnceLock::new() })
        };
        let (mut lines, mut start) = (Vec::new(), 0);
        // `str::lines` takes several times as long over such long lines.
        for end in memchr::memchr_iter(b'\n', table.as_bytes()) {
            lines.extend(table.get(start..end).and_then(|line| read(line.trim_end_matches('\r'))));
            start = end + 1;
        }
        lines
    }
}

fn split_name(written: &str) -> (&str, &str) {
    written.split_once('@').unwrap_or((written, ""))
}

impl Table {
    pub(super) fn find(&'static self, name: &str, origin: &str) -> Option<&'static Type> {
        self.definition(self.index(name, origin)?)
    }

    /// The kind and `apiVersion` of each whole object whose group has a name, in order.
    pub(super) fn objects(&self) -> impl Iterator<Item = (&'static str, &'static str)> {
        self.0.iter().map(|line| (line.name, line.origin)).filter(|(_, origin)| origin.contains('/'))
    }

    fn index(&self, name: &str, origin: &str) -> Option<usize> {
        self.0.binary_search_by(|line| (line.name, line.origin).cmp(&(name, origin))).ok()
    }

    fn definition(&'static self, index: usize) -> Option<&'static Type> {
        let line = self.0.get(index)?;
        let read = || {
            let mut cells = line.text.split('\t');
            let (name, head) = (cells.next()?, cells.next()?);
            let mut definition = Type { name, ..self.read_type(head)? };
            if let Body::Struct(_, fields) = &mut definition.body {
                *fields = cells.map(|cell| self.read_field(cell)).collect::<Option<_>>()?;
            }
            Some(Box::new(definition))
        };
        line.definition.get_or_init(read).as_deref()
    }

    fn read_field(&'static self, cell: &'static str) -> Option<Cell> {
        let (name, text) = cell.split_once(':')?;
        let value = self.read_type(text)?;
        Some(Cell {
            name: name.trim_end_matches('!'),
            is_required: name.ends_with('!'),
            unset: value.own_note("unset").map(Value::from_json).transpose().ok()?,
            zero_is_unset: value.own_note("zero").is_some(),
            value,
        })
    }

    fn read_type(&'static self, text: &'static str) -> Option<Type> {
        let (name, notes) = text.split_once(';').unwrap_or((text, ""));
        let body = match name {
            "string" | "bytes" | "time" | "micro-time" => Body::Scalar(Shape::String),
            "integer" | "int32" => Body::Scalar(Shape::Integer),
            "number" => Body::Scalar(Shape::Number),
            "boolean" => Body::Scalar(Shape::Boolean),
            "scalar" => Body::Scalar(Shape::Scalar),
            "int-or-string" => Body::Scalar(Shape::IntOrString),
            "quantity" | "milli-quantity" => Body::Scalar(Shape::Quantity),
            "any" | "subschema" => Body::Scalar(Shape::Any),
            "struct" => Body::Struct(Keys::Exact, Box::default()),
            "caseless" => Body::Struct(Keys::Caseless, Box::default()),
            "open" => Body::Struct(Keys::Open, Box::default()),
            _ if let Some(item) = name.strip_prefix("[]") => Body::List(self.read_type(item)?.into()),
            _ if let Some(entry) = name.strip_prefix("{}") => Body::Map(self.read_type(entry)?.into()),
            _ => {
                let (name, origin) = split_name(name);
                Body::Reference(self, self.index(name, origin)?)
            }
        };
        Some(Type { name, notes, body })
    }
}

impl Type {
    /// What the type is once references are followed.
    pub(super) fn body(&self) -> &Body {
        self.referent().map_or(&self.body, Self::body)
    }

    /// The name of the line that references lead to.
    pub(super) fn line_name(&self) -> &'static str {
        self.referent().map_or(self.name, Self::line_name)
    }

    /// A field's note, or else that of the type which it names.
    pub(super) fn note(&self, name: &str) -> Option<&'static str> {
        self.own_note(name).or_else(|| self.referent()?.note(name))
    }

    fn own_note(&self, name: &str) -> Option<&'static str> {
        // Most types have none, and each value that is checked asks for several.
        Some(self.notes)
            .filter(|notes| !notes.is_empty())?
            .split_terminator(';')
            .find_map(|note| note.strip_prefix(name)?.strip_prefix('='))
    }

    fn referent(&self) -> Option<&'static Self> {
        if let Body::Reference(table, index) = self.body { table.definition(index) } else { None }
    }
}

/// Types that are written alike are equal, wherever they stand in a table.
impl PartialEq for Type {
    fn eq(&self, other: &Self) -> bool {
        (self.name, self.notes) == (other.name, other.notes)
    }
}

/// Leaves the fields out, as a struct may contain itself.
impl std::fmt::Debug for Type {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_in_order_and_can_be_read() {
        for (table, text) in [
            (&KUBERNETES, include_str!("tables/kubernetes.tsv")),
            (&KYVERNO, include_str!("tables/kyverno.tsv")),
            (&SERVER, include_str!("tables/server.tsv")),
            (&GO, include_str!("tables/go.tsv")),
        ] {
            assert_eq!(table.0.len(), text.lines().count());
            assert!(table.0.is_sorted_by(|left, right| (left.name, left.origin) < (right.name, right.origin)));
            for line in table.0.iter() {
                let body = table.find(line.name, line.origin).map(Type::body);
                assert!(!matches!(body, None | Some(Body::Reference(..))), "{}", line.text);
            }
        }
    }
}
