// Prints what large jobs cost the page's main thread, in CPU time. See docs/web.md.

import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { gate } from "./kit/model.js";
import { people, seed } from "./kit/seed.js";
import { TOKENS, stage } from "./kit/stage.js";
import { longTexts } from "./kit/texts.js";

/** A signed-in page whose socket is not tapped, and a way to time what it does. */
async function meter({ context, thinkd }) {
  const page = await context.newPage();
  const devtools = await context.newCDPSession(page);
  await page.goto(`${thinkd.url}#token=${encodeURIComponent(TOKENS.admin)}`);
  await page.waitForSelector(".welcome");
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const cpu = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  return {
    page,
    go: (view) => page.evaluate((view) => (location.hash = `#/${view}`), view),
    /** Does `work`, and waits until `selector` finds something and that is drawn. */
    async time(name, work, selector) {
      const [before, began] = [await cpu(), Date.now()];
      await work();
      await page.evaluate(async (selector) => {
        do await new Promise(requestAnimationFrame);
        while (!document.querySelector(selector));
        await new Promise((drawn) => setTimeout(drawn));
      }, selector);
      const used = Math.round((await cpu()) - before);
      console.log(`${name}: ${used} ms of CPU in ${Date.now() - began} ms`);
    },
  };
}

test("a large store", async (t) => {
  const it = await stage(t);
  const [{ text }] = longTexts(1000);
  const said = Array.from({ length: 2000 }, (_, index) => (index % 2 ? text : "Go on."));
  const long = { key: "agent:main:long", updatedAt: 1, said };
  await seed(t, it.thinkd, { sessions: [...people(100_000), long] });
  const { page, go, time } = await meter(it);
  const row = (number) => `tbody [title="agent:main:person-${number}"]`;
  const older = () =>
    page.evaluate(() => document.querySelector(".sessions footer :last-child").click());
  await time("2,000 messages, opened", () => go("chat/long"), ".answer");
  await time("100,000 sessions, opened", () => go("sessions"), row(0));
  await page.focus("[type=search]");
  await time("The next page", older, row(25));
  await time("A search for the oldest", () => page.keyboard.insertText("n-99999"), row(99_999));
});

test("long answers, at 200 characters every 40 ms", async (t) => {
  const it = await stage(t);
  const { page, go, time } = await meter(it);
  for (const { shape, text } of longTexts(100_000)) {
    await go(`chat/${shape}`);
    await page.waitForSelector(".welcome");
    const steps = text.match(/.{1,200}/gs).map((bit) => [gate(), bit]);
    it.model.reply(...steps.flat());
    await page.fill("textarea", "Write a lot.");
    await page.keyboard.press("Enter");
    for (let quarter = 1; quarter <= 4; quarter++) {
      const stream = async () => {
        for (const [held] of steps.splice(0, Math.ceil(steps.length / (5 - quarter)))) {
          held.open();
          await sleep(40);
        }
      };
      await time(`${shape}, up to ${25 * quarter} KB`, stream, quarter < 4 ? ".prose" : ".answer");
    }
  }
});
