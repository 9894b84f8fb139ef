//! What an exception asks of a request, in a form that can be indexed.

use std::sync::Arc;

use super::{CelTerms, Exception};
use crate::cel::Program;
use crate::go::duration;
use crate::kube::quantity::Quantity;
use crate::kube::selector::{InvalidSelector, Selector};
use crate::kube::wildcard::starts_with_wildcard;
use crate::plan::classic::{Filter, Operator, Part, Template, Text};
use crate::value::{Path, Str, Value};

/// The one label that every Namespace has.
const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// A part of a request that reads as some texts. A label or an annotation reads as `key=value`.
#[derive(Clone, Debug)]
pub(crate) enum Fact {
    Kind,
    Name,
    Namespace,
    Annotations,
    Labels,
    /// Those that even a Namespace that is only named has.
    AssumedNamespaceLabels,
    NamespaceLabels,
    /// The key of a condition.
    Variable(Arc<Template>),
    /// A term of a match condition, by its index.
    Term(Arc<Program>, usize),
}

/// The exception does not apply unless a text of `fact` fits one of `patterns`.
#[derive(Clone)]
pub(super) struct Demand {
    /// What tells one variable or term from another. It is empty for any other fact.
    pub(super) expression: Str,
    pub(super) fact: Fact,
    pub(super) patterns: Vec<Str>,
}

/// The ways in which `exception` may apply. Each has its demands in the order that the engine tests them, so that ruling
/// the exception out loses no notice.
pub(super) fn ways(exception: &Exception) -> Vec<Vec<Demand>> {
    if let Some(terms) = &exception.cel {
        return vec![of_terms(terms)];
    }
    let way = |filters: &[Filter]| {
        // A `namespaceSelector` gives a notice if it is reached.
        let is_last =
            |filter: &Filter| filter.limits.as_ref().is_some_and(|limits| limits.namespace_selector.is_some());
        let last = filters.iter().position(is_last);
        let mut demands: Vec<_> =
            filters.iter().take(last.map_or(usize::MAX, |at| at + 1)).flat_map(of_filter).collect();
        if last.is_none() && !exception.excludes.filters.iter().any(is_last) {
            demands.extend(of_conditions(exception));
        }
        demands
    };
    exception.matches.alternatives().map(way).collect()
}

fn of_filter(filter: &Filter) -> Vec<Demand> {
    let mut demands = Vec::new();
    let mut add = |fact: Fact, patterns: Vec<Str>| {
        demands.extend((!patterns.is_empty()).then(|| Demand { expression: Str::default(), fact, patterns }));
    };
    add(Fact::Kind, filter.kinds.iter().map(|selector| selector.kind.clone()).collect());
    let Some(limits) = &filter.limits else { return demands };
    // The index has gone by the start of these already.
    for (fact, patterns) in [(Fact::Name, limits.deciding_names()), (Fact::Namespace, &limits.namespaces)] {
        if patterns.iter().all(|pattern| starts_with_wildcard(pattern)) {
            add(fact, patterns.to_vec());
        }
    }
    for (key, value) in limits.annotations.entries() {
        add(Fact::Annotations, vec![format!("{key}={}", value.text()).into()]);
    }
    wanted_labels(limits.selector.as_ref()).for_each(|(_, patterns)| add(Fact::Labels, patterns));
    for (key, patterns) in wanted_labels(limits.namespace_selector.as_ref()) {
        add(if key == NAME_LABEL { Fact::AssumedNamespaceLabels } else { Fact::NamespaceLabels }, patterns);
    }
    demands
}

fn wanted_labels(selector: Option<&Result<Selector, InvalidSelector>>) -> impl Iterator<Item = (&str, Vec<Str>)> {
    let requirements = selector.into_iter().flatten().flat_map(Selector::as_patterns);
    let wanted = requirements.filter(|(.., is_wanted)| *is_wanted);
    wanted.map(|(key, values, _)| (key, values.iter().map(|value| format!("{key}={value}").into()).collect()))
}

/// Only the first condition counts, since an error in it gives a notice whatever the later ones say.
fn of_conditions(exception: &Exception) -> Option<Demand> {
    let [all, any] = &exception.conditions;
    let only = || any.any.as_ref().filter(|any| any.len() == 1)?.first();
    let condition = all.all.first().or_else(only)?;
    let Template::Text(Text { parts, .. }) = &condition.key else { return None };
    let [Part::Variable(variable)] = parts.as_slice() else { return None };
    // `Equals` reads these as amounts, which have many spellings.
    let is_plain = |text: &str| duration::parse(text).is_none() && Quantity::parse(text).is_none();
    let patterns = match (condition.operator?, condition.value.constant()?) {
        (Operator::Equals, Value::String(text)) if is_plain(text) => vec![text.clone()],
        (Operator::In | Operator::AnyIn | Operator::AllIn, Value::List(items)) => {
            items.iter().map(|item| item.as_str().map(Str::new)).collect::<Option<_>>()?
        }
        _ => return None,
    };
    // Any other variable may be a lookup, which must not be made for an exception that does not match.
    let query = &variable.query;
    let is_of_request = |path: &Path| path.steps().first() == Some(&"request".into());
    let is_whole = !variable.is_shallow && !query.text.contains("{{") && query.expression.is_ok();
    (is_whole && query.root_paths().iter().all(is_of_request)).then(|| {
        let expression: Str = format!("{{{{ {} }}}}", query.text).into();
        Demand { fact: Fact::Variable(Template::compile(&expression.clone().into()).into()), expression, patterns }
    })
}

fn of_terms(terms: &CelTerms) -> Vec<Demand> {
    let (mut demands, mut telling) = (Vec::new(), 0);
    for program in terms.conditions.iter().flat_map(|condition| &condition.expression.program) {
        for (index, term) in program.terms().enumerate() {
            let expression = format!("{}{}", if term.compares { "=" } else { "?" }, term.text).into();
            demands.push(Demand { expression, fact: Fact::Term(program.clone(), index), patterns: term.patterns });
            telling = if term.compares { demands.len() } else { telling };
        }
    }
    // A term that compares nothing is worth reading only as the guard of one that does.
    demands.truncate(telling);
    demands
}
