// The overview: what needs attention, the bots' health, schedules and token usage.

import { approvals } from "./approvals.js";
import { TOKENS, byDay, chart } from "./chart.js";
import { fill, h, icon, list } from "./dom.js";
import { capital, compact, dotted, duration, relative, whole } from "./format.js";
import { keepFresh } from "./refresh.js";
import { adminPanel, panel } from "./panel.js";
import { heartbeatsPanel, jobsPanel } from "./schedules.js";

/** @import { Context } from "./refresh.js" */
/** @import { ChannelHealth, DaemonStatus, UsageInfo } from "./protocol.js" */

/** Health has no event, so it is polled at this interval while the view is visible. */
const POLL_MS = 5000;
const CHART_DAYS = 30;
/** @type {Partial<Record<ChannelHealth["state"], string>>} */
const TONES = { up: "good", limited: "bad", stalled: "bad", failed: "bad" };

/** @param {Context} context */
export function overviewView(context) {
  const { gateway, signal } = context;
  const health = healthParts(context);
  const plot = h("div");
  const showChart = list(plot, (/** @type {UsageInfo[]} */ usage) =>
    chart(usage, CHART_DAYS, TOKENS),
  );
  let tokensToday = 0;

  // The status is shown first, since the ledger cannot be read while the store is down.
  const load = async () => {
    const status = await gateway.call("status", {});
    health.show(status, tokensToday);
    if (status.store.problem) return;
    const { usage } = await gateway.call("usage.list", {});
    tokensToday = TOKENS.total(byDay(usage, 1)[0].parts);
    health.show(status, tokensToday);
    showChart([usage]);
  };

  const pairing = pairingNotice(context);
  const [heartbeats, jobs, standing] = [heartbeatsPanel, jobsPanel, standingPanel].map((build) =>
    build(context),
  );
  const refreshes = [
    keepFresh(context, ["config.changed", "sessions.changed"], load, 1000),
    ...[pairing, heartbeats, jobs].map(({ refresh }) => refresh),
  ];
  const timer = setInterval(() => document.hidden || refreshes.forEach((run) => run()), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return h(
    "section",
    "page",
    health.header,
    health.problems,
    pairing.element,
    approvals(context),
    health.figures,
    h("div", "panels", health.channels, heartbeats.element),
    jobs.element,
    h("section", "panel card", h("h2", {}, "Tokens by day and level"), plot),
    standing.element,
  );
}

/**
 * The parts that show the daemon's status. While it cannot be reached, they claim nothing.
 * @param {Context} context
 */
function healthParts({ gateway, signal }) {
  const [badge, about] = [h("span"), h("span", "dim")];
  const problems = h("div", { className: "problems", role: "alert" });
  const showProblems = list(problems, (/** @type {string} */ text) => h("p", "problem", text));
  const figures = h("dl", "figures");
  const showFigures = list(figures, (/** @type {string[]} */ [name, value]) =>
    h("div", "card", h("dt", {}, name), h("dd", {}, value)),
  );
  const channels = panel(
    "Channels",
    "No bot is set up. Run “thinkd init” to add Telegram or Discord.",
  );
  let draw = () => {};
  gateway.on("down", () => draw(), signal);

  /** @type {(status: DaemonStatus, tokensToday: number) => void} */
  const show = (status, tokensToday) => {
    draw = () => {
      const { up } = gateway;
      const causes = up ? problemsOf(status) : [];
      const good = up && status.ok && causes.length === 0;
      badge.className = `badge ${good ? "good" : "bad"}`;
      badge.textContent = good ? "Healthy" : up ? "Needs attention" : "Unreachable";
      about.textContent = dotted(
        `thinkd ${status.version}`,
        `${status.store.kind} store`,
        status.model ?? "no model",
      );
      showProblems(causes);
      showFigures([
        ["Tokens today", compact(tokensToday)],
        ["Sessions", whole(status.sessions)],
        ["Answering now", up ? whole(status.running) : "–"],
        ["Up for", up ? duration(status.uptimeMs) : "–"],
      ]);
      channels.show(
        status.channels.map(({ channel, account, name, state, problem }) => ({
          title: dotted(capital(channel), name),
          detail: dotted(`Account ${account}`, problem),
          badge: up ? { text: capital(state), tone: TONES[state] } : { text: "Unknown" },
        })),
      );
    };
    draw();
  };
  const header = h("header", {}, h("h1", {}, "Overview"), badge, about);
  return { header, problems, figures, channels: channels.element, show };
}

/**
 * Everything that needs attention, apart from the bots.
 * @param {DaemonStatus} status
 */
function problemsOf({
  store,
  model,
  providerProblems,
  configProblem,
  mcpProblems,
  ignoredDefaults,
}) {
  const all = [
    store.problem,
    !model && "No model is set up yet. Run “thinkd init” to add one.",
    ...providerProblems,
    configProblem && `The config file was rejected, so the old one is in force. ${configProblem}`,
    ...mcpProblems.map((cause) => `An MCP server is not available. ${cause}`),
    ...ignoredDefaults,
  ];
  return all.flatMap((text) => (text ? capital(text) : []));
}

/**
 * The commands and hosts for which an owner has pressed Always.
 * @param {Context} context
 */
function standingPanel(context) {
  const { gateway } = context;
  const none = "No command or host is always allowed.";
  return adminPanel(context, "Always allowed", none, "approvals", async () => {
    const { approvals } = await gateway.call("approvals.standing", {});
    return approvals.map(({ id, tool, subject, createdAt }) => ({
      id,
      title: subject,
      detail: dotted(tool, `allowed ${relative(createdAt)}`),
      actions: [{ label: "Remove", run: () => gateway.call("approvals.revoke", { id }) }],
    }));
  });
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
