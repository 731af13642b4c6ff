use serde_json::json;
use thinkd_channel::Message;

use super::*;

fn batch(updates: &[Value]) -> Batch {
    let me = BotUser { id: 1, username: "my_bot".into(), can_read_all_group_messages: true };
    read(&Account::new("telegram", "default"), &me, updates)
}

/// An update with a message from person 7 in group -100, with `fields` laid over it.
fn update(fields: Value) -> Value {
    let mut message = json!({
        "message_id": 5, "date": 99, "chat": {"id": -100, "type": "supergroup"},
        "from": {"id": 7, "first_name": "Al", "last_name": "Bo"},
    });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"update_id": 10, "message": message})
}

fn event(fields: Value) -> Inbound {
    batch(&[update(fields)]).events.remove(0)
}

fn message(fields: Value) -> Message {
    let InboundEvent::Message(message) = event(fields).event else { panic!("not a message") };
    message
}

fn literal(message: &Message) -> Vec<&str> {
    message.literal.iter().map(|range| &message.text[range.clone()]).collect()
}

fn entity(kind: &str, offset: u64, length: u64) -> Value {
    json!({"type": kind, "offset": offset, "length": length})
}

#[test]
fn unsupported_updates_are_skipped_and_the_rest_are_parsed() {
    let events = batch(&[
        json!("garbage"),
        json!({"update_id": 1, "confetti_added": {}}),
        json!({"update_id": 2, "edited_message": update(json!({"text": "x"}))["message"]}),
        update(json!({"text": "x", "chat": {"id": 7, "type": "hologram"}})),
        update(json!({"text": "x", "from": {"id": 8, "is_bot": true}})),
        update(json!({"new_chat_members": []})),
        update(json!({"text": "hi", "entities": [entity("date_time", 0, 2), {"type": 5}]})),
    ])
    .events;
    assert_eq!(events.iter().map(|event| &*event.id).collect::<Vec<_>>(), ["1:10:99"]);
    assert_eq!(
        events[0].origin.sender,
        Sender { id: Some("7".into()), name: "Al Bo".into(), ..Sender::default() }
    );
}

#[test]
fn code_quotes_and_forwards_are_literal() {
    let entities = [entity("code", 3, 7), entity("bold", 0, 2), entity("blockquote", 11, u64::MAX)];
    let captioned = message(json!({"caption": "😀 /t high é!", "caption_entities": entities}));
    assert_eq!(literal(&captioned), ["/t high", "é!"]);
    assert_eq!(literal(&message(json!({"text": "/t max", "forward_origin": {}}))), ["/t max"]);
}

#[test]
fn only_mentions_of_and_replies_to_this_bot_address_it() {
    let opener = json!({"from": {"id": 1}, "forum_topic_created": {}});
    for (fields, addressed) in [
        (json!({"text": "@My_Bot hi", "entities": [entity("mention", 0, 7)]}), true),
        (json!({"text": "@my_bot2 hi", "entities": [entity("mention", 0, 8)]}), false),
        (json!({"text": "/t@my_bot", "entities": [entity("bot_command", 0, 9)]}), true),
        (json!({"text": "/t@else_bot", "entities": [entity("bot_command", 0, 11)]}), false),
        (
            json!({"text": "@my_bot", "entities": [entity("mention", 0, 7)], "forward_origin": {}}),
            false,
        ),
        (json!({"text": "hi", "reply_to_message": {"from": {"id": 1}}}), true),
        (json!({"text": "hi", "reply_to_message": opener}), false),
    ] {
        assert_eq!(message(fields.clone()).addressed, addressed, "{fields}");
    }
}

#[test]
fn a_reply_quotes_the_chosen_excerpt_or_else_everything() {
    let mut fields = json!({"text": "why?", "reply_to_message": {"caption": "all of it"}});
    assert_eq!(message(fields.clone()).quoted.unwrap(), "all of it");
    fields["quote"] = json!({"text": "of"});
    assert_eq!(message(fields).quoted.unwrap(), "of");
}

#[test]
fn a_reply_brings_the_file_that_it_asks_about() {
    let reply = |to| message(json!({"text": "what is this?", "reply_to_message": to}));
    let about_photo = reply(json!({"photo": [{"file_id": "p"}]}));
    assert_eq!((about_photo.quoted_files[0].file(), about_photo.attachments.len()), (Ok("p"), 0));
    assert_eq!(reply(json!({"sticker": {"file_id": "s"}})).quoted_files, []);
}

#[test]
fn a_thread_is_a_topic_only_with_the_flag() {
    let topic = event(json!({"text": "x", "message_thread_id": 4, "is_topic_message": true}));
    assert_eq!(topic.origin.place, ChatKind::Group { rooms: vec!["-100".into(), "4".into()] });
    assert_eq!(event(json!({"text": "x", "message_thread_id": 4})).origin.address.topic, None);
}

#[test]
fn an_anonymous_admin_has_no_id() {
    let from = json!({"id": 1_087_968_824, "is_bot": true});
    let sent =
        event(json!({"text": "x", "from": from, "sender_chat": {"id": -100, "title": "Club"}}));
    assert_eq!(sent.origin.sender, Sender { id: None, name: "Club".into(), known_admin: true });
}

#[test]
fn a_migration_names_the_new_chat() {
    assert_eq!(
        event(json!({"migrate_to_chat_id": -200})).event,
        InboundEvent::Moved { chat: "-200".into() }
    );
}

#[test]
fn an_album_is_one_message_with_its_largest_photos() {
    let photo =
        |id: &str| json!([{"file_id": id, "width": 900}, {"file_id": "small", "width": 90}]);
    let events = batch(&[
        update(json!({"media_group_id": "g", "photo": photo("a"), "caption": "look"})),
        update(json!({"media_group_id": "g", "photo": photo("b")})),
        update(json!({"location": {}})),
    ])
    .events;
    let files = |inbound: &Inbound| match &inbound.event {
        InboundEvent::Message(message) => {
            json!(message.attachments.iter().map(|a| (&a.name, &a.handle)).collect::<Vec<_>>())
        }
        _ => Value::Null,
    };
    let expected = [json!([["photo", "a"], ["photo", "b"]]), json!([["location", null]])];
    assert_eq!(events.iter().map(files).collect::<Vec<_>>(), expected);
}

#[test]
fn a_rich_message_is_read_as_text() {
    let mention = json!({"type": "mention", "text": "@my_bot", "username": "my_bot"});
    let rich = message(json!({"rich_message": {"blocks": [
        {"type": "paragraph", "text": [mention, " try ", {"type": "code", "text": "/t max"}]},
        {"type": "list", "items": [{"label": "1.", "blocks": [{"type": "paragraph", "text": "a"}]}]},
        {"type": "table", "cells": [[{"text": "b"}, {"text": "c"}]]},
    ]}}));
    assert_eq!(rich.text, "@my_bot try /t max\n1. a\nb | c");
    assert_eq!((literal(&rich), rich.addressed), (vec!["/t max"], true));
}

#[test]
fn every_press_is_answered_even_without_its_message() {
    let press = |id: &str, message: Value| json!({"update_id": 1, "callback_query": {"id": id, "from": {"id": 7}, "data": "d", "message": message}});
    let old = json!({"message_id": 5, "date": 0, "chat": {"id": 7, "type": "private"}});
    let batch = batch(&[press("a", Value::Null), press("b", old)]);
    assert_eq!(batch.presses, [("a".into(), None), ("b".into(), Some(0))]);
    assert_eq!(batch.events[0].event, InboundEvent::ButtonPress { data: "d".into(), menu: None });
}

#[test]
fn a_stopped_draft_may_be_named_by_number_or_string() {
    for (draft, expected) in [(json!(42), 42), (json!("42"), 42), (json!("-1"), u64::MAX)] {
        let stop = json!({"chat": {"id": 7, "type": "private"}, "draft_id": draft});
        let events = batch(&[json!({"update_id": 1, "stopped_message_generation": stop})]).events;
        assert_eq!(events[0].event, InboundEvent::StopDraft(expected));
        assert_eq!(events[0].origin.sender.id.as_deref(), Some("7"));
    }
}
