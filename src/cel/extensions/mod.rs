//! The extensions that come with CEL.

mod encoders;
mod format;
mod lists;
mod math;
mod regex;
mod sets;
mod strings;

use super::function::Function;

pub(super) const LIBRARIES: &[&[Function]] = &[
    strings::FUNCTIONS,
    format::FUNCTIONS,
    lists::FUNCTIONS,
    sets::FUNCTIONS,
    math::FUNCTIONS,
    encoders::FUNCTIONS,
    regex::FUNCTIONS,
];
