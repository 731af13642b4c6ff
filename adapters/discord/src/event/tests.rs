use serde_json::json;

use super::*;

/// Reads, as bot 1, something that person 7 did in channel 20 of server 10, with `fields` over it.
fn read(fields: Value) -> Option<Inbound> {
    let me = BotUser::read(&json!({"id": "1", "username": "bot"}), &json!({"id": "2"})).unwrap();
    let cache = Cache::default();
    let guild = json!({
        "id": "10",
        "channels": [{"id": "20", "type": 0, "parent_id": "15"}],
        "threads": [{"id": "30", "type": 11, "parent_id": "20"}],
        "roles": [{"id": "40", "permissions": "0"}, {"id": "41", "permissions": "0", "tags": {"bot_id": "1"}}],
    });
    cache.update_guild(guild, Some(me.id.into()));
    let mut raw = json!({
        "id": "99", "type": 0, "guild_id": "10", "channel_id": "20", "content": "hi",
        "author": {"id": "7", "username": "al"},
    });
    raw.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let reader =
        EventParser { account: &Account::new("discord", "default"), me: &me, cache: &cache };
    if raw["data"].is_object() { reader.interaction(&raw) } else { reader.message(&raw) }
}

fn message(fields: Value) -> Message {
    let InboundEvent::Message(message) = read(fields).unwrap().event else {
        panic!("not a message")
    };
    message
}

#[test]
fn only_messages_from_people_are_parsed() {
    for fields in [
        json!({"author": {"id": "8", "bot": true}}),
        json!({"webhook_id": "5"}),
        json!({"type": 18}),
        json!({"content": ""}),
        json!({"channel_id": "../x"}),
    ] {
        assert_eq!(read(fields.clone()), None, "{fields}");
    }
}

#[test]
fn rooms_are_server_channel_and_thread() {
    let group =
        |rooms: &[&str]| ChatKind::Group { rooms: rooms.iter().map(|&id| id.into()).collect() };
    for (fields, chat, place) in [
        (json!({}), "20", group(&["10", "20"])),
        (json!({"channel_id": "30"}), "30", group(&["10", "20", "30"])),
        (json!({"guild_id": null}), "user:7", ChatKind::Direct),
    ] {
        let origin = read(fields).unwrap().origin;
        assert_eq!((origin.address.chat.as_str(), origin.place), (chat, place));
    }
}

#[test]
fn mentions_of_the_bot_or_its_role_and_replies_address_it() {
    for (fields, addressed) in [
        (json!({"mentions": [{"id": "1"}]}), true),
        (json!({"mention_roles": ["41"]}), true),
        (json!({"referenced_message": {"author": {"id": "1"}}}), true),
        (
            json!({"mentions": [{"id": "8"}], "mention_roles": ["40"], "mention_everyone": true}),
            false,
        ),
    ] {
        assert_eq!(message(fields.clone()).addressed, addressed, "{fields}");
    }
}

#[test]
fn forwards_and_long_quotes_are_literal() {
    for (fields, expected) in [
        (
            json!({"content": "", "message_snapshots": [{"message": {"content": "/t max"}}]}),
            "/t max",
        ),
        (json!({"content": "see\n>>> a\n\n/t max"}), ">>> a\n\n/t max"),
        (json!({"content": "```py\n>>> 1\n```\n/t max"}), ""),
    ] {
        let message = message(fields);
        let literal: String =
            message.literal.iter().map(|range| &message.text[range.clone()]).collect();
        assert_eq!(literal, expected);
    }
}

#[test]
fn a_file_has_its_bare_media_type() {
    let file =
        json!({"filename": "a.txt", "content_type": "text/plain; charset=utf-8", "url": "u"});
    let found = message(json!({"content": "", "attachments": [file]})).attachments.remove(0);
    assert_eq!((found.mime.as_deref(), found.file()), (Some("text/plain"), Ok("u")));
}

#[test]
fn a_reply_brings_the_text_and_the_files_that_it_asks_about() {
    let body = json!({"content": "look", "attachments": [{"url": "u"}], "poll": {}});
    for replied in [json!({"content": "", "message_snapshots": [{"message": body}]}), body] {
        let reply = message(json!({"referenced_message": replied}));
        let files: Vec<_> = reply.quoted_files.iter().map(Attachment::file).collect();
        assert_eq!((reply.quoted.as_deref(), files), (Some("look"), vec![Ok("u")]));
    }
}

#[test]
fn a_slash_command_is_the_text_that_could_have_been_typed() {
    let slash = message(
        json!({"type": SLASH_COMMAND, "data": {"name": "think", "options": [{"value": "high"}]}}),
    );
    assert_eq!((slash.text.as_str(), slash.addressed), ("/think high", true));
    assert_eq!(message(json!({"type": SLASH_COMMAND, "data": {"name": "status"}})).text, "/status");
}

#[test]
fn the_sender_of_a_button_press_is_who_pressed_it() {
    let press = read(json!({
        "type": BUTTON_PRESS, "data": {"custom_id": "d"}, "author": null,
        "member": {"nick": "Bo", "user": {"id": "8"}}, "message": {"id": "50", "author": {"id": "1"}},
    }))
    .unwrap();
    assert_eq!(
        press.origin.sender,
        Sender { id: Some("8".into()), name: "Bo".into(), ..Sender::default() }
    );
    assert_eq!(
        press.event,
        InboundEvent::ButtonPress { data: "d".into(), menu: Some(MessageId("50".into())) }
    );
}
