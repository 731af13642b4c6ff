//! Lays the program out so that it takes little memory, and notices new files in `locales/`.

use std::{env, process::Command};

const ORDER: &str = "link/hot-functions.ld";

fn main() {
    // The embedding macro cannot notice that a file was added.
    println!("cargo::rerun-if-changed=locales");
    println!("cargo::rerun-if-changed={ORDER}");
    // The toolchain's own linkers know the options below, but gold and mold do not.
    let has_own_linker = !variable("RUSTC_LINKER").is_empty()
        || ["-fuse-ld", "ld-path", "linker"]
            .iter()
            .any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    if variable("PROFILE") != "release"
        || variable("CARGO_CFG_TARGET_OS") != "linux"
        || has_own_linker
    {
        return;
    }
    // Linux loads code 64 KB at a time, so functions that are never called take memory too unless
    // they lie apart from the others.
    println!("cargo::rustc-link-arg-bins=-T{}/{ORDER}", variable("CARGO_MANIFEST_DIR"));
    // The loader reads the whole relocation table, which is 1 MB smaller when it is packed.
    if variable("HOST") == variable("TARGET") && glibc_minor().is_some_and(|minor| minor >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

/// The `N` of this machine's glibc 2.N, if it has glibc.
fn glibc_minor() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    str::from_utf8(&output.stdout).ok()?.trim().strip_prefix("glibc 2.")?.parse().ok()
}
