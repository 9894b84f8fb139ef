//! The notation of signatures, and the overloads that one stands for.
//!
//! `<list<T>>.slice(int, int) -> list<T>` is a method, and `math.ceil(double) -> double` a global function. A parameter
//! may be `a|b` (either type), `a?` (may be left out) or `a...` (one or more). A final `where T: a|b` stands for one
//! overload for each of those types. A library's type goes by the end of its name, as `IP` does for `net.IP`.

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Type {
    /// A single capital: any type, but the same one throughout the overload.
    Parameter(&'static str),
    /// A string that holds a regular expression.
    Regex,
    /// With its arguments, as in `map<string, dyn>`.
    Named(&'static str, Vec<Type>),
}

impl Type {
    pub(super) fn is(&self, name: &str) -> bool {
        matches!(self, Self::Named(own, _) if *own == name)
    }

    pub(super) fn holds_optional(&self) -> bool {
        self.is("optional") || matches!(self, Self::Named(_, inner) if inner.iter().any(Self::holds_optional))
    }
}

#[derive(Debug)]
pub(super) struct Overload {
    pub(super) is_method: bool,
    /// A method's receiver is the first.
    pub(super) parameters: Vec<Type>,
    /// The last parameter may repeat.
    is_variadic: bool,
    pub(super) result: Type,
}

impl Overload {
    /// `count` includes a receiver.
    pub(super) fn takes(&self, is_method: bool, count: usize) -> bool {
        let wanted = self.parameters.len();
        self.is_method == is_method && (count == wanted || (self.is_variadic && count > wanted))
    }

    pub(super) fn regex_argument(&self) -> Option<usize> {
        self.parameters.iter().position(|parameter| *parameter == Type::Regex)
    }
}

/// The function's name, with its namespace. It is found when this program is built.
pub(super) const fn name(signature: &str) -> &str {
    let (mut start, mut rest) = (0, signature.as_bytes());
    loop {
        let offset = signature.len() - rest.len();
        match rest {
            [] | [b'(', ..] => return signature.split_at(offset).0.split_at(start).1,
            [b'>', b'.', after @ ..] => (start, rest) = (offset + 2, after),
            [_, after @ ..] => rest = after,
        }
    }
}

/// `None` if the notation is wrong.
pub(super) fn overloads(signature: &'static str) -> Option<Vec<Overload>> {
    let Some((rest, bound)) = signature.split_once(" where T: ") else {
        return Reader { rest: signature, bound: None }.overloads();
    };
    let choices = Reader { rest: bound, bound: None }.separated("|")?;
    let each = choices.into_iter().map(|bound| Reader { rest, bound: Some(bound) }.overloads());
    Some(each.collect::<Option<Vec<_>>>()?.into_iter().flatten().collect())
}

struct Reader {
    rest: &'static str,
    /// What `T` stands for.
    bound: Option<Type>,
}

impl Reader {
    fn overloads(mut self) -> Option<Vec<Overload>> {
        let is_method = self.skip("<");
        // The lists of parameters that the next one extends, and those that ended before an optional one.
        let (mut open, mut ended) = (vec![Vec::new()], Vec::new());
        if is_method {
            open = self.separated("|")?.into_iter().map(|receiver| vec![receiver]).collect();
            self.skip(">.").then_some(())?;
        }
        self.rest = self.rest.split_once('(')?.1;
        let mut is_variadic = false;
        while !self.skip(") -> ") {
            let choices = self.separated("|")?;
            if self.skip("?") {
                ended.extend(open.clone());
            }
            let extend = |list: Vec<Type>| choices.iter().map(move |next| [&list, std::slice::from_ref(next)].concat());
            open = open.into_iter().flat_map(extend).collect();
            is_variadic = self.skip("...");
            self.skip(", ");
        }
        let result = self.one().filter(|_| self.rest.is_empty())?;
        let overload = |parameters| Overload { is_method, parameters, is_variadic, result: result.clone() };
        Some(ended.into_iter().chain(open).map(overload).collect())
    }

    fn skip(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    fn separated(&mut self, separator: &str) -> Option<Vec<Type>> {
        let mut types = vec![self.one()?];
        while self.skip(separator) {
            types.push(self.one()?);
        }
        Some(types)
    }

    fn one(&mut self) -> Option<Type> {
        let word = self.rest.split(|letter: char| !letter.is_ascii_alphabetic() && letter != '.').next()?;
        let name = word.trim_end_matches('.');
        self.skip(name);
        match name {
            "" => None,
            "regex" => Some(Type::Regex),
            "T" if self.bound.is_some() => self.bound.clone(),
            _ if name.len() == 1 => Some(Type::Parameter(name)),
            _ if self.skip("<") => Some(Type::Named(name, self.separated(", ")?)).filter(|_| self.skip(">")),
            _ => Some(Type::Named(name, Vec::new())),
        }
    }
}
