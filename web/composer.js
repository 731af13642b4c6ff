// The message box. It is cleared only after the gateway has accepted the message.

import { Completion } from "./completion.js";
import { singlePress } from "./decision.js";
import { isTouchScreen, h, icon } from "./dom.js";
import { reason } from "./format.js";
import { ConnectionError } from "./gateway.js";

/**
 * @typedef {object} Actions
 * @property {() => Promise<boolean>} ready Waits for the pickers; false if one of them failed.
 * @property {(message: string, idempotencyKey: string) => Promise<void>} send
 * @property {() => Promise<unknown>} stop
 */

/** Unlike `crypto.randomUUID`, this also works over plain HTTP on a network. */
export const randomId = () => crypto.getRandomValues(new BigUint64Array(1))[0].toString(36);

export class Composer {
  box = h("textarea", { name: "message", rows: 1, dir: "auto", ariaLabel: "Message" });
  completion = new Completion(this.box);
  #send = h("button", { className: "primary", title: "Send" }, icon("up"));
  #stop = h("button", { type: "button", title: "Stop", hidden: true }, icon("stop"));
  /** @type {{text: string, id: string} | undefined} A message that may or may not have arrived. */
  #unconfirmed;
  #problem;
  #draft;
  #actions;

  /**
   * @param {string} key The session, under which the draft is kept.
   * @param {Actions} actions
   * @param {HTMLElement} problem
   * @param {Node[]} below
   */
  constructor(key, actions, problem, ...below) {
    this.#actions = actions;
    this.#problem = problem;
    this.#draft = `thinkd.draft.${key}`;
    this.box.value = sessionStorage.getItem(this.#draft) ?? "";
    this.box.oninput = () => sessionStorage.setItem(this.#draft, this.box.value);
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
      h("div", "entry", this.box, this.#stop, this.#send),
      ...below,
    );
    this.element.onsubmit = (event) => {
      event.preventDefault();
      this.#submit();
    };
  }

  /** @param {boolean} writable */
  set writable(writable) {
    this.box.readOnly = this.#send.disabled = this.#stop.disabled = !writable;
    this.box.placeholder = writable ? "Message, or / for directives" : "This token may only read";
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

  /** @param {string} text Sent instead of the draft, which is kept. */
  command(text) {
    this.#submit(text, false);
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

  async #submit(text = this.box.value, typed = true) {
    if (!text.trim() || this.#send.ariaBusy) return;
    const id = this.#unconfirmed?.text === text ? this.#unconfirmed.id : randomId();
    this.completion.close();
    this.#problem.textContent = "";
    this.#send.ariaBusy = "true";
    try {
      if (!(await this.#actions.ready())) {
        return this.#problem.append(h("b", {}, "Your message was not sent."));
      }
      await this.#actions.send(text, id);
      this.#unconfirmed = undefined;
      // Keep anything that was typed while the message was being sent.
      if (typed && this.box.value.startsWith(text))
        this.box.value = this.box.value.slice(text.length);
      this.box.dispatchEvent(new Event("input"));
    } catch (error) {
      const lost = error instanceof ConnectionError;
      if (lost) this.#unconfirmed = { text, id };
      const advice = lost
        ? "Send it again; it will not be answered twice."
        : "Your message was not sent.";
      this.#problem.append(reason(error), h("b", {}, advice));
    } finally {
      this.#send.ariaBusy = null;
    }
  }
}
