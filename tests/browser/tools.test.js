import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { gate, toolCall } from "./kit/model.js";
import { TOKENS, stage } from "./kit/stage.js";
import { matches, shows } from "./kit/until.js";

/** A chat in which the model asks to make a file. */
async function asking(t, suffix = "") {
  const { open, model, thinkd } = await stage(t);
  const tab = await open();
  const file = join(thinkd.folder, "made");
  const command = `touch ${file}${suffix}`;
  model.reply(toolCall("exec", { command }));
  await tab.send("make the file");
  await tab.button("Allow").waitFor();
  return { tab, open, model, file, command };
}

test("a command runs only once it is allowed", async (t) => {
  const { tab, file, command } = await asking(t);
  await tab.page.reload();
  await shows(tab.page.locator(".approval pre"), command);
  assert.equal(existsSync(file), false);
  await tab.button("Allow").click();
  await shows(tab.answers, "Done.");
  assert.equal(existsSync(file), true);
  await shows(tab.page.locator(".approval"));
});

test("a command denied in the overview does not run, and its buttons go everywhere", async (t) => {
  const { tab, open, file } = await asking(t);
  const overview = await open("overview");
  await shows(overview.page.locator("#waiting"), "1");
  await overview.button("Deny").click();
  await shows(tab.answers, "Done.");
  await shows(tab.page.locator(".approval"));
  assert.equal(existsSync(file), false);
});

test("only an admin sees the buttons, and stopping the reply takes them away", async (t) => {
  const { tab, open, file } = await asking(t);
  const writer = await open("chat", TOKENS.write);
  await shows(writer.questions, "make the file");
  await shows(writer.page.locator(".approval, .problem:visible"));
  await writer.button("Stop").click();
  await shows(tab.notices, "Stopped.");
  await shows(tab.page.locator(".approval"));
  assert.equal(existsSync(file), false);
});

test("a command that nobody answers expires, and the turn says so", async (t) => {
  const configure = (config) => (config.tools = { exec: { askTimeoutSec: 1 } });
  const { open, model } = await stage(t, { configure });
  const tab = await open();
  model.reply(toolCall("exec", { command: "touch made" }));
  await tab.send("make the file");
  await shows(tab.answers, "Done.");
  await matches(tab.page.locator(".tool"), /Exec.*in time/);
  await shows(tab.page.locator(".approval"));
});

test("a change of verbose applies to the rest of the run, and full shows output as text", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const changed = gate();
  model.reply(toolCall("write", { path: "note.txt", content: "<b>hi</b>" }));
  model.reply("Next", changed, toolCall("read", { path: "note.txt" }));
  await tab.send("note it");
  await tab.page.getByText("Next", { exact: true }).waitFor();
  await tab.send("/verbose full");
  changed.open();
  await shows(tab.answers, "Done.");
  await matches(tab.page.locator(".tool").first(), /Read: .*note\.txt/);
  await shows(tab.page.locator(".tool pre"), "<b>hi</b>");
});

test("trace lines follow the answer", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.send("/trace on");
  await tab.send("what do you know about my bicycle?");
  await matches(tab.page.locator(".turn").last(), /bicycle\?\s+Done\.\s+.*Active Memory/s);
});

test("characters that would disguise a command are spelled out", async (t) => {
  const { tab, file } = await asking(t, " #\u200b<b>");
  await shows(tab.page.locator(".approval pre"), `touch ${file} #U+200B<b>`);
});

test("verbose shows a bubble for each tool, live and in the history", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await tab.send("/verbose on");
  model.reply("Let me note that.", toolCall("write", { path: "note.txt", content: "hi" }));
  await tab.send("note it");
  const said = tab.page.locator(".messages :is(.prose, .tool)");
  await shows(said, "Let me note that.", "✍️ Write: note.txt", "Done.");
  await tab.page.reload();
  await shows(said, "Let me note that.", "✍️ Write: note.txt", "Done.");
});

test("Always allows the command now, and the next time without a question", async (t) => {
  const { tab, model, command } = await asking(t);
  await tab.button("Always").click();
  await shows(tab.answers, "Done.");
  model.reply(toolCall("exec", { command }));
  await tab.send("again");
  await shows(tab.answers, "Done.", "Done.");
  assert.equal(tab.wire.sent("approvals.decide").length, 1);
});
