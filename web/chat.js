// The chat view: one session's conversation, the composer and the pickers.

import { approvals } from "./approvals.js";
import { Composer } from "./composer.js";
import { Conversation } from "./conversation.js";
import { h, icon } from "./dom.js";
import { ConnectionError } from "./gateway.js";
import { ChatHeader } from "./header.js";
import { Overrides } from "./overrides.js";
import { keepFresh } from "./refresh.js";
import { SETTINGS } from "./settings.js";
import { SteeringButtons } from "./steering.js";
import { Transcript } from "./transcript.js";

/** @import { Context } from "./refresh.js" */
/** @import { SessionInfo } from "./protocol.js" */
/** @import { Setting } from "./overrides.js" */

/** @type {Setting[]} The settings that have a picker here. */
const PICKERS = ["think", "model", "fast", "reasoning", "within"];
const STARTERS = ["/think ", "/reasoning stream", "/status", "/help"];

/**
 * @param {Context} context
 * @param {string} name A key, or a bare name in the default agent.
 * @param {(key: string) => void} opened Is called with the session's full key.
 */
export function chatView(context, name, opened) {
  const { gateway, signal } = context;
  let key = name;
  /** @type {Conversation | undefined} */
  let conversation;
  /** The settings that decide how much the history shows. */
  let detail = "";

  const problem = h("p", { className: "problem", role: "alert" });
  const remark = h("small", "remark");
  const overrides = new Overrides(gateway, problem, (inherited) => `Inherited: ${inherited}`);
  const pickers = PICKERS.map((setting) => {
    const { title } = SETTINGS[setting];
    return overrides.picker(setting, title, h("span", {}, icon(setting), title));
  });
  const composer = new Composer(
    {
      ready: () => overrides.settled(),
      send: async (message, typed) => {
        if (!conversation) throw new ConnectionError("the session has not been opened yet");
        await conversation.send(message, typed);
      },
      stop: async () => conversation?.stop(),
    },
    problem,
    h("div", "pickers", ...pickers),
    remark,
  );
  const welcome = welcomeScreen((text) => composer.begin(text));
  const steering = new SteeringButtons((command) => composer.command(command));
  const transcript = new Transcript(signal, steering.element, welcome);
  const header = new ChatHeader(context, name, () => composer.clear());

  const describe = keepFresh(context, ["config.changed"], async () => {
    const { session, choices } = await gateway.call("sessions.describe", { key });
    if (signal.aborted) return;
    key = session.key;
    header.show(session);
    overrides.show(session, choices);
    composer.completion.choices = choices;
    composer.writable = gateway.may("operator.write");
    steering.element.hidden = !gateway.may("operator.write");
    steering.level = session.settings.think.value;
    remark.textContent = remarkOn(session);
    const before = detail;
    detail = `${session.settings.verbose.value} ${session.settings.reasoning.value}`;
    if (detail !== before) conversation?.reload();
    if (conversation) return;

    opened(key);
    composer.open(key);
    welcome.after(approvals(context, key));
    conversation = new Conversation(context, key, transcript, (state) => {
      composer.running = state.running;
      welcome.hidden = !state.empty;
      steering.state = state;
    });
  });
  gateway.on("sessions.changed", ({ sessionKey }) => sessionKey === key && describe(), signal);
  keepFresh(context, [], async () => {
    composer.completion.commands = (await gateway.call("commands.list", {})).commands;
  });

  const screen = h("section", "chat", header.element, transcript.element, composer.element);
  composer.attachments.acceptIn(screen);
  return screen;
}

/** @param {SessionInfo} session */
function remarkOn({ settings, fastTier }) {
  if (!settings.model.value) return "No model is set up yet. Run “thinkd init” to add one.";
  return settings.fast.value === "off" || fastTier ? "" : "Fast mode has no effect on this model.";
}

/** @param {(text: string) => void} begin */
function welcomeScreen(begin) {
  const starters = STARTERS.map((text) => h("button", { onclick: () => begin(text) }, text));
  return h(
    "div",
    { className: "welcome", hidden: true },
    h("img", { src: "icon.svg", alt: "", width: 44, height: 44 }),
    h("h2", {}, "How hard should I think?"),
    h(
      "p",
      {},
      "A directive on its own holds for this chat. Beside a question, it holds for that one answer.",
    ),
    h("div", {}, ...starters),
  );
}
