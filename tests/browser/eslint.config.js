import js from "@eslint/js";
import globals from "globals";

const PARSE_HTML = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

// Paths are relative to the repository's root, where `run` starts ESLint.
export default [
  { ignores: ["web/{markdown-it,highlight,temml}.js"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["web/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-syntax": [
        "error",
        ...PARSE_HTML.map((name) => ({
          selector: `Identifier[name="${name}"]`,
          message: "Text stays text: build elements with dom.js.",
        })),
      ],
    },
  },
  {
    files: ["tests/browser/**"],
    languageOptions: { globals: { ...globals.browser, ...globals.node } },
  },
];
