import assert from "node:assert/strict";
import { test } from "node:test";

import { seed } from "./kit/seed.js";
import { FRIEND, TOKENS, stage } from "./kit/stage.js";
import { becomes, shows, until } from "./kit/until.js";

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

test("a stranger's request appears, and is approved and revoked with buttons", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open("overview");
  const pairing = tab.panel("Pairing");
  telegram.type(8, "let me in", "<b>Stranger</b>");
  await tab.page.getByRole("link", { name: "1 person is waiting for access" }).click();
  await shows(pairing.locator("li b"), "<b>Stranger</b>");
  await tab.button("Approve").click();
  await shows(pairing.locator(".badge"), "Paired");
  telegram.type(8, "hello");
  await until(() => assert.ok(telegram.sent.includes("Done.")));

  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.button("Revoke").click();
  await shows(pairing.locator("li"));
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
