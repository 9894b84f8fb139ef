//! How a library declares a function, and what the function can reach when it is called.

use std::borrow::Cow;

use super::cost::Budget;
use super::{Error, Host, Val};
use crate::go::regex::{self, GoRegex};

/// A method's receiver is its first argument. Arguments of other types give `Error::NoOverload`.
pub(super) type Body = fn(&[Val], &Call<'_>) -> Result<Val, Error>;

pub(super) struct Function {
    /// With its namespace, as in `math.abs`.
    pub(super) name: &'static str,
    pub(super) is_method: bool,
    /// The least and the most arguments, a receiver included.
    pub(super) arity: (usize, usize),
    pub(super) body: Body,
    /// The body outside a policy, where the specification differs from Kyverno.
    pub(super) specified: Option<Body>,
    /// Whether a call with constant arguments may be worked out at compile time.
    pub(super) is_pure: bool,
    /// The argument that is a regular expression, which is compiled once if it is constant.
    pub(super) regex_argument: Option<usize>,
}

pub(super) const fn global(name: &'static str, arity: usize, body: Body) -> Function {
    Function {
        name,
        is_method: false,
        arity: (arity, arity),
        body,
        specified: None,
        is_pure: true,
        regex_argument: None,
    }
}

pub(super) const fn method(name: &'static str, arity: usize, body: Body) -> Function {
    Function { is_method: true, ..global(name, arity, body) }
}

impl Function {
    pub(super) const fn up_to(self, most: usize) -> Self {
        Self { arity: (self.arity.0, most), ..self }
    }

    pub(super) const fn specified_as(self, body: Body) -> Self {
        Self { specified: Some(body), ..self }
    }

    /// Marks a function that asks the host, or whose result varies.
    pub(super) const fn impure(self) -> Self {
        Self { is_pure: false, ..self }
    }

    pub(super) const fn regex_at(self, argument: usize) -> Self {
        Self { regex_argument: Some(argument), ..self }
    }
}

pub(super) struct Call<'a> {
    pub(super) host: &'a dyn Host,
    /// The cost that the expression may still spend.
    pub(super) budget: &'a Budget,
    pub(super) ready_regex: Option<&'a GoRegex>,
}

impl Call<'_> {
    /// Pays for work or memory before it is spent: one unit for each item, or for every ten bytes.
    pub(super) fn charge(&self, units: usize) -> Result<(), Error> {
        self.budget.charge(units)
    }

    /// The compiled form of the argument that `regex_at` names.
    pub(super) fn regex(&self, pattern: &str) -> Result<Cow<'_, GoRegex>, Error> {
        self.ready_regex.map_or_else(
            || regex::cached(pattern).map(Cow::Owned).map_err(Error::failed),
            |ready| Ok(Cow::Borrowed(ready)),
        )
    }
}

/// The first argument, if it is a string, with one pass over it paid for.
pub(super) fn first_text<'a>(args: &'a [Val], call: &Call<'_>) -> Result<&'a str, Error> {
    let text = args.first().and_then(Val::as_str).ok_or(Error::NoOverload)?;
    call.charge(text.len() / 10)?;
    Ok(text)
}

pub(super) fn optional_int(rest: &[Val]) -> Result<Option<i64>, Error> {
    match rest {
        [] => Ok(None),
        [Val::Int(number)] => Ok(Some(*number)),
        _ => Err(Error::NoOverload),
    }
}

/// An optional count, where a negative one stands for no limit.
pub(super) fn limit(rest: &[Val]) -> Result<usize, Error> {
    Ok(optional_int(rest)?.and_then(|count| count.try_into().ok()).unwrap_or(usize::MAX))
}
