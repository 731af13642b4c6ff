//! MCP servers. The ignored tests use the protocol's reference server.

use std::net::{TcpListener, TcpStream};

use rustix::process::{Pid, Signal, kill_process};

use super::*;

#[track_caller]
fn adds(fixture: &Fixture) {
    let call = tool("demo__get-sum", json!({"a": 40, "b": 2}));
    assert_has(result_of(fixture, fixture.telegram.direct(OWNER), call), "is 42");
}

fn is_listed_called_and_traced(fixture: &Fixture) {
    let chat = fixture.telegram.direct(OWNER);
    adds(fixture);
    assert!(fixture.model.last().tools().contains(&"demo__echo"));
    let wrong = result_of(fixture, chat, tool("demo__get-sum", json!({"a": "forty"})));
    assert!(wrong.starts_with("Error: the tool reported an error"), "{wrong}");

    let slow = json!({"duration": 1, "steps": 1});
    let calls = tool("demo__toggle-simulated-logging", json!({}));
    fixture.model.next(calls.tool("demo__trigger-long-running-operation", slow));
    assert_eq!(chat.ask("go /v on /trace on"), "🔌 demo: toggle-simulated-logging");
    chat.expect("MCP demo [");
}

#[test]
#[ignore = "needs .ci/programs"]
fn a_program_is_started_when_needed_and_again_after_its_death() {
    let fixture = workshop(json!({}));
    let (node, server) = (program("bin/node"), program("bin/mcp-server-everything"));
    let (file, script) = (fixture.path("server"), r#"echo $$ > "$0"; exec "$@""#);
    let demo = json!({"command": "sh", "args": ["-c", script, file, node, server]});
    fixture.configure(json!({"mcp": {"servers": {"demo": demo}}}));
    let mut daemon = fixture.start();
    fixture.telegram.direct(GUEST).ask("hello");
    assert!(!file.exists());

    is_listed_called_and_traced(&fixture);
    let variables =
        result_of(&fixture, fixture.telegram.direct(OWNER), tool("demo__get-env", json!({})));
    assert_has(&variables, "PATH");
    assert_lacks(&variables, "THINKD");

    let first = process_in(&file);
    kill_process(Pid::from_raw(first.cast_signed()).unwrap(), Signal::KILL).unwrap();
    ended(first);
    adds(&fixture);
    daemon.terminate();
    ended(process_in(&file));
}

#[test]
#[ignore = "needs .ci/programs"]
fn a_server_is_reached_over_http_also_after_its_restart() {
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let demo = json!({"url": format!("http://{address}/mcp?key=canary")});
    let fixture = workshop(json!({"mcp": {"servers": {"demo": demo}}}));
    let script = program("bin/mcp-server-everything");
    let mut command =
        fixture.command(program("bin/node"), &[script.to_str().unwrap(), "streamableHttp"]);
    command.env("PORT", address.port().to_string());
    let mut server = Daemon::spawn(command);
    let listens = || eventually("the server to listen", || TcpStream::connect(address).ok());
    listens();
    let _daemon = fixture.start();
    is_listed_called_and_traced(&fixture);
    server.kill();
    server.restart();
    listens();
    adds(&fixture);
}

#[test]
fn a_server_that_cannot_start_is_named_and_holds_nothing_up() {
    let script = r#"echo "no database at $DATABASE" >&2"#;
    let broken =
        json!({"command": "sh", "args": ["-c", script], "env": {"DATABASE": "canary-url"}});
    let (fixture, daemon) = open(json!({"mcp": {"servers": {"broken": broken}}}));
    let chat = fixture.telegram.direct(OWNER);
    assert_eq!(chat.ask("hello /trace on"), "ok");
    assert_has(chat.next().text, "MCP broken: not available");
    daemon.logged("no database at [hidden]");
    assert_has(fixture.model.last().question(), "The MCP server \"broken\" is not available");
    assert_has(fixture.run(&["status"]).ok(), "MCP       broken: ");
    fixture.telegram.direct(GUEST).ask("hello");
    assert_lacks(fixture.model.last().text(), "broken");
}

/// A server without tools, which writes its process id to the file `$0`.
const EMPTY_SERVER: &str = r#"echo $$ > "$0"
while read -r line; do
  id=$(echo "$line" | sed -n 's/.*"id":\([0-9]*\).*/\1/p')
  case $line in
    *'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
      "serverInfo":{"name":"empty","version":"1"}}' ;;
    *) result='{"tools":[]}' ;;
  esac
  [ -z "$id" ] || echo '{"jsonrpc":"2.0","id":'$id',"result":'$result'}'
done"#;

#[test]
fn a_reload_restarts_only_the_servers_whose_keys_changed() {
    let fixture = workshop(json!({}));
    let server = |name| json!({"command": "sh", "args": ["-c", EMPTY_SERVER, fixture.path(name)]});
    fixture.configure(json!({"mcp": {"servers": {"a": server("a"), "b": server("b")}}}));
    let daemon = fixture.start();
    let processes = || {
        assert_eq!(fixture.telegram.direct(OWNER).ask("hello"), "ok");
        assert_lacks(fixture.model.last().text(), "not available");
        ["a", "b"].map(|name| process_in(&fixture.path(name)))
    };
    let [a, b] = processes();
    daemon.reloaded(|| fixture.configure(json!({"mcp": {"servers": {"b": {"env": {"X": "1"}}}}})));
    let [same, new] = processes();
    assert!(same == a && new != b);
    ended(b);
    daemon.reloaded(|| fixture.configure(json!({"mcp": {"servers": {"a": null}}})));
    ended(a);
}
