import typescript from "typescript-eslint";

export default [
  {
    files: ["src/**/*.ts"],
    plugins: { ts: typescript.plugin },
    languageOptions: { parser: typescript.parser, parserOptions: { project: "./tsconfig.json" } },
    rules: { "ts/no-floating-promises": "error", "ts/no-misused-promises": "error" },
  },
];
