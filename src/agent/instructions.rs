//! The workspace files that thinkd loads as instructions, and the paths that lead to them.

use std::{
    fs,
    os::unix::fs::MetadataExt,
    path::{Component, Path, PathBuf},
};

/// The files that go into every system prompt, in this order.
pub(crate) const SYSTEM_PROMPT_FILES: [&str; 3] = ["IDENTITY.md", "SOUL.md", "AGENTS.md"];
/// The files that follow them where only an owner reads the answer.
pub(crate) const PERSONAL_FILES: [&str; 2] = ["USER.md", "MEMORY.md"];
/// Where OpenClaw keeps an owner's daily notes. It is not loaded, but is as private as those files.
const MEMORY_FOLDER: &str = "memory";
pub(crate) const SKILLS_FOLDER: &str = "skills";
/// The heartbeat's checklist.
pub(crate) const HEARTBEAT_FILE: &str = "HEARTBEAT.md";

/// The most symlinks that are followed in one path. Linux has the same limit.
const MAX_SYMLINKS: usize = 40;

/// Every file that needs an owner's approval to change. A folder stands for all that is in it.
fn all() -> impl Iterator<Item = &'static str> {
    SYSTEM_PROMPT_FILES.into_iter().chain(PERSONAL_FILES).chain([HEARTBEAT_FILE, SKILLS_FOLDER])
}

/// The name of the instruction file of `workspace` that `path` leads to, if there is one. Neither
/// needs to exist yet. Letter case is ignored, as some file systems do.
pub(super) fn reached_by(path: &Path, workspace: &Path) -> Option<&'static str> {
    find_reached(all(), path, workspace)
}

/// Whether `path` leads to a file of `workspace` that only an owner's own chat may use.
pub(super) fn is_personal(path: &Path, workspace: &Path) -> bool {
    find_reached(PERSONAL_FILES.into_iter().chain([MEMORY_FOLDER]), path, workspace).is_some()
}

fn find_reached(
    mut names: impl Iterator<Item = &'static str>,
    path: &Path,
    workspace: &Path,
) -> Option<&'static str> {
    let (target, target_inode) = (fold_case(&resolve(path)), inode(&resolve(path)));
    names.find(|name| {
        let file = workspace.join(name);
        target.starts_with(fold_case(&resolve(&file)))
            || (target_inode.is_some() && target_inode == inode(&file))
    })
}

fn inode(path: &Path) -> Option<(u64, u64)> {
    fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
}

/// Upper case comes first, so that `ſ` and `s` fold to the same letter.
pub(super) fn fold_case(path: &Path) -> PathBuf {
    path.to_string_lossy().to_uppercase().to_lowercase().into()
}

/// Like [`fs::canonicalize`], but also for a file, a folder or a symlink's target that is missing.
pub(super) fn resolve(path: &Path) -> PathBuf {
    let (mut resolved, mut symlinks) = (PathBuf::new(), 0);
    let absolute = std::path::absolute(path).unwrap_or_else(|_| path.into());
    follow(&mut resolved, &absolute, &mut symlinks);
    resolved
}

fn follow(resolved: &mut PathBuf, path: &Path, symlinks: &mut usize) {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            _ => {
                resolved.push(component);
                if *symlinks < MAX_SYMLINKS
                    && let Ok(target) = fs::read_link(&resolved)
                {
                    *symlinks += 1;
                    resolved.pop();
                    follow(resolved, &target, symlinks);
                }
            }
        }
    }
}
