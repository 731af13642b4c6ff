import assert from "node:assert/strict";
import { test } from "node:test";

import { gate } from "./kit/model.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const said = (tab) => tab.page.locator(".question, .prose");

test("the token leaves the address bar, and lasts until signing out", async (t) => {
  const { open, visit, thinkd } = await stage(t);
  const tab = await open();
  assert.equal(tab.page.url(), thinkd.url);
  const second = await visit("");
  await second.ready();
  await tab.button("Sign out").click();
  await tab.button("Sign in").waitFor();
  await second.button("Sign in").waitFor();
  assert.equal(await tab.page.evaluate(() => localStorage.getItem("thinkd.token")), null);
});

test("a wrong token is refused once, and the form takes the right one", async (t) => {
  const tab = await (await stage(t)).visit("#token=wrong");
  await matches(tab.problem, /token/);
  assert.equal(tab.wire.sent("connect").length, 1);
  await tab.page.getByLabel("Token").fill(` ${TOKENS.admin} `);
  await tab.page.keyboard.press("Enter");
  await tab.picks("Thinking", "Inherited: High");
});

test("a link with a token signs in a tab that is open already", async (t) => {
  const { visit, thinkd } = await stage(t);
  const tab = await visit("");
  await tab.button("Sign in").waitFor();
  await tab.page.goto(`${thinkd.url}#token=${TOKENS.admin}`);
  await tab.ready();
  assert.equal(tab.page.url(), thinkd.url);
});

test("with no model, directives work and a message is told how to add one", async (t) => {
  const configure = (config) =>
    ["agents", "models", "channels"].forEach((key) => delete config[key]);
  const tab = await (await stage(t, { configure })).open();
  await tab.picks("Model", "Inherited: None");
  await matches(tab.page.locator(".remark"), /thinkd init/);
  await tab.send("/t low");
  await tab.picks("Thinking", "Low");
  await tab.send("hello");
  await matches(tab.notices.last(), /API_KEY/);
});

test("the address cannot name another gateway", async (t) => {
  const { visit, model, thinkd } = await stage(t);
  const elsewhere = `gatewayUrl=${model.url.replace("http", "ws")}`;
  const tab = await visit(`?${elsewhere}#token=${TOKENS.read}&${elsewhere}`);
  await tab.ready();
  assert.deepEqual(tab.wire.addresses, [thinkd.url.replace("http", "ws")]);
});

test("a reply goes on, whole and once, after reconnecting in its middle", async (t) => {
  const { open, model } = await stage(t);
  const [tab, witness] = [await open(), await open()];
  const [away, back, end] = [gate(), gate(), gate()];
  model.reply("one", away, " two", back, " three", end, " four");
  await tab.send("count");
  await shows(said(tab), "count", "one");

  await tab.wire.cut();
  away.open();
  await shows(said(witness), "count", "one two");
  await witness.choose("Thinking", "Low");
  await shows(said(tab), "count", "one");
  await tab.wire.mend();
  await shows(said(tab), "count", "one two");
  await tab.picks("Thinking", "Low");

  back.open();
  await shows(said(tab), "count", "one two three");
  await witness.page.reload();
  await shows(said(witness), "count", "one two three");
  end.open();
  for (const each of [tab, witness]) await shows(said(each), "count", "one two three four");
});

test("a reply that ended while the link was down is there afterwards", async (t) => {
  const { open, model } = await stage(t);
  const [tab, witness] = [await open(), await open()];
  const away = gate();
  model.reply("one", away, " two");
  await tab.send("count");
  await shows(said(tab), "count", "one");
  await tab.wire.cut();
  away.open();
  await shows(witness.answers, "one two");
  await tab.wire.mend();
  await shows(said(tab), "count", "one two");
  await tab.button("Stop").waitFor({ state: "hidden" });
});

test("a reply that a crash cut starts afresh when the daemon is back", async (t) => {
  const { open, model, thinkd } = await stage(t);
  const tab = await open();
  const end = gate();
  const second = gate();
  model.reply("first", second, " try", gate());
  model.reply("again", end, ", whole");
  await tab.send("count");
  await shows(said(tab), "count", "first");
  second.open();
  await shows(said(tab), "count", "first try");
  await thinkd.stop();
  await thinkd.start();
  await shows(said(tab), "count", "again");
  end.open();
  await shows(said(tab), "count", "again, whole");
});

test("a message whose receipt was lost is answered once, however often it is sent", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  tab.wire.inward = () => false;
  await tab.submit("hello");
  await becomes(() => model.requests.length, 1);
  await tab.wire.cut();
  assert.equal(await tab.box.inputValue(), "hello");
  tab.wire.inward = () => true;
  await tab.wire.mend();
  await tab.send("hello");
  await tab.send("next");
  await shows(said(tab), "hello", "Done.", "next", "Done.");
  assert.equal(model.requests.length, 2);
});

test("without a run's events, as from another replica, the history brings its answer", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  tab.wire.inward = ({ event }) => event !== "chat" && event !== "agent";
  model.reply("From afar.");
  await tab.send("hello");
  await shows(tab.answers, "From afar.");
  await shows(tab.questions, "hello");
});
