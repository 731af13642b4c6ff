// The overview's panels for heartbeats and cron jobs.

import { h } from "./dom.js";
import { capital, compact, dotted, relative, whole } from "./format.js";
import { adminPanel } from "./panel.js";

/** @import { Context } from "./refresh.js" */
/** @import { RunInfo } from "./protocol.js" */

/** How many jobs are shown at first, how many more a press adds, and the most. */
const FIRST_JOBS = 5;
const MORE_JOBS = 50;
const MAX_JOBS = 1000;
/** @type {Partial<Record<RunInfo["status"], string>>} */
const TONES = { sent: "good", quiet: "good", missed: "bad", failed: "bad" };

/**
 * What the latest run did, and what it cost.
 * @param {RunInfo} [run]
 */
function outcome(run) {
  if (!run) return {};
  const { at, status, detail, level, tokens } = run;
  const cost = tokens > 0 && `${compact(tokens)} tokens`;
  return {
    badge: { text: capital(status), tone: TONES[status] },
    note: dotted(`Last run ${relative(at)}`, level, cost, detail),
  };
}

/** @param {Context} context */
export function heartbeatsPanel(context) {
  const { gateway } = context;
  return adminPanel(
    context,
    "Heartbeats",
    "No agent has a heartbeat. Set one on the Agents screen.",
    "schedules",
    async () => {
      const { heartbeats } = await gateway.call("heartbeat.last", {});
      return heartbeats
        .filter(({ every }) => every)
        .map(({ agent, every, next, last }) => ({
          title: agent,
          detail: dotted(`Every ${every}`, next && `next ${relative(next)}`),
          ...outcome(last),
          actions: [{ label: "Beat now", run: () => gateway.call("heartbeat.run", { agent }) }],
        }));
    },
  );
}

/** @param {Context} context */
export function jobsPanel(context) {
  const { gateway } = context;
  let limit = FIRST_JOBS;
  const count = h("small");
  const more = h("button", {}, "More jobs");
  const footer = h("footer", { hidden: true }, count, more);
  const none = "No jobs. Ask for a reminder in a chat, or run “thinkd cron add”.";
  const it = adminPanel(context, "Jobs", none, "schedules", async () => {
    const { jobs, total } = await gateway.call("cron.list", { limit });
    footer.hidden = jobs.length === total;
    count.textContent = `The next ${whole(jobs.length)} of ${whole(total)}`;
    more.hidden = limit === MAX_JOBS;
    return jobs.map(({ id, name, schedule, creator, creatorName, target, next, runs }) => ({
      id,
      title: name,
      detail: dotted(
        capital(schedule),
        next ? `next ${relative(next)}` : "done",
        creatorName && `by ${creatorName} (${creator})`,
        `target: ${target}`,
      ),
      // A run may end after a later one was skipped for it.
      ...outcome(runs.toSorted((a, b) => a.at - b.at).at(-1)),
      actions: [
        { label: "Run now", run: () => gateway.call("cron.run", { id }) },
        {
          label: "Remove",
          confirm: `Remove the job “${name}”?`,
          run: () => gateway.call("cron.remove", { id }),
        },
      ],
    }));
  });
  more.onclick = () => {
    limit = Math.min(limit + MORE_JOBS, MAX_JOBS);
    it.refresh();
  };
  it.element.append(footer);
  return it;
}
