//! Replaces files so that a reader sees the old content or the new, never a part.

use std::fs;
use std::io;
use std::path::Path;

use super::destination::real;
use super::draft::Draft;
use super::guard::Permit;
use super::replace::{self, Fault, Old};
use crate::run::load::Source;
use crate::source::{Diagnostic, Document};
use crate::value::Value;
use crate::yaml::{Mark, emit};

/// Gives some documents of a file new text, keeping its encoding and every other byte.
///
/// The changes come in the file's order. Nothing is written if one of their documents is no longer as it was read.
pub(crate) fn rewrite(path: &Path, changes: &[(&Document, String)]) -> Result<(), Diagnostic> {
    Revision::of(path, changes)?.write(path)
}

/// The text of a file, before and after the changes of a `rewrite`.
pub(crate) struct Revision {
    mark: Mark,
    read: Vec<u8>,
    pub(crate) old: String,
    pub(crate) new: String,
}

impl Revision {
    pub(crate) fn of(path: &Path, changes: &[(&Document, String)]) -> Result<Self, Diagnostic> {
        let bytes = fs::read(path).map_err(|cause| unwritable(path, &cause))?;
        let mut changes = changes.iter().peekable();
        let mark = Mark::of(&bytes);
        let (mut old, mut new) = (mark.text().to_owned(), mark.text().to_owned());
        for document in Source::in_memory(&path.to_string_lossy(), bytes.clone()).documents() {
            let document = document?;
            let change =
                changes.next_if(|(read, _)| read.first_line == document.first_line && read.text == document.text);
            old.push_str(&document.text);
            new.push_str(change.map_or(&document.text, |(_, text)| text));
        }
        if changes.next().is_some() {
            return Err(changed_meanwhile(path));
        }
        Ok(Self { mark, read: bytes, old, new })
    }

    pub(crate) fn write(self, path: &Path) -> Result<(), Diagnostic> {
        edit(path, &self.read, &self.mark.encode(self.new))
    }
}

/// Replaces the bytes that were `read` from a file. A symbolic link is followed.
fn edit(path: &Path, read: &[u8], mut new: &[u8]) -> Result<(), Diagnostic> {
    let target = real(path);
    replace::check(&target).map_err(|cause| unwritable(path, &cause))?;
    replace::replace(&target, Old::Edited(read), &mut new, true).map_err(|fault| match fault {
        Fault::Changed => changed_meanwhile(path),
        Fault::Io(cause) => unwritable(path, &cause),
    })
}

pub(crate) fn changed_meanwhile(path: &Path) -> Diagnostic {
    let refusal = Diagnostic::error("file-changed", "the file changed after it was read, and is left alone");
    refusal.in_file(path.to_string_lossy()).with_help("run the command again")
}

/// Adds YAML documents at the end of a file, which need not exist.
pub(crate) fn append(permit: &Permit, values: &[Value]) -> Result<(), Diagnostic> {
    let path = permit.path();
    let read = path.exists().then(|| fs::read(path)).transpose().map_err(|cause| unwritable(path, &cause))?;
    let bytes = read.clone().unwrap_or_default();
    let mark = Mark::of(&bytes);
    let mut text = Source::in_memory(&path.to_string_lossy(), bytes).whole()?.text;
    let mut added = String::from(if text.is_empty() || text.ends_with('\n') { "" } else { "\n" });
    for value in values {
        added.push_str(if text.is_empty() && added.is_empty() { "" } else { "---\n" });
        emit(value, &mut added);
    }
    text += &if text.contains("\r\n") { added.replace('\n', "\r\n") } else { added };
    let new = mark.encode(mark.text().to_owned() + &text);
    read.map_or_else(|| write_atomically(permit, &new), |read| edit(path, &read, &new))
}

/// Creates or replaces a file. A symbolic link is followed, and permissions stay.
pub(crate) fn write_atomically(permit: &Permit, bytes: &[u8]) -> Result<(), Diagnostic> {
    let write = |mut draft: Draft| {
        draft.write(bytes);
        draft.finish_durably()
    };
    Draft::of(permit).and_then(write).map_err(|cause| unwritable(permit.path(), &cause))
}

pub(crate) fn remove(permit: &Permit) -> Result<(), Diagnostic> {
    fs::remove_file(permit.path()).map_err(|cause| unwritable(permit.path(), &cause))
}

pub(super) fn unwritable(path: &Path, cause: &io::Error) -> Diagnostic {
    Diagnostic::error("unwritable-file", format!("cannot write the file: {cause}")).in_file(path.to_string_lossy())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn second() -> Document {
        Document { first_line: 2, ..Document::whole("f", "---\nb: 1\n") }
    }

    #[test]
    fn the_encoding_and_the_other_documents_stay() {
        let encodings: [fn(&str) -> Vec<u8>; 3] = [
            |text| text.into(),
            |text| text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for encode in encodings {
            let file = tempfile::NamedTempFile::new().unwrap();
            fs::write(&file, encode("\u{feff}a:  é\r\n---\nb: 1\n---\n{")).unwrap();
            rewrite(file.path(), &[(&second(), "---\nb: 2\n".into())]).unwrap();
            let expected = encode("\u{feff}a:  é\r\n---\nb: 2\n---\n{");
            assert_eq!(fs::read(&file).unwrap(), expected);
            assert_eq!(rewrite(file.path(), &[(&second(), String::new())]).unwrap_err().code, "file-changed");
            assert_eq!(fs::read(&file).unwrap(), expected);
        }
    }

    #[test]
    fn a_write_between_the_revision_and_the_rename_is_not_lost() {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, "a: 1\n---\nb: 1\n").unwrap();
        let revision = Revision::of(file.path(), &[(&second(), "---\nb: 2\n".into())]).unwrap();
        fs::write(&file, "a: 2\n---\nb: 1\n").unwrap();
        assert_eq!(revision.write(file.path()).unwrap_err().code, "file-changed");
        assert_eq!(fs::read_to_string(&file).unwrap(), "a: 2\n---\nb: 1\n");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_and_the_mode_stays() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, b"old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o640)).unwrap();
        symlink(&file, &link).unwrap();
        edit(&link, b"old", b"new").unwrap();
        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o640);
    }
}
