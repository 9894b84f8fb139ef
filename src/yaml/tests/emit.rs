//! What is written has kubectl's style, and reads back unchanged.

use fastrand::Rng;

use crate::value::{Map, Value, object};
use crate::yaml::{emit, parse_str};

fn written(value: &Value) -> String {
    let mut text = String::new();
    emit(value, &mut text);
    text
}

#[test]
fn writes_the_block_style_of_kubectl() {
    let text = "z:\n  list:\n  - name: a\n    args:\n    - --flag\n  - - 1.5\n    - null\n  none: []\n  empty: {}\n\
                script: |\n  one\n\n    two\nkept: |+\n  a\n\nbare: |2-\n   a\n  b\n";
    assert_eq!(written(&parse_str(text).unwrap()), text);
}

#[test]
fn quotes_only_what_some_reader_would_misread() {
    let typed = "yes on n ~ null 0644 1_000 1:30 1e3 1e999 0x1F .inf 2001-01-01 2001-1-1T10:00:00Z << =";
    for text in typed.split(' ').chain(["", "2001-01-01 10:00:00 -5"]) {
        assert_eq!(written(&text.into()), format!("\"{text}\"\n"));
    }
    for text in ["*", "a: b", "a #b", "- a", "{{ x }}", " a", "a:", "---"] {
        assert_eq!(written(&text.into()), format!("'{text}'\n"));
    }
    for text in
        ["nginx:1.25", "100m", "1.2.3", "10.0.0.0/8", "-f", "a#b", "it's", "é", "12345678-0000-4000-8000-000000000001"]
    {
        assert_eq!(written(&text.into()), format!("{text}\n"));
    }
    assert_eq!(written(&object! { "on" => "a \n\u{85}" }), "\"on\": \"a \\n\\u0085\"\n");
    assert_eq!(written(&vec![1e21.into(), 1e-7.into(), 2.0.into()].into()), "- 1.0e+21\n- 1.0e-7\n- 2\n");
}

fn random_text(random: &mut Rng) -> String {
    const WORDS: [&str; 22] = [
        "yes",
        "null",
        "0x",
        "0o",
        "<<",
        "---",
        "...",
        "2001-01-01",
        ": ",
        " #",
        "\n",
        "\n",
        "\n",
        "\n\n",
        " ",
        "  ",
        "word",
        "word",
        "1",
        "0",
        ".inf",
        "😀",
    ];
    const LETTERS: &str = "aeny019_.:+-?=~#,[]{}&*!|>'\"%@`\\\t\r\0\x1b\x7f\u{85}\u{a0}\u{2028}\u{feff}\u{ffff}é";
    let mut text = String::new();
    for _ in 0..random.usize(..6) {
        match random.bool() {
            true => text.push_str(WORDS[random.usize(..WORDS.len())]),
            false => text.extend(LETTERS.chars().nth(random.usize(..LETTERS.chars().count()))),
        }
    }
    if random.u8(..40) == 0 { text.repeat(random.usize(20..400)) } else { text }
}

fn random_value(random: &mut Rng, depth: u8) -> Value {
    match random.u8(..if depth == 0 { 8 } else { 16 }) {
        0 => [Value::Null, true.into(), random.i64(..).into()][random.usize(..3)].clone(),
        1 => (random.f64() * 10_f64.powi(random.i32(-30..30))).into(),
        2..8 => random_text(random).into(),
        8..12 => (0..random.usize(..4)).map(|_| random_value(random, depth - 1)).collect(),
        _ => {
            let entries = (0..random.usize(..4)).map(|_| (random_text(random).into(), random_value(random, depth - 1)));
            Map::from_entries(entries).into()
        }
    }
}

#[test]
fn any_value_survives_our_reader_and_an_independent_one() {
    let mut random = Rng::with_seed(2);
    for _ in 0..4000 {
        let value = random_value(&mut random, 3);
        let text = written(&value);
        assert_eq!(parse_str(&text).as_ref(), Ok(&value), "{text:?}");
        assert_eq!(serde_yaml::from_str::<Value>(&text).ok(), Some(value), "{text:?}");
    }
}
