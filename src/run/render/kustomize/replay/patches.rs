//! Replays strategic-merge patches and JSON patches.

use super::super::node::Node;
use super::{Id, Object};
use crate::schema::Schema;
use crate::value::{Step, Value};

const DIRECTIVE: &str = "$patch";

/// `entry` holds the patch's `target` and `options`, if it has any.
pub(super) fn apply(documents: &[Node], entry: &Node, objects: &mut Vec<Object>) {
    let target = entry.field("target");
    for patch in documents.iter().cloned().flat_map(Node::unlisted) {
        let named = Id::of(&patch);
        objects.retain_mut(|object| {
            let is_meant = match target.is_map() {
                true => object.is_target_of(&target),
                false => object.ids.iter().any(|id| id.is_same(&named)),
            };
            if !is_meant {
                return true;
            } else if patch.is_list() {
                if patch.items().iter().try_for_each(|operation| operate(&mut object.node, operation)).is_none() {
                    object.forget();
                }
            } else {
                let id = object.id();
                let overlay = without_identity(patch.clone(), &entry.field("options"));
                let schema = Schema::builtin(&id.api_version, &id.kind);
                let Some(node) = merged(std::mem::take(&mut object.node), &overlay, schema) else { return false };
                object.node = node;
            }
            object.note_id();
            true
        });
    }
}

/// What names the patched object does not change it.
fn without_identity(mut patch: Node, options: &Node) -> Node {
    patch.remove("apiVersion");
    if !options.field("allowKindChange").is_true() {
        patch.remove("kind");
    }
    if let Some(metadata) = patch.child_mut(&"metadata".into()) {
        metadata.remove("namespace");
        if !options.field("allowNameChange").is_true() {
            metadata.remove("name");
        }
    }
    patch
}

/// `None` if the patch deletes it.
fn merged(own: Node, patch: &Node, schema: Option<Schema<'_>>) -> Option<Node> {
    if patch.is_list() {
        return merged_list(own, patch, schema);
    } else if !patch.is_map() {
        return Some(patch.clone()).filter(|patch| !patch.is_null());
    }
    let mut map = match patch.field(DIRECTIVE).text() {
        "delete" => return None,
        directive if directive != "replace" && own.is_map() => own,
        _ => Node::new(crate::value::Map::new(), patch.mark.clone()),
    };
    for (key, change) in patch.entries().into_iter().filter(|(key, _)| key != DIRECTIVE) {
        let old = map.remove(&key);
        let was_there = old.is_some();
        match merged(old.unwrap_or_default(), &change, schema.and_then(|schema| schema.field(&key))) {
            Some(new) => map.insert(&key, new),
            None if was_there => map.removed.push((key, change.mark)),
            None => {}
        }
    }
    Some(map)
}

/// Kustomize puts the patch's items first, and those that it leaves alone after them.
fn merged_list(own: Node, patch: &Node, schema: Option<Schema<'_>>) -> Option<Node> {
    let is_bare_directive = |item: &Node| item.entries().len() == 1 && item.key_like(DIRECTIVE).is_some();
    let (directives, changes): (Vec<_>, Vec<_>) = patch.items().into_iter().partition(is_bare_directive);
    let directive = directives.first().map(|item| item.field(DIRECTIVE)).unwrap_or_default();
    let schema = schema.filter(|schema| schema.merges());
    let mut list = match directive.text() {
        "delete" => return None,
        directive if directive != "replace" && schema.is_some() && own.is_list() => own,
        _ => Node::new(Value::List(Default::default()), patch.mark.clone()),
    };
    let Some(schema) = schema else {
        *list.items_mut() = changes;
        return Some(list);
    };
    let key = schema.patch_merge_key();
    let (mut rest, mut items) = (list.items(), Vec::new());
    for mut change in changes {
        let old = rest.iter().position(|item| is_same_item(item, &change, key)).map(|index| rest.remove(index));
        if let Some(key) = key.filter(|_| old.is_some() && change.field(DIRECTIVE).is_null()) {
            change.remove(key);
        }
        match merged(old.unwrap_or_default(), &change, schema.item()) {
            Some(item) => items.push(item),
            None => list.removed.push((Default::default(), change.mark)),
        }
    }
    *list.items_mut() = [items, rest].concat();
    Some(list)
}

fn is_same_item(own: &Node, change: &Node, key: Option<&str>) -> bool {
    let Some(key) = key else { return own.value() == change.value() };
    // These tell ports and spread constraints apart, where both items have them.
    let agrees = |second: &str| {
        let (left, right) = (own.field(second), change.field(second));
        left.is_null() || right.is_null() || left.text() == right.text()
    };
    own.field(key).value() == change.field(key).value() && ["protocol", "whenUnsatisfiable"].into_iter().all(agrees)
}

/// What an operation sets is marked with the operation, and the fields inside its value with their own lines.
fn operate(root: &mut Node, operation: &Node) -> Option<()> {
    let (path, from) = (operation.field("path"), operation.field("from"));
    let value = match operation.field("op").text() {
        "add" => operation.field("value"),
        "replace" => {
            // Kustomize lets it add a key that is missing.
            take(root, path.text(), operation);
            operation.field("value")
        }
        "copy" => reach(root, &tokens(from.text()))?.clone(),
        "move" => take(root, from.text(), operation)?,
        "remove" => return take(root, path.text(), operation).map(drop),
        _ => return Some(()),
    };
    let (value, tokens) = (value.marked(operation.mark.clone()), tokens(path.text()));
    let Some((last, above)) = tokens.split_last() else {
        *root = value;
        return Some(());
    };
    let parent = reach(root, above)?;
    if parent.is_list() {
        if operation.field("op").text() == "replace" {
            parent.removed.pop();
        }
        let items = parent.items_mut();
        let index = if last == "-" { items.len() } else { index(last, items.len() + 1)? };
        items.insert(index, value);
    } else {
        parent.insert(last, value);
    }
    Some(())
}

fn take(root: &mut Node, pointer: &str, operation: &Node) -> Option<Node> {
    let tokens = tokens(pointer);
    let (last, above) = tokens.split_last()?;
    let parent = reach(root, above)?;
    let taken = if parent.is_list() {
        let items = parent.items_mut();
        items.remove(index(last, items.len())?)
    } else {
        parent.remove(last)?
    };
    parent.removed.push((last.into(), operation.mark.clone()));
    Some(taken)
}

fn tokens(pointer: &str) -> Vec<String> {
    pointer.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).collect()
}

fn reach<'a>(root: &'a mut Node, tokens: &[String]) -> Option<&'a mut Node> {
    tokens.iter().try_fold(root, |node, token| {
        let step =
            if node.is_list() { Step::Index(index(token, node.items_mut().len())?) } else { token.as_str().into() };
        node.child_mut(&step)
    })
}

/// A negative one counts from the end.
fn index(token: &str, length: usize) -> Option<usize> {
    let index: isize = token.parse().ok()?;
    if index < 0 {
        length.checked_add_signed(index)
    } else {
        Some(index.unsigned_abs()).filter(|index| *index < length)
    }
}
