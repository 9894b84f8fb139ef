//! Adds guards to CEL that an author wrote, so that a missing key gives a chosen verdict and no error.
//!
//! CEL cannot catch an error. But `&&`, `||`, `all` and `exists` treat one as "unknown", so it is enough to guard
//! each comparison below them. The author's text stays as it is between the guards.

use std::cell::Cell;
use std::ops::Range;

use crate::cel::Val;
use crate::cel::operators::Operator;
use crate::cel::syntax::{Form, Tree, balanced, parse};

/// In bytes of guards, and steps through the tree. Guards of guards can grow fast.
const BUDGET: usize = 200_000;

/// The keys from a global to a value, with `[]` for an item of a list.
type Route = Option<Vec<String>>;

/// What is known of the value at the end of a route.
pub(crate) struct Known {
    /// Whether there always is one, if the steps before it have values.
    pub(crate) is_certain: bool,
    pub(crate) is_no_bool: bool,
    /// Whether the API server has checked that it is a quantity.
    pub(crate) is_quantity: bool,
}

/// The expressions of one policy.
pub(crate) struct Guards<'a> {
    know: &'a dyn Fn(&[String]) -> Known,
    /// Each with its route, and the guards that it needs.
    variables: Vec<(String, Route, Vec<String>)>,
}

impl<'a> Guards<'a> {
    pub(crate) fn new(know: &'a dyn Fn(&[String]) -> Known) -> Self {
        Self { know, variables: Vec::new() }
    }

    /// Like the other methods, it gives `None` if `text` does not parse or is too intricate.
    pub(crate) fn declare(&mut self, name: &str, text: &str) -> Option<()> {
        let (route, needs) = self.read(text, &|reader, tree| {
            (reader.route(tree, &Place::default()), reader.needs(tree, &Place::default()))
        })?;
        self.variables.push((name.into(), route, needs));
        Some(())
    }

    /// The condition `text`, giving `fallback` where it would fail for a missing key.
    pub(crate) fn total(&self, text: &str, fallback: bool) -> Option<String> {
        self.read(text, &|reader, tree| {
            let total = reader.total(tree, 0..text.len(), fallback, &Place::default());
            // A field has the type `dyn`, which a cluster does not take for a condition.
            let is_field = matches!(tree.form, Form::Select { .. } | Form::Index { .. }) && total == text;
            if is_field && reader.variable(tree).is_none() { format!("{} == true", reader.source(tree)) } else { total }
        })
    }

    /// What holds just where `text` lacks no key. It is empty if that is everywhere.
    pub(crate) fn has_value(&self, text: &str) -> Option<String> {
        self.read(text, &|reader, tree| reader.needs(tree, &Place::default()).join(" && "))
    }

    fn read<T>(&self, text: &str, work: &dyn Fn(&Reader<'_>, &Tree<'_>) -> T) -> Option<T> {
        let reader = Reader { policy: self, text, spent: Cell::new(0) };
        let result = work(&reader, &parse(text).ok()?.0);
        reader.spend(0).then_some(result)
    }
}

/// What is known at one place in an expression.
#[derive(Clone, Default)]
struct Place {
    /// Guards that need not be repeated.
    facts: Vec<String>,
    locals: Vec<(String, Route)>,
}

struct Reader<'a> {
    policy: &'a Guards<'a>,
    text: &'a str,
    spent: Cell<usize>,
}

/// The range, the names and the bodies of a macro over a collection.
fn as_loop<'t, 'a>(tree: &'t Tree<'a>) -> Option<(&'a str, &'t Tree<'a>, &'t [Tree<'a>], &'t Tree<'a>)> {
    let Form::Call { target: Some(range), name, arguments } = &tree.form else { return None };
    let (body, names) = arguments.split_last()?;
    let is_loop = matches!(name.text, "all" | "exists" | "exists_one" | "existsOne" | "filter" | "map")
        && !names.is_empty()
        && names.iter().all(|own| matches!(own.form, Form::Name { .. }));
    is_loop.then_some((name.text, range, names, body))
}

fn is_optional_chain(tree: &Tree<'_>) -> bool {
    match &tree.form {
        Form::Select { operand, is_optional, .. } => *is_optional || is_optional_chain(operand),
        Form::Index { operands, is_optional } => *is_optional || is_optional_chain(&(**operands)[0]),
        _ => false,
    }
}

impl Reader<'_> {
    fn spend(&self, amount: usize) -> bool {
        self.spent.set(self.spent.get().saturating_add(amount));
        self.spent.get() <= BUDGET
    }

    fn span(&self, tree: &Tree<'_>) -> Range<usize> {
        self.spend(self.text.len() / 64);
        balanced(self.text, tree.span.clone())
    }

    fn source(&self, tree: &Tree<'_>) -> &str {
        self.text.get(self.span(tree)).unwrap_or_default()
    }

    fn operand(&self, tree: &Tree<'_>) -> String {
        match tree.form {
            Form::Binary(..) | Form::Logic { .. } | Form::Conditional(_) | Form::Not(_) => {
                format!("({})", self.source(tree))
            }
            _ => self.source(tree).to_owned(),
        }
    }

    fn variable(&self, tree: &Tree<'_>) -> Option<&(String, Route, Vec<String>)> {
        let Form::Select { operand, field, .. } = &tree.form else { return None };
        let is_variable = matches!(operand.form, Form::Name { name: "variables", .. });
        self.policy.variables.iter().find(|(name, ..)| is_variable && name == field.text)
    }

    fn route(&self, tree: &Tree<'_>, place: &Place) -> Route {
        match &tree.form {
            _ if let Some((_, route, _)) = self.variable(tree) => route.clone(),
            Form::Name { name, .. } => match place.locals.iter().rfind(|(own, _)| own == name) {
                Some((_, route)) => route.clone(),
                None => Some(vec![(*name).to_owned()]),
            },
            Form::Select { operand, field, .. } => {
                Some([self.route(operand, place)?, vec![field.text.into()]].concat())
            }
            Form::Call { target: Some(target), name, .. } if matches!(name.text, "orValue" | "value" | "filter") => {
                self.route(target, place)
            }
            // Lists that are joined have items of one sort.
            Form::Binary(Operator::Add, operands) => self.route(&(**operands)[0], place),
            Form::Conditional(operands) => {
                self.route(&(**operands)[1], place).or_else(|| self.route(&(**operands)[2], place))
            }
            _ => None,
        }
    }

    fn known(&self, tree: &Tree<'_>, place: &Place) -> Option<Known> {
        self.route(tree, place).map(|route| (self.policy.know)(&route))
    }

    /// The guard under which the function `name` can read the text `argument`.
    fn conversion_need(&self, name: &str, argument: &Tree<'_>, place: &Place) -> Option<String> {
        let form = match name {
            _ if matches!(argument.form, Form::Constant(_)) => return None,
            "quantity" if self.known(argument, place).is_some_and(|own| own.is_quantity) => return None,
            "quantity" => return Some(format!("isQuantity({})", self.source(argument))),
            "int" => "[-+]?[0-9]+",
            "duration" => "[-+]?(0|(([0-9]+[.]?[0-9]*|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+)",
            _ => return None,
        };
        Some(format!("(type({0}) != string || string({0}).matches('^{form}$'))", self.source(argument)))
    }

    /// A path such as `a.?b` as `a.b`, with the facts that follow if it has a value.
    fn learn_path(&self, tree: &Tree<'_>, place: &mut Place) -> Option<String> {
        match &tree.form {
            Form::Name { name, .. } => Some((*name).to_owned()),
            Form::Select { operand, field, .. } => {
                let path = format!("{}.{}", self.learn_path(operand, place)?, field.text);
                place.facts.extend(is_optional_chain(tree).then(|| format!("has({path})")));
                Some(path)
            }
            Form::Index { operands, is_optional: true } => {
                let holder = self.learn_path(&(**operands)[0], place)?;
                place.facts.push(format!("{} in {holder}", self.source(&(**operands)[1]).replace('"', "'")));
                None
            }
            _ => None,
        }
    }

    fn inside(&self, range: &Tree<'_>, names: &[Tree<'_>], place: &Place) -> Place {
        let item = self.route(range, place).filter(|_| names.len() == 1).map(|own| [own, vec!["[]".into()]].concat());
        let mut inner = place.clone();
        for name in names.iter().map(|own| self.source(own)) {
            inner.facts.retain(|fact| crate::cel::find_names(fact, name).is_empty());
            inner.locals.push((name.to_owned(), item.clone()));
        }
        inner
    }

    /// `place`, where `tree` is known to be `outcome`.
    fn learn(&self, tree: &Tree<'_>, outcome: bool, place: &mut Place) {
        match &tree.form {
            Form::Not(operand) => self.learn(operand, !outcome, place),
            Form::Logic { decisive, terms } if *decisive != outcome => {
                terms.iter().for_each(|term| self.learn(term, outcome, place));
            }
            Form::Call { target: Some(path), name, .. } if outcome && name.text == "hasValue" => {
                self.learn_path(path, place);
            }
            _ if outcome => place.facts.push(self.source(tree).replace('"', "'")),
            _ => place.facts.extend(self.source(tree).strip_suffix(" == null").map(|own| format!("{own} != null"))),
        }
    }

    /// The guards under which `tree` has a value, in the order in which they can be asked.
    fn needs(&self, tree: &Tree<'_>, place: &Place) -> Vec<String> {
        if !self.spend(1) {
            return Vec::new();
        }
        let mut needs = self.head_needs(tree, place);
        let mut inner = place.clone();
        inner.facts.extend(needs.iter().cloned());
        let all =
            |tree: &Tree<'_>, place: &Place| Some(self.needs(tree, place).join(" && ")).filter(|it| !it.is_empty());
        let rest = match (&tree.form, as_loop(tree)) {
            (Form::Logic { .. } | Form::Not(_), _) | (_, Some(("all" | "exists", ..))) => {
                let [sure, possible] =
                    [false, true].map(|fallback| self.total(tree, self.span(tree), fallback, &inner));
                (sure != possible).then(|| format!("(({sure}) || !({possible}))"))
            }
            (Form::Conditional(operands), _) => {
                let [condition, then, otherwise] = &**operands;
                let branches = [(then, true), (otherwise, false)].map(|(branch, outcome)| {
                    let mut inner = inner.clone();
                    self.learn(condition, outcome, &mut inner);
                    all(branch, &inner)
                });
                let [then, otherwise] = branches.each_ref().map(|own| own.as_deref().unwrap_or("true"));
                branches
                    .iter()
                    .any(Option::is_some)
                    .then(|| format!("({} ? {then} : {otherwise})", self.operand(condition)))
            }
            (_, Some((_, range, names, body))) => all(body, &self.inside(range, names, &inner)).map(|each| {
                let names = Vec::from_iter(names.iter().map(|own| self.source(own))).join(", ");
                format!("{}.all({names}, {each})", self.operand(range))
            }),
            _ => None,
        };
        needs.extend(rest.filter(|own| self.spend(own.len()) && !place.facts.contains(own)));
        needs
    }

    /// Those guards without which `tree` is an error whatever else holds.
    fn head_needs(&self, tree: &Tree<'_>, place: &Place) -> Vec<String> {
        let is_certain = || self.known(tree, place).is_some_and(|own| own.is_certain);
        let (operands, own): (Vec<&Tree<'_>>, Vec<String>) = match &tree.form {
            _ if !self.spend(1) => return Vec::new(),
            _ if let Some((.., needs)) = self.variable(tree) => (Vec::new(), needs.clone()),
            _ if let Some((_, range, ..)) = as_loop(tree) => (vec![range], Vec::new()),
            Form::Not(operand) => return self.head_needs(operand, place),
            Form::Logic { terms, .. } => {
                let each = terms.iter().map(|term| self.head_needs(term, place));
                return each
                    .reduce(|all, own| all.into_iter().filter(|it| own.contains(it)).collect())
                    .unwrap_or_default();
            }
            Form::Select { operand, field, .. } => {
                let is_sure = is_optional_chain(tree) || is_certain();
                let has = (!is_sure).then(|| format!("has({}.{})", self.operand(operand), field.text));
                (vec![operand], self.root_need(operand, place).into_iter().chain(has).collect())
            }
            Form::Index { operands, .. } => {
                let [collection, key] = &**operands;
                let own = match &key.form {
                    _ if is_optional_chain(tree) => None,
                    Form::Constant(Val::String(_)) => {
                        Some(format!("{} in {}", self.source(key), self.operand(collection)))
                    }
                    Form::Constant(Val::Int(index)) => Some(format!("size({}) > {index}", self.source(collection))),
                    _ => None,
                };
                (vec![collection, key], Vec::from_iter(own))
            }
            Form::Call { target, name, arguments } => match (name.text, arguments.first().map(|own| &own.form)) {
                ("has", Some(Form::Select { operand, .. })) => (
                    vec![operand],
                    Vec::from_iter(self.root_need(operand, place).filter(|own| own != self.source(tree))),
                ),
                // Their arguments are not always evaluated, or read a name that they bind.
                ("orValue" | "or" | "bind" | "optMap" | "optFlatMap" | "sortBy" | "map", _) => {
                    (target.iter().map(|own| &**own).collect(), Vec::new())
                }
                (name, _) if let (None, [argument]) = (target, arguments.as_slice()) => {
                    (vec![argument], Vec::from_iter(self.conversion_need(name, argument, place)))
                }
                (name, _) if name.starts_with("transform") => (target.iter().map(|own| &**own).collect(), Vec::new()),
                _ => (target.iter().map(|own| &**own).chain(arguments).collect(), Vec::new()),
            },
            Form::Negate(operand) => (vec![operand], Vec::new()),
            Form::Binary(_, operands) => (operands.iter().collect(), Vec::new()),
            Form::Conditional(operands) => (vec![&(**operands)[0]], Vec::new()),
            Form::List(items) | Form::Map(items) | Form::Object(.., items) => {
                (items.iter().flat_map(|item| item.key.iter().chain([&item.value])).collect(), Vec::new())
            }
            Form::Constant(_) | Form::Name { .. } => return Vec::new(),
        };
        let mut needs = Vec::new();
        for need in operands.into_iter().flat_map(|operand| self.needs(operand, place)).chain(own) {
            let is_known = place.facts.contains(&need) || place.facts.contains(&need.replace('"', "'"));
            if !is_known && !needs.contains(&need) && self.spend(need.len()) {
                needs.push(need);
            }
        }
        needs
    }

    /// The guard for reading from `tree`, if that is an object which the request may lack.
    fn root_need(&self, tree: &Tree<'_>, place: &Place) -> Option<String> {
        let Form::Name { name, .. } = tree.form else { return None };
        let is_global = place.locals.iter().all(|(own, _)| own != name);
        (is_global && !(self.policy.know)(&[name.to_owned()]).is_certain).then(|| format!("has({name}.kind)"))
    }

    /// The text of `span`, in which `tree` has its guards.
    fn total(&self, tree: &Tree<'_>, span: Range<usize>, fallback: bool, place: &Place) -> String {
        let mut insertions = Vec::new();
        self.guard(tree, fallback, true, place, &mut insertions);
        let (mut text, mut done) = (String::new(), span.start);
        for (at, insertion) in insertions {
            text.extend([self.text.get(done..at).unwrap_or_default(), &insertion]);
            done = at;
        }
        text + self.text.get(done..span.end).unwrap_or_default()
    }

    /// Notes what to insert, from left to right. `is_bare` says that a guard needs no brackets here.
    fn guard(
        &self,
        tree: &Tree<'_>,
        fallback: bool,
        is_bare: bool,
        place: &Place,
        insertions: &mut Vec<(usize, String)>,
    ) {
        let (needs, span, mut place) = (self.head_needs(tree, place), self.span(tree), place.clone());
        let is_loose = matches!(tree.form, Form::Conditional(_) | Form::Logic { decisive: true, .. });
        // The parser drops a pair of minus signs, but they are still in the text.
        let follows_minus = self.text.get(..span.start).is_some_and(|before| before.trim_end().ends_with('-'));
        let (outer, inner) = (usize::from(!is_bare || follows_minus), usize::from(is_loose));
        if !needs.is_empty() {
            let guard = |need: &String| match fallback {
                false => format!("{need} && "),
                true if need.starts_with("has(") => format!("!{need} || "),
                true => format!("!({need}) || "),
            };
            let guards: String = needs.iter().map(guard).collect();
            insertions.push((span.start, ["(".repeat(outer), guards, "(".repeat(inner)].concat()));
        }
        place.facts.extend(needs.iter().cloned());
        match (&tree.form, as_loop(tree)) {
            _ if !self.spend(1) => {}
            (Form::Not(operand), _) => self.guard(operand, !fallback, false, &place, insertions),
            (Form::Logic { decisive, terms }, _) => {
                for (index, term) in terms.iter().enumerate() {
                    // A term that decides the whole makes up for an error in any other, also in an earlier one.
                    let mut own = place.clone();
                    terms.iter().skip(index + 1).for_each(|other| self.learn(other, !decisive, &mut own));
                    self.guard(term, fallback, *decisive == fallback, &own, insertions);
                    if *decisive == fallback {
                        place.facts.extend(self.head_needs(term, &own));
                    }
                    self.learn(term, !decisive, &mut place);
                }
            }
            (Form::Conditional(operands), _) => {
                for (branch, outcome) in [(&(**operands)[1], true), (&(**operands)[2], false)] {
                    let mut own = place.clone();
                    self.learn(&(**operands)[0], outcome, &mut own);
                    self.guard(branch, fallback, true, &own, insertions);
                }
            }
            (_, Some(("all" | "exists", range, names, body))) => {
                self.guard(body, fallback, true, &self.inside(range, names, &place), insertions);
            }
            // What is no bool is an error too.
            (Form::Select { .. } | Form::Call { .. }, _)
                if self.known(tree, &place).is_some_and(|own| own.is_no_bool) =>
            {
                insertions.push((span.start, "(".into()));
                insertions.push((span.end, if fallback { " != false)" } else { " == true)" }.into()));
            }
            _ => {}
        }
        if !needs.is_empty() {
            insertions.push((span.end, ")".repeat(outer + inner)));
        }
    }
}
