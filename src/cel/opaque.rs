//! Values that a library defines, such as a quantity or a URL.

use std::any::Any;
use std::fmt::Debug;

use super::Val;
use crate::value::Value;

pub(crate) trait Opaque: Any + Debug + Send + Sync {
    fn type_name(&self) -> &'static str;

    fn equals(&self, other: &Val) -> bool;

    /// How it is printed, and written into a manifest.
    fn to_value(&self) -> Value;

    /// The field `name`, for a value that has fields.
    fn field(&self, _name: &str) -> Option<Val> {
        None
    }
}
