import { defineConfig } from "vitest/config";
import everyday from "../../vitest.config.ts";

export default defineConfig({
  test: {
    ...everyday.test,
    include: ["test/platforms/*.test.ts"],
    exclude: [],
    testTimeout: 1_200_000,
    hookTimeout: 1_800_000,
  },
});
