// Signs in, and then starts the app.

import { startApp } from "./app.js";
import { byId } from "./dom.js";
import { reason } from "./format.js";
import { Gateway } from "./gateway.js";

const TOKEN = "thinkd.token";
const form = byId("sign-in", HTMLFormElement);
const field = byId("token", HTMLInputElement);
const app = byId("app", HTMLElement);

/** The token in a link from `thinkd open`. A `+` in it does not stand for a space. */
const linkedToken = () =>
  new URLSearchParams(location.hash.slice(1).replaceAll("+", "%2B")).get("token");

/** @param {string} token It replaces the saved token only after it has been accepted. */
function connect(token) {
  const gateway = new Gateway(token);
  const first = new AbortController();
  const start = () => {
    first.abort();
    app.hidden = false;
    startApp(gateway);
  };
  gateway.on("up", () => localStorage.setItem(TOKEN, token));
  gateway.on("up", start, first.signal);
  gateway.on("down", start, first.signal);
  gateway.on("refused", (refusal) => {
    const wrong = refusal.code === "UNAUTHORIZED";
    if (wrong && localStorage.getItem(TOKEN) === token) localStorage.removeItem(TOKEN);
    askForToken(reason(refusal));
  });
}

function askForToken(problem = "") {
  byId("refusal", HTMLElement).textContent = problem;
  app.hidden = true;
  form.hidden = false;
  field.focus();
}

form.onsubmit = (event) => {
  event.preventDefault();
  localStorage.setItem(TOKEN, field.value.trim());
  location.reload();
};
byId("sign-out", HTMLElement).onclick = () => {
  localStorage.removeItem(TOKEN);
  sessionStorage.clear();
  location.reload();
};
// Signing out applies to every tab.
addEventListener("storage", ({ key, newValue }) => {
  if (key === TOKEN && !newValue && form.hidden) location.reload();
});
addEventListener("hashchange", (event) => {
  if (!linkedToken()) return;
  event.stopImmediatePropagation();
  location.reload();
});

const token = linkedToken() || localStorage.getItem(TOKEN);
if (linkedToken()) history.replaceState(null, "", location.pathname);
if (token) connect(token);
else askForToken();
