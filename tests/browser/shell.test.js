import assert from "node:assert/strict";
import { test } from "node:test";

import { people, seed } from "./kit/seed.js";
import { stage } from "./kit/stage.js";
import { matches, shows } from "./kit/until.js";

const link = (tab, name) => tab.page.getByRole("link", { name });

test("a screen's files are loaded when it is first opened", async (t) => {
  const tab = await (await stage(t)).open();
  const files = (name) =>
    tab.page.evaluate(
      (name) =>
        performance
          .getEntriesByType("resource")
          .map((one) => one.name.split("/").at(-1))
          .filter((file) => [`${name}.css`, `${name}.js`].includes(file))
          .sort(),
      name.toLowerCase(),
    );
  for (const name of ["Sessions", "Agents", "People", "Usage", "Overview"]) {
    assert.deepEqual(await files(name), []);
    await link(tab, name).click();
    await shows(tab.page.locator("main h1"), name);
    assert.equal((await files(name)).length, 2);
    await shows(tab.page.locator("#views [aria-current]"), name);
  }
});

test("a screen that is opened while the daemon is down appears when it is back", async (t) => {
  const { open, thinkd } = await stage(t);
  const tab = await open();
  await thinkd.stop();
  await tab.page.locator("#offline").waitFor();
  await link(tab, "Usage").click();
  await thinkd.start();
  await shows(tab.page.locator("main h1"), "Usage");
});

test("on a phone, the menu has every screen and the recent chats", async (t) => {
  const { open, thinkd } = await stage(t, { profile: { viewport: { width: 320, height: 640 } } });
  await seed(t, thinkd, { sessions: people(2) });
  const tab = await open();
  for (const name of ["Usage", "Usage", "person-1"]) {
    await tab.page.locator("#menu").waitFor({ state: "hidden" });
    await tab.button("Menu").click();
    await link(tab, name).click();
    await shows(tab.page.locator("main h1"), name);
  }
});

test("no control still says that the daemon cannot be reached once it is back", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.wire.cut();
  await tab.choose("Thinking", "Low");
  await matches(tab.problem, /cannot be reached/);
  await tab.wire.mend();
  await shows(tab.problem);
});
