import assert from "node:assert/strict";
import { test } from "node:test";

import { gate, thought } from "./kit/model.js";
import { FRIEND, FRIEND_KEY, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

test("Markdown is rendered as it streams, and finished blocks are left alone", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  const rest = gate();
  model.reply(
    "## Rivers\n\nThe **Nile",
    rest,
    "** &amp; more:\n\n3. `a<b`\n\n| x |\n|--:|\n| 1 |\n\n```sh\nls <dir>\n```",
  );
  await tab.send("name a river");
  const prose = tab.page.locator(".prose");
  await shows(prose.locator("> *"), "Rivers", "The **Nile");
  const heading = await prose.locator("h2").elementHandle();

  rest.open();
  await shows(tab.answers.locator("p"), "The Nile & more:");
  await shows(
    prose.locator("strong, ol[start='3'] code, td.right, pre"),
    "Nile",
    "a<b",
    "1",
    "ls <dir>\n",
  );
  assert.equal(await heading.evaluate((element) => element.isConnected), true);
});

test("HTML stays text wherever it comes from, and nothing is fetched", async (t) => {
  const { open, model, thinkd } = await stage(t);
  const html = `<img src=x onerror="document.title='run'"><script>document.title='run'</script>`;
  const tab = await open(`chat/${encodeURIComponent("<i>name")}`);
  await tab.send("/reasoning on");
  const picture = `${thinkd.url}picture.png`;
  model.reply(
    thought(html),
    `${html}\n\n[a](javascript:alert(1)) [b](data:text/html,x) [c](/#token=x) ![d](${picture})`,
  );
  await tab.send(html);

  for (const moment of ["live", "from the history"]) {
    await shows(tab.answers.locator("p").first(), html);
    await tab.page.locator(".reasoning summary").click();
    await shows(tab.page.locator(".reasoning .prose"), html);
    await shows(tab.questions.last(), html);
    await matches(tab.page.locator(".chat header small"), /<i>name/);
    assert.equal(await tab.page.locator("#app i, .messages :is(img, script)").count(), 0, moment);
    const links = await tab.answers
      .locator("a")
      .evaluateAll((all) => all.map((a) => [a.href, a.rel]));
    assert.deepEqual(links, [[picture, "noopener noreferrer"]], moment);
    await tab.page.reload();
  }
});

test("Markdown nested thousands deep is still shown", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply(
    `${"*a ".repeat(5000)}core${" b*".repeat(5000)}\n\n${">".repeat(5000)} quoted\n\nend`,
  );
  await tab.send("nest");
  await matches(tab.answers, /core.*quoted.*end/s);
});

test("streamed reasoning shows live, can be folded, and leaves only the answer", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  await tab.choose("Reasoning", "Stream");
  const [more, end] = [gate(), gate()];
  model.reply(thought("First"), more, thought(", second"), "Four", end, ".");
  await tab.send("2 + 2?");
  const reasoning = tab.page.locator(".reasoning");
  await shows(reasoning.locator(".prose"), "First");

  await reasoning.locator("summary").press("Enter");
  more.open();
  await tab.page.getByText("Four").waitFor();
  await shows(reasoning, "Thinking");
  await reasoning.locator("summary").press("Enter");
  await shows(reasoning.locator(".prose"), "First, second");

  end.open();
  await shows(tab.answers, "Four.");
  await shows(reasoning);
});

test("stop ends the reply, and the message behind it is answered", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply("Once upon", gate());
  await tab.send("tell a story");
  await tab.page.getByText("Once upon").waitFor();
  await tab.send("then this");
  await tab.button("Stop").click();
  await shows(tab.answers, "Done.");
  await shows(
    tab.page.locator(".turn > :not(.answer)"),
    "tell a story",
    "Once upon",
    "Stopped.",
    "then this",
  );
  await tab.button("Stop").waitFor({ state: "hidden" });
});

test("a typed /stop ends the reply too", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply("Once upon", gate());
  await tab.send("tell a story");
  await tab.page.getByText("Once upon").waitFor();
  await tab.send("/stop");
  await tab.page.locator(".notice").first().waitFor();
  await shows(tab.page.locator(".working"));
  await tab.button("Stop").waitFor({ state: "hidden" });
});

test("a failed turn keeps its question and names the cause", async (t) => {
  const { open, model } = await stage(t);
  const tab = await open();
  model.reply({ status: 400, message: "the prompt is odd" });
  await tab.send("hello");
  await matches(tab.notices, /the prompt is odd/);
  await tab.send("again");
  await shows(tab.answers, "Done.");
  await shows(tab.questions, "hello", "again");
});

test("a refused message stays in the box", async (t) => {
  const tab = await (await stage(t)).open();
  await tab.submit("/t max name a river");
  await matches(tab.problem, /medium.*was not sent/s);
  assert.equal(await tab.box.inputValue(), "/t max name a river");
});

test("a turn from Telegram shows once in its session, and in no other", async (t) => {
  const { open, telegram } = await stage(t);
  const [tab, other] = [await open(`chat/${FRIEND_KEY}`), await open()];
  telegram.type(FRIEND, "hello from a phone");
  await shows(tab.page.locator(".question, .answer"), "hello from a phone", "Done.");
  await other.page.locator(`#recent [title="${FRIEND_KEY}"]`).waitFor();
  await shows(other.questions);
});

test("/new clears the conversation in every tab", async (t) => {
  const { open } = await stage(t);
  const [tab, second] = [await open(), await open()];
  await tab.send("hello");
  await shows(second.answers, "Done.");
  await tab.send("/new");
  await shows(second.answers);
  await shows(tab.questions, "/new");
  assert.match(await tab.notices.innerText(), /history/i);
});

test("directives and their values complete by keyboard", async (t) => {
  const tab = await (await stage(t)).open();
  const offers = tab.page.getByRole("listbox").locator("code");
  const { keyboard } = tab.page;
  await keyboard.type("/thi");
  await shows(offers, "/think");
  await keyboard.press("Tab");
  await keyboard.type("m");
  await shows(offers, "minimal", "medium");
  for (const key of ["ArrowDown", "ArrowDown", "Enter"]) await keyboard.press(key);
  assert.equal(await tab.box.inputValue(), "/think medium ");
  await keyboard.press("Enter");
  await tab.picks("Thinking", "Medium");

  await becomes(() => tab.box.inputValue(), "");
  await keyboard.type("see a/t");
  await shows(offers);
});
