//! Runs libFuzzer on the target that `FUZZ_TARGET` names.
#![no_main]
#![forbid(unsafe_code)]

use std::env;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::LazyLock;

use kyverno_rs::fuzzing::TARGETS;

static TARGET: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let wanted = env::var("FUZZ_TARGET").unwrap_or_default();
    let found = TARGETS.iter().find(|(name, _)| *name == wanted);
    found.unwrap_or_else(|| panic!("set FUZZ_TARGET to one of {:?}", TARGETS.map(|(name, _)| name))).1
});

/// A stack overflow ends the process before libFuzzer can save the input, so each input is written here first.
static LATEST: LazyLock<Option<File>> =
    LazyLock::new(|| env::var_os("FUZZ_LATEST").map(|path| File::create(path).expect("cannot create FUZZ_LATEST")));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some(file) = &*LATEST {
        file.write_all_at(bytes, 0).and_then(|()| file.set_len(bytes.len() as u64)).expect("cannot write FUZZ_LATEST");
    }
    TARGET(bytes);
});
