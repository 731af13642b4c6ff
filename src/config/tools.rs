//! The keys that govern tools, MCP servers and plugins.

use std::{collections::BTreeMap, num::NonZero, path::PathBuf};

use indexmap::IndexMap;
use schemars::JsonSchema;
use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;

use super::media::MediaConfig;
use super::web::WebConfig;
use crate::keyword::keyword_enum;

/// Who gets which tools, and their limits.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ToolsConfig {
    /// Tools for everyone who may talk to the bot, in addition to `memory`, `subagent` and the web
    /// tools. `*` matches any text, as in `github__*`.
    pub allow: Vec<String>,
    /// Tools that nobody gets, not even owners. It takes precedence over `allow`.
    pub deny: Vec<String>,
    /// How many rounds of tool calls one turn may make. The default is 50.
    pub max_steps: NonZero<usize>,
    /// How the files in messages are read.
    pub media: MediaConfig,
    /// The `exec` tool.
    pub exec: ExecConfig,
    /// The `subagent` tool.
    pub subagents: SubagentsConfig,
    /// The tools that reach the web.
    pub web: WebConfig,
}

impl Default for ToolsConfig {
    fn default() -> Self {
        Self {
            allow: Vec::new(),
            deny: Vec::new(),
            max_steps: const { NonZero::new(50).unwrap() },
            media: MediaConfig::default(),
            exec: ExecConfig::default(),
            subagents: SubagentsConfig::default(),
            web: WebConfig::default(),
        }
    }
}

/// How shell commands are approved and run.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExecConfig {
    /// When an owner is asked first. The default is `on-miss`.
    pub ask: Ask,
    /// Commands that run without asking, word for word, such as `git status`. A last word `*`
    /// stands for any further arguments, as in `ls *`.
    pub allowlist: Vec<String>,
    /// How many seconds an owner has to decide. The default is 300.
    pub ask_timeout_sec: NonZero<u32>,
    /// After how many seconds a command is ended. The default is 120.
    pub timeout_sec: NonZero<u32>,
    /// Variables for commands, which inherit only a few harmless ones such as `PATH` and `HOME`.
    #[schemars(with = "BTreeMap<String, String>")]
    pub env: IndexMap<String, SecretString>,
}

impl Default for ExecConfig {
    fn default() -> Self {
        Self {
            ask: Ask::OnMiss,
            allowlist: Vec::new(),
            ask_timeout_sec: const { NonZero::new(300).unwrap() },
            timeout_sec: const { NonZero::new(120).unwrap() },
            env: IndexMap::new(),
        }
    }
}

keyword_enum! {
    /// When an owner is asked before a command runs.
    pub enum Ask {
        /// Unless the allow-list has it.
        OnMiss = "on-miss",
        /// Every time.
        Always = "always" | "true",
        /// Never.
        Off = "off" | "false",
    }
}

/// Limits on sub-agents.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct SubagentsConfig {
    /// How deep sub-agents may nest. With the default, 1, they start none of their own.
    pub max_spawn_depth: u8,
    /// How many one turn may start in all. The default is 16.
    pub max_per_turn: usize,
}

impl Default for SubagentsConfig {
    fn default() -> Self {
        Self { max_spawn_depth: 1, max_per_turn: 16 }
    }
}

/// MCP servers whose tools the agents get.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct McpConfig {
    /// The servers by name. Their tools are called `<name>__<tool>`.
    #[schemars(with = "BTreeMap<String, McpServer>")]
    pub servers: IndexMap<String, McpServer>,
}

/// One MCP server: a program to start (`command`), or an address (`url`).
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct McpServer {
    /// Whether it is used. The default is true.
    pub enabled: bool,
    /// The program, which speaks MCP on its standard input and output.
    pub command: Option<String>,
    /// The program's arguments.
    pub args: Vec<String>,
    /// Variables for the program, which inherits only a few harmless ones.
    #[schemars(with = "BTreeMap<String, String>")]
    pub env: IndexMap<String, SecretString>,
    /// The folder that the program starts in.
    pub cwd: Option<PathBuf>,
    /// The address of a server that speaks MCP's streamable HTTP.
    #[schemars(with = "Option<String>")]
    pub url: Option<SecretString>,
    /// Headers for each request to `url`, such as `Authorization`.
    #[schemars(with = "BTreeMap<String, String>")]
    pub headers: IndexMap<String, SecretString>,
    /// How the server is reached. It follows from `command` or `url`, and may be left out.
    #[serde(alias = "type")]
    pub transport: Option<Transport>,
    /// How many milliseconds it may take to start and list its tools. The default is 30000.
    pub connection_timeout_ms: NonZero<u32>,
    /// How many milliseconds one call may take. The default is 120000.
    pub request_timeout_ms: NonZero<u32>,
}

impl Default for McpServer {
    fn default() -> Self {
        Self {
            enabled: true,
            command: None,
            args: Vec::new(),
            env: IndexMap::new(),
            cwd: None,
            url: None,
            headers: IndexMap::new(),
            transport: None,
            connection_timeout_ms: const { NonZero::new(30_000).unwrap() },
            request_timeout_ms: const { NonZero::new(120_000).unwrap() },
        }
    }
}

/// Written out because secrets do not implement it.
impl PartialEq for McpServer {
    fn eq(&self, other: &Self) -> bool {
        fn exposed(table: &IndexMap<String, SecretString>) -> BTreeMap<&String, &str> {
            table.iter().map(|(name, value)| (name, value.expose_secret())).collect()
        }
        let [own, other] = [self, other].map(|server| {
            let Self {
                enabled,
                command,
                args,
                env,
                cwd,
                url,
                headers,
                transport,
                connection_timeout_ms,
                request_timeout_ms,
            } = server;
            let secrets =
                (exposed(env), url.as_ref().map(|url| url.expose_secret()), exposed(headers));
            (
                enabled,
                command,
                args,
                cwd,
                transport,
                connection_timeout_ms,
                request_timeout_ms,
                secrets,
            )
        });
        own == other
    }
}

keyword_enum! {
    /// How an MCP server is reached.
    pub enum Transport {
        /// Through a program's standard input and output.
        Stdio = "stdio",
        /// Over HTTP.
        Http = "streamable-http" | "http",
    }
}
