// The app shell: the current view, recent sessions, the connection state and the theme.

import { chatView } from "./chat.js";
import { byId, isTouchScreen, h, list } from "./dom.js";
import { keyParts, reason, relative } from "./format.js";
import { overviewView } from "./overview.js";
import { keepFresh } from "./refresh.js";
import { chatAddress, route } from "./route.js";
import { sessionsView } from "./sessions.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Context } from "./refresh.js" */

const THEME = "thinkd.theme";
const RECENT = 15;
const MINUTE_MS = 60_000;
const errorBanner = byId("app-error", HTMLElement);
const root = document.documentElement;

/** @param {unknown} error */
const showError = (error) => void (errorBanner.textContent = reason(error));

/** @param {Gateway} gateway */
export function startApp(gateway) {
  const context = { gateway, showError, signal: new AbortController().signal };
  const markRecent = followRecent(context);
  followPending(context);
  followConnection(gateway);

  let leaving = new AbortController();
  /** @type {HTMLElement} */
  let shown = h("section");
  errorBanner.after(shown);
  const show = () => {
    leaving.abort();
    leaving = new AbortController();
    const within = { ...context, signal: leaving.signal };
    const { view, key } = route();
    const links = [...byId("views", HTMLElement).querySelectorAll("a")];
    const current = links.find((link) => link.hash === `#/${view}`) ?? links[0];
    for (const link of links) link.ariaCurrent = link === current ? "page" : null;
    if (current === links[0]) current.href = chatAddress(key);

    errorBanner.textContent = "";
    markRecent("");
    const before = shown;
    if (view === "sessions") shown = sessionsView(within);
    else if (view === "overview") shown = overviewView(within);
    else shown = chatView(within, key, markRecent);
    // Unsubscribe, or a busy daemon would send the events of every session.
    const unsubscribe = () => gateway.call("chat.subscribe", { sessionKeys: [] });
    if (current !== links[0]) keepFresh(within, [], unsubscribe);
    shown.tabIndex = -1;
    before.replaceWith(shown);
    document.title = `${shown.querySelector("h1")?.textContent} · thinkd`;
    // On a touch screen, focus in a field would cover half of the view with the keyboard.
    if (isTouchScreen()) shown.focus();
    else enter();
  };
  const enter = () =>
    (shown.querySelector("textarea") ?? shown.querySelector("input") ?? shown).focus();
  byId("skip", HTMLElement).onclick = enter;
  addEventListener("hashchange", show);
  show();
}

/**
 * @param {Context} context
 * @returns {(key: string) => void} Marks the open session.
 */
function followRecent(context) {
  /** @type {{key: string, when: string}[]} */
  let recent = [];
  let open = "";
  const nav = byId("recent", HTMLElement);
  const show = list(nav, (/** @type {typeof recent[0]} */ { key, when }) => {
    const name = h("span", "clip", keyParts(key).name);
    return h("a", { href: chatAddress(key), title: key }, name, h("time", {}, when));
  });
  const mark = (key = open) => {
    open = key;
    for (const link of nav.querySelectorAll("a"))
      link.ariaCurrent = link.title === key ? "true" : null;
  };
  const load = async () => {
    const { sessions } = await context.gateway.call("sessions.list", { limit: RECENT });
    recent = sessions.map(({ key, updatedAt }) => ({ key, when: relative(updatedAt) }));
    show(recent);
    mark();
  };
  setInterval(keepFresh(context, ["sessions.changed"], load, 1000), MINUTE_MS);
  return mark;
}

/**
 * Shows how many pairing requests and commands are waiting for approval.
 * @param {Context} context
 */
function followPending(context) {
  const { gateway } = context;
  const badge = byId("waiting", HTMLElement);
  const load = async () => {
    if (!gateway.may("operator.admin")) return;
    const { requests } = await gateway.call("pairing.list", {});
    const { approvals } = await gateway.call("approvals.list", {});
    const count = requests.length + approvals.length;
    badge.textContent = String(count);
    badge.hidden = count === 0;
  };
  setInterval(keepFresh(context, ["pairing.changed", "approvals.changed"], load, 250), MINUTE_MS);
}

/** @param {Gateway} gateway */
function followConnection(gateway) {
  const link = byId("link", HTMLElement);
  const show = () => {
    link.textContent = gateway.up ? "Connected" : "Reconnecting";
    link.classList.toggle("up", gateway.up);
    byId("offline", HTMLElement).hidden = gateway.up;
    errorBanner.textContent = "";
  };
  gateway.on("up", show);
  gateway.on("down", show);
  show();
}

// Switching back to the system's scheme makes the page follow the system again.
root.dataset.theme = localStorage.getItem(THEME) ?? "";
byId("theme", HTMLElement).onclick = () => {
  const [system, other] = matchMedia("(prefers-color-scheme: dark)").matches
    ? ["dark", "light"]
    : ["light", "dark"];
  root.dataset.theme = (root.dataset.theme || system) === system ? other : "";
  localStorage.setItem(THEME, root.dataset.theme);
};
