//! Compares the fake's traffic with the package `discord-api-types`, by compiling it as TypeScript.

use std::fmt::Write;

use crate::harness::{
    discord::{Disconnect, MANAGE_MESSAGES, MODERATORS},
    *,
};

/// JSON has plain strings and numbers where the package has string enums and flags.
const PRELUDE: &str = "import type * as Api from 'discord-api-types/v10';
type Json<T> = T extends string ? `${T}` : T extends object
  ? { [K in keyof T]: K extends `${string}flags` | 'intents' ? number | Exclude<T[K], number> : Json<T[K]> }
  : T;
";

/// The name of a call's types, without `Result` or `JSONBody` at its end.
fn type_name(method: &str) -> &'static str {
    match method.split([' ', '/']).collect::<Vec<_>>()[..] {
        ["GET", "gateway", "bot"] => "RESTGetAPIGatewayBot",
        ["GET", "users", "@me"] => "RESTGetAPICurrentUser",
        ["GET", "applications", "@me"] => "RESTGetCurrentApplication",
        ["PUT", "applications", _, "commands"] => "RESTPutAPIApplicationCommands",
        ["POST", "users", "@me", "channels"] => "RESTPostAPICurrentUserCreateDMChannel",
        ["GET", "guilds", _] => "RESTGetAPIGuild",
        ["GET", "guilds", _, "members", _] => "RESTGetAPIGuildMember",
        ["GET", "channels", _] => "RESTGetAPIChannel",
        ["GET", "channels", _, "messages"] => "RESTGetAPIChannelMessages",
        ["GET", "channels", _, "messages", _] => "RESTGetAPIChannelMessage",
        ["POST", "channels", _, "messages"] => "RESTPostAPIChannelMessage",
        ["PATCH", "channels", _, "messages", _] => "RESTPatchAPIChannelMessage",
        ["POST", "interactions", ..] => "RESTPostAPIInteractionCallback",
        ["POST", "webhooks", ..] => "RESTPostAPIInteractionFollowup",
        ["PATCH", "webhooks", ..] => "RESTPatchAPIInteractionFollowup",
        _ => panic!("no type is known for {method}"),
    }
}

/// serenity's builders write some unset fields as `null` or `[]`, where the package omits them.
fn without_unset(body: Value) -> Value {
    match body {
        Value::Array(items) => items.into_iter().map(without_unset).collect(),
        Value::Object(fields) => {
            let set =
                fields.into_iter().filter(|(_, value)| !value.is_null() && *value != json!([]));
            set.map(|(name, value)| (name, without_unset(value))).collect()
        }
        other => other,
    }
}

/// Makes the bot and the fake exchange each kind of call and event.
fn exercise(fixture: &Fixture) {
    let (discord, gate) = (&fixture.discord, Gate::new());
    fixture.run(&["doctor"]);
    let mut daemon = fixture.start();
    discord.make_admin(7);
    let (direct, group) = (discord.direct(7), discord.group(100, 7));
    fixture.model.next(say("one ").hold(&gate).say("two"));
    let question = direct.post(UserMessage::new("hi").with_file("a.txt", "text/plain", b"a"));
    direct.expect("one");
    gate.open();
    let answer = direct.expect("two");
    discord.edit_message(&direct, question, "hello");
    discord.echo(&direct.saw(CallKind::Send, "one"));
    direct.post(UserMessage::new("why?").replying_to(&answer));
    direct.post(UserMessage::new("news").forwarded());
    for (command, label) in [("think", "high"), ("model", "wide")] {
        discord.slash(&group, command, None);
        group.tap(&group.expect("Options:"), label);
        group.expect("set to");
    }
    discord.autocomplete(&direct, "think", "h");
    discord.slash(&direct, "status", None);
    discord.set_permissions(MODERATORS, MANAGE_MESSAGES);
    discord.overwrite(100, 8, MANAGE_MESSAGES, 0);
    group.topic(group.say("small talk")).ask_bot("hi");
    discord.gateway().change(|gateway| gateway.hang_up(Disconnect::Drop));
    group.ask("/t low");
    daemon.terminate();
    discord.disconnected();
    discord.say_at_once(&group, "/t off");
    daemon.restart();
    group.expect("disabled");
    discord.inject(Box::new(|call| {
        call.method
            .starts_with("POST channels")
            .then(|| discord::refusal(403, 50001, "Missing Access"))
    }));
    fixture.model.next(say(&"word ".repeat(500)).say("end"));
    discord.slash(&group, "think", Some("high go"));
    discord.called(&|call| call.method.starts_with("POST webhooks"));
}

#[test]
#[ignore = "needs discord-api-types and TypeScript"]
fn every_call_response_and_event_matches_discords_published_types() {
    let fixture = Fixture::new(json!({"channels": {"discord": {}}}));
    fixture.discord.record_responses();
    exercise(&fixture);

    let (events, mut handshakes) =
        fixture.discord.gateway().read(|it| (it.events(), it.handshakes.clone()));
    handshakes.iter_mut().for_each(|frame| json_patch::merge(frame, &json!({"path": null})));
    let mut values: Vec<(String, Value)> = Vec::new();
    values.extend(handshakes.into_iter().map(|frame| ("GatewaySendPayload".into(), frame)));
    // The package gives `RESUMED` no data, and the bot reads none.
    for event in events.into_iter().filter(|event| event["t"] != "RESUMED") {
        let name = &event["t"];
        values.push((format!("GatewayDispatchPayload, {name}"), event));
    }
    for call in fixture.discord.calls("") {
        if !call.method.starts_with("GET") && call.body != json!({}) {
            values.push((format!("{}JSONBody", type_name(&call.method)), without_unset(call.body)));
        }
    }
    for (method, response) in fixture.discord.responses() {
        values.push((format!("{}Result", type_name(&method)), response));
    }

    let mut source = PRELUDE.to_owned();
    for (name, value) in &values {
        let expected = match name.split_once(", ") {
            Some((union, event)) => format!("Extract<Json<Api.{union}>, {{ t: {event} }}>"),
            None => format!("Json<Api.{name}>"),
        };
        writeln!(source, "({value}) satisfies {expected};").unwrap();
    }
    let modules = program("discord-types/node_modules");
    std::os::unix::fs::symlink(&modules, fixture.path("node_modules")).unwrap();
    let compile = |source: &str| {
        fixture.write("traffic.ts", source);
        let tsc = modules.join("typescript/bin/tsc").display().to_string();
        let arguments = [&tsc, "--noEmit", "--strict", "--skipLibCheck", "traffic.ts"];
        Output::of(fixture.command(program("bin/node"), &arguments), "")
    };
    let Output { status, stdout, .. } = compile(&source);
    assert!(status.success(), "{stdout}");
    assert_has(compile(&source.replace("\"pinned\"", "\"pined\"")).stdout, "pined");
}
