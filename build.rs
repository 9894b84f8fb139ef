//! Links the Linux binary so that it starts with few page faults. `docs/performance.md` says what each step saves.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const ORDER: &str = "link/order.txt";
/// Each shared library that Rust names, and the archives that stand in for it.
const ARCHIVES: [(&str, &[&str]); 3] =
    [("libgcc_s.so", &["libgcc_eh.a"]), ("libm.so", &["libm.a"]), ("libc.so", &["libc.a", "libgcc_eh.a", "libgcc.a"])];

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={ORDER}");
    if !is_plain_linux_release() {
        return Ok(());
    }
    // A fixed address needs no relocations.
    println!("cargo::rustc-link-arg-bins=-no-pie");
    let out = PathBuf::from(variable("OUT_DIR"));
    link_statically(&out)?;
    order_functions(&out)
}

/// Spares the dynamic loader, if the system has the archives. A package cannot set `+crt-static` for its binary alone,
/// so the linker is shown scripts under the names of the shared libraries.
fn link_statically(out: &Path) -> io::Result<()> {
    let paths = |names: &[&str]| names.iter().map(|name| archive(name)).collect::<Option<Vec<_>>>();
    let scripts =
        ARCHIVES.iter().map(|(shared, names)| Some((shared, format!("GROUP({})\n", paths(names)?.join(" ")))));
    let Some(scripts) = scripts.collect::<Option<Vec<_>>>() else { return Ok(()) };
    for (shared, script) in scripts {
        fs::write(out.join(shared), script)?;
    }
    println!("cargo::rustc-link-arg-bins=-static");
    println!("cargo::rustc-link-arg-bins=-L{}", out.display());
    Ok(())
}

/// Its path, in quotes. The compiler prints the bare name of a file that it lacks.
fn archive(name: &str) -> Option<String> {
    let printed =
        String::from_utf8(Command::new("cc").arg(format!("-print-file-name={name}")).output().ok()?.stdout).ok()?;
    printed.starts_with('/').then(|| format!("\"{}\"", printed.trim_end()))
}

fn order_functions(out: &Path) -> io::Result<()> {
    let sections: String =
        fs::read_to_string(ORDER)?.lines().map(|name| format!("*(.text.{name}* .text.unlikely.{name}*)\n")).collect();
    let script = out.join("order.ld");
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
