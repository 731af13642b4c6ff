// The app shell: the current screen, the menu, the connection state and the theme.

import { chatView } from "./chat.js";
import { byId, isTouchScreen, h } from "./dom.js";
import { reason } from "./format.js";
import { UNREACHABLE } from "./gateway.js";
import { followRecent } from "./recent.js";
import { keepFresh } from "./refresh.js";
import { chatAddress, route } from "./route.js";
import { isScreen, loadScreen } from "./screens.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Context } from "./refresh.js" */

const THEME = "thinkd.theme";
const MINUTE_MS = 60_000;
const app = byId("app", HTMLElement);
const menu = byId("menu", HTMLElement);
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
  const enter = () => {
    const field = shown.querySelector("textarea, input[type=search]");
    (field instanceof HTMLElement ? field : shown).focus();
  };
  /** @param {HTMLElement} screen */
  const display = (screen) => {
    shown.replaceWith(screen);
    shown = screen;
    shown.tabIndex = -1;
    document.title = [shown.querySelector("h1")?.textContent, "thinkd"].filter(Boolean).join(" · ");
    // On a touch screen, focus in a field would cover half of the screen with the keyboard.
    if (isTouchScreen()) shown.focus();
    else enter();
  };
  const show = () => {
    leaving.abort();
    leaving = new AbortController();
    const within = { ...context, signal: leaving.signal };
    const { view, key } = route();
    markLink(isScreen(view) ? view : "chat", key);
    errorBanner.textContent = "";
    markRecent("");
    menu.togglePopover(false);
    if (!isScreen(view)) return display(chatView(within, key, markRecent));

    // Unsubscribe, or a busy daemon would send the events of every session.
    keepFresh(within, [], () => gateway.call("chat.subscribe", { sessionKeys: [] }));
    display(h("section", { ariaBusy: "true" }));
    loadScreen(gateway, view).then(
      (build) => within.signal.aborted || display(build(within)),
      () => within.signal.aborted || showError("this screen could not be loaded. Reload the page."),
    );
  };
  byId("skip", HTMLElement).onclick = enter;
  // A link to the open screen does not change the address.
  menu.onclick = ({ target }) => {
    if (target instanceof Element && target.closest("a")) menu.togglePopover(false);
  };
  addEventListener("hashchange", show);
  show();
}

/**
 * Marks the link of the open screen. The link to the chat leads back to the latest one.
 * @param {string} view
 * @param {string} key
 */
function markLink(view, key) {
  for (const link of byId("views", HTMLElement).querySelectorAll("a")) {
    const current = link.hash.split("/")[1] === view;
    link.ariaCurrent = current ? "page" : null;
    if (current && view === "chat") link.href = chatAddress(key);
  }
}

/**
 * Shows how many commands and pairing requests are waiting for approval.
 * @param {Context} context
 */
function followPending(context) {
  const { gateway } = context;
  /** @type {(id: string, waiting: unknown[]) => void} */
  const show = (id, { length }) =>
    Object.assign(byId(id, HTMLElement), { textContent: String(length), hidden: length === 0 });
  const load = async () => {
    if (!gateway.may("operator.admin")) return;
    show("requests", (await gateway.call("pairing.list", {})).requests);
    show("waiting", (await gateway.call("approvals.list", {})).approvals);
  };
  setInterval(keepFresh(context, ["pairing.changed", "approvals.changed"], load, 250), MINUTE_MS);
}

/** @param {Gateway} gateway */
function followConnection(gateway) {
  const link = byId("link", HTMLElement);
  const show = () => {
    link.textContent = gateway.up ? "Connected" : "Reconnecting";
    link.classList.toggle("up", gateway.up);
    app.classList.toggle("offline", !gateway.up);
    byId("offline", HTMLElement).hidden = gateway.up;
    errorBanner.textContent = "";
  };
  gateway.on("up", show);
  gateway.on("down", show);
  // Any control can report that the daemon cannot be reached, which is now no longer true.
  gateway.on("up", () => {
    for (const problem of app.querySelectorAll(".problem"))
      if (problem.textContent.toLowerCase().includes(UNREACHABLE)) problem.replaceChildren();
  });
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
