// A question and its reply, from the events of their run.

import { answer, notice, pastReasoning, question, reasoning, tool } from "./bubbles.js";
import { arrange, h } from "./dom.js";
import { StreamingMarkdown } from "./streaming.js";
import { Markdown } from "./markdown.js";
import { perFrame } from "./refresh.js";

/** @import { ChatMessage, ChatStateEvent, RunProgress, RunUpdateEvent } from "./protocol.js" */

export class Turn {
  element = h("div", "turn");
  /** @type {"waiting" | "running" | "ended"} */
  state = "waiting";
  /** Whether this is the bot's reply to a directive or command, which is not in the history. */
  ephemeral = false;
  /** @type {Element[]} The elements that no longer change. */
  #done;
  /** @type {Map<string, Element>} The lines that show only while their tools run. */
  #tools = new Map();
  #seq = 0;
  /** @type {Element[]} Notices that follow the answer, such as trace lines. */
  #trailingNotices = [];
  #streams = { thinking: new StreamingMarkdown(), assistant: new StreamingMarkdown() };
  #reasoning = reasoning(() => this.#streams.thinking.draw());
  #spinner = h("div", "working");
  #drawSoon = perFrame(() => this.#draw());

  /** @param {string} text */
  constructor(text) {
    this.text = text;
    this.#done = text ? [question(text)] : [];
    this.#reasoning.open = true;
    this.#reasoning.classList.add("live");
    this.#draw();
  }

  /** Whether it is running and its answer has not begun. */
  get thinking() {
    return this.state === "running" && this.#streams.assistant.empty;
  }

  /** @param {string} text A further message that this turn answers. */
  addQuestion(text) {
    this.#done.push(question(text));
    this.#draw();
  }

  /**
   * Applies the partial reply from the history, if the events have not delivered it.
   * @param {RunProgress} progress
   */
  catchUp({ seq, reasoning, answer }) {
    if (this.state === "ended" || seq < this.#seq) return;
    this.state = "running";
    if (seq > this.#seq) this.#restart(seq, reasoning, answer);
  }

  /** Resets the delta count, which starts again if the daemon has restarted. */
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
   * @param {RunUpdateEvent} event
   * @returns {boolean} False if a delta before this one is missing.
   */
  update(event) {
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
        (this.#streams.assistant.empty ? this.#done : this.#trailingNotices).push(
          notice(event.data.text),
        );
    }
    return true;
  }

  /** @param {Exclude<ChatStateEvent, {state: "delta" | "joined"}>} event */
  end(event) {
    if (this.state === "ended") return;
    this.state = "ended";
    this.ephemeral = event.state === "final" && event.notice;
    if (event.state === "final") this.#done.push(...this.#final(event.message));
    else if (event.state === "error") this.#done.push(notice(event.errorMessage, true));
    else this.#done.push(...this.#answerSoFar(), notice("Stopped."));
    this.#done.push(...this.#trailingNotices);
    this.#draw();
  }

  /** @param {ChatMessage} message */
  #final({ content }) {
    return content.map(({ type, text }) => {
      if (type === "thinking") return pastReasoning(text);
      return this.ephemeral ? notice(text) : answer(text, this.#streams.assistant.finish(text));
    });
  }

  /** @param {Extract<RunUpdateEvent, {stream: "tool"}>["data"]} data */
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
    arrange(this.element, ended ? this.#done : [...this.#done, ...this.#liveElements()]);
  }

  #answerSoFar() {
    return this.#streams.assistant.empty ? [] : [this.#streams.assistant.draw()];
  }

  #liveElements() {
    const { thinking } = this.#streams;
    if (this.#reasoning.open) thinking.draw();
    return [
      ...(thinking.empty ? [] : [this.#reasoning]),
      ...this.#answerSoFar(),
      ...this.#trailingNotices,
      ...this.#tools.values(),
      this.#spinner,
    ];
  }
}
