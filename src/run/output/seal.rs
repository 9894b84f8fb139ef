//! A last line by which a run knows its own manifests in a folder of inputs, and that nobody has edited them since.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

const OPENING: &str = "# Written by kyverno-rs, which replaces this file unless it is edited. Checksum: ";

#[derive(Default)]
pub(super) struct Seal(Sha256);

impl Seal {
    pub(super) fn cover(&mut self, bytes: &[u8]) {
        self.0.update(bytes);
    }

    pub(super) fn line(self) -> String {
        let checksum = self.0.finalize().iter().take(8).fold(0, |sum, byte| sum << 8 | u64::from(*byte));
        format!("{OPENING}{checksum:016x}\n")
    }
}

pub(super) fn is_intact(path: &Path) -> bool {
    let bytes = fs::read(path).unwrap_or_default();
    memchr::memmem::rfind(&bytes, OPENING.as_bytes()).is_some_and(|start| {
        let (body, line) = bytes.split_at(start);
        Seal(Sha256::new_with_prefix(body)).line().as_bytes() == line
    })
}
