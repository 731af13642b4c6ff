//! The npm package `openclaw-node`, a client that knows nothing of thinkd.

use super::*;

#[test]
#[ignore = "needs Node.js and openclaw-node, from .ci/programs"]
fn openclaw_node_chats_lists_and_patches() {
    let (fixture, daemon) = start(json!({}));
    fixture.model.next(think("Hm.").say("Hello, ").pause(100).say("Ana.")).next(say("Again."));
    fixture.model.next(refuse(401, json!({})));
    let script = fixture.write("client.mjs", include_str!("openclaw.mjs"));
    let mut node = fixture.command(program("bin/node"), &[]);
    node.arg(script).arg(program("openclaw-node/node_modules/openclaw-node/dist/index.mjs"));
    node.env("GATEWAY_URL", daemon.address()).env("GATEWAY_TOKEN", GATEWAY_TOKEN);
    let seen = Output::of(node, "").json();

    assert_eq!([&seen["reply"], &seen["steered"]], ["Hello, Ana.", "Again."]);
    assert_eq!(seen["patched"]["resolved"]["thinkingLevel"], "high");
    assert_eq!(seen["directive"], "Thinking level set to minimal.");
    assert_eq!(each(&seen["list"]["sessions"], "/thinkingLevel"), ["minimal"]);
    assert_eq!(each(&seen["history"]["messages"], "/role"), ["user", "assistant"].repeat(2));
    assert_eq!(each(&seen["failure"], "/type"), ["agent_start", "error", "done"]);
    assert_eq!(seen["forbidden"], "missing scope: operator.admin");
    assert_ne!(seen["compacted"], "");
    assert_eq!(fixture.model.efforts()[..3], ["low", "high", "minimal"]);
    assert_eq!(fixture.model.request(1).body["model"], "wide");
}
