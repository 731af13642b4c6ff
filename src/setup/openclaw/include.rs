//! Reads OpenClaw's file, with the files that its `$include` keys name.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::children;
use crate::config::{ConfigError, ConfigFile};

/// The most files that one config may be made of, which also ends a cycle.
const MAX_FILES: usize = 100;

pub(super) fn read(path: &Path) -> Result<Value, ConfigError> {
    let real = path.canonicalize().map_err(|error| file_error(path, error))?;
    let folders = [real, std::path::absolute(path).map_err(|error| file_error(path, error))?];
    let folders = folders.map(|file| file.parent().and_then(|up| up.canonicalize().ok()));
    IncludeReader { folders: folders.into_iter().flatten().collect(), read: 0 }.read(path)
}

struct IncludeReader {
    /// Where included files may be: beside the config, or beside what it links to.
    folders: Vec<PathBuf>,
    read: usize,
}

impl IncludeReader {
    fn read(&mut self, path: &Path) -> Result<Value, ConfigError> {
        let real = path.canonicalize().map_err(|error| file_error(path, error))?;
        if !self.folders.iter().any(|folder| real.starts_with(folder)) {
            return Err(file_error(
                path,
                "it is included from outside the config's folder; move it in",
            ));
        }
        self.read += 1;
        if self.read > MAX_FILES {
            return Err(file_error(
                path,
                format!("over {MAX_FILES} includes; do they form a circle?"),
            ));
        }
        let mut tree = ConfigFile::parse(path)?;
        self.expand(&mut tree, path)?;
        Ok(tree)
    }

    /// Later files override earlier ones, and the keys beside `$include` override them all.
    fn expand(&mut self, value: &mut Value, file: &Path) -> Result<(), ConfigError> {
        let named = value.as_object_mut().and_then(|table| table.remove("$include"));
        for (.., inner) in children(Some(value), "") {
            self.expand(inner, file)?;
        }
        let Some(named) = named else { return Ok(()) };
        let mut merged = json!({});
        for name in named.as_array().map_or(std::slice::from_ref(&named), Vec::as_slice) {
            let name = name.as_str().ok_or_else(|| file_error(file, "$include must name files"))?;
            json_patch::merge(&mut merged, &self.read(&file.with_file_name("").join(name))?);
        }
        json_patch::merge(&mut merged, value);
        *value = merged;
        Ok(())
    }
}

fn file_error(file: &Path, problem: impl ToString) -> ConfigError {
    ConfigError::new(file.display().to_string(), problem)
}
