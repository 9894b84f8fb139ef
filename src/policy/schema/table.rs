//! Reads `table.tsv`, one line at a time and only when that line is first needed.

use std::sync::{LazyLock, OnceLock};

/// The number of a line of the table.
#[derive(Clone, Copy)]
pub(super) struct ShapeId(usize);

pub(super) enum Shape {
    Any,
    Boolean,
    Number,
    /// A string, or a number or boolean that is read as one.
    Scalar,
    Integer {
        minimum: i64,
    },
    String {
        min_length: usize,
        max_length: usize,
    },
    Enum(Vec<&'static str>),
    List {
        item: ShapeId,
        min_items: usize,
    },
    Map(ShapeId),
    Object {
        fields: Vec<Field>,
        keys: Keys,
    },
}

/// Which keys an object takes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Keys {
    Exact,
    /// Its fields, in upper or lower case.
    Caseless,
    /// Its fields and any others.
    Open,
}

impl Keys {
    /// The field that `key` names.
    pub(super) fn find<'a>(self, fields: &'a [Field], key: &str) -> Option<&'a Field> {
        fields
            .iter()
            .find(|field| field.name == key || (self == Self::Caseless && field.name.eq_ignore_ascii_case(key)))
    }
}

pub(super) struct Field {
    pub(super) name: &'static str,
    pub(super) is_required: bool,
    pub(super) shape: ShapeId,
}

struct Line {
    text: &'static str,
    shape: OnceLock<Option<Shape>>,
}

static LINES: LazyLock<Vec<Line>> =
    LazyLock::new(|| include_str!("table.tsv").lines().map(|text| Line { text, shape: OnceLock::new() }).collect());

impl ShapeId {
    pub(super) fn of_kind(api_version: &str, kind: &str) -> Option<Self> {
        LINES.iter().find_map(|line| {
            let rest = line.text.strip_prefix("kind\t")?.strip_prefix(api_version)?.strip_prefix('\t')?;
            Self::parse(rest.strip_prefix(kind)?.strip_prefix('\t')?)
        })
    }

    pub(super) fn shape(self) -> Option<&'static Shape> {
        let line = LINES.get(self.0.checked_sub(1)?)?;
        line.shape.get_or_init(|| Shape::parse(line.text)).as_ref()
    }

    fn parse(cell: &str) -> Option<Self> {
        cell.parse().ok().map(Self)
    }
}

impl Shape {
    fn parse(line: &'static str) -> Option<Self> {
        let mut cells = line.split('\t');
        Some(match cells.next()? {
            "any" => Self::Any,
            "boolean" => Self::Boolean,
            "number" => Self::Number,
            "scalar" => Self::Scalar,
            "integer" => Self::Integer { minimum: number_or(cells.next(), i64::MIN) },
            "string" => {
                Self::String { min_length: number_or(cells.next(), 0), max_length: number_or(cells.next(), usize::MAX) }
            }
            "enum" => Self::Enum(cells.collect()),
            "list" => Self::List { item: ShapeId::parse(cells.next()?)?, min_items: number_or(cells.next(), 0) },
            "map" => Self::Map(ShapeId::parse(cells.next()?)?),
            "object" => Self::object(cells, Keys::Exact)?,
            "caseless" => Self::object(cells, Keys::Caseless)?,
            "open" => Self::object(cells, Keys::Open)?,
            _ => return None,
        })
    }

    fn object(cells: impl Iterator<Item = &'static str>, keys: Keys) -> Option<Self> {
        Some(Self::Object { fields: cells.map(Field::parse).collect::<Option<_>>()?, keys })
    }
}

impl Field {
    fn parse(cell: &'static str) -> Option<Self> {
        let (name, shape) = cell.split_once('=')?;
        Some(Self { name: name.trim_end_matches('!'), is_required: name.ends_with('!'), shape: ShapeId::parse(shape)? })
    }
}

fn number_or<T: std::str::FromStr>(cell: Option<&str>, default: T) -> T {
    cell.and_then(|cell| cell.parse().ok()).unwrap_or(default)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_parses_and_refers_only_to_shapes_above_it() {
        for (number, line) in (1..).zip(LINES.iter()).skip(1) {
            let parts = match (line.text.split('\t').collect::<Vec<_>>().as_slice(), ShapeId(number).shape()) {
                (["kind", api_version, kind, _], _) => vec![ShapeId::of_kind(api_version, kind).unwrap()],
                (_, Some(Shape::List { item, .. } | Shape::Map(item))) => vec![*item],
                (_, Some(Shape::Object { fields, .. })) => fields.iter().map(|field| field.shape).collect(),
                (_, Some(_)) => Vec::new(),
                (_, None) => panic!("line {number} is unreadable"),
            };
            assert!(parts.iter().all(|part| part.0 < number && part.shape().is_some()), "line {number}");
        }
    }
}
