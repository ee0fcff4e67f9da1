import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // These have commands of their own.
    exclude: ["test/gpu/**", "test/hosts/**", "test/install/**", "test/platforms/**"],
    // Node strips the types itself, which is several times faster than a transform by Vite.
    experimental: { viteModuleRunner: false, nodeLoader: false },
    execArgv: ["--conditions=tfn-source", "--expose-gc"],
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: "100%",
    testTimeout: 300_000,
    hookTimeout: 300_000,
  },
});
