//! The body of an ImageValidatingPolicy, compiled.

use super::{Compiler, Expression, Named, Validations};
use crate::cel::{Global, Wanted};
use crate::go::regex::{self, GoRegex};
use crate::policy::model::{self, AtSite, CelSpec, ImageValidating, Mark, Node, Sited};
use crate::value::{Map, Value};

pub(super) const IMAGE_GLOBALS: &[Global] = &[
    Global::Object,
    Global::OldObject,
    Global::Request,
    Global::NamespaceObject,
    Global::Images,
    Global::Attestors,
    Global::Attestations,
];

#[derive(Debug)]
pub(crate) struct ImageValidation {
    /// Without any, the policy covers every image.
    pub(crate) references: Vec<ImageReference>,
    pub(crate) extractors: Vec<Named>,
    /// By name, as written.
    pub(crate) attestors: Value,
    /// Each name, mapped to itself.
    pub(crate) attestations: Value,
    pub(crate) validations: Validations,
    pub(crate) adds_digest: bool,
    pub(crate) needs_digest: bool,
    pub(crate) is_required: bool,
}

#[derive(Debug)]
pub(crate) enum ImageReference {
    Glob(GoRegex),
    Expression(Expression),
}

impl ImageValidation {
    pub(super) fn compile(policy: &ImageValidating, spec: &CelSpec, compiler: &mut Compiler<'_>) -> Self {
        let mut of_references = Compiler::new(&[Global::Ref], compiler.faults);
        of_references.dialect = compiler.dialect;
        let references =
            policy.references.iter().filter_map(|entry| ImageReference::compile(entry, &mut of_references));
        let references = references.collect();
        // Only a signature check would evaluate these.
        policy
            .attestors
            .iter()
            .flat_map(Node::expressions)
            .for_each(|expression| _ = compiler.optional(&expression, Wanted::Any));
        let attestors = policy.attestors.iter().map(|attestor| (attestor.name.to_str(), attestor.written().clone()));
        let attestations = policy.attestations.iter().map(|one| (one.name.to_str(), one.name.written().clone()));
        Self {
            references,
            extractors: policy
                .extractors
                .iter()
                .map(|one| compiler.named(&one.name, &one.expression, Wanted::Images))
                .collect(),
            attestors: attestors.collect::<Map>().into(),
            attestations: attestations.collect::<Map>().into(),
            validations: Validations::of(spec, compiler),
            adds_digest: !policy.settings.mutate_digest.is_false(),
            needs_digest: !policy.settings.verify_digest.is_false(),
            is_required: !policy.settings.required.is_false(),
        }
    }
}

impl ImageReference {
    fn compile(entry: &Node<model::ImageReference>, compiler: &mut Compiler<'_>) -> Option<Self> {
        let (glob, expression) = (&entry.glob, &entry.expression);
        let compiled = match &**glob {
            "" => compiler.optional(expression, Wanted::Bool).map(Self::Expression),
            glob => regex::compile(&glob_as_regex(glob)).ok().map(Self::Glob),
        };
        if compiled.is_none() {
            let message = match &**glob {
                "" => "the entry needs a `glob` or an `expression`".to_owned(),
                _ => format!("`{glob}` is not a valid glob"),
            };
            let fault = compiler.faults.refuse(
                Mark::Key(entry),
                "invalid-value",
                message,
                "write a glob such as `ghcr.io/team/*`",
            );
            fault.rests_on([glob as &dyn AtSite, expression]);
        }
        compiled
    }
}

/// A glob has `*`, `?`, `[a-z]`, `[!a-z]`, `{one,other}` and `\`. Its `*` also spans `/`.
fn glob_as_regex(glob: &str) -> String {
    let (mut regex, mut letters, mut is_in_class, mut groups) =
        ("^".to_owned(), glob.chars().peekable(), false, 0_usize);
    while let Some(letter) = letters.next() {
        match (is_in_class, letter) {
            (true, ']' | '-') => {
                regex.push(letter);
                is_in_class = letter == '-';
            }
            (false, '[') => {
                regex.push_str(if letters.next_if_eq(&'!').is_some() { "[^" } else { "[" });
                is_in_class = true;
            }
            (false, '*') => regex.push_str(".*"),
            (false, '?') => regex.push('.'),
            (false, '{') => {
                regex.push_str("(?:");
                groups += 1;
            }
            (false, ',') if groups > 0 => regex.push('|'),
            (false, '}') if groups > 0 => {
                regex.push(')');
                groups -= 1;
            }
            _ => {
                let literal = if letter == '\\' { letters.next().unwrap_or(letter) } else { letter };
                regex.extend(literal.is_ascii_punctuation().then_some('\\').into_iter().chain([literal]));
            }
        }
    }
    regex + "$"
}
