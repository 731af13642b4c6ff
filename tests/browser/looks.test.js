import assert from "node:assert/strict";
import { test } from "node:test";

import { client, seed } from "./kit/seed.js";
import { stage } from "./kit/stage.js";
import { shows } from "./kit/until.js";

test("no view is wider than the screen, whatever it holds", async (t) => {
  const { open, thinkd, telegram } = await stage(t);
  const long = "w".repeat(200);
  const key = `agent:main:${long}`;
  const said = [long, `${long}\n\n\`\`\`\n${long}\n\`\`\`\n\n|a|b|\n|-|-|\n|${long}|${long}|`];
  await seed(t, thinkd, { sessions: [{ key, updatedAt: 1, said }], usage: [[0, "low", 5]] });
  await (
    await client(t, thinkd)
  )("cron.add", { message: long, every: "1h", target: "none" });
  telegram.type(8, "let me in", long);
  const tab = await open();
  await shows(tab.page.locator("#requests"), "1");
  for (const [view, sign] of [
    [`chat/${key}`, "table"],
    ["sessions", "tbody a"],
    ["usage", ".chart"],
    ["overview", "[aria-label=Jobs] li"],
  ]) {
    await tab.go(view);
    await tab.page.locator(sign).waitFor();
    for (const width of [320, 390, 500, 600, 780, 1024, 1180]) {
      await tab.page.setViewportSize({ width, height: 600 });
      const wide = await tab.page
        .locator("html, .side, main > section, .transcript, .card, .pickers")
        .evaluateAll((all) =>
          all
            .filter((one) => one.scrollWidth > one.clientWidth)
            .map((one) => one.className || one.tagName),
        );
      assert.deepEqual(wide, [], `${view} at ${width}`);
    }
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

test("on a touch screen, Enter starts a line and the button sends", async (t) => {
  const tab = await (await stage(t, { profile: { hasTouch: true, isMobile: true } })).open();
  await tab.submit("one");
  await tab.page.keyboard.type("two");
  await tab.button("Send").tap();
  await shows(tab.questions, "one\ntwo");
});
