// A session's settings as pickers. A choice is written at once.

import { arrange, h } from "./dom.js";
import { capital, reason } from "./format.js";
import { SETTINGS } from "./settings.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { ChoiceInfo, SessionDetails, SessionInfo } from "./protocol.js" */
/** @typedef {keyof typeof SETTINGS} Setting */

/** The value of the option that clears an override. */
const INHERIT = "";

export class Overrides {
  /** @type {Map<Setting, HTMLSelectElement>} */
  #selects = new Map();
  /** @type {Map<Promise<boolean>, Setting>} Each patch under way says whether it was stored. */
  #pending = new Map();
  /** @type {{row: SessionInfo, choices: SessionDetails["choices"]} | undefined} */
  #known;
  #gateway;
  #problem;
  #wordInherit;

  /**
   * @param {Gateway} gateway
   * @param {HTMLElement} problem Where a failed patch is told.
   * @param {(inherited: string) => string} wordInherit Words the first option.
   */
  constructor(gateway, problem, wordInherit) {
    this.#gateway = gateway;
    this.#problem = problem;
    this.#wordInherit = wordInherit;
  }

  /**
   * The picker of one setting. It is empty until `show`.
   * @param {Setting} setting
   * @param {string} name Its accessible name.
   * @param {Node[]} caption
   */
  picker(setting, name, ...caption) {
    const select = h("select", { name: setting, ariaLabel: name, disabled: true });
    select.onchange = () => this.#choose(setting, select.value);
    this.#selects.set(setting, select);
    return h("label", "picker", ...caption, select);
  }

  /**
   * @param {SessionInfo} row
   * @param {SessionDetails["choices"]} choices
   */
  show(row, choices) {
    this.#known = { row, choices };
    for (const [setting, select] of this.#selects) {
      const busy = [...this.#pending.values()].includes(setting);
      const picker = /** @type {HTMLElement} */ (select.parentElement);
      picker.ariaBusy = String(busy);
      if (busy) continue;
      const { stored, inherited } = row.settings[setting];
      const { scope } = SETTINGS[setting];
      const offered = options(setting, row, choices);
      const inheritedLabel = label(setting, choicesOf(setting, row, choices), inherited);
      const all = [{ id: INHERIT, label: this.#wordInherit(inheritedLabel) }, ...offered];
      // Options that stay are kept, so that an open list does not close.
      const kept = (/** @type {ChoiceInfo} */ { id, label }) =>
        [...select.options].find((option) => option.value === id && option.label === label) ??
        new Option(label, id);
      arrange(select, all.map(kept));
      select.value = stored ?? INHERIT;
      select.disabled = !this.#gateway.may(scope);
      picker.title = select.disabled
        ? `Changing this takes the scope ${scope}`
        : `Inherited: ${inheritedLabel}`;
      picker.classList.toggle("set", stored !== undefined);
    }
  }

  /** Waits until no patch is under way, and says whether all that it waited for were stored. */
  async settled() {
    while (this.#pending.size > 0) {
      if ((await Promise.all(this.#pending.keys())).includes(false)) return false;
    }
    return true;
  }

  /**
   * @param {Setting} setting
   * @param {string} value
   */
  #choose(setting, value) {
    const known = this.#known;
    if (!known) return;
    const { field, title } = SETTINGS[setting];
    const redraw = (/** @type {SessionInfo} */ row) =>
      this.show(row, (this.#known ?? known).choices);
    const patch = this.#gateway
      .call("sessions.patch", { key: known.row.key, [field]: value === INHERIT ? null : value })
      .then(
        ({ entry }) => {
          this.#pending.delete(patch);
          redraw(entry);
          return true;
        },
        (error) => {
          this.#pending.delete(patch);
          this.#problem.textContent = `${title} was not changed. ${reason(error)}`;
          redraw((this.#known ?? known).row);
          return false;
        },
      );
    this.#pending.set(patch, setting);
    this.#problem.textContent = "";
    redraw(known.row);
  }
}

/**
 * What may be chosen, and the stored value even if it is no longer among those. If another value
 * runs in place of the stored one, its label says so.
 * @param {Setting} setting
 * @param {SessionInfo} row
 * @param {SessionDetails["choices"]} choices
 */
function options(setting, row, choices) {
  const raw = choicesOf(setting, row, choices);
  const { stored, value } = row.settings[setting];
  const ids = new Set(raw.map(({ id }) => id));
  if (stored !== undefined) ids.add(stored);
  return [...ids].map((id) => {
    const remap = id === stored && id !== value ? ` (runs as ${label(setting, raw, value)})` : "";
    return { id, label: label(setting, raw, id) + remap };
  });
}

/**
 * The label of the value that will run.
 * @param {Setting} setting
 * @param {SessionInfo} row
 * @param {SessionDetails["choices"]} choices
 */
export const valueLabel = (setting, row, choices) =>
  label(setting, choicesOf(setting, row, choices), row.settings[setting].value);

/**
 * @param {Setting} setting
 * @param {SessionInfo} row
 * @param {SessionDetails["choices"]} choices
 */
function choicesOf(setting, row, choices) {
  if (setting !== "think") return choices[setting];
  return [...row.thinkingLevels, ...(row.thinkingAuto ? [{ id: "auto", label: "auto" }] : [])];
}

/**
 * @param {Setting} setting
 * @param {ChoiceInfo[]} choices
 * @param {string} id
 */
function label(setting, choices, id) {
  const text = choices.find((choice) => choice.id === id)?.label ?? id;
  return setting === "model" ? text || "None" : capital(text);
}
