// Builds the elements of a conversation: questions, answers, reasoning, tool calls and notices.

import { arrange, copyButton, h, icon } from "./dom.js";
import { Markdown } from "./markdown.js";

/** @import { ChatPart, FileInfo } from "./protocol.js" */
/** @import { SessionFiles } from "./files.js" */
/**
 * @typedef {Exclude<ChatPart, {type: "image"}>
 *   | {type: "question" | "answer" | "error", text: string}
 *   | {type: "file", file: FileInfo, own: boolean}} Bubble
 */

/** @param {string} text */
export const question = (text) => h("p", { className: "question", dir: "auto" }, text);

/** @param {string} text */
export const notice = (text, failed = false) => h("p", failed ? "notice failed" : "notice", text);

/** @param {string} text A tool call's summary on the first line, and its output after that. */
export function tool(text, className = "tool") {
  const [line, ...output] = text.split("\n");
  return h(
    "div",
    className,
    line,
    output.length > 0 && h("pre", { tabIndex: 0 }, output.join("\n")),
  );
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
  const panel = h("details", "fold reasoning", h("summary", {}, icon("next"), "Thinking"), body);
  panel.ontoggle = () => panel.open && arrange(body, [render()]);
  return panel;
}

/** @type {(files: FileInfo[] | undefined, own: boolean) => Bubble[]} */
export const fileBubbles = (files = [], own) => files.map((file) => ({ type: "file", file, own }));

/**
 * Says why the model is not being asked, and counts down to the next attempt.
 * @param {string} cause
 * @param {number} delayMs
 */
export function waitingNotice(cause, delayMs) {
  const element = h("p", "notice waiting");
  const end = performance.now() + delayMs;
  const count = () => {
    const seconds = Math.ceil((end - performance.now()) / 1000);
    element.textContent = `${cause} Trying again in ${seconds} s.`;
    element.hidden = seconds <= 0;
    if (seconds > 0) setTimeout(() => element.isConnected && count(), 1000);
  };
  count();
  return element;
}

/**
 * @param {Bubble} content
 * @param {SessionFiles} files
 * @returns {Element}
 */
export function bubble(content, files) {
  if (content.type === "file") return files.show(content.file, content.own);
  const { type, text } = content;
  switch (type) {
    case "question":
      return question(text);
    case "answer":
      return answer(text);
    case "text":
      return new Markdown().show(text);
    case "thinking": {
      const markdown = new Markdown();
      return reasoning(() => markdown.show(text));
    }
    case "tool":
      return tool(text);
    case "notice":
    case "error":
      return notice(text, type === "error");
  }
}
