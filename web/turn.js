// A question and its reply, from the events of their run.

import { answer, notice, pastReasoning, question, reasoning, tool } from "./bubbles.js";
import { arrange, h } from "./dom.js";
import { Growing } from "./growing.js";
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
  /** @type {Element[]} What the bot says about the answer, such as trace lines. */
  #afterwords = [];
  #streams = { thinking: new Growing(), assistant: new Growing() };
  #reasoning = reasoning(() => this.#streams.thinking.draw());
  #sign = h("div", "working");
  #drawSoon = perFrame(() => this.#draw());

  /** @param {string} text */
  constructor(text) {
    this.#done = text ? [question(text)] : [];
    this.#reasoning.open = true;
    this.#reasoning.classList.add("live");
    this.#draw();
  }

  /**
   * Takes the reply so far, where the events have not brought it.
   * @param {Progress} progress
   */
  catchUp({ seq, reasoning, answer }) {
    if (this.state === "ended" || seq < this.#seq) return;
    this.state = "running";
    if (seq > this.#seq) this.#restart(seq, reasoning, answer);
  }

  /** Forgets the count of deltas, which starts again if the daemon has restarted. */
  rewind() {
    this.#tools.clear();
    this.#restart(0, "", "");
  }

  /** @type {(seq: number, reasoning: string, answer: string) => void} */
  #restart(seq, reasoning, answer) {
    if (this.state === "ended") return;
    this.#seq = seq;
    this.#streams.thinking.add({ delta: reasoning, replace: true });
    this.#streams.assistant.add({ delta: answer, replace: true });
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
        this.#streams[event.stream].add(event.data);
        this.#seq = event.seq;
        break;
      }
      case "tool":
        this.#tool(event.data);
        break;
      case "remark":
        this.#done.push(new Markdown().show(event.data.text));
        this.#streams.assistant.add({ delta: "", replace: true });
        break;
      case "notice":
        (this.#streams.assistant.empty ? this.#done : this.#afterwords).push(
          notice(event.data.text),
        );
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
    else this.#done.push(...this.#answerSoFar(), notice("Stopped."));
    this.#done.push(...this.#afterwords);
    this.#draw();
  }

  /** @param {Message} message */
  #final({ content }) {
    return content.map(({ type, text }) => {
      if (type === "thinking") return pastReasoning(text);
      return this.passing ? notice(text) : answer(text, this.#streams.assistant.finish(text));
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

  #answerSoFar() {
    return this.#streams.assistant.empty ? [] : [this.#streams.assistant.draw()];
  }

  #inTheMaking() {
    const { thinking } = this.#streams;
    if (this.#reasoning.open) thinking.draw();
    return [
      ...(thinking.empty ? [] : [this.#reasoning]),
      ...this.#answerSoFar(),
      ...this.#afterwords,
      ...this.#tools.values(),
      this.#sign,
    ];
  }
}
