use super::*;

/// The place of `§`, as `path role before|after`.
fn place(marked: &str) -> String {
    let Some(cursor) = Cursor::at(&marked.replace('§', ""), marked.find('§').unwrap()) else { return "none".into() };
    let role = match cursor.role {
        Role::Key { .. } => "key",
        Role::Value => "value",
        Role::Either => "either",
    };
    let (before, after) = cursor.text.split_at(cursor.offset);
    format!("{} {role} {before}|{after}", cursor.path)
}

#[test]
fn finds_the_place_in_half_typed_text() {
    for (marked, expected) in [
        ("§", " key |"),
        ("a:\n  mes§\n  b: 1\n", "a key mes|"),
        ("a:\n  b: 1\n  §\n  c: 1\n", "a key |"),
        ("a:\n  b: 1\n§", " key |"),
        ("a:\n  b: c\n  §\n    - d\n", "a key |"),
        ("a:\n  b: |\n    c\n  §\n    d\n", "a key |"),
        ("a:\n  §", "a either |"),
        ("a:\n- b: 1\n- §\n  c: 1\n", "a[1] either |"),
        ("a:\n- b: 1\n  c§\n- d\n", "a[0] key c|"),
        ("a: §\nb: 1\n", "a value |"),
        ("a: x && §\n", "a value x && |"),
        ("a: \"é {{ b§\nc: 1\n", "a value é {{ b|"),
        ("a: 'it''s\n  b§c'\n", "a value it's b|c"),
        ("a: >-\n  b &&\n  c§\nd: 1\n", "a value b && c|"),
        ("a: |\n  b\n  §\nd: 1\n", "a value b\n|\n"),
        ("a: {b: [c, §\nd: 1\n", "a.b[1] either |"),
        ("a: {b: 1, c§}\n", "a key c|"),
        ("a: {b: §}\n", "a.b value |"),
        ("x: [\ny: 'open\nz\na:\n  b: c§\n", "a.b value c|"),
        ("a: 1\n---\nb:\n  - c§\n---\nd: 1\n", "b[0] either c|"),
        ("a: 1 # no§te\n", "none"),
    ] {
        assert_eq!(place(marked), expected, "{marked}");
        assert_eq!(place(&marked.replace('\n', "\r\n")), expected, "{marked}");
    }
}

#[test]
fn reads_sound_text_as_the_parser_does() {
    let text = "k: v\nbase: &b {x: 1, \"y\": [true, 'a, b', {z: null}]}\nuse:\n  <<: *b\n  w: a\n    b # note\nlist:\n- - 1\n  - 2\n\
                -\n  a: \"\\u00e9\\n\\\n    b\"\nfold: >\n  a\n  b\n\n    c\n  d\nkeep: |-\n  # a\n   b\nurl: http://a#b\n";
    let cursor = Cursor::at(text, 0).unwrap();
    assert_eq!(cursor.document, crate::yaml::parse_str(text).unwrap());
    assert_eq!(text.get(cursor.locate(&Path::of_keys(&["url"])).unwrap()), Some("http://a#b"));
}

#[test]
fn a_very_large_document_is_not_read() {
    let large = format!("a: [{}1]\n", "1,".repeat(1 << 20));
    assert_eq!(place(&format!("{large}b: §")), "none");
    assert_eq!(place(&format!("{large}---\nb: c§")), "b value c|");
}
