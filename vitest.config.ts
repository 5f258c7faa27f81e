import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    setupFiles: ["test/support/clean-env.ts"],
    maxWorkers: "100%",
    // Tests run real git, SQLite, Astro and a browser; the limit only catches a hang.
    testTimeout: 240_000,
    hookTimeout: 300_000,
  },
});
