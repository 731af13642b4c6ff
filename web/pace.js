// Keeps the page up to date, without letting bursts of events become bursts of work.

import { Lost } from "./gateway.js";

/** @import { Events } from "./protocol.js" */
/** @import { Gateway } from "./gateway.js" */

/**
 * What a part of the page lives in.
 * @typedef {object} Context
 * @property {Gateway} gateway
 * @property {AbortSignal} signal Aborts when the part leaves the page.
 * @property {(error: unknown) => void} complain Shows a fault that has no better place.
 */

/**
 * Runs `load` now, after each reconnection, and after each of `events`.
 * @param {Context} context
 * @param {(keyof Events)[]} events
 * @param {() => Promise<unknown>} load
 * @param {number} [pauseMs]
 * @returns {() => void} Asks for another run.
 */
export function keepFresh({ gateway, signal, complain }, events, load, pauseMs = 0) {
  const refresh = paced(async () => {
    try {
      if (!signal.aborted) await load();
    } catch (error) {
      if (!(error instanceof Lost || signal.aborted)) complain(error);
    }
  }, pauseMs);
  for (const event of events) gateway.on(event, refresh, signal);
  gateway.on("up", refresh, signal);
  refresh();
  return refresh;
}

/**
 * Runs `work` when asked, one run at a time and `pauseMs` apart. Asks that come meanwhile share
 * one further run.
 * @param {() => Promise<unknown>} work
 * @param {number} pauseMs
 */
function paced(work, pauseMs) {
  let running = false;
  let asked = false;
  return async () => {
    asked = true;
    if (running) return;
    running = true;
    while (asked) {
      asked = false;
      await work();
      await new Promise((resume) => setTimeout(resume, pauseMs));
    }
    running = false;
  };
}

/**
 * Runs `draw` before the next frame, however often it is asked for.
 * @param {() => void} draw
 */
export function perFrame(draw) {
  let frame = 0;
  return () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      draw();
    });
  };
}
