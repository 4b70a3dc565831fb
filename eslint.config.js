import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // tsc finds undefined names, and knows which ones the content scripts share.
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Titles must not be parsed as HTML: use buildElement().",
        })),
      ],
    },
  },
  {
    files: ["extension/{badge,content,sites}/*.js"],
    languageOptions: { sourceType: "script" },
    rules: { "no-unused-vars": ["error", { vars: "local" }] },
  },
];
