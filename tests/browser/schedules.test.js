import assert from "node:assert/strict";
import { test } from "node:test";

import { gate } from "./kit/model.js";
import { client } from "./kit/seed.js";
import { TOKENS, stage } from "./kit/stage.js";
import { becomes, matches, shows } from "./kit/until.js";

test("a heartbeat shows what it did, and only its alert reaches the chat", async (t) => {
  const configure = (config) => {
    config.agents.defaults.heartbeat = {
      every: "2h",
      prompt: "/t low Look around.",
      target: "web",
    };
  };
  const { open, model } = await stage(t, { configure });
  const [tab, chat] = [await open("overview"), await open()];
  const beats = tab.panel("Heartbeats");
  await matches(beats.locator("li"), /^main\s+Every 2h · next in 1h/);

  model.reply("HEARTBEAT_OK");
  await tab.button("Beat now").click();
  await shows(beats.locator(".badge"), "Quiet");
  model.reply("The disk is <b>full</b>.");
  await tab.button("Beat now").click();
  await matches(beats.locator("li"), /Sent.* · low · 120 tokens · The disk is <b>full<\/b>\./s);

  for (let loads = 0; loads < 2; loads++) {
    await shows(chat.page.locator(".question, .answer, .working"), "The disk is <b>full</b>.");
    await chat.page.reload();
  }
});

test("jobs appear as they are added, and are run and removed with buttons", async (t) => {
  const { open, model, thinkd } = await stage(t);
  const tab = await open("overview");
  const jobs = tab.panel("Jobs");
  await matches(jobs, /No jobs/);
  await matches(tab.panel("Heartbeats"), /No agent has a heartbeat/);
  const call = await client(t, thinkd);
  await call("cron.add", { name: "<i>Tea", message: "Brew.", every: "3h", target: "web" });
  await matches(jobs.locator("li"), /^<i>Tea\s+Every 3h · next in 2h/);

  model.reply({ status: 400, message: "no kettle" });
  await tab.button("Run now").click();
  await matches(jobs.locator("li"), /Failed.*no kettle/s);

  tab.page.once("dialog", (dialog) => dialog.accept());
  await tab.button("Remove").click();
  await matches(jobs, /No jobs/);
  assert.equal((await call("cron.list", {})).total, 0);
});

test("many jobs come a few at a time, twins too, and only to an admin", async (t) => {
  const { open, thinkd } = await stage(t);
  const call = await client(t, thinkd);
  for (let count = 0; count < 7; count++) {
    await call("cron.add", { message: "Twin", at: "2999-01-01T09:00", target: "none" });
  }
  const tab = await open("overview");
  await shows(tab.panel("Jobs").locator("footer small"), "The next 5 of 7");
  await tab.button("More jobs").click();
  await shows(tab.panel("Jobs").locator("li b"), ...Array(7).fill("Twin"));
  await shows(tab.panel("Jobs").locator("footer:visible"));

  const reader = await open("overview", TOKENS.read);
  await matches(reader.panel("Jobs"), /operator\.admin/);
  await shows(reader.problem);
});

for (const [title, button, method] of [
  ["Jobs", "Run now", "cron.run"],
  ["Heartbeats", "Beat now", "heartbeat.run"],
]) {
  test(`a second ${button} during the run does nothing, and the result is shown`, async (t) => {
    const configure = (config) => {
      config.agents.defaults.heartbeat = { every: "2h", prompt: "Look.", target: "web" };
    };
    const { open, model, thinkd } = await stage(t, { configure });
    const call = await client(t, thinkd);
    const { id } = await call("cron.add", { message: "Brew.", every: "3h", target: "web" });
    const tab = await open("overview");
    const end = gate();
    model.reply(end, "The real result.");
    await tab.button(button).dblclick();
    await shows(tab.panel(title).locator(".badge"), "Running");
    assert.equal(tab.wire.sent(method).length, 1);

    // Another tab or the command line does not know that the button was pressed.
    assert.equal((await call(method, { id })).status, "skipped");
    const { jobs } = await call("cron.list", {});
    const { heartbeats } = await call("heartbeat.last", {});
    const recorded = [...jobs[0].runs, heartbeats[0].last].flatMap((run) => run?.status ?? []);
    assert.deepEqual(recorded, ["running"]);
    end.open();
    await matches(tab.panel(title).locator("li"), /Sent.*The real result/s);
    await becomes(() => model.requests.length, 1);
  });
}
