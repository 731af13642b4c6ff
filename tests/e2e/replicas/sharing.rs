//! What is done on one replica holds on all, and what falls due happens on one.

use std::time::Instant;

use super::*;
use crate::harness::telegram::WEBHOOK_SECRET;

const SESSION: &str = "agent:main:telegram:direct:1";

#[test]
#[ignore = "needs PostgreSQL"]
fn stop_reaches_a_turn_on_any_replica() {
    let cluster = Cluster::start(json!({}));
    let chats = cluster.people(3);
    hold_replies(&cluster.fixture, &chats);
    for chat in chats {
        assert_eq!(chat.ask("/stop"), "Stopped.");
    }
    cluster.replicas.iter().for_each(|replica| drop(replica.logged("a turn ended")));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn verbose_reaches_a_running_turn_on_any_replica() {
    let cluster = Cluster::start(json!({"tools": {"allow": ["write"]}}));
    let (chats, gate) = (cluster.people(3), Gate::new());
    let write = json!({"path": "list.txt", "content": "milk"});
    for (index, chat) in chats.iter().enumerate() {
        cluster.fixture.model.next(think("Hm.").hold(&gate).tool("write", write.clone()));
        chat.say("note it");
        cluster.fixture.model.request(index);
    }
    chats.iter().for_each(|chat| drop(chat.ask("/v on")));
    gate.open();
    for chat in chats {
        assert_has(chat.next().text, "list.txt");
        assert_eq!(chat.next().text, "ok");
    }
    cluster.replicas.iter().for_each(|replica| drop(replica.logged("a turn ended")));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn gateway_clients_see_and_steer_what_happens_on_other_replicas() {
    let cluster = Cluster::start(json!({}));
    let (mut here, mut there) = (cluster.replicas[1].socket(), cluster.replicas[2].socket());
    let chat = cluster.fixture.telegram.direct(OWNER);
    chat.ask("/t low");
    there.event("sessions.changed", |change| change.to_string().contains(SESSION));
    assert_eq!(there.call("sessions.list", json!({}))["sessions"][0]["thinkingLevel"], "low");
    there.call("sessions.patch", json!({"key": SESSION, "thinkingLevel": "high"}));
    assert_has(chat.ask("/status"), "Thinking level: high");

    let gate = Gate::new();
    cluster.fixture.model.next(think("Hm.").hold(&gate));
    here.call("chat.send", json!({"sessionKey": SESSION, "message": "hi", "idempotencyKey": "1"}));
    gate.reached();
    assert_eq!(there.call("chat.abort", json!({"sessionKey": SESSION}))["aborted"], true);
    here.event("chat", |event| event["state"] == "aborted");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_client_hears_that_its_turn_on_another_replica_was_stopped() {
    let cluster = Cluster::start(json!({}));
    let (mut here, mut there) = (cluster.replicas[1].socket(), cluster.replicas[2].socket());
    let (first, second) = (Gate::new(), Gate::new());
    cluster.fixture.model.next(say("One.").hold(&first)).next(think("Hm.").hold(&second));
    for (socket, text) in [(&mut there, "one"), (&mut here, "two")] {
        let message = json!({"sessionKey": SESSION, "message": text, "idempotencyKey": text});
        socket.call("chat.send", message);
    }
    first.open();
    second.reached();
    here.call("chat.abort", json!({"sessionKey": SESSION}));
    assert_eq!(here.event("chat", |event| event["runId"] == "two")["state"], "aborted");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_slash_command_that_another_replica_answers_stops_thinking() {
    let cluster = Cluster::start(json!({"channels": {"discord": {"streaming": "off"}}}));
    let (discord, gate) = (&cluster.fixture.discord, Gate::new());
    let chat = discord.direct(7);
    discord.connected();
    cluster.fixture.model.next(think("Hm.").hold(&gate));
    let message = json!({"sessionKey": "agent:main:discord:direct:7", "message": "hi"});
    cluster.replicas[2].socket().call("chat.send", message);
    gate.reached();
    discord.slash(&chat, "status", None);
    let answer = chat.saw(CallKind::Send, "Replying now");
    assert_has(&answer.method, "POST channels");
    discord.echo(&answer);
    assert_has(chat.saw(CallKind::Delete, "").method, "@original");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn any_replica_takes_a_webhook_and_none_takes_it_twice() {
    let cluster = Cluster::start(json!({"channels": {"telegram": Telegram::webhook_config()}}));
    let chat = cluster.fixture.telegram.direct(7);
    for first in 0..3 {
        chat.say("hi");
        let update = &cluster.fixture.telegram.take_updates()[0];
        for replica in cluster.replicas.iter().cycle().skip(first).take(3) {
            assert_eq!(telegram::post(replica, WEBHOOK_SECRET, update), Some(200));
        }
        assert_eq!(chat.next().text, "ok");
    }
    assert_eq!(cluster.fixture.model.count(), 3);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_job_fires_once_also_when_the_replica_that_keeps_the_schedule_dies() {
    let mut cluster = Cluster::start(json!({}));
    let Cluster { replicas, fixture, .. } = &mut cluster;
    let (chat, jobs) = (fixture.telegram.direct(OWNER), ["Tea", "Bread", "Eggs"]);
    fixture.model.always(move |request| {
        let due = jobs.iter().find(|job| request.question().contains(&format!("Announce {job}")));
        due.filter(|_| request.messages().last().unwrap()["role"] == "user")
            .map_or_else(|| say("Noted."), |job| say(&format!("{job} is ready.")))
    });
    for job in jobs {
        let add = json!({"action": "add", "at": "2s", "message": format!("Announce {job}")});
        fixture.model.next(tool("cron", add));
        assert_eq!(chat.ask("Remind me"), "Noted.");
        if job == "Bread" {
            replicas[0].kill();
        }
        chat.expect(&format!("{job} is ready."));
    }
    let announced = chat.texts().into_iter().filter(|text| text.contains("is ready."));
    assert_eq!(announced.count(), jobs.len());
    assert_eq!(fixture.model.count(), 3 * jobs.len());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn three_replicas_run_heartbeats_no_more_often_than_one() {
    let cluster = Cluster::start(json!({}));
    cluster.fixture.model.always(|_| say("HEARTBEAT_OK"));
    let began = Instant::now();
    let heartbeat = json!({"every": "1s", "prompt": "All well?"});
    cluster.fixture.configure(json!({"agents": {"defaults": {"heartbeat": heartbeat}}}));
    assert_has(cluster.fixture.model.request(5).question(), "All well?");
    assert!(began.elapsed().as_secs() >= 5, "six heartbeats came in {:?}", began.elapsed());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn steering_reaches_a_turn_on_any_replica() {
    let cluster = Cluster::start(json!({"messages": {"queue": {"mode": "steer"}}}));
    let chats = cluster.people(3);
    hold_replies(&cluster.fixture, &chats);
    for (index, chat) in chats.iter().enumerate() {
        cluster.fixture.model.next(think("Hm.").hold(&Gate::new()));
        chat.say("and more");
        assert_has(cluster.fixture.model.request(3 + 2 * index).question(), "hi\n\nand more");
        chat.say("/now");
        chat.expect("Answered before the thinking was finished");
    }
    cluster.replicas.iter().for_each(|replica| drop(replica.logged("a turn ended")));
}
