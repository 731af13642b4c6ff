// The top of a chat: its name, and the buttons that rename it, delete it or start another.

import { singlePress } from "./decision.js";
import { h, icon } from "./dom.js";
import { randomId } from "./draft.js";
import { keyParts } from "./format.js";
import { chatAddress } from "./route.js";

/** @import { Context } from "./refresh.js" */
/** @import { SessionInfo } from "./protocol.js" */

export class ChatHeader {
  #title = h("h1", { className: "clip", dir: "auto" });
  #field = h("input", { ariaLabel: "Name of this chat", dir: "auto", hidden: true });
  #address = h("small", "clip");
  #rename = h("button", { className: "ghost", title: "Rename", hidden: true }, icon("pen"));
  #delete = h("button", { className: "ghost", title: "Delete", hidden: true }, icon("bin"));
  #key;
  #context;

  /**
   * @param {Context} context
   * @param {string} name A key, or a bare name in the default agent.
   * @param {() => void} deleted
   */
  constructor(context, name, deleted) {
    this.#context = context;
    this.#key = name;
    this.#title.textContent = keyParts(name).name;
    this.#rename.onclick = () => this.#edit(true);
    this.#delete.onclick = singlePress(() => this.#remove(deleted).catch(context.showError));
    this.#field.onblur = () => this.#saveName();
    this.#field.onkeydown = (event) => {
      if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
      event.preventDefault();
      if (event.key === "Escape") this.#edit(false);
      else this.#saveName();
      this.#rename.focus();
    };
    const onclick = () => this.#startAnother();
    this.element = h(
      "header",
      {},
      h("div", {}, this.#title, this.#field, this.#address),
      this.#rename,
      this.#delete,
      h("button", { title: "New chat", onclick }, icon("plus"), h("span", {}, "New chat")),
    );
  }

  /** @param {SessionInfo} session */
  show({ key, kind, displayName, updatedAt }) {
    const { agent, name } = keyParts(key);
    this.#key = key;
    this.#title.textContent = displayName ?? name;
    // Anybody can choose a name, so the key is shown too.
    this.#address.textContent = displayName ? `${name} · agent ${agent}` : `agent ${agent}`;
    document.title = `${this.#title.textContent} · thinkd`;
    const scope = kind === "web" ? "operator.write" : "operator.admin";
    const mayChange = updatedAt > 0 && this.#context.gateway.may(scope);
    this.#rename.hidden = this.#delete.hidden = !mayChange;
  }

  /** @param {boolean} editing */
  #edit(editing) {
    this.#title.hidden = this.#address.hidden = editing;
    this.#field.hidden = !editing;
    if (!editing) return;
    this.#field.value = this.#field.defaultValue = this.#title.textContent;
    this.#field.focus();
    this.#field.select();
  }

  #saveName() {
    const { hidden, value, defaultValue } = this.#field;
    if (hidden) return;
    this.#edit(false);
    if (value === defaultValue) return;
    const { gateway, showError } = this.#context;
    const displayName = value.trim() || null;
    gateway.call("sessions.patch", { key: this.#key, displayName }).catch(showError);
  }

  /** @param {() => void} deleted */
  async #remove(deleted) {
    const name = this.#title.textContent;
    if (!confirm(`Delete “${name}” with its history, files and settings?`)) return;
    await this.#context.gateway.call("sessions.delete", { key: this.#key });
    deleted();
    if (!this.#context.signal.aborted) this.#startAnother();
  }

  #startAnother() {
    const { agent } = keyParts(this.#key);
    location.hash = chatAddress(`${agent && `agent:${agent}:`}web:${randomId().slice(-6)}`);
  }
}
