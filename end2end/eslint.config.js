import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  { ignores: ["playwright-report", "test-results"] },
  js.configs.recommended,
  { files: ["start.js"], languageOptions: { globals: { document: "readonly", setTimeout: "readonly" } } },
  ...typescript.configs.recommendedTypeChecked.map((config) => ({ ...config, files: ["**/*.ts"] })),
  { files: ["**/*.ts"], languageOptions: { parserOptions: { projectService: true } } },
];
