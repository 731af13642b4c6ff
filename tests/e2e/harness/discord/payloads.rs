//! Discord's objects, with every field that its published types require.

use serde_json::{Value, json};

use super::{super::items, BOT, GUILD, SERVER_OWNER};

pub(super) const TIME: &str = "2026-01-01T00:00:00+00:00";

/// Adds the fields of `more` to `base`. Unlike a merge patch, it keeps those that are `null`.
pub(super) fn with(mut base: Value, more: Value) -> Value {
    let Value::Object(more) = more else { panic!("not an object: {more}") };
    base.as_object_mut().unwrap().extend(more);
    base
}

pub(super) fn me() -> Value {
    with(person(BOT), json!({"username": "demo", "global_name": null, "bot": true}))
}

pub(super) fn person(user: u64) -> Value {
    json!({
        "id": user.to_string(), "username": format!("user{user}"),
        "global_name": format!("User{user}"), "discriminator": "0", "avatar": null,
    })
}

/// The fields that a message shares with the snapshot in a forward.
pub(super) fn snapshot(content: &str) -> Value {
    json!({
        "type": 0, "content": content, "timestamp": TIME, "edited_timestamp": null,
        "mentions": [], "mention_roles": [], "attachments": [], "embeds": [],
    })
}

pub(super) fn message(id: u64, channel: &str, author: Value, content: &str) -> Value {
    let own = json!({
        "id": id.to_string(), "channel_id": channel, "author": author,
        "tts": false, "mention_everyone": false, "pinned": false,
    });
    with(snapshot(content), own)
}

pub(super) fn interaction(id: u64, kind: u8, data: Value) -> Value {
    json!({
        "id": id.to_string(), "application_id": BOT.to_string(), "type": kind, "data": data,
        "token": format!("canary{id}"), "version": 1, "locale": "en-US", "app_permissions": "0",
        "entitlements": [], "authorizing_integration_owners": {}, "attachment_size_limit": 10 << 20,
    })
}

pub(super) fn command(name: &str, value: Option<&str>, is_focused: bool) -> Value {
    let option = |value| {
        let option = json!({"name": "value", "type": 3, "value": value});
        if is_focused { with(option, json!({"focused": true})) } else { option }
    };
    json!({"id": "1", "name": name, "type": 1, "options": Vec::from_iter(value.map(option))})
}

pub(super) fn registered_command(command: &Value) -> Value {
    let option = |it: &Value| json!({"type": it["type"], "name": it["name"], "description": it["description"]});
    json!({
        "id": "1", "application_id": BOT.to_string(), "type": 1, "version": "1",
        "name": command["name"], "description": command["description"],
        "options": items(&command["options"]).iter().map(option).collect::<Vec<_>>(),
        "default_member_permissions": null,
    })
}

pub(super) fn application(flags: u64) -> Value {
    json!({
        "id": BOT.to_string(), "name": "demo", "icon": null, "description": "", "summary": "",
        "bot_public": false, "bot_require_code_grant": false, "verify_key": "0", "team": null,
        "flags": flags, "flags_new": flags.to_string(),
    })
}

pub(super) fn direct_channel(id: &str) -> Value {
    json!({"id": id, "type": 1, "name": null})
}

pub(super) fn role(id: u64, permissions: u64) -> Value {
    json!({
        "id": id.to_string(), "name": format!("role{id}"), "permissions": permissions.to_string(),
        "color": 0, "colors": {"primary_color": 0, "secondary_color": null, "tertiary_color": null},
        "hoist": false, "position": 0, "managed": false, "mentionable": false, "flags": 0,
    })
}

pub(super) fn guild(roles: Vec<Value>) -> Value {
    let mut guild = json!({
        "id": GUILD.to_string(), "name": "Harbour", "owner_id": SERVER_OWNER.to_string(),
        "roles": roles, "emojis": [], "features": [], "afk_timeout": 300,
        "preferred_locale": "en-US", "premium_progress_bar_enabled": false,
    });
    let unset = "icon splash discovery_splash banner description afk_channel_id application_id \
        system_channel_id rules_channel_id vanity_url_code public_updates_channel_id hub_type \
        safety_alerts_channel_id incidents_data";
    unset.split(' ').for_each(|field| guild[field] = Value::Null);
    let zero = "verification_level default_message_notifications explicit_content_filter mfa_level \
        system_channel_flags premium_tier nsfw_level";
    zero.split(' ').for_each(|field| guild[field] = 0.into());
    guild
}

/// What `GUILD_CREATE` adds to a server.
pub(super) fn guild_state(channels: Vec<Value>) -> Value {
    json!({
        "joined_at": TIME, "large": false, "member_count": 3, "channels": channels, "threads": [],
        "voice_states": [], "members": [], "presences": [], "stage_instances": [],
        "guild_scheduled_events": [], "soundboard_sounds": [],
    })
}
