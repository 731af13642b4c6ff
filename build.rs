//! Rebuilds the program when a file is added to `locales/`, which the embedding macro cannot notice.

fn main() {
    println!("cargo::rerun-if-changed=locales");
}
