// Renders streaming Markdown in chunks. Only the last chunk is parsed and laid out again, so a
// frame costs as much at the end of a long answer as at its start.

import { fill, h } from "./dom.js";
import { Markdown } from "./markdown.js";
import { cut } from "./parser.js";

/** A chunk ends once it has more characters than this. */
const CHUNK = 3000;

export class StreamingMarkdown {
  element = h("div", "pieces");
  empty = true;
  #last = new Markdown();
  /** The text of the last chunk, including any that has not been drawn yet. */
  #text = "";
  #drawn = true;

  /** @param {{delta: string, replace: boolean}} more */
  add({ delta, replace }) {
    if (replace) {
      fill(this.element);
      this.#last = new Markdown();
      this.#text = "";
    }
    this.empty = (replace || this.empty) && !delta;
    this.#text += delta;
    this.#drawn = false;
  }

  draw() {
    while (this.#text.length > CHUNK) {
      const { at, lead, inside } = cut(this.#text);
      this.#show(this.#text.slice(0, at));
      this.#text = lead + this.#text.slice(at);
      this.#last = new Markdown();
      if (inside) this.#last.element.classList.add(lead ? "reopened" : "continued");
    }
    if (!this.#drawn) this.#show(this.#text);
    this.#drawn = true;
    return this.element;
  }

  /**
   * Renders the finished text as a whole, and reuses the unchanged blocks of the last chunk.
   * @param {string} text
   */
  finish(text) {
    this.#last.element.classList.remove("reopened", "continued");
    return this.#last.show(text);
  }

  /** @param {string} text */
  #show(text) {
    const chunk = this.#last.show(text);
    if (!chunk.parentNode) this.element.append(chunk);
  }
}
