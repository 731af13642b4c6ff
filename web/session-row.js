// One row of the Sessions screen. Each cell shows the value that will run and where it comes from.

import { fill, h } from "./dom.js";
import { dotted, keyParts, relative } from "./format.js";
import { Overrides, valueLabel } from "./overrides.js";
import { actionButton } from "./panel.js";
import { chatAddress } from "./route.js";
import { SETTINGS } from "./settings.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Setting } from "./overrides.js" */
/** @import { SessionDetails, SessionInfo, SettingInfo } from "./protocol.js" */

export const COLUMNS = /** @type {Setting[]} */ (Object.keys(SETTINGS));

/** @type {Record<string, string>} A built-in default needs no note. */
const SOURCES = {
  session: "set here",
  chat: "from the chat",
  agent: "from the agent",
  model: "from the model",
  global: "default",
};

/** A select cannot wrap its label, so it lies unseen over a text that can. */
class RowOverrides extends Overrides {
  /** @type {Map<Setting, HTMLElement>} */
  #faces = new Map();

  /**
   * @param {Setting} setting
   * @param {string} key
   */
  cell(setting, key) {
    const { title } = SETTINGS[setting];
    const face = h("span", "value");
    this.#faces.set(setting, face);
    return h("td", { "data-name": title }, this.picker(setting, `${title} of ${key}`, face));
  }

  /**
   * @override
   * @param {SessionInfo} row
   * @param {SessionDetails["choices"]} choices
   */
  show(row, choices) {
    super.show(row, choices);
    for (const [setting, face] of this.#faces) {
      const label = valueLabel(setting, row, choices);
      fill(face, h("b", {}, label), h("small", {}, origin(row.settings[setting])));
    }
  }
}

/** @param {SettingInfo} setting */
function origin({ value, source, stored, capped }) {
  const wanted = stored !== undefined && stored !== value && `set to ${stored}`;
  return [capped && "capped", wanted].filter(Boolean).join(", ") || SOURCES[source];
}

/**
 * @param {Gateway} gateway
 * @param {string} key
 */
export function sessionRow(gateway, key) {
  const { agent, name } = keyParts(key);
  const title = h("bdi");
  const detail = h("small");
  const link = h("a", { title: key }, title, detail);
  const problem = h("p", { className: "problem", role: "alert" });
  const overrides = new RowOverrides(gateway, problem, (value) => `Inherited: ${value}`);
  const cells = COLUMNS.map((setting) => overrides.cell(setting, key));
  const heading = h("th", { scope: "row" }, link, problem);
  const element = h("tr", {}, heading, ...cells);

  const removedCell = () => {
    const remove = {
      label: "Delete",
      confirm: `Delete ${key} with its history? This cannot be undone.`,
      run: () => gateway.call("sessions.delete", { key }),
    };
    const why = h("span", "dim", `The agent ${agent} is no longer in the config.`);
    const button = gateway.may("operator.admin") && actionButton(remove, problem);
    return h("td", { className: "removed", colSpan: COLUMNS.length }, h("div", {}, why, button));
  };
  let hasAgent = true;
  return {
    element,
    hasAgent: () => hasAgent,
    /** @type {(session: SessionInfo, choices: SessionDetails["choices"]) => void} */
    show(session, choices) {
      const used = session.running ? "answering" : relative(session.updatedAt);
      title.textContent = session.displayName ?? name;
      detail.textContent = dotted(session.displayName && name, agent, used);
      if (hasAgent === Boolean(session.agentRemoved)) {
        hasAgent = !hasAgent;
        fill(element, heading, ...(hasAgent ? cells : [removedCell()]));
      }
      if (!hasAgent) return link.removeAttribute("href");
      link.href = chatAddress(key);
      overrides.show(session, choices);
    },
  };
}
