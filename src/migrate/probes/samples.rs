//! Values on both sides of what a rule's constants ask for, in the type of the field that takes them.

use crate::kube::names::{is_dns_subdomain, is_label_value};
use crate::kube::quantity::Quantity;
use crate::policy::model::LabelSelector;
use crate::schema::Shape;
use crate::value::{Map, Path, Step, Value};

/// Every name and text of a probe that the rule leaves open. As it is one word, a lookup by any of them finds its object.
pub(super) const WORD: &str = "probe";
pub(super) const IMAGE: &str = "example.com/probe:1";
const OTHER_IMAGES: [&str; 3] = [
    "probe",
    "probe:latest",
    "example.com/probe@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef",
];

/// A text that the wildcards of `pattern` match.
pub(super) fn fitting(pattern: &str) -> String {
    pattern.replace("?*", "*").replace('*', WORD).replace('?', "x")
}

/// Labels that `selector` selects.
pub(super) fn labels(selector: &LabelSelector) -> Value {
    let mut labels = Map::new();
    for wanted in selector.expressions.iter().filter(|it| matches!(it.field("operator").text(), "In" | "Exists")) {
        let value = wanted.field("values").items().first().map_or(WORD, Value::text);
        labels.insert(wanted.field("key").text(), value.into());
    }
    for label in selector.labels.iter() {
        labels.insert(fitting(crate::policy::model::Sited::key(label)), fitting(label).into());
    }
    labels.into()
}

/// The constant itself first, then its neighbours.
pub(super) fn around(constant: &Value) -> Vec<Value> {
    match constant {
        Value::Bool(flag) => vec![(*flag).into(), (!flag).into()],
        Value::Int(number) => [0, 1, -1].into_iter().map(|step| Value::Int(number.saturating_add(step))).collect(),
        Value::Float(_) => vec![constant.clone()],
        Value::List(items) => {
            let all: Vec<_> = items.iter().map(around).collect();
            let firsts = all.iter().filter_map(|values| values.first());
            firsts.chain(all.iter().flat_map(|values| values.iter().skip(1))).cloned().collect()
        }
        Value::String(text) if text.contains("{{") => Vec::new(),
        Value::String(text) => text.split(['|', '&']).take(12).flat_map(around_text).collect(),
        Value::Null | Value::Map(_) => Vec::new(),
    }
}

fn around_text(part: &str) -> Vec<Value> {
    let bare = part.trim_matches([' ', '!', '<', '>', '=', '^', '$']);
    let mut texts = Vec::new();
    for bound in bare.split('-').map(|bound| bound.trim_end_matches('!')) {
        let (digits, unit) = bound.split_at(bound.find(|letter: char| !letter.is_ascii_digit()).unwrap_or(bound.len()));
        match digits.parse::<u32>() {
            Ok(number) if unit.len() <= 2 => {
                texts.extend(
                    [number, number.saturating_add(1), number.saturating_sub(1)].map(|it| format!("{it}{unit}")),
                );
            }
            _ => {
                let own = fitting(bare);
                texts =
                    vec![own.clone(), bare.replace('*', "").replace('?', "x"), format!("{own}x"), format!("x{own}")];
                break;
            }
        }
    }
    texts.into_iter().map(Value::from).collect()
}

/// The values to try at `path`, all of them ones that an API server may take there.
pub(super) fn typed(path: &Path, shape: Shape, hints: &[Value]) -> Vec<Value> {
    let key = |back: usize| match path.steps().iter().rev().nth(back) {
        Some(Step::Key(key)) => key.as_str(),
        _ => "",
    };
    let own = || hints.iter().map(Value::to_text);
    let numbers = || own().filter_map(|text| text.parse().ok()).chain([1, 0]).filter(|it| *it >= 0).map(Value::Int);
    let shape = match (shape, hints.first()) {
        (Shape::Any, Some(Value::Bool(_))) => Shape::Boolean,
        (Shape::Any, Some(Value::Int(_) | Value::Float(_))) => Shape::Integer,
        _ => shape,
    };
    let all: Vec<Value> = match shape {
        Shape::Boolean => own().filter_map(|text| text.parse().ok()).chain([true, false]).map(Value::Bool).collect(),
        Shape::Integer | Shape::Number => numbers().collect(),
        Shape::IntOrString => numbers().chain(own().filter(|text| text.ends_with('%')).map(Value::from)).collect(),
        Shape::Quantity => {
            let texts = own().chain(["1", "100m", "2Gi"].map(String::from));
            texts.filter(|text| !text.starts_with('-') && Quantity::parse(text).is_some()).map(Value::from).collect()
        }
        Shape::Struct | Shape::Map => vec![Map::new().into()],
        Shape::List => vec![Vec::new().into()],
        _ if key(0) == "image" => {
            let forms = own().flat_map(|text| [text.clone(), format!("{text}/probe:1"), format!("probe:{text}")]);
            let is_image = |text: &String| crate::kube::image::Image::parse(text).is_ok();
            forms
                .filter(is_image)
                .map(Value::from)
                .chain([IMAGE].into_iter().chain(OTHER_IMAGES).map(Value::from))
                .collect()
        }
        _ => {
            let is_valid = |text: &String| match (key(1), key(0)) {
                ("metadata", "name" | "namespace") => is_dns_subdomain(text),
                ("labels" | "matchLabels" | "nodeSelector", _) => is_label_value(text),
                (_, "name") => !text.is_empty(),
                _ => true,
            };
            let texts = own().filter(|text| !text.is_empty()).chain([WORD, "other", ""].map(String::from));
            texts.filter(is_valid).map(Value::from).collect()
        }
    };
    let mut distinct = Vec::new();
    for value in all {
        if !distinct.contains(&value) {
            distinct.push(value);
        }
    }
    distinct
}
