//! A stream is cut at the same places in any encoding and chunk size.

use crate::yaml::split::split_in_chunks as split;
use crate::yaml::{Splitter, parse};

fn encodings(text: &str) -> [Vec<u8>; 4] {
    let marked = format!("\u{feff}{text}");
    let utf16 = |bytes: fn(u16) -> [u8; 2]| marked.encode_utf16().flat_map(bytes).collect();
    [text.into(), marked.as_str().into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

#[test]
fn cuts_at_the_same_places_in_any_encoding_and_chunk_size() {
    let streams: &[&[&str]] = &[
        &["a: 😀\n", "---\n# about b\nb: 2\n", "--- # c\r\nc: 3\r\n", "--- {d: 4}\n", "---#e\ne: 5"],
        &["# head\n\n---\n", "---\n", "---\na: |\n  ---\n  ...\n----: 1\n"],
        &["a: 1\n... # end\n", "%YAML 1.1\n---\nb: 2\n", "%YAML 1.1\n---\nc: 3\n...\n", "d: 4\n"],
        &["# head\n---\na: 1\n", "\u{feff}b: 2\n", "---\n", "\u{feff}---\nc: 3\n"],
        &["{\"a\": \"}{\\\"\"}", "{\"b\": {}}\n\n", " {\n}\n", "---\n{\"c\": 1} ", "{\"d\": 1}", "\u{feff}{}"],
        &["{a: '}{'}\n", "---\n{b: 1, # }{\n}\n"],
    ];
    for texts in streams {
        let whole = texts.concat();
        for (bytes, chunk) in encodings(&whole).iter().flat_map(|bytes| [1, 2, 3, 7, 4096].map(|chunk| (bytes, chunk)))
        {
            let documents: Vec<_> = split(bytes, chunk).into_iter().map(Result::unwrap).collect();
            assert_eq!(documents.iter().map(|document| &document.text).collect::<Vec<_>>(), *texts);
            let mut offset = 0;
            for document in documents {
                let (before, after) = whole.split_at(offset);
                offset += document.text.len();
                assert!(after.starts_with(&document.text));
                assert_eq!(document.first_line, 1 + before.matches('\n').count());
                assert_eq!(parse(&document).err(), None);
            }
        }
    }
}

#[test]
fn no_byte_of_any_stream_is_lost() {
    let pieces = ["---", "...", "\n", "\n", "\r\n", " ", "#", "{", "}", "\"", "\\", "a", "%YAML ", "\u{feff}"];
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..5000 {
        let whole: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let [small, large] = [random.usize(1..5), 4096].map(|chunk| {
            split(whole.as_bytes(), chunk).into_iter().map(|found| found.unwrap().text).collect::<Vec<_>>()
        });
        assert_eq!(small.concat(), whole.strip_prefix('\u{feff}').unwrap_or(&whole));
        assert_eq!(small, large);
    }
}

#[test]
fn a_document_is_released_before_the_stream_ends() {
    let mut splitter = Splitter::new("a.yaml".into());
    splitter.push(b"a: 1\n---\nb:");
    assert_eq!(splitter.next_document().unwrap().unwrap().text, "a: 1\n");
    assert!(splitter.next_document().is_none());
}

#[test]
fn bad_bytes_spoil_only_their_document() {
    let lone_surrogate = "\u{feff}a: 1\n---\nb: ".encode_utf16().chain([0xd800]).chain("\n---\nc: 3".encode_utf16());
    let utf16: Vec<u8> = lone_surrogate.flat_map(u16::to_le_bytes).collect();
    for (bytes, name) in [(&b"a: 1\n---\nb: \xe9\n---\nc: 3"[..], "UTF-8"), (&utf16, "UTF-16LE")] {
        let [Ok(_), Err(problem), Ok(last)] = &split(bytes, 5)[..] else { panic!("{name}") };
        assert!(problem.message.ends_with(name));
        assert_eq!((problem.place.as_ref().unwrap().to_string().as_str(), last.first_line), ("a.yaml:3:4", 4));
    }
    assert!(split(b"\xff\xfea\0:\0 \x001", 64)[0].is_err());
}
