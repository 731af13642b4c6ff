// A card of the overview that lists things, each with its buttons.

import { h, list } from "./dom.js";
import { reason } from "./format.js";

/**
 * @typedef {object} Line
 * @property {string} title
 * @property {string} detail
 * @property {{text: string, tone?: string}} [badge]
 * @property {Action[]} [actions]
 *
 * @typedef {object} Action
 * @property {string} label
 * @property {() => Promise<unknown>} run
 * @property {string} [confirm] The question to ask first.
 */

/**
 * @param {string} title
 * @param {string} whenEmpty
 */
export function panel(title, whenEmpty) {
  const rows = h("ul", "rows");
  const empty = h("p", "empty");
  const problem = h("p", { className: "problem", role: "alert" });

  /** @param {Action} action */
  const button = ({ label, run, confirm: question }) => {
    const onclick = () => {
      if (question && !confirm(question)) return;
      problem.textContent = "";
      run().catch((error) => (problem.textContent = reason(error)));
    };
    return h("button", { onclick }, label);
  };
  const showRows = list(rows, (/** @type {Line} */ { title, detail, badge, actions = [] }) =>
    h(
      "li",
      {},
      h("div", {}, h("b", {}, title), h("small", {}, detail)),
      badge && h("span", `badge ${badge.tone ?? ""}`, badge.text),
      ...actions.map(button),
    ),
  );
  return {
    element: h(
      "section",
      { className: "panel card", ariaLabel: title },
      h("h2", {}, title),
      rows,
      empty,
      problem,
    ),
    /** @param {Line[]} lines */
    show(lines, why = whenEmpty) {
      showRows(lines);
      empty.textContent = why;
      empty.hidden = lines.length > 0;
    },
  };
}
