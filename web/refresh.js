// Keeps the page up to date, without letting bursts of events become bursts of work.

import { ConnectionError } from "./gateway.js";

/** @import { Events } from "./protocol.js" */
/** @import { Gateway } from "./gateway.js" */

/**
 * What each view and panel is given.
 * @typedef {object} Context
 * @property {Gateway} gateway
 * @property {AbortSignal} signal Aborts when the view is closed.
 * @property {(error: unknown) => void} showError Shows an error at the top of the page.
 */

/**
 * Runs `load` now, after each reconnection, and after each of `events`.
 * @param {Context} context
 * @param {(keyof Events)[]} events
 * @param {() => Promise<unknown>} load
 * @param {number} [pauseMs]
 * @returns {() => void} Requests another run.
 */
export function keepFresh({ gateway, signal, showError }, events, load, pauseMs = 0) {
  const refresh = throttled(async () => {
    try {
      if (!signal.aborted) await load();
    } catch (error) {
      if (!(error instanceof ConnectionError || signal.aborted)) showError(error);
    }
  }, pauseMs);
  for (const event of events) gateway.on(event, refresh, signal);
  gateway.on("up", refresh, signal);
  refresh();
  return refresh;
}

/**
 * Runs `work` on request, one run at a time and `pauseMs` apart. Requests during a run share
 * one further run.
 * @param {() => Promise<unknown>} work
 * @param {number} pauseMs
 */
function throttled(work, pauseMs) {
  let running = false;
  let requested = false;
  return async () => {
    requested = true;
    if (running) return;
    running = true;
    while (requested) {
      requested = false;
      await work();
      await new Promise((resume) => setTimeout(resume, pauseMs));
    }
    running = false;
  };
}

/**
 * Runs `draw` before the next frame, however often it is requested for.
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
