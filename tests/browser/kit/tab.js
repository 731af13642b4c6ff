import { becomes } from "./until.js";

/** A tab, with what a person does in it. Its socket reaches the real gateway through `wire`. */
export async function tab(page) {
  const wire = await tap(page);
  const box = page.getByRole("textbox", { name: "Message" });
  const picker = (name) => page.getByRole("combobox", { name, exact: true });
  const it = {
    page,
    wire,
    box,
    picker,
    answers: page.locator(".answer"),
    questions: page.locator(".question"),
    notices: page.locator(".notice"),
    problem: page.locator(".problem:visible"),
    button: (name) => page.getByRole("button", { name, exact: true }),
    panel: (name) => page.getByRole("region", { name }),
    options: (name) => picker(name).locator("option").allTextContents(),
    choose: (name, label) => picker(name).selectOption({ label }),
    picks: (name, label) =>
      becomes(() => picker(name).locator("option:checked").allTextContents(), [label]),
    /** Waits until the chat shows its session. */
    ready: () => page.locator(".welcome:visible, .messages > *").first().waitFor(),
    async go(view) {
      await page.evaluate(
        (view) =>
          new Promise((shown) => {
            addEventListener("hashchange", () => shown(), { once: true });
            location.hash = `#/${view}`;
          }),
        view,
      );
      if (view.startsWith("chat")) await it.ready();
      else await page.locator("main > .page").waitFor();
    },
    async submit(text) {
      await box.fill(text);
      await box.press("Enter");
    },
    /** Submits a message, and waits until it has been accepted. */
    async send(text) {
      await it.submit(text);
      await becomes(() => box.inputValue(), "");
    },
  };
  return it;
}

/** Lets a test see, delay, change and cut what passes between a page and the gateway. */
async function tap(page) {
  let close;
  const wire = {
    addresses: [],
    requests: [],
    blocked: false,
    /** Gives the request to pass on. It may take its time; later requests overtake it. */
    outward: (request) => request,
    /** Says whether a frame reaches the page. */
    inward: () => true,
    sent: (method) => wire.requests.filter((one) => one.method === method).map((one) => one.params),
    async cut() {
      wire.blocked = true;
      await close();
      await page.locator("#offline").waitFor();
    },
    async mend() {
      wire.blocked = false;
      await page.locator("#offline").waitFor({ state: "hidden" });
    },
  };
  await page.routeWebSocket(/./, (client) => {
    wire.addresses.push(client.url());
    if (wire.blocked) return client.close();
    const server = client.connectToServer();
    close = () => Promise.all([client.close(), server.close()]);
    server.onMessage((frame) => wire.inward(JSON.parse(frame)) && client.send(frame));
    client.onMessage(async (frame) => {
      const request = JSON.parse(frame);
      wire.requests.push(request);
      server.send(JSON.stringify(await wire.outward(request)));
    });
  });
  return wire;
}
