// Parses Markdown, and finds where a long text can be cut into chunks that parse on their own.

import markdownIt from "./markdown-it.js";
import { blockMaths, inlineMaths } from "./maths.js";

export const parser = markdownIt({ html: false, breaks: true, linkify: true });
// Without a scheme, file names such as main.rs would become links.
parser.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
parser.validateLink = (address) => /^(https?:\/\/|mailto:)/i.test(address);
parser.inline.ruler.before("escape", "maths", inlineMaths);
parser.block.ruler.after("fence", "maths", blockMaths, {
  alt: ["paragraph", "blockquote", "list"],
});

// The parser would drop what is nested deeper than 100. Past this depth it becomes a paragraph.
const MAX_NESTING = 60;
const [paragraph] = parser.block.ruler.getRules("").slice(-1);
parser.block.ruler.before(
  "blockquote",
  "too_deep",
  (state, ...rest) => state.level >= MAX_NESTING && paragraph(state, ...rest),
);

/** The most characters that are repeated to reopen a code block or a table. */
const MAX_LEAD = 500;

/**
 * The lines as the parser counts them, each with its line ending.
 * @param {string} text
 */
export const linesOf = (text) => text.split(/(?<=\n|\r(?!\n))/);

/**
 * @typedef {object} Cut
 * @property {number} at Where the next chunk starts. It is past the length of `lead`.
 * @property {string} lead What goes before that chunk, to reopen a code block or a table.
 * @property {boolean} inside Whether the cut goes through a block.
 */

/**
 * Where to end a chunk of a text that is still streaming: before its last block, or else before
 * that block's last item, row or line.
 * @param {string} text Longer than `MAX_LEAD`.
 * @returns {Cut}
 */
export function cut(text) {
  // An unfinished line may yet turn out to be something else.
  const lines = linesOf(text).filter((line) => /[\r\n]$/.test(line));
  const tokens = parser.parse(lines.join(""), {}).filter((token) => token.map);
  const offset = (line = 0) => lines.slice(0, line).join("").length;

  const block = offset(tokens.findLast((token) => token.level === 0)?.map?.[0]);
  if (block > 0) return { at: block, lead: "", inside: false };
  const item = offset(tokens.findLast((token) => token.type === "list_item_open")?.map?.[0]);
  if (item > 0) return { at: item, lead: "", inside: true };

  const last = tokens[0]?.type === "table_open" ? tokens[0] : tokens.at(-1);
  const [from, to] = last?.map ?? [0, 1];
  const opening = last?.type === "fence" ? 1 : last?.type === "table_open" ? 2 : 0;
  const whole = lines.slice(from, from + opening).join("");
  const lead = whole.length > MAX_LEAD ? "" : whole;
  const ends = [offset(to - 1), text.lastIndexOf(" ") + 1];
  return { at: ends.find((at) => at > MAX_LEAD) ?? text.length, lead, inside: true };
}
