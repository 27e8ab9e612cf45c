import js from "@eslint/js";
import globals from "globals";

const MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML", "setHTMLUnsafe", "srcdoc"];

export default [
  js.configs.recommended,
  { rules: { curly: ["error", "multi-line"], eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
  {
    files: ["host/server/web/**"],
    languageOptions: { globals: globals.browser },
    rules: { "no-restricted-properties": ["error", ...MARKUP.map((property) => ({ property, message: "Text must stay text: use h()." }))] },
  },
  { files: ["tests/web/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
