// Keeps a transcript equal to its session.
//
// Events draw each turn as it happens. After every change, the end of the history is compared
// with what they explain; if they do not, as after `/new` or a heartbeat, it is loaded afresh.

import { bubbles } from "./bubbles.js";
import { arrange } from "./dom.js";
import { keepFresh } from "./pace.js";
import { Turn } from "./turn.js";

/** @import { Context } from "./pace.js" */
/** @import { AgentEvent, ChatEvent, History } from "./protocol.js" */
/** @import { Transcript } from "./transcript.js" */

const PAGE = 60;
/** How long the last event of a run may trail the history that shows its end. */
const GRACE_MS = 1000;

/** @param {History} history */
const endOf = ({ messages, first }) => (messages.at(-1)?.index ?? first - 1) + 1;

/**
 * While a question is answered again, the history lacks both it and its old answer.
 * @param {History} history
 */
const retrying = ({ queue }) => queue[0]?.text === "/retry";

export class Conversation {
  /** @type {Map<string, Turn>} By run, in order. */
  #turns = new Map();
  /** @type {Set<Turn>} Those whose messages `#end` does not count yet. */
  #uncounted = new Set();
  #first = 0;
  #end = 0;
  #stale = true;
  #context;
  #key;
  #transcript;
  #changed;
  #sync;

  /**
   * @param {Context} context
   * @param {string} key A full key.
   * @param {Transcript} transcript
   * @param {(state: {running: boolean, empty: boolean, retriable: boolean}) => void} changed
   */
  constructor(context, key, transcript, changed) {
    const { gateway, signal } = context;
    this.#context = context;
    this.#key = key;
    this.#transcript = transcript;
    this.#changed = changed;
    gateway.on("down", () => (this.#stale = true), signal);
    gateway.on("agent", (event) => event.sessionKey === key && this.#hear(event), signal);
    gateway.on("chat", (event) => event.sessionKey === key && this.#hearEnd(event), signal);
    gateway.on("sessions.changed", (event) => event.sessionKey === key && this.#sync(), signal);
    this.#sync = keepFresh(context, [], () => (this.#stale ? this.#load() : this.#compare()));
    transcript.earlier.onclick = () => this.#loadEarlier().catch(context.complain);
  }

  /**
   * @param {string} message
   * @param {string} idempotencyKey
   */
  async send(message, idempotencyKey) {
    const params = { sessionKey: this.#key, message, idempotencyKey };
    const { runId, status } = await this.#context.gateway.call("chat.send", params);
    if (status === "repeat") return;
    const turn = this.#turn(runId, message);
    if (status === "ok") this.#uncounted.delete(turn);
    this.#draw();
    this.#transcript.follow();
  }

  /** @param {{limit: number, before?: number}} stretch */
  #history(stretch) {
    return this.#context.gateway.call("chat.history", { sessionKey: this.#key, ...stretch });
  }

  async #load() {
    const [, history] = await Promise.all([
      this.#context.gateway.call("chat.subscribe", { sessionKeys: [this.#key] }),
      this.#history({ limit: PAGE }),
    ]);
    // The history now holds the finished turns. The latest confirmations are still worth reading.
    const queued = new Set(history.queue.map(({ runId }) => runId));
    const turns = [...this.#turns];
    const last = turns.findLastIndex(([id, turn]) => !turn.passing && !queued.has(id));
    this.#turns = new Map(turns.filter(([id], index) => index > last || queued.has(id)));
    this.#uncounted = new Set();
    for (const turn of this.#turns.values()) turn.rewind();

    this.#transcript.past.replaceChildren(...history.messages.flatMap(bubbles));
    this.#transcript.earlier.hidden = !history.hasMore;
    this.#first = history.first;
    this.#stale = retrying(history);
    this.#adopt(history);
  }

  async #loadEarlier() {
    const before = this.#first;
    const history = await this.#history({ limit: PAGE, before });
    if (before !== this.#first) return;
    this.#first = history.first;
    this.#transcript.prepend(history.messages.flatMap(bubbles), history.hasMore);
  }

  async #compare() {
    const history = await this.#history({ limit: 1 });
    const queued = new Set(history.queue.map(({ runId }) => this.#turns.get(runId)));
    const finished = [...this.#uncounted].filter((turn) => !queued.has(turn));
    const end = endOf(history);
    const explained = end < this.#end ? retrying(history) : finished.length > 0;
    if (end !== this.#end && !explained) return this.#load();
    for (const turn of finished) this.#uncounted.delete(turn);
    this.#adopt(history);
    const unheard = () => finished.some((turn) => turn.state !== "ended");
    if (unheard()) setTimeout(() => unheard() && this.#reload(), GRACE_MS);
  }

  #reload() {
    this.#stale = true;
    this.#sync();
  }

  /** @param {History} history */
  #adopt(history) {
    this.#end = endOf(history);
    for (const { runId, text } of history.queue) this.#uncounted.add(this.#turn(runId, text));
    if (history.progress) this.#turns.get(history.progress.runId)?.catchUp(history.progress);
    this.#draw();
  }

  /** @param {AgentEvent} event */
  #hear(event) {
    if (event.stream === "lifecycle" && event.data.phase === "start") {
      this.#turn(event.runId, event.data.message);
      this.#draw();
    }
    if (this.#turns.get(event.runId)?.hear(event) === false) this.#sync();
  }

  /** @param {ChatEvent} event */
  #hearEnd(event) {
    if (event.state === "delta") return;
    const passing = event.state === "final" && event.notice;
    const turn = passing ? this.#turn(event.runId, "") : this.#turns.get(event.runId);
    turn?.end(event);
    if (turn?.passing) this.#uncounted.delete(turn);
    this.#draw();
  }

  /**
   * The turn of a run, which starts with `text` if it is new.
   * @param {string} runId
   * @param {string} text
   */
  #turn(runId, text) {
    let turn = this.#turns.get(runId);
    if (!turn) {
      turn = new Turn(text);
      this.#turns.set(runId, turn);
      this.#uncounted.add(turn);
    }
    return turn;
  }

  #draw() {
    const turns = [...this.#turns.values()];
    arrange(
      this.#transcript.turns,
      turns.map((turn) => turn.element),
    );
    this.#changed({
      running: turns.some((turn) => turn.state !== "ended"),
      retriable: turns.length > 0 ? !turns[turns.length - 1].passing : this.#end > 0,
      empty: turns.length === 0 && this.#end === 0,
    });
  }
}
