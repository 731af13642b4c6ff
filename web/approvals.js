// The commands, fetches and changes to instructions that are waiting for an owner's approval.

import { decisionButton } from "./decision.js";
import { h, list } from "./dom.js";
import { reason } from "./format.js";
import { keepFresh } from "./refresh.js";
import { chatAddress } from "./route.js";

/** @import { Context } from "./refresh.js" */
/** @import { ApprovalInfo } from "./protocol.js" */

/** Invisible and text-reordering characters, which could disguise a command. */
const INVISIBLE = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

/**
 * @param {Context} context
 * @param {string} [key] If given, only this session's approvals are shown.
 */
export function approvals(context, key) {
  const { gateway } = context;
  const element = h("div", { className: "approvals", ariaLive: "polite" });
  const show = list(element, (/** @type {ApprovalInfo} */ approval) => {
    const { id, sessionKey, person, name, command, file, host, offersAlways, expiresAt } = approval;
    const action = host ? `Fetch this URL from ${host}?` : "Run this command?";
    const problem = h("p", "problem");
    const decide = (/** @type {{ allow: boolean, always?: boolean }} */ decision) => () =>
      gateway
        .call("approvals.decide", { id, ...decision })
        .then(refresh, (error) => (problem.textContent = reason(error)));
    const who = name ? h("span", {}, h("bdi", {}, name), ` (${person})`) : person;
    const origin = h("a", { href: chatAddress(sessionKey) }, sessionKey);
    return h(
      "div",
      { className: "approval", role: "group", ariaLabel: "Approval" },
      h("h2", {}, file ? `Change the instructions in ${file}?` : action),
      !key && h("small", {}, "For ", who, " in ", origin),
      h(
        "pre",
        {},
        ...command.split(INVISIBLE).map((part, index) => (index % 2 ? showCodePoint(part) : part)),
      ),
      problem,
      h(
        "footer",
        {},
        decisionButton(decide({ allow: true }), "primary", "Allow"),
        offersAlways && decisionButton(decide({ allow: true, always: true }), "", "Always"),
        decisionButton(decide({ allow: false }), "", "Deny"),
        h("small", {}, `Expires at ${new Date(expiresAt).toLocaleTimeString()}`),
      ),
    );
  });
  const refresh = keepFresh(context, ["approvals.changed"], async () => {
    if (!gateway.may("operator.admin")) return;
    const all = (await gateway.call("approvals.list", {})).approvals;
    show(all.filter(({ sessionKey }) => !key || sessionKey === key));
  });
  return element;
}

/** @param {string} character */
const showCodePoint = (character) =>
  h("mark", {}, `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
