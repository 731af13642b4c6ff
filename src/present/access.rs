//! Messages about pairing, allowing groups and approving commands.

use std::time::Duration;

use super::{ButtonAction, Notice};
use crate::{
    config::Person,
    session::Name,
    text::{self, Text, truncate},
};

/// Asks an owner to approve or deny a pairing code.
pub fn pairing_request(person: &Person, name: &Name, code: &str) -> Notice {
    let buttons = [
        ButtonAction::Pair(code.into()).button(text::button_approve()),
        ButtonAction::DenyPairing(code.into()).button(text::button_deny()),
    ];
    Notice {
        text: text::pairing_request(person.to_string(), name.to_string(), code),
        buttons: buttons.into_iter().flatten().collect(),
    }
}

/// Asks an owner to allow a group that the bot was added to.
pub fn group_request(group: &str, added_by: Option<String>, code: &str) -> Notice {
    let button = |allow, label| ButtonAction::GroupDecision(code.into(), allow).button(label);
    let buttons = [button(true, text::button_allow()), button(false, text::button_deny())];
    let added_by = added_by.map(text::group_added_by);
    Notice {
        text: Text::lines([text::group_request(group)].into_iter().chain(added_by)),
        buttons: buttons.into_iter().flatten().collect(),
    }
}

/// Asks an owner to allow a command, a URL on `host`, or a diff of the instruction `file`. None is
/// truncated here.
pub fn approval_request(
    id: &str,
    person: &str,
    shown: &str,
    file: Option<&str>,
    host: Option<&str>,
    offers_always: bool,
    timeout: Duration,
) -> Notice {
    let time = match timeout.as_secs() {
        seconds @ 120.. => text::minutes(seconds / 60),
        seconds => text::seconds(seconds),
    };
    let button = |allow, label| ButtonAction::ApprovalDecision(id.into(), allow).button(label);
    let always = ButtonAction::AllowAlways(id.into())
        .button(text::button_always())
        .filter(|_| offers_always);
    let buttons = [button(true, text::button_allow()), always, button(false, text::button_deny())];
    Notice {
        text: match (file, host) {
            (Some(file), _) => text::change_approval_request(file, person, time, shown),
            (None, Some(host)) => text::fetch_approval_request(host, person, time, shown),
            (None, None) => text::approval_request(person, time, shown),
        },
        buttons: buttons.into_iter().flatten().collect(),
    }
}

/// Replaces an approval request once an owner has answered "Always".
pub fn always_allowed(command: &str, host: Option<&str>) -> Text {
    text::always_allowed(truncate(host.unwrap_or(command), 1500))
}

/// Replaces an approval request once an owner has decided.
pub fn decision(command: &str, allowed: bool) -> Text {
    let command = truncate(command, 1500);
    if allowed { text::command_allowed(command) } else { text::command_denied(command) }
}
