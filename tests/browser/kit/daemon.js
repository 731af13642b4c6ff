import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { serve } from "./serve.js";
import { until } from "./until.js";

const BINARY = process.env.THINKD_BIN ?? join(import.meta.dirname, "../../../target/debug/thinkd");

/** The real binary, with a clean environment and a folder of its own. It is not yet started. */
export async function daemon(t, config, variables = {}) {
  const folder = await mkdtemp(join(tmpdir(), "thinkd-browser-"));
  const state = join(folder, "state");
  const file = join(folder, "thinkd.json");
  const env = { PATH: "/usr/bin:/bin", HOME: folder, THINKD_STATE_DIR: state, THINKD_CONFIG: file };
  // With no model set up, the daemon would ask the machine's own Ollama.
  env.OLLAMA_HOST = await serve(t, (_path, _body, response) => response.writeHead(404).end());
  Object.assign(env, variables);
  let child;
  const it = {
    folder,
    config,
    save: () => writeFile(file, JSON.stringify(config)),

    /** After a stop, it comes back on the same port. */
    async start() {
      await it.save();
      let log = "";
      child = spawn(BINARY, ["run"], { env, stdio: ["ignore", "ignore", "pipe"] });
      child.stderr.on("data", (more) => (log += more));
      await until(async () => {
        const address = await readFile(join(state, "gateway-address"), "utf8");
        it.url = new URL(address.trim().replace(/^ws/, "http")).href;
        await fetch(`${it.url}healthz`);
      }).catch((cause) => Promise.reject(new Error(`thinkd did not start:\n${log}`, { cause })));
    },

    async stop() {
      if (it.url) config.gateway.port = Number(new URL(it.url).port);
      if (child?.kill("SIGKILL")) await once(child, "exit");
    },
  };
  await it.save();
  t.after(async () => {
    await it.stop();
    await rm(folder, { recursive: true });
  });
  return it;
}
