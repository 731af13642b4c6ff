// The People screen: who is asking for access, and who has it.

import { h } from "./dom.js";
import { relative } from "./format.js";
import { adminPanel } from "./panel.js";

/** @import { Context } from "./refresh.js" */

/** @param {Context} context */
export function peopleView(context) {
  const header = h("header", {}, h("h1", {}, "People"));
  return h("section", "people page", header, pairingPanel(context).element);
}

/** @param {Context} context */
function pairingPanel(context) {
  const { gateway } = context;
  return adminPanel(context, "Pairing", "There are no pairing requests.", "pairing", async () => {
    const { requests, paired } = await gateway.call("pairing.list", {});
    return [
      ...requests.map(({ code, person, name, expiresAt }) => ({
        title: name || person,
        detail: `${person} · code ${code} · expires ${relative(expiresAt)}`,
        actions: [{ label: "Approve", run: () => gateway.call("pairing.approve", { code }) }],
      })),
      ...paired.map(({ person, name, owner }) => ({
        title: name || person,
        detail: person,
        badge: { text: owner ? "Owner" : "Paired" },
        actions: [
          {
            label: "Revoke",
            confirm: `Revoke the pairing of ${person}?`,
            run: () => gateway.call("pairing.revoke", { person }),
          },
        ],
      })),
    ];
  });
}
