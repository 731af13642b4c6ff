import assert from "node:assert/strict";
import { test } from "node:test";

import { unlessFirefox } from "./kit/browser.js";
import { gate, toolCall } from "./kit/model.js";
import { client } from "./kit/seed.js";
import { stage } from "./kit/stage.js";
import { becomes, shows } from "./kit/until.js";

const SETS_CLICK_COUNT = unlessFirefox("set the count of a click");

/** The overview, and a way to make a session ask for a command. */
async function overview(t) {
  const { open, model, thinkd } = await stage(t);
  const tab = await open("overview");
  const call = await client(t, thinkd);
  const commands = tab.page.locator(".approval pre");
  const ask = async (name) => {
    model.reply(toolCall("exec", { command: `touch ${name}` }));
    await call("chat.send", { sessionKey: name, message: "go" });
    await commands.getByText(`touch ${name}`).waitFor();
  };
  /** Rests the pointer on the first Allow, once that may be pressed. */
  const aim = async () => {
    await tab.button("Allow").first().click({ trial: true });
    await tab.button("Allow").first().hover();
  };
  const click = async (clickCount = 1) => {
    await tab.page.mouse.down({ clickCount });
    await tab.page.mouse.up({ clickCount });
  };
  return { tab, call, commands, ask, aim, click };
}

/** Makes the pause after a change last until the test ends. */
const holdPauses = (page) =>
  page.evaluate(() => {
    const { setTimeout } = window;
    window.setTimeout = (run, ms) => setTimeout(run, ms === 600 ? 1e9 : ms);
  });

test(
  "a double-click on Allow does not allow the command that takes its place",
  SETS_CLICK_COUNT,
  async (t) => {
    const { tab, commands, ask, aim, click } = await overview(t);
    await ask("one");
    await ask("two");
    await aim();
    await click();
    await becomes(() => commands.count(), 1);
    await aim();
    await click(2);
    assert.equal(tab.wire.sent("approvals.decide").length, 1);
    await tab.button("Allow").click();
    await shows(commands);
  },
);

test("a card that has just moved under the pointer cannot be clicked, but takes a key", async (t) => {
  const { tab, call, commands, ask, aim, click } = await overview(t);
  await ask("one");
  await ask("two");
  await aim();
  await holdPauses(tab.page);
  const [first] = (await call("approvals.list", {})).approvals;
  await call("approvals.decide", { id: first.id, allow: false });
  await becomes(() => commands.count(), 1);
  await click();
  await tab.button("Deny").press("Enter");
  await shows(commands);
  assert.deepEqual(
    tab.wire.sent("approvals.decide").map(({ allow }) => allow),
    [false],
  );
});

test("a double-click on Stop stops one reply, and the next question is answered", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const second = gate();
  model.reply("One", gate());
  model.reply("Two", second, " done");
  await tab.send("first");
  await tab.send("second");
  await tab.page.getByText("One", { exact: true }).waitFor();
  await holdPauses(tab.page);
  await tab.button("Stop").click();
  await tab.page.getByText("Two", { exact: true }).waitFor();
  await tab.button("Stop").click({ force: true });
  second.open();
  await tab.page.getByText("Two done").waitFor();
  assert.deepEqual(
    tab.wire.sent("chat.abort").map(({ runId }) => runId),
    [tab.wire.sent("chat.send")[0].idempotencyKey],
  );
});
