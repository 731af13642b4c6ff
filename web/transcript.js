// The scrolling part of a chat. It follows the end unless the reader has scrolled away.

import { arrange, h, icon } from "./dom.js";

/** Within this many pixels of the end, the reader is at the end. */
const NEAR = 40;

export class Transcript {
  #turns = h("div", { className: "messages", role: "log" });
  /** Shown while there are earlier messages, and clicked when it scrolls into view. */
  earlier = h("button", { className: "earlier", hidden: true }, "Earlier messages");
  #latest = h(
    "button",
    { className: "latest", title: "Go to the end", hidden: true, onclick: () => this.follow() },
    icon("down"),
  );
  #following = true;
  #lastTop = 0;
  #top;

  /**
   * @param {AbortSignal} signal
   * @param {Node[]} below
   */
  constructor(signal, ...below) {
    const content = h("div", {}, this.earlier, this.#turns, ...below);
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
    this.#top = new IntersectionObserver(
      (entries) => entries.at(-1)?.isIntersecting && !this.#following && this.earlier.click(),
      { root: this.element },
    );
    signal.addEventListener("abort", () => [sizes, this.#top].forEach((one) => one.disconnect()));
  }

  follow() {
    this.#following = this.#latest.hidden = true;
    this.element.scrollTop = this.element.scrollHeight;
    this.#lastTop = this.element.scrollTop;
  }

  /**
   * Shows these turns, without moving what the reader has scrolled to.
   * @param {Element[]} turns
   * @param {boolean} hasMore
   */
  show(turns, hasMore) {
    const anchor = this.#following ? undefined : this.#firstInView(turns);
    const top = anchor?.getBoundingClientRect().top ?? 0;
    // A screen reader announces new turns, but not a whole page of history.
    this.#turns.ariaLive = this.#following && this.#turns.hasChildNodes() ? "polite" : "off";
    arrange(this.#turns, turns);
    this.earlier.hidden = !hasMore;
    // The reader may be back at the top before the observer has seen them leave it.
    this.#top.unobserve(this.earlier);
    this.#top.observe(this.earlier);
    if (!anchor) return;
    this.element.scrollTop += anchor.getBoundingClientRect().top - top;
    this.#lastTop = this.element.scrollTop;
  }

  /** @param {Element[]} turns */
  #firstInView(turns) {
    const { top } = this.element.getBoundingClientRect();
    // The first turn may be one whose question is on the page before it, and so may grow upwards.
    const shown = turns.filter((turn) => turn.isConnected);
    const isInView = (/** @type {Element} */ turn) => turn.getBoundingClientRect().bottom > top;
    return shown.slice(1).find(isInView) ?? shown[0];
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
