// The search field and the page buttons of a long list. The search, the page and the scroll
// position belong to the history entry, so Back and a reload return to the same place.

import { h } from "./dom.js";
import { whole } from "./format.js";

/**
 * @typedef {object} Place
 * @property {string} search
 * @property {string[]} cursors Where each page after the first starts, up to the one that is shown.
 * @property {number} scrollTop
 */

export class Pager {
  /** @type {Place} */
  #place = history.state?.place ?? { search: "", cursors: [], scrollTop: 0 };
  /** @type {string | undefined} */
  #nextCursor;
  #isRestored = false;
  #number = h("small", { role: "status" });
  #previous = h("button", { disabled: true });
  #next = h("button", { disabled: true });
  #scroller;
  #reload;
  field = h("input", { type: "search", name: "search", value: this.#place.search });
  footer = h("footer", "pager", this.#number, this.#previous, this.#next);

  /**
   * @param {HTMLElement} scroller The element that scrolls.
   * @param {{search: string, hint: string, previous: string, next: string}} labels
   * @param {() => void} reload Has the list call `load` again.
   */
  constructor(scroller, labels, reload) {
    this.#scroller = scroller;
    this.#reload = reload;
    Object.assign(this.field, { ariaLabel: labels.search, placeholder: labels.hint });
    this.field.oninput = () => this.#turnTo([]);
    this.#previous.textContent = labels.previous;
    this.#previous.onclick = () => this.#turnTo(this.#place.cursors.slice(0, -1));
    this.#next.textContent = labels.next;
    this.#next.onclick = () =>
      this.#nextCursor && this.#turnTo([...this.#place.cursors, this.#nextCursor]);
    // A link is followed before its click has ended any scrolling.
    for (const event of ["scrollend", "click"])
      scroller.addEventListener(event, () => this.#save());
  }

  get isOnFirstPage() {
    return this.#place.cursors.length === 0;
  }

  /**
   * Fetches the current page and shows it, unless the place has changed meanwhile.
   * @template {{cursor?: string}} Page
   * @param {(query: {search?: string, cursor?: string}) => Promise<Page>} fetchPage
   * @param {(page: Page) => void} show
   */
  async load(fetchPage, show) {
    const { search, cursors, scrollTop } = this.#place;
    const page = await fetchPage({ search: search.trim() || undefined, cursor: cursors.at(-1) });
    if (cursors !== this.#place.cursors) return;
    show(page);
    this.#nextCursor = page.cursor;
    this.#next.disabled = !page.cursor;
    this.#previous.disabled = this.isOnFirstPage;
    this.#number.textContent = `Page ${whole(cursors.length + 1)}`;
    if (!this.#isRestored) this.#scroller.scrollTop = scrollTop;
    this.#isRestored = true;
  }

  /** @param {string[]} cursors */
  #turnTo(cursors) {
    this.#place = { search: this.field.value, cursors, scrollTop: 0 };
    this.#nextCursor = undefined;
    this.#scroller.scrollTop = 0;
    this.#save();
    this.#reload();
  }

  #save() {
    if (!this.#scroller.isConnected) return;
    if (this.#isRestored) this.#place.scrollTop = this.#scroller.scrollTop;
    history.replaceState({ place: this.#place }, "");
  }
}
