import assert from "node:assert/strict";
import { test } from "node:test";

import { gate } from "./kit/model.js";
import { stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const efforts = (model) => model.requests.map((body) => body.reasoning_effort);

/** A tab whose question the model is thinking about. */
async function thinking(t) {
  const configure = (config) => (config.messages.queue.mode = "steer");
  const { open, model } = await stage(t, { configure });
  const tab = await open();
  model.reply(gate(), "Never.");
  await tab.send("plan Rome");
  await becomes(() => model.requests.length, 1);
  return { tab, model };
}

test("a further message joins the question, above their one answer", async (t) => {
  const { tab } = await thinking(t);
  await tab.send("no, Milan");
  await shows(tab.page.locator(".question, .answer"), "plan Rome\n\nno, Milan", "Done.");
});

test("Answer now ends the thinking, and Think harder finishes it", async (t) => {
  const { tab, model } = await thinking(t);
  await tab.button("Answer now").click();
  await matches(tab.answers, /Answered before/);
  await tab.button("Think harder").click();
  await becomes(() => efforts(model), ["high", "none", "high"]);
});

test("a level that is picked during a reply can be applied to it", async (t) => {
  const { tab, model } = await thinking(t);
  assert.equal(await tab.button("Apply to this reply").isVisible(), false);
  await tab.choose("Thinking", "Low");
  await tab.button("Apply to this reply").click();
  await shows(tab.answers, "Done.");
  assert.deepEqual(efforts(model), ["high", "low"]);
});

test("a time limit is picked like a level, and hurries the answer", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await tab.choose("Time limit", "30s");
  await tab.picks("Time limit", "30s");
  await tab.send("/within 1s");
  await tab.picks("Time limit", "1s");
  model.reply(gate(), "Never.");
  await tab.send("plan Rome");
  await matches(tab.answers, /Done\.\s+.Answered before/);
});
