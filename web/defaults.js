// The fields of the Agents screen. Each edits one config key, and says where its value comes from.

import { arrange, h } from "./dom.js";
import { capital, dotted, reason } from "./format.js";

/** @import { ChoiceInfo, DefaultInfo } from "./protocol.js" */

/**
 * @typedef {object} Kind
 * @property {string} title
 * @property {string} [unset] What holds if nothing sets the key.
 * @property {"choices" | "models" | "switch"} [menu] Without one, the value is typed.
 * @property {"decimal" | "numeric"} [inputMode]
 * @property {boolean} [multiline]
 * @property {(text: string) => unknown} [parse]
 * @property {(value: never) => string} [format]
 */

/** The value of the option that asks for a model that is not in the menu. */
const OTHER = " ";
const SWITCH = [
  { id: "true", label: "Yes" },
  { id: "false", label: "No" },
];
/** @type {Record<string, string>} */
const SOURCES = {
  stored: "Stored here",
  chat: "The chat’s default",
  agent: "The agent’s default",
  model: "The model’s default",
  global: "From agents.defaults",
  builtIn: "Built in",
};

/** @type {(title: string, unset?: string) => Kind} */
const choice = (title, unset) => ({ title, unset, menu: "choices" });

/** @type {(title: string, inputMode: Kind["inputMode"]) => Kind} */
const limit = (title, inputMode) => ({ title, inputMode, unset: "No limit" });

/** @param {string} text Such as `09:00-17:00 Europe/Lisbon`. */
function parseHours(text) {
  const [, start, end, timezone] = text.match(/^([\d:]+)\s*[-–]\s*([\d:]+)(?:\s+(\S+))?$/) ?? [];
  if (!start) throw new Error("write the hours as 09:00-17:00, or as 09:00-17:00 Europe/Lisbon");
  return { start, end, timezone };
}

/** @type {{title: string, about: string, kinds: Record<string, Kind>}[]} */
export const SECTIONS = [
  {
    title: "Defaults",
    about: "They hold in every chat that has not set its own value.",
    kinds: {
      model: { title: "Model", menu: "models", unset: "None" },
      thinkingDefault: choice("Thinking"),
      thinkingMax: choice("Cap for people who are not owners", "No cap"),
      withinDefault: choice("Time limit"),
      fastModeDefault: choice("Fast"),
      reasoningDefault: choice("Reasoning"),
      verboseDefault: choice("Verbose"),
      traceDefault: choice("Trace"),
      "model.fallbacks": {
        title: "Fallback models",
        unset: "None",
        parse: (text) => text.split(/[\s,]+/).filter(Boolean),
        format: (/** @type {string[]} */ names) => names.join(", "),
      },
    },
  },
  {
    title: "Budgets",
    about: "Days and months begin at 00:00 UTC. With no budget at all, strangers get a small one.",
    kinds: {
      "budget.dailyUsd.perSender": limit("Dollars a day, each person", "decimal"),
      "budget.monthlyUsd.perSender": limit("Dollars a month, each person", "decimal"),
      "budget.dailyTokens.perSender": limit("Tokens a day, each person", "numeric"),
      "budget.dailyUsd.total": limit("Dollars a day, everyone", "decimal"),
      "budget.monthlyUsd.total": limit("Dollars a month, everyone", "decimal"),
      "budget.dailyTokens.total": limit("Tokens a day, everyone", "numeric"),
    },
  },
  {
    title: "Heartbeat",
    about:
      "A check that the agent makes by itself. Alerts go to owner, last, web, none or a platform.",
    kinds: {
      "heartbeat.every": { title: "Interval (0m is off)" },
      "heartbeat.model": { title: "Heartbeat model", menu: "models", unset: "The agent’s" },
      "heartbeat.activeHours": {
        title: "Active hours (09:00-17:00)",
        unset: "All day",
        parse: parseHours,
        format: (/** @type {ReturnType<typeof parseHours>} */ { start, end, timezone = "" }) =>
          `${start}-${end} ${timezone}`.trim(),
      },
      "heartbeat.target": { title: "Alerts go to", unset: "owner" },
      "heartbeat.accountId": { title: "Bot on that platform", unset: "The first" },
      "heartbeat.to": { title: "Chat on that platform", unset: "The owner’s" },
      "heartbeat.pauseAfterIdle": { title: "Pause after a silence of", unset: "Never" },
      "heartbeat.includeReasoning": { title: "Send the reasoning", menu: "switch", unset: "No" },
      "heartbeat.isolatedSession": { title: "Start with no history", menu: "switch", unset: "Yes" },
      "heartbeat.prompt": { title: "Prompt", unset: "Follow the checklist", multiline: true },
    },
  },
];

/**
 * A choice is stored at once, and typed text when the field is left or Enter is pressed.
 * @param {string} key
 * @param {Kind} kind
 * @param {(value: unknown) => Promise<unknown>} store Null clears the stored value.
 */
export function defaultField(key, kind, store) {
  const { title, unset, menu, inputMode, multiline, parse = String, format = String } = kind;
  const control = menu
    ? h("select", { name: key, ariaLabel: title })
    : h(multiline ? "textarea" : "input", {
        name: key,
        ariaLabel: title,
        placeholder: unset ?? "",
        inputMode: inputMode ?? "text",
        autocapitalize: "off",
      });
  const source = h("small");
  const reset = h("button", { className: "ghost", ariaLabel: `Reset ${title}` }, "Reset");
  const problem = h("p", { className: "problem", role: "alert" });
  const element = h(
    "div",
    "field",
    h("label", {}, title, control),
    h("footer", {}, source, reset),
    problem,
  );
  /** Whether the control holds something that has not been stored. */
  let edited = false;
  let latestSave = 0;
  let draw = () => {};

  /** @param {string | null} text Null leaves the value as it is. */
  const save = async (text) => {
    const [thisSave, shown] = [++latestSave, control.value];
    problem.textContent = "";
    element.ariaBusy = "true";
    let refused = false;
    try {
      if (text !== null) await store(text.trim() ? parse(text.trim()) : null);
    } catch (error) {
      problem.textContent = `It was not changed. ${reason(error)}`;
      refused = true;
    }
    if (thisSave !== latestSave) return;
    element.ariaBusy = null;
    // Text stays if it was refused, so that it can be corrected, or if more was typed meanwhile.
    edited = !menu && (refused || control.value !== shown);
    draw();
  };
  control.oninput = () => (edited = true);
  control.onchange = () =>
    save(
      menu && control.value === OTHER
        ? prompt("The model, as provider/model") || null
        : control.value,
    );
  element.onkeydown = (event) => {
    if (event.key !== "Enter" || event.isComposing || !(event.target instanceof HTMLInputElement))
      return;
    event.preventDefault();
    if (edited) save(control.value);
  };
  reset.onclick = async () => {
    await save("");
    if (reset.hidden) control.focus({ preventScroll: true });
  };

  return {
    element,
    /** @type {(info: DefaultInfo, models: ChoiceInfo[]) => void} */
    show(info, models) {
      draw = () => {
        const text = info.value === null ? "" : format(/** @type {never} */ (info.value));
        source.textContent = dotted(SOURCES[info.source], info.runsAs && `runs as ${info.runsAs}`);
        reset.hidden = info.source !== "stored";
        element.classList.toggle("stored", !reset.hidden);
        if (edited) return;
        if (control instanceof HTMLSelectElement)
          setOptions(control, options(kind, text, info, models));
        control.value = text;
      };
      draw();
    },
  };
}

/**
 * What may be chosen, and the `current` value even if it is not among those.
 * @param {Kind} kind
 * @param {string} current
 * @param {DefaultInfo} info
 * @param {ChoiceInfo[]} models
 */
function options({ menu, unset = "" }, current, { choices = [] }, models) {
  const offered =
    menu === "models"
      ? [...models, { id: OTHER, label: "Another model…" }]
      : (menu === "switch" ? SWITCH : choices).map(({ id, label }) => ({
          id,
          label: capital(label),
        }));
  if (offered.some(({ id }) => id === current)) return offered;
  const label = menu === "models" ? current : capital(current);
  return [
    { id: current, label: label || (menu === "switch" ? `Default (${unset})` : unset) },
    ...offered,
  ];
}

/**
 * Options that stay are kept, so that an open list does not close.
 * @param {HTMLSelectElement} select
 * @param {ChoiceInfo[]} choices
 */
function setOptions(select, choices) {
  const kept = (/** @type {ChoiceInfo} */ { id, label }) =>
    [...select.options].find((option) => option.value === id && option.label === label) ??
    new Option(label, id);
  arrange(select, choices.map(kept));
}
