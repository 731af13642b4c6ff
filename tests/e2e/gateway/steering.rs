//! Messages that join a reply.

use super::*;

#[test]
fn only_calls_that_ask_for_it_are_joined() {
    let (fixture, daemon) = start(json!({"messages": {"queue": {"mode": "steer"}}}));
    let mut socket = daemon.socket();
    for steer in [false, true] {
        let gate = Gate::new();
        fixture.model.next(think("Hm.").hold(&gate).say("first"));
        let mut send = |message| {
            socket.call("chat.send", json!({"message": message, "steer": steer}))["runId"].take()
        };
        let first = send("Rome");
        gate.reached();
        let second = send("Milan");
        if steer {
            let joined = end_of(&mut socket, &second);
            assert_eq!((&joined["state"], &joined["intoRunId"]), (&json!("joined"), &first));
            assert_eq!(said(&end_of(&mut socket, &first)["message"]), "ok");
        } else {
            gate.open();
            assert_eq!(said(&end_of(&mut socket, &first)["message"]), "first");
            assert_eq!(said(&end_of(&mut socket, &second)["message"]), "ok");
        }
    }
    assert_has(fixture.model.last().question(), "Rome\n\nMilan");
}
