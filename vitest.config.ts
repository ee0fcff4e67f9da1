import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These have commands of their own.
    exclude: ["test/gpu/**", "test/hosts/**", "test/install/**", "test/platforms/**"],
    // Node strips the types itself, which is several times faster than a transform by Vite.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: ["--conditions=tfn-source", "--expose-gc"],
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
