//! How a library declares a function, and what the function can reach when it is called.

use std::borrow::Cow;
use std::sync::OnceLock;

use super::cost::Budget;
use super::signature::{self, Overload};
use super::{Error, Host, Val};
use crate::go::regex::{self, GoRegex};

/// A method's receiver is its first argument. Arguments of other types give `Error::NoOverload`.
pub(super) type Body = fn(&[Val], &Call<'_>) -> Result<Val, Error>;

/// Declares a module's `FUNCTIONS`. Each has its signatures in the notation of `signature`, its body and its
/// description, and then any of `impure`, `also(..)` and `specified_as(..)`.
macro_rules! functions {
    (in $library:ident; $($($signature:expr),+ => $body:expr, $note:expr $(, $option:ident $(($value:expr))?)*;)*) => {
        pub(super) static FUNCTIONS: [$crate::cel::Function; [$($note),*].len()] = [$(
            $crate::cel::Function::new($crate::cel::Library::$library, &[$($signature),+], $body, $note)
                $(.$option($($value)?))*
        ),*];
    };
}
pub(super) use functions;

/// Who defines a function.
#[derive(Clone, Copy)]
pub(crate) enum Library {
    Standard,
    Extension,
    Kubernetes,
    Kyverno,
}

impl Library {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Standard => "CEL standard",
            Self::Extension => "cel-go extension",
            Self::Kubernetes => "Kubernetes",
            Self::Kyverno => "Kyverno",
        }
    }
}

pub(crate) struct Function {
    /// With its namespace, as in `math.abs`.
    pub(crate) name: &'static str,
    /// An older name that still works.
    pub(crate) alias: Option<&'static str>,
    pub(crate) library: Library,
    pub(crate) signatures: &'static [&'static str],
    pub(crate) note: &'static str,
    pub(super) body: Body,
    /// The body outside a policy, where the specification differs from Kyverno.
    pub(super) specified: Option<Body>,
    /// Whether a call with constant arguments may be worked out at compile time.
    pub(super) is_pure: bool,
    overloads: OnceLock<Vec<Overload>>,
}

impl Function {
    pub(super) const fn new(
        library: Library,
        signatures: &'static [&'static str],
        body: Body,
        note: &'static str,
    ) -> Self {
        let name = if let [first, ..] = signatures { signature::name(first) } else { "" };
        let overloads = OnceLock::new();
        Self { name, alias: None, library, signatures, note, body, specified: None, is_pure: true, overloads }
    }

    pub(super) const fn also(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    pub(super) const fn specified_as(mut self, body: Body) -> Self {
        self.specified = Some(body);
        self
    }

    /// Marks a function that asks the host, or whose result varies.
    pub(super) const fn impure(mut self) -> Self {
        self.is_pure = false;
        self
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.alias)
    }

    /// The signatures are read when an expression first names this function.
    pub(super) fn overloads(&self) -> &[Overload] {
        self.overloads
            .get_or_init(|| self.signatures.iter().copied().filter_map(signature::overloads).flatten().collect())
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

    /// The compiled form of the argument whose type is `regex`.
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
