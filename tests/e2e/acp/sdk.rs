//! The protocol's official TypeScript client, which checks each message against its schema.

use super::*;

const CLIENT: &str = r#"
import { spawn } from "node:child_process";
import { Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";

const agent = spawn(process.argv[1], ["acp"], { stdio: ["pipe", "pipe", "inherit"] });
const stream = ndJsonStream(Writable.toWeb(agent.stdin), Readable.toWeb(agent.stdout));
const chunks = {};
const result = await client({ name: "test" })
  .onNotification(methods.client.session.update, ({ params: { update } }) => {
    const { sessionUpdate: kind, content } = update;
    if (content?.text) chunks[kind] = (chunks[kind] ?? "") + content.text;
  })
  .connectWith(stream, async (peer) => {
    const { initialize, session } = methods.agent;
    await peer.request(initialize, { protocolVersion: PROTOCOL_VERSION });
    const opened = await peer.request(session.new, { cwd: "/", mcpServers: [] });
    const { sessionId } = opened;
    const { id: configId } = opened.configOptions.find((it) => it.category === "thought_level");
    const set = await peer.request(session.setConfigOption, { sessionId, configId, value: "high" });
    const prompt = [{ type: "text", text: "The capital of France?" }];
    return { opened, set, ...(await peer.request(session.prompt, { sessionId, prompt })) };
  });
agent.stdin.end();
console.log(JSON.stringify({ ...result, chunks }));
"#;

#[test]
#[ignore = "needs node and acp-sdk from .ci/programs"]
fn the_official_client_changes_the_level_and_completes_a_prompt() {
    let (fixture, _daemon) = up(json!({}));
    fixture.model.next(think("Hm.").say("Paris."));
    let arguments = ["--input-type=module", "--eval", CLIENT, env!("CARGO_BIN_EXE_thinkd")];
    let mut node = fixture.command(program("bin/node"), &arguments);
    node.current_dir(program("acp-sdk"));
    let output = Output::of(node, "");
    assert_eq!(output.stderr, "");
    let seen = output.json();
    let offered = option(&seen["opened"], "thought_level");
    assert_eq!(offered["currentValue"], "medium");
    assert_eq!(values(offered), ["off", "minimal", "low", "medium", "high", "auto"]);
    assert_eq!(option(&seen["set"], "thought_level")["currentValue"], "high");
    assert_eq!(seen["stopReason"], "end_turn");
    assert_eq!(
        seen["chunks"],
        json!({"agent_thought_chunk": "Hm.", "agent_message_chunk": "Paris."})
    );
    assert_eq!(fixture.model.efforts(), ["high"]);
}
