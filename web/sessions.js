// The Sessions screen: one page of sessions at a time, with every override editable.

import { arrange, h } from "./dom.js";
import { whole } from "./format.js";
import { Pager } from "./pager.js";
import { keepFresh } from "./refresh.js";
import { COLUMNS, sessionRow } from "./session-row.js";
import { SETTINGS } from "./settings.js";

/** @import { Context } from "./refresh.js" */

const PAGE = 25;
const LABELS = {
  search: "Search sessions",
  hint: "Search by name or key",
  previous: "Newer",
  next: "Older",
};

/** @param {Context} context */
export function sessionsView(context) {
  const { gateway, signal } = context;
  /** @type {Map<string, ReturnType<typeof sessionRow>>} */
  let rows = new Map();
  /** @type {Set<string>} The sessions that have changed since the rows were updated. */
  const changed = new Set();

  const element = h("section", "sessions page");
  const total = h("span", "dim");
  const body = h("tbody");
  const empty = h("p", { className: "empty", hidden: true });
  const pager = new Pager(element, LABELS, () => load());

  /** @param {{search?: string, cursor?: string}} query */
  const fetchPage = async (query) => {
    const [{ choices }, page] = await Promise.all([
      gateway.call("sessions.describe", { key: "main" }),
      gateway.call("sessions.list", { limit: PAGE, ...query }),
    ]);
    return { ...page, choices };
  };
  /** @type {() => void} */
  const load = keepFresh(context, ["config.changed"], () =>
    pager.load(fetchPage, (page) => {
      const row = (/** @type {string} */ key) => rows.get(key) ?? sessionRow(gateway, key);
      rows = new Map(page.sessions.map(({ key }) => [key, row(key)]));
      for (const session of page.sessions) rows.get(session.key)?.show(session, page.choices);
      arrange(
        body,
        [...rows.values()].map((row) => row.element),
      );
      total.textContent = `${whole(page.total)} in all`;
      empty.hidden = rows.size > 0;
      const found = pager.isOnFirstPage ? "No session matches." : "No more sessions.";
      empty.textContent = page.total === 0 ? "No sessions yet." : found;
    }),
  );

  // Rows move only on the first page of all sessions, and never under the pointer or the focus.
  // A deleted session is the exception.
  const updateRows = async () => {
    if (changed.size === 0) return;
    const keys = [...changed].filter((key) => rows.has(key));
    changed.clear();
    const isInUse = pager.field.value || body.matches(":hover, :focus-within");
    if (pager.isOnFirstPage && !isInUse) return load();
    for (const key of keys) {
      if (rows.get(key)?.hasAgent() === false) return load();
      const { session, choices } = await gateway.call("sessions.describe", { key });
      if (session.updatedAt === 0) return load();
      rows.get(key)?.show(session, choices);
    }
  };
  const update = keepFresh(context, [], updateRows, 1000);
  gateway.on(
    "sessions.changed",
    ({ sessionKey }) => {
      changed.add(sessionKey);
      update();
    },
    signal,
  );

  const titles = ["Session", ...COLUMNS.map((setting) => SETTINGS[setting].title)];
  const head = h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title)));
  element.append(
    h("header", {}, h("h1", {}, "Sessions"), total, pager.field),
    h("div", "card", h("table", {}, h("thead", {}, head), body), empty),
    pager.footer,
  );
  return element;
}
