import assert from "node:assert/strict";
import { test } from "node:test";

import { client } from "./kit/seed.js";
import { FRIEND, TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const field = (tab, key) => tab.page.locator(`.field:has([name="${key}"]):visible`);
const source = (tab, key) => field(tab, key).locator("small");

test("a default shows its source, is changed and reset, and the next message uses it", async (t) => {
  const { open, model, telegram } = await stage(t);
  const [witness, tab] = [await open("agents"), await open("agents")];
  await shows(source(tab, "thinkingDefault"), "From agents.defaults");
  await tab.choose("Thinking", "Medium");
  await tab.choose("Cap for people who are not owners", "Low");
  await shows(source(witness, "thinkingDefault"), "Stored here · runs as low");
  await witness.picks("Thinking", "Medium");
  telegram.type(FRIEND, "hello");
  await becomes(() => model.requests.map((one) => one.reasoning_effort), ["low"]);

  await tab.button("Reset Thinking").press("Enter");
  await tab.picks("Thinking", "High");
  await shows(tab.page.locator("summary .badge"), "1 stored");
});

test("typed values are stored on Enter, and a refused one stays beside its error", async (t) => {
  const { open, thinkd } = await stage(t);
  const tab = await open("agents");
  const call = await client(t, thinkd);
  const stored = async (key) => (await call("agents.list", {})).agents[0].values[key].value;
  const type = async (key, text) => {
    await field(tab, key).locator("input").fill(text);
    await tab.page.keyboard.press("Enter");
  };
  await type("heartbeat.every", "soon");
  await matches(field(tab, "heartbeat.every").locator(".problem"), /such as 90s/);
  await type("budget.dailyUsd.total", "2.50");
  await type("heartbeat.activeHours", "09:00-17:00 UTC");
  await shows(source(tab, "heartbeat.activeHours"), "Stored here");
  assert.equal(await stored("heartbeat.activeHours").then(({ end }) => end), "17:00");
  assert.equal(await field(tab, "heartbeat.every").locator("input").inputValue(), "soon");

  await type("heartbeat.every", "2h");
  await becomes(() => stored("heartbeat.every"), "2h");
  await type("budget.dailyUsd.total", "");
  await shows(source(tab, "budget.dailyUsd.total"), "Built in");
  await shows(tab.problem);
});

test("a group has defaults of its own, and a value that has become invalid can be removed", async (t) => {
  const configure = (config) => {
    config.channels.telegram.groups = { "-100": { thinkingDefault: "low" } };
    config.models.providers.spare = { ...config.models.providers.demo, models: [{ id: "one" }] };
  };
  const { open, thinkd } = await stage(t, { configure });
  const tab = await open("agents");
  await tab.page.locator("summary", { hasText: "main" }).click();
  await tab.page.locator("summary", { hasText: "telegram:-100" }).click();
  await shows(source(tab, "thinkingDefault"), "The chat’s default");
  await tab.choose("Model", "spare/one");
  await shows(source(tab, "model"), "Stored here");

  delete thinkd.config.models.providers.spare;
  await thinkd.save();
  await matches(tab.panel("Stored values that are not used"), /spare\/one.*unknown provider/s);
  await tab.picks("Model", "demo/sage");
  await tab.button("Remove").press("Enter");
  await tab.panel("Stored values that are not used").waitFor({ state: "hidden" });
});

test("a token without the admin scope is told what it lacks", async (t) => {
  const tab = await (await stage(t)).open("agents", TOKENS.write);
  await matches(tab.page.locator(".agents"), /operator\.admin/);
  await shows(tab.problem);
});
