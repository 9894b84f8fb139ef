//! Cuts a stream of bytes into documents without parsing them, holding little more than one at a time.
//!
//! A document runs from its `---` up to the next, so the texts of all documents add up to the decoded file,
//! less the byte order mark at its start.

use std::string::FromUtf8Error;
use std::sync::Arc;

use encoding_rs::{Decoder, UTF_8};
use memchr::{memchr, memchr_iter, memchr3, memrchr};

use super::BOM;
use super::encoding::decode;
use crate::source::{Diagnostic, Document};

/// Room for a `List` of a whole cluster. It is short of a power of two, to spare the buffer one more doubling.
const MAX_BYTES: usize = 100 << 20;

pub(crate) struct Splitter {
    file: Arc<str>,
    decoder: Decoder,
    /// Decoded input. The part before `start` has been handed out.
    buffer: Vec<u8>,
    start: usize,
    /// The search for a document's end restarts only once this many bytes wait. Doubling it keeps the total linear.
    wanted: usize,
    finished: bool,
    line: usize,
}

impl Splitter {
    pub(crate) fn new(file: Arc<str>) -> Self {
        let decoder = UTF_8.new_decoder();
        Self { file, decoder, buffer: Vec::new(), start: 0, wanted: 0, finished: false, line: 1 }
    }

    /// Takes the next bytes of the file. They may end anywhere, even inside a character.
    pub(crate) fn push(&mut self, bytes: &[u8]) {
        self.buffer.drain(..std::mem::take(&mut self.start));
        decode(&mut self.decoder, bytes, false, &mut self.buffer);
    }

    /// Marks the end of the file, which releases the last document.
    pub(crate) fn finish(&mut self) {
        if !std::mem::replace(&mut self.finished, true) {
            decode(&mut self.decoder, &[], true, &mut self.buffer);
        }
    }

    /// Whether to stop pushing: the file has ended, or holds a document that is too large.
    pub(crate) fn is_finished(&self) -> bool {
        self.finished
    }

    /// The next complete document, or `None` until more is pushed. An error concerns that one document, unless it is
    /// too large: its end may never come, so the rest of the file is given up.
    pub(crate) fn next_document(&mut self) -> Option<Result<Document, Diagnostic>> {
        let waiting = self.buffer.get(self.start..).filter(|waiting| !waiting.is_empty())?;
        let end = if self.finished {
            document_end(waiting).unwrap_or(waiting.len())
        } else if waiting.len() < self.wanted {
            return None;
        } else {
            let end = document_end(waiting);
            self.wanted = if end.is_some() { 0 } else { waiting.len().saturating_mul(2).min(MAX_BYTES + 1) };
            end.or((waiting.len() > MAX_BYTES).then_some(waiting.len()))?
        };
        if end > MAX_BYTES {
            return Some(Err(self.give_up()));
        }
        let bytes = if end == self.buffer.len() {
            std::mem::take(&mut self.buffer)
        } else {
            self.start += end;
            waiting.get(..end)?.to_vec()
        };
        let mut document = Document {
            file: self.file.clone(),
            text: String::new(),
            first_line: self.line,
            rendered: None,
            is_plain: false.into(),
            cuts: Default::default(),
        };
        self.line += memchr_iter(b'\n', &bytes).count();
        Some(match String::from_utf8(bytes) {
            Ok(text) => {
                document.text = text;
                Ok(document)
            }
            Err(error) => Err(self.undecodable(document, &error)),
        })
    }

    fn give_up(&mut self) -> Diagnostic {
        (self.buffer, self.start, self.finished) = (Vec::new(), 0, true);
        let message = format!("the document from line {} on is over the limit of {} MiB", self.line, MAX_BYTES >> 20);
        Diagnostic::error("document-too-large", message)
            .in_file(self.file.clone())
            .with_help("the rest of the file is not read; make each item of a `List` a document, as `jq .items[]` does")
    }

    fn undecodable(&self, document: Document, error: &FromUtf8Error) -> Diagnostic {
        let at = error.utf8_error().valid_up_to();
        let document = Document { text: String::from_utf8_lossy(error.as_bytes()).into_owned(), ..document };
        Diagnostic::error("invalid-encoding", format!("this is not valid {}", self.decoder.encoding().name()))
            .at(document.place(at..at))
            .with_help("save the file as UTF-8")
    }
}

/// The length of the first document, if its end is in sight. Bytes that follow `bytes` cannot change the answer.
fn document_end(bytes: &[u8]) -> Option<usize> {
    let first = if bytes.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
    let mut at = first;
    let mut opened = false;
    // Before the content, directives and one `---` belong to this document.
    loop {
        let line = bytes.get(at..)?;
        let mut content = line;
        match Boundary::of(line) {
            Some(Boundary::End) => return Some(at + line_length(line)?),
            Some(Boundary::Start | Boundary::Directive) if opened => return Some(at),
            Some(Boundary::Start) if at > first && line.starts_with(b"---#") => return Some(at),
            Some(Boundary::Start) => (opened, content) = (true, line.get(3..)?),
            Some(Boundary::Bom) => return Some(at),
            Some(Boundary::Directive) => content = b"#",
            None => {}
        }
        let blanks = content.iter().position(|byte| !matches!(byte, b' ' | b'\t' | b'\r'))?;
        let content = content.get(blanks..)?;
        match content {
            [b'#' | b'\n', ..] => at += line_length(line)?,
            [b'{', ..] if let Some(end) = json_end(content) => return Some(bytes.len() - content.len() + end),
            _ => break,
        }
    }
    for start in marked_lines(bytes.get(at..)?).map(|start| at + start) {
        let line = bytes.get(start..)?;
        match Boundary::of(line) {
            Some(Boundary::End) => return Some(start + line_length(line)?),
            Some(_) => return Some(start),
            None => {}
        }
    }
    None
}

/// Where each line but the first starts, if its first byte may open a `Boundary`.
fn marked_lines(bytes: &[u8]) -> impl Iterator<Item = usize> {
    const RUN: usize = 64;
    let is_marked = |(end, first): (&u8, &u8)| (*end == b'\n') & matches!(first, b'-' | b'.' | b'%' | 0xef);
    let runs = bytes.chunks(RUN).zip(bytes.get(1..).unwrap_or_default().chunks(RUN)).enumerate();
    // Without an early exit, this is vectorised.
    let runs =
        runs.filter(move |(_, (ends, firsts))| ends.iter().zip(*firsts).fold(false, |any, it| any | is_marked(it)));
    runs.flat_map(move |(number, (ends, firsts))| {
        let marked = ends.iter().zip(firsts).enumerate().filter(move |(_, pair)| is_marked(*pair));
        marked.map(move |(place, _)| number * RUN + place + 1)
    })
}

fn line_length(line: &[u8]) -> Option<usize> {
    memchr(b'\n', line).map(|newline| newline + 1)
}

/// A line that parts two documents. YAML allows none of them inside a value, so no parsing is needed.
enum Boundary {
    Start,
    End,
    Directive,
    Bom,
}

impl Boundary {
    fn of(line: &[u8]) -> Option<Self> {
        match line {
            [b'-', b'-', b'-', b'\n' | b'\r' | b' ' | b'\t' | b'#', ..] => Some(Self::Start),
            [b'.', b'.', b'.', b'\n' | b'\r' | b' ' | b'\t', ..] => Some(Self::End),
            [b'%', name @ ..] if name.starts_with(b"YAML ") || name.starts_with(b"TAG ") => Some(Self::Directive),
            [0xef, 0xbb, 0xbf, ..] => Some(Self::Bom),
            _ => None,
        }
    }
}

/// Where to cut if `bytes` holds a JSON object and then another, as `jq` writes them.
fn json_end(bytes: &[u8]) -> Option<usize> {
    let mut rest = bytes;
    let mut depth = 0_usize;
    loop {
        let (byte, tail) = rest.split_first()?;
        rest = tail;
        match byte {
            b'{' => depth += 1,
            b'}' if depth <= 1 => break,
            b'}' => depth -= 1,
            b'"' => rest = after_string(rest)?,
            // A brace could hide in these, but they mean YAML, where only a marker parts documents.
            b'\'' | b'#' => return None,
            b'\n' if Boundary::of(rest).is_some() => return None,
            _ => {}
        }
    }
    let (gap, next) = rest.split_at(rest.len() - rest.trim_ascii_start().len());
    let kept = memrchr(b'\n', gap).map_or(gap.len(), |newline| newline + 1);
    (next.starts_with(b"{") || next.starts_with(BOM.as_bytes())).then_some(bytes.len() - rest.len() + kept)
}

fn after_string(mut rest: &[u8]) -> Option<&[u8]> {
    loop {
        match rest.get(memchr3(b'"', b'\\', b'\n', rest)?..)? {
            [b'"', tail @ ..] => return Some(tail),
            [b'\\', escaped, tail @ ..] if *escaped != b'\n' => rest = tail,
            _ => return None,
        }
    }
}

/// The documents of `bytes`, when they arrive `chunk` at a time.
#[cfg(any(test, fuzzing))]
pub(crate) fn split_in_chunks(bytes: &[u8], chunk: usize) -> Vec<Result<Document, Diagnostic>> {
    let mut splitter = Splitter::new("a.yaml".into());
    let mut documents = Vec::new();
    for piece in bytes.chunks(chunk) {
        splitter.push(piece);
        documents.extend(std::iter::from_fn(|| splitter.next_document()));
    }
    splitter.finish();
    documents.extend(std::iter::from_fn(|| splitter.next_document()));
    documents
}
