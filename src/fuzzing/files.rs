//! The targets that take a whole policy, manifest or template.

use std::sync::Arc;

use super::{FIXED, POD, keep};
use crate::cluster::Snapshot;
use crate::editor::{self, fixes};
use crate::kube::Resource;
use crate::lint::{self, Silences};
use crate::migrate::{self, Bench};
use crate::plan::CompiledPolicy;
use crate::policy::model::Spec;
use crate::run::render;
use crate::schema::typed::Definitions;
use crate::source::{Document, Origin};
use crate::value::{Path, Step, Value};
use crate::{policy, yaml};

const ODD_VALUES: &str = r#"[null, "", "*", -1, 1e308, true, [], {}, [null], [[]], [{}], {"": ""}, "{{", "{{ @ }}",
  "$(../..)", "a\n\n b\n", " é: #", "{{ request.object }}", {"(a)": "?*"}, 9223372036854775807, "!>=1Gi | 1-2"]"#;

/// The path of each node, parents first.
fn paths(root: &Value) -> Vec<Path> {
    const MOST: usize = 300;
    let (mut found, mut next) = (vec![Path::root()], 0);
    while let Some(path) = found.get(next).filter(|_| found.len() < MOST).cloned() {
        let node = root.at(&path).unwrap_or(root);
        found.extend((0..node.items().len().min(MOST)).map(|index| path.child(index)));
        found.extend(node.entries().iter().map(|(key, _)| path.child(key)));
        next += 1;
    }
    found
}

/// `value` with the node at `steps` replaced, or else removed.
fn replaced(value: &Value, steps: &[Step], new: Option<&Value>) -> Option<Value> {
    match steps {
        [] => new.cloned(),
        [Step::Index(wanted), rest @ ..] => {
            let own = |(at, item): (usize, &Value)| {
                if at == *wanted { replaced(item, rest, new) } else { Some(item.clone()) }
            };
            Some(value.items().iter().enumerate().filter_map(own).collect())
        }
        [Step::Key(key), rest @ ..] => {
            let mut map = value.clone();
            match replaced(value.field(key), rest, new) {
                Some(child) => map.set(&[key], child),
                None => _ = map.as_map_mut()?.remove(key),
            }
            Some(map)
        }
    }
}

/// Each three bytes of `recipe` pick a node, and remove it or put another node or an odd value in it or in its place.
/// A change to the bytes of YAML nearly always breaks its syntax, and so would reach little else.
fn damaged(mut value: Value, recipe: &str) -> Value {
    let odd = Value::from_json(ODD_VALUES).unwrap_or_default();
    for &[place, action, other] in recipe.as_bytes().as_chunks::<3>().0.iter().take(4) {
        let all = paths(&value);
        let pick = |byte: u8| all.get(all.len() - 1 - usize::from(byte) % all.len()).cloned().unwrap_or(Path::root());
        let (mut path, source) = (pick(place), pick(other));
        let new = match action % 4 {
            0 => None,
            1 => odd.items().get(usize::from(other) % odd.items().len()),
            _ => value.at(&source),
        };
        if let (3, Some(key @ Step::Key(_))) = (action % 4, source.steps().last()) {
            path.push(key.clone());
        }
        value = replaced(&value, path.steps(), new).unwrap_or_default();
    }
    value
}

/// The cursor stands at the first `@@`, or else at the end.
pub(super) fn editing(marked: &str, recipe: &str) {
    let (text, offset) = (&marked.replacen("@@", "", 1), marked.find("@@").unwrap_or(marked.len()));
    let definitions = Definitions::default();
    let completions = editor::complete(text, offset, &definitions).into_iter().map(|offer| offer.replaced);
    let mut spans = Vec::from_iter(completions.chain(editor::hover(text, offset, &definitions).map(|it| it.span)));
    spans.extend(yaml::comments(text));
    if let Some(editor::Reference::Here(span)) = editor::reference(text, offset) {
        spans.push(span);
    }
    assert!(spans.into_iter().all(|span| text.get(span).is_some()), "a span is not in its text");
    keep(fixes::appended(text, std::slice::from_ref(&POD)));

    let document = Arc::new(Document::whole("a.yaml", text));
    let Ok(before) = yaml::parse(&document) else { return };
    let origin = Origin::of(document.clone());
    let outline = yaml::Outline::of(&origin);
    for path in paths(&before).iter().rev().step_by(7) {
        let (alone, among_all) = (yaml::locate(&origin, path), outline.locate(path));
        assert_eq!((alone.key, alone.value), (among_all.key, among_all.value), "{path} has two places");
    }
    let Ok(edited) = yaml::edit(&document, &damaged(before, recipe)) else { return };
    let mut spliced = text.clone();
    fixes::splices(text, &edited).into_iter().rev().for_each(|(span, new)| spliced.replace_range(span, &new));
    assert_eq!(spliced, edited);
}

/// The second text is what was printed, and after another `---` line the chart's values.
pub(super) fn helm(template: &str, rest: &str) {
    let (output, values) = rest.split_once("\n---\n").unwrap_or((rest, ""));
    render::trace(template, output, values, paths);
}

pub(super) fn policies(text: &str, recipe: &str) {
    let Ok(written) = yaml::parse_str(text) else { return };
    let (value, mut text) = (damaged(written, recipe), text.to_owned());
    if !recipe.is_empty() {
        text.clear();
        yaml::emit(&value, &mut text);
    }
    let document = Arc::new(Document::whole("a.yaml", text));
    let object = Resource { value, origin: Origin::of(document.clone()) };
    let Some(linted) = lint::object(&object) else { return };
    let mut silences = Silences::default();
    keep((silences.read(&document), yaml::change(&document, &linted.fix(&silences).0)));
    for finding in lint::conclude(vec![linted], &Definitions::default(), Vec::new()).iter().take(3) {
        keep((fixes::remedied(&object.origin, finding), fixes::silenced(&document, finding)));
    }
    if !policy::is_policy(&object.value) || policy::is_exception(&object.value) {
        return;
    }
    let Ok(old) = CompiledPolicy::compile(&object) else { return };
    if !matches!(old.info.model.spec, Spec::Classic(_) | Spec::Cleanup(_)) {
        return;
    }
    keep(fixes::converted(&old.info, &migrate::convert_apart(&old.info, &|_| false)));
    // The proof takes a hundred times as long as all the rest.
    if document.text.len().is_multiple_of(32) {
        let cluster = &Snapshot::new(Vec::new(), &|_| Vec::new(), "default".into());
        let bench =
            Bench { resources: &[], examples: &[], cluster, exceptions: &[], keeps_foreign: true, now: FIXED.now };
        keep(migrate::prove(&old, &bench));
    }
}
