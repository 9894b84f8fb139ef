//! `file:` URIs and paths. Clients differ in what they escape, so any spelling is read.

use std::fmt::Write;
use std::path::{Path, PathBuf};

/// `None` for another scheme, or another host.
pub(super) fn to_path(uri: &str) -> Option<PathBuf> {
    let rest = uri.split_at_checked(5).filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file:"))?.1;
    let escaped = rest.strip_prefix("//localhost").or_else(|| rest.strip_prefix("//")).unwrap_or(rest);
    let mut pieces = escaped.strip_prefix('/')?.split('%');
    let mut bytes = [b"/", pieces.next()?.as_bytes()].concat();
    for piece in pieces {
        match piece.split_at_checked(2).and_then(|(hex, tail)| Some((u8::from_str_radix(hex, 16).ok()?, tail))) {
            Some((byte, tail)) => bytes.extend([&[byte], tail.as_bytes()].concat()),
            None => bytes.extend([b"%", piece.as_bytes()].concat()),
        }
    }
    #[cfg(unix)]
    return Some(<std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes).into());
    #[cfg(not(unix))]
    return Some(String::from_utf8(bytes).ok()?.trim_start_matches('/').into());
}

/// `path` is absolute.
pub(super) fn of_path(path: &Path) -> String {
    let bytes = path.as_os_str().as_encoded_bytes();
    let mut uri = String::from(if cfg!(windows) { "file:///" } else { "file://" });
    for &byte in bytes.strip_prefix(br"\\?\").unwrap_or(bytes) {
        match byte {
            b'\\' if cfg!(windows) => uri.push('/'),
            _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => uri.push(byte.into()),
            _ => _ = write!(uri, "%{byte:02X}"),
        }
    }
    uri
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn any_spelling_of_a_file_is_read() {
        assert_eq!(of_path("/a b/é%#".as_ref()), "file:///a%20b/%C3%A9%25%23");
        for uri in ["file:///a%20b/%c3%A9%25", "file://localhost/a b/é%", "FILE:/a b/é%25"] {
            assert_eq!(to_path(uri).unwrap(), Path::new("/a b/é%"));
        }
        assert_eq!([to_path("untitled:1"), to_path("file://host/a")], [None, None]);
    }
}
