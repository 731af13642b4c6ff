import assert from "node:assert/strict";
import { test } from "node:test";

import { cut, parser } from "../../web/parser.js";
import { gate } from "./kit/model.js";
import { stage } from "./kit/stage.js";
import { longTexts } from "./kit/texts.js";
import { becomes, shows } from "./kit/until.js";

const BITS = [
  ...["\n", "\n\n", "\r\n", "\r", " ", "    ", "\t", "- ", "1. ", "> ", "# ", "===", "---"],
  ...["```", "~~~", "`", "**", "|a|b|\n|-|-|\n", "|", "word", "😀", "x".repeat(600)],
];

test("a cut always gains ground, and one between blocks changes nothing", () => {
  let seed = 1;
  const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
  let between = 0;
  for (let round = 0; round < 3000; round++) {
    const bits = BITS.filter(() => below(3) === 0).concat("y");
    const some = (size, text = "") => {
      while (text.length < size) text += bits[below(bits.length)];
      return text;
    };
    const [text, later] = [some(700), some(20)];
    const { at, lead, inside } = cut(text);
    assert.ok(lead.length < at && at <= text.length, JSON.stringify(text));
    if (inside) continue;
    between++;
    const apart = parser.render(text.slice(0, at)) + parser.render(text.slice(at) + later);
    assert.equal(apart, parser.render(text + later), JSON.stringify(text + later));
  }
  assert.ok(between > 500, `only ${between} cuts fell between blocks`);
});

/** In the page: draws `text` bit by bit, and says how much was read and what was shown. */
async function grow(text) {
  const [{ StreamingMarkdown }, { parser }] = [
    await import("./streaming.js"),
    await import("./parser.js"),
  ];
  const { parse } = parser;
  let read = 0;
  parser.parse = (source, found) => ((read += source.length), parse.call(parser, source, found));
  const growing = new StreamingMarkdown();
  document.body.append(growing.element);
  for (let at = 0; at < text.length; at += 250) {
    growing.add({ delta: text.slice(at, at + 250), replace: false });
    growing.draw();
  }
  for (const piece of growing.element.children) piece.style.contentVisibility = "visible";
  const words = (element) => element.innerText.trim().split(/\s+/);
  const live = words(growing.element);
  growing.element.replaceWith(growing.finish(text));
  parser.parse = parse;
  return { read, live, whole: words(document.body.lastChild) };
}

test("100 KB of any shape is read a bounded number of times, and looks as it will at the end", async (t) => {
  const { page } = await (await stage(t)).open();
  for (const { shape, text } of longTexts(100_000)) {
    const { read, live, whole } = await page.evaluate(grow, text);
    // Reading it all at each step would be 200 times.
    assert.ok(read < 12 * text.length, `${shape}: read ${read / text.length} times`);
    assert.ok(live.join() === whole.join(), shape);
  }
});

test("a long code block streams in pieces, and ends as one", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const { text } = longTexts(10_000).find(({ shape }) => shape === "code");
  const [more, end] = [gate(), gate()];
  model.reply(text.slice(0, 5000), more, text.slice(5000), end, "```\nThat is all.");
  const code = async () => (await tab.page.locator("pre").allTextContents()).join("");
  await tab.send("write it");
  await becomes(async () => (await code()).trimEnd(), text.slice(6, 5000).trimEnd());
  more.open();
  await becomes(async () => (await code()).trimEnd(), text.slice(6).trimEnd());
  const below = (element) => element.scrollHeight - element.scrollTop - element.clientHeight;
  const followed = async () => (await tab.panel("Conversation").evaluate(below)) <= 1;
  await becomes(followed, true);
  end.open();
  await shows(tab.answers.locator("pre, p"), text.slice(6), "That is all.");
  await becomes(followed, true);
});
