// Tokens or cost by day, stacked by thinking level.

import { fill, h } from "./dom.js";
import { capital, compact, dollars, whole } from "./format.js";

/** @import { UsageInfo } from "./protocol.js" */

const DAY_MS = 86_400_000;
const LEVELS = ["off", "minimal", "low", "medium", "adaptive", "high", "xhigh", "max", "ultra"];
const dayFormat = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

/**
 * @typedef {object} Measure
 * @property {string} name
 * @property {(parts: {tokens: number, costUsd: number | null}[]) => number} total
 * @property {(amount: number) => string} short
 * @property {(amount: number) => string} exact
 * @property {number} leastStep The least distance between two lines of the axis.
 * @property {string} whenZero
 */

/** @type {Measure} */
export const TOKENS = {
  name: "Tokens",
  total: (parts) => parts.reduce((sum, { tokens }) => sum + tokens, 0),
  short: compact,
  exact: whole,
  leastStep: 1,
  whenZero: "No tokens were used",
};

/** @type {Measure} */
export const COST = {
  name: "Cost",
  total: (parts) => parts.reduce((sum, { costUsd }) => sum + (costUsd ?? 0), 0),
  short: dollars,
  exact: dollars,
  leastStep: 0.001,
  whenZero: "There was no known cost",
};

/**
 * The usage of each of the last `count` UTC days, today last.
 * @param {UsageInfo[]} usage
 * @param {number} count
 */
export function byDay(usage, count) {
  const ranked = usage.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  return Array.from({ length: count }, (_, index) => {
    const date = new Date(Date.now() - (count - 1 - index) * DAY_MS);
    const iso = date.toISOString();
    return { name: dayFormat.format(date), parts: ranked.filter(({ day }) => iso.startsWith(day)) };
  });
}

/**
 * The smallest round axis step for which four steps reach `most`.
 * @param {number} most
 * @param {number} least
 */
function axisStep(most, least) {
  const power = Math.max(least, 10 ** Math.floor(Math.log10(most / 4)));
  return power * ([1, 2, 5].find((factor) => 4 * factor * power >= most) ?? 10);
}

/**
 * The chart. Its legend adds up all days, or the one chosen by pointer, touch or arrow keys.
 * @param {UsageInfo[]} usage
 * @param {number} count How many days it shows.
 * @param {Measure} measure
 */
export function chart(usage, count, { name: title, total, short, exact, leastStep, whenZero }) {
  const days = byDay(usage, count);
  const most = Math.max(...days.map(({ parts }) => total(parts)));
  if (most === 0) return h("p", "empty", `${whenZero} in the last ${count} days.`);
  const step = axisStep(most, leastStep);
  const steps = Math.ceil(most / step);
  const share = (/** @type {number} */ amount) => `${(100 * amount) / (steps * step)}%`;

  const rules = Array.from({ length: steps + 1 }, (_, index) => {
    const rule = h("div", "rule", h("span", {}, short(index * step)));
    rule.style.bottom = share(index * step);
    return rule;
  });
  const columns = days.map(({ name, parts }, index) => {
    const bars = parts
      .filter((part) => total([part]) > 0)
      .map((part) => {
        const bar = h("i", { "data-level": part.level });
        bar.style.height = share(total([part]));
        return bar;
      });
    const isLabelled = (count - 1 - index) % Math.ceil(count / 3.5) === 0;
    return h("div", "day", ...bars, isLabelled && h("span", {}, name));
  });
  const legend = h("p", { className: "legend", role: "status" });
  let chosen = -1;

  /** @param {number} index -1 for all days. */
  function choose(index) {
    columns[chosen]?.classList.remove("chosen");
    columns[(chosen = index)]?.classList.add("chosen");
    const all = { name: `${count} days`, parts: days.flatMap(({ parts }) => parts) };
    const { name, parts } = days[index] ?? all;
    const levels = LEVELS.map((level) => {
      const sum = total(parts.filter((part) => part.level === level));
      const amount = h("b", { title: exact(sum) }, short(sum));
      return sum > 0 && h("span", { "data-level": level }, `${capital(level)} `, amount);
    });
    fill(legend, h("span", {}, `${name} `, h("b", {}, exact(total(parts)))), ...levels);
  }

  /** @param {PointerEvent} event A finger may slide across days that are too narrow to tap. */
  const point = ({ clientX }) => {
    const { left, width } = stack.getBoundingClientRect();
    const index = Math.min(Math.max(Math.floor((count * (clientX - left)) / width), 0), count - 1);
    if (index !== chosen) choose(index);
  };
  const stack = h(
    "div",
    {
      className: "days",
      tabIndex: 0,
      role: "group",
      ariaLabel: `${title} by day; the arrow keys choose one`,
      onfocus: () => choose(chosen < 0 ? count - 1 : chosen),
      onblur: () => choose(-1),
      onpointerdown: point,
      onpointermove: point,
      // A finger leaves as soon as it is lifted, which is when the legend can be read.
      onpointerleave: ({ pointerType }) => void (pointerType === "mouse" && choose(-1)),
      onkeydown: ({ key }) => {
        if (key === "ArrowLeft") choose(chosen > 0 ? chosen - 1 : count - 1);
        if (key === "ArrowRight") choose((chosen + 1) % count);
      },
    },
    ...columns,
  );
  choose(-1);
  return h("figure", "chart", h("div", "plot", ...rules, stack), legend);
}
