// The Agents screen: the defaults of each agent and group, with their sources, to read and edit.

import { SECTIONS, defaultField } from "./defaults.js";
import { arrange, h, icon } from "./dom.js";
import { capital, dotted } from "./format.js";
import { panel } from "./panel.js";
import { keepFresh } from "./refresh.js";

/** @import { Context } from "./refresh.js" */
/** @import { ChoiceInfo, DefaultsInfo } from "./protocol.js" */
/** @typedef {(id: string, key: string, value: unknown) => Promise<unknown>} Store */

/** @param {Context} context */
export function agentsView(context) {
  const { gateway } = context;
  /** @type {Store} */
  const store = async (id, key, value) => {
    await gateway.call("agents.patch", {
      [id.includes(":") ? "group" : "agent"]: id,
      [key]: value,
    });
    await load();
  };
  const note = h("p", "dim");
  const ignored = panel("Stored values that are not used", "");
  const agents = cardList(store, true);
  const groups = cardList(store, false);
  const groupsTitle = h("h2", {}, "Groups");
  ignored.element.hidden = groupsTitle.hidden = true;

  const load = async () => {
    if (!gateway.may("operator.admin")) {
      note.textContent = "This requires a token with the scope operator.admin.";
      return;
    }
    const list = await gateway.call("agents.list", {});
    note.textContent =
      "A change here applies at once and is stored above the config file. A later change to the same key in the file wins.";
    agents.show(list.agents, list.models);
    groups.show(list.groups, list.models);
    groupsTitle.hidden = list.groups.length === 0;
    ignored.element.hidden = list.ignored.length === 0;
    ignored.show(
      list.ignored.map(({ id, key, value, problem }) => ({
        title: `${id} · ${key} = ${JSON.stringify(value)}`,
        detail: problem,
        actions: [{ label: "Remove", run: () => store(id, key, null) }],
      })),
    );
  };
  keepFresh(context, ["config.changed"], load);

  const header = h("header", {}, h("h1", {}, "Agents"), note);
  return h(
    "section",
    "agents page",
    header,
    ignored.element,
    agents.element,
    groupsTitle,
    groups.element,
  );
}

/**
 * @param {Store} store
 * @param {boolean} openOnly Whether a card is open at first if it is the only one.
 */
function cardList(store, openOnly) {
  const element = h("div", "subjects");
  /** @type {Map<string, ReturnType<typeof card>>} */
  let cards = new Map();
  return {
    element,
    /** @type {(all: DefaultsInfo[], models: ChoiceInfo[]) => void} */
    show(all, models) {
      const before = cards;
      cards = new Map();
      for (const info of all) {
        const one = before.get(info.id) ?? card(info.id, store, openOnly && all.length === 1);
        cards.set(info.id, one);
        one.show(info, models);
      }
      arrange(
        element,
        [...cards.values()].map((one) => one.element),
      );
    },
  };
}

/**
 * One agent or group. Its fields are built when it is first opened.
 * @param {string} id
 * @param {Store} store
 * @param {boolean} open
 */
function card(id, store, open) {
  const [title, digest, count] = [h("b"), h("small"), h("span", "badge stored")];
  const summary = h("summary", {}, icon("next"), h("span", {}, title, digest), count);
  const element = h("details", { className: "card", open, role: "group", ariaLabel: id }, summary);
  /** @type {Map<string, ReturnType<typeof defaultField>>} */
  const fields = new Map();
  let showFields = () => {};
  element.ontoggle = () => showFields();

  /** @param {DefaultsInfo["values"]} values */
  const build = (values) => {
    for (const { title, about, kinds } of SECTIONS) {
      const own = Object.entries(kinds).filter(([key]) => key in values);
      const controls = own.map(([key, kind]) => {
        const field = defaultField(key, kind, (value) => store(id, key, value));
        fields.set(key, field);
        return field.element;
      });
      if (own.length === 0) continue;
      const head = h("header", {}, h("h3", {}, title), h("small", {}, about));
      element.append(h("section", {}, head, h("div", "fields", ...controls)));
    }
  };
  return {
    element,
    /** @type {(info: DefaultsInfo, models: ChoiceInfo[]) => void} */
    show({ name, values }, models) {
      const { model, thinkingDefault, thinkingMax } = values;
      const stored = Object.values(values).filter(({ source }) => source === "stored").length;
      title.textContent = name ?? id;
      digest.textContent = dotted(
        name && id,
        model.value ?? "No model",
        capital(String(thinkingDefault.value)),
        thinkingMax.value && `cap ${thinkingMax.value}`,
      );
      Object.assign(count, { textContent: `${stored} stored`, hidden: stored === 0 });
      showFields = () => {
        if (element.open && fields.size === 0) build(values);
        for (const [key, field] of fields) field.show(values[key], models);
      };
      showFields();
    },
  };
}
