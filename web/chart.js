// Tokens by day, stacked by thinking level.

import { fill, h } from "./dom.js";
import { capital, compact, whole } from "./format.js";

/** @import { UsageInfo } from "./protocol.js" */

export const DAYS = 30;
const DAY_MS = 86_400_000;
const LEVELS = ["off", "minimal", "low", "medium", "adaptive", "high", "xhigh", "max", "ultra"];
const dayFormat = new Intl.DateTimeFormat("en", {
  month: "short",
  day: "numeric",
  timeZone: "UTC",
});

/** @param {UsageInfo[]} usage */
export const total = (usage) => usage.reduce((sum, { tokens }) => sum + tokens, 0);

/**
 * The usage of each of the last UTC days, today last.
 * @param {UsageInfo[]} usage
 */
export function byDay(usage) {
  const ranked = usage.toSorted((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
  return Array.from({ length: DAYS }, (_, index) => {
    const date = new Date(Date.now() - (DAYS - 1 - index) * DAY_MS);
    const parts = ranked.filter(({ day }) => date.toISOString().startsWith(day));
    return { name: dayFormat.format(date), parts };
  });
}

/**
 * The smallest round axis step for which four steps reach `most`.
 * @param {number} most
 */
function step(most) {
  const power = 10 ** Math.max(0, Math.floor(Math.log10(most / 4)));
  return power * ([1, 2, 5].find((factor) => 4 * factor * power >= most) ?? 10);
}

/**
 * The chart. Its legend adds up all days, or the one chosen by pointer or arrow keys.
 * @param {UsageInfo[]} usage
 */
export function chart(usage) {
  const days = byDay(usage);
  const most = Math.max(...days.map(({ parts }) => total(parts)));
  if (most === 0) return h("p", "empty", `No tokens were used in the last ${DAYS} days.`);
  const steps = Math.ceil(most / step(most));
  const share = (/** @type {number} */ tokens) => `${(100 * tokens) / (steps * step(most))}%`;

  const rules = Array.from({ length: steps + 1 }, (_, index) => {
    const rule = h("div", "rule", h("span", {}, compact(index * step(most))));
    rule.style.bottom = share(index * step(most));
    return rule;
  });
  const columns = days.map(({ name, parts }, index) => {
    const bars = parts.map(({ level, tokens }) => {
      const bar = h("i", { "data-level": level });
      bar.style.height = share(tokens);
      return bar;
    });
    const label = (DAYS - 1 - index) % 7 === 0 && h("span", {}, name);
    return h("div", { className: "day", onpointerenter: () => choose(index) }, ...bars, label);
  });
  const legend = h("p", { className: "legend", role: "status" });
  let chosen = -1;

  /** @param {number} index -1 for all days. */
  function choose(index) {
    columns[chosen]?.classList.remove("chosen");
    columns[(chosen = index)]?.classList.add("chosen");
    const all = { name: `${DAYS} days`, parts: days.flatMap(({ parts }) => parts) };
    const { name, parts } = days[index] ?? all;
    const levels = LEVELS.map((level) => {
      const tokens = total(parts.filter((part) => part.level === level));
      const amount = h("b", { title: whole(tokens) }, compact(tokens));
      return tokens > 0 && h("span", { "data-level": level }, `${capital(level)} `, amount);
    });
    fill(legend, h("span", {}, `${name} `, h("b", {}, whole(total(parts)))), ...levels);
  }

  const stack = h(
    "div",
    {
      className: "days",
      tabIndex: 0,
      role: "group",
      ariaLabel: "Tokens by day; the arrow keys choose one",
      onfocus: () => choose(chosen < 0 ? DAYS - 1 : chosen),
      onblur: () => choose(-1),
      onpointerleave: () => choose(-1),
      onkeydown: ({ key }) => {
        if (key === "ArrowLeft") choose(chosen > 0 ? chosen - 1 : DAYS - 1);
        if (key === "ArrowRight") choose((chosen + 1) % DAYS);
      },
    },
    ...columns,
  );
  choose(-1);
  return h("figure", "chart", h("div", "plot", ...rules, stack), legend);
}
