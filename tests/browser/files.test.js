import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { test } from "node:test";

import { unlessFirefox } from "./kit/browser.js";
import { toolCall } from "./kit/model.js";
import { serve } from "./kit/serve.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

const DOWNLOADS = unlessFirefox("report a download");

const file = (name, mimeType, content) => ({ name, mimeType, buffer: Buffer.from(content) });
const chips = (tab) => tab.page.locator(".attachments .clip");
const names = (tab) => tab.page.locator(".file .clip");

async function pick(tab, ...files) {
  const chooser = tab.page.waitForEvent("filechooser");
  await tab.button("Attach files").click();
  await (await chooser).setFiles(files);
}

/** Pastes or drops a text file, which has its name as its content. */
const transfer = (tab, type, name) =>
  tab.box.evaluate(
    (box, { type, name }) => {
      const data = new DataTransfer();
      data.items.add(new File([`about ${name}`], name, { type: "text/plain" }));
      const event = new Event(type, { bubbles: true, cancelable: true });
      box.dispatchEvent(Object.assign(event, { clipboardData: data, dataTransfer: data }));
    },
    { type, name },
  );

async function saved(tab, name) {
  const download = tab.page.waitForEvent("download");
  await tab.button(`Save ${name}`).click();
  assert.equal((await download).suggestedFilename(), name);
  return readFile(await (await download).path());
}

test("picked, pasted and dropped files reach the model, and a removed one does not", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await pick(tab, file("picked.txt", "text/plain", "about picked.txt"), file("no.txt", "", "no"));
  await transfer(tab, "paste", "pasted.txt");
  await transfer(tab, "drop", "dropped.txt");
  await tab.button("Remove no.txt").click();
  const kept = ["picked.txt", "pasted.txt", "dropped.txt"];
  await tab.go("overview");
  await tab.go("chat");
  await shows(chips(tab), ...kept);
  await tab.send("compare them");
  await shows(tab.answers, "Done.");
  await shows(chips(tab));
  const sent = JSON.stringify(model.requests[0].messages.at(-1));
  assert.deepEqual(
    sent.match(/about \w+\.txt|no\.txt/g),
    kept.map((name) => `about ${name}`),
  );
  await tab.page.reload();
  await shows(names(tab), ...kept);
  await shows(tab.questions, "compare them");
});

test("a picture alone is a message, and a reader sees it", async (t) => {
  const configure = (config) => (config.models.providers.demo.models[0].input = ["text", "image"]);
  const { open, model } = await stage(t, { configure });
  const tab = await open();
  const draw = () => Object.assign(document.createElement("canvas"), { width: 64 }).toDataURL();
  const png = Buffer.from((await tab.page.evaluate(draw)).split(",")[1], "base64");
  await pick(tab, file("shot.png", "image/png", png));
  await tab.button("Send").click();
  await shows(tab.answers, "Done.");
  assert.match(JSON.stringify(model.requests[0].messages.at(-1)), /data:image\//);
  const reader = await open("chat", TOKENS.read);
  await becomes(() => reader.page.getByAltText("shot.png").evaluate((it) => it.naturalWidth), 64);
  assert.equal(await reader.button("Attach files").isDisabled(), true);
});

test("a recording shows its transcript folded, and can be played", async (t) => {
  const speech = await serve(t, (_path, _body, response) => response.end('{"text":"Buy milk."}'));
  const configure = (config) => {
    config.models.providers.speech = { baseUrl: `${speech}/v1` };
    config.tools = { media: { audio: { models: [{ provider: "speech", model: "whisper" }] } } };
  };
  const { open, model } = await stage(t, { configure });
  const tab = await open();
  const header =
    "52494646a43e000057415645666d74201000000001000100401f0000803e00000200100064617461803e0000";
  const second = Buffer.concat([Buffer.from(header, "hex"), Buffer.alloc(16_000)]);
  await pick(tab, file("note.wav", "audio/wav", second));
  await tab.button("Send").click();
  await shows(tab.answers, "Done.");
  assert.match(JSON.stringify(model.requests[0].messages.at(-1)), /Buy milk/);
  assert.doesNotMatch(await tab.panel("Conversation").innerText(), /Buy milk/);
  await tab.page.getByText("Transcript").click();
  await shows(tab.page.locator(".file details p"), "Buy milk.");
  await tab.button("Play note.wav").click();
  await becomes(() => tab.page.locator("audio").evaluate((audio) => audio.duration), 1);
});

test(
  "the bot's files are saved whole, and markup among them is never shown",
  DOWNLOADS,
  async (t) => {
    const configure = (config) => (config.agents.defaults.workspace = "${HOME}/work");
    const { open, model, thinkd } = await stage(t, { configure });
    const files = {
      "data.bin": randomBytes(2_000_000),
      "a.svg": Buffer.from("<svg><script/></svg>"),
    };
    await mkdir(join(thinkd.folder, "work"), { recursive: true });
    for (const [path, content] of Object.entries(files)) {
      await writeFile(join(thinkd.folder, "work", path), content);
      model.reply(toolCall("send_file", { path, caption: `<i>${path}` }));
    }
    const tab = await open();
    await tab.send("send them");
    await shows(tab.answers, "Done.");
    await shows(tab.page.locator(".file > p:visible"), "<i>data.bin", "<i>a.svg");
    for (const [name, content] of Object.entries(files))
      assert.ok(content.equals(await saved(tab, name)), name);
    assert.equal(await tab.page.locator(".file img").count(), 0);
  },
);

test("files over the limits are refused by name, and the others stay", async (t) => {
  const tab = await (await stage(t)).open();
  const small = Array.from({ length: 11 }, (_, index) => file(`${index}.txt`, "text/plain", "a"));
  await pick(tab, file("huge.bin", "", Buffer.alloc(20 * 2 ** 20 + 1)), ...small);
  await matches(tab.problem, /huge\.bin, 10\.txt.*10 files and 20 MiB/);
  assert.equal(await chips(tab).count(), 10);
});
