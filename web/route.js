// The page's addresses: `#/chat/<key>`, and `#/<name>` for each screen in screens.js.

/** @param {string} key */
export const chatAddress = (key) => `#/chat/${encodeURIComponent(key).replaceAll("%3A", ":")}`;

/** The view that the address names, and the session if it names one. */
export function route() {
  const [, view = "chat", key = ""] = location.hash.match(/^#\/(\w+)\/?(.*)/) ?? [];
  // Unlike decodeURIComponent, this takes a stray % as it stands.
  return { view, key: new URLSearchParams(`key=${key}`).get("key") || "main" };
}
