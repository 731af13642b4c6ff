// The message box. It is cleared only after the gateway has accepted the message.

import { Attachments, upload } from "./attachments.js";
import { Completion } from "./completion.js";
import { singlePress } from "./decision.js";
import { isTouchScreen, h, icon } from "./dom.js";
import { Draft, randomId } from "./draft.js";
import { reason } from "./format.js";
import { ConnectionError, GatewayError } from "./gateway.js";

/** @import { SendChat } from "./protocol.js" */

/**
 * @typedef {object} Actions
 * @property {() => Promise<boolean>} ready Waits for the pickers; false if one of them failed.
 * @property {(message: SendChat, typed: boolean) => Promise<void>} send
 * @property {() => Promise<unknown>} stop
 */

const NOT_SENT = "Your message was not sent.";

export class Composer {
  box = h("textarea", { name: "message", rows: 1, dir: "auto", ariaLabel: "Message" });
  completion = new Completion(this.box);
  #send = h("button", { className: "primary", title: "Send" }, icon("up"));
  #stop = h("button", { type: "button", title: "Stop", hidden: true }, icon("stop"));
  /** @type {Draft | undefined} Set once the session's full key is known. */
  #draft;
  #problem;
  #actions;

  /**
   * @param {Actions} actions
   * @param {HTMLElement} problem
   * @param {Node[]} below
   */
  constructor(actions, problem, ...below) {
    this.#actions = actions;
    this.#problem = problem;
    this.attachments = new Attachments(problem, () => {
      this.#draft?.confirm();
      if (!isTouchScreen()) this.box.focus();
    });
    this.box.oninput = () => this.#draft && (this.#draft.text = this.box.value);
    this.box.onkeydown = (event) => this.#press(event);
    this.#stop.onclick = singlePress(() => {
      this.box.focus();
      return actions.stop().catch((error) => (problem.textContent = reason(error)));
    });
    this.element = h(
      "form",
      "composer card",
      this.completion.element,
      problem,
      this.attachments.element,
      h("div", "entry", this.attachments.button, this.box, this.#stop, this.#send),
      ...below,
    );
    this.element.onsubmit = (event) => {
      event.preventDefault();
      const [text, files] = [this.box.value, this.attachments.files];
      if (text.trim() || files.length > 0) this.#submit(() => this.#sendDraft(text, files));
    };
  }

  /** @param {string} key The session's full key. Its draft goes before anything typed so far. */
  open(key) {
    this.#draft = new Draft(key);
    this.box.value = this.#draft.text += this.box.value;
    this.attachments.open(key);
  }

  /** Discards the draft and its files. */
  clear() {
    this.box.value = "";
    this.box.dispatchEvent(new Event("input"));
    this.attachments.remove(this.attachments.files);
  }

  /** @param {boolean} writable */
  set writable(writable) {
    this.box.readOnly = !writable;
    for (const button of [this.#send, this.#stop, this.attachments.button])
      button.disabled = !writable;
    const hint = isTouchScreen() ? "Message" : "Message, or / for directives";
    this.box.placeholder = writable ? hint : "This token may only read";
  }

  /** @param {boolean} running */
  set running(running) {
    this.#stop.hidden = !running;
  }

  /** @param {string} text Inserted before the draft. */
  begin(text) {
    this.box.focus();
    this.box.setRangeText(text, 0, 0, "end");
    this.box.dispatchEvent(new Event("input"));
  }

  /** @param {string} message Sent instead of the draft, which is kept. */
  command(message) {
    return this.#submit(() => this.#actions.send({ message, idempotencyKey: randomId() }, false));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    // Safari ends a composition before the Enter that confirms it, and marks that with 229.
    if (event.isComposing || event.keyCode === 229) return;
    if (this.completion.press(event)) event.preventDefault();
    else if (event.key === "Escape" && !event.repeat && !this.#stop.hidden) this.#stop.click();
    else if (event.key === "Enter" && !event.shiftKey && !isTouchScreen()) {
      event.preventDefault();
      this.#send.click();
    }
  }

  /** @param {() => Promise<void>} send */
  async #submit(send) {
    if (this.#send.ariaBusy) return;
    this.completion.close();
    this.#problem.textContent = "";
    this.#send.ariaBusy = "true";
    try {
      if (await this.#actions.ready()) await send();
      else this.#problem.append(h("b", {}, NOT_SENT));
    } catch (error) {
      const lost = error instanceof ConnectionError;
      const advice = lost ? "Send it again; it will not be answered twice." : NOT_SENT;
      this.#problem.append(reason(error), h("b", {}, advice));
    } finally {
      this.#send.ariaBusy = null;
    }
  }

  /**
   * @param {string} message
   * @param {File[]} files
   */
  async #sendDraft(message, files) {
    const draft = this.#draft;
    if (!draft) throw new ConnectionError("the session has not been opened yet");
    const attachments = files.length > 0 ? await Promise.all(files.map(upload)) : undefined;
    try {
      await this.#actions.send(
        { message, attachments, idempotencyKey: draft.idFor(message) },
        true,
      );
    } catch (error) {
      if (error instanceof GatewayError) draft.confirm();
      throw error;
    }
    draft.confirm();
    this.attachments.remove(files);
    // Keep anything that was typed while the message was being sent.
    if (this.box.value.startsWith(message)) this.box.value = this.box.value.slice(message.length);
    this.box.dispatchEvent(new Event("input"));
  }
}
