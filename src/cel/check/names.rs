//! Tells which names can be written next, in text that is still being written.

use super::types::{STRING, Ty};
use super::{Checker, Inferred, Setting, dialect};
use crate::cel::signature::{Overload, Type};
use crate::cel::{Environment, Program, functions, syntax};
use crate::schema::typed::Typed;

/// Stands for the name that is not written yet.
pub(super) const WANTED: &str = "_wanted_";

/// Each macro's signature and description.
const MACROS: [(&str, &str); 18] = [
    ("has(a.field) -> bool", "Whether the field is set."),
    ("cel.bind(name, value, expression) -> T", "Gives a value a name within the expression."),
    ("<list|map>.all(x, condition) -> bool", "Whether the condition holds for every item."),
    ("<list|map>.exists(x, condition) -> bool", "Whether the condition holds for some item."),
    ("<list|map>.exists_one(x, condition) -> bool", "Whether the condition holds for exactly one item."),
    ("<list|map>.existsOne(key, value, condition) -> bool", "Whether the condition holds for exactly one entry."),
    ("<list|map>.filter(x, condition) -> list", "The items for which the condition holds."),
    ("<list|map>.map(x, condition?, result) -> list", "The result for each item."),
    ("<list>.sortBy(x, key) -> list", "The items in the order of their keys."),
    ("<list|map>.transformList(key, value, condition?, result) -> list", "The result for each entry."),
    ("<list|map>.transformMap(key, value, condition?, result) -> map", "Each key, with its result as the value."),
    ("<list|map>.transformMapEntry(key, value, condition?, entry) -> map", "Joins the maps that the entries give."),
    ("<optional>.optMap(x, result) -> optional", "The result for the value, if there is one."),
    ("<optional>.optFlatMap(x, optional) -> optional", "The optional that the value gives, if there is one."),
    ("<optional>.or(optional) -> optional", "The first of the two that has a value."),
    ("<optional>.orValue(T) -> T", "The value, or else the default."),
    ("<list|map>.all(key, value, condition) -> bool", ""),
    ("<list|map>.exists(key, value, condition) -> bool", ""),
];

#[derive(Default)]
pub(crate) struct Names {
    /// What the name is a field of, if it follows a dot.
    pub(crate) owner: Option<Typed>,
    /// Globals, variables, locals and the fields of declared structs, each with its type. What the policy
    /// itself declares also has a description.
    pub(crate) values: Vec<(String, String, Option<&'static str>)>,
    /// Each name, with a signature and a description. A name may come again.
    pub(crate) functions: Vec<(&'static str, &'static str, &'static str)>,
}

/// What may follow `before`. `None` inside a string or a comment.
pub(crate) fn names_after(before: &str, environment: &Environment<'_>, setting: &Setting<'_>) -> Option<Names> {
    let lead = before.trim_end();
    let receiver = lead.strip_suffix('.').or_else(|| lead.strip_suffix(".?"));
    let text = format!("{before}{}{WANTED}", if receiver.is_some() { "" } else { " object." });
    let locals = syntax::locals_at_end(&text, WANTED)?;
    let built = receiver.map(syntax::name_at_end).or_else(|| syntax::struct_at_end(before));
    if let Some(fields) = built.and_then(|name| fields_to_set(name, setting)) {
        return Some(fields);
    }
    let read = |text: &str| Program::read(&text.into(), environment).ok().map(|(program, _)| program);
    let program = syntax::completions(&text).next().and_then(|(whole, _)| read(&whole)).or_else(|| read("0"))?;
    let mut checker = Checker::new(&program, setting);
    checker.node(&program.root);
    let (owner, bound) = checker.wanted.take().unwrap_or_else(|| (Inferred::unsure(), Vec::new()));
    let mut names = Names::default();
    let mut add = |name: &str, value: Option<&Inferred>, note| {
        names.values.push((name.to_owned(), value.map(|value| checker.describe(value).name).unwrap_or_default(), note));
    };
    let Some(receiver) = receiver else {
        locals
            .iter()
            .enumerate()
            .rev()
            .for_each(|(rank, name)| add(name, bound.get(rank), Some("A name that a macro binds.")));
        for global in environment.globals {
            add(
                global.name(),
                Some(&Inferred { ty: dialect::type_of(*global), known: setting.schemas.field(global.name()) }),
                None,
            );
        }
        if !environment.variables.is_empty() {
            add("variables", None, None);
        }
        if setting.dialect.has_patch_types() {
            add("Object", None, Some("Builds a partial object to merge, as in `Object{spec: Object.spec{}}`."));
            add("JSONPatch", None, Some("Builds one operation of a JSON Patch."));
        }
        names.add_calls(setting, "", None);
        return Some(names);
    };
    let qualifier = &format!("{}.", syntax::name_at_end(receiver));
    if qualifier == "variables." {
        environment
            .variables
            .iter()
            .zip(setting.variables)
            .for_each(|(name, value)| add(name, Some(value), Some("A variable of this policy.")));
        return Some(names);
    }
    let ty = checker.inference.settled(&owner.ty);
    for (name, declared) in setting.dialect.fields(ty.content().unwrap_or(&ty).split().0).into_iter().flatten() {
        add(name, Some(&Inferred { ty: dialect::declared(declared), known: owner.known.field(name) }), None);
    }
    names.add_calls(setting, qualifier, None);
    if names.functions.is_empty() || locals.contains(&qualifier.trim_end_matches('.')) {
        // The checker takes `a[?b]` for `dyn` if `a` is.
        if ty == Ty::Dyn && receiver.contains("[?") {
            names.add_calls(setting, "", Some("optional"));
        }
        let ty = ty.refined(&owner.known, &|_| STRING.map_to(Ty::Dyn));
        let is_struct = ty == Ty::Dyn && owner.known.structs().next().is_some();
        names.add_calls(setting, "", Some(if is_struct { "map" } else { ty.split().0 }));
    }
    Some(Names { owner: Some(owner.known), ..names })
}

/// The fields of `JSONPatch`, or of `Object` or a type below it.
fn fields_to_set(name: &str, setting: &Setting<'_>) -> Option<Names> {
    let mut steps = name.split('.');
    if name == "JSONPatch" {
        let fields = setting.dialect.fields(name)?.map(|(field, ty)| (field.into(), ty.into(), None));
        return Some(Names { owner: Some(Typed::unknown()), values: fields.collect(), ..Names::default() });
    }
    steps.next().filter(|first| *first == "Object")?;
    let owner = steps.fold(setting.schemas.field("object"), |owner, step| {
        Some(owner.field(step)).filter(|field| !field.is_list()).unwrap_or_else(|| owner.field(step).item())
    });
    Some(Names { owner: Some(owner), ..Names::default() })
}

impl Names {
    /// Adds the functions whose names start with `qualifier`, or else the methods of a type, which is empty if unknown.
    fn add_calls(&mut self, setting: &Setting<'_>, qualifier: &str, receiver: Option<&str>) {
        let fits = |overload: &Overload| match (receiver, overload.parameters.first()) {
            (None, _) => !overload.is_method,
            (Some(own), Some(Type::Named(name, _))) => {
                overload.is_method && (own.is_empty() || [own, "dyn"].contains(name))
            }
            _ => overload.is_method,
        };
        let mut add = |name: &'static str, signature, note| {
            self.functions.extend(name.strip_prefix(qualifier).map(|name| (name, signature, note)));
        };
        for (signature, note) in MACROS {
            let name = crate::cel::signature::name(signature);
            let takes = signature.strip_prefix('<').and_then(|rest| rest.split('>').next());
            let is_lacked = setting.dialect.is_native() && matches!(name, "cel.bind" | "sortBy");
            if !is_lacked && receiver.zip(takes).map_or(receiver == takes, |(own, takes)| takes.contains(own)) {
                add(name, signature, note);
            }
        }
        for function in functions() {
            if function.overloads().iter().any(|overload| fits(overload) && setting.dialect.has(function, overload)) {
                for name in function.names() {
                    function.signatures.iter().for_each(|signature| add(name, signature, function.note));
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn describes_the_macros_that_there_are() {
        let described = MACROS.map(|(signature, _)| crate::cel::signature::name(signature));
        assert!(crate::cel::compile::macros().all(|name| described.contains(&name)));
        assert!(described.iter().all(|name| crate::cel::compile::macros().any(|known| known == *name)));
    }
}
