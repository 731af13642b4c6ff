// A question and its reply, from the events of their run.

import { Reasoning, answer, notice, question, tool } from "./bubbles.js";
import { arrange, h } from "./dom.js";
import { Markdown } from "./markdown.js";
import { perFrame } from "./pace.js";

/** @import { AgentEvent, ChatEvent, Message, Progress, ToolData } from "./protocol.js" */

export class Turn {
  element = h("div", "turn");
  /** @type {"waiting" | "running" | "ended"} */
  state = "waiting";
  /** Whether it is the bot's reply to a directive or command, which no history holds. */
  passing = false;
  /** @type {Element[]} What no longer changes. */
  #done;
  /** @type {Map<string, Element>} The lines that show only while their tools run. */
  #tools = new Map();
  #seq = 0;
  #text = { thinking: "", assistant: "" };
  #reasoning = new Reasoning();
  #answer = new Markdown();
  #sign = h("div", "working");
  #drawSoon = perFrame(() => this.#draw());

  /** @param {string} text */
  constructor(text) {
    this.#done = text ? [question(text)] : [];
    this.#reasoning.element.open = true;
    this.#draw();
  }

  /**
   * Takes the reply so far, where the events have not brought it.
   * @param {Progress} progress
   */
  catchUp({ seq, reasoning, answer }) {
    if (this.state === "ended" || seq < this.#seq) return;
    this.state = "running";
    this.#seq = seq;
    this.#text = { thinking: reasoning, assistant: answer };
    this.#drawSoon();
  }

  /** Forgets the count of deltas, which starts again if the daemon has restarted. */
  rewind() {
    this.#seq = 0;
    this.#text = { thinking: "", assistant: "" };
    this.#tools.clear();
    this.#drawSoon();
  }

  /**
   * @param {AgentEvent} event
   * @returns {boolean} False if a delta before this one is missing.
   */
  hear(event) {
    if (this.state === "ended") return true;
    this.state = "running";
    this.#drawSoon();
    switch (event.stream) {
      case "thinking":
      case "assistant": {
        if (event.seq !== this.#seq + 1) return event.seq <= this.#seq;
        const { delta, replace } = event.data;
        this.#text[event.stream] = replace ? delta : this.#text[event.stream] + delta;
        this.#seq = event.seq;
        break;
      }
      case "tool":
        this.#tool(event.data);
        break;
      case "remark":
        this.#done.push(new Markdown().show(event.data.text));
        this.#text.assistant = "";
        break;
      case "notice":
        this.#done.push(notice(event.data.text));
    }
    return true;
  }

  /** @param {Exclude<ChatEvent, {state: "delta"}>} event */
  end(event) {
    if (this.state === "ended") return;
    this.state = "ended";
    this.passing = event.state === "final" && event.notice;
    if (event.state === "final") this.#done.push(...this.#final(event.message));
    else if (event.state === "error") this.#done.push(notice(event.errorMessage, true));
    else this.#done.push(notice("Stopped."));
    this.#draw();
  }

  /** @param {Message} message */
  #final({ content }) {
    this.#reasoning.element.classList.remove("live");
    this.#reasoning.element.open = false;
    return content.map(({ type, text }) => {
      if (type === "thinking") return this.#reasoning.show(text);
      return this.passing ? notice(text) : answer(text, this.#answer);
    });
  }

  /** @param {ToolData} data */
  #tool({ phase, toolCallId, text, lasting }) {
    this.#tools.delete(toolCallId);
    if (lasting) this.#done.push(tool(text));
    else if (phase === "start") {
      const line = tool(text);
      line.classList.add("running");
      this.#tools.set(toolCallId, line);
    }
  }

  #draw() {
    const ended = this.state === "ended";
    this.element.ariaBusy = String(!ended);
    arrange(this.element, ended ? this.#done : [...this.#done, ...this.#inTheMaking()]);
  }

  #inTheMaking() {
    const { thinking, assistant } = this.#text;
    this.#reasoning.element.classList.add("live");
    return [
      ...(thinking ? [this.#reasoning.show(thinking)] : []),
      ...(assistant ? [this.#answer.show(assistant)] : []),
      ...this.#tools.values(),
      this.#sign,
    ];
  }
}
