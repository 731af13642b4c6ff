// The commands that wait for an owner's word.

import { h, list } from "./dom.js";
import { reason } from "./format.js";
import { keepFresh } from "./pace.js";
import { chatAddress } from "./route.js";

/** @import { Context } from "./pace.js" */
/** @import { Approval } from "./protocol.js" */

/** Characters that show as nothing or reorder their neighbours, and so could disguise a command. */
const UNSEEN = /((?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}])/u;

/**
 * @param {Context} context
 * @param {string} [key] The only session to show them for.
 */
export function approvals(context, key) {
  const { gateway } = context;
  const element = h("div", { className: "approvals", ariaLive: "polite" });
  const show = list(element, (/** @type {Approval} */ approval) => {
    const { id, sessionKey, person, command, expiresAt } = approval;
    const problem = h("p", "problem");
    const decide = (/** @type {boolean} */ allow) => () =>
      gateway
        .call("approvals.decide", { id, allow })
        .then(refresh, (error) => (problem.textContent = reason(error)));
    const origin = h("a", { href: chatAddress(sessionKey) }, sessionKey);
    return h(
      "div",
      { className: "approval", role: "group", ariaLabel: "Approval" },
      h("h2", {}, "Run this command?"),
      !key && h("small", "clip", `For ${person} in `, origin),
      h("pre", {}, ...command.split(UNSEEN).map((part, index) => (index % 2 ? spell(part) : part))),
      problem,
      h(
        "footer",
        {},
        h("button", { className: "primary", onclick: decide(true) }, "Allow"),
        h("button", { onclick: decide(false) }, "Deny"),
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
const spell = (character) =>
  h("mark", {}, `U+${character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, "0")}`);
