// The kinds of things that a conversation shows.

import { copyButton, h, icon } from "./dom.js";
import { Markdown } from "./markdown.js";

/** @import { Message } from "./protocol.js" */

/** @param {string} text */
export const question = (text) => h("p", { className: "question", dir: "auto" }, text);

/** @param {string} text */
export const notice = (text, failed = false) => h("p", failed ? "notice failed" : "notice", text);

/** @param {string} text A tool's line; its output follows on further lines. */
export function tool(text) {
  const [line, ...output] = text.split("\n");
  return h("div", "tool", line, output.length > 0 && h("pre", { tabIndex: 0 }, output.join("\n")));
}

/**
 * @param {string} text
 * @param {Markdown} [markdown] The one that has shown it so far.
 */
export const answer = (text, markdown = new Markdown()) =>
  h("div", "answer", markdown.show(text), copyButton("Copy answer", text));

/** The model's reasoning, which is rendered only while it is open. */
export class Reasoning {
  #markdown = new Markdown();
  #text = "";
  element = h(
    "details",
    { className: "reasoning", ontoggle: () => this.show(this.#text) },
    h("summary", {}, icon("next"), "Thinking"),
    h("div", {}, this.#markdown.element),
  );

  /** @param {string} text */
  show(text) {
    this.#text = text;
    if (this.element.open) this.#markdown.show(text);
    return this.element;
  }
}

/**
 * A finished message.
 * @param {Message} message
 */
export function bubbles({ role, content }) {
  return content.map(({ type, text }) => {
    if (type === "thinking") return new Reasoning().show(text);
    if (type === "tool") return tool(text);
    if (type === "image") return question(`A picture (${text})`);
    return role === "user" ? question(text) : answer(text);
  });
}
