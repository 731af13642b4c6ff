// Keeps the gateway token in the browser.
//
// One token is saved for all tabs. A token with fewer rights than that one lasts only in the tab
// where it was entered. A tab's own data, such as drafts, belongs to one sign-in.

import { SCOPES } from "./gateway.js";

/** @import { Gateway } from "./gateway.js" */

const TOKEN = "thinkd.token";
/** How many scopes the saved token has. */
const SCOPE_COUNT = "thinkd.scopes";
/** A value that changes whenever the saved token does. */
const SIGN_IN = "thinkd.signIn";
/** A token from the form, which waits here while the page reloads. */
const ENTERED = "thinkd.entered";

/**
 * The token in a link from `thinkd open`. A `+` in it does not stand for a space.
 * @param {string} link
 */
export const tokenIn = (link) =>
  new URLSearchParams(link.match(/#(.*)/)?.[1].replaceAll("+", "%2B")).get("token");

/** @param {string} text A token, or a link with one. It is tried after the next reload. */
export const enterToken = (text) => sessionStorage.setItem(ENTERED, tokenIn(text) ?? text);

/** The token to try when the page loads. It is removed from the address. */
export function takeToken() {
  const linked = tokenIn(location.hash);
  if (linked) history.replaceState(null, "", location.pathname);
  const entered = sessionStorage.getItem(ENTERED);
  sessionStorage.removeItem(ENTERED);
  clearOtherSignIn();
  return linked || entered || sessionStorage.getItem(TOKEN) || localStorage.getItem(TOKEN);
}

/**
 * @param {string} token
 * @param {Gateway} gateway It has accepted the token.
 */
export function saveToken(token, gateway) {
  const count = SCOPES.filter((scope) => gateway.may(scope)).length;
  const saved = localStorage.getItem(TOKEN);
  const savedCount = Number(localStorage.getItem(SCOPE_COUNT) ?? SCOPES.length);
  if (saved && saved !== token && count < savedCount) {
    if (sessionStorage.getItem(TOKEN) !== token) clearTab();
    return sessionStorage.setItem(TOKEN, token);
  }
  if (saved !== token || !localStorage.getItem(SIGN_IN))
    localStorage.setItem(SIGN_IN, String(Math.random()));
  localStorage.setItem(TOKEN, token);
  localStorage.setItem(SCOPE_COUNT, String(count));
  if (sessionStorage.getItem(TOKEN)) clearTab();
  clearOtherSignIn();
}

/** @param {string} token The gateway has refused it. Any other token is kept. */
export function discardToken(token) {
  for (const storage of [sessionStorage, localStorage])
    if (storage.getItem(TOKEN) === token) storage.removeItem(TOKEN);
}

/** Signs out in every tab. */
export function signOut() {
  for (const key of [TOKEN, SCOPE_COUNT, SIGN_IN]) localStorage.removeItem(key);
  sessionStorage.clear();
}

/** @param {() => void} listener Is called when another tab signs out. */
export function onSignOut(listener) {
  addEventListener("storage", ({ key, newValue }) => key === SIGN_IN && !newValue && listener());
}

function clearOtherSignIn() {
  if (sessionStorage.getItem(SIGN_IN) !== (localStorage.getItem(SIGN_IN) ?? "")) clearTab();
}

function clearTab() {
  sessionStorage.clear();
  sessionStorage.setItem(SIGN_IN, localStorage.getItem(SIGN_IN) ?? "");
}
