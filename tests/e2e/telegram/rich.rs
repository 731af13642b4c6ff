//! Tables and formulas as rich messages.

use crate::harness::{telegram::refusal, *};

const TABLE: &str = "| Tea | Heat |\n|---|--:|\n| **Green** | > 70 |\n| $|x|^2$ | |";

fn start_rich(streaming: &str) -> (Fixture, Daemon) {
    start(json!({"channels": {"telegram": {"richMessages": true, "streaming": streaming}}}))
}

fn formula(latex: &str) -> Value {
    json!({"type": "mathematical_expression", "expression": latex})
}

#[test]
fn tables_and_formulas_are_sent_as_blocks() {
    let (fixture, _daemon) = start_rich("off");
    let chat = fixture.telegram.direct(7);
    let prose = "It costs $5 or $6 at *\\(a^2\\)*, [me](tg://user?id=1):\n$$\\frac{a}{b}$$\nSo:";
    let end = "> See [it](https://a.example/b).\n\n```rust\nlet $a$;\n\nb\n```";
    fixture.model.next(say(&format!("{prose}\n\n{TABLE}\n\n{end}")));
    chat.say("hi");
    let cell = |text, align, is_header| json!({"text": text, "align": align, "valign": "top", "is_header": is_header});
    let cells = json!([
        [cell(json!(["Tea"]), "left", true), cell(json!(["Heat"]), "right", true)],
        [
            cell(json!([{"type": "bold", "text": ["Green"]}]), "left", false),
            cell(json!(["> 70"]), "right", false)
        ],
        [cell(json!([formula("|x|^2")]), "left", false), cell(json!(" "), "right", false)],
    ]);
    let italic = json!({"type": "italic", "text": [formula("a^2")]});
    let link = json!({"type": "url", "text": ["it"], "url": "https://a.example/b"});
    let blocks = json!([
        {"type": "paragraph", "text": ["It costs $5 or $6 at ", italic, ", me (tg://user?id=1):"]},
        formula("\\frac{a}{b}"),
        {"type": "paragraph", "text": ["So:"]},
        {"type": "table", "cells": cells, "is_bordered": true},
        {"type": "blockquote", "blocks": [{"type": "paragraph", "text": ["See ", link, "."]}]},
        {"type": "pre", "text": ["let $a$;\n\nb"], "language": "rust"},
    ]);
    assert_eq!(
        chat.next().body["rich_message"],
        json!({"blocks": blocks, "skip_entity_detection": true})
    );
}

#[test]
fn only_the_part_with_a_table_is_rich_and_only_when_that_is_switched_on() {
    let long = format!("{}\n\n{TABLE}", "word ".repeat(799));
    let surplus_cell = "| a |\n|---|\n| b | c |";
    for ((fixture, _daemon), expected) in [(start_rich("off"), true), (start(json!({})), false)] {
        let chat = fixture.telegram.direct(7);
        fixture.model.next(say(&long)).next(say(surplus_cell)).next(say("Done."));
        for question in ["one", "two", "three"] {
            chat.say(question);
        }
        chat.expect("Done.");
        let is_rich = |message: &BotMessage| message.body.get("rich_message").is_some();
        let rich: Vec<_> = chat.messages().into_iter().filter(is_rich).collect();
        assert_eq!(rich.len(), usize::from(expected));
        assert!(rich.iter().all(|message| !message.body.to_string().contains("word")));
    }
}

#[test]
fn a_refused_rich_message_is_sent_as_text() {
    let (fixture, _daemon) = start_rich("off");
    for failure in [refusal(404, "Not Found"), refusal(400, "Bad Request: RICH_MESSAGE_INVALID")] {
        fixture.telegram.fail_next(CallKind::Send, failure);
        fixture.model.next(say(TABLE));
        assert_has(fixture.telegram.direct(7).ask("hi"), "Green");
    }
    assert_eq!(fixture.telegram.calls("sendMessage").len(), 2);
}

#[test]
fn a_preview_becomes_the_rich_message() {
    let (fixture, _daemon) = start_rich("edit");
    let (chat, gate) = (fixture.telegram.direct(7), Gate::new());
    fixture.model.next(say("Here:\n\n").hold(&gate).say(TABLE));
    assert_eq!(chat.ask("hi"), "Here:");
    gate.open();
    let edit = fixture.telegram.called(&|call| call.body.get("rich_message").is_some());
    assert_eq!((edit.kind, edit.body.get("text")), (CallKind::Edit, None));
}
