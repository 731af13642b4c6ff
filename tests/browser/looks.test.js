import assert from "node:assert/strict";
import { test } from "node:test";

import { seed } from "./kit/seed.js";
import { stage } from "./kit/stage.js";

test("no view is wider than a small phone, whatever it holds", async (t) => {
  const { open, thinkd } = await stage(t, { profile: { viewport: { width: 320, height: 600 } } });
  const long = "w".repeat(200);
  const key = `agent:main:${long}`;
  const said = [long, `${long}\n\n\`\`\`\n${long}\n\`\`\`\n\n|a|b|\n|-|-|\n|${long}|${long}|`];
  await seed(t, thinkd, { sessions: [{ key, updatedAt: 1, said }], usage: [[0, "low", 5]] });
  const tab = await open();
  for (const [view, sign] of [
    [`chat/${key}`, "table"],
    ["sessions", "tbody a"],
    ["overview", ".chart"],
  ]) {
    await tab.go(view);
    await tab.page.locator(sign).waitFor();
    const wide = await tab.page
      .locator("html, .side, main > section, .transcript, .card")
      .evaluateAll((all) =>
        all
          .filter((one) => one.scrollWidth > one.clientWidth)
          .map((one) => one.className || one.tagName),
      );
    assert.deepEqual(wide, [], view);
  }
});

test("the theme follows the system until it is switched, and the switch lasts", async (t) => {
  const tab = await (await stage(t, { profile: { colorScheme: "dark" } })).open();
  const isDark = () =>
    tab.page.evaluate(() => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128);
  assert.equal(await isDark(), true);
  await tab.button("Switch between light and dark").press("Enter");
  await tab.page.reload();
  assert.equal(await isDark(), false);
});
