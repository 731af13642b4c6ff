//! A private PostgreSQL server for one test, on loopback, from Debian's `postgresql` package.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

/// The password in [`Postgres::url`].
pub(crate) const PASSWORD: &str = "c0rrect-horse";

/// A running server. Dropping it stops it and removes its files.
pub(crate) struct Postgres {
    folder: TempDir,
    programs: PathBuf,
    /// The user and group to run as, because the server refuses to be root.
    owner: Option<(u32, u32)>,
    port: u16,
}

impl Postgres {
    /// Makes an empty database and starts its server.
    pub(crate) fn start() -> Self {
        let folder = TempDir::new().expect("a temporary folder");
        let is_root = folder.path().metadata().expect("the folder's owner").uid() == 0;
        let owner = is_root.then(|| (id("-u"), id("-g")));
        let mut server = Self { folder, programs: programs(), owner, port: 0 };
        if let Some((user, group)) = owner {
            chown(server.folder(), Some(user), Some(group)).expect("a folder for the server");
        }
        fs::write(server.folder().join("password"), PASSWORD).expect("the password file");
        let init = "-D data -U thinkd --pwfile password -A scram-sha-256 -E UTF8 --no-sync";
        output(server.program("initdb").args(init.split(' ')));
        // Another test may take the port between its choice and its use.
        for _ in 0..5 {
            let listener = TcpListener::bind("127.0.0.1:0").and_then(|it| it.local_addr());
            server.port = listener.expect("a free port").port();
            if server.try_start() {
                return server;
            }
        }
        panic!("PostgreSQL does not start: {}", server.log());
    }

    pub(crate) fn url(&self) -> String {
        format!("postgres://thinkd:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// Stops the server as a crash would.
    pub(crate) fn crash(&self) {
        output(self.program("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]));
    }

    /// Starts the server again, at the same address.
    pub(crate) fn resume(&self) {
        assert!(self.try_start(), "PostgreSQL does not start again: {}", self.log());
    }

    /// The folder that holds the server's `data`.
    pub(crate) fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs SQL and returns what it prints.
    pub(crate) fn sql(&self, sql: &str) -> String {
        output(self.program("psql").args([&self.url(), "-XAtc", sql]))
    }

    /// A program that runs in [`Self::folder`] as the server's user.
    pub(crate) fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("PATH", "/usr/bin:/bin").current_dir(self.folder());
        if let Some((user, group)) = self.owner {
            command.uid(user).gid(group);
        }
        command
    }

    fn program(&self, name: &str) -> Command {
        self.command(self.programs.join(name))
    }

    fn try_start(&self) -> bool {
        let options = format!("-h 127.0.0.1 -p {} -k '' -c shared_buffers=32MB", self.port);
        let mut start = self.program("pg_ctl");
        start.args(["start", "-D", "data", "-l", "log", "-o", &options]);
        start.output().is_ok_and(|output| output.status.success())
    }

    fn log(&self) -> String {
        fs::read_to_string(self.folder().join("log")).unwrap_or_default()
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = self.program("pg_ctl").args(["stop", "-D", "data", "-m", "immediate"]).output();
    }
}

/// The folder with the server's programs.
fn programs() -> PathBuf {
    let configured = Command::new("pg_config").arg("--bindir").output();
    let configured = configured.map(|it| String::from_utf8_lossy(&it.stdout).trim().into());
    let installed = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut folders = configured.into_iter().chain(installed.map(|it| it.path().join("bin")));
    folders.find(|it| it.join("initdb").exists()).expect("the package `postgresql` is installed")
}

fn id(which: &str) -> u32 {
    output(Command::new("id").args([which, "postgres"])).parse().expect("a number")
}

/// Runs a program that must succeed.
pub(crate) fn output(command: &mut Command) -> String {
    let output = command.output().expect("the program starts");
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}
