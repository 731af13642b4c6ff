// The page with real model servers, which `.ci/programs` installs.

import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";

import { serve } from "./kit/serve.js";
import { stage } from "./kit/stage.js";
import { matches, until } from "./kit/until.js";

const PROGRAMS = resolve(process.env.THINKD_TEST_PROGRAMS ?? "target/programs");
const MODEL = join(PROGRAMS, "smol/smol.gguf");
/** A small machine needs this long to read the system prompt. */
const REPLY_MS = 300_000;

/** Starts `program` on a free port, and waits until `path` answers there. */
async function modelServer(t, program, argumentsFor, path) {
  const probe = createServer().listen(0, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address();
  await once(probe.close(), "close");
  const url = `http://127.0.0.1:${port}`;
  const cwd = await mkdtemp(join(tmpdir(), "thinkd-model-"));
  const env = { PATH: "/usr/bin:/bin", HOME: cwd, OLLAMA_HOST: url, OLLAMA_NO_CLOUD: "1" };
  const binary = join(PROGRAMS, "bin", program);
  const child = spawn(binary, argumentsFor(port), { cwd, env, stdio: "ignore" });
  t.after(async () => {
    if (child.kill()) await once(child, "exit");
    await rm(cwd, { recursive: true });
  });
  await until(async () => assert.ok((await fetch(url + path)).ok));
  return { url, cwd, run: (...rest) => promisify(execFile)(binary, rest, { cwd, env }) };
}

/** Passes requests on to `url` unchanged, and keeps the last JSON line of each reply of `path`. */
async function recorder(t, url, path) {
  const ends = [];
  const address = await serve(t, async (asked, body, response) => {
    const { method } = response.req;
    const init = method === "POST" ? { method, body: JSON.stringify(body) } : {};
    const reply = await fetch(url + asked, init);
    const chunks = [];
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") });
    for await (const chunk of reply.body) {
      chunks.push(chunk);
      response.write(chunk);
    }
    if (asked === path) ends.push(JSON.parse(`${Buffer.concat(chunks)}`.match(/\{.*/g).at(-1)));
    response.end();
  });
  return { address, ends };
}

/** Asks two questions, and compares each footer with what `counted` reads from the server. */
async function converse(tab, counted) {
  await tab.send("/usage on");
  for (const [index, question] of ["What is the capital of France?", "And of Italy?"].entries()) {
    await tab.send(question);
    await tab.answers.nth(index).waitFor({ timeout: REPLY_MS });
    const text = (await tab.answers.nth(index).innerText()).replaceAll(",", "");
    const [, answer, input, output] = text.match(/^(.*)\n.* · (\d+) input.* · (\d+) tokens/s);
    assert.match(answer, /\w/);
    assert.deepEqual([input, output].map(Number), await until(() => counted(index)));
  }
  const answers = await tab.answers.allInnerTexts();
  await tab.page.reload();
  await tab.answers.nth(1).waitFor();
  assert.deepEqual(await tab.answers.allInnerTexts(), answers);
}

test("llama-server answers with only its address set, and the page shows its token counts", async (t) => {
  const options = "--host 127.0.0.1 -c 8192 -np 1 -t 1 -n 24 --temp 0".split(" ");
  const argumentsFor = (port) => ["-m", MODEL, "--port", port, ...options];
  const server = await modelServer(t, "llama-server", argumentsFor, "/health");
  const { address, ends } = await recorder(t, server.url, "/v1/chat/completions");
  const configure = (config) => {
    for (const key of ["agents", "channels", "messages"]) delete config[key];
    config.models = {
      providers: { local: { baseUrl: `${address}/v1`, models: [{ id: "smol" }] } },
    };
  };
  const tab = await (await stage(t, { configure })).open();
  await tab.picks("Model", "Inherited: local/smol");
  // These are the server's timings, and not the usage that the daemon reads.
  await converse(tab, (index) => {
    const { cache_n, prompt_n, predicted_n } = ends[index].timings;
    return [cache_n + prompt_n, predicted_n];
  });
});

test("Ollama answers with no model config, and the page shows its token counts", async (t) => {
  const server = await modelServer(t, "ollama", () => ["serve"], "/");
  const parameters = ["temperature 0", "num_predict 24", "num_thread 1"];
  const lines = [`FROM ${MODEL}`, ...parameters.map((one) => `PARAMETER ${one}`)];
  await writeFile(join(server.cwd, "Modelfile"), lines.join("\n"));
  await server.run("create", "smol");
  const { address, ends } = await recorder(t, server.url, "/api/chat");
  const configure = (config) =>
    ["agents", "channels", "messages", "models"].forEach((key) => delete config[key]);
  const tab = await (await stage(t, { configure, env: { OLLAMA_HOST: address } })).open();
  await matches(tab.picker("Model").locator("option:checked"), /Inherited: ollama\/smol/);
  await converse(tab, (index) => [ends[index].prompt_eval_count, ends[index].eval_count]);
});
