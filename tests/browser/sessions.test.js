import assert from "node:assert/strict";
import { test } from "node:test";

import { NEEDS_TOUCH } from "./kit/browser.js";
import { people, seed } from "./kit/seed.js";
import { FRIEND, FRIEND_KEY, stage } from "./kit/stage.js";
import { becomes, shows, until } from "./kit/until.js";

const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);
const names = (from, to) => range(from, to).map((number) => `person-${number}`);

test("100,000 sessions are paged and searched, one page in the document at a time", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { sessions: people(100_000) });
  const tab = await open("sessions");
  const listed = tab.page.locator("tbody bdi");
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

test("each override is editable, and its first option clears it", async (t) => {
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
    assert.equal(await witness.picker(`${setting} of agent:main:person-0`).inputValue(), "");
  }
  for (const setting of Object.keys(values))
    await tab.picker(`${setting} of agent:main:person-1`).selectOption("");
  await shows(witness.page.locator(".picker.set"));
});

test("a change elsewhere updates a row, and moves none while one has the focus", async (t) => {
  const { open, thinkd, telegram } = await stage(t);
  await seed(t, thinkd, { sessions: [...people(1), { key: FRIEND_KEY, updatedAt: 1 }] });
  const tab = await open("sessions");
  await tab.picker("Fast of agent:main:person-0").focus();
  telegram.type(FRIEND, "/t low");
  await tab.picks(`Thinking of ${FRIEND_KEY}`, "Low");
  await shows(tab.page.locator("tbody bdi"), "person-0", `Person ${FRIEND}`);

  await tab.page.locator("tbody a").last().click();
  await tab.picks("Thinking", "Low");
});

test("Back returns to the same search, page and scroll position", async (t) => {
  const { open, thinkd } = await stage(t, { profile: { viewport: { width: 1200, height: 500 } } });
  await seed(t, thinkd, { sessions: [...people(200), { key: "agent:main:x", updatedAt: 2e12 }] });
  const tab = await open("sessions");
  const [listed, search] = [tab.page.locator("tbody bdi"), tab.page.getByRole("searchbox")];
  await search.fill("person");
  for (const first of [0, 25, 50]) {
    await shows(listed, ...names(first, first + 25));
    await tab.button("Older").click();
  }
  await shows(listed, ...names(75, 100));
  const scrolled = () => tab.page.locator(".sessions").evaluate((page) => page.scrollTop);
  await listed.last().scrollIntoViewIfNeeded();
  const place = await scrolled();
  assert.ok(place > 0);
  await listed.last().click();
  await tab.ready();
  await tab.page.goBack();
  await shows(listed, ...names(75, 100));
  assert.deepEqual([await search.inputValue(), await scrolled()], ["person", place]);
  await tab.button("Newer").click();
  await shows(listed, ...names(50, 75));
});

test("a row has its person's name, and the level that runs for them under their cap", async (t) => {
  const configure = (config) => (config.agents.defaults.thinkingMax = "medium");
  const { open, thinkd, telegram, model } = await stage(t, { configure });
  await seed(t, thinkd, { sessions: people(1) });
  telegram.type(FRIEND, "hello", "Ирина <i>");
  const tab = await open("sessions");
  const levels = tab.page.locator("[data-name=Thinking] .value > *");
  await shows(levels, "Medium", "capped", "High", "default");
  await until(() => assert.equal(model.requests[0].reasoning_effort, "medium"));
  await tab.page.getByRole("searchbox").fill("ИРИ");
  await shows(tab.page.locator("tbody bdi"), "Ирина <i>");
  await tab.choose(`Thinking of ${FRIEND_KEY}`, "High");
  await shows(levels, "Medium", "capped, set to high");
  await tab.picks(`Thinking of ${FRIEND_KEY}`, "High (runs as Medium)");
});

test(
  "no label is cut at any width, and all that can be pressed is 44 px on a phone",
  NEEDS_TOUCH,
  async (t) => {
    const id = "a-model-with-a-very-long-name-indeed-2027-01-01-preview";
    const configure = (config) => config.models.providers.demo.models.push({ id, reasoning: true });
    const { open, thinkd, telegram } = await stage(t, { configure, profile: { hasTouch: true } });
    const overrides = { model: `demo/${id}`, thinking: "max" };
    await seed(t, thinkd, { sessions: [{ ...people(1)[0], overrides }], paired: 1 });
    telegram.type(8, "let me in", "w".repeat(64));
    const tab = await open();
    for (const [view, sign] of [
      ["sessions", "text=set to max"],
      ["people", "text=Deny"],
    ]) {
      await tab.go(view);
      await tab.page.locator(sign).waitFor();
      for (const width of [320, 600, 900, 1180, 1500]) {
        await tab.page.setViewportSize({ width, height: 600 });
        const faults = await tab.page.locator("main > section").evaluate((screen) => {
          const isCut = (one) => one.scrollWidth > one.clientWidth && one.clientWidth > 0;
          const isSmall = (one) => Math.min(one.offsetWidth, one.offsetHeight) < 44;
          const cut = [screen, ...screen.querySelectorAll(":not(select, option)")].filter(isCut);
          const small = [...screen.querySelectorAll("a, button, select, input")].filter(isSmall);
          return [...cut, ...small].map((one) => one.outerHTML.slice(0, 80));
        });
        assert.deepEqual(faults, [], `${view} at ${width}`);
      }
    }
  },
);

test("a session of a removed agent has no pickers, and can be deleted", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { sessions: [{ key: "agent:gone:old", updatedAt: 1, said: ["a", "b"] }] });
  const tab = await open("sessions");
  await shows(tab.page.locator("td .dim"), "The agent gone is no longer in the config.");
  assert.equal(await tab.page.locator("tbody :is(select, a[href])").count(), 0);
  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.button("Delete").click();
  await shows(tab.page.locator(".empty"), "No sessions yet.");
  await shows(tab.problem);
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
