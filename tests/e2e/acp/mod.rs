//! `thinkd acp`, as an editor drives it.

mod editor;
mod sdk;

use self::editor::Editor;
use crate::{cli::up, harness::*, tools::exec};

/// The option `id` in a list of them.
fn option<'a>(holder: &'a Value, id: &str) -> &'a Value {
    items(&holder["configOptions"]).iter().find(|option| option["id"] == id).unwrap()
}

fn values(option: &Value) -> Vec<&Value> {
    items(&option["options"]).iter().map(|choice| &choice["value"]).collect()
}

#[test]
fn a_prompt_streams_thoughts_and_the_answer() {
    let (fixture, _daemon) = up(json!({}));
    let mut editor = Editor::open(&fixture);
    let gate = Gate::new();
    fixture.model.next(think("Hm.").hold(&gate).say("Pa").say("ris."));
    editor.prompt("The capital?");
    editor.until(|message| message["params"]["update"]["content"]["text"] == "Hm.");
    gate.open();
    assert_eq!(editor.response()["result"]["stopReason"], "end_turn");
    assert_eq!(editor.chunks("agent_thought_chunk"), "Hm.");
    assert_eq!(editor.chunks("agent_message_chunk"), "Paris.");
    editor.talk.close_input();
    assert!(editor.talk.ended().success());
}

#[test]
fn the_levels_are_the_model_s_own_and_follow_directives() {
    let (fixture, _daemon) = up(json!({}));
    let mut editor = Editor::open(&fixture);
    let mut set = |id, value| {
        editor.call("session/set_config_option", json!({"configId": id, "value": value}))
    };
    assert_has(set("thought_level", "xhigh")["error"]["message"].to_string(), "medium, high");
    let wide = set("model", "fake/wide");
    assert!(values(option(&wide["result"], "thought_level")).contains(&&json!("xhigh")));
    set("thought_level", "xhigh");
    editor.prompt("hi");
    editor.response();
    assert_eq!(fixture.model.efforts(), ["xhigh"]);
    editor.prompt("/t low");
    let told = editor.until(|it| it["params"]["update"]["sessionUpdate"] == "config_option_update");
    assert_eq!(option(&told["params"]["update"], "thought_level")["currentValue"], "low");
}

#[test]
fn a_cancel_stops_the_reply_and_the_next_prompt_runs() {
    let (fixture, _daemon) = up(json!({}));
    let (mut editor, gate) = (Editor::open(&fixture), Gate::new());
    fixture.model.next(think("Hm.").hold(&gate));
    editor.prompt("count");
    gate.reached();
    editor.send(json!({"method": "session/cancel", "params": {"sessionId": editor.session}}));
    assert_eq!(editor.response()["result"]["stopReason"], "cancelled");
    editor.prompt("hi");
    assert_eq!(editor.response()["result"]["stopReason"], "end_turn");
}

#[test]
fn a_command_is_a_tool_call_that_the_editor_s_user_decides() {
    let (fixture, _daemon) = up(json!({}));
    for (choice, status, result) in
        [("allow", "completed", "42"), ("deny", "failed", "did not run")]
    {
        let mut editor = Editor::open(&fixture);
        fixture.model.next(exec("echo $((6 * 7))"));
        editor.prompt("go");
        let asked = editor.until(|message| message["method"] == "session/request_permission");
        assert_eq!(asked["params"]["toolCall"]["title"], "echo $((6 * 7))");
        let outcome = json!({"outcome": "selected", "optionId": choice});
        editor.send(json!({"id": asked["id"], "result": {"outcome": outcome}}));
        editor.response();
        let (started, ended) = (editor.updates("tool_call"), editor.updates("tool_call_update"));
        assert_eq!((started.len(), ended.len()), (2, 2));
        assert_eq!(ended[0]["toolCallId"], asked["params"]["toolCall"]["toolCallId"]);
        assert_eq!([&ended[0]["status"], &ended[1]["status"]], [status; 2]);
        assert!(started.iter().any(|call| call["toolCallId"] == ended[1]["toolCallId"]));
        assert_has(fixture.model.last().question(), result);
    }
}

#[test]
fn always_spares_the_next_question() {
    let (fixture, _daemon) = up(json!({}));
    let mut editor = Editor::open(&fixture);
    fixture.model.next(exec("echo one")).next(exec("echo one"));
    editor.prompt("go");
    let asked = editor.until(|message| message["method"] == "session/request_permission");
    let always = &asked["params"]["options"][1];
    assert_eq!(always["kind"], "allow_always");
    let outcome = json!({"outcome": "selected", "optionId": always["optionId"]});
    editor.send(json!({"id": asked["id"], "result": {"outcome": outcome}}));
    assert_eq!(editor.response()["result"]["stopReason"], "end_turn");
    assert_has(fixture.model.request(2).question(), "one");
}

#[test]
fn an_unknown_session_is_refused() {
    let (fixture, _daemon) = up(json!({}));
    let mut editor = Editor::open(&fixture);
    editor.session = "acp:unknown".into();
    for (method, params) in [
        ("session/prompt", json!({"prompt": [{"type": "text", "text": "hi"}]})),
        ("session/set_config_option", json!({"configId": "thought_level", "value": "low"})),
        ("session/load", json!({"cwd": "/", "mcpServers": []})),
    ] {
        assert_eq!(editor.call(method, params)["error"]["message"], "there is no such session");
    }
    assert_eq!(fixture.model.count(), 0);
}

#[test]
fn an_attached_file_holds_no_directive() {
    let (fixture, _daemon) = up(json!({}));
    let file = json!({"uri": "file:///notes.md", "text": "```\n/t high\n"});
    let prompt = json!([{"type": "text", "text": "Read"}, {"type": "resource", "resource": file}]);
    Editor::open(&fixture).call("session/prompt", json!({"prompt": prompt}));
    assert_has(fixture.model.last().question(), "```\n/t high\n");
    assert_eq!(fixture.model.efforts(), ["medium"]);
}

#[test]
fn a_session_is_loaded_after_a_restart_and_a_failure_is_an_error() {
    let (fixture, mut daemon) = up(json!({}));
    let mut first = Editor::open(&fixture);
    first.prompt("hello");
    first.response();
    daemon.restart();
    daemon.address();
    let mut second = Editor::open(&fixture);
    second.session = first.session.clone();
    second.call("session/load", json!({"cwd": "/", "mcpServers": []}));
    assert_eq!(second.chunks("user_message_chunk"), "hello");
    assert_eq!(second.chunks("agent_message_chunk"), "ok");
    fixture.model.next(refuse(401, json!({})));
    first.prompt("again");
    assert_has(first.response()["error"]["message"].to_string(), "key");
}
