// The part of a session's history that the page has loaded.

/** @import { Gateway } from "./gateway.js" */
/** @import { HistoryMessage, HistoryPage } from "./protocol.js" */

const PAGE = 60;
/** Most changes only add a turn, so this many messages usually reach one that is already loaded. */
const TAIL = 4;

/** @param {HistoryPage} page */
const messagesOf = ({ unanswered, messages }) =>
  [...unanswered, ...messages].sort((a, b) => a.index - b.index);

/** @param {HistoryMessage} message */
const placeOf = ({ index, runId }) => runId && `${index} ${runId}`;

export class History {
  /** @type {HistoryMessage[]} */
  #messages = [];
  #first = Infinity;
  #gateway;
  #sessionKey;

  /**
   * @param {Gateway} gateway
   * @param {string} sessionKey
   */
  constructor(gateway, sessionKey) {
    this.#gateway = gateway;
    this.#sessionKey = sessionKey;
  }

  get hasMore() {
    return this.#first > 0 && this.#first < Infinity;
  }

  /** The messages of each turn, under a key that is its run's id where that is unique. */
  turns() {
    /** @type {HistoryMessage[][]} */
    const turns = [];
    for (const message of this.#messages) {
      const last = turns.at(-1);
      if (last && !last.at(-1)?.outcome && message.role !== "user") last.push(message);
      else turns.push([message]);
    }
    return turns.map((messages) => {
      const { runId, outcome, index } = messages[messages.length - 1];
      return { key: runId && outcome !== "joined" ? runId : `#${index}`, messages };
    });
  }

  /**
   * Reads backwards from the end, until it reaches a turn that has not moved or has read as far
   * back as before.
   * @param {boolean} everything Whether turns that have not moved may have changed too.
   * @returns {Promise<HistoryPage>} The latest page, which has the queue.
   */
  async refresh(everything) {
    const known = new Set(everything ? [] : this.#messages.flatMap((one) => placeOf(one) ?? []));
    const latest = await this.#page(everything ? PAGE : TAIL);
    let [first, messages] = [latest.first, messagesOf(latest)];
    const isKnown = (/** @type {HistoryMessage} */ one) => known.has(placeOf(one) ?? "");
    while (first > this.#first && !messages.some(isKnown)) {
      const page = await this.#page(Math.min(PAGE, first - this.#first), first);
      [first, messages] = [page.first, [...messagesOf(page), ...messages]];
    }
    this.#messages = [...this.#messages.filter(({ index }) => index < first), ...messages];
    this.#first = Math.min(this.#first, first);
    return latest;
  }

  async loadEarlier() {
    const before = this.#first;
    const page = await this.#page(PAGE, before);
    if (before !== this.#first) return;
    this.#messages.unshift(...messagesOf(page));
    this.#first = page.first;
  }

  /** @type {(limit: number, before?: number) => Promise<HistoryPage>} */
  #page(limit, before) {
    return this.#gateway.call("chat.history", { sessionKey: this.#sessionKey, limit, before });
  }
}
