import assert from "node:assert/strict";
import { test } from "node:test";

import { client, seed } from "./kit/seed.js";
import { FRIEND, TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows, until } from "./kit/until.js";

const everyone = (tab) => tab.panel("Everyone").locator("bdi");
const rowOf = (tab, name) => tab.panel("Everyone").locator("li", { hasText: name });
const press = (row, name) => row.getByRole("button", { name, exact: true }).click();
const requests = (tab) => tab.panel("Pairing").locator("li b");

test("a stranger is approved, shows what they spend, and is blocked, revoked and forgotten", async (t) => {
  const { open, telegram, model } = await stage(t);
  const tab = await open("people");
  telegram.type(8, "let me in", "<b>Ann</b>");
  await shows(requests(tab), "<b>Ann</b>");
  await tab.button("Approve").click();
  const ann = rowOf(tab, "telegram:8");
  await matches(ann, /<b>Ann<\/b>.*Paired.*An owner approved their code.*No calls/s);
  telegram.type(8, "hello", "Ann");
  await until(() => assert.ok(telegram.sent.includes("Done.")));
  await tab.page.reload();
  await matches(ann, /120 tokens/);

  await press(ann, "Block");
  await shows(ann.locator(".badge"), "Blocked");
  telegram.type(8, "hello?", "Ann");
  telegram.type(FRIEND, "/whoami");
  await until(() => assert.match(telegram.sent.at(-1), /telegram:7/));
  assert.equal(model.requests.length, 1);
  await press(ann, "Unblock");
  await shows(ann.locator(".badge"), "Paired");

  tab.page.on("dialog", (dialog) => dialog.accept());
  await press(ann, "Revoke");
  await shows(ann.locator(".badge"), "Groups only");
  await press(ann, "Forget");
  await shows(everyone(tab), `Person ${FRIEND}`);
});

test("Deny turns a stranger down, and can be taken back", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open("people");
  telegram.type(8, "let me in", "Ann");
  await tab.button("Deny").click();
  await shows(rowOf(tab, "telegram:8").locator(".badge"), "Denied");
  await shows(requests(tab));
  await tab.button("Let ask again").click();
  await shows(rowOf(tab, "telegram:8").locator(".badge"), "Groups only");
  telegram.type(8, "please", "Ann");
  await shows(requests(tab), "Ann");
});

test("a double-click on Approve with two strangers approves one", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open("people");
  telegram.type(8, "let me in", "First");
  await shows(requests(tab), "First");
  telegram.type(9, "me too", "Second");
  await shows(requests(tab), "First", "Second");
  // The second press is sent just as the next request has moved under the pointer.
  await becomes(() => tab.button("Approve").first().isEnabled(), true);
  const presses = tab.panel("Pairing").evaluate(
    (panel) =>
      new Promise((done) => {
        const click = () =>
          panel.querySelector("button").dispatchEvent(new MouseEvent("click", { detail: 1 }));
        const moved = new MutationObserver(() => done(setTimeout(click), moved.disconnect()));
        moved.observe(panel.querySelector("ul"), { childList: true });
        click();
      }),
  );
  await presses;
  await shows(requests(tab), "Second");
  await becomes(() => tab.button("Approve").isEnabled(), true);
  assert.equal(tab.wire.sent("pairing.approve").length, 1);
  await tab.button("Approve").dblclick();
  await shows(requests(tab));
  assert.equal(tab.wire.sent("pairing.approve").length, 2);
});

test("a request that arrives under a resting pointer cannot be pressed at once", async (t) => {
  const { open, telegram } = await stage(t);
  const tab = await open("people");
  await shows(everyone(tab), `telegram:${FRIEND}`);
  await tab.panel("Pairing").evaluate((panel) => {
    const click = () =>
      panel.querySelector("button").dispatchEvent(new MouseEvent("click", { detail: 1 }));
    new MutationObserver(() => setTimeout(click)).observe(panel.querySelector("ul"), {
      childList: true,
    });
  });
  telegram.type(8, "let me in", "Ann");
  await becomes(() => tab.button("Approve").isEnabled(), true);
  assert.deepEqual(tab.wire.sent("pairing.approve"), []);
});

test("a group that the bot is added to is allowed, and denied again", async (t) => {
  const { open, telegram, thinkd } = await stage(t);
  const [tab, call] = [await open("people"), await client(t, thinkd)];
  telegram.addBot(-100, "Chess <club>");
  const group = tab.panel("Groups").locator("li");
  await matches(group, /Chess <club>.*Waiting.*telegram:-100/s);
  for (const [button, state] of [
    ["Allow", "Allowed"],
    ["Deny", "Denied"],
  ]) {
    await press(group, button);
    await shows(group.locator(".badge"), state);
    assert.equal((await call("groups.list", {})).groups[0].state, state.toLowerCase());
  }
});

test("200 people are paged and searched, and a reload keeps the place", async (t) => {
  const { open, thinkd } = await stage(t);
  await seed(t, thinkd, { paired: 200 });
  const tab = await open("people");
  const names = (from, to) =>
    Array.from({ length: to - from }, (_, index) => `Person ${1000 + from + index}`);
  await shows(everyone(tab), ...names(0, 25));
  await tab.page.getByText("201 in all").waitFor();
  await tab.button("Next").click();
  await shows(everyone(tab), ...names(25, 50));
  await tab.page.reload();
  await shows(everyone(tab), ...names(25, 50));
  await tab.page.getByRole("searchbox").fill("PÉRSON 119");
  await shows(everyone(tab), ...names(190, 200));
});

test("without the admin scope, the screen says what it needs and asks for nothing", async (t) => {
  const tab = await (await stage(t)).open("people", TOKENS.write);
  await matches(tab.page.locator(".empty"), /operator\.admin/);
  assert.deepEqual(tab.wire.sent("people.list"), []);
});
