import { defineConfig } from "vitest/config";
import { withoutGuard } from "./test/soak/guards.mjs";

export default defineConfig({
  test: {
    // Each integration file runs an OpenCode service of its own.
    maxWorkers: 2,
    projects: [
      { test: { name: "unit", include: ["test/unit/**/*.test.mjs"] } },
      {
        plugins: process.env.BREAK ? [withoutGuard(process.env.BREAK)] : [],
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
