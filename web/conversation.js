// Keeps a transcript in sync with its session.
//
// Each turn is drawn from its events. After every change, the end of the history is compared with
// the turns that were drawn. If they differ, as after `/new` or a heartbeat, the page reloads the
// history.

import { bubbles } from "./bubbles.js";
import { arrange } from "./dom.js";
import { keepFresh } from "./refresh.js";
import { Turn } from "./turn.js";

/** @import { Context } from "./refresh.js" */
/** @import { ChatStateEvent, HistoryPage, RunUpdateEvent } from "./protocol.js" */
/** @import { Transcript } from "./transcript.js" */

const PAGE = 60;
/** How long to wait for a run's final event after the history shows that the run has ended. */
const GRACE_MS = 1000;

/** @param {HistoryPage} history */
const endOf = ({ messages, first }) => (messages.at(-1)?.index ?? first - 1) + 1;

/**
 * @typedef {object} ConversationState
 * @property {boolean} running
 * @property {Turn} [thinking] The running turn, as long as its answer has not begun.
 * @property {boolean} empty
 * @property {boolean} retriable
 */

/** @param {{text: string}} turn */
const isRetry = ({ text }) => text === "/retry" || text === "/harder";

export class Conversation {
  /** @type {Map<string, Turn>} Keyed by run id, in order. */
  #turns = new Map();
  /** @type {Set<Turn>} The turns whose messages `#end` does not count yet. */
  #uncounted = new Set();
  /** @type {Set<string>} The runs whose events alone do not give a true transcript. */
  #reloadAfter = new Set();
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
   * @param {(state: ConversationState) => void} changed
   */
  constructor(context, key, transcript, changed) {
    const { gateway, signal } = context;
    this.#context = context;
    this.#key = key;
    this.#transcript = transcript;
    this.#changed = changed;
    gateway.on("down", () => (this.#stale = true), signal);
    gateway.on("agent", (event) => event.sessionKey === key && this.#onAgentEvent(event), signal);
    gateway.on("chat", (event) => event.sessionKey === key && this.#onChatEvent(event), signal);
    gateway.on("sessions.changed", (event) => event.sessionKey === key && this.#sync(), signal);
    this.#sync = keepFresh(context, [], () => (this.#stale ? this.#load() : this.#compare()));
    transcript.earlier.onclick = () => this.#loadEarlier().catch(context.showError);
  }

  /**
   * @param {string} message
   * @param {string} idempotencyKey
   */
  async send(message, idempotencyKey) {
    const params = { sessionKey: this.#key, message, idempotencyKey, steer: true };
    const { runId, status } = await this.#context.gateway.call("chat.send", params);
    if (status === "repeat") return;
    const turn = this.#turn(runId, message);
    if (status === "ok") this.#uncounted.delete(turn);
    this.#draw();
    this.#transcript.follow();
  }

  /** Stops the reply that the page shows as running, and never the one after it. */
  async stop() {
    const [runId] = [...this.#turns].find(([, turn]) => turn.state !== "ended") ?? [];
    if (runId) await this.#context.gateway.call("chat.abort", { sessionKey: this.#key, runId });
  }

  /** @param {{limit: number, before?: number}} range */
  #history(range) {
    return this.#context.gateway.call("chat.history", { sessionKey: this.#key, ...range });
  }

  async #load() {
    const [, history] = await Promise.all([
      this.#context.gateway.call("chat.subscribe", { sessionKeys: [this.#key] }),
      this.#history({ limit: PAGE }),
    ]);
    // The history now holds the finished turns. Keep only the latest replies to directives.
    const queued = new Set(history.queue.map(({ runId }) => runId));
    const turns = [...this.#turns];
    const last = turns.findLastIndex(([id, turn]) => !turn.ephemeral && !queued.has(id));
    this.#turns = new Map(turns.filter(([id], index) => index > last || queued.has(id)));
    this.#uncounted = new Set();
    for (const turn of this.#turns.values()) turn.rewind();

    this.#transcript.past.replaceChildren(...history.messages.flatMap(bubbles));
    this.#transcript.earlier.hidden = !history.hasMore;
    this.#first = history.first;
    this.#stale = false;
    this.#reloadAfter = new Set(history.queue.filter(isRetry).map(({ runId }) => runId));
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
    const explained = end > this.#end && finished.length > 0;
    if (end !== this.#end && !explained) return this.#load();
    for (const turn of finished) this.#uncounted.delete(turn);
    this.#adopt(history);
    const missingFinalEvent = () => finished.some((turn) => turn.state !== "ended");
    if (missingFinalEvent()) setTimeout(() => missingFinalEvent() && this.#reload(), GRACE_MS);
  }

  #reload() {
    this.#stale = true;
    this.#sync();
  }

  /** @param {HistoryPage} history */
  #adopt(history) {
    this.#end = endOf(history);
    for (const { runId, text } of history.queue) this.#uncounted.add(this.#turn(runId, text));
    if (history.progress) this.#turns.get(history.progress.runId)?.catchUp(history.progress);
    this.#draw();
  }

  /** @param {RunUpdateEvent} event */
  #onAgentEvent(event) {
    if (event.stream === "lifecycle" && event.data.phase === "start") {
      this.#turn(event.runId, event.data.message);
      this.#draw();
    }
    const turn = this.#turns.get(event.runId);
    const wasThinking = turn?.thinking;
    if (turn?.update(event) === false) this.#sync();
    if (turn?.thinking !== wasThinking) this.#draw();
  }

  /** @param {ChatStateEvent} event */
  #onChatEvent(event) {
    if (event.state === "delta") return;
    if (event.state === "joined") return this.#join(event.runId, event.intoRunId);
    const ephemeral = event.state === "final" && event.notice;
    const turn = ephemeral ? this.#turn(event.runId, "") : this.#turns.get(event.runId);
    turn?.end(event);
    if (turn?.ephemeral) this.#uncounted.delete(turn);
    this.#draw();
    if (this.#reloadAfter.delete(event.runId)) this.#reload();
  }

  /**
   * Moves a message to the turn whose answer covers it.
   * @param {string} runId
   * @param {string} intoRunId
   */
  #join(runId, intoRunId) {
    const turn = this.#turns.get(runId);
    if (!turn) return void this.#reloadAfter.add(intoRunId);
    this.#turns.get(intoRunId)?.addQuestion(turn.text);
    this.#turns.delete(runId);
    this.#uncounted.delete(turn);
    this.#draw();
  }

  /**
   * Returns a run's turn, and creates it with the question `text` if it is new.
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
      thinking: turns.find((turn) => turn.thinking),
      retriable: this.#end > 0 || turns.some((turn) => !turn.ephemeral),
      empty: turns.length === 0 && this.#end === 0,
    });
  }
}
