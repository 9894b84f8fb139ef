//! The Common Expression Language: compiled once to a tree, evaluated directly on `Value`.

mod blame;
mod check;
mod compare;
mod compile;
mod cost;
mod error;
mod evaluate;
mod extensions;
mod function;
mod host;
mod json;
mod kubernetes;
mod kyverno;
mod loops;
mod opaque;
mod operators;
mod patch;
mod print;
mod program;
mod protobuf;
mod registry;
mod signature;
mod standard;
mod syntax;
mod terms;
#[cfg(test)]
mod tests;
mod tree;
mod val;

pub(crate) use check::{Dialect, Inferred, Read, Setting, Wanted, describe_regex, names_after, type_at};
pub(crate) use error::Error;
pub(crate) use function::{Function, Library};
pub(crate) use host::{Collection, Host};
pub(crate) use kyverno::Attestor;
pub(crate) use kyverno::authorizer;
#[cfg(fuzzing)]
pub(crate) use print::fuzzing::print_and_read_back;
pub(crate) use print::{Brackets, Expr, Form, Guards, Item, Known, is_identifier};
pub(crate) use program::{Activation, CompileError, Environment, Global, Program};
pub(crate) use registry::functions;
pub(crate) use syntax::{find_binding, find_names, find_null_tests, find_receiver};
pub(crate) use val::{ListView, Val};
