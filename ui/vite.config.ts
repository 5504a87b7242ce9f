import react from "@vitejs/plugin-react";
import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [react()],
  build: {
    // The content security policy takes fonts from files only.
    assetsInlineLimit: 0,
    cssCodeSplit: false,
    // The page is read from the binary, and the large chunks are Mermaid's, loaded on demand.
    chunkSizeWarningLimit: 4000,
    reportCompressedSize: false,
  },
  test: {
    environment: "jsdom",
    // Loads jsdom once for each worker, and not for each file.
    pool: "vmThreads",
    setupFiles: ["src/testing/setup.ts"],
    testTimeout: 120_000,
  },
});
