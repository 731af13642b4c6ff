// The Usage screen.

import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { keepFresh } from "./refresh.js";

/** @import { Context } from "./refresh.js" */

/** @param {Context} context */
export function usageView(context) {
  const plot = h("section", "panel card");
  keepFresh(context, [], async () =>
    fill(plot, chart((await context.gateway.call("usage.list", {})).usage)),
  );
  return h("section", "usage page", h("header", {}, h("h1", {}, "Usage")), plot);
}
