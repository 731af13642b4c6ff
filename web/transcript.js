// The scrolling part of a chat. It follows the end unless the reader has scrolled away.

import { h, icon } from "./dom.js";

/** Within this many pixels of the end, the reader is at the end. */
const NEAR = 40;

export class Transcript {
  /** The finished messages that were loaded. */
  past = h("div", "messages");
  /** The turns that were drawn from live events. */
  turns = h("div", { className: "messages", role: "log" });
  /** Shown while there are earlier messages, and clicked when it scrolls into view. */
  earlier = h("button", { className: "earlier", hidden: true }, "Earlier messages");
  #latest = h(
    "button",
    { className: "latest", title: "Go to the end", hidden: true, onclick: () => this.follow() },
    icon("down"),
  );
  #following = true;
  #lastTop = 0;

  /**
   * @param {AbortSignal} signal
   * @param {Node[]} below
   */
  constructor(signal, ...below) {
    const content = h("div", {}, this.earlier, this.past, this.turns, ...below);
    this.element = h(
      "div",
      { className: "transcript", tabIndex: 0, role: "region", ariaLabel: "Conversation" },
      content,
      this.#latest,
    );
    this.element.onscroll = () => this.#scrolled();
    const sizes = new ResizeObserver(() => this.#following && this.follow());
    sizes.observe(content);
    sizes.observe(this.element);
    const top = new IntersectionObserver(
      (entries) => entries.at(-1)?.isIntersecting && !this.#following && this.earlier.click(),
      { root: this.element },
    );
    top.observe(this.earlier);
    signal.addEventListener("abort", () => [sizes, top].forEach((one) => one.disconnect()));
  }

  follow() {
    this.#following = this.#latest.hidden = true;
    this.element.scrollTop = this.element.scrollHeight;
    this.#lastTop = this.element.scrollTop;
  }

  /**
   * Adds earlier messages without moving what is in view.
   * @param {Node[]} nodes
   * @param {boolean} hasMore
   */
  prepend(nodes, hasMore) {
    const below = this.element.scrollHeight - this.element.scrollTop;
    this.past.prepend(...nodes);
    this.earlier.hidden = !hasMore;
    this.element.scrollTop = this.element.scrollHeight - below;
  }

  #scrolled() {
    const { scrollTop, scrollHeight, clientHeight } = this.element;
    const left = scrollHeight - scrollTop - clientHeight;
    // Growing text also moves the end away; only a move up by the reader stops the following.
    if (scrollTop < this.#lastTop && left > 1) this.#following = false;
    else if (left < NEAR) this.#following = true;
    this.#lastTop = scrollTop;
    this.#latest.hidden = this.#following;
  }
}
