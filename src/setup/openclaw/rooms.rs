//! The rules of groups, topics, servers and channels.

use serde_json::{Value, json};

use super::{ImportReport, Table, channels::has_wildcard, children, ids::IdTranslator, strings};
use crate::config::{GroupPolicy, Id};

/// The keys of a room that list the rooms within it.
const NESTED_ROOM_KEYS: [&str; 2] = ["topics", "channels"];

/// Calls `action` with the id, path and table of each room below a channel, a bot or a room.
pub(super) fn visit(
    parent: &mut Value,
    path: &str,
    action: &mut impl FnMut(&str, &str, &mut Table),
) {
    for (key, path, list) in children(Some(parent), path) {
        let has_rooms = key == "groups" || key == "guilds" || NESTED_ROOM_KEYS.contains(&&*key);
        let members = children(Some(list).filter(|_| has_rooms || key == "accounts"), &path);
        for (id, path, member) in members {
            if let Some(room) = member.as_object_mut().filter(|_| has_rooms) {
                action(&id, &path, room);
            }
            visit(member, &path, action);
        }
    }
}

/// Gives each listed room the model that `channels.modelByChannel` names for it.
pub(super) fn apply_models(tree: &mut Value, report: &mut ImportReport) {
    let Some(mut models) = tree.pointer_mut("/channels/modelByChannel").map(Value::take) else {
        return;
    };
    for (channel, path, by_room) in children(Some(&mut models), "channels.modelByChannel") {
        let Some(section) = tree["channels"].get_mut(&channel) else {
            report.leave_out(by_room, &path, "the config has no such channel");
            continue;
        };
        for (wanted, path, model) in children(Some(by_room), &path) {
            let mut is_listed = false;
            visit(section, "", &mut |id, _, room| {
                if id == wanted {
                    is_listed = true;
                    room.insert("model".into(), model.clone());
                }
            });
            if !is_listed {
                let reason = "only a listed group or channel can have a model; use /model there";
                report.leave_out(model, &path, reason);
            }
        }
    }
}

/// Rewrites the keys of each room in `list`, and of nested rooms, in thinkd's spelling.
pub(super) fn normalize_keys(
    mut list: Option<&mut Value>,
    path: &str,
    ids: &IdTranslator,
    report: &mut ImportReport,
) {
    let mut has_names = false;
    let mut has_ids = false;
    for (id, path, room) in children(list.as_deref_mut(), path) {
        // A name stays, since a list without entries would admit every room.
        if !Id::from(json!(id)).is_valid_on(ids.platform) {
            has_names = true;
            report.changed.insert(
                path.clone(),
                "matches nothing until you replace the name with an id".into(),
            );
        }
        has_ids |= id != "*";
        let Some(room) = room.as_object_mut() else {
            *room = json!({ "enabled": false });
            report.changed.insert(path, "disabled, because it is not a table".into());
            continue;
        };
        for key in ["users", "allowFrom"] {
            if let Some(mut people) = room.remove(key) {
                ids.translate(&mut people, &format!("{path}.{key}"), report);
                room.insert("allowFrom".into(), people);
            }
        }
        if room.get("roles").is_some_and(|roles| *roles != json!([]))
            && !room.contains_key("allowFrom")
        {
            let description = "set to nobody: thinkd has no roles, so list the people";
            report.change(room, &path, "allowFrom", json!([]), description);
        }
        if room.remove("allow") == Some(false.into()) {
            room.insert("enabled".into(), false.into());
        }
        if room.contains_key("agentId") {
            let description = "set to false; enable it after you add a binding for its agent";
            report.change(room, &path, "enabled", false.into(), description);
        }
        for key in NESTED_ROOM_KEYS {
            normalize_keys(room.get_mut(key), &format!("{path}.{key}"), ids, report);
        }
    }
    let Some(list) = list.and_then(Value::as_object_mut) else { return };
    let nests =
        list.get("*").is_some_and(|any| NESTED_ROOM_KEYS.iter().any(|key| any.get(key).is_some()));
    if let Some(mut any) = (has_names || has_ids && nests).then(|| list.remove("*")).flatten() {
        for room in list.values_mut().filter_map(Value::as_object_mut) {
            any.get("tools").map(|tools| room.entry("tools").or_insert(tools.clone()));
        }
        let reason = "in thinkd it would also apply to the rooms that are listed beside it";
        report.leave_out(&mut any, &format!("{path}.*"), reason);
    }
}

/// The senders that a room inherits.
pub(super) struct Senders {
    /// The senders who are admitted unless the room has its own rule.
    pub(super) admitted: Value,
    /// The senders who are admitted if the room's own `groupPolicy` is `allowlist`.
    pub(super) listed: Value,
}

/// Gives each room in `list` the senders that it had in OpenClaw. In thinkd, a room inherits from
/// `*`, and a room inside a disabled one can enable itself again.
pub(super) fn apply_senders(
    list: &mut Value,
    path: &str,
    outer: &Senders,
    report: &mut ImportReport,
) {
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
                    "set to false, because of its groupPolicy",
                );
                None
            }
            _ if room.contains_key("allowFrom") => None,
            Some(Some(GroupPolicy::Open)) => Some(json!(["*"])),
            Some(Some(GroupPolicy::Allowlist)) => Some(outer.listed.clone()),
            None => {
                any.as_ref().filter(|_| id != "*").map(|any| intersection(any, &outer.admitted))
            }
        };
        if let Some(senders) = senders {
            report.change(
                room,
                &path,
                "allowFrom",
                senders,
                "set to the people who could write here in OpenClaw",
            );
        }
        let own = room.get("allowFrom");
        let people = Senders {
            admitted: own.unwrap_or(&outer.admitted).clone(),
            listed: own.unwrap_or(&outer.listed).clone(),
        };
        let off = room.get("enabled") == Some(&false.into());
        for key in NESTED_ROOM_KEYS {
            let path = format!("{path}.{key}");
            match room.get_mut(key) {
                Some(within) if off => {
                    report.leave_out(within, &path, "the room that contains it is disabled")
                }
                Some(within) => apply_senders(within, &path, &people, report),
                None => {}
            }
        }
    }
}

fn intersection(one: &Value, other: &Value) -> Value {
    if has_wildcard(one) {
        return other.clone();
    }
    strings(one).filter(|id| has_wildcard(other) || strings(other).any(|too| too == *id)).collect()
}
