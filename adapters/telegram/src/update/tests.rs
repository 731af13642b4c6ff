use serde_json::json;
use teloxide_core::types::UserId;
use thinkd_channel::{Fragment, Message};

use super::*;

fn batch(updates: &[Value]) -> Batch {
    let me =
        BotUser { id: UserId(1), username: "my_bot".into(), can_read_all_group_messages: true };
    read(&Account::new("telegram", "default"), &me, updates)
}

/// An update with a message from person 7 in group -100, with `fields` laid over it.
fn update(fields: Value) -> Value {
    let mut message = json!({
        "message_id": 5, "date": 99, "chat": {"id": -100, "type": "supergroup"},
        "from": {"id": 7, "is_bot": false, "first_name": "Al", "last_name": "Bo"},
    });
    message.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"update_id": 10, "message": message})
}

fn user(id: u64, is_bot: bool) -> Value {
    json!({"id": id, "is_bot": is_bot, "first_name": "Cy"})
}

fn file(id: &str, width: u32) -> Value {
    json!({"file_id": id, "file_unique_id": id, "width": width, "height": 1})
}

/// The fields of a reply to a message with `fields`.
fn reply_to(fields: Value) -> Value {
    json!({"text": "why?", "reply_to_message": update(fields)["message"]})
}

fn as_text(fields: Value) -> String {
    let message = message(fields);
    message.with_extras(&message.text)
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
        update(json!({"text": "x", "chat": {"id": 7, "type": "hologram"}})),
        update(json!({"text": "x", "from": user(8, true)})),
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
fn code_and_quotes_are_literal() {
    let entities = [entity("code", 3, 7), entity("bold", 0, 2), entity("blockquote", 11, u64::MAX)];
    let photo = [file("p", 1)];
    let captioned =
        message(json!({"photo": photo, "caption": "😀 /t high é!", "caption_entities": entities}));
    assert_eq!(literal(&captioned), ["/t high", "é!"]);
}

#[test]
fn only_mentions_of_and_replies_to_this_bot_address_it() {
    let opener =
        json!({"from": user(1, true), "forum_topic_created": {"name": "T", "icon_color": 0}});
    for (fields, addressed) in [
        (json!({"text": "@My_Bot hi", "entities": [entity("mention", 0, 7)]}), true),
        (json!({"text": "@my_bot2 hi", "entities": [entity("mention", 0, 8)]}), false),
        (json!({"text": "/t@my_bot", "entities": [entity("bot_command", 0, 9)]}), true),
        (json!({"text": "/t@else_bot", "entities": [entity("bot_command", 0, 11)]}), false),
        (
            json!({"text": "@my_bot", "entities": [entity("mention", 0, 7)], "forward_origin": {}}),
            false,
        ),
        (reply_to(json!({"from": user(1, true), "rich_message": {"blocks": []}})), true),
        (reply_to(opener), false),
    ] {
        assert_eq!(message(fields.clone()).addressed, addressed, "{fields}");
    }
}

#[test]
fn a_reply_quotes_the_chosen_excerpt_or_else_everything() {
    let mut fields = reply_to(json!({"photo": [file("p", 1)], "caption": "all of it"}));
    assert_eq!(message(fields.clone()).quoted.unwrap(), "all of it");
    fields["quote"] = json!({"text": "of", "position": 4});
    assert_eq!(message(fields).quoted.unwrap(), "of");
}

#[test]
fn a_reply_brings_the_file_that_it_asks_about() {
    let reply = |to| message(reply_to(to));
    let about_photo = reply(json!({"photo": [file("small", 90), file("p", 900)]}));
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
    let from = user(1_087_968_824, true);
    let sent = event(
        json!({"text": "x", "from": from, "sender_chat": {"id": -100, "type": "supergroup", "title": "Club"}}),
    );
    assert_eq!(
        sent.origin.sender,
        Sender { id: None, name: "Club".into(), known_admin: true, ..Sender::default() }
    );
}

#[test]
fn a_migration_names_the_new_chat() {
    assert_eq!(
        event(json!({"migrate_to_chat_id": -200})).event,
        InboundEvent::Moved { chat: "-200".into() }
    );
}

#[test]
fn only_albums_forwards_and_long_texts_are_fragments() {
    for (fields, fragment) in [
        (json!({"text": "x".repeat(3000)}), None),
        (json!({"text": "x".repeat(4000)}), Some(Fragment::NearLimit)),
        (json!({"text": "😀".repeat(2048)}), Some(Fragment::AtLimit)),
        (
            json!({"media_group_id": "g", "photo": [file("a", 1)]}),
            Some(Fragment::Album("g".into())),
        ),
        (json!({"text": "x", "forward_origin": {"type": "new"}}), Some(Fragment::Forward)),
    ] {
        assert_eq!(message(fields).fragment, fragment);
    }
}

#[test]
fn a_forward_names_its_author_and_is_not_the_senders_text() {
    let channel = json!({"id": -5, "type": "channel", "title": "News"});
    for (origin, label) in [
        (json!({"type": "user", "date": 1, "sender_user": user(8, false)}), " from Cy"),
        (json!({"type": "hidden_user", "date": 1, "sender_user_name": "Di\nEd"}), " from Di Ed"),
        (
            json!({"type": "channel", "date": 1, "chat": channel, "message_id": 1, "author_signature": "Fay"}),
            " from Fay in News",
        ),
        (json!({"type": "new"}), ""),
    ] {
        let forward = message(json!({"text": "/t max\nnow", "forward_origin": origin}));
        assert_eq!(forward.text, "");
        assert_eq!(forward.with_extras(""), format!("[Forwarded{label}]\n> /t max\n> now"));
    }
}

#[test]
fn what_a_person_sees_is_given_as_text() {
    let link = json!({"type": "text_link", "offset": 5, "length": 4, "url": "https://a.example/b"});
    let place = json!({"latitude": 1.5, "longitude": -2.5});
    let poll = json!({
        "id": "1", "question": "Tea?", "options": [{"text": "Yes", "voter_count": 2}],
        "total_voter_count": 2, "is_closed": false, "is_anonymous": true, "type": "regular",
        "allows_multiple_answers": false,
    });
    let mut sticker = file("s", 1);
    (sticker["type"], sticker["emoji"]) = ("regular".into(), "🙂".into());
    for (fields, expected) in [
        (
            json!({"text": "read this", "entities": [link]}),
            "read this\n\n[Link \"this\"]\n> https://a.example/b",
        ),
        (json!({"location": place}), "[Location]\n> latitude 1.5, longitude -2.5"),
        (
            json!({"location": place, "venue": {"location": place, "title": "Inn", "address": "Hill 1"}}),
            "[Location]\n> Inn\n> Hill 1\n> latitude 1.5, longitude -2.5",
        ),
        (
            json!({"contact": {"first_name": "Gus", "phone_number": "+123"}}),
            "[Contact]\n> Gus\n> +123",
        ),
        (json!({"poll": poll}), "[Poll]\n> Tea?\n> - Yes (votes: 2)"),
        (json!({"sticker": sticker}), "[Sticker]\n> 🙂"),
        (
            json!({"poll": {"question": "Tea?", "type": "new"}}),
            "[poll]\n> {\"question\":\"Tea?\",\"type\":\"new\"}",
        ),
    ] {
        assert_eq!(as_text(fields), expected);
    }
}

#[test]
fn a_field_that_teloxide_cannot_read_costs_only_that_field() {
    let entities = [entity("date_time", 0, 1), entity("mention", 0, 7)];
    let read = message(json!({
        "voice": {"file_id": "v", "file_unique_id": "v", "duration": 1},
        "caption": "@my_bot hi", "caption_entities": entities,
        "reply_markup": {"inline_keyboard": [[{"text": "b", "new_action": {}}]]},
        "external_reply": {"origin": {"type": "new"}},
    }));
    assert_eq!((&*read.text, read.addressed), ("@my_bot hi", true));
    assert_eq!((read.attachments[0].file(), read.attachments[0].size), (Ok("v"), None));
}

#[test]
fn an_edit_is_passed_on_unless_a_live_location_moved() {
    let edit = |fields| json!({"update_id": 2, "edited_message": update(fields)["message"]});
    let moved = edit(json!({"location": {"latitude": 1.0, "longitude": 2.0}}));
    let events = batch(&[moved, edit(json!({"text": "x"}))]).events;
    assert!(
        matches!(&events[..], [Inbound { event: InboundEvent::Edit(it), .. }] if it.text == "x")
    );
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
    let press = |id: &str, message: Value| json!({"update_id": 1, "callback_query": {"id": id, "from": user(7, false), "chat_instance": "1", "data": "d", "message": message}});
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
