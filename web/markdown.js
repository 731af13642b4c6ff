// Turns markdown-it's tokens into elements. HTML in the source is text, and nothing is fetched.

import { arrange, copyButton, h } from "./dom.js";
import { linesOf, parser } from "./parser.js";
import { code, formula } from "./typeset.js";

/** @import { Token } from "./markdown-it.js" */

/** Elements nested deeper than this are left out, and their text is kept. */
const MAX_DEPTH = 40;

/** A Markdown text that may change. Blocks that have not changed keep their elements. */
export class Markdown {
  element = h("div", "prose");
  /** @type {{source: string, element: Element}[]} */
  #blocks = [];
  #references = "";

  /** @param {string} text */
  show(text) {
    const found = { references: {} };
    const tokens = parser.parse(text, found);
    const lines = linesOf(text);
    // A definition further down can turn earlier text into a link.
    const references = JSON.stringify(found.references);
    const known = references === this.#references ? this.#blocks : [];
    this.#references = references;
    this.#blocks = blocks(tokens).map((block, index) => {
      const source = lines.slice(...(block[0].map ?? [])).join("");
      if (known[index]?.source === source) return known[index];
      return { source, element: build(block, h("div")).children[0] };
    });
    arrange(
      this.element,
      this.#blocks.map((block) => block.element),
    );
    return this.element;
  }
}

/**
 * The tokens of each top-level block.
 * @param {Token[]} tokens
 */
function blocks(tokens) {
  /** @type {Token[][]} */
  const all = [];
  for (const token of tokens) {
    if (token.level === 0 && token.nesting >= 0) all.push([]);
    all.at(-1)?.push(token);
  }
  return all;
}

/**
 * @param {Token[]} tokens
 * @param {HTMLElement} root
 */
function build(tokens, root) {
  const open = [root];
  for (const token of tokens) {
    const parent = open[open.length - 1];
    if (token.hidden) continue;
    if (token.type === "inline") build(token.children ?? [], parent);
    else if (token.nesting === 0) parent.append(leaf(token));
    else if (token.nesting < 0) open.pop();
    else open.push(open.length > MAX_DEPTH ? parent : parent.appendChild(container(token)));
  }
  return root;
}

/** @param {Token} token */
function container(token) {
  if (token.tag === "a") return link(token.attrGet("href"));
  if (token.tag === "ol") return h("ol", { start: Number(token.attrGet("start") ?? 1) });
  const element = document.createElement(token.tag);
  const alignment = String(token.attrGet("style")).match(/center|right/);
  if (alignment) element.className = alignment[0];
  return element;
}

/** @param {Token} token */
function leaf(token) {
  switch (token.type) {
    case "softbreak":
    case "hardbreak":
      return h("br");
    case "hr":
      return h("hr");
    case "code_inline":
      return h("code", {}, token.content);
    case "fence":
    case "code_block":
      return codeBlock(token.content, token.info.trim().split(" ")[0]);
    case "maths":
      return formula(token.content, token.markup, token.block);
    case "image":
      return link(token.attrGet("src"), `Image: ${token.content || token.attrGet("src")}`);
    default:
      return token.content;
  }
}

/** @type {(source: string, language: string) => Element} */
const codeBlock = (source, language) =>
  h(
    "figure",
    "code",
    h("figcaption", {}, language, copyButton("Copy code", source)),
    h("pre", { tabIndex: 0 }, code(source, language)),
  );

/**
 * @param {unknown} address One that `validateLink` has passed, or an empty one.
 * @param {string} [text]
 */
function link(address, text) {
  if (!address) return h("span", {}, text);
  const href = String(address);
  return h("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, text);
}
