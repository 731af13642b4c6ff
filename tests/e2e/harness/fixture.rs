//! A test's fake services, config and temporary folder.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Daemon, Discord, Model, Output, Telegram};

/// The key of the provider `fake`.
pub(crate) const API_KEY: &str = "sk-canary-provider";
/// The gateway token that has every scope.
pub(crate) const GATEWAY_TOKEN: &str = "canary-gateway-token-0123456789";
/// The owner's id, on both platforms.
pub(crate) const OWNER: u64 = 1;

/// Creates a fixture with `patch` merged into the default config, and starts a daemon in it.
#[track_caller]
pub(crate) fn start(patch: Value) -> (Fixture, Daemon) {
    let fixture = Fixture::new(patch);
    let daemon = fixture.start();
    (fixture, daemon)
}

/// The `thinkd` under test: the one that `THINKD_BIN` names, or else this build's.
pub(crate) fn binary() -> PathBuf {
    let named = std::env::var_os("THINKD_BIN").unwrap_or(env!("CARGO_BIN_EXE_thinkd").into());
    std::path::absolute(named).unwrap()
}

/// A file that `.ci/programs` has installed, such as `bin/node`.
#[track_caller]
pub(crate) fn program(path: &str) -> PathBuf {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/target/programs");
    let file = PathBuf::from(std::env::var_os("THINKD_TEST_PROGRAMS").unwrap_or(usual.into()));
    let file = file.join(path);
    assert!(file.exists(), "{} is missing; run .ci/programs", file.display());
    file
}

/// The fake services, config, environment and folder that a daemon under test uses.
///
/// Config values may use `${MODEL_URL}`, `${TELEGRAM_URL}`, `${DISCORD_URL}` and `${HOME}`.
pub(crate) struct Fixture {
    pub(crate) model: Model,
    pub(crate) telegram: Telegram,
    /// The daemon connects to it only if the config has `channels.discord`; `{}` is enough.
    pub(crate) discord: Discord,
    /// The whole environment of the programs that are started from now on.
    pub(crate) env: BTreeMap<String, String>,
    config: Mutex<Value>,
    folder: TempDir,
}

impl Fixture {
    /// Merges `patch` into the default config. `null` removes a key.
    pub(crate) fn new(patch: Value) -> Self {
        let (model, telegram, discord) = (Model::new(), Telegram::new(4242), Discord::new());
        let folder = TempDir::new().unwrap();
        let inside = |name| folder.path().join(name).display().to_string();
        let env = [
            ("HOME", inside("home")),
            ("PATH", "/usr/bin:/bin".into()),
            ("TZ", "UTC".into()),
            ("THINKD_CONFIG", inside("thinkd.json")),
            ("THINKD_STATE_DIR", inside("state")),
            ("THINKD_LOG", "debug".into()),
            ("MODEL_URL", model.url().into()),
            ("TELEGRAM_URL", telegram.url().into()),
            ("DISCORD_URL", discord.url().into()),
            // Any request for a real service goes to the fake model server instead.
            ("OLLAMA_HOST", model.url().into()),
            ("LM_STUDIO_API_BASE", model.url().into()),
            ("HTTPS_PROXY", model.url().into()),
            ("NO_PROXY", "127.0.0.1,localhost".into()),
        ];
        fs::create_dir(inside("home")).unwrap();
        let env = env.map(|(name, value)| (name.to_owned(), value)).into();
        let config = Mutex::new(default_config(&telegram));
        let fixture = Self { model, telegram, discord, env, config, folder };
        fixture.configure(patch);
        fixture
    }

    /// Merges `patch` into the config and saves it. See also [`Daemon::reloaded`].
    pub(crate) fn configure(&self, patch: Value) {
        let mut config = self.config.lock();
        if patch["channels"]["discord"].is_object() && config["channels"]["discord"].is_null() {
            config["channels"]["discord"] = json!({
                "token": Discord::TOKEN, "apiRoot": "${DISCORD_URL}",
                "dmPolicy": "open", "groupPolicy": "open",
            });
        }
        json_patch::merge(&mut config, &patch);
        fs::write(self.path("thinkd.json"), format!("{config:#}")).unwrap();
    }

    /// A path in the temporary folder, which holds `thinkd.json`, `state` and `home`.
    pub(crate) fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(path)
    }

    /// Writes a file in the temporary folder, and the folders above it.
    pub(crate) fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Sets a variable for the programs that are started from now on.
    pub(crate) fn set(&mut self, name: &str, value: impl ToString) {
        self.env.insert(name.to_owned(), value.to_string());
    }

    /// Starts the daemon, and waits until it listens.
    #[track_caller]
    pub(crate) fn start(&self) -> Daemon {
        Daemon::spawn(self.thinkd(&[])).ready()
    }

    /// Runs a subcommand to completion.
    #[track_caller]
    pub(crate) fn run(&self, arguments: &[&str]) -> Output {
        Output::of(self.thinkd(arguments), "")
    }

    /// `thinkd` with this fixture's environment, for [`Daemon::spawn`] or [`Output::of`].
    pub(crate) fn thinkd(&self, arguments: &[&str]) -> Command {
        self.command(binary(), arguments)
    }

    /// Any program with this fixture's environment.
    pub(crate) fn command(&self, program: impl AsRef<Path>, arguments: &[&str]) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments).env_clear().envs(&self.env).current_dir(self.folder.path());
        command
    }
}

/// Open to anyone on Telegram. `fake/m1` has the base levels, `fake/wide` also xhigh and images,
/// and `fake/plain` does not reason.
fn default_config(telegram: &Telegram) -> Value {
    let efforts = ["low", "medium", "high", "xhigh"];
    json!({
        "gateway": {"port": 0, "auth": {"token": GATEWAY_TOKEN}},
        // Most tests count on one answer for each message, however fast they write.
        "messages": {"queue": {"mode": "followup"}},
        "commands": {"ownerAllowFrom": [OWNER]},
        "agents": {"defaults": {"model": "fake/m1", "heartbeat": {"every": "0m"}}},
        "models": {"providers": {"fake": {
            "baseUrl": "${MODEL_URL}/v1", "apiKey": API_KEY, "api": "openai-completions",
            "models": [
                {"id": "m1", "reasoning": true, "contextWindow": 200_000},
                {"id": "wide", "reasoning": true, "input": ["text", "image"],
                 "compat": {"supportedReasoningEfforts": efforts}},
                {"id": "plain", "reasoning": false},
            ],
        }}},
        "channels": {"telegram": {
            "botToken": telegram.token(), "apiRoot": "${TELEGRAM_URL}",
            "dmPolicy": "open", "groupPolicy": "open",
        }},
    })
}
