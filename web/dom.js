// Builds elements. Strings only ever become text nodes, so no text is read as HTML.

/** @typedef {Node | string | false | null | undefined} Child */

/** Whether this is a touch screen, which probably has no keyboard. */
export const isTouchScreen = () => matchMedia("(pointer: coarse)").matches;

/**
 * An element with these properties and children. A name with a hyphen is set as an attribute.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]> & Record<`${string}-${string}`, string>} [props]
 *   A string is the class.
 * @param {Child[]} children
 */
export function h(tag, props = {}, ...children) {
  const element = document.createElement(tag);
  const all = typeof props === "string" ? { className: props } : props;
  for (const [name, value] of Object.entries(all)) {
    if (name.includes("-")) element.setAttribute(name, String(value));
    else Reflect.set(element, name, value);
  }
  return fill(element, ...children);
}

/**
 * Replaces the children of `parent`.
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
  return parent;
}

/**
 * Makes `nodes` the children of `parent`. Those that stay keep their focus and selection.
 * @param {Element} parent
 * @param {Element[]} nodes
 */
export function arrange(parent, nodes) {
  const kept = new Set(nodes);
  for (const child of [...parent.children]) if (!kept.has(child)) child.remove();
  let next = parent.firstElementChild;
  for (const node of nodes) {
    if (node === next) next = node.nextElementSibling;
    else parent.insertBefore(node, next);
  }
}

/**
 * Shows a list, and builds elements only for the items that are new or have changed.
 * @template Item
 * @param {Element} parent
 * @param {(item: Item) => Element} build
 * @param {(item: Item) => unknown} [identify] Returns everything that an item's element depends on.
 * @returns {(items: Item[]) => void}
 */
export function list(parent, build, identify = (item) => JSON.stringify(item)) {
  /** @type {Map<unknown, Element>} */
  let shown = new Map();
  return (items) => {
    const before = shown;
    shown = new Map();
    for (const item of items) {
      const id = identify(item);
      shown.set(id, before.get(id) ?? build(item));
    }
    arrange(parent, [...shown.values()]);
  };
}

/**
 * The element of index.html with this id.
 * @template {Element} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 */
export function byId(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new TypeError(`#${id} is not a ${kind.name}`);
  return element;
}

/**
 * One of the symbols of index.html.
 * @param {string} name
 */
export function icon(name) {
  const svg = "http://www.w3.org/2000/svg";
  const picture = document.createElementNS(svg, "svg");
  picture.setAttribute("aria-hidden", "true");
  picture.appendChild(document.createElementNS(svg, "use")).setAttribute("href", `#icon-${name}`);
  return picture;
}

/**
 * A button that copies text. Browsers offer the clipboard only on loopback and over HTTPS.
 * @param {string} label
 * @param {string} text
 */
export function copyButton(label, text) {
  const button = h("button", { className: "ghost copy", title: label }, icon("copy"));
  button.hidden = !isSecureContext;
  button.onclick = async () => {
    await navigator.clipboard.writeText(text);
    fill(button, icon("check"));
    setTimeout(() => fill(button, icon("copy")), 1500);
  };
  return button;
}
