import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/** Serves JSON requests on a free loopback port until the test `t` ends, and gives the address. */
export async function serve(t, handle) {
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const isForm = request.headers["content-type"]?.startsWith("multipart/");
    await handle(request.url, isForm ? body : JSON.parse(body || "{}"), response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
