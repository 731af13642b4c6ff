// The sessions view: one page of sessions at a time, with every override editable.

import { arrange, h } from "./dom.js";
import { keyParts, relative, whole } from "./format.js";
import { Overrides } from "./overrides.js";
import { keepFresh } from "./refresh.js";
import { chatAddress } from "./route.js";
import { SETTINGS } from "./settings.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Context } from "./refresh.js" */
/** @import { SessionDetails, SessionInfo } from "./protocol.js" */
/** @import { Setting } from "./overrides.js" */

const PAGE = 25;
const COLUMNS = /** @type {Setting[]} */ (Object.keys(SETTINGS));

/** @param {Context} context */
export function sessionsView(context) {
  const { gateway, signal } = context;
  /** @type {(string | undefined)[]} Where each page so far starts; the last one is shown. */
  let cursors = [undefined];
  /** @type {string | undefined} */
  let nextCursor;
  /** @type {Map<string, ReturnType<typeof tableRow>>} */
  let rows = new Map();
  /** @type {Set<string>} The rows that are out of date. */
  const changed = new Set();

  const total = h("span", "dim");
  const search = h("input", {
    type: "search",
    name: "search",
    placeholder: "Search by key",
    ariaLabel: "Search sessions",
  });
  const body = h("tbody");
  const empty = h("p", { className: "empty", hidden: true });
  const place = h("small", { role: "status" });
  const previous = h(
    "button",
    { disabled: true, onclick: () => turnTo(cursors.slice(0, -1)) },
    "Newer",
  );
  const next = h(
    "button",
    { disabled: true, onclick: () => nextCursor && turnTo([...cursors, nextCursor]) },
    "Older",
  );

  const load = keepFresh(context, ["config.changed"], async () => {
    const asked = cursors;
    const [{ choices }, page] = await Promise.all([
      gateway.call("sessions.describe", { key: "main" }),
      gateway.call("sessions.list", {
        limit: PAGE,
        search: search.value.trim() || undefined,
        cursor: asked.at(-1),
      }),
    ]);
    if (asked !== cursors) return;
    rows = new Map(page.sessions.map(({ key }) => [key, rows.get(key) ?? tableRow(gateway, key)]));
    for (const session of page.sessions) rows.get(session.key)?.show(session, choices);
    arrange(
      body,
      [...rows.values()].map((row) => row.element),
    );
    nextCursor = page.cursor;
    next.disabled = !nextCursor;
    previous.disabled = cursors.length === 1;
    total.textContent = `${whole(page.total)} in all`;
    place.textContent = `Page ${whole(cursors.length)}`;
    empty.hidden = rows.size > 0;
    empty.textContent =
      page.total === 0
        ? "No sessions yet."
        : cursors.length > 1
          ? "No more sessions."
          : "No session matches.";
  });

  /** @param {typeof cursors} to */
  function turnTo(to) {
    cursors = to.length > 0 ? to : [undefined];
    nextCursor = undefined;
    element.scrollTop = 0;
    load();
  }
  search.oninput = () => turnTo([]);

  // Rows move only on the first page of all sessions, and never under the pointer or the focus.
  const update = keepFresh(
    context,
    [],
    async () => {
      const still = cursors.length > 1 || search.value || body.matches(":hover, :focus-within");
      const keys = [...changed];
      changed.clear();
      if (!still) return load();
      for (const key of keys) {
        const { session, choices } = await gateway.call("sessions.describe", { key });
        rows.get(key)?.show(session, choices);
      }
    },
    1000,
  );
  gateway.on(
    "sessions.changed",
    ({ sessionKey }) => {
      if (rows.has(sessionKey)) changed.add(sessionKey);
      update();
    },
    signal,
  );

  const titles = ["Session", ...COLUMNS.map((setting) => SETTINGS[setting].title)];
  const head = h(
    "thead",
    {},
    h("tr", {}, ...titles.map((title) => h("th", { scope: "col" }, title))),
  );
  const element = h(
    "section",
    "sessions page",
    h("header", {}, h("h1", {}, "Sessions"), total, search),
    h("div", "card", h("table", {}, head, body), empty),
    h("footer", {}, place, previous, next),
  );
  return element;
}

/**
 * @param {Gateway} gateway
 * @param {string} key
 */
function tableRow(gateway, key) {
  const { agent, name } = keyParts(key);
  const detail = h("small", "clip");
  const problem = h("p", { className: "problem", role: "alert" });
  const overrides = new Overrides(gateway, problem, () => "inherit");
  const cells = COLUMNS.map((setting) => {
    const { title } = SETTINGS[setting];
    return h("td", { "data-name": title }, overrides.picker(setting, `${title} of ${key}`));
  });
  const link = h("a", { className: "clip", href: chatAddress(key), title: key }, name);
  return {
    element: h("tr", {}, h("th", { scope: "row" }, link, detail, problem), ...cells),
    /** @type {(session: SessionInfo, choices: SessionDetails["choices"]) => void} */
    show(session, choices) {
      detail.textContent = `${agent} · ${session.running ? "answering" : relative(session.updatedAt)}`;
      overrides.show(session, choices);
    },
  };
}
