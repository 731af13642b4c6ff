// The screens other than the chat. Each is a module and a style sheet of the same name, which are
// loaded when it is first opened.

import { h } from "./dom.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Context } from "./refresh.js" */
/** @typedef {(context: Context) => HTMLElement} BuildScreen */

/** @type {Record<string, () => Promise<BuildScreen>>} */
const SCREENS = {
  sessions: async () => (await import("./sessions.js")).sessionsView,
  agents: async () => (await import("./agents.js")).agentsView,
  people: async () => (await import("./people.js")).peopleView,
  usage: async () => (await import("./usage.js")).usageView,
  overview: async () => (await import("./overview.js")).overviewView,
};

/** @type {Map<string, Promise<BuildScreen>>} */
const loaded = new Map();

/** @param {string} name */
export const isScreen = (name) => Object.hasOwn(SCREENS, name);

/**
 * @param {Gateway} gateway
 * @param {string} name
 */
export function loadScreen(gateway, name) {
  const screen = loaded.get(name) ?? load(gateway, name);
  loaded.set(name, screen);
  return screen;
}

/**
 * @param {Gateway} gateway
 * @param {string} name
 */
async function load(gateway, name) {
  // A browser does not try a failed import again, so wait until the daemon is there.
  if (!gateway.up) await new Promise((resume) => gateway.on("up", resume));
  const styled = new Promise((onload, onerror) =>
    document.head.append(h("link", { rel: "stylesheet", href: `${name}.css`, onload, onerror })),
  );
  const [build] = await Promise.all([SCREENS[name](), styled]);
  return build;
}
