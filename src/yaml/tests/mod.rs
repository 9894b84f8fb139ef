//! Expected values are those that `kubectl label --local -o json` prints for the same text.

mod emit;
mod locate;
mod parse;
mod plain;
mod split;
