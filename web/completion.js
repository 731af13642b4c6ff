// Autocompletes directives, commands and their values after a slash.

import { fill, h } from "./dom.js";

/** @import { SessionDetails, SlashCommand } from "./protocol.js" */
/** @typedef {{word: string, hint: string, rest: string}} Suggestion `rest` follows the word. */

export class Completion {
  element = h("ul", {
    id: "completion",
    className: "completion card",
    role: "listbox",
    ariaLabel: "Directives and commands",
    hidden: true,
    tabIndex: -1,
    // The box keeps the focus.
    onmousedown: (event) => event.preventDefault(),
  });
  /** @type {SlashCommand[]} */
  commands = [];
  /** @type {Partial<SessionDetails["choices"]>} */
  choices = {};
  /** @type {Suggestion[]} */
  #suggestions = [];
  /** How many characters before the caret a suggestion replaces. */
  #typed = 0;
  /** The suggestion that Enter accepts, or -1 if Enter sends. */
  #active = -1;
  #box;

  /** @param {HTMLTextAreaElement} box */
  constructor(box) {
    this.#box = box;
    box.ariaAutoComplete = "list";
    box.setAttribute("aria-controls", this.element.id);
    box.addEventListener("input", () => this.#suggest());
    box.addEventListener("blur", () => this.close());
    box.addEventListener("click", () => this.close());
  }

  close() {
    this.#suggestions = [];
    this.#show(-1);
  }

  /**
   * @param {KeyboardEvent} event
   * @returns {boolean} Whether the key was used.
   */
  press({ key, shiftKey }) {
    const count = this.#suggestions.length;
    if (count === 0 || shiftKey) return false;
    if (key === "ArrowDown") this.#show((this.#active + 1) % count);
    else if (key === "ArrowUp") this.#show((this.#active > 0 ? this.#active : count) - 1);
    else if (key === "Escape") this.close();
    else if (key === "Tab") this.#accept(Math.max(this.#active, 0));
    else if (key === "Enter" && this.#active >= 0) this.#accept(this.#active);
    else {
      if (/^(Arrow|Home|End)/.test(key)) this.close();
      return false;
    }
    return true;
  }

  #suggest() {
    const before = this.#box.value.slice(0, this.#box.selectionStart).slice(-200).toLowerCase();
    const [, name, value] = before.match(/(?:^|\s)\/(\w*)(?:(?:: ?| )(\S*))?$/) ?? [];
    const typed = value ?? `/${name}`;
    const all = name === undefined ? [] : value === undefined ? this.#names() : this.#values(name);
    this.#suggestions = all.filter(({ word }) => word.toLowerCase().startsWith(typed));
    this.#typed = typed.length;
    this.#show(-1);
  }

  #names() {
    return this.commands.map(({ name, description, value }) => ({
      word: `/${name}`,
      hint: description,
      rest: value ? " " : "",
    }));
  }

  /** @param {string} name */
  #values(name) {
    const setting = this.commands.find((command) => command.name === name)?.setting;
    const choices = (setting && this.choices[setting]) || [];
    return choices.map(({ id, label }) => ({
      word: id,
      hint: label === id ? "" : label,
      rest: " ",
    }));
  }

  /** @param {number} index */
  #accept(index) {
    const { word, rest } = this.#suggestions[index];
    const caret = this.#box.selectionStart;
    this.#box.setRangeText(word + rest, caret - this.#typed, caret, "end");
    this.#box.dispatchEvent(new Event("input"));
    if (!rest) this.close();
  }

  /** @param {number} active */
  #show(active) {
    this.#active = active;
    const items = this.#suggestions.map(({ word, hint }, index) =>
      h(
        "li",
        {
          id: `suggestion-${index}`,
          role: "option",
          ariaSelected: String(index === active),
          onclick: () => this.#accept(index),
        },
        h("code", {}, word),
        h("small", "clip", hint),
      ),
    );
    fill(this.element, ...items).hidden = items.length === 0;
    this.#box.setAttribute("aria-activedescendant", items[active]?.id ?? "");
    items[active]?.scrollIntoView({ block: "nearest" });
  }
}
