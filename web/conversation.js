// Keeps a transcript in sync with its session.
//
// The history decides what is shown, so a reload or a second tab gives the same screen. Events
// supply the text of a reply while it streams, and say when to read the history again.

import { notice, question } from "./bubbles.js";
import { h } from "./dom.js";
import { SessionFiles } from "./files.js";
import { History } from "./history.js";
import { keepFresh } from "./refresh.js";
import { Turn } from "./turn.js";

/** @import { Context } from "./refresh.js" */
/** @import { ChatStateEvent, HistoryPage, RunUpdateEvent, SendChat } from "./protocol.js" */
/** @import { Transcript } from "./transcript.js" */

/**
 * @typedef {object} ConversationState
 * @property {boolean} running
 * @property {Turn} [thinking] The running turn, as long as its answer has not begun.
 * @property {boolean} empty
 * @property {boolean} retriable
 */

export class Conversation {
  /** @type {Map<string, Turn>} In order. A turn that has not ended is keyed by its run's id. */
  #turns = new Map();
  /**
   * The bot's replies to directives and commands, by run id. The history does not have them.
   * @type {Map<string, {element: Element, since: number}>}
   */
  #notes = new Map();
  /** @type {Map<unknown, string>} What was typed here and may get a note, by run id. */
  #commands = new Map();
  /** Counts turns and notes as they appear, which gives each note its place among the turns. */
  #clock = 0;
  #stale = true;
  #context;
  #key;
  #history;
  #files;
  #transcript;
  #changed;
  #sync;

  /**
   * @param {Context} context
   * @param {string} key A full key.
   * @param {Transcript} transcript
   * @param {(state: ConversationState) => void} changed
   */
  constructor(context, key, transcript, changed) {
    const { gateway, signal } = context;
    this.#context = context;
    this.#key = key;
    this.#history = new History(gateway, key);
    this.#files = new SessionFiles(context, key);
    this.#transcript = transcript;
    this.#changed = changed;
    gateway.on("down", () => (this.#stale = true), signal);
    gateway.on("agent", (event) => event.sessionKey === key && this.#onAgentEvent(event), signal);
    gateway.on("chat", (event) => event.sessionKey === key && this.#onChatEvent(event), signal);
    gateway.on("sessions.changed", (event) => event.sessionKey === key && this.#sync(), signal);
    this.#sync = keepFresh(context, [], () => this.#load());
    transcript.earlier.onclick = () => this.#loadEarlier().catch(context.showError);
  }

  /**
   * @param {SendChat} message
   * @param {boolean} typed Whether the person wrote it, or pressed a button that stands for it.
   */
  async send(message, typed) {
    const params = { ...message, sessionKey: this.#key, steer: true };
    if (typed && message.message?.includes("/"))
      this.#commands.set(message.idempotencyKey, message.message);
    const { runId, text } = await this.#context.gateway.call("chat.send", params);
    if (text === undefined) this.#sync();
    else this.#addNote(runId, text);
    this.#transcript.follow();
  }

  /** Stops the reply that the page shows as running, and never the one after it. */
  async stop() {
    const [runId] = [...this.#turns].find(([, turn]) => turn.reply) ?? [];
    if (runId) await this.#context.gateway.call("chat.abort", { sessionKey: this.#key, runId });
  }

  /** Reads everything again, as is needed when a setting changes what the history shows. */
  reload() {
    this.#stale = true;
    this.#sync();
  }

  async #load() {
    const [everything, began] = [this.#stale, this.#clock];
    this.#stale = false;
    if (everything) for (const turn of this.#turns.values()) turn.reply?.forgetSequence();
    const [, latest] = await Promise.all([
      everything && this.#context.gateway.call("chat.subscribe", { sessionKeys: [this.#key] }),
      this.#history.refresh(everything),
    ]).catch((error) => {
      this.#stale ||= everything;
      throw error;
    });
    this.#adopt(latest, began);
  }

  /**
   * @param {HistoryPage} latest
   * @param {number} began The clock when the history was requested. It cannot know later turns.
   */
  #adopt({ queue, progress }, began) {
    const before = this.#turns;
    this.#turns = this.#finishedTurns(() => ++this.#clock);
    for (const queued of queue) {
      if (this.#notes.has(queued.runId)) continue;
      const turn = before.get(queued.runId) ?? new Turn(++this.#clock, this.#files);
      turn.showQueued(queued);
      this.#turns.set(queued.runId, turn);
    }
    for (const [key, turn] of before) if (turn.since > began) this.#turns.set(key, turn);
    if (progress) this.#turns.get(progress.runId)?.reply?.catchUp(progress);
    if (this.#turns.size === 0) {
      const cleared = [...before.values()].at(-1)?.since ?? 0;
      this.#notes = new Map([...this.#notes].filter(([, { since }]) => since > cleared));
    }
    this.#draw();
  }

  async #loadEarlier() {
    await this.#history.loadEarlier();
    this.#turns = new Map([...this.#finishedTurns(() => 0), ...this.#turns]);
    this.#draw();
  }

  /** @param {() => number} since Dates each turn that is new to the page. */
  #finishedTurns(since) {
    const turns = this.#history.turns().map(({ key, messages }) => {
      const turn = this.#turns.get(key) ?? new Turn(since(), this.#files);
      turn.showFinished(messages);
      return /** @type {const} */ ([key, turn]);
    });
    return new Map(turns);
  }

  /** @param {RunUpdateEvent} event */
  #onAgentEvent(event) {
    const { runId } = event;
    if (event.stream === "lifecycle" && event.data.phase === "start" && !this.#turns.has(runId)) {
      const turn = new Turn(++this.#clock, this.#files);
      turn.showQueued({ text: event.data.message });
      this.#turns.set(runId, turn);
    }
    const reply = this.#turns.get(runId)?.reply;
    const wasThinking = reply?.thinking;
    if (!reply?.update(event)) this.#sync();
    if (reply?.thinking !== wasThinking || event.stream === "replaces") this.#draw();
  }

  /** @param {ChatStateEvent} event */
  #onChatEvent(event) {
    if (event.state !== "final" || !event.notice || this.#notes.has(event.runId)) return;
    const text = event.message.content.map((part) => part.text).join("");
    this.#addNote(event.runId, text);
  }

  /** @type {(runId: string, reply: string) => void} */
  #addNote(runId, reply) {
    const command = this.#commands.get(runId);
    const element = h("div", "turn", command && question(command), notice(reply));
    this.#notes.set(runId, { element, since: ++this.#clock });
    this.#turns.delete(runId);
    this.#draw();
  }

  #draw() {
    const turns = [...this.#turns.values()];
    const running = turns.find((turn) => turn.reply);
    const replaced = this.#turns.get(running?.reply?.replaces ?? "");
    if (replaced) running?.askAgain(replaced);
    const notes = [...this.#notes.values()];
    const elements = [];
    for (const turn of turns) {
      while (notes[0]?.since < turn.since) elements.push(notes.splice(0, 1)[0].element);
      if (turn !== replaced) elements.push(turn.element);
    }
    elements.push(...notes.map(({ element }) => element));
    this.#transcript.show(elements, this.#history.hasMore);
    this.#changed({
      running: running !== undefined,
      thinking: running?.reply?.thinking ? running : undefined,
      retriable: turns.length > 0,
      empty: elements.length === 0,
    });
  }
}
