//! `thinkd chat`.

use super::*;
use crate::tools::exec;

/// How the line editor begins a new line.
const PROMPT: &str = "\x1b[?2004h";

#[test]
fn reasoning_and_answer_show_while_they_are_written() {
    let (fixture, _daemon) = up(json!({"agents": {"defaults": {"reasoningDefault": "stream"}}}));
    let (thinking, saying) = (Gate::new(), Gate::new());
    fixture
        .model
        .next(think("Let me see.").hold(&thinking).say("It is").hold(&saying).say(" Paris."));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    chat.expect("fake/m1, thinking medium");
    chat.answer(PROMPT, "The capital?");
    chat.expect("Let me see.");
    thinking.open();
    chat.expect("It is");
    saying.open();
    chat.expect(" Paris.");
    chat.expect(PROMPT);
    chat.press("\x04");
    assert!(chat.ended().success());
    assert_eq!(chat.all().matches("It is").count(), 1);
}

#[test]
fn lines_are_edited_completed_and_recalled() {
    let (fixture, _daemon) = up(json!({}));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    chat.answer(PROMPT, "/thi\t hi\t");
    chat.expect("Thinking level set to high.");
    // Ctrl-A goes to the start of the line, and Ctrl-P to the line before.
    chat.answer(PROMPT, "world\x01hello ");
    chat.answer(PROMPT, "\x10 again");
    assert_eq!(fixture.model.request(1).last_line(), "hello world again");
    chat.answer(PROMPT, "/quit");
    assert!(chat.ended().success());
}

#[test]
fn ctrl_c_stops_the_reply_and_the_chat_outlasts_a_restart() {
    let (fixture, mut daemon) = up(json!({}));
    fixture.model.next(say("One, two").hold(&Gate::new())).next(say("Back again."));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    chat.answer(PROMPT, "count");
    chat.expect("One, two");
    chat.press("\x03");
    chat.expect("Stopped.");
    chat.expect(PROMPT);
    daemon.terminate();
    chat.press("anyone?\r");
    chat.expect("not running");
    daemon.restart();
    daemon.address();
    chat.answer(PROMPT, "now?");
    chat.expect("Back again.");
}

#[test]
fn a_command_runs_only_after_a_yes() {
    let (fixture, _daemon) = up(json!({}));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    for (verdict, result) in [("", "did not run"), ("y", "42"), ("a", "42")] {
        fixture.model.next(exec("echo $((6 * 7))")).next(say("Finished."));
        chat.answer(PROMPT, "go");
        chat.expect("| echo $((6 * 7))");
        chat.answer("Allow it?", verdict);
        chat.expect("Finished.");
        assert_has(fixture.model.last().question(), result);
    }
    assert_has(fixture.run(&["approvals"]).ok(), "echo $((6 * 7))");
}

#[test]
fn piped_lines_are_answered_in_turn() {
    let (fixture, _daemon) = up(json!({}));
    let answers = piped(&fixture, "chat", "/t off\r\n\r\nhi\r\n").ok();
    assert_eq!(answers, "Thinking disabled.\nok\n");
}

#[test]
fn a_reminder_shows_while_a_line_is_being_typed() {
    let (fixture, _daemon) = up(json!({}));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    chat.expect(PROMPT);
    chat.press("half a");
    fixture.model.next(say("The tea is ready."));
    thinkd(&fixture, "cron add --message tea --at 1s --target web").ok();
    chat.expect("The tea is ready.");
    chat.press(" line\r");
    assert_eq!(fixture.model.request(1).last_line(), "half a line");
}

#[test]
fn lines_typed_during_a_reply_steer_it() {
    let (fixture, _daemon) = start(json!({"messages": {"queue": {"mode": "steer"}}}));
    let mut chat = InteractiveProcess::at_terminal(&fixture, &["chat"]);
    let gates = [Gate::new(), Gate::new()];
    fixture.model.next(think("Hm.").hold(&gates[0])).next(think("Hm.").hold(&gates[1]));
    fixture.model.next(say("A day in Milan."));
    chat.answer(PROMPT, "plan Rome");
    for (gate, line) in gates.iter().zip(["no, Milan\r", "/now\r"]) {
        gate.reached();
        chat.press(line);
    }
    chat.expect("A day in Milan.");
    assert_has(fixture.model.last().question(), "plan Rome\n\nno, Milan");
    chat.answer(PROMPT, "/quit");
    assert!(chat.ended().success());
    assert_eq!(fixture.model.efforts(), ["medium", "medium", "none"]);
}
