//! Splits, reads, locates and writes YAML and JSON as Kubernetes does.

mod count;
mod edit;
mod emit;
mod encoding;
mod fault;
mod inside;
mod items;
mod locate;
mod parse;
mod plain;
mod repair;
mod repeat;
mod scalar;
mod scan;
mod side_by_side;
mod split;
mod stricter;
#[cfg(test)]
mod tests;
mod tree;

pub(crate) use edit::{Change, change, comments, edit, edit_item};
pub(crate) use emit::{emit, pad};
pub(crate) use encoding::Mark;
pub(crate) use fault::EmbeddedFault;
pub(crate) use items::{list_items, parse_item};
pub(crate) use locate::{Outline, helm_source, locate, start};
pub(crate) use parse::{is_unrendered, parse, parse_noting_repeats, parse_str, parse_template, past_limit};
pub(crate) use scalar::resolve as resolve_plain;
pub(crate) use scan::line_length;
pub(crate) use side_by_side::{Stretch, side_by_side};
pub(crate) use split::Splitter;
#[cfg(fuzzing)]
pub(crate) use split::split_in_chunks;

/// The byte order mark. It may open any document, since `cat` leaves one in the middle of a stream.
const BOM: &str = "\u{feff}";

/// What the fast reader and the general one make of a document, if the fast one takes it.
#[cfg(fuzzing)]
pub(crate) fn by_both_readers(text: &str) -> Option<[Option<crate::value::Value>; 2]> {
    std::hint::black_box(count::values(text.as_bytes(), usize::MAX));
    let fast = plain::read(text)?;
    Some([Some(fast), tree::read(text, tree::Context::Input).ok().map(Option::unwrap_or_default)])
}

fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}
