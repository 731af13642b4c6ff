//! What goes back to a model: signatures, other models' turns, photos and cache marks.

use super::*;

const SIGNING: [&str; 4] = [CLAUDE, BEDROCK, GPT, GEMINI];

#[test]
fn a_tool_runs_and_reasoning_shows_on_every_wire_format() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for model in EACH {
        let chat = fresh(&fixture, model);
        let call = think("The list has it.").tool("read", json!({"path": "list.txt"}));
        fixture.model.next(call).next(say("Milk."));
        assert_has(chat.ask("What do I need? /reasoning on"), "The list has it.");
        assert_eq!(chat.next().text, "Milk.");
        assert_has(fixture.model.last().question(), "oat milk");
    }
    let mut wires: Vec<_> = fixture.model.requests().iter().map(|request| request.wire).collect();
    wires.dedup();
    assert_eq!(wires.len(), 6);
}

#[test]
fn signatures_outlast_a_restart_and_a_change_of_level() {
    let (fixture, mut daemon) = open(CLAUDE, json!({}));
    for model in SIGNING {
        let chat = fresh(&fixture, model);
        signed_turn(&fixture, chat);
        let before = fixture.model.last();
        assert!(daemon.terminate().success());
        daemon.restart();
        assert_eq!(chat.ask("/t low thanks"), "ok");
        let (after, settled) = (fixture.model.last(), before.messages().len() - 1);
        assert!(is_signed(&before) && is_signed(&after), "{model}");
        assert_eq!(after.messages()[..settled], before.messages()[..settled]);
        for key in ["system", "instructions", "systemInstruction", "tools", "toolConfig"] {
            assert_eq!(after.body[key], before.body[key], "{model}");
        }
    }
}

#[test]
fn after_a_switch_a_model_gets_every_turn_but_only_its_own_signatures() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    let chat = fixture.telegram.direct(OWNER);
    signed_turn(&fixture, chat);
    for model in EACH.into_iter().rev() {
        assert_eq!(chat.ask(&format!("/model {model} and now?")), "ok");
        let request = fixture.model.last();
        assert_has(request.text(), "oat milk");
        assert_has(request.text(), "Milk.");
        assert_eq!(is_signed(&request), model == CLAUDE, "{model}");
    }
}

#[test]
fn thinking_that_ends_before_its_signature_is_never_sent_back() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for model in SIGNING {
        let chat = fresh(&fixture, model);
        fixture.model.next(think("half a thought").cut()).next(say("One."));
        assert_eq!(chat.ask("count"), "One.");
        let gate = Gate::new();
        fixture.model.next(think("half a thought").hold(&gate));
        chat.say("more");
        gate.reached();
        chat.ask("/stop");
        fixture.model.next(think("half a thought").hit_limit());
        assert_has(chat.ask("more"), "Answered before the thinking was finished");
        // The hurried call gets it as notes in the question, and not as a block of the model's own.
        assert_has(fixture.model.last().question(), "half a thought");
        assert_eq!(fixture.model.last().text().matches("half a thought").count(), 1);
    }
}

#[test]
fn a_rejected_signature_is_repaired_once_and_for_good() {
    for (model, complaint) in [
        (CLAUDE, "This block is bound to a different conversation"),
        (BEDROCK, "Invalid `signature` in `thinking` block"),
        (GPT, "The encrypted content could not be verified"),
        (GEMINI, "Corrupted thought signature"),
    ] {
        let (fixture, mut daemon) = open(model, json!({}));
        let chat = fixture.telegram.direct(OWNER);
        signed_turn(&fixture, chat);
        fixture.model.next(error(400, complaint));
        assert_eq!(chat.ask("and?"), "ok");
        assert!(daemon.terminate().success());
        daemon.restart();
        assert_eq!(chat.ask("and then?"), "ok");
        assert_has(fixture.model.last().text(), "oat milk");
        // Reasoning from after the repair is sound, and goes back.
        signed_turn(&fixture, chat);
        let signed: Vec<_> = fixture.model.requests().iter().map(is_signed).collect();
        assert_eq!(signed, [false, true, true, false, false, false, true], "{model}");

        fixture.model.always(move |_| error(400, complaint));
        assert_has(chat.ask("again"), "rejected the earlier reasoning");
        assert_eq!(fixture.model.count(), 9);
    }
}

#[test]
fn a_photo_reaches_every_wire_format_and_a_text_only_model_is_told_of_it() {
    let (fixture, _daemon) = open(CLAUDE, json!({}));
    for model in EACH {
        let chat = fresh(&fixture, model);
        chat.post(UserMessage::new("what is this?").with_file(
            "cat.jpg",
            "image/jpeg",
            b"\xff\xd8\xffcat",
        ));
        assert_eq!(chat.next().text, "ok");
        assert_has(fixture.model.last().question(), "/9j/Y2F0");
    }
    fixture.telegram.direct(OWNER).ask("/model deepseek/deepseek-v4-pro and its colour?");
    assert_lacks(fixture.model.last().text(), "/9j/Y2F0");
    assert_has(fixture.model.last().text(), "a photo, which you cannot see");
}

#[test]
fn caching_is_asked_for_in_each_providers_way() {
    let (fixture, _daemon) = open(GPT, json!({}));
    let key = |user| {
        fixture.telegram.direct(user).ask("hi");
        fixture.model.last().body["prompt_cache_key"].as_str().unwrap().to_owned()
    };
    let first = key(777_001);
    assert!(first == key(777_001) && first != key(777_002));
    assert_lacks(first, "777001");
    for (model, mark) in [
        (CLAUDE, "/cache_control/type"),
        (ROUTED, "/cache_control/type"),
        (ROUTED, "/session_id"),
        (BEDROCK, "/messages/0/content/1/cachePoint/type"),
    ] {
        fresh(&fixture, model).ask("hi");
        assert!(fixture.model.last().body.pointer(mark).is_some(), "{model}");
    }
}
