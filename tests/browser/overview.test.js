import assert from "node:assert/strict";
import { test } from "node:test";

import { toolCall } from "./kit/model.js";
import { client, seed } from "./kit/seed.js";
import { FRIEND, TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

test("a bot whose token is refused shows as failed, with the reason", async (t) => {
  const { open, thinkd } = await stage(t);
  const tab = await open("overview");
  await shows(tab.panel("Channels").locator(".badge"), "Up");
  await shows(tab.page.locator("header .badge"), "Healthy");
  thinkd.config.channels.telegram.botToken = "1:revoked";
  await thinkd.save();
  await shows(tab.panel("Channels").locator(".badge"), "Failed");
  await shows(tab.page.locator("header .badge"), "Needs attention");
  assert.match(await tab.panel("Channels").locator("small").innerText(), /token/);
});

test("a stranger's request is announced, with a link to the People screen", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open("overview");
  const pairing = tab.panel("Pairing");
  telegram.type(8, "let me in", "<b>Stranger</b>");
  await tab.page.getByRole("link", { name: "1 person is waiting for access" }).click();
  await shows(pairing.locator("li b"), "<b>Stranger</b>");
});

test("the chart stacks tokens by day and level, and is read by keyboard", async (t) => {
  const { open, thinkd, telegram } = await stage(t);
  await seed(t, thinkd, {
    usage: [
      [1, "high", 3000],
      [1, "low", 1000],
      [45, "max", 9000],
    ],
  });
  const tab = await open("overview", TOKENS.read);
  const legend = tab.page.locator(".legend > *");
  await shows(legend, "30 days 4,000", "Low 1K", "High 3K");
  const bars = () =>
    tab.page.locator(".day i").evaluateAll((all) => all.map((bar) => bar.style.height));
  await becomes(bars, ["25%", "75%"]);

  telegram.type(FRIEND, "/t low hello");
  await shows(legend, "30 days 4,120", "Low 1.12K", "High 3K");
  await tab.page.locator(".days").focus();
  await shows(tab.page.locator(".legend [data-level]"), "Low 120");
  await tab.page.keyboard.press("ArrowLeft");
  await shows(tab.page.locator(".legend [data-level]"), "Low 1K", "High 3K");
  await shows(tab.problem);
});

test("each refused bot has a row with its account", async (t) => {
  const configure = ({ channels: { telegram } }) => {
    telegram.accounts = { home: { botToken: "2:revoked" }, work: { botToken: "3:revoked" } };
  };
  const tab = await (await stage(t, { configure })).open("overview");
  await shows(tab.panel("Channels").locator(".badge"), "Up", "Failed", "Failed");
  await matches(tab.panel("Channels"), /Account home · .*token.*Account work · .*token/s);
});

test("a rejected key needs attention until the provider answers again", async (t) => {
  const { open, model, telegram } = await stage(t);
  const tab = await open("overview");
  model.reply({ status: 401, message: "no" });
  telegram.type(FRIEND, "one");
  await shows(tab.page.locator("header .badge"), "Needs attention");
  await shows(tab.problem, "The provider demo rejected the API key (HTTP 401).");
  telegram.type(FRIEND, "two");
  await shows(tab.page.locator("header .badge"), "Healthy");
  await shows(tab.problem);
});

test("nothing is green while the daemon is down", async (t) => {
  const { open, thinkd } = await stage(t);
  const tab = await open("overview");
  const badges = tab.page.locator("main .badge");
  await shows(badges, "Healthy", "Up");
  await thinkd.stop();
  await shows(badges, "Unreachable", "Unknown");
  await shows(tab.page.locator(".good, .up"));
  await thinkd.start();
  await shows(badges, "Healthy", "Up");
});

test("heartbeats and jobs are on the first screen with 200 paired people", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { paired: 200 });
  assert.equal((await (await client(t, thinkd))("pairing.list", {})).paired.length, 200);
  const tab = await open("overview");
  await matches(tab.panel("Jobs"), /No jobs/);
  await shows(tab.panel("Channels").locator(".badge"), "Up");
  for (const name of ["Heartbeats", "Jobs"]) {
    assert.ok((await tab.panel(name).boundingBox()).y < tab.page.viewportSize().height, name);
  }
});

test("a command that is always allowed is listed, and is asked about once it is removed", async (t) => {
  const { open, model } = await stage(t);
  const chat = await open();
  const ask = async () => {
    model.reply(toolCall("exec", { command: "uname" }));
    await chat.send("run it");
  };
  await ask();
  await chat.button("Always").press("Enter");
  await shows(chat.answers, "Done.");
  const tab = await open("overview");
  await shows(tab.panel("Always allowed").locator("li b"), "uname");
  await tab.button("Remove").press("Enter");
  await shows(tab.panel("Always allowed").locator("li"));
  await ask();
  await tab.button("Allow").waitFor();
});
