// Buttons whose press cannot be taken back. One gesture makes one decision, and it applies to
// what the person saw when they began it.

import { h } from "./dom.js";

/** @import { Child } from "./dom.js" */

/** Longer than the gap in a double-click, and than it takes to notice that something has moved. */
const PAUSE_MS = 600;

/**
 * A listener that runs `action`, and then ignores presses until it has ended and a double-click
 * would be over. It suits a button that stays in its place, such as Stop or Run now.
 * @param {() => unknown} action It shows its own errors.
 * @returns {(event: MouseEvent) => Promise<void>}
 */
export function singlePress(action) {
  let busy = false;
  return async ({ currentTarget, detail }) => {
    if (busy || detail > 1) return;
    const button = /** @type {HTMLElement} */ (currentTarget);
    busy = true;
    button.ariaBusy = button.ariaDisabled = "true";
    await Promise.allSettled([action(), new Promise((resume) => setTimeout(resume, PAUSE_MS))]);
    busy = false;
    button.ariaBusy = button.ariaDisabled = null;
  };
}

/**
 * A button in a list of things to decide. Whenever one of these appears, moves or goes, all of
 * them ignore the pointer for a moment, because another may now be where the person was aiming.
 * The keyboard is not affected, since the focus moves with its button.
 * @param {() => unknown} decide It shows its own errors.
 * @param {string} className
 * @param {Child[]} label
 */
export function decisionButton(decide, className, ...label) {
  const press = singlePress(decide);
  const button = h("button", { type: "button", className: `decision ${className}` }, ...label);
  button.onclick = (event) => (pause && event.detail > 0) || press(event);
  changes.observe(document.body, { childList: true, subtree: true, attributeFilter: ["hidden"] });
  return button;
}

/** @type {Map<HTMLElement, string>} Where each button was after the latest change to the page. */
let places = new Map();
let pause = 0;

const changes = new MutationObserver(() => {
  const before = places;
  const buttons = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("button.decision")]);
  places = new Map(buttons.map((button) => [button, placeOf(button)]));
  const same = buttons.every((button) => before.get(button) === places.get(button));
  if (same && before.size === places.size) return;
  if (buttons.length === 0) return changes.disconnect();

  for (const button of buttons) button.ariaDisabled = "true";
  clearTimeout(pause);
  pause = setTimeout(() => {
    pause = 0;
    for (const button of buttons) button.ariaDisabled = button.ariaBusy;
  }, PAUSE_MS);
});

/**
 * An element's position in the layout, which scrolling does not change.
 * @param {Element | null} element
 * @returns {string}
 */
const placeOf = (element) =>
  element instanceof HTMLElement
    ? `${element.offsetLeft},${element.offsetTop} ${placeOf(element.offsetParent)}`
    : "";
