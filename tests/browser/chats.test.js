import assert from "node:assert/strict";
import { test } from "node:test";

import { NEEDS_TOUCH } from "./kit/browser.js";
import { toolCall } from "./kit/model.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, shows } from "./kit/until.js";

const PHONE = { hasTouch: true, isMobile: true, viewport: { width: 360, height: 740 } };
const recent = (tab) => tab.page.locator("#recent span");
const title = (tab) => tab.page.locator(".chat h1");

test("a chat is listed under its first question, and is renamed in every tab", async (t) => {
  const { open } = await stage(t);
  const [tab, other] = [await open(), await open()];
  await tab.send("Plan a week in Rome");
  await shows(recent(other), "Plan a week in Rome");
  const rename = async (name, key) => {
    await tab.button("Rename").click();
    await tab.page.getByLabel("Name of this chat").fill(name);
    await tab.page.keyboard.press(key);
  };
  await rename("Dropped", "Escape");
  await rename("<b>Holiday", "Enter");
  for (const shown of [title(tab), title(other), recent(other)]) await shows(shown, "<b>Holiday");
  assert.equal(tab.wire.sent("sessions.patch").length, 1);
  await rename("", "Enter");
  await shows(title(tab), "Plan a week in Rome");
});

test("a chat is deleted after a confirmation, with its draft, and only by a writer", async (t) => {
  const { open } = await stage(t);
  const tab = await open();
  await tab.send("hello");
  const reader = await open("chat", TOKENS.read);
  await shows(reader.answers, "Done.");
  assert.equal(await reader.button("Delete").isVisible(), false);
  await tab.box.fill("a draft");
  tab.page.once("dialog", (dialog) => dialog.dismiss());
  await tab.button("Delete").click();
  assert.equal(tab.wire.sent("sessions.delete").length, 0);
  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.button("Delete").click();
  await shows(reader.answers);
  await shows(recent(reader));
  await tab.page.waitForURL(/web:/);
  await tab.go("chat/main");
  assert.equal(await tab.box.inputValue(), "");
});

test("on a phone, the menu leads back to a recent chat", NEEDS_TOUCH, async (t) => {
  const tab = await (await stage(t, { profile: PHONE })).open();
  await tab.box.fill("Plan a week in Rome");
  await tab.button("Send").tap();
  await shows(tab.answers, "Done.");
  await tab.button("New chat").tap();
  await shows(tab.answers);
  await tab.button("Menu").tap();
  await tab.page.getByRole("link", { name: "Plan a week in Rome" }).tap();
  await shows(tab.answers, "Done.");
});

test(
  "on a phone, every control is 44 px large and no picker's label is cut",
  NEEDS_TOUCH,
  async (t) => {
    const configure = (config) => (config.agents.defaults.thinkingMax = "medium");
    const { open, model } = await stage(t, { configure, profile: PHONE });
    const admin = await open();
    await admin.choose("Thinking", "High");
    await admin.choose("Reasoning", "On");
    model.reply({ reasoning_content: "Hm." }, "```sh\nls\n```");
    model.reply(toolCall("exec", { command: "touch made" }));
    for (const text of ["one", "two"]) {
      await admin.box.fill(text);
      await admin.button("Send").tap();
      await becomes(() => admin.box.inputValue(), "");
    }
    await admin.button("Always").waitFor();
    const file = { name: "a.txt", mimeType: "text/plain", buffer: Buffer.from("a") };
    await admin.page.locator("[type=file]").setInputFiles(file);
    await admin.box.fill("/");
    const small = await admin.page
      .locator(".chat :is(button, select, summary, textarea, [role=option]):visible")
      .evaluateAll((all) =>
        all
          .filter((one) => Math.min(one.offsetWidth, one.offsetHeight) < 44)
          .map((one) => one.outerHTML),
      );
    assert.deepEqual(small, []);

    const writer = await open("chat", TOKENS.write);
    await writer.picks("Thinking", "High (runs as Medium)");
    const isCut = (select) => {
      const free = select.cloneNode(true);
      Object.assign(free, { value: select.value }).style.position = "fixed";
      select.after(free);
      const needed = free.offsetWidth;
      free.remove();
      return select.offsetWidth < needed;
    };
    for (const picker of await writer.page.locator(".pickers select").all())
      assert.equal(await picker.evaluate(isCut), false, await picker.getAttribute("name"));
  },
);
