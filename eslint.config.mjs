import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";
import { importRules } from "./scripts/import-rules.mjs";

export default defineConfig(
  { ignores: ["dist", ".cache", "test-results"] },
  js.configs.recommended,
  { files: ["**/*.{mjs,cjs}"], languageOptions: { globals: globals.node } },
  // Functions passed to Playwright's `evaluate` run in the page.
  {
    files: [
      "test/**/*.spec.mjs",
      "test/{support/editor,release}/**",
      "scripts/bench/{stage,bare-chat}.mjs",
    ],
    languageOptions: { globals: globals.browser },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      "@typescript-eslint/switch-exhaustiveness-check": [
        "error",
        { considerDefaultExhaustiveForUnions: true },
      ],
    },
  },
  importRules,
  {
    files: ["src/**/*.ts"],
    ignores: ["src/shell/{dialogs/pick,status-menu}.ts"],
    rules: {
      "no-restricted-properties": [
        "error",
        { property: "showQuickPick", message: "Use pickOne or pickSeveral, which stay open." },
      ],
    },
  },
  {
    files: ["src/**/*.{ts,tsx}"],
    ignores: ["src/sessions/admission/{admission,prepare-session,submit-once}.ts"],
    rules: {
      "no-restricted-syntax": [
        "error",
        {
          selector:
            "CallExpression > MemberExpression[property.name=/^(submit|submitCommand|submitCompaction|submitShell|selectAgent|resumeInbox|steerQueued|rewriteQueued)$/]:not([object.name=/^(interviews|interviewDrafts|admission)$/], [object.property.name=/^(interviews|interviewDrafts)$/])",
          message: "Input reaches a session through Admission alone.",
        },
      ],
    },
  },
);
