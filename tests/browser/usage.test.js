import assert from "node:assert/strict";
import { test } from "node:test";

import { NEEDS_TOUCH } from "./kit/browser.js";
import { seed } from "./kit/seed.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

/** The cells of each row of a table. */
const rows = (tab, name) => () =>
  tab
    .panel(name)
    .locator("tbody tr")
    .evaluateAll((all) => all.map((row) => [...row.cells].map((cell) => cell.textContent)));

test("cost and tokens are shown by level, model and person, and an unknown price is not zero", async (t) => {
  const configure = (config) => {
    config.channels.telegram.dmPolicy = "open";
    config.models.providers.demo.models[0].cost = { input: 100, output: 500 };
  };
  const { open, telegram } = await stage(t, { configure });
  telegram.type(8, "/t low one", "<b>Ann</b>");
  telegram.type(9, "two", "Bo");
  await becomes(() => telegram.sent.filter((text) => text.includes("Done.")).length, 2);
  telegram.type(9, "/model demo/plain three", "Bo");
  await becomes(() => telegram.sent.filter((text) => text.includes("Done.")).length, 3);

  const tab = await open("usage");
  await becomes(rows(tab, "By person"), [
    ["Bo telegram:9", "240", "≥ $0.02"],
    ["<b>Ann</b> telegram:8", "120", "$0.02"],
  ]);
  await becomes(rows(tab, "By model"), [
    ["demo/sage", "240", "$0.04"],
    ["demo/plain", "120", "Unknown"],
  ]);
  await shows(tab.page.locator(".legend [data-level]"), "Low $0.02", "High $0.02");
  await tab.button("Tokens").press("Enter");
  await shows(tab.page.locator(".legend [data-level]"), "Off 120", "Low 120", "High 120");
});

test("a period is chosen, and a read-only token gets the days and levels", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, {
    usage: [
      [1, "low", 1000],
      [45, "max", 9000],
    ],
  });
  const tab = await open("usage", TOKENS.read);
  await becomes(rows(tab, "By level"), [["Low", "1,000", "Unknown"]]);
  await tab.button("90 days").click();
  await shows(tab.panel("By level").locator("tbody th"), "Max", "Low");
  assert.equal((await rows(tab, "By day")()).length, 2);
  await matches(tab.panel("By person"), /operator\.admin/);
  await shows(tab.problem);
});

test("a tapped day stays in the legend after the finger is lifted", NEEDS_TOUCH, async (t) => {
  const { open, thinkd } = await stage(t, { profile: { hasTouch: true } });
  await seed(t, thinkd, {
    usage: [
      [3, "low", 1000],
      [0, "max", 9000],
    ],
  });
  const tab = await open("usage");
  await tab.page.locator(".day:has([data-level=low])").tap();
  await shows(tab.page.locator(".legend [data-level]"), "Low 1K");
});
