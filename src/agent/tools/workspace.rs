//! Files in the workspace. No path leads out of it, not even through a symlink.

use std::{
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use cap_std::{ambient_authority, fs::Dir};

use crate::{
    agent::{
        Privilege, Scope, ToolError, inbox,
        instructions::{self, HEARTBEAT_FILE},
    },
    text,
};

/// The most bytes of a file that are read.
pub(super) const FILE_LIMIT: usize = 8 << 20;
/// The most names of a folder that are listed.
const NAME_LIMIT: usize = 1_000;

/// A path that is resolved inside the workspace.
pub(super) struct WorkspacePath {
    root: PathBuf,
    workspace: Dir,
    path: PathBuf,
}

impl WorkspacePath {
    /// Runs `work` for `path` on a blocking thread.
    pub(super) async fn with_blocking<T: Send + 'static>(
        scope: &Scope<'_>,
        path: PathBuf,
        work: impl FnOnce(Self) -> Result<T, ToolError> + Send + 'static,
    ) -> Result<T, ToolError> {
        let root = scope.turn.persona.workspace.clone();
        let (is_owners_own, config) =
            (scope.turn.is_owners_own(), scope.turn.caller.config.clone());
        let guests_inbox =
            (scope.turn.privilege == Privilege::Guest).then(|| inbox::folder(&scope.turn.caller));
        let done = tokio::task::spawn_blocking(move || {
            let file = Self::new(&root, &path)?;
            let (path, private) = (file.full_path(), text::file_is_personal);
            // One agent's workspace may lie inside another's.
            for workspace in config.agents.iter().map(|agent| &agent.workspace) {
                // A heartbeat needs its checklist whomever it reports to.
                let is_checklist =
                    || instructions::reached_by(&path, workspace) == Some(HEARTBEAT_FILE);
                if !is_owners_own && instructions::is_personal(&path, workspace)
                    || guests_inbox.is_some() && is_checklist()
                {
                    return Err(ToolError::new(private(), "Only an owner's own chat may use it."));
                }
                if let Some(open) = &guests_inbox
                    && inbox::is_closed(&path, workspace, open)
                {
                    let rule = format!("Of the inbox, only {} may be used here.", open.display());
                    return Err(ToolError::new(private(), rule));
                }
            }
            work(file)
        });
        done.await.map_err(io::Error::other)?
    }

    fn new(root: &Path, path: &Path) -> io::Result<Self> {
        std::fs::create_dir_all(root)?;
        let real = root.canonicalize()?;
        let inside = path.strip_prefix(root).or_else(|_| path.strip_prefix(&real)).unwrap_or(path);
        let workspace = Dir::open_ambient_dir(root, ambient_authority())?;
        Ok(Self { root: real, workspace, path: Path::new(".").join(inside) })
    }

    /// The absolute path, for comparisons only. Opening it could lead out of the workspace.
    pub(super) fn full_path(&self) -> PathBuf {
        self.root.join(&self.path)
    }

    /// Lists the entries if the path is a folder.
    pub(super) fn names(&self) -> io::Result<Option<Vec<String>>> {
        if !self.workspace.metadata(&self.path)?.is_dir() {
            return Ok(None);
        }
        let mut names = Vec::new();
        for entry in self.workspace.read_dir(&self.path)?.take(NAME_LIMIT + 1) {
            let entry = entry?;
            let slash = if entry.file_type()?.is_dir() { "/" } else { "" };
            names.push(format!("{}{slash}", entry.file_name().display()));
        }
        names.sort();
        if let Some(extra) = names.get_mut(NAME_LIMIT) {
            *extra = format!("[Only {NAME_LIMIT} names are listed.]");
        }
        Ok(Some(names))
    }

    /// The file's first [`FILE_LIMIT`] bytes, and its whole size.
    pub(super) fn read(&self) -> io::Result<(Vec<u8>, u64)> {
        self.read_at_most(FILE_LIMIT as u64)
    }

    pub(super) fn read_at_most(&self, limit: u64) -> io::Result<(Vec<u8>, u64)> {
        let size = self.regular_file()?.len();
        let mut bytes = Vec::with_capacity(size.min(limit) as usize);
        self.workspace.open(&self.path)?.take(limit).read_to_end(&mut bytes)?;
        Ok((bytes, size))
    }

    /// Atomically replaces the file's content with `bytes`.
    pub(super) fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        let (target, permissions) = match self.regular_file() {
            Ok(old) if old.permissions().readonly() => {
                return Err(io::Error::other("the file is read-only"));
            }
            Ok(old) => (self.workspace.canonicalize(&self.path)?, Some(old.permissions())),
            Err(error) if error.kind() == ErrorKind::NotFound => {
                self.workspace.create_dir_all(self.path.parent().unwrap_or(&self.path))?;
                (self.path.clone(), None)
            }
            Err(error) => return Err(error),
        };
        let temporary = target.with_file_name(format!(".thinkd-{:016x}", rand::random::<u64>()));
        let mut file = self.workspace.create(&temporary)?;
        permissions
            .map_or(Ok(()), |permissions| file.set_permissions(permissions))
            .and_then(|()| file.write_all(bytes))
            .and_then(|()| file.sync_all())
            .and_then(|()| self.workspace.rename(&temporary, &self.workspace, &target))
            .inspect_err(|_| drop(self.workspace.remove_file(&temporary)))
    }

    /// Opening anything else, such as a named pipe, could block for ever.
    pub(super) fn regular_file(&self) -> io::Result<cap_std::fs::Metadata> {
        let metadata = self.workspace.metadata(&self.path)?;
        if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("not a regular file")) }
    }
}

impl From<io::Error> for ToolError {
    fn from(error: io::Error) -> Self {
        let brief = match (error.kind(), error.raw_os_error()) {
            // cap-std refuses by itself, so there is no code from the system.
            (ErrorKind::PermissionDenied, None) => text::outside_workspace(),
            (ErrorKind::PermissionDenied, _) => text::permission_denied(),
            (ErrorKind::NotFound, _) => text::no_such_file(),
            _ => text::io_failed(),
        };
        Self::new(brief, error)
    }
}
