//! Warns of a config under which an owner's chat is not their own.

use crate::config::{Config, DmScope};

/// As (key, warning).
pub(super) fn sharing_warning(config: &Config) -> Option<(String, String)> {
    let text = "All direct chats share one history under \"main\", so no chat gets USER.md, \
        MEMORY.md or a person's notes. Remove the key to give each person their own chat. To keep \
        one history across platforms, link a person's ids in session.identityLinks.";
    (config.people.dm_scope == DmScope::Main && !config.bots.is_empty())
        .then(|| ("session.dmScope".into(), text.into()))
}
