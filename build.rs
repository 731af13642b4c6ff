//! Chooses the order of the program's code, and notices new files in `locales/`.

use std::env;

const ORDER: &str = "link/hot-functions.ld";

fn main() {
    // The embedding macro cannot notice that a file was added.
    println!("cargo::rerun-if-changed=locales");
    println!("cargo::rerun-if-changed={ORDER}");
    let variable = |name| env::var(name).unwrap_or_default();
    // The toolchain's own linkers read this kind of script, but gold and mold do not.
    let has_own_linker = !variable("RUSTC_LINKER").is_empty()
        || ["-fuse-ld", "ld-path", "linker"]
            .iter()
            .any(|flag| variable("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    // Linux loads code 64 KB at a time, so functions that are never called take memory too unless
    // they lie apart from the others.
    if variable("PROFILE") == "release"
        && variable("CARGO_CFG_TARGET_OS") == "linux"
        && !has_own_linker
    {
        println!("cargo::rustc-link-arg-bins=-T{}/{ORDER}", variable("CARGO_MANIFEST_DIR"));
    }
}
