// The Usage screen: cost and tokens by day, level, model and person.

import { COST, TOKENS, byDay, chart } from "./chart.js";
import { fill, h, list } from "./dom.js";
import { capital, compact, dollars, whole } from "./format.js";
import { keepFresh } from "./refresh.js";

/** @import { Measure } from "./chart.js" */
/** @import { Context } from "./refresh.js" */
/** @import { UsageInfo, UsageReport } from "./protocol.js" */

/**
 * @typedef {object} Amount
 * @property {number} tokens
 * @property {number | null} costUsd The cost of the calls whose price is known.
 * @property {number} [unpricedTokens]
 *
 * @typedef {Amount & {title: string, detail?: string, level?: string}} Row
 */

const PERIODS = [7, 30, 90];
const FIRST_ROWS = 8;
/** The ledger has no event, so it is read at this interval while the screen is visible. */
const POLL_MS = 30_000;
const NEEDS_ADMIN = "This requires a token with the scope operator.admin.";

/** @param {Amount} amount */
const cost = ({ costUsd, unpricedTokens }) =>
  costUsd === null ? "Unknown" : `${unpricedTokens ? "≥ " : ""}${dollars(costUsd)}`;

/** @param {Context} context */
export function usageView(context) {
  const { gateway, signal } = context;
  let days = 30;
  /** @type {Measure | undefined} Until one is chosen, it is the cost if any is known. */
  let chosen;
  const periods = toggles(
    "Period",
    PERIODS,
    (days) => `${days} days`,
    (choice) => {
      days = choice;
      refresh();
    },
  );
  const measures = toggles(
    "Measure",
    [COST, TOKENS],
    ({ name }) => name,
    (choice) => {
      chosen = choice;
      refresh();
    },
  );
  const figures = h("dl", "figures");
  const [plotTitle, plot] = [h("h2"), h("div")];
  const showChart = list(plot, (/** @type {[UsageInfo[], number, Measure]} */ all) =>
    chart(...all),
  );
  const [level, model, day, person] = ["Level", "Model", "Day", "Person"].map(breakdown);
  const note = h("p", "dim");

  const load = async () => {
    const period = days;
    const report = (/** @type {"day" | "level" | "model" | "person"} */ by) =>
      gateway.may("operator.admin")
        ? gateway.call("usage.report", { by, days: period })
        : undefined;
    const [{ usage }, daily, levels, models, people] = await Promise.all([
      gateway.call("usage.list", {}),
      report("day"),
      report("level"),
      report("model"),
      report("person"),
    ]);
    const dated = byDay(usage, period);
    const parts = dated.flatMap((one) => one.parts);
    const measure = chosen ?? (parts.some(({ costUsd }) => costUsd) ? COST : TOKENS);
    periods.show(period);
    measures.show(measure);
    fill(figures, ...figuresOf(levels?.total ?? sum(parts), levels));
    plotTitle.textContent = `${measure.name} by day and level`;
    showChart([[usage, period, measure]]);

    // Only the report says when a part of one level's tokens has no price.
    const amountOf = (/** @type {UsageInfo[]} */ parts) =>
      daily?.rows.find(({ key }) => key === parts[0].day)?.used ?? sum(parts);
    const used = dated.filter((one) => one.parts.length > 0).reverse();
    day.show(
      used.map((one) => ({ title: one.name, ...amountOf(one.parts) })),
      measure,
    );
    const byLevel = levels ? rowsOf(levels, measure) : levelRows(parts, measure);
    level.show(
      byLevel.map((row) => ({ ...row, title: capital(row.title), level: row.title })),
      measure,
    );
    model.show(models && rowsOf(models, measure), measure);
    person.show(people && rowsOf(people, measure), measure);
    note.textContent = `Days are in UTC. Costs are estimates${levels ? ` from the prices of ${levels.pricesDate}` : ""}, and ≥ marks a sum that leaves out models with no known price.`;
  };
  const refresh = keepFresh(context, [], load);
  const timer = setInterval(() => document.hidden || refresh(), POLL_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return h(
    "section",
    "usage page",
    h("header", {}, h("h1", {}, "Usage"), measures.element, periods.element),
    figures,
    h("section", "panel card", plotTitle, plot),
    h("div", "panels", level.element, model.element, person.element, day.element),
    note,
  );
}

/**
 * @param {UsageInfo[]} parts
 * @returns {Amount}
 */
function sum(parts) {
  const unpricedTokens = TOKENS.total(parts.filter(({ costUsd }) => costUsd === null));
  const known = COST.total(parts);
  return {
    tokens: TOKENS.total(parts),
    costUsd: known || !unpricedTokens ? known : null,
    unpricedTokens,
  };
}

/**
 * @param {Amount} total
 * @param {UsageReport} [report]
 */
function figuresOf(total, report) {
  const figures = [
    ["Cost", cost(total)],
    ["Tokens", compact(total.tokens)],
  ];
  if (report) {
    figures.push(
      ["Thinking tokens", compact(report.total.thinking)],
      ["Model calls", whole(report.total.calls)],
    );
  }
  return figures.map(([name, value]) => h("div", "card", h("dt", {}, name), h("dd", {}, value)));
}

/** @type {(rows: Row[], measure: Measure) => Row[]} */
const largestFirst = (rows, { total }) => rows.toSorted((a, b) => total([b]) - total([a]));

/** @type {(report: UsageReport, measure: Measure) => Row[]} */
const rowsOf = ({ rows }, measure) =>
  largestFirst(
    rows.map(({ key, name, used }) => ({
      ...used,
      title: name || key || "Not recorded",
      detail: name && key,
    })),
    measure,
  );

/** @type {(parts: UsageInfo[], measure: Measure) => Row[]} */
const levelRows = (parts, measure) =>
  largestFirst(
    [...new Set(parts.map(({ level }) => level))].map((title) => ({
      title,
      ...sum(parts.filter(({ level }) => level === title)),
    })),
    measure,
  );

/**
 * A row of buttons, one of which is pressed.
 * @template Choice
 * @param {string} name
 * @param {Choice[]} choices
 * @param {(choice: Choice) => string} label
 * @param {(choice: Choice) => void} choose
 */
function toggles(name, choices, label, choose) {
  const buttons = choices.map((one) => h("button", { onclick: () => choose(one) }, label(one)));
  return {
    element: h("div", { className: "toggles", role: "group", ariaLabel: name }, ...buttons),
    /** @param {Choice} chosen */
    show: (chosen) =>
      buttons.forEach((button, index) => (button.ariaPressed = String(choices[index] === chosen))),
  };
}

/**
 * A table of amounts. It shows its first rows until the rest are asked for.
 * @param {string} name
 */
function breakdown(name) {
  const titles = [name, "Tokens", "Cost"].map((title) => h("th", { scope: "col" }, title));
  const body = h("tbody");
  const empty = h("p", "empty");
  const more = h("button", { hidden: true });
  let all = false;
  let draw = () => {};
  more.onclick = () => {
    all = !all;
    draw();
  };
  const table = h("table", {}, h("thead", {}, h("tr", {}, ...titles)), body);
  return {
    element: h(
      "section",
      { className: "panel card", ariaLabel: `By ${name.toLowerCase()}` },
      table,
      empty,
      more,
    ),
    /** @type {(rows: Row[] | undefined, measure: Measure) => void} */
    show(rows, measure) {
      empty.textContent = rows ? "Nothing was used in this period." : NEEDS_ADMIN;
      const known = rows ?? [];
      const most = known.reduce((most, row) => Math.max(most, measure.total([row])), 0);
      empty.hidden = known.length > 0;
      more.hidden = known.length <= FIRST_ROWS;
      draw = () => {
        const shown = all ? known : known.slice(0, FIRST_ROWS);
        fill(body, ...shown.map((row) => tableRow(row, most && measure.total([row]) / most)));
        more.textContent = all ? "Show fewer" : `Show all ${whole(known.length)}`;
      };
      draw();
    },
  };
}

/**
 * @param {Row} row
 * @param {number} share The length of its bar, from 0 to 1.
 */
function tableRow(row, share) {
  const bar = h("i", row.level ? { "data-level": row.level } : {});
  bar.style.width = `${100 * share}%`;
  const name = h(
    "th",
    { scope: "row" },
    h("bdi", {}, row.title),
    row.detail && " ",
    row.detail && h("small", {}, row.detail),
    bar,
  );
  return h("tr", {}, name, h("td", {}, whole(row.tokens)), h("td", {}, cost(row)));
}
