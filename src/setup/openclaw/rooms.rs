//! The rules of groups, topics, servers and channels.

use serde_json::{Value, json};

use super::{Report, channels::has_anyone, children, ids::Lists, strings};
use crate::config::{GroupPolicy, Id};

/// The keys of a room that list the rooms within it.
const WITHIN: [&str; 2] = ["topics", "channels"];

/// Respells each room in `list`, and the rooms within.
pub(super) fn clean(mut list: Option<&mut Value>, path: &str, lists: &Lists, report: &mut Report) {
    let mut has_names = false;
    let mut has_ids = false;
    for (id, path, room) in children(list.as_deref_mut(), path) {
        // A name stays, since a list without entries would admit every room.
        if !Id::from(json!(id)).is_valid_on(lists.platform) {
            has_names = true;
            report.changed.insert(path.clone(), "matches nothing until you write its id".into());
        }
        has_ids |= id != "*";
        let Some(room) = room.as_object_mut() else {
            *room = json!({ "enabled": false });
            report.changed.insert(path, "switched off: it is no table".into());
            continue;
        };
        for key in ["users", "allowFrom"] {
            if let Some(mut people) = room.remove(key) {
                lists.translate(&mut people, &format!("{path}.{key}"), report);
                room.insert("allowFrom".into(), people);
            }
        }
        if room.get("roles").is_some_and(|roles| *roles != json!([]))
            && !room.contains_key("allowFrom")
        {
            let how = "set to nobody: thinkd has no roles, so list the people";
            report.change(room, &path, "allowFrom", json!([]), how);
        }
        if room.remove("allow") == Some(false.into()) {
            room.insert("enabled".into(), false.into());
        }
        if room.contains_key("agentId") {
            let how = "set to false until a binding leads to its agent";
            report.change(room, &path, "enabled", false.into(), how);
        }
        for key in WITHIN {
            clean(room.get_mut(key), &format!("{path}.{key}"), lists, report);
        }
    }
    let Some(list) = list.and_then(Value::as_object_mut) else { return };
    let nests = list.get("*").is_some_and(|any| WITHIN.iter().any(|key| any.get(key).is_some()));
    if let Some(mut any) = (has_names || has_ids && nests).then(|| list.remove("*")).flatten() {
        let why = "in thinkd it would also hold for the rooms that are listed beside it";
        report.leave_out(&mut any, &format!("{path}.*"), why);
    }
}

/// Who may speak around a room.
pub(super) struct People {
    /// Those who may, unless the room says otherwise.
    pub(super) admitted: Value,
    /// Those who may if the room's own `groupPolicy` is `allowlist`.
    pub(super) listed: Value,
}

/// Gives each room in `list` the senders that it had. In thinkd a room inherits from `*`, and from
/// a disabled room around it only what it does not set itself.
pub(super) fn settle(list: &mut Value, path: &str, around: &People, report: &mut Report) {
    let any = match list["*"]["groupPolicy"].as_str().and_then(GroupPolicy::parse) {
        Some(GroupPolicy::Open) => list["*"].get("allowFrom").cloned().or(Some(json!(["*"]))),
        _ => list["*"].get("allowFrom").cloned(),
    };
    for (id, path, room) in children(Some(list), path) {
        let Some(room) = room.as_object_mut() else { continue };
        let policy = room.remove("groupPolicy");
        let policy = policy.map(|word| word.as_str().and_then(GroupPolicy::parse));
        let senders = match policy {
            Some(None | Some(GroupPolicy::Disabled)) => {
                report.change(
                    room,
                    &path,
                    "enabled",
                    false.into(),
                    "set to false, for groupPolicy",
                );
                None
            }
            _ if room.contains_key("allowFrom") => None,
            Some(Some(GroupPolicy::Open)) => Some(json!(["*"])),
            Some(Some(GroupPolicy::Allowlist)) => Some(around.listed.clone()),
            None => any.as_ref().filter(|_| id != "*").map(|any| in_both(any, &around.admitted)),
        };
        if let Some(senders) = senders {
            report.change(room, &path, "allowFrom", senders, "set to those who could speak here");
        }
        let own = room.get("allowFrom");
        let people = People {
            admitted: own.unwrap_or(&around.admitted).clone(),
            listed: own.unwrap_or(&around.listed).clone(),
        };
        let off = room.get("enabled") == Some(&false.into());
        for key in WITHIN {
            let path = format!("{path}.{key}");
            match room.get_mut(key) {
                Some(within) if off => report.leave_out(within, &path, "its room is switched off"),
                Some(within) => settle(within, &path, &people, report),
                None => {}
            }
        }
    }
}

fn in_both(one: &Value, other: &Value) -> Value {
    if has_anyone(one) {
        return other.clone();
    }
    strings(one).filter(|id| has_anyone(other) || strings(other).any(|too| too == *id)).collect()
}
