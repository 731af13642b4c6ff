// The People screen: who is asking for access, who has it and why, and what they spend.

import { h, list } from "./dom.js";
import { compact, dollars, dotted, whole } from "./format.js";
import { Pager } from "./pager.js";
import { actionButton } from "./panel.js";
import { keepFresh } from "./refresh.js";
import { requestPanels } from "./requests.js";

/** @import { Gateway } from "./gateway.js" */
/** @import { Action } from "./panel.js" */
/** @import { PersonAccess, PersonInfo } from "./protocol.js" */
/** @import { Context } from "./refresh.js" */

const PAGE = 25;
const LABELS = {
  search: "Search people",
  hint: "Search by name, id or code",
  previous: "Previous",
  next: "Next",
};

/** @type {Record<PersonAccess, [text: string, tone?: string]>} */
const BADGES = {
  owner: ["Owner", "good"],
  listed: ["Listed", "good"],
  paired: ["Paired", "good"],
  open: ["Open access"],
  groupsOnly: ["Groups only"],
  denied: ["Denied", "bad"],
  blocked: ["Blocked", "bad"],
};

/** @param {Context} context */
export function peopleView(context) {
  const { gateway } = context;
  const element = h("section", "people page");
  const total = h("span", "dim");
  const header = h("header", {}, h("h1", {}, "People"), total);
  if (!gateway.may("operator.admin")) {
    element.append(header, h("p", "empty", "This requires a token with the scope operator.admin."));
    return element;
  }

  const rows = h("ul");
  const period = h("small");
  const empty = h("p", { className: "empty", hidden: true });
  const showRows = list(rows, (/** @type {PersonInfo} */ who) => personRow(gateway, who));
  const pager = new Pager(element, LABELS, () => load());
  const requests = requestPanels(gateway);
  /** @param {{search?: string, cursor?: string}} query */
  const fetchPage = async (query) => {
    const [page, showRequests] = await Promise.all([
      gateway.call("people.list", { limit: PAGE, ...query }),
      requests.fetch(query.search),
    ]);
    return { ...page, showRequests };
  };
  const refresh = () =>
    pager.load(fetchPage, (page) => {
      page.showRequests();
      showRows(page.people);
      total.textContent = `${whole(page.total)} in all`;
      period.textContent = `Spending in the last ${page.days} days`;
      empty.hidden = page.people.length > 0;
      empty.textContent = page.total === 0 ? "Nobody has written yet." : "Nobody matches.";
    });
  /** @type {() => void} */
  const load = keepFresh(context, ["pairing.changed", "config.changed"], refresh);

  header.append(pager.field);
  const title = h("header", {}, h("h2", {}, "Everyone"), period);
  const everyone = h("section", { className: "everyone card", ariaLabel: "Everyone" });
  everyone.append(title, rows, empty);
  element.append(header, requests.element, everyone, pager.footer);
  return element;
}

/**
 * @param {Gateway} gateway
 * @param {PersonInfo} who
 */
function personRow(gateway, who) {
  const { person, name, identity, access, reason, spent } = who;
  const [badge, tone = ""] = BADGES[access];
  const problem = h("p", { className: "problem", role: "alert" });
  const ids = dotted(name && person, identity && `linked as ${identity}`);
  const cost = spent.costUsd === null ? "No price" : dollars(spent.costUsd);
  return h(
    "li",
    {},
    h("div", "who", h("bdi", {}, name || person), h("small", {}, ids)),
    h("div", "access", h("span", `badge ${tone}`, badge), h("small", {}, reason)),
    spent.calls === 0
      ? h("div", "spent", h("small", {}, "No calls"))
      : h("div", "spent", h("span", {}, cost), h("small", {}, `${compact(spent.tokens)} tokens`)),
    h("div", "actions", ...actions(gateway, who).map((action) => actionButton(action, problem))),
    problem,
  );
}

/**
 * @param {Gateway} gateway
 * @param {PersonInfo} who
 * @returns {Action[]}
 */
function actions(gateway, { person, name, access, revocable }) {
  const label = name ? `${name} (${person})` : person;
  const revoke = {
    label: "Revoke",
    confirm: `Revoke the ${access === "owner" ? "ownership" : "pairing"} of ${label}?`,
    run: () => gateway.call("pairing.revoke", { person }),
  };
  const unblock = {
    label: access === "denied" ? "Let ask again" : "Unblock",
    run: () => gateway.call("people.unblock", { person }),
  };
  const block = { label: "Block", run: () => gateway.call("people.block", { person }) };
  const forget = {
    label: "Forget",
    confirm:
      `Forget ${label}?\n\nThis erases their direct sessions, notes, jobs, files and pairing, and ` +
      "takes them off the ledger. It cannot be undone. What they wrote in groups stays in those " +
      "histories, and a block stays.",
    run: () => gateway.call("people.forget", { person }),
  };
  return [
    ...(revocable ? [revoke] : []),
    ...(access === "blocked" || access === "denied" ? [unblock] : []),
    ...(access === "blocked" || access === "owner" ? [] : [block]),
    forget,
  ];
}
