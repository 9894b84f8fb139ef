//! Equality and order of CEL values. Numbers compare across their three types.

use std::cmp::Ordering;

use super::Val;
use super::standard::unix_nanos;

impl PartialEq for Val {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::String(left), Self::String(right)) | (Self::Type(left), Self::Type(right)) => left == right,
            (Self::Null, Self::Null) => true,
            (Self::JsonList(left), Self::JsonList(right)) => left == right,
            (Self::JsonMap(left), Self::JsonMap(right)) => left == right,
            (Self::Optional(left), Self::Optional(right)) => left == right,
            (Self::Opaque(left), _) => left.equals(other),
            _ => match (self.as_list().zip(other.as_list()), self.as_map().zip(other.as_map())) {
                (Some((left, right)), _) => left.len() == right.len() && left.iter().eq(right.iter()),
                (_, Some((left, right))) => {
                    left.len() == right.len() && left.iter().all(|(key, value)| right.get(&key) == Some(value))
                }
                _ => self.compare(other) == Some(Ordering::Equal),
            },
        }
    }
}

impl Val {
    /// `None` for values that have no order, and for NaN.
    pub(crate) fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Int(left), Self::Int(right)) => Some(left.cmp(right)),
            (Self::Uint(left), Self::Uint(right)) => Some(left.cmp(right)),
            (Self::Int(left), Self::Uint(right)) => Some(i128::from(*left).cmp(&i128::from(*right))),
            (Self::Double(left), Self::Double(right)) => left.partial_cmp(right),
            (Self::Int(left), Self::Double(right)) => (*left as f64).partial_cmp(right),
            (Self::Uint(left), Self::Double(right)) => (*left as f64).partial_cmp(right),
            (Self::Uint(_) | Self::Double(_), Self::Int(_) | Self::Uint(_)) => {
                other.compare(self).map(Ordering::reverse)
            }
            (Self::Bool(left), Self::Bool(right)) => Some(left.cmp(right)),
            (Self::String(left), Self::String(right)) => Some(left.cmp(right)),
            (Self::Bytes(left), Self::Bytes(right)) => Some(left.cmp(right)),
            (Self::Duration(left), Self::Duration(right)) => Some(left.cmp(right)),
            _ => Some(unix_nanos(self)?.cmp(&unix_nanos(other)?)),
        }
    }
}
