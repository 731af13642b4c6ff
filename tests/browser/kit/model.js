import { serve } from "./serve.js";

/** A step of a scripted reply that holds back the rest until it is opened. */
export function gate() {
  const { promise, resolve } = Promise.withResolvers();
  return Object.assign(promise, { open: resolve });
}

export const thought = (text) => ({ reasoning_content: text });

export const toolCall = (name, input) => ({
  tool_calls: [
    {
      index: 0,
      id: `call_${crypto.randomUUID()}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    },
  ],
});

/** A Chat Completions server. It gives its scripted replies in order, and after them "Done.". */
export async function fakeModel(t) {
  const replies = [];
  const requests = [];
  const url = await serve(t, async (path, body, response) => {
    if (!path.endsWith("/chat/completions")) return response.writeHead(404).end();
    requests.push(body);
    const steps = replies.shift() ?? ["Done."];
    if (steps[0].status) {
      const { headers, ...error } = steps[0];
      return response.writeHead(error.status, headers).end(JSON.stringify({ error }));
    }
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`);
    response.writeHead(200, { "content-type": "text/event-stream" }).flushHeaders();
    for (const step of steps) {
      const delta = typeof step === "string" ? { content: step } : step;
      if (step instanceof Promise) await step;
      else send({ choices: [{ index: 0, delta }] });
    }
    const reason = steps.some((step) => step.tool_calls) ? "tool_calls" : "stop";
    send({
      choices: [{ index: 0, delta: {}, finish_reason: reason }],
      usage: { prompt_tokens: 100, completion_tokens: 20 },
    });
    response.end("data: [DONE]\n\n");
  });
  return {
    url,
    requests,
    /** Each step is text, a `thought`, a `toolCall` or a `gate`; or one `{status, message, headers?}`. */
    reply: (...steps) => replies.push(steps),
  };
}
