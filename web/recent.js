// The sidebar's list of recent chats. On a phone, it is in the menu.

import { byId, h, list } from "./dom.js";
import { keyParts, relative } from "./format.js";
import { keepFresh } from "./refresh.js";
import { chatAddress } from "./route.js";

/** @import { Context } from "./refresh.js" */

const RECENT = 15;
const MINUTE_MS = 60_000;

/**
 * @param {Context} context
 * @returns {(key: string) => void} Marks the open session.
 */
export function followRecent(context) {
  /** @type {{key: string, name: string, when: string}[]} */
  let recent = [];
  let open = "";
  const nav = byId("recent", HTMLElement);
  const show = list(nav, (/** @type {typeof recent[0]} */ { key, name, when }) => {
    const label = h("span", { className: "clip", dir: "auto" }, name);
    return h("a", { href: chatAddress(key), title: key }, label, h("time", {}, when));
  });
  const mark = (key = open) => {
    open = key;
    for (const link of nav.querySelectorAll("a"))
      link.ariaCurrent = link.title === key ? "true" : null;
  };
  const load = async () => {
    const { sessions } = await context.gateway.call("sessions.list", { limit: RECENT });
    recent = sessions
      .filter(({ agentRemoved }) => !agentRemoved)
      .map(({ key, displayName, updatedAt }) => ({
        key,
        name: displayName ?? keyParts(key).name,
        when: relative(updatedAt),
      }));
    show(recent);
    mark();
  };
  setInterval(keepFresh(context, ["sessions.changed"], load, 1000), MINUTE_MS);
  return mark;
}
