import assert from "node:assert/strict";
import { test } from "node:test";

import { people, seed } from "./kit/seed.js";
import { FRIEND, FRIEND_KEY, stage } from "./kit/stage.js";
import { becomes, shows } from "./kit/until.js";

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const names = (from, to) => range(from, to).map((number) => `person-${number}`);

test("100,000 sessions are paged and searched, one page in the document at a time", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { sessions: people(100_000) });
  const tab = await open("sessions");
  const listed = tab.page.locator("tbody a");
  await shows(listed, ...names(0, 25));
  await tab.page.getByText("100,000 in all").waitFor();
  await tab.button("Older").click();
  await shows(listed, ...names(25, 50));
  await tab.button("Older").click();
  await shows(listed, ...names(50, 75));
  await tab.button("Newer").click();
  await shows(listed, ...names(25, 50));

  const search = tab.page.getByRole("searchbox");
  await search.pressSequentially(" PERSON-9999");
  await shows(listed, "person-9999", ...names(99_990, 100_000));
  assert.equal(await tab.button("Newer").isDisabled(), true);
  await search.fill("nobody");
  await shows(tab.page.locator(".empty"), "No session matches.");
});

test("each override is editable, and inherit clears it", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { sessions: people(2) });
  const [tab, witness] = [await open("sessions"), await open("sessions")];
  const values = {
    Model: "demo/deep",
    Thinking: "Maximum",
    Fast: "Auto",
    Reasoning: "Stream",
    Verbose: "Full",
    Trace: "On",
    Usage: "Off",
  };
  for (const [setting, value] of Object.entries(values)) {
    await tab.choose(`${setting} of agent:main:person-1`, value);
    await witness.picks(`${setting} of agent:main:person-1`, value);
    await witness.picks(`${setting} of agent:main:person-0`, "inherit");
  }
  for (const setting of Object.keys(values))
    await tab.choose(`${setting} of agent:main:person-1`, "inherit");
  await shows(witness.page.locator(".picker.set"));
});

test("a change elsewhere updates a row, and moves none while one has the focus", async (t) => {
  const { open, thinkd, telegram } = await stage(t);
  await seed(t, thinkd, { sessions: [...people(1), { key: FRIEND_KEY, updatedAt: 1 }] });
  const tab = await open("sessions");
  await tab.picker("Fast of agent:main:person-0").focus();
  telegram.type(FRIEND, "/t low");
  await tab.picks(`Thinking of ${FRIEND_KEY}`, "Low");
  await shows(tab.page.locator("tbody a"), "person-0", `telegram:direct:${FRIEND}`);

  await tab.page.locator("tbody a").last().click();
  await tab.picks("Thinking", "Low");
});

test("a history of 2,000 messages opens at its end, and earlier ones come on scrolling up", async (t) => {
  const { open, thinkd } = await stage(t);
  const said = range(0, 2000).map((number) => `Message ${number}`);
  await seed(t, thinkd, { sessions: [{ key: "agent:main:main", updatedAt: 1, said }] });
  const tab = await open();
  const shown = tab.page.locator(".question, .answer");
  const transcript = tab.page.getByRole("region", { name: "Conversation" });
  const inView = (text) =>
    tab.page.getByText(text, { exact: true }).evaluate((element) => {
      const { x, y, height } = element.getBoundingClientRect();
      return document.elementFromPoint(x + 9, y + height / 2) === element;
    });
  await shows(shown, ...said.slice(-60));
  await becomes(() => inView("Message 1999"), true);

  await transcript.press("Home");
  await shows(shown, ...said.slice(-120));
  await tab.button("Go to the end").click();
  await becomes(() => inView("Message 1999"), true);

  await transcript.evaluate((element) => element.scrollTo(0, 0));
  await shows(shown, ...said.slice(-180));
  assert.equal(await inView("Message 1880"), true, "the reader's place is kept");
});
