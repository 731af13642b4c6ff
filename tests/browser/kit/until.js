import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";

export const PATIENCE_MS = 20_000;

/** Tries `check` until it no longer throws, and gives its result. */
export async function until(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(20);
    }
  }
}

/** Waits until `read` gives `expected`. */
export const becomes = (read, expected) =>
  until(async () => assert.deepEqual(await read(), expected));

/** Waits until the elements of `locator` show exactly these texts. */
export const shows = (locator, ...texts) => becomes(() => locator.allInnerTexts(), texts);

/** Waits until `locator` has one element, whose text matches `pattern`. */
export const matches = (locator, pattern) =>
  until(async () => assert.match(await locator.innerText(), pattern));
