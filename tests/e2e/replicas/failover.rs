//! Replicas that die, pause or leave, and a database that crashes.

use std::{
    thread::sleep,
    time::{Duration, Instant},
};

use rustix::process::Signal;

use super::*;
use crate::{crowd::Crowd, postgres::PASSWORD};

fn write_for(crowd: &mut Crowd<'_>, seconds: u64) {
    let end = Instant::now() + Duration::from_secs(seconds);
    while Instant::now() < end {
        crowd.write();
        sleep(Duration::from_millis(15));
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn every_message_is_answered_through_a_kill_a_pause_and_a_database_crash() {
    let mut cluster = Cluster::start(json!({"channels": {"discord": {"streaming": "off"}}}));
    let Cluster { replicas, fixture, database } = &mut cluster;
    let on_discord = (10..15).map(|user| fixture.discord.direct(user));
    let mut crowd =
        Crowd::gather(fixture, on_discord.chain((10..40).map(|it| fixture.telegram.direct(it))));
    eventually("a turn on each replica", || {
        write_for(&mut crowd, 1);
        replicas.iter().all(|it| it.log().contains("a turn ended")).then_some(())
    });

    replicas[0].kill();
    write_for(&mut crowd, 8);
    crowd.served();
    replicas[0].restart();
    write_for(&mut crowd, 2);

    let listener = replicas[1..].iter().find(|it| it.log().contains("up bot=telegram")).unwrap();
    listener.pause();
    write_for(&mut crowd, 8);
    crowd.served();
    listener.signal(Signal::CONT);
    write_for(&mut crowd, 4);

    database.crash();
    write_for(&mut crowd, 6);
    database.resume();
    write_for(&mut crowd, 6);

    crowd.served();
    assert!(replicas.iter_mut().all(|replica| replica.terminate().success()));
    let tallies = crowd.served();
    let repeats: Vec<_> = tallies.iter().map(|it| it.repeats.len() + it.late_repeats).collect();
    println!(
        "{} messages, none lost, {} replies repeated",
        crowd.written,
        repeats.iter().sum::<usize>()
    );
    // Each of the three failures may catch one send in flight in a chat. Discord drops those.
    assert!(repeats[..5] == [0; 5] && repeats.iter().all(|count| *count <= 3), "{tallies:?}");
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_dead_replicas_bots_and_turns_are_taken_over() {
    let mut cluster = Cluster::start(json!({"channels": {"discord": {"streaming": "off"}}}));
    let Cluster { replicas, fixture, .. } = &mut cluster;
    let chats = [10, 11, 12].map(|user| fixture.telegram.direct(user));
    let gate = hold_replies(fixture, &chats);
    replicas[0].kill();
    let killed = Instant::now();
    gate.open();
    fixture.discord.disconnected();
    let mut answers = chats.map(|chat| chat.next().text);
    answers.sort();
    assert_eq!(answers, ["late", "late", "ok"]);
    assert_eq!(
        [fixture.telegram.direct(7).ask("hi"), fixture.discord.direct(7).ask("hi")],
        ["ok", "ok"]
    );
    println!("taken over in {:.1?}", killed.elapsed());
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_paused_replica_does_not_answer_as_well_when_it_wakes() {
    let cluster = Cluster::start(json!({}));
    let (chats, paused) = (cluster.people(3), &cluster.replicas[0]);
    let gate = hold_replies(&cluster.fixture, &chats);
    paused.pause();
    gate.open();
    chats.iter().for_each(|chat| drop(chat.next()));
    assert_eq!(cluster.fixture.model.count(), 4);

    paused.signal(Signal::CONT);
    eventually("the woken replica to run a turn", || {
        cluster.fixture.telegram.direct(7).ask("hi");
        paused.log().contains("direct:7").then_some(())
    });
    assert!(chats.iter().all(|chat| chat.texts().len() == 1));
}

#[test]
#[ignore = "needs PostgreSQL"]
fn a_replica_that_shuts_down_hands_over_its_bot_and_its_turns() {
    let mut cluster = Cluster::start(json!({}));
    let Cluster { replicas, fixture, database } = &mut cluster;
    let chats = [10, 11, 12].map(|user| fixture.telegram.direct(user));
    let gate = hold_replies(fixture, &chats);
    assert!(replicas[0].terminate().success());
    assert_eq!(database.sql("SELECT count(*) FROM thinkd_replicas"), "2");
    gate.open();
    chats.iter().for_each(|chat| drop(chat.next()));
    assert_eq!(chats.map(|chat| chat.ask("again")), ["ok"; 3]);
}

#[test]
#[ignore = "needs PostgreSQL"]
fn while_the_database_is_down_nothing_is_confirmed_and_health_says_why() {
    let cluster = Cluster::start(json!({}));
    let (telegram, chat) = (&cluster.fixture.telegram, cluster.fixture.telegram.direct(7));
    let gate = hold_replies(&cluster.fixture, &[chat]);
    cluster.database.crash();
    gate.open();
    chat.say("/t high");
    for replica in &cluster.replicas {
        assert_eq!(replica.health("PostgreSQL").status, 503);
        assert_lacks(replica.get("/healthz").text + &replica.log(), PASSWORD);
    }
    cluster.replicas[0].logged("cannot store messages");
    assert_eq!((chat.texts().len(), telegram.unconfirmed()), (0, 1));

    cluster.database.resume();
    let mut replies = [chat.next().text, chat.next().text];
    replies.sort();
    assert_eq!(replies, ["Thinking level set to high.", "late"]);
    for replica in &cluster.replicas {
        eventually("health", || (replica.get("/healthz").status == 200).then_some(()));
    }
}
