import assert from "node:assert/strict";
import { test } from "node:test";

import { gate, thought, toolCall } from "./kit/model.js";
import { seed } from "./kit/seed.js";
import { FRIEND, FRIEND_KEY, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const bubbles = (tab) => tab.page.locator(".turn > :not(.working)");
const said = (tab) => tab.page.locator(".question, .answer");
const settle = (tab) => tab.page.locator(".working").waitFor({ state: "hidden" });

/** Checks that a reload shows the same bubbles, and returns their texts. */
async function sameAfterReload(tab) {
  const texts = await bubbles(tab).allInnerTexts();
  await tab.page.reload();
  await shows(bubbles(tab), ...texts);
  return texts;
}

/** Two tabs that show "a question" and its answer "First.". */
async function answered(t) {
  const { open, model } = await stage(t);
  const tabs = [await open(), await open()];
  model.reply("First.");
  await tabs[0].send("a question");
  for (const tab of tabs) await shows(said(tab), "a question", "First.");
  return { tabs, model };
}

test("Answer again that fails keeps the old answer and shows the error, until one succeeds", async (t) => {
  const { tabs, model } = await answered(t);
  model.reply({ status: 400, message: "not now" });
  await tabs[0].button("Answer again").click();
  for (const tab of tabs) {
    await matches(tab.notices, /not now/);
    await shows(said(tab), "a question", "First.");
  }
  await sameAfterReload(tabs[0]);
  await tabs[0].button("Answer again").click();
  for (const tab of tabs) await shows(bubbles(tab), "a question", "Done.");
});

for (const [name, press] of [
  ["Answer again", (tab) => tab.button("Answer again").click()],
  ["a typed /retry", (tab) => tab.send("/retry low")],
  ["Think harder", (tab) => tab.button("Think harder").click()],
]) {
  test(`${name} replaces the answer while it streams, in every tab`, async (t) => {
    const configure = (config) => (config.agents.defaults.thinkingDefault = "low");
    const { open, model } = await stage(t, { configure });
    const tabs = [await open(), await open()];
    const end = gate();
    model.reply("First.");
    model.reply("Second", end, ".");
    await tabs[0].send("a question");
    await shows(tabs[0].answers, "First.");
    await press(tabs[0]);
    tabs.push(await open());
    for (const tab of tabs) await shows(bubbles(tab), "a question", "Second");
    end.open();
    for (const tab of tabs) await shows(said(tab), "a question", "Second.");
  });
}

test("Answer again is there after a typed directive, and the confirmation keeps its place", async (t) => {
  const [tab] = (await answered(t)).tabs;
  await tab.send("/t low");
  await tab.button("Answer again").click();
  await shows(said(tab), "/t low", "a question", "Done.");
  await tab.send("/usage off");
  await tab.send("next");
  await shows(tab.questions, "/t low", "a question", "/usage off", "next");
});

test("failed and stopped replies survive a reload, and the model reads neither", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply({ status: 400, message: "the prompt is odd" });
  model.reply("Once upon", gate());
  await tab.send("doomed");
  await matches(tab.notices, /the prompt is odd/);
  await tab.send("a story");
  await tab.page.getByText("Once upon").waitFor();
  await tab.button("Stop").click();
  await settle(tab);
  await tab.send("next");
  await shows(tab.answers, "Done.");
  const texts = await sameAfterReload(tab);
  assert.match(texts.splice(1, 1)[0], /the prompt is odd/);
  assert.deepEqual(texts, ["doomed", "a story", "Once upon", "Stopped.", "next", "Done."]);
  assert.doesNotMatch(JSON.stringify(model.requests.at(-1)), /doomed|is odd|Once upon/);
});

test("a reply that failed while the link was down shows its error afterwards", async (t) => {
  const { open, model } = await stage(t);
  const [tab, witness] = [await open(), await open()];
  await tab.wire.cut();
  model.reply({ status: 400, message: "not now" });
  await witness.send("hello");
  await matches(witness.notices, /not now/);
  await tab.wire.mend();
  await shows(bubbles(tab), ...(await bubbles(witness).allInnerTexts()));
  await tab.button("Answer again").click();
  await shows(bubbles(tab), "hello", "Done.");
});

test("footers, tool bubbles, reasoning and trace lines survive a reload", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await tab.send("/usage on /verbose full /reasoning on /trace on");
  await tab.page.reload();
  model.reply(thought("Hm."), "Noting.", toolCall("write", { path: "a.txt", content: "hi" }));
  await tab.send("what about my bicycle?");
  await matches(tab.answers, /Done\.\s+demo\/sage · high/);
  const texts = (await sameAfterReload(tab)).join("|");
  assert.match(texts, /\|Noting\.\|✍️ Write: a\.txt\|✍️ Write output.*\|Thinking\|Done.*Memory/s);
});

test("what an inline directive showed survives a reload", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply(thought("Hm."), toolCall("write", { path: "a.txt", content: "hi" }));
  await tab.send("/verbose on /reasoning on note it");
  await shows(bubbles(tab), "note it", "✍️ Write: a.txt", "Thinking", "Done.");
  await sameAfterReload(tab);
});

test("a waiting approval survives a reload, and an allowed command is seen to have run", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply("One moment.", toolCall("exec", { command: "echo ran >> file" }));
  await tab.send("do it");
  await tab.button("Allow").waitFor();
  await matches(tab.page.locator(".tool.running"), /Exec/);
  assert.equal((await sameAfterReload(tab))[1], "One moment.");
  await tab.button("Allow").click();
  await shows(tab.answers, "Done.");
  await matches(tab.page.locator(".tool"), /Exec finished/);
  await sameAfterReload(tab);
});

test("reasoning that was watched under Stream does not come back under On", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  for (const level of ["Off", "Stream"]) {
    await tab.choose("Reasoning", level);
    model.reply(thought(`Under ${level}`), `${level}.`);
    await tab.send("hello");
    await tab.answers.getByText(`${level}.`).waitFor();
  }
  await tab.choose("Reasoning", "On");
  await shows(bubbles(tab), "hello", "Thinking", "Off.", "hello", "Stream.");
  await sameAfterReload(tab);
});

test("a rate limit shows its cause and counts down, also after a reload", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply({ status: 429, message: "slow down", headers: { "retry-after": "100" } });
  await tab.send("hello");
  const seconds = async () => Number((await tab.notices.innerText()).match(/in (\d+) s/)[1]);
  await matches(tab.notices, /limiting the rate.*slow down.*Trying again in \d+ s/);
  const first = await seconds();
  await becomes(async () => (await seconds()) < first, true);
  await tab.page.reload();
  assert.ok((await seconds()) < first);
  await tab.button("Stop").click();
  await shows(bubbles(tab), "hello", "Stopped.");
});

test("a reconnect keeps the reader's place far up in the history", async (t) => {
  const { open, thinkd } = await stage(t);
  const messages = Array.from({ length: 400 }, (_, number) => `Message ${number}`);
  await seed(t, thinkd, { sessions: [{ key: "agent:main:main", updatedAt: 1, said: messages }] });
  const [tab, other] = [await open(), await open()];
  for (const count of [120, 180]) {
    await tab.panel("Conversation").evaluate((element) => element.scrollTo(0, 0));
    await becomes(() => said(tab).count(), count);
  }
  const place = () => tab.page.getByText("Message 280", { exact: true }).boundingBox();
  const before = await place();
  await tab.wire.cut();
  await other.send("meanwhile");
  await other.answers.getByText("Done.").waitFor();
  await tab.wire.mend();
  await shows(said(tab), ...messages.slice(-180), "meanwhile", "Done.");
  assert.deepEqual(await place(), before);
});

test("a turn that failed on Telegram shows on the page with its error", async (t) => {
  const { open, model, telegram } = await stage(t);
  model.reply({ status: 400, message: "not now" });
  telegram.type(FRIEND, "from a phone");
  await becomes(() => model.requests.length, 1);
  const tab = await open(`chat/${FRIEND_KEY}`);
  await matches(tab.notices, /not now/);
  await shows(tab.questions, "from a phone");
});

test("/undo shortens the history in every tab", async (t) => {
  const { tabs } = await answered(t);
  await tabs[0].send("a mistake");
  await shows(tabs[1].answers, "First.", "Done.");
  await tabs[0].send("/undo");
  await shows(said(tabs[0]), "a question", "First.", "/undo");
  await shows(said(tabs[1]), "a question", "First.");
});
