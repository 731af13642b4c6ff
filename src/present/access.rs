//! What strangers and owners read about pairing and approvals.

use std::time::Duration;

use super::{ButtonAction, Notice, single_line};
use crate::config::Person;

/// Refuses a press or a slash command by somebody who may not use the bot here.
pub const NO_ACCESS: &str = "You do not have access to this bot here.";
/// Refuses a press that only an owner may make.
pub const OWNERS_ONLY: &str = "Only an owner can do that.";
/// Tells a person that they were paired.
pub const PAIRED: &str = "You are approved. Send your message again to start.";
/// Greets the first owner.
pub const OWNER: &str = "You are now this bot's owner. Ask me anything, or see /help.";

/// Gives a stranger their pairing code.
pub fn pairing_code(person: &Person, code: &str) -> String {
    format!(
        "I don't know you yet ({person}). Your pairing code is {code}, good for one hour. The owner \
         can let you in with:\n\nthinkd pairing approve {code}"
    )
}

/// Asks an owner to approve a pairing code.
pub fn pairing_request(person: &Person, name: &str, code: &str) -> Notice {
    Notice {
        text: format!(
            "{person}, who goes by \"{}\", asks to use this bot. Code: {code}",
            single_line(name, 64)
        ),
        buttons: ButtonAction::Pair(code.into()).button("Approve").into_iter().collect(),
    }
}

/// Tells an owner that their approval took effect.
pub fn approved(person: &Person) -> String {
    format!("{person} is approved.")
}

/// Asks an owner whether a command may run. The command is shown whole.
pub fn approval_request(id: &str, person: &str, command: &str, life: Duration) -> Notice {
    let time = match life.as_secs() {
        seconds @ 120.. => format!("{} minutes", seconds / 60),
        seconds => format!("{seconds} s"),
    };
    let button = |allow, label| ButtonAction::ApprovalDecision(id.into(), allow).button(label);
    Notice {
        text: format!(
            "Run this command for {person}? An owner can decide within {time}.\n\n{command}"
        ),
        buttons: [button(true, "Allow"), button(false, "Deny")].into_iter().flatten().collect(),
    }
}

/// Takes the place of an approval request once it is decided.
pub fn verdict(command: &str, allowed: bool) -> String {
    format!("{}: {}", if allowed { "Allowed" } else { "Denied" }, super::truncate(command, 1500))
}
