import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    // Each integration file runs an OpenCode service of its own.
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.mjs"] } },
      {
        test: {
          name: "integration",
          include: ["test/integration/**/*.test.mjs"],
          testTimeout: 60_000,
          hookTimeout: 60_000,
          expect: { poll: { timeout: 20_000 } },
        },
      },
    ],
  },
});
