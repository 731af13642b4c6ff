//! Tokens, scopes and origins.

use std::{fs, net::TcpListener, os::unix::fs::PermissionsExt};

use super::*;

const READER: &str = "canary-reader";

fn with_reader() -> Value {
    json!({"gateway": {"auth": {"tokens": [{"token": READER, "scopes": ["operator.read"]}]}}})
}

#[test]
fn each_method_needs_the_scope_that_the_manual_gives() {
    let (_stage, daemon) = start(json!({}));
    let scopes = ["none", "read", "write", "admin"];
    let rows = include_str!("../../../docs/gateway.md").lines().filter_map(|line| {
        let mut cells = line.split('|').map(|cell| cell.trim_matches([' ', '`'])).skip(1);
        let (method, scope) = (cells.next()?, cells.next()?);
        Some((method, scopes.iter().position(|it| *it == scope).filter(|rank| *rank > 0)?))
    });
    let rows: Vec<_> = rows.collect();
    for (held, scope) in scopes.iter().enumerate() {
        let mut socket = Socket::open(&daemon.address(), &[]).unwrap();
        let hello = socket.connect(GATEWAY_TOKEN, &[&format!("operator.{scope}")]).unwrap();
        assert_eq!(items(&hello["features"]["methods"]).len(), rows.len());
        for &(method, needed) in &rows {
            let error = socket.request(method, json!({})).err();
            let missing = format!("missing scope: operator.{}", scopes[needed]);
            assert_eq!(
                error.filter(|error| error["code"] == "FORBIDDEN"),
                (held < needed).then(|| json!({"code": "FORBIDDEN", "message": missing})),
                "{method} with {scope}"
            );
        }
    }
}

#[test]
fn a_narrow_token_gives_no_more_than_it_has_and_no_scope_hears_nothing() {
    let (_stage, daemon) = start(with_reader());
    let mut reader = log_in(&daemon, READER, "admin").unwrap();
    let mut deaf = log_in(&daemon, READER, "none").unwrap();
    assert_has(refusal(&mut reader, "chat.send", json!({"message": "hi"})), "operator.write");
    ask(&mut daemon.socket(), "hi");
    reader.event("chat", |event| event["state"] == "final");
    refusal(&mut deaf, "status", json!({}));
    assert!(deaf.events.iter().all(|frame| frame["event"] == "tick"), "{:?}", deaf.events);
}

#[test]
fn only_an_admin_stores_what_shows_more_and_gets_tools() {
    let (fixture, daemon) = start(json!({}));
    let mut writer = log_in(&daemon, GATEWAY_TOKEN, "write").unwrap();
    let missing = "FORBIDDEN: missing scope: operator.admin";
    for name in ["verbose", "reasoning", "trace"] {
        for value in [json!("on"), Value::Null] {
            let patch = json!({"key": MAIN, "thinkingLevel": "low", format!("{name}Level"): value});
            assert_eq!(refusal(&mut writer, "sessions.patch", patch), missing);
        }
        let typed = json!({"message": format!("/t low /{name} on")});
        assert_eq!(refusal(&mut writer, "chat.send", typed), missing);
    }
    ask(&mut writer, "hi");
    assert_eq!(fixture.model.last().effort(), "medium");
    assert!(
        !fixture.model.last().tools().iter().any(|tool| ["exec", "read", "cron"].contains(tool))
    );
    let mut admin = daemon.socket();
    assert_eq!(ask(&mut admin, "/v on"), "Verbose logging enabled.");
    ask(&mut admin, "/new");
    ask(&mut admin, "hi");
    assert!(fixture.model.last().tools().contains(&"exec"));
}

#[test]
fn only_its_own_page_and_listed_ones_may_open_a_socket() {
    let listed = json!({"controlUi": {"allowedOrigins": ["HTTPS://Bot.example.org:443/"]}});
    let (_stage, daemon) = start(json!({"gateway": listed}));
    let open = |origin: &str| Socket::open(&daemon.address(), &[("origin", origin)]).err();
    assert_eq!([open(&daemon.url("")), open("https://bot.example.org")], [None, None]);
    for foreign in [
        "https://other.invalid",
        "http://bot.example.org",
        "https://bot.example.org.other.invalid",
        "http://127.0.0.1:1",
        "null",
    ] {
        assert_eq!(open(foreign), Some(403), "{foreign}");
    }
    let upgrade = |host: &str| {
        let origin = format!("http://{host}");
        let headers = [
            ("host", host),
            ("origin", &origin),
            ("connection", "upgrade"),
            ("upgrade", "websocket"),
            ("sec-websocket-version", "13"),
            ("sec-websocket-key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        crate::harness::http("GET", &daemon.url("/"), &headers, "").unwrap().status
    };
    assert_eq!([upgrade("localhost:18789"), upgrade("rebound.invalid:18789")], [101, 403]);
}

#[test]
fn a_reload_closes_the_sockets_that_it_no_longer_allows() {
    let (fixture, daemon) = start(with_reader());
    let origin = "https://bot.example.org";
    let origins = |list| json!({"gateway": {"controlUi": {"allowedOrigins": list}}});
    daemon.reloaded(|| fixture.configure(origins(json!([origin]))));
    let mut page = Socket::open(&daemon.address(), &[("origin", origin)]).unwrap();
    page.connect(GATEWAY_TOKEN, &["operator.read"]).unwrap();
    let (mut admin, mut reader) = (daemon.socket(), log_in(&daemon, READER, "read").unwrap());

    fixture.configure(json!({"gateway": {"auth": {"tokens": [{"token": READER, "scopes": []}]}}}));
    daemon.logged("gateway.auth.tokens[0].scopes");
    reader.call("status", json!({}));

    daemon.reloaded(|| fixture.configure(json!({"gateway": {"auth": {"tokens": null}}})));
    assert_eq!(closed(&mut reader), Some(1008));
    assert_eq!(log_in(&daemon, READER, "read").err().unwrap()["code"], "UNAUTHORIZED");
    page.call("status", json!({}));
    daemon.reloaded(|| fixture.configure(origins(json!([]))));
    assert_eq!(closed(&mut page), Some(1008));
    admin.event("config.changed", |_| true);

    daemon.reloaded(|| fixture.configure(json!({"gateway": {"port": 1}})));
    daemon.logged("takes a restart");
    admin.call("status", json!({}));
}

#[test]
fn without_a_token_one_is_made_kept_private_and_never_logged() {
    let (fixture, mut daemon) = start(json!({"gateway": {"auth": null}}));
    daemon.logged("`thinkd open` lets you in");
    let token = fs::read_to_string(fixture.path("state/gateway-token")).unwrap();
    for path in ["state", "state/gateway-token"] {
        assert_eq!(fs::metadata(fixture.path(path)).unwrap().permissions().mode() & 0o77, 0);
    }
    assert!(log_in(&daemon, "", "read").is_err());
    daemon.restart();
    assert!(log_in(&daemon, &token, "admin").is_ok());
    assert_lacks(daemon.log(), token.trim());
}

#[test]
fn a_state_folder_that_exists_is_made_private_unless_it_is_for_sharing() {
    for (before, after) in [(0o755, 0o700), (0o1777, 0o1777)] {
        let fixture = Fixture::new(json!({}));
        let state = fixture.path("state");
        fs::create_dir(&state).unwrap();
        fs::set_permissions(&state, PermissionsExt::from_mode(before)).unwrap();
        let daemon = fixture.start();
        assert_eq!(state.metadata().unwrap().permissions().mode() & 0o7777, after);
        assert_eq!(daemon.log().contains("other users can look"), before == after);
    }
}

#[test]
fn a_public_bind_with_a_weak_token_does_not_start() {
    // The port is taken, so that not even a broken check opens one to other machines.
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let public = json!({"gateway": {"bind": "lan", "port": taken.local_addr().unwrap().port()}});
    for (auth, path) in [
        (json!({"token": "canary"}), "gateway.auth.token"),
        (json!({"token": "canary".repeat(9)}), "gateway.auth.token"),
        (with_reader()["gateway"]["auth"].take(), "gateway.auth.tokens[0].token"),
        (Value::Null, "gateway-token"),
    ] {
        let fixture = Fixture::new(public.clone());
        fixture.configure(json!({"gateway": {"auth": auth}}));
        fixture.write("state/gateway-token", "canary");
        let error = fixture.run(&["run"]).failed();
        assert_has(&error, path);
        assert_has(&error, "too weak");
    }
    let fixture = Fixture::new(public);
    fixture.configure(json!({"gateway": {"bind": "loopback"}}));
    assert_has(fixture.run(&["run"]).failed(), "gateway.port: cannot listen");
}

#[test]
fn an_admin_lets_a_stranger_in_and_shuts_them_out() {
    let (fixture, daemon) = start(json!({"channels": {"telegram": {"dmPolicy": "pairing"}}}));
    let (mut admin, chat) = (daemon.socket(), fixture.telegram.direct(7));
    let hint = chat.ask("hi");
    admin.event("pairing.changed", |_| true);
    let request = admin.call("pairing.list", json!({}))["requests"][0].take();
    assert_has(hint, request["code"].as_str().unwrap());
    assert_eq!(admin.call("pairing.approve", request.clone())["person"], "telegram:7");
    assert_has(refusal(&mut admin, "pairing.approve", request.clone()), "unknown or has expired");
    chat.next();
    assert_eq!(chat.ask("hi"), "ok");
    admin.call("pairing.revoke", request);
    assert_has(chat.ask("hi"), "pairing code");
}

#[test]
fn a_write_token_cannot_clear_or_redo_the_history_of_a_platforms_chat() {
    let (fixture, daemon) = start(json!({}));
    fixture.telegram.direct(7).ask("The capital?");
    let mut writer = log_in(&daemon, GATEWAY_TOKEN, "write").unwrap();
    for command in ["/new", "/undo", "/retry", "/harder", "/compact"] {
        let params = json!({"sessionKey": SEVEN, "message": command});
        assert_has(refusal(&mut writer, "chat.send", params), "operator.admin");
    }
    assert_has(ask(&mut writer, "/new"), "cleared");
    fixture.telegram.direct(7).ask("And of Spain?");
    assert_has(fixture.model.last().text(), "The capital?");
}
