// Uses the gateway through the client whose path is the argument, and prints what it saw.
const { OpenClawClient } = await import(process.argv[2]);
const client = new OpenClawClient({
  url: process.env.GATEWAY_URL,
  token: process.env.GATEWAY_TOKEN,
  autoReconnect: false,
});
await client.connect();

const patch = (fields) => client.request("sessions.patch", { key: "main", ...fields });
const seen = {
  reply: await client.chatSync("I am Ana.", { thinking: "low" }),
  patched: (await patch({ thinkingLevel: "high" })).payload,
  steered: await client.chatSync("Once more.", { provider: "fake", model: "wide" }),
  directive: await client.chatSync("/t minimal"),
  list: await client.sessions.list({ limit: 10 }),
  history: await client.sessions.history("main", { limit: 10 }),
  failure: await Array.fromAsync(client.chat("And now?")),
  forbidden: await patch({ verboseLevel: "on" }).catch((error) => error.message),
  compacted: await client.chatSync("/compact"),
};
await client.disconnect();
console.log(JSON.stringify(seen));
