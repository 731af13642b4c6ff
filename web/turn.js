// A question and its reply. A bubble keeps its element for as long as its content is the same.

import { answer, bubble, fileBubbles } from "./bubbles.js";
import { h, list } from "./dom.js";
import { LiveReply } from "./reply.js";

/** @import { Bubble } from "./bubbles.js" */
/** @import { SessionFiles } from "./files.js" */
/** @import { FileInfo, HistoryMessage, QueuedMessage } from "./protocol.js" */

/** The queue's names for a turn that asks the last question again. */
const RETRIES = ["/retry", "/harder"];

export class Turn {
  element = h("div", "turn");
  /** @type {LiveReply | undefined} Set until the turn is in the history. */
  reply;
  /** @type {Bubble[]} */
  #question = [];
  /** @type {Bubble[]} */
  #ownFiles = [];
  /** @type {HistoryMessage[] | undefined} */
  #messages;
  #show = list(
    this.element,
    (/** @type {[Bubble | Element, unknown]} */ [item]) => this.#build(item),
    ([, id]) => id,
  );
  #files;

  /**
   * @param {number} since When it appeared, by its conversation's clock.
   * @param {SessionFiles} files
   */
  constructor(since, files) {
    this.#files = files;
    this.since = since;
  }

  /** @param {Pick<QueuedMessage, "text" | "files">} message */
  showQueued({ text, files }) {
    this.reply ??= new LiveReply(() => this.#drawLive());
    if (!RETRIES.includes(text)) {
      this.#question = text ? [{ type: "question", text }] : [];
      this.#ownFiles = fileBubbles(files, true);
    }
    this.#drawLive();
  }

  /** @param {Turn} earlier The turn that this one replaces, whose question it takes over. */
  askAgain(earlier) {
    this.#question = earlier.#question;
    this.#drawLive();
  }

  /** @param {HistoryMessage[]} messages */
  showFinished(messages) {
    const old = this.#messages;
    if (old?.length === messages.length && old.every((one, at) => one === messages[at])) return;
    this.#messages = messages;
    this.#question = messages.filter(({ role }) => role === "user").flatMap(bubblesOf);
    this.#draw(messages.flatMap(bubblesOf));
    this.reply = undefined;
    this.element.ariaBusy = null;
  }

  #drawLive() {
    if (!this.reply) return;
    this.element.ariaBusy = "true";
    const { readFiles } = this.reply;
    const files = readFiles.length < this.#ownFiles.length ? this.#ownFiles : readFiles;
    this.#draw([...files, ...this.#question, ...this.reply.contents()]);
  }

  /** @param {(Bubble | Element)[]} items */
  #draw(items) {
    /** @type {Map<string, number>} */
    const counts = new Map();
    this.#show(
      items.map((item) => {
        if (item instanceof Element) return [item, item];
        const content = JSON.stringify(item);
        counts.set(content, (counts.get(content) ?? 0) + 1);
        return [item, `${counts.get(content)}${content}`];
      }),
    );
  }

  /** @param {Bubble | Element} item */
  #build(item) {
    if (item instanceof Element) return item;
    if (item.type !== "answer" || !this.reply) return bubble(item, this.#files);
    return answer(item.text, this.reply.finish(item.text));
  }
}

/**
 * @param {HistoryMessage} message
 * @returns {Bubble[]}
 */
function bubblesOf({ role, content, files, outcome, error }) {
  const answerAt =
    outcome === "answered" ? content.findLastIndex(({ type }) => type === "text") : -1;
  const parts = content.flatMap(
    /** @returns {Bubble | []} */ (part, index) => {
      if (part.type === "image") return [];
      if (part.type !== "text") return part;
      if (role === "user" && isOnlyTranscripts(part.text, files)) return [];
      const type = role === "user" ? "question" : index === answerAt ? "answer" : "text";
      return { type, text: part.text };
    },
  );
  const attached = fileBubbles(files, role === "user");
  const bubbles = role === "user" ? [...attached, ...parts] : [...parts, ...attached];
  if (outcome === "stopped") bubbles.push({ type: "notice", text: "Stopped." });
  if (outcome === "failed") bubbles.push({ type: "error", text: error ?? "This reply failed." });
  return bubbles;
}

/**
 * Recordings that came without text have their transcripts as the text. They show those folded.
 * @type {(text: string, files?: FileInfo[]) => boolean}
 */
const isOnlyTranscripts = (text, files = []) =>
  !files.reduce((rest, { transcript = "" }) => rest.replace(transcript, ""), text).trim();
