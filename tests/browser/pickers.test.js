import assert from "node:assert/strict";
import { test } from "node:test";

import { gate } from "./kit/model.js";
import { FRIEND, FRIEND_KEY, TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const KEY = "agent:main:main";

/** Holds back patches until the gate is opened, and then passes them on with `change`. */
function slowPatches(tab, change = {}) {
  const held = gate();
  tab.wire.outward = async (request) => {
    if (request.method !== "sessions.patch") return request;
    await held;
    return { ...request, params: { ...request.params, ...change } };
  };
  return held;
}

test("the first thinking option names what is inherited, and the rest are the model's", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.picks("Thinking", "Inherited: High");
  const base = ["Off", "Minimal", "Low", "Medium", "High"];
  assert.deepEqual(await tab.options("Thinking"), ["Inherited: High", ...base, "Auto"]);

  await tab.choose("Model", "demo/deep");
  await becomes(() => tab.options("Thinking"), ["Inherited: Low", "Off", "Low", "Maximum", "Auto"]);
  await tab.choose("Model", "demo/plain");
  await becomes(() => tab.options("Thinking"), ["Inherited: Off", "Off"]);
});

test("the pickers show the stored state on load", async (t) => {
  const { open } = await stage(t);
  await (await open()).send("/model demo/deep /t max /fast on /reasoning stream");
  const tab = await open();
  await tab.picks("Model", "demo/deep");
  await tab.picks("Thinking", "Maximum");
  await tab.picks("Fast", "On");
  await tab.picks("Reasoning", "Stream");
  await shows(tab.page.locator(".remark"), "Fast mode has no effect on this model.");
});

test("a choice is written at once, and the first option clears it", async (t) => {
  const { open, model } = await stage(t);
  const [tab, other] = [await open(), await open()];
  await tab.choose("Thinking", "Off");
  await other.picks("Thinking", "Off");
  await tab.choose("Thinking", "Inherited: High");
  await other.picks("Thinking", "Inherited: High");
  assert.deepEqual(tab.wire.sent("sessions.patch"), [
    { key: KEY, thinkingLevel: "off" },
    { key: KEY, thinkingLevel: null },
  ]);
  assert.deepEqual(model.requests, []);
});

test("send waits for a slow patch, so the message runs at the new level", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const patch = slowPatches(tab);
  await tab.choose("Thinking", "Low");
  await tab.submit("name a river");
  await tab.page.locator("button[aria-busy=true]").waitFor();
  await tab.box.press("Enter");
  assert.deepEqual(tab.wire.sent("chat.send"), []);

  patch.open();
  await shows(tab.answers, "Done.");
  assert.deepEqual(
    model.requests.map((body) => body.reasoning_effort),
    ["low"],
  );
});

test("a failed patch leaves the message unsent in the box", async (t) => {
  const tab = await (await stage(t)).open();
  const patch = slowPatches(tab, { thinkingLevel: "enormous" });
  await tab.choose("Thinking", "Low");
  await tab.submit("name a river");
  patch.open();

  await matches(tab.problem, /^Thinking was not changed.*medium.*was not sent/s);
  await tab.picks("Thinking", "Inherited: High");
  assert.equal(await tab.box.inputValue(), "name a river");
  assert.deepEqual(tab.wire.sent("chat.send"), []);

  await tab.box.press("Enter");
  await shows(tab.answers, "Done.");
  await shows(tab.problem);
});

test("a directive on Telegram moves the picker", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open(`chat/${FRIEND_KEY}`);
  await tab.picks("Thinking", "Inherited: High");
  telegram.type(FRIEND, "/t low");
  await tab.picks("Thinking", "Low");
});

test("a directive moves the picker here and in a second tab, but not an inline one", async (t) => {
  const { open, visit } = await stage(t);
  const [tab, second] = [await open(), await visit("")];
  await second.picks("Thinking", "Inherited: High");
  await tab.send("/t low");
  await shows(tab.notices, "Thinking level set to low.");
  await tab.picks("Thinking", "Low");
  await second.picks("Thinking", "Low");

  await tab.send("/t medium name a river");
  await shows(second.answers, "Done.");
  await second.picks("Thinking", "Low");
});

test("a stored level that the model lacks says what runs instead", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.choose("Thinking", "Medium");
  await tab.choose("Model", "demo/deep");
  await tab.picks("Thinking", "Medium (runs as Low)");
});

test("a saved config moves the inherited level", async (t) => {
  const { open, thinkd } = await stage(t);
  const tab = await open();
  thinkd.config.agents.defaults.thinkingDefault = "off";
  await thinkd.save();
  await tab.picks("Thinking", "Inherited: Off");
});

test("only what the token allows can be changed", async (t) => {
  const { open } = await stage(t);
  const enabled = (tab) =>
    tab.page.locator("select:enabled").evaluateAll((all) => all.map((one) => one.ariaLabel));
  assert.deepEqual(await enabled(await open("chat", TOKENS.write)), [
    "Thinking",
    "Model",
    "Fast",
    "Time limit",
  ]);
  const reader = await open("chat", TOKENS.read);
  assert.deepEqual(await enabled(reader), []);
  assert.equal(await reader.box.isEditable(), false);
});
