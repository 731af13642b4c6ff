// The Agents screen.

import { h } from "./dom.js";
import { panel } from "./panel.js";
import { keepFresh } from "./refresh.js";

/** @import { Context } from "./refresh.js" */

/** @param {Context} context */
export function agentsView(context) {
  const { element, show } = panel("Agents", "");
  keepFresh(context, ["config.changed"], async () => {
    const { agents } = await context.gateway.call("status", {});
    show(agents.map((title) => ({ title, detail: "" })));
  });
  return h("section", "agents page", h("header", {}, h("h1", {}, "Agents")), element);
}
