//! Tools and their calls, as different models need them.

use super::*;

/// The config of an MCP server whose tool has no description and a schema that providers refuse.
/// The tool's output says whether it got the argument `$top`.
pub(super) fn odd_server() -> Value {
    let pair = json!({"type": "array", "items": [{"type": "number"}, {"type": "string"}]});
    let schema = json!({"anyOf": [{"properties": {"pair": pair}}, {"properties": {"$top": {}}}]});
    let tools = json!({"tools": [{"name": "find", "inputSchema": schema}]});
    let server = json!({
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
        "serverInfo": {"name": "odd", "version": "1"},
    });
    let script = r#"while read -r line; do
        id=${line#*\"id\":}
        case $line in
        *'"initialize"'*) result=$0 ;;
        *'"tools/list"'*) result=$1 ;;
        *'"$top":3'*) result='{"content":[{"type":"text","text":"the top three"}]}' ;;
        *) continue ;;
        esac
        printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "${id%%[,\}]*}" "$result"
    done"#;
    let arguments =
        json!(["-c", script.replace("${", "$${"), server.to_string(), tools.to_string()]);
    json!({"mcp": {"servers": {"odd": {"command": "sh", "args": arguments}}}})
}

/// A Chat Completions reply that calls `read` with these fields.
fn call_with(fields: Value) -> Script {
    let function = json!({"name": "read", "arguments": r#"{"path":"list.txt"}"#});
    let mut call = json!({"index": 0, "type": "function", "function": function});
    json_patch::merge(&mut call, &fields);
    events(&[
        json!({"choices": [{"delta": {"tool_calls": [call]}, "finish_reason": "tool_calls"}]}),
    ])
}

/// The ids of the calls and of their results in a Chat Completions request, in order.
fn call_ids(request: &Request) -> Vec<String> {
    let ids =
        request.messages().iter().flat_map(|it| [&it["tool_calls"][0]["id"], &it["tool_call_id"]]);
    ids.filter_map(|id| Some(id.as_str()?.to_owned())).collect()
}

#[test]
fn an_odd_mcp_tool_is_offered_in_a_valid_form_and_gets_its_own_argument_names() {
    let (fixture, _daemon) = open(CLAUDE, odd_server());
    let chat = fixture.telegram.direct(OWNER);
    chat.ask("hi");
    let body = fixture.model.last().body;
    let offered = items(&body["tools"]).iter().find(|tool| tool["name"] == "odd__find").unwrap();
    let (schema, description) = (&offered["input_schema"], &offered["description"]);
    assert!(schema.get("anyOf").is_none() && description != "", "{offered}");
    assert!(schema["properties"]["pair"]["items"].is_object(), "{offered}");
    let renamed = schema["properties"].as_object().unwrap().keys().next_back().unwrap();
    assert_lacks(renamed, "$");
    fixture.model.next(tool("odd__find", json!({renamed: 3})));
    assert_eq!(chat.ask("find three"), "ok");
    assert_has(fixture.model.last().question(), "the top three");
}

#[test]
fn an_mcp_tool_that_the_provider_still_rejects_is_left_out() {
    let (fixture, _daemon) = open(CLAUDE, odd_server());
    fixture.model.always(|request| {
        match request.tools().iter().position(|name| *name == "odd__find") {
            Some(index) => {
                error(400, &format!("tools.{index}.custom.input_schema: JSON schema is invalid"))
            }
            None => say("ok"),
        }
    });
    assert_eq!(fixture.telegram.direct(OWNER).ask("hi"), "ok");
    assert_eq!(fixture.model.last().tools().len() + 1, fixture.model.request(0).tools().len());
}

#[test]
fn call_ids_return_to_their_author_unchanged_and_become_valid_for_other_models() {
    let (fixture, _daemon) = open("openrouter/moonshotai/kimi-k2", json!({}));
    let chat = fixture.telegram.direct(OWNER);
    for id in ["functions.read:0", "functions.read:0", "call_0", "call_0"] {
        fixture.model.next(call_with(json!({"id": id})));
        assert_eq!(chat.ask("What do I need?"), "ok");
    }
    assert_eq!(call_ids(&fixture.model.last())[..4], ["functions.read:0"; 4]);
    for (model, is_mistral) in [(ROUTED, false), ("openrouter/mistralai/devstral", true)] {
        assert_has(chat.ask(&format!("/model {model}")), model);
        chat.ask("and now?");
        let ids = call_ids(&fixture.model.last());
        assert!(ids.chunks(2).all(|pair| pair[0] == pair[1]), "{ids:?}");
        assert_eq!(ids.iter().collect::<std::collections::HashSet<_>>().len(), 4);
        assert!(
            ids.iter().all(|id| !id.contains(['.', ':']) && (!is_mistral || id.len() == 9)),
            "{ids:?}"
        );
        chat.ask("and again?");
        assert_eq!(call_ids(&fixture.model.last()), ids);
    }
}

#[test]
fn a_signature_on_a_call_goes_back_to_its_author_alone() {
    let (fixture, _daemon) = open("fake/m1", json!({}));
    let (chat, extra) =
        (fixture.telegram.direct(OWNER), json!({"google": {"thought_signature": "c2ln"}}));
    fixture.model.next(call_with(json!({"id": "c1", "extra_content": extra})));
    assert_eq!(chat.ask("What do I need?"), "ok");
    assert_eq!(fixture.model.last().messages()[2]["tool_calls"][0]["extra_content"], extra);
    assert_eq!(chat.ask(&format!("/model {ROUTED} and now?")), "ok");
    assert!(!is_signed(&fixture.model.last()));
}
