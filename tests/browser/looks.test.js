import assert from "node:assert/strict";
import { test } from "node:test";

import { NEEDS_TOUCH, unlessFirefox } from "./kit/browser.js";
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
    ["agents", "[name=model]"],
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

test(
  "the theme follows the system until it is switched, and the switch lasts",
  unlessFirefox("emulate a dark system theme"),
  async (t) => {
    const tab = await (await stage(t, { profile: { colorScheme: "dark" } })).open();
    const isDark = () =>
      tab.page.evaluate(
        () => getComputedStyle(document.body).backgroundColor.match(/\d+/)[0] < 128,
      );
    assert.equal(await isDark(), true);
    await tab.button("Switch between light and dark").press("Enter");
    await tab.page.reload();
    assert.equal(await isDark(), false);
  },
);

test("on a touch screen, Enter starts a line and the button sends", NEEDS_TOUCH, async (t) => {
  const tab = await (await stage(t, { profile: { hasTouch: true, isMobile: true } })).open();
  await tab.submit("one");
  await tab.page.keyboard.type("two");
  await tab.button("Send").tap();
  await shows(tab.questions, "one\ntwo");
});

/** Runs in the page. Names what is too small to touch, and each label that does not fit. */
function touchFaults() {
  const canvas = document.createElement("canvas").getContext("2d");
  const faults = [];
  for (const one of document.querySelectorAll("a, button, input, select, summary, textarea")) {
    // A link inside a sentence cannot be larger than its line.
    const style = getComputedStyle(one);
    if (!one.checkVisibility() || style.display === "inline") continue;
    const { width, height } = one.getBoundingClientRect();
    const name = one.ariaLabel || one.title || one.textContent;
    if (Math.min(width, height) < 43.9) faults.push(`${name} is ${width} by ${height}`);
    // A transparent select lies over a label that wraps.
    if (style.opacity === "0") continue;
    canvas.font = style.font;
    const label = one.selectedOptions?.[0]?.label ?? "";
    const room = one.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
    if (canvas.measureText(label).width > room + 1) faults.push(`${label} is cut`);
  }
  return faults;
}

test("on a phone, every control is 44 px or more, and no choice is cut", NEEDS_TOUCH, async (t) => {
  const profile = { hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } };
  const { open, thinkd, telegram } = await stage(t, { profile });
  const overrides = { model: "demo/deep", thinking: "high" };
  const sessions = [{ key: "agent:main:main", updatedAt: 1, overrides, said: ["Hi", "Hello"] }];
  await seed(t, thinkd, { sessions, usage: [[0, "low", 5]], paired: 1 });
  const call = await client(t, thinkd);
  await call("cron.add", { message: "Tea", every: "1h", target: "none" });
  await call("agents.patch", { agent: "main", verboseDefault: "on" });
  telegram.type(8, "let me in");
  const tab = await open();
  const faults = [];
  const check = async (view) =>
    faults.push(...(await tab.page.evaluate(touchFaults)).map((fault) => `${view}: ${fault}`));
  for (const [view, sign] of [
    ["chat/main", "[name=think]:enabled"],
    ["sessions", "tbody select:enabled"],
    ["agents", "[name=model]"],
    ["people", ".decision"],
    ["usage", ".chart"],
    ["overview", "[aria-label=Jobs] li"],
  ]) {
    await tab.go(view);
    await tab.page.locator(sign).first().waitFor();
    await check(view);
  }
  await tab.button("Menu").tap();
  await check("menu");
  assert.deepEqual(faults, []);
});
