import assert from "node:assert/strict";
import { test } from "node:test";

import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches } from "./kit/until.js";

const tokenOf = (tab) => tab.wire.sent("connect").at(-1)?.auth.token;

async function enter(tab, text) {
  await tab.page.getByLabel("Token").fill(text);
  await tab.page.keyboard.press("Enter");
}

test("the form takes the whole link", async (t) => {
  const { visit, thinkd } = await stage(t);
  const tab = await visit("");
  await enter(tab, `${thinkd.url}#token=${encodeURIComponent(TOKENS.admin)}`);
  await tab.picks("Thinking", "Inherited: High");
});

test("a mistyped token leaves the other tabs signed in", async (t) => {
  const { open, visit } = await stage(t);
  const form = await visit("");
  const admin = await open();
  await enter(form, "mistyped");
  await matches(form.problem, /token/);
  await admin.page.reload();
  await admin.picks("Thinking", "Inherited: High");
});

test("a read-only link lasts in its own tab, and leaves the admin's token", async (t) => {
  const { open, visit } = await stage(t);
  await open();
  const reader = await open("chat", TOKENS.read);
  await reader.page.reload();
  await becomes(() => reader.wire.sent("connect").length, 2);
  assert.equal(tokenOf(reader), TOKENS.read);
  const later = await visit("");
  await becomes(() => tokenOf(later), TOKENS.admin);

  await later.button("Sign out").click();
  await reader.button("Sign in").waitFor();
});

test("the next person does not get a draft from another tab", async (t) => {
  const { open } = await stage(t);
  const [first, second] = [await open(), await open()];
  await second.box.fill("private");
  await first.button("Sign out").click();
  await enter(second, TOKENS.write);
  await second.ready();
  assert.equal(await second.box.inputValue(), "");
});
