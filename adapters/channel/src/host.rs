//! What the host does for an adapter.

use async_trait::async_trait;

use crate::{Inbound, Origin};

/// The daemon, as one account's adapter sees it.
#[async_trait]
pub trait Host: Send + Sync + 'static {
    /// Takes events, in order within each chat, and returns a receipt for each once all are on
    /// disk. Confirm them to the platform only then. After an error, offer them again: repeats are
    /// harmless. It never waits for a model or for a send.
    async fn receive(&self, events: Vec<Inbound>) -> Result<Vec<Receipt>, HostError>;

    /// The commands for the platform's menu, in the default language.
    fn commands(&self) -> Vec<CommandInfo>;

    /// The same commands in each language that the host has. It is slower, so ask only once.
    fn translated_commands(&self) -> Vec<TranslatedCommands>;

    /// The wording of a reply that the adapter sends by itself, for a client whose language has the
    /// tag `language`.
    fn reply_text(&self, reply: AdapterReply, language: &str) -> String;

    /// The values that `command` takes in the session of `origin`; none for a stranger.
    async fn choices(&self, origin: &Origin, command: &str) -> Vec<Choice>;

    /// Reports the bot's identity, once the platform has accepted its token.
    async fn connected(&self, identity: Identity);

    /// Reports the state of the connection to the platform. The host logs each change.
    fn report(&self, health: BotHealth);

    /// Stores a small value for the adapter across restarts. `None` deletes the key.
    async fn save_state(&self, key: &str, value: Option<&str>) -> Result<(), HostError>;

    /// Loads every key and value that `save_state` stored.
    async fn load_state(&self) -> Result<Vec<(String, String)>, HostError>;
}

/// The host cannot store anything at the moment.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct HostError(pub String);

/// What the host did with an event.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Receipt {
    /// It is stored, and a reply will follow.
    Accepted,
    /// It is a repeat, or not meant for the bot. No reply follows.
    Ignored,
    /// The sender is not allowed to do this, and no reply follows. If the platform demands a
    /// response to a button press or a slash command, show this text to the sender only.
    Refused(String),
}

/// A reply that an adapter sends where its platform demands a response and the host gives none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdapterReply {
    /// The event could not be passed to the host.
    Busy,
    /// The host ignored the event.
    Ignored,
}

/// The command menu in one language.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TranslatedCommands {
    /// A BCP 47 tag, such as `de` or `zh-CN`.
    pub language: &'static str,
    pub commands: Vec<CommandInfo>,
}

/// An entry of the command menu.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CommandInfo {
    /// The word after the slash.
    pub name: &'static str,
    /// What it does, in at most 100 characters.
    pub description: String,
    /// The name of its one optional value, if it takes one.
    pub value: Option<&'static str>,
    /// Whether only the sender should see its answer, where the platform can do that.
    pub is_private: bool,
}

/// A value that a command takes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Choice {
    /// What a person reads.
    pub label: String,
    /// What they would type.
    pub value: String,
}

/// Who a bot is on its platform.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Identity {
    /// Its name, as people find it.
    pub name: String,
    /// A link that, with a code appended, opens a direct chat and sends `/start CODE`.
    pub start_link: Option<String>,
    /// A link that adds the bot to a server.
    pub invite_link: Option<String>,
}

/// What an adapter's `examine` found out about a bot whose token the platform accepts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diagnosis {
    /// Who the bot is.
    pub identity: Identity,
    /// Problems that keep messages from arriving, each with its fix.
    pub warnings: Vec<String>,
}

/// The state of the connection to a platform. Each reason names the cause and, if there is one, the
/// fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum BotHealth {
    /// Not connected yet.
    Starting,
    /// Events arrive.
    Up,
    /// Events arrive, but not all that should.
    Limited(String),
    /// No events arrive; the adapter keeps trying.
    Stalled(String),
    /// The adapter has given up until the config changes.
    Failed(String),
}
