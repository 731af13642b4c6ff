// The socket to the gateway that served this page. It reconnects until the token is refused.

/** @import { Events, Frame, Hello, Methods, OperatorScope } from "./protocol.js" */

const PROTOCOL = 4;
/** @type {OperatorScope[]} Each includes the one before. */
export const SCOPES = ["operator.read", "operator.write", "operator.admin"];
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 5000;
const HANDSHAKE_MS = 10_000;

export const UNREACHABLE = "the daemon cannot be reached";

/** No response arrived, so the request may or may not have been carried out. */
export class ConnectionError extends Error {}

/** The gateway responded with an error. */
export class GatewayError extends Error {
  /** @param {{code: string, message: string}} error */
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

/** @typedef {Events & {up: undefined, down: undefined, refused: GatewayError}} GatewayEvents */

export class Gateway {
  /** @type {Hello | undefined} The latest handshake response. It is kept while reconnecting. */
  hello;
  up = false;
  #token;
  /** @type {WebSocket | undefined} */
  #socket;
  #events = new EventTarget();
  /** @type {Map<string, {resolve: (payload: never) => void, reject: (error: Error) => void}>} */
  #pending = new Map();
  #lastId = 0;
  #failures = 0;
  #timeoutId = 0;

  /** @param {string} token */
  constructor(token) {
    this.#token = token;
    this.#open();
  }

  /**
   * Listens for a protocol event or a change of connection state. Events are lost while the
   * connection is down.
   * @template {keyof GatewayEvents} Name
   * @param {Name} name
   * @param {(payload: GatewayEvents[Name]) => unknown} listener
   * @param {AbortSignal} [signal]
   */
  on(name, listener, signal) {
    const handle = (/** @type {Event} */ event) =>
      listener(/** @type {CustomEvent} */ (event).detail);
    this.#events.addEventListener(name, handle, { signal });
  }

  /**
   * @template {keyof Methods} Method
   * @param {Method} method
   * @param {Parameters<Methods[Method]>[0]} params
   * @returns {Promise<ReturnType<Methods[Method]>>}
   */
  async call(method, params) {
    if (!this.up) throw new ConnectionError(UNREACHABLE);
    return this.#request(method, params);
  }

  /** @param {OperatorScope} scope */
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

  /** A connection can die without closing, so reconnect if the ticks stop. */
  #expectFrame() {
    const timeout = this.up && this.hello ? 2.5 * this.hello.policy.tickIntervalMs : HANDSHAKE_MS;
    clearTimeout(this.#timeoutId);
    this.#timeoutId = setTimeout(() => this.#retry(), timeout);
  }

  /** @param {Frame} frame */
  #receive(frame) {
    this.#expectFrame();
    if (frame.type === "res") {
      const request = this.#pending.get(frame.id);
      this.#pending.delete(frame.id);
      if (frame.error) request?.reject(new GatewayError(frame.error));
      else request?.resolve(/** @type {never} */ (frame.payload));
    } else if (frame.type === "event") {
      if (frame.event === "connect.challenge") this.#connect();
      else this.#emit(frame.event, frame.payload);
    }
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
      if (error instanceof GatewayError && error.code !== "UNAVAILABLE") {
        this.#close();
        this.#emit("refused", error);
      }
      return;
    }
    this.up = true;
    this.#failures = 0;
    this.#expectFrame();
    this.#emit("up");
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
      throw new GatewayError({
        code: "INVALID_REQUEST",
        message: `it is longer than ${limit} bytes`,
      });
    }
    this.#socket?.send(frame);
    return new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject }));
  }

  #close() {
    clearTimeout(this.#timeoutId);
    if (this.#socket) this.#socket.onmessage = this.#socket.onclose = null;
    this.#socket?.close();
    this.up = false;
    for (const { reject } of this.#pending.values())
      reject(new ConnectionError("the connection was lost"));
    this.#pending.clear();
  }

  #retry() {
    this.#close();
    this.#emit("down");
    const pause = Math.min(FIRST_RETRY_MS * 2 ** this.#failures++, LAST_RETRY_MS);
    setTimeout(() => this.#open(), pause);
  }

  /**
   * @param {string} name
   * @param {unknown} [detail]
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
