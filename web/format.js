// Formats numbers, times and names for display.

const LANGUAGE = "en";
const compactFormat = new Intl.NumberFormat(LANGUAGE, {
  notation: "compact",
  maximumSignificantDigits: 3,
});
const relativeFormat = new Intl.RelativeTimeFormat(LANGUAGE, { style: "narrow" });

/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
];

/** @param {number} number */
export const whole = (number) => number.toLocaleString(LANGUAGE);

/** @param {number} number */
export const compact = (number) => compactFormat.format(number);

/** @param {number} amount Below ten cents, it keeps two significant digits. */
export const dollars = (amount) =>
  amount.toLocaleString(LANGUAGE, {
    style: "currency",
    currency: "USD",
    ...(amount > 0 && amount < 0.1 && { maximumSignificantDigits: 2 }),
  });

/** @param {unknown[]} parts Those that are empty are left out. */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} word */
export const capital = (word) => word.charAt(0).toUpperCase() + word.slice(1);

/** @param {unknown} error */
export const reason = (error) => capital(error instanceof Error ? error.message : String(error));

/**
 * A length of time in its two largest units, such as `3h 20m`.
 * @param {number} ms
 */
export function duration(ms) {
  const parts = UNITS.flatMap(([unit, size], index) => {
    const count = Math.floor((ms % (UNITS[index - 1]?.[1] ?? Infinity)) / size);
    return count ? `${count}${unit[0]}` : [];
  });
  return parts.slice(0, 2).join(" ") || "0s";
}

/**
 * A time relative to now, such as `5m ago` or `in 2h`.
 * @param {number} at Milliseconds since 1970.
 */
export function relative(at) {
  const distance = at - Date.now();
  const found = UNITS.slice(0, -1).find(([, size]) => Math.abs(distance) >= size);
  if (!found) return distance > 0 ? "in <1m" : "just now";
  return relativeFormat.format(Math.trunc(distance / found[1]), found[0]);
}

/**
 * The two parts of `agent:<agent>:<name>`.
 * @param {string} key
 */
export function keyParts(key) {
  const [, agent = "", name = key] = key.match(/^agent:([^:]*):(.*)$/s) ?? [];
  return { agent, name };
}
