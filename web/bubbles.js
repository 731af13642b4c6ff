// Builds the elements of a conversation: questions, answers, reasoning, tool calls and notices.

import { arrange, copyButton, h, icon } from "./dom.js";
import { Markdown } from "./markdown.js";

/** @import { ChatMessage } from "./protocol.js" */

/** @param {string} text */
export const question = (text) => h("p", { className: "question", dir: "auto" }, text);

/** @param {string} text */
export const notice = (text, failed = false) => h("p", failed ? "notice failed" : "notice", text);

/** @param {string} text A tool call's summary on the first line, and its output after that. */
export function tool(text) {
  const [line, ...output] = text.split("\n");
  return h("div", "tool", line, output.length > 0 && h("pre", { tabIndex: 0 }, output.join("\n")));
}

/**
 * @param {string} text
 * @param {Element} [prose] The text, if it has been rendered.
 */
export const answer = (text, prose = new Markdown().show(text)) =>
  h("div", "answer", prose, copyButton("Copy answer", text));

/**
 * The model's reasoning, in a collapsible panel.
 * @param {() => Element} render Is called only when the panel opens.
 */
export function reasoning(render) {
  const body = h("div");
  const panel = h("details", "reasoning", h("summary", {}, icon("next"), "Thinking"), body);
  panel.ontoggle = () => panel.open && arrange(body, [render()]);
  return panel;
}

/** @param {string} text */
export function pastReasoning(text) {
  const markdown = new Markdown();
  return reasoning(() => markdown.show(text));
}

/**
 * A finished message.
 * @param {ChatMessage} message
 */
export function bubbles({ role, content }) {
  return content.map(({ type, text }) => {
    if (type === "thinking") return pastReasoning(text);
    if (type === "tool") return tool(text);
    if (type === "image") return question(`A picture (${text})`);
    return role === "user" ? question(text) : answer(text);
  });
}
