import assert from "node:assert/strict";
import { after } from "node:test";

import { launch } from "./browser.js";
import { daemon } from "./daemon.js";
import { fakeModel } from "./model.js";
import { tab } from "./tab.js";
import { BOT_TOKEN, fakeTelegram } from "./telegram.js";
import { PATIENCE_MS } from "./until.js";

export const TOKENS = { admin: "admin+token/with=signs", write: "write-token", read: "read-token" };
/** The one person whom the Telegram bot knows, and their session. */
export const FRIEND = 7;
export const FRIEND_KEY = `agent:main:telegram:direct:${FRIEND}`;

const browser = await launch();
after(() => browser.close());

const configFor = (model, telegram) => ({
  gateway: {
    port: 0,
    auth: {
      token: TOKENS.admin,
      tokens: ["write", "read"].map((name) => ({
        token: TOKENS[name],
        scopes: [`operator.${name}`],
      })),
    },
  },
  // Most tests count on one answer for each message, however fast they write.
  messages: { queue: { mode: "followup" } },
  agents: {
    defaults: { model: "demo/sage", thinkingDefault: "high", heartbeat: { every: "0m" } },
  },
  models: {
    profiles: {
      deep: { extends: "generic", offers: ["off", "low", "max"], labels: { max: "maximum" } },
    },
    providers: {
      demo: {
        baseUrl: `${model.url}/v1`,
        apiKey: "dummy",
        api: "openai-completions",
        models: [
          { id: "sage", reasoning: true, compat: { supportsReasoningEffort: true } },
          { id: "deep", reasoning: true, profile: "deep" },
          { id: "plain", reasoning: false },
        ],
      },
    },
  },
  channels: { telegram: { botToken: BOT_TOKEN, apiRoot: telegram.url, allowFrom: [FRIEND] } },
});

/**
 * A daemon with a fake model and a fake Telegram, and a browser profile, all for one test. The test
 * fails if a page throws, breaks its content security policy, or asks another host for anything.
 */
export async function stage(t, { configure, profile, env } = {}) {
  const context = await browser.newContext(profile);
  context.setDefaultTimeout(PATIENCE_MS);
  t.after(() => context.close());
  const [model, telegram] = await Promise.all([fakeModel(t), fakeTelegram(t)]);
  const config = configFor(model, telegram);
  configure?.(config);
  const thinkd = await daemon(t, config, env);
  await thinkd.start();

  const faults = [];
  context.on("weberror", (fault) => {
    const { stack } = fault.error();
    // Firefox reports a socket that fails or is cut as an error of the page.
    if (!/^(Firefox can.t establish a connection|The connection to ws:)/.test(stack))
      faults.push(stack);
  });
  context.on(
    "request",
    (request) =>
      request
        .url()
        .replace(/^blob:/, "")
        .startsWith(thinkd.url) || faults.push(request.url()),
  );
  context.on(
    "console",
    (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()),
  );
  t.after(() => assert.deepEqual(faults, []));

  /** Opens a tab at the address with this fragment. */
  const visit = async (fragment) => {
    const it = await tab(await context.newPage());
    await it.page.goto(thinkd.url + fragment);
    return it;
  };
  /** Signs in, and opens a view. */
  const open = async (view = "chat", token = TOKENS.admin) => {
    const it = await visit(`#token=${encodeURIComponent(token)}`);
    await it.ready();
    if (view !== "chat") await it.go(view);
    return it;
  };
  return { context, thinkd, model, telegram, visit, open };
}
