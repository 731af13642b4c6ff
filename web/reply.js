// A reply that is still being written, from the events of its run.

import { fileBubbles, reasoning, tool, waitingNotice } from "./bubbles.js";
import { h } from "./dom.js";
import { perFrame } from "./refresh.js";
import { StreamingMarkdown } from "./streaming.js";

/** @import { Bubble } from "./bubbles.js" */
/** @import { RunProgress, RunUpdate, RunUpdateEvent } from "./protocol.js" */

export class LiveReply {
  /** The run whose answer this one is to replace, if any. */
  replaces = "";
  /** @type {Bubble[]} The question's files with their transcripts, once they have been read. */
  readFiles = [];
  /** @type {Bubble[]} */
  #sentFiles = [];
  #started = false;
  /** The number of the last delta, or -1 if the next history must supply the text. */
  #seq = 0;
  /** @type {Bubble[]} What stays above the answer. */
  #steps = [];
  /** @type {Map<string, Element>} The lines that show only while their tools run. */
  #tools = new Map();
  /** @type {Element | undefined} */
  #waiting;
  #streams = { thinking: new StreamingMarkdown(), assistant: new StreamingMarkdown() };
  #reasoning = reasoning(() => this.#streams.thinking.draw());
  #spinner = h("div", "working");
  #drawSoon;

  /** @param {() => void} draw Is called at most once a frame, after the contents have changed. */
  constructor(draw) {
    this.#drawSoon = perFrame(draw);
    this.#reasoning.open = true;
    this.#reasoning.classList.add("live");
  }

  /** Whether it is running and its answer has not begun. */
  get thinking() {
    return this.#started && this.#streams.assistant.empty;
  }

  /** The deltas are numbered afresh if the daemon has restarted. */
  forgetSequence() {
    this.#seq = -1;
  }

  /** @param {RunProgress} progress */
  catchUp({ seq, reasoning, answer, updates, files }) {
    this.#sentFiles = fileBubbles(files, false);
    this.#started = true;
    this.#steps = [];
    this.#tools.clear();
    this.#waiting = undefined;
    for (const update of updates) this.#apply(update);
    if (seq > this.#seq) {
      this.#seq = seq;
      this.#streams.thinking.add({ delta: reasoning, replace: true });
      this.#streams.assistant.add({ delta: answer, replace: true });
    }
    this.#drawSoon();
  }

  /**
   * @param {RunUpdateEvent} event
   * @returns {boolean} False if the history must confirm the result. Only deltas are numbered, so
   *   any other update may also have come with the history.
   */
  update(event) {
    this.#started = true;
    this.#drawSoon();
    if (event.stream !== "thinking" && event.stream !== "assistant") {
      // Only the history knows whether a notice goes before the answer or after it.
      if (event.stream !== "notice") this.#apply(event);
      if (event.stream === "remark") this.#streams.assistant.add({ delta: "", replace: true });
      return false;
    }
    if (event.seq !== this.#seq + 1) return event.seq <= this.#seq;
    this.#streams[event.stream].add(event.data);
    this.#seq = event.seq;
    if (event.data.delta) this.#waiting = undefined;
    return true;
  }

  /** @param {RunUpdate} update */
  #apply(update) {
    switch (update.stream) {
      case "tool": {
        const { phase, toolCallId, text, lasting } = update.data;
        this.#tools.delete(toolCallId);
        if (lasting) this.#steps.push({ type: "tool", text });
        else if (phase === "start") this.#tools.set(toolCallId, tool(text, "tool running"));
        break;
      }
      case "remark":
        this.#steps.push({ type: "text", text: update.data.text });
        break;
      case "notice":
        this.#steps.push({ type: "notice", text: update.data.text });
        break;
      case "waiting":
        this.#waiting = waitingNotice(update.data.text, update.data.delayMs);
        break;
      case "attachments":
        this.readFiles = fileBubbles(update.data.files, true);
        break;
      case "replaces":
        this.replaces = update.data.runId;
    }
  }

  /** @returns {(Bubble | Element)[]} */
  contents() {
    const { thinking, assistant } = this.#streams;
    if (this.#reasoning.open) thinking.draw();
    return [
      ...this.#steps,
      ...(thinking.empty ? [] : [this.#reasoning]),
      ...(assistant.empty ? [] : [assistant.draw()]),
      ...this.#sentFiles,
      ...this.#tools.values(),
      ...(this.#waiting ? [this.#waiting] : []),
      this.#spinner,
    ];
  }

  /**
   * Renders the finished answer, and reuses the blocks that were streamed.
   * @param {string} text
   */
  finish(text) {
    return this.#streams.assistant.finish(text);
  }
}
