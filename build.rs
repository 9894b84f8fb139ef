//! Links the Linux binary so that it starts with few page faults. `docs/performance.md` says what each step saves.

use std::path::Path;
use std::{env, fs, io};

const ORDER: &str = "link/order.txt";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={ORDER}");
    if !is_plain_linux_release() {
        return Ok(());
    }
    // A fixed address needs no relocations.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    // The unwinder comes from the archive, which spares loading `libgcc_s`.
    println!("cargo::rustc-link-lib=static:-bundle=gcc_eh");

    let sections: String =
        fs::read_to_string(ORDER)?.lines().map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    let script = Path::new(&variable("OUT_DIR")).join("order.ld");
    fs::write(&script, format!("SECTIONS {{ .text.start : {{\n{sections}}} }} INSERT BEFORE .text;\n"))?;
    println!("cargo::rustc-link-arg-bins=-T{}", script.display());
    Ok(())
}

/// Another linker, a static build or a sanitizer may not take these arguments, so any choice of flags turns them off.
fn is_plain_linux_release() -> bool {
    let target = variable("TARGET");
    variable("PROFILE") == "release"
        && target == "x86_64-unknown-linux-gnu"
        && target == variable("HOST")
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}
