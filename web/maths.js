// Markdown rules that find TeX between dollar signs, or in `\(…\)` and `\[…\]`. Each makes a token
// of the type `maths`, whose `content` is the TeX and whose `markup` is the whole source.

/** @import { StateBlock, StateInline } from "./markdown-it.js" */

const MAX_LINES = 100;

/** @type {{pattern: RegExp, display: boolean, unless?: RegExp}[]} */
const INLINE = [
  { pattern: /\\\(((?:[^\\`]|\\[^()]){1,2000})\\\)/y, display: false },
  // Markdown also escapes the brackets of a citation in this way.
  { pattern: /\\\[((?:[^\\`]|\\[^[\]]){1,2000})\\\]/y, display: true, unless: /^[^\\^_=]*$/ },
  { pattern: /(?<!\$)\$\$([^$`]{1,2000})\$\$(?!\$)/y, display: true, unless: /^\W*[a-z]{2,} /i },
  { pattern: /(?<![\w$])\$([a-z])\$(?=[a-z])/iy, display: false },
  // Single dollar signs hug their formula and stand apart from words, unlike those of prices and of
  // shell variables.
  {
    pattern: /(?<![\w$])\$(?![\s).,])((?:[^$\\`\n]|\\.){1,2000})(?<![\s(])\$(?![\w${])/y,
    display: false,
    unless: /^\d[^\\]* [a-z]{2,} [^\\]*$/i,
  },
];

/**
 * @param {StateInline} state
 * @param {boolean} silent
 */
export function inlineMaths(state, silent) {
  if (!"$\\".includes(state.src[state.pos])) return false;
  for (const { pattern, display, unless } of INLINE) {
    pattern.lastIndex = state.pos;
    const [markup, content] = pattern.exec(state.src) ?? [];
    if (!markup || !content || pattern.lastIndex > state.posMax || unless?.test(content)) continue;
    if (!silent) Object.assign(state.push("maths", "", 0), { content, markup, block: display });
    state.pos += markup.length;
    return true;
  }
  return false;
}

/**
 * A formula on lines of its own, which may look like lists or headings.
 * @param {StateBlock} state
 * @param {number} start
 * @param {number} end
 * @param {boolean} silent
 */
export function blockMaths(state, start, end, silent) {
  const lineAt = (/** @type {number} */ line) =>
    state.src.slice(state.bMarks[line] + state.tShift[line], state.eMarks[line]).trimEnd();
  const closing = { $$: "$$", "\\[": "\\]" }[lineAt(start).slice(0, 2)];
  if (!closing) return false;
  let markup = "";
  for (let line = start; line < Math.min(end, start + MAX_LINES) && !state.isEmpty(line); line++) {
    markup += (markup && "\n") + lineAt(line);
    const closed = markup.indexOf(closing, 2);
    if (closed < 0) continue;
    if (closed + 2 < markup.length) return false;
    if (silent) return true;
    const content = markup.slice(2, closed);
    Object.assign(state.push("maths", "", 0), { content, markup, map: [start, line + 1] });
    state.line = line + 1;
    return true;
  }
  return false;
}
