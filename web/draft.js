// What a person has typed in one chat. It lasts until the tab is closed or they sign out.

/** Unlike `crypto.randomUUID`, this also works over plain HTTP on a network. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export class Draft {
  #name;
  /** @type {{text: string, unconfirmed?: {text: string, id: string}}} */
  #state;

  /** @param {string} key A session's full key. */
  constructor(key) {
    this.#name = `thinkd.drafts.${key}`;
    this.#state = JSON.parse(sessionStorage.getItem(this.#name) ?? '{"text":""}');
  }

  get text() {
    return this.#state.text;
  }

  set text(text) {
    // Once the box has been emptied, the same words are a new message.
    this.#state = text ? { ...this.#state, text } : { text };
    this.#save();
  }

  /**
   * The idempotency key to send `text` with. It stays the same until `confirm`, even across a
   * reload, because the message may have arrived although no response did.
   * @param {string} text
   */
  idFor(text) {
    if (this.#state.unconfirmed?.text !== text) this.#state.unconfirmed = { text, id: randomId() };
    this.#save();
    return this.#state.unconfirmed.id;
  }

  /** The next message is a new one, whatever its text. */
  confirm() {
    this.#state.unconfirmed = undefined;
    this.#save();
  }

  #save() {
    const { text, unconfirmed } = this.#state;
    if (text || unconfirmed) sessionStorage.setItem(this.#name, JSON.stringify(this.#state));
    else sessionStorage.removeItem(this.#name);
  }
}
