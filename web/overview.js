// The overview: pending approvals, the bots' health, token usage and schedules.

import { approvals } from "./approvals.js";
import { DAYS, byDay, chart, total } from "./chart.js";
import { fill, h, icon, list } from "./dom.js";
import { capital, compact, duration, whole } from "./format.js";
import { keepFresh } from "./refresh.js";
import { panel } from "./panel.js";
import { heartbeatsPanel, jobsPanel } from "./schedules.js";

/** @import { Context } from "./refresh.js" */
/** @import { ChannelHealth, UsageInfo } from "./protocol.js" */

/** Health has no event, so it is polled at this interval while the view is visible. */
const POLL_MS = 5000;
/** @type {Partial<Record<ChannelHealth["state"], string>>} */
const TONES = { up: "good", limited: "bad", stalled: "bad", failed: "bad" };

/** @param {Context} context */
export function overviewView(context) {
  const { gateway, signal } = context;
  const health = h("span");
  const about = h("span", "dim");
  const storeProblem = h("p", "problem");
  const figures = h("dl", "figures");
  const showFigures = list(figures, (/** @type {string[]} */ [name, value]) =>
    h("div", "card", h("dt", {}, name), h("dd", {}, value)),
  );
  const plot = h("div");
  const showChart = list(plot, (/** @type {UsageInfo[]} */ usage) => chart(usage));
  const channels = panel(
    "Channels",
    "No bot is set up. Run “thinkd init” to add Telegram or Discord.",
  );

  const load = async () => {
    const [status, { usage }] = await Promise.all([
      gateway.call("status", {}),
      gateway.call("usage.list", {}),
    ]);
    health.className = `badge ${status.ok ? "good" : "bad"}`;
    health.textContent = status.ok ? "Healthy" : "Needs attention";
    about.textContent = `thinkd ${status.version} · ${status.store.kind} store · ${status.model ?? "no model"}`;
    storeProblem.textContent = status.store.problem ?? "";
    showFigures([
      ["Tokens today", compact(total(byDay(usage)[DAYS - 1].parts))],
      ["Sessions", whole(status.sessions)],
      ["Answering now", whole(status.running)],
      ["Up for", duration(status.uptimeMs)],
    ]);
    showChart([usage]);
    channels.show(
      status.channels.map(({ channel, account, name, state, problem }) => ({
        title: [capital(channel), name].filter(Boolean).join(" · "),
        detail: problem ?? `Account ${account}`,
        badge: { text: capital(state), tone: TONES[state] },
      })),
    );
  };

  const pairing = pairingNotice(context);
  const schedules = [heartbeatsPanel(context), jobsPanel(context)];
  const refreshes = [
    keepFresh(context, ["config.changed", "sessions.changed"], load, 1000),
    ...[pairing, ...schedules].map(({ refresh }) => refresh),
  ];
  const timer = setInterval(() => document.hidden || refreshes.forEach((run) => run()), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return h(
    "section",
    "page",
    h("header", {}, h("h1", {}, "Overview"), health, about),
    storeProblem,
    pairing.element,
    approvals(context),
    figures,
    h("section", "panel card", h("h2", {}, "Tokens by day and level"), plot),
    channels.element,
    ...schedules.map(({ element }) => element),
  );
}

/**
 * A link to the People screen, while somebody is waiting there.
 * @param {Context} context
 */
function pairingNotice(context) {
  const { gateway } = context;
  const element = h("a", { className: "callout", href: "#/people", hidden: true });
  const refresh = keepFresh(context, ["pairing.changed"], async () => {
    if (!gateway.may("operator.admin")) return;
    const { length } = (await gateway.call("pairing.list", {})).requests;
    const who = length === 1 ? "1 person is" : `${whole(length)} people are`;
    fill(element, `${who} waiting for access`, icon("next")).hidden = length === 0;
  });
  return { element, refresh };
}
