//! The main path: a level is set, survives a kill, and reaches the model.

use crate::harness::*;

#[test]
fn a_level_survives_a_kill_and_reaches_the_model() {
    let (stage, mut daemon) = start(json!({"channels": {"discord": {}}}));
    assert_eq!(stage.discord.direct(7).ask("/t low"), "Thinking level set to low.");
    let chat = stage.telegram.direct(7);
    assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
    daemon.restart();
    stage.model.next(think("It is in Europe.").say("Paris."));
    chat.say("What is the capital of France?");
    assert_eq!(chat.expect("Paris").text, "Paris.");
    assert_eq!(stage.model.last().effort(), "high");
}
