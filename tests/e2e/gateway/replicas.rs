//! A client of one replica, in a session that another is busy with.

use super::*;
use crate::postgres::Postgres;

#[test]
#[ignore = "needs PostgreSQL"]
fn a_message_that_another_replica_answers_still_ends_for_its_sender() {
    let (database, mut fixture) = (Postgres::start(), Fixture::new(json!({})));
    fixture.configure(json!({"store": {"url": database.url()}}));
    let replicas = [0, 1].map(|index| {
        fixture.set("THINKD_STATE_DIR", fixture.path(format!("state{index}")).display());
        fixture.start()
    });
    let ([mut busy, mut other], gate) = (replicas.each_ref().map(Daemon::socket), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate).say("first"));
    fixture.model.next(say("second")).next(refuse(400, json!({}))).next(say("fourth"));
    send(&mut busy, "one");
    gate.reached();
    let [second, third] = ["two", "three"].map(|message| send(&mut other, message));
    assert_eq!(other.call("agent", json!({"message": "four"}))["status"], "accepted");
    gate.open();

    assert_eq!(said(&end_of(&mut other, &second)["message"]), "second");
    assert_eq!(end_of(&mut other, &third)["state"], "error");
    let mut answers = std::iter::from_fn(|| other.receive()).filter(|frame| frame["type"] == "res");
    assert_eq!(answers.next().unwrap()["payload"]["text"], "fourth");
    assert_eq!(ask(&mut other, "five"), "ok");
}
