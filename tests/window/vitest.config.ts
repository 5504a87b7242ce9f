import { defineConfig } from "vitest/config";

export default defineConfig(({ mode }) => ({
  cacheDir: "../../node_modules/.vite/window",
  test: {
    include: [mode === "test" ? "*.test.ts" : `${mode}.ts`],
    // Each file starts a display and a web view of its own.
    maxWorkers: 3,
    // The files share no state, and loading the WebDriver client again takes each of them over a second.
    isolate: false,
    testTimeout: 600_000,
    hookTimeout: 300_000,
    // Only how long to wait before giving up; no test asserts that something is fast.
    expect: { poll: { timeout: 90_000, interval: 100 } },
  },
}));
