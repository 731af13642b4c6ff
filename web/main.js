// Signs in, and then starts the app.

import { startApp } from "./app.js";
import { byId } from "./dom.js";
import { reason } from "./format.js";
import { Gateway } from "./gateway.js";
import {
  discardToken,
  enterToken,
  onSignOut,
  saveToken,
  signOut,
  takeToken,
  tokenIn,
} from "./token.js";

const form = byId("sign-in", HTMLFormElement);
const field = byId("token", HTMLInputElement);
const app = byId("app", HTMLElement);

/** @param {string} token It replaces the saved token only after it has been accepted. */
function connect(token) {
  const gateway = new Gateway(token);
  const first = new AbortController();
  const start = () => {
    first.abort();
    app.hidden = false;
    startApp(gateway);
  };
  const accepted = new AbortController();
  gateway.on(
    "up",
    () => {
      accepted.abort();
      saveToken(token, gateway);
    },
    accepted.signal,
  );
  gateway.on("up", start, first.signal);
  gateway.on("down", start, first.signal);
  gateway.on("refused", (refusal) => {
    if (refusal.code === "UNAUTHORIZED") discardToken(token);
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
  enterToken(field.value.trim());
  location.reload();
};
byId("sign-out", HTMLElement).onclick = () => {
  signOut();
  location.reload();
};
onSignOut(() => location.reload());
addEventListener("hashchange", (event) => {
  if (!tokenIn(location.hash)) return;
  event.stopImmediatePropagation();
  location.reload();
});

const token = takeToken();
if (token) connect(token);
else askForToken();
