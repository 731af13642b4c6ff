//! Warm HTTP/2 connections, against a real nginx.

use std::{collections::HashSet, thread::sleep, time::Duration};

use rustix::process::Signal;

use crate::harness::*;

/// A daemon that reaches the server named by one of the fixture's variables through nginx.
struct Fronted {
    _daemon: Daemon,
    nginx: Nginx,
    fixture: Fixture,
}

impl Fronted {
    fn start(variable: &str, directives: &str, patch: Value) -> Self {
        let mut fixture = Fixture::new(patch);
        make_certificates(&fixture);
        let nginx = Nginx::start(&fixture, &fixture.env[variable], directives);
        fixture.set(variable, &nginx.url);
        fixture.set("SSL_CERT_FILE", fixture.path("ca.crt").display());
        Self { _daemon: fixture.start(), nginx, fixture }
    }

    /// Asks until a request whose path ends with `path` has gone over HTTP/2.
    fn warm_up(&self, chat: &Chat<'_>, path: &str) -> u64 {
        eventually("a request over HTTP/2", || {
            assert_eq!(chat.ask("hi"), "ok");
            let mut served = self.nginx.served().into_iter();
            served.find(|it| it.is_http2 && it.path.ends_with(path)).map(|it| it.connection)
        })
    }

    /// Has `count` people's model calls open at the same time, and then lets them end.
    fn ask_at_once(&self, count: u64) {
        let Fixture { model, telegram, .. } = &self.fixture;
        let calls: Vec<_> =
            (100..100 + count).map(|id| (telegram.direct(id), Gate::new())).collect();
        for (chat, gate) in &calls {
            model.next(think("Hm.").hold(gate).say("done"));
            chat.say("hi");
            gate.reached();
        }
        for (chat, gate) in &calls {
            gate.open();
            assert_eq!(chat.next().text, "done");
        }
    }

    fn http2_connections(&self) -> HashSet<u64> {
        self.nginx.served().iter().filter(|it| it.is_http2).map(|it| it.connection).collect()
    }
}

#[test]
#[ignore = "needs nginx"]
fn a_crowd_shares_one_connection_on_which_stalled_streams_hold_up_no_other() {
    let fronted = Fronted::start("MODEL_URL", "", json!({}));
    let connection = fronted.warm_up(&fronted.fixture.telegram.direct(7), "completions");
    let before = fronted.nginx.served().len();
    fronted.ask_at_once(20);
    let served =
        eventually("the log", || Some(fronted.nginx.served()).filter(|it| it.len() >= before + 20));
    assert!(served[before..].iter().all(|it| it.connection == connection), "{served:?}");
}

#[test]
#[ignore = "needs nginx"]
fn a_limit_on_streams_opens_more_connections_and_no_request_waits() {
    let fronted = Fronted::start("MODEL_URL", "http2_max_concurrent_streams 2;", json!({}));
    fronted.warm_up(&fronted.fixture.telegram.direct(7), "completions");
    fronted.ask_at_once(12);
    eventually("a second connection", || (fronted.http2_connections().len() > 1).then_some(()));
}

#[test]
#[ignore = "needs nginx"]
fn telegram_sends_on_the_connection_of_its_poll() {
    let fronted = Fronted::start("TELEGRAM_URL", "", json!({}));
    let chat = fronted.fixture.telegram.direct(7);
    assert_eq!(fronted.warm_up(&chat, "getUpdates"), fronted.warm_up(&chat, "SendMessage"));
}

#[test]
#[ignore = "needs nginx"]
fn discord_sends_over_http2() {
    let config = json!({"channels": {"discord": {"streaming": "off"}}});
    let fronted = Fronted::start("DISCORD_URL", "", config);
    fronted.warm_up(&fronted.fixture.discord.direct(7), "messages");
    assert_eq!(fronted.http2_connections().len(), 1);
}

#[test]
#[ignore = "needs nginx"]
fn a_server_that_retires_its_connections_loses_and_repeats_nothing() {
    let fronted = Fronted::start("TELEGRAM_URL", "keepalive_requests 3;", json!({}));
    fronted.warm_up(&fronted.fixture.telegram.direct(7), "SendMessage");
    let chats: Vec<_> = (100..130).map(|id| fronted.fixture.telegram.direct(id)).collect();
    for chat in &chats {
        chat.say("hi");
    }
    for chat in &chats {
        chat.next();
        assert_eq!(chat.ask("/t high"), "Thinking level set to high.");
        assert_eq!(chat.texts().len(), 2);
    }
}

#[test]
#[ignore = "needs nginx"]
fn a_closed_connection_is_opened_again_without_a_request_also_through_a_proxy() {
    for scheme in ["http", "socks5h"] {
        let proxy = Proxy::new();
        let config = json!({"models": {"providers": {"fake": {"proxy": proxy.url(scheme)}}}});
        let fronted =
            Fronted::start("MODEL_URL", "keepalive_timeout 1s; client_header_timeout 1s;", config);
        fronted.warm_up(&fronted.fixture.telegram.direct(7), "completions");
        let connections = || proxy.connections_to(&fronted.nginx.url).len();
        let before = connections();
        eventually("two more connections", || (connections() >= before + 2).then_some(()));
        let served = fronted.nginx.served();
        let calls = served.iter().filter(|it| it.is_http2).count();
        assert!(calls <= fronted.fixture.model.count(), "{served:?}");
        assert!(served.iter().all(|it| !it.is_http2 || it.path.ends_with("completions")));
    }
}

#[test]
#[ignore = "needs nginx"]
fn a_connection_that_has_gone_silent_is_replaced_before_a_message_needs_it() {
    let proxy = Proxy::new();
    let config = json!({"models": {"providers": {"fake": {"proxy": proxy.url("http")}}}});
    let fronted = Fronted::start("MODEL_URL", "", config);
    let chat = fronted.fixture.telegram.direct(7);
    fronted.warm_up(&chat, "completions");
    let connections = || proxy.connections_to(&fronted.nginx.url).len();
    let before = connections();
    fronted.nginx.signal(Signal::STOP);
    // The ping is sent after 20 s, and given up 10 s later.
    sleep(Duration::from_secs(28));
    eventually("a new connection", || (connections() > before).then_some(()));
    fronted.nginx.signal(Signal::CONT);
    assert_eq!(chat.ask("hi"), "ok");
}
