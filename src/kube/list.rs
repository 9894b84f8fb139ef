//! The items of `List` objects.

use crate::value::Value;

/// `list` with `object` as the item that `indexes` lead to, through nested `List` objects.
pub(crate) fn with_item(mut list: Value, indexes: &[usize], object: Value) -> Value {
    let Some((index, deeper)) = indexes.split_first() else { return object };
    if let Some(Value::List(items)) = list.as_map_mut().and_then(|list| list.get_mut("items"))
        && let Some(item) = items.make_mut().get_mut(*index)
    {
        *item = with_item(std::mem::take(item), deeper, object);
    }
    list
}
