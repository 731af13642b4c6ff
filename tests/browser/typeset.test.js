import assert from "node:assert/strict";
import { test } from "node:test";

import { parser } from "../../web/parser.js";
import { gate } from "./kit/model.js";
import { stage } from "./kit/stage.js";
import { becomes, shows } from "./kit/until.js";

const formulas = (text) =>
  parser
    .parse(text, {})
    .flatMap((token) => token.children ?? token)
    .filter(({ type }) => type === "maths")
    .map(({ content }) => content.trim());

test("formulas are found between each kind of delimiter", () => {
  for (const [text, ...expected] of [
    ["So $x^2$, $2*a*b$ and the $n$th.", "x^2", "2*a*b", "n"],
    ["It costs $5, where $c = 5$.", "c = 5"],
    ["$2 \\text{ and } 3$ or $(a)$", "2 \\text{ and } 3", "(a)"],
    ["Let \\( a_1 \\) be \\[b_1\\] or $$c$$.", "a_1", "b_1", "c"],
    ["Then\n$$\na\n=\n- b\n$$\nends.", "a\n=\n- b"],
    ["1. So\n   \\[\n   x\n   \\]", "x"],
    ["| a |\n|-|\n| $x$ |", "x"],
  ])
    assert.deepEqual(formulas(text), expected, text);
});

test("prices, shell variables, citations and code are not formulas", () => {
  for (const text of [
    "It is $5 and $10.",
    "From $5-$10, or $5/$10, or US$5 to US$9.",
    "**$5** or **$10**",
    "Pay $5 now and 10$ later.",
    "It costs 5$, and then 10$.",
    "In dollars ($) or not ($).",
    "Rated $$ and $$$.",
    "Use $HOME/$USER or $A:${B}.",
    "Use $PATH or `$x$`.",
    "See \\[1\\], and \\$x\\$.",
    "```\n$x$\n```",
    "$$\nnever closed",
  ])
    assert.deepEqual(formulas(text), [], text);
});

test("no mix of delimiters loses a word", () => {
  const bits = ["$", "$$", "\\(", "\\)", "\\[", "\\]", " ", "\n", "\n\n", "- ", "> ", "*", "word"];
  const texts = (tokens) => tokens.map((one) => (one.children ? texts(one.children) : one.content));
  const words = (text) => text.match(/word/g)?.length;
  let seed = 1;
  const bit = () => bits[(seed = (seed * 48271) % 2147483647) % bits.length];
  for (let round = 0; round < 3000; round++) {
    const text = Array.from({ length: 20 }, bit).join("");
    assert.equal(words(texts(parser.parse(text, {})).join()), words(text), JSON.stringify(text));
  }
});

test("code is highlighted and maths is typeset, each by a library that is loaded only then", async (t) => {
  const { open, model, context } = await stage(t);
  const loaded = new Set();
  context.on("request", (request) => loaded.add(request.url().match(/(highlight|temml)\.js/)?.[1]));
  const libraries = () => [...loaded].filter(Boolean);
  const tab = await open();
  const source = `if (a < b && c) say("</span><img src=x>", '&amp;');\n`;
  const end = gate();
  model.reply("It is $5 or $10.\n\n```\nplain\n```");
  model.reply(`\`\`\`js\n${source}`, end, "```");
  model.reply("So $\\frac{a}{b}$ and $\\nosuch$.\n\n$$\\sqrt{f'}\\label{app}\\mathscr{L}$$");
  await tab.send("prices");
  await shows(tab.answers.locator("p"), "It is $5 or $10.");
  assert.deepEqual(libraries(), []);

  await tab.send("code");
  await shows(tab.page.locator(".hljs-keyword"), "if");
  end.open();
  await becomes(() => tab.answers.locator("pre").allTextContents(), ["plain\n", source]);
  assert.deepEqual(libraries(), ["highlight"]);

  await tab.send("maths");
  await becomes(() => tab.answers.locator("mfrac, .display msqrt").count(), 2);
  await shows(tab.answers.locator(".formula:not(:has(math))"), "$\\nosuch$");
  assert.equal(await tab.page.locator(".messages :is(img, [id])").count(), 0);
});

test("a formula cannot link, fetch or style", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const unsafe = [
    "\\href{javascript:x}{a}",
    "\\includegraphics{x.png}",
    "\\style{position:fixed}{a}",
  ];
  model.reply([...unsafe, "\\def\\a{\\a\\a}\\a", "x"].map((tex) => `$${tex}$`).join(" "));
  await tab.send("maths");
  await becomes(() => tab.answers.locator("math").count(), 1);
  assert.equal(await tab.page.locator(".prose").locator("[href], img, [style*=fixed]").count(), 0);
});
