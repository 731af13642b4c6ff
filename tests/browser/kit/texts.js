const WORDS = "the **river** runs `past` a [mill](https://example.org/) and *into* the sea";

/** For each shape of long answer: its start, and the part that is repeated. */
const SHAPES = {
  mixed: [
    "",
    (n) => `## Part ${n}\n\n${WORDS}.\n\n- ${WORDS}\n- ${n}\n\n\`\`\`js\nf(${n});\n\n\`\`\`\n\n`,
  ],
  code: ["```js\n", (n) => `const line${n} = "# not a heading";\n`],
  list: ["", (n) => `${n + 1}. ${WORDS}\n`],
  table: ["| n | words |\n|--:|---|\n", (n) => `| ${n} | ${WORDS} |\n`],
  line: ["", (n) => `word ${n} `],
};

/** A Markdown text of each shape, with at least `size` characters. */
export const longTexts = (size) =>
  Object.entries(SHAPES).map(([shape, [start, part]]) => {
    let text = start;
    for (let n = 0; text.length < size; n++) text += part(n);
    return { shape, text };
  });
