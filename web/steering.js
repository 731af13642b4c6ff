// The buttons below the latest turn. Each one sends the command that a person could type.

import { singlePress } from "./decision.js";
import { h, icon } from "./dom.js";

/** @import { ConversationState } from "./conversation.js" */

export class SteeringButtons {
  /** @type {ConversationState} */
  #state = { running: false, empty: true, retriable: false };
  #level = "";
  /** Whether the level has changed since the running turn began or was last given one. */
  #levelIsNew = false;
  #buttons;

  /** @param {(command: string) => unknown} send */
  constructor(send) {
    /** @type {(command: string, symbol: string, label: string) => HTMLElement} */
    const button = (command, symbol, label) => {
      const onclick = singlePress(() => {
        this.#levelIsNew &&= command !== "/apply";
        this.#draw();
        return send(command);
      });
      return h("button", { className: "ghost steer", hidden: true, onclick }, icon(symbol), label);
    };
    this.#buttons = {
      now: button("/now", "fast", "Answer now"),
      apply: button("/apply", "think", "Apply to this reply"),
      again: button("/retry", "again", "Answer again"),
      harder: button("/harder", "think", "Think harder"),
    };
    this.element = h("div", {}, ...Object.values(this.#buttons));
  }

  /** @param {ConversationState} state */
  set state(state) {
    this.#levelIsNew &&= state.thinking === this.#state.thinking;
    this.#state = state;
    this.#draw();
  }

  /** @param {string} level The level that the next message would get. */
  set level(level) {
    this.#levelIsNew ||= this.#level !== "" && this.#level !== level;
    this.#level = level;
    this.#draw();
  }

  #draw() {
    const { running, thinking, retriable } = this.#state;
    const { now, apply, again, harder } = this.#buttons;
    now.hidden = !thinking;
    apply.hidden = !thinking || !this.#levelIsNew;
    again.hidden = harder.hidden = running || !retriable;
  }
}
