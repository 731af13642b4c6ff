// Highlights code and typesets maths. Each library is loaded when a message first needs it, and
// until then the source is shown as plain text.

import { fill, h } from "./dom.js";

/** Highlighting longer code would hold up the page. */
const MAX_CODE = 50_000;
const PLAIN = ["", "text", "txt", "plain", "plaintext"];
/** @type {Record<string, string>} All the entities that highlight.js writes. */
const ENTITIES = { "&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#x27;": "'" };

/**
 * Returns a function that hands its callback a library. Once that is loaded, it does so at once,
 * so that streaming text does not flicker.
 * @template Library
 * @param {() => Promise<{default: Library}>} load
 * @returns {(use: (library: Library) => void) => void}
 */
function onDemand(load) {
  /** @type {Promise<Library | undefined> | undefined} */
  let loading;
  /** @type {Library | undefined} */
  let library;
  return (use) => {
    if (library) return use(library);
    loading ??= load().then(
      (module) => (library = module.default),
      () => undefined,
    );
    loading.then((loaded) => loaded && use(loaded));
  };
}

const withHighlighter = onDemand(() => import("./highlight.js"));
const withTemml = onDemand(() => {
  document.head.append(h("link", { rel: "stylesheet", href: "temml.css" }));
  return import("./temml.js");
});

/**
 * @param {string} source
 * @param {string} language
 */
export function code(source, language) {
  const element = h("code", {}, source);
  if (PLAIN.includes(language) || source.length > MAX_CODE) return element;
  withHighlighter((highlighter) => {
    if (!highlighter.getLanguage(language)) return;
    appendSpans(fill(element), highlighter.highlight(source, { language }).value);
  });
  return element;
}

/**
 * Builds the output of highlight.js without an HTML parser, so that it can only become spans.
 * @param {Element} root
 * @param {string} markup
 */
function appendSpans(root, markup) {
  const open = [root];
  for (const [piece, className] of markup.matchAll(/<span class="([^"]*)">|<\/span>|[^<]+/g)) {
    const parent = open.at(-1) ?? root;
    if (className !== undefined) open.push(parent.appendChild(h("span", className)));
    else if (piece === "</span>") open.pop();
    else parent.append(piece.replace(/&[^;]+;/g, (entity) => ENTITIES[entity]));
  }
}

/**
 * A formula in MathML. One that is not valid TeX stays as it was written.
 * @param {string} tex
 * @param {string} source The same with its delimiters.
 * @param {boolean} displayMode Whether it has a line of its own.
 */
export function formula(tex, source, displayMode) {
  const element = h("span", displayMode ? "formula display" : "formula", source);
  withTemml((temml) => {
    try {
      // The size limit, in ems and in points, keeps a formula from covering the page.
      temml.render(tex, element, { displayMode, throwOnError: true, maxSize: [20, 200] });
    } catch {
      fill(element, source);
    }
    // A label must not take the id of one of the page's elements.
    for (const labelled of element.querySelectorAll("[id]")) labelled.removeAttribute("id");
  });
  return element;
}
