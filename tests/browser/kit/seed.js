import assert from "node:assert/strict";
import { on } from "node:events";

const PIECE = 512 * 1024;

/** Connects with the admin's token, and gives a function that calls a method. */
export async function client(t, thinkd) {
  const socket = new WebSocket(thinkd.url.replace("http", "ws"));
  t.after(() => socket.close());
  const frames = on(socket, "message");
  const next = async () => JSON.parse((await frames.next()).value[0].data);
  const call = async (method, params) => {
    socket.send(JSON.stringify({ type: "req", id: method, method, params }));
    let frame;
    do frame = await next();
    while (frame.type !== "res");
    assert.ok(frame.ok, JSON.stringify(frame.error));
    return frame.payload;
  };
  await next();
  const auth = { token: thinkd.config.gateway.auth.token };
  await call("connect", { minProtocol: 4, maxProtocol: 4, scopes: ["operator.admin"], auth });
  return call;
}

/**
 * Fills the store by importing an export. A session is `{key, updatedAt, overrides?, said?}`, where
 * `said` is questions and replies by turns. `usage` is `[days ago, level, tokens]`. `paired` is a
 * number of people, whose Telegram ids start at 1000.
 */
export async function seed(t, thinkd, { sessions = [], usage = [], paired = 0 }) {
  const values = usage.map(([ago, level, tokens]) => {
    const day = new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
    return { value: { key: `usage/${day}/${level}`, content: { json: tokens } } };
  });
  for (let id = 1000; id < 1000 + paired; id++) {
    const account = { channel: "telegram", id: "default" };
    const json = {
      person: { channel: "telegram", id: `${id}` },
      name: `Person ${id}`,
      account,
      owner: false,
    };
    values.push({ value: { key: `paired/telegram/${id}`, content: { json } } });
  }
  const lines = [
    { thinkdExport: 1 },
    ...values,
    ...sessions.flatMap(sessionLines),
    { end: { sessions: sessions.length, values: values.length, seen: 0 } },
  ];
  const bytes = Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(""));
  const call = await client(t, thinkd);
  for (let at = 0; at < bytes.length; at += PIECE) {
    const data = bytes.toString("base64", at, at + PIECE);
    await call("sessions.import", { start: at === 0, data, end: at + PIECE >= bytes.length });
  }
}

function sessionLines({ key, updatedAt, overrides, said = [] }) {
  const record = { overrides, updatedAt, log: { end: said.length } };
  const items = said.map((text, index) => {
    const entry = { [index % 2 ? "reply" : "question"]: { text } };
    return { item: { list: "log", index, content: { json: entry } } };
  });
  return [
    { session: { key, updatedAt, items: items.length, content: { json: record } } },
    ...items,
  ];
}

/** The sessions `person-0`, `person-1` and so on, the latest first. */
export const people = (count) =>
  Array.from({ length: count }, (_, index) => ({
    key: `agent:main:person-${index}`,
    updatedAt: Date.now() - 60_000 * (index + 1),
  }));
