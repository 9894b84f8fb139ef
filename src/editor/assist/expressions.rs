//! Names inside JMESPath and CEL.

use super::{Offers, Part, fields, is_name_letter, last_key, variables};
use crate::cel::{self, Dialect, Environment, Global, Setting, Wanted};
use crate::editor::Sort;
use crate::editor::cursor::{Cursor, Role};
use crate::jmespath::{self, Expression};
use crate::lint::{CelScope, Position};
use crate::plan::cel::ADMISSION_GLOBALS;
use crate::schema::typed::Typed;

/// Stands for the name that is not written yet.
const WANTED: &str = "_wanted_";

/// `None` if the cursor is in no expression.
pub(super) fn offers(cursor: &Cursor, position: &Position<'_>) -> Option<Offers> {
    let mut offers = Offers::new(cursor.word(is_name_letter), Part::Expression);
    let before = cursor.text.get(..offers.word.start)?;
    let is_value = !matches!(cursor.role, Role::Key { .. }) && position.subject.is_none();
    let key = if is_value { last_key(cursor.path.steps()) } else { "" };
    let is_under = |key: &str| cursor.path.steps().contains(&key.into());
    let variable = position.names.as_ref().and_then(|_| open_variable(before));
    if variable.is_some() || matches!(key, "jmesPath" | "list") {
        let reads_variables = variable.is_some() || (position.reads_variables && !is_under("imageExtractors"));
        let names = position.names.clone().filter(|_| reads_variables);
        let has_target = is_under("mutate") || cursor.document.field("kind").text().ends_with("CleanupPolicy");
        add_jmespath(&mut offers, variable.unwrap_or(before), &names.map_or_else(Typed::unknown, root), has_target);
    } else if let Some(scope) = position.cel.as_ref().filter(|_| is_value) {
        let source = if key == "value" { before.rsplit_once("((")?.1 } else { before };
        let globals = if is_under("matchImageReferences") { &[Global::Ref] } else { scope.globals };
        add_cel(&mut offers, source, scope, globals);
    } else if key == "expression" && is_under("matchConditions") {
        let (globals, schemas) = (ADMISSION_GLOBALS, Typed::unknown());
        let scope =
            CelScope { dialect: Dialect::ValidatingAdmission, globals, schemas, names: vec![], variables: vec![] };
        add_cel(&mut offers, before, &scope, globals);
    } else {
        return None;
    }
    Some(offers)
}

/// The text since the innermost `{{` that is still open.
fn open_variable(before: &str) -> Option<&str> {
    let (mut open, mut at) = (Vec::new(), 0);
    while let Some(rest @ [_, ..]) = before.as_bytes().get(at..) {
        at += if matches!(rest, [b'{', b'{', ..] | [b'}', b'}', ..] | [b'\\', b'{', ..]) { 2 } else { 1 };
        match rest {
            [b'{', b'{', ..] => open.push(at),
            [b'}', b'}', ..] => _ = open.pop(),
            _ => {}
        }
    }
    Some(before.get(open.pop()?..)?.trim_start_matches('-'))
}

fn root(names: Typed) -> Typed {
    let request = variables::with_builtin(names.field("request"), "request");
    let in_loop = names.members().any(|(name, _)| name == "element");
    let names = variables::with_builtin(names, "").with_member("request", request);
    if in_loop { names.with_member("elementIndex", Typed::unknown()) } else { names }
}

/// A whole query that starts with `before` and reads `WANTED` next. `None` inside a literal.
fn closed(before: &str) -> Option<String> {
    let mut query = before.to_owned();
    for span in crate::policy::variables::outermost(before).into_iter().rev() {
        query.replace_range(span, "x");
    }
    let (mut closers, mut is_escaped) = (Vec::new(), false);
    for letter in query.chars() {
        let quote = closers.last().copied().filter(|last| "'`\"".contains(*last));
        match (quote, letter) {
            (Some(quote), _) if quote == letter && !is_escaped => _ = closers.pop(),
            (None, '\'' | '`' | '"') => closers.push(letter),
            (None, '(') => closers.push(')'),
            (None, '[') => closers.push(']'),
            (None, '{') => closers.push('}'),
            (None, ')' | ']' | '}') => _ = closers.pop(),
            _ => {}
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    query += WANTED;
    query.extend(closers.iter().rev());
    (!matches!(closers.last(), Some('\'' | '`'))).then_some(query)
}

fn add_jmespath(offers: &mut Offers, before: &str, root: &Typed, has_target: bool) {
    let Some(query) = closed(before) else { return };
    let reads = Expression::parse(&query).map(|query| query.inspect(root).reads).unwrap_or_default();
    if let Some((owner, _)) = reads.iter().find(|(_, name)| name == WANTED) {
        for (name, member) in owner.members().filter(|(name, _)| has_target || name != "target") {
            let is_element = name.strip_prefix("element").is_some_and(|level| level.parse::<u8>().is_ok());
            let other =
                if is_element { "The current item of the `foreach` at that depth." } else { "A context entry." };
            let detail = member.schemas().next().map(|(schema, lists)| {
                format!("{}{}{}", "list<".repeat(lists), fields::type_name(schema), ">".repeat(lists))
            });
            offers.add(name, Sort::Variable, &detail.unwrap_or_default(), variables::describe(name).unwrap_or(other));
        }
        fields::add_fields(offers, owner);
    }
    // A function may follow a dot too, but there it would bury the fields.
    if !before.trim_end().ends_with(['.', '"']) || offers.list.is_empty() && !offers.word.is_empty() {
        for function in jmespath::function_names().filter_map(jmespath::find_function) {
            offers.add(function.name, Sort::Function, &function.signature(), function.note);
        }
    }
}

fn add_cel(offers: &mut Offers, before: &str, scope: &CelScope, globals: &[Global]) {
    let CelScope { dialect, schemas, variables, .. } = scope;
    let environment = Environment { globals, variables: &scope.names, is_strict: true };
    let setting =
        Setting { dialect: *dialect, wanted: Wanted::Any, is_cluster_wide: false, withheld: &[], schemas, variables };
    let Some(names) = cel::names_after(before, &environment, &setting) else { return };
    let sort = if names.owner.is_some() { Sort::Field } else { Sort::Variable };
    for (name, detail, note) in &names.values {
        offers.add(name, sort, detail, note.or_else(|| variables::describe(name)).unwrap_or_default());
    }
    names.owner.iter().for_each(|owner| fields::add_fields(offers, owner));
    for (name, signature, note) in names.functions {
        offers.add(name, Sort::Function, signature, note);
    }
}
