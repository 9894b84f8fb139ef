//! Tests of splitting, reading, locating and writing YAML.

mod emit;
mod locate;
mod parse;
mod plain;
mod split;
