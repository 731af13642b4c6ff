// A card with a list of rows, each with its own buttons.

import { decisionButton } from "./decision.js";
import { h, list } from "./dom.js";
import { reason } from "./format.js";
import { keepFresh } from "./refresh.js";

/** @import { Context } from "./refresh.js" */

/**
 * @typedef {object} Line
 * @property {string} [id] Distinguishes lines that have the same text.
 * @property {string} title
 * @property {string} detail
 * @property {string} [note] A further line.
 * @property {{text: string, tone?: string}} [badge]
 * @property {Action[]} [actions]
 *
 * @typedef {object} Action
 * @property {string} label
 * @property {() => Promise<unknown>} run
 * @property {string} [confirm] The question to ask first.
 */

/**
 * @param {Action} action
 * @param {HTMLElement} problem Where its failure is told.
 */
export function actionButton({ label, run, confirm: question }, problem) {
  const decide = async () => {
    if (question && !confirm(question)) return;
    problem.textContent = "";
    await run().catch((error) => (problem.textContent = reason(error)));
  };
  return decisionButton(decide, "", label);
}

/**
 * @param {string} title
 * @param {string} whenEmpty
 */
export function panel(title, whenEmpty) {
  const rows = h("ul", "rows");
  const empty = h("p", "empty");
  const problem = h("p", { className: "problem", role: "alert" });

  const button = (/** @type {Action} */ action) => actionButton(action, problem);
  const showRows = list(rows, (/** @type {Line} */ { title, detail, note, badge, actions = [] }) =>
    h(
      "li",
      {},
      h(
        "div",
        {},
        h("p", {}, h("b", {}, title), badge && h("span", `badge ${badge.tone ?? ""}`, badge.text)),
        h("small", {}, detail),
        note && h("small", {}, note),
      ),
      actions.length > 0 && h("span", "actions", ...actions.map(button)),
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

/**
 * A panel that only an admin may read, and that follows the changes of `topic`.
 * @param {Context} context
 * @param {string} title
 * @param {string} whenEmpty
 * @param {"approvals" | "pairing" | "schedules"} topic
 * @param {() => Promise<Line[]>} load
 */
export function adminPanel(context, title, whenEmpty, topic, load) {
  const { element, show } = panel(title, whenEmpty);
  const refresh = keepFresh(context, [`${topic}.changed`, "config.changed"], async () => {
    if (context.gateway.may("operator.admin")) show(await load());
    else show([], "This requires a token with the scope operator.admin.");
  });
  return { element, refresh };
}
