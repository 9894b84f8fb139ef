//! Replays `replacements`. A copied value keeps the mark of its source, which is the line to edit.

use super::super::node::Node;
use super::Object;
use crate::go::regex;
use crate::value::{Step, Value};

const DEFAULT_PATH: &str = "metadata.name";

/// `None` if a target cannot be followed.
pub(super) fn apply(replacement: &Node, objects: &mut [Object]) -> Option<()> {
    // The source may be in a remote base, and then its targets are only marked as unknown.
    let value = source(replacement, objects).unwrap_or_default();
    for target in replacement.field("targets").items() {
        let options = target.field("options");
        let mut paths: Vec<_> = target.field("fieldPaths").items().iter().map(|path| steps(path.text())).collect();
        if paths.is_empty() {
            paths.push(steps(DEFAULT_PATH));
        }
        for object in objects.iter_mut().filter(|object| is_selected(object, &target)) {
            for path in &paths {
                let creation = options.field("create").is_true().then_some(&target);
                descend(&mut object.node, path, creation, &mut |field| *field = written(field, &value, &options))?;
            }
            object.note_id();
        }
    }
    Some(())
}

fn source(replacement: &Node, objects: &[Object]) -> Option<Node> {
    let selector = replacement.field("source");
    if selector.is_null() {
        return Some(replacement.field("sourceValue"));
    }
    let name = selector.field("name");
    let is_source = |id: &super::Id| (name.is_null() || id.name == name.text()) && id.is_selected_by(&selector);
    let mut node = objects.iter().find(|object| object.ids.iter().any(is_source))?.node.clone();
    let (path, options, mut found) = (selector.field("fieldPath"), selector.field("options"), None);
    let path = steps(if path.text().is_empty() { DEFAULT_PATH } else { path.text() });
    descend(&mut node, &path, None, &mut |field| _ = found.get_or_insert_with(|| field.clone()))?;
    let found = found?;
    match options.field("delimiter").text() {
        "" => Some(found),
        delimiter => {
            let part = found.text().split(delimiter).nth(index(&options).try_into().ok()?)?;
            Some(Node::new(part, found.mark.clone()))
        }
    }
}

fn index(options: &Node) -> i64 {
    options.field("index").value().as_i64().unwrap_or_default()
}

fn is_selected(object: &Object, target: &Node) -> bool {
    let has_any = |selector: &Node, keys: &[&str]| keys.iter().any(|key| !selector.field(key).text().is_empty());
    let is_named = |selector: &Node| object.ids.iter().any(|id| id.is_selected_by(selector));
    let rejects = |selector: &Node| {
        (has_any(selector, &["group", "version", "kind", "name", "namespace"]) && is_named(selector))
            || (has_any(selector, &["labelSelector", "annotationSelector"]) && object.has_pairs(selector))
    };
    let select = target.field("select");
    is_named(&select) && object.has_pairs(&select) && !target.field("reject").items().iter().any(rejects)
}

/// A value that is pieced together from two places has no one line.
fn written(old: &Node, value: &Node, options: &Node) -> Node {
    let delimiter = options.field("delimiter");
    if delimiter.text().is_empty() {
        return value.clone();
    }
    let (new, mut parts) = (value.value().to_text(), old.text().split(delimiter.text()).collect::<Vec<_>>());
    match usize::try_from(index(options)).map(|index| parts.get_mut(index)) {
        Ok(Some(part)) => *part = &new,
        Ok(None) => parts.push(&new),
        Err(_) => parts.insert(0, &new),
    }
    Node::new(parts.join(delimiter.text()).as_str(), None)
}

/// Splits at the dots that are neither escaped nor in brackets.
fn steps(path: &str) -> Vec<String> {
    let (mut steps, mut step) = (Vec::new(), String::new());
    for letter in path.trim_start_matches('.').chars().chain(['.']) {
        match letter {
            '.' if step.ends_with('\\') => step.replace_range(step.len() - 1.., "."),
            '.' if !step.starts_with('[') || step.ends_with(']') => steps.push(std::mem::take(&mut step)),
            _ => step.push(letter),
        }
    }
    steps
}

/// What has to be created on the way is marked with `creation`.
fn descend(node: &mut Node, path: &[String], creation: Option<&Node>, change: &mut dyn FnMut(&mut Node)) -> Option<()> {
    let Some((step, rest)) = path.split_first() else {
        change(node);
        return Some(());
    };
    let bracketed = step.strip_prefix('[').and_then(|step| step.strip_suffix(']'));
    let blank = creation.map(|target| Node::new(Value::Null, target.mark.clone()));
    if !(node.is_map() || node.is_list() || node.is_null()) {
        // The path goes on into the YAML or JSON that this string holds.
        node.mark = None;
        return Some(());
    }
    let chosen: Vec<Step> = if let Some((key, wanted)) = bracketed.and_then(|inner| inner.split_once('=')) {
        let pattern = regex::cached(wanted).ok()?;
        let text = |item: &Node| if key.is_empty() { item.value() } else { item.field(key).value() }.to_text();
        let items = node.items_mut();
        let mut chosen: Vec<_> = items
            .iter()
            .enumerate()
            .filter(|(_, item)| pattern.is_match(&text(item)))
            .map(|(at, _)| at.into())
            .collect();
        if let Some(mut item) = blank.filter(|_| chosen.is_empty()) {
            item.insert(key, Node::new(wanted, item.mark.clone()));
            chosen.push(items.len().into());
            items.push(item);
        }
        chosen
    } else if step == "*" {
        (0..node.items().len()).map(Step::Index).collect()
    } else if let Some(index) = step.parse::<usize>().ok().filter(|_| !node.is_map()) {
        let items = node.items_mut();
        items.extend(blank.filter(|_| index == items.len()));
        vec![index.into()]
    } else {
        let key = bracketed.unwrap_or(step);
        if let Some(blank) = blank.filter(|_| node.child(&key.into()).is_none()) {
            node.insert(key, blank);
        }
        vec![key.into()]
    };
    chosen.iter().try_for_each(|step| node.child_mut(step).map_or(Some(()), |it| descend(it, rest, creation, change)))
}
