//! The subcommands that get a daemon ready.

mod config;
mod doctor;
mod import;
mod init;
mod reference;
mod service;

use std::{
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use crate::{
    cli::{InteractiveProcess, piped, thinkd},
    harness::*,
};

/// Where a config is written unless one is named.
const USUAL: &str = "home/.config/thinkd/thinkd.toml";

/// A fixture in which no config exists yet.
fn unconfigured() -> Fixture {
    let mut fixture = Fixture::new(json!({}));
    fixture.env.remove("THINKD_CONFIG");
    fixture
}

/// The text of a file that only its owner can read.
#[track_caller]
fn private(file: &Path) -> String {
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    fs::read_to_string(file).unwrap()
}

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}
