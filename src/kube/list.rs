//! The items of `List` objects.

use crate::value::Value;

/// `list` with `object` as the item that `indexes` lead to, through nested `List` objects.
pub(crate) fn with_item(mut list: Value, indexes: &[usize], object: Value) -> Value {
    let Some((index, deeper)) = indexes.split_first() else { return object };
    let mut items = list.field("items").items().to_vec();
    if let Some(item) = items.get_mut(*index) {
        *item = with_item(item.clone(), deeper, object);
    }
    list.set(&["items"], items.into_iter().collect());
    list
}
