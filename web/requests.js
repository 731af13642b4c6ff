// What an admin decides on the People screen: pairing requests, and the groups that a bot is in.

import { h } from "./dom.js";
import { capital, relative } from "./format.js";
import { panel } from "./panel.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Line } from "./panel.js" */
/** @import { GroupInfo, PairingRequestInfo } from "./protocol.js" */

const TONES = { waiting: "", allowed: "good", denied: "bad" };

/** @param {Gateway} gateway */
export function requestPanels(gateway) {
  const pairing = panel("Pairing", "There are no pairing requests.");
  const groups = panel("Groups", "A group appears here when somebody adds a bot to it.");
  return {
    element: h("div", "panels", pairing.element, groups.element),
    /** Returns the function that shows what it has fetched. */
    async fetch(search = "") {
      const [{ requests }, listed] = await Promise.all([
        gateway.call("pairing.list", {}),
        gateway.call("groups.list", {}),
      ]);
      const matches = (/** @type {string[]} */ ...texts) =>
        texts.join("\n").toLowerCase().includes(search.toLowerCase());
      const asking = requests.filter(({ name, person, code }) => matches(name, person, code));
      const found = listed.groups.filter(({ title, group }) => matches(title, group));
      const whenEmpty = search ? "Nothing matches." : undefined;
      return () => {
        pairing.show(
          asking.map((request) => requestLine(gateway, request)),
          whenEmpty,
        );
        groups.show(
          found.map((group) => groupLine(gateway, group)),
          whenEmpty,
        );
      };
    },
  };
}

/**
 * @param {Gateway} gateway
 * @param {PairingRequestInfo} request
 * @returns {Line}
 */
const requestLine = (gateway, { code, person, name, expiresAt }) => ({
  title: name || person,
  detail: `${person} · code ${code} · expires ${relative(expiresAt)}`,
  actions: [
    { label: "Approve", run: () => gateway.call("pairing.approve", { code }) },
    { label: "Deny", run: () => gateway.call("pairing.deny", { code }) },
  ],
});

/**
 * @param {Gateway} gateway
 * @param {GroupInfo} group
 * @returns {Line}
 */
function groupLine(gateway, { group, title, state, since }) {
  /** @type {(label: string, allow: boolean) => import("./panel.js").Action} */
  const decide = (label, allow) => ({
    label,
    run: () => gateway.call("groups.decide", { group, allow }),
  });
  return {
    title: title || group,
    detail: `${group} · ${relative(since)}`,
    badge: { text: capital(state), tone: TONES[state] },
    actions: [
      ...(state === "allowed" ? [] : [decide("Allow", true)]),
      ...(state === "denied" ? [] : [decide("Deny", false)]),
    ],
  };
}
