import assert from "node:assert/strict";
import { test } from "node:test";

import { gate } from "./kit/model.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const efforts = (model) => model.requests.map((body) => body.reasoning_effort);

test("Auto picks a level for the message, and /status names the pick", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await tab.choose("Thinking", "Auto");
  model.reply("minimal");
  await tab.send("hello");
  await shows(tab.answers, "Done.");
  assert.equal(efforts(model).at(-1), "minimal");
  await tab.picks("Thinking", "Auto");
  await tab.send("/status");
  await matches(tab.notices, /level: auto.*pick: minimal/s);
});

test("/retry answers again at its level, in every tab, and moves no picker", async (t) => {
  const { open, model } = await stage(t);
  const [tab, second] = [await open(), await open()];
  model.reply("First.");
  const end = gate();
  model.reply("Second", end, ".");
  await tab.send("a question");
  await shows(second.answers, "First.");
  await tab.send("/retry low");
  await tab.page.getByText("Second").waitFor();
  const late = await open();
  await late.page.getByText("Second").waitFor();
  end.open();
  for (const each of [tab, second, late]) await shows(each.answers, "Second.");
  assert.deepEqual(efforts(model), ["high", "low"]);
  await tab.picks("Thinking", "Inherited: High");
  await tab.page.reload();
  await shows(tab.page.locator(".question, .answer"), "a question", "Second.");
});

test("the latest answer, or a failure, has a button that tries again and keeps the draft", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const again = tab.button("Answer again");
  model.reply({ status: 400, message: "not now" });
  model.reply("First.");
  await tab.send("a question");
  await matches(tab.notices, /not now/);
  await tab.box.fill("a draft");
  await again.click();
  await shows(tab.answers, "First.");

  await tab.page.reload();
  await again.click();
  await shows(tab.answers, "Done.");
  assert.match(JSON.stringify(model.requests[2].messages.at(-1)), /a question/);
  assert.equal(await tab.box.inputValue(), "a draft");
});

test("/usage on adds the model, level and tokens to an answer", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.send("/usage on");
  await tab.send("/t low hello");
  const footer = /^Done\.\s+demo\/sage · low · 100 input · 20 tokens · [\d.]+ s · cost unknown$/;
  await matches(tab.answers, footer);
});

test("a cap shortens the picker and the offers, but not an admin's", async (t) => {
  const configure = (config) => (config.agents.defaults.thinkingMax = "low");
  const { open } = await stage(t, { configure });
  const tab = await open("chat", TOKENS.write);
  const capped = ["Inherited: Low", "Off", "Minimal", "Low", "Auto"];
  await becomes(() => tab.options("Thinking"), capped);
  await tab.box.fill("/retry m");
  await shows(tab.page.getByRole("listbox").locator("code"), "minimal");
  await tab.submit("/t high");
  await matches(tab.problem, /low.*was not sent/s);

  await (await open()).choose("Thinking", "High");
  await tab.picks("Thinking", "High (runs as Low)");
});

test("a spent budget refuses the next message, and says when it resets", async (t) => {
  const configure = (config) => (config.agents.defaults.budget = { dailyTokens: { total: 100 } });
  const { open, model } = await stage(t, { configure });
  const tab = await open("chat", TOKENS.write);
  await tab.send("one");
  await shows(tab.answers, "Done.");
  await tab.submit("two");
  await matches(tab.page.locator(".notice, .problem:visible"), /budget.*resets/s);
  assert.equal(model.requests.length, 1);
});
