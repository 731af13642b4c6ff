// The socket to the gateway that served this page. It reconnects until the token is refused.

/** @import { Events, Frame, Hello, Methods, Scope } from "./protocol.js" */

const PROTOCOL = 4;
/** @type {Scope[]} Each includes the one before. */
const SCOPES = ["operator.read", "operator.write", "operator.admin"];
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const HANDSHAKE_MS = 10_000;

/** No answer came, so the request may or may not have been carried out. */
export class Lost extends Error {}

/** The answer was no. */
export class Refusal extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** @typedef {Events & {up: undefined, down: undefined, refused: Refusal}} Notices */

export class Gateway {
  /** @type {Hello | undefined} The latest greeting, which outlasts its socket. */
  hello;
  up = false;
  #token;
  /** @type {WebSocket | undefined} */
  #socket;
  #notices = new EventTarget();
  /** @type {Map<string, {resolve: (payload: never) => void, reject: (error: Error) => void}>} */
  #waiting = new Map();
  #lastId = 0;
  #failures = 0;
  #silence = 0;

  /** @param {string} token */
  constructor(token) {
    this.#token = token;
    this.#open();
  }

  /**
   * Follows an event of the protocol, or the state of the link. Events are lost while it is down.
   * @template {keyof Notices} Name
   * @param {Name} name
   * @param {(payload: Notices[Name]) => unknown} listener
   * @param {AbortSignal} [signal]
   */
  on(name, listener, signal) {
    const hear = (/** @type {Event} */ event) =>
      listener(/** @type {CustomEvent} */ (event).detail);
    this.#notices.addEventListener(name, hear, { signal });
  }

  /**
   * @template {keyof Methods} Method
   * @param {Method} method
   * @param {Parameters<Methods[Method]>[0]} params
   * @returns {Promise<ReturnType<Methods[Method]>>}
   */
  async call(method, params) {
    if (!this.up) throw new Lost("the daemon cannot be reached");
    return this.#request(method, params);
  }

  /** @param {Scope} scope */
  may(scope) {
    const enough = SCOPES.slice(SCOPES.indexOf(scope));
    return enough.some((one) => this.hello?.auth.scopes.includes(one));
  }

  #open() {
    const address = new URL(".", location.href);
    address.protocol = address.protocol.replace("http", "ws");
    this.#socket = new WebSocket(address);
    this.#socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    this.#socket.onclose = () => this.#retry();
    this.#expectFrame();
  }

  /** A link that has died without a word shows only by its missing ticks. */
  #expectFrame() {
    const patience = this.up && this.hello ? 2.5 * this.hello.policy.tickIntervalMs : HANDSHAKE_MS;
    clearTimeout(this.#silence);
    this.#silence = setTimeout(() => this.#retry(), patience);
  }

  /** @param {Frame} frame */
  #receive(frame) {
    this.#expectFrame();
    if (frame.type === "res") {
      const request = this.#waiting.get(frame.id);
      this.#waiting.delete(frame.id);
      if (frame.ok) request?.resolve(frame.payload);
      else request?.reject(new Refusal(frame.error));
    } else if (frame.event === "connect.challenge") this.#connect();
    else this.#tell(frame.event, frame.payload);
  }

  async #connect() {
    try {
      this.hello = await this.#request("connect", {
        minProtocol: PROTOCOL,
        maxProtocol: PROTOCOL,
        client: { id: "thinkd-web", mode: "webchat" },
        role: "operator",
        scopes: SCOPES,
        auth: { token: this.#token },
      });
    } catch (error) {
      if (error instanceof Refusal && error.code !== "UNAVAILABLE") {
        this.#close();
        this.#tell("refused", error);
      }
      return;
    }
    this.up = true;
    this.#failures = 0;
    this.#expectFrame();
    this.#tell("up");
  }

  /**
   * @param {string} method
   * @param {unknown} params
   * @returns {Promise<never>} The payload, whose type the caller knows.
   */
  #request(method, params) {
    const id = String(++this.#lastId);
    const frame = JSON.stringify({ type: "req", id, method, params });
    const limit = this.hello?.policy.maxPayload ?? Infinity;
    if (new Blob([frame]).size > limit) {
      throw new Refusal({ code: "INVALID_REQUEST", message: `it is longer than ${limit} bytes` });
    }
    this.#socket?.send(frame);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #close() {
    clearTimeout(this.#silence);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.up = false;
    for (const { reject } of this.#waiting.values()) reject(new Lost("the connection was lost"));
    this.#waiting.clear();
  }

  #retry() {
    this.#close();
    this.#tell("down");
    const pause = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS);
    setTimeout(() => this.#open(), pause);
  }

  /**
   * @param {string} name
   * @param {unknown} [detail]
   */
  #tell(name, detail) {
    this.#notices.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
