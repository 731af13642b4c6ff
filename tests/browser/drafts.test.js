import assert from "node:assert/strict";
import { test } from "node:test";

import { TOKENS, stage } from "./kit/stage.js";
import { becomes, shows } from "./kit/until.js";

const draft = (tab, text) => becomes(() => tab.box.inputValue(), text);

test("a draft is found again under its chat's full key, and in no other chat", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.send("hello");
  await tab.box.fill("one\ntwo");
  await tab.page.reload();
  await draft(tab, "one\ntwo");
  await tab.button("New chat").click();
  await draft(tab, "");
  await tab.page.locator("#recent a").click();
  await draft(tab, "one\ntwo");
});

test("the next person to sign in does not see a draft from another tab", async (t) => {
  const { open } = await stage(t);
  const [tab, other] = [await open(), await open()];
  await other.box.fill("private");
  await tab.button("Sign out").click();
  await other.page.getByLabel("Token").fill(TOKENS.write);
  await other.button("Sign in").click();
  await other.ready();
  assert.equal(await other.box.inputValue(), "");
});

test("a message whose receipt was lost is answered once, even if it is resent after a reload", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  tab.wire.inward = () => false;
  await tab.submit("hello");
  await becomes(() => model.requests.length, 1);
  tab.wire.inward = () => true;
  await tab.page.reload();
  await draft(tab, "hello");
  await tab.box.press("Enter");
  await draft(tab, "");
  await tab.send("next");
  await tab.send("hello");
  await shows(tab.questions, "hello", "next", "hello");
  await shows(tab.answers, "Done.", "Done.", "Done.");
});

test("a refused message is a new one when it is sent again", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.submit("/t max name a river");
  await tab.problem.waitFor();
  await tab.choose("Model", "demo/deep");
  await tab.send("/t max name a river");
  await shows(tab.answers, "Done.");
});

test("the same words are a new message once the box has been emptied", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  tab.wire.inward = () => false;
  await tab.submit("yes");
  await becomes(() => model.requests.length, 1);
  tab.wire.inward = () => true;
  await tab.page.reload();
  await draft(tab, "yes");
  await tab.box.clear();
  await tab.send("yes");
  await shows(tab.questions, "yes", "yes");
});
