//! The body of an ImageValidatingPolicy, compiled.

use super::{Compiler, Expression, Named, Validations};
use crate::cel::Global;
use crate::go::regex::{self, GoRegex};
use crate::policy::PolicyInfo;
use crate::value::{Map, Path, Value};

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
    pub(super) fn compile(spec: &Value, policy: &PolicyInfo, at: &Path, compiler: &mut Compiler<'_>) -> Self {
        let mut of_references = Compiler::new(&policy.origin, &[Global::Ref]);
        let references = of_references.each(spec, "matchImageReferences", at, ImageReference::compile);
        compiler.problems.append(&mut of_references.problems);
        check_expressions(spec.field("attestors"), &at.child("attestors"), compiler);
        let by_name = |key: &str, value: fn(&Value) -> &Value| {
            let entry = |item: &Value| (item.field("name").text().into(), value(item).clone());
            Value::from(spec.field(key).items().iter().map(entry).collect::<Map>())
        };
        let is_on = |key: &str| spec.field("validationConfigurations").field(key).as_bool() != Some(false);
        Self {
            references: references.into_iter().flatten().collect(),
            extractors: compiler.named(spec, "images", at),
            attestors: by_name("attestors", |attestor| attestor),
            attestations: by_name("attestations", |attestation| attestation.field("name")),
            validations: Validations::compile(spec, "validations", at, compiler),
            adds_digest: is_on("mutateDigest"),
            needs_digest: is_on("verifyDigest"),
            is_required: is_on("required"),
        }
    }
}

impl ImageReference {
    fn compile(compiler: &mut Compiler<'_>, entry: &Value, at: &Path) -> Option<Self> {
        let compiled = match entry.field("glob").text() {
            "" => compiler
                .optional(entry, "expression", at)
                .map(Self::Expression)
                .ok_or_else(|| "the entry needs a `glob` or an `expression`".to_owned()),
            glob => regex::compile(&glob_as_regex(glob))
                .map(Self::Glob)
                .map_err(|_| format!("`{glob}` is not a valid glob")),
        };
        compiled.map_err(|cause| compiler.refuse("invalid-value", cause, at)).ok()
    }
}

/// The keys and certificates of an attestor may be expressions. Only a signature check would evaluate them.
fn check_expressions(node: &Value, at: &Path, compiler: &mut Compiler<'_>) {
    for (index, item) in node.items().iter().enumerate() {
        check_expressions(item, &at.child(index), compiler);
    }
    for (key, child) in node.entries().iter().filter(|(key, _)| key != "annotations") {
        match key.as_str() {
            "expression" | "subjectExpression" => _ = compiler.optional(node, key, at),
            _ => check_expressions(child, &at.child(key), compiler),
        }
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
