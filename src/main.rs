//! The `kyverno-rs` binary.

/// The allocator of glibc starts sooner, and is nearly as fast.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    kyverno_rs::main()
}
