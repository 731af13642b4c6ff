use serde_json::{Value, json};

use super::*;

/// Reads, as bot 1, something that person 7 did in channel 20 of server 10, with `fields` over it.
fn read(fields: Value) -> Option<Inbound> {
    let me = BotUser { id: UserId::new(1), application: ApplicationId::new(2), name: "bot".into() };
    let cache = Cache::default();
    let guild = json!({
        "id": "10",
        "channels": [{"id": "20", "type": 0, "parent_id": "15"}],
        "threads": [{"id": "30", "type": 11, "parent_id": "20"}],
        "roles": [{"id": "40", "permissions": "0"}, {"id": "41", "permissions": "0", "tags": {"bot_id": "1"}}],
    });
    cache.update_guild(guild, Some(me.id));
    let mut raw = json!({
        "id": "99", "type": 0, "guild_id": "10", "channel_id": "20", "content": "hi",
        "author": {"id": "7", "username": "al"}, "embeds": [],
        "user": {"id": "7", "username": "al"}, "application_id": "2", "token": "t",
    });
    raw.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    let reader =
        EventParser { account: &Account::new("discord", "default"), me: &me, cache: &cache };
    if raw["data"].is_object() {
        return reader.interaction(&Invocation::decode(raw)?);
    }
    let message = content::decode_message(raw)?;
    if message.edited_timestamp.is_some() {
        reader.edit(&message)
    } else {
        reader.message(&message)
    }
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
        (
            json!({"referenced_message": {"id": "5", "channel_id": "20", "author": {"id": "1"}}}),
            true,
        ),
        (
            json!({"mentions": [{"id": "8"}], "mention_roles": ["40"], "mention_everyone": true}),
            false,
        ),
    ] {
        assert_eq!(message(fields.clone()).addressed, addressed, "{fields}");
    }
}

#[test]
fn long_quotes_are_literal() {
    for (fields, expected) in [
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
    let file = json!({"id": "4", "filename": "a.txt", "content_type": "text/plain; charset=utf-8", "url": "u"});
    let found = message(json!({"content": "", "attachments": [file]})).attachments.remove(0);
    assert_eq!((found.mime.as_deref(), found.file()), (Some("text/plain"), Ok("u")));
}

#[test]
fn a_reply_brings_the_text_and_the_files_that_it_asks_about() {
    let body = json!({
        "id": "5", "channel_id": "20", "author": {"id": "8"}, "content": "look",
        "attachments": [{"id": "4", "url": "u"}],
    });
    let forward = json!({"id": "6", "channel_id": "20", "author": {"id": "8"}, "message_snapshots": [{"message": body}]});
    for (replied, text) in [(forward, "[Forwarded]\n> look"), (body, "look")] {
        let reply = message(json!({"referenced_message": replied}));
        let files: Vec<_> = reply.quoted_files.iter().map(|file| file.file()).collect();
        assert_eq!((reply.quoted.as_deref(), files), (Some(text), vec![Ok("u")]));
    }
}

#[test]
fn what_is_not_the_senders_text_is_given_as_labelled_text() {
    let embed = json!({
        "title": "Tea", "url": "https://example.org/t", "description": "Hot",
        "fields": [{"name": "Price", "value": "3"}], "footer": {"text": "Shop"},
    });
    let poll = json!({
        "question": {"text": "Lunch?"},
        "answers": [
            {"answer_id": 1, "poll_media": {"text": "Soup", "emoji": {"name": "🍲"}}},
            {"answer_id": 2, "poll_media": {"text": "Pie"}},
        ],
        "results": {"is_finalized": false, "answer_counts": [{"id": 2, "count": 3, "me_voted": false}]},
    });
    let container = json!({"type": 17, "components": [{"type": 10, "content": "Build passed"}]});
    for (mut fields, expected) in [
        (
            json!({"embeds": [embed, {"type": "image", "url": "u"}]}),
            "[Embed]\n> Tea\n> Hot\n> Price: 3\n> Shop\n> https://example.org/t",
        ),
        (json!({"poll": poll}), "[Poll]\n> Lunch?\n> - 🍲 Soup\n> - Pie (votes: 3)"),
        (
            json!({"sticker_items": [{"id": "3", "name": "Wave", "format_type": 99}]}),
            "[Sticker]\n> Wave",
        ),
        (json!({"components": [container]}), "[Embed]\n> Build passed"),
        (
            json!({"message_snapshots": [{"message": {"content": "/t max"}}]}),
            "[Forwarded]\n> /t max",
        ),
    ] {
        fields["content"] = "".into();
        let message = message(fields);
        assert_eq!((message.text.as_str(), message.with_extras("").as_str()), ("", expected));
    }
}

#[test]
fn a_mentioned_person_is_named() {
    let mentions =
        json!([{"id": "1"}, {"id": "8", "username": "bo"}, {"id": "9", "username": "cy"}]);
    let message = message(json!({"content": "<@1> greet <@8>", "mentions": mentions}));
    assert_eq!(message.extras, [Extra::new("Mentions", "<@8> is bo")]);
}

#[test]
fn a_text_near_either_length_limit_is_a_fragment() {
    for (length, expected) in [
        (1899, None),
        (1950, Some(Fragment::NearLimit)),
        (2000, Some(Fragment::AtLimit)),
        (2001, None),
        (4000, Some(Fragment::AtLimit)),
    ] {
        assert_eq!(message(json!({"content": "é".repeat(length)})).fragment, expected, "{length}");
    }
}

#[test]
fn each_edit_of_a_message_is_an_event_of_its_own() {
    let [first, second] = ["2026-01-01T00:00:00.1Z", "2026-01-01T00:00:00.2Z"]
        .map(|time| read(json!({"edited_timestamp": time})).unwrap());
    assert!(first.id != second.id && first.id != "99");
    assert!(
        matches!(first.event, InboundEvent::Edit(Message { id: Some(id), .. }) if id.0 == "99")
    );
}

#[test]
fn a_slash_command_is_the_text_that_could_have_been_typed() {
    let option = json!({"name": "level", "type": 3, "value": "high"});
    let slash =
        message(json!({"type": 2, "data": {"id": "3", "name": "think", "options": [option]}}));
    assert_eq!((slash.text.as_str(), slash.addressed), ("/think high", true));
    assert_eq!(message(json!({"type": 2, "data": {"id": "3", "name": "status"}})).text, "/status");
    assert_eq!(read(json!({"type": 2, "data": {"id": "3", "name": "status"}, "user": 5})), None);
}

#[test]
fn a_press_of_a_button_or_a_list_item_comes_from_who_pressed_it() {
    for data in [
        json!({"component_type": 2, "custom_id": "d"}),
        json!({"component_type": 3, "custom_id": "list", "values": ["d"]}),
    ] {
        let press = read(json!({
            "type": 3, "data": data,
            "member": {"nick": "Bo", "user": {"id": "8", "username": "bo"}, "permissions": "8192"},
            "message": {"id": "50", "channel_id": "20", "author": {"id": "1"}},
        }))
        .unwrap();
        let sender = Sender {
            id: Some("8".into()),
            name: "Bo".into(),
            username: Some("bo".into()),
            known_admin: true,
            ..Sender::default()
        };
        assert_eq!(press.origin.sender, sender);
        let menu = Some(MessageId("50".into()));
        assert_eq!(press.event, InboundEvent::ButtonPress { data: "d".into(), menu });
    }
}
