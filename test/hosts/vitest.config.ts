import { defineConfig } from "vitest/config";
import everyday from "../../vitest.config.ts";

export default defineConfig({
  test: { ...everyday.test, exclude: ["**/node_modules/**"], globalSetup: "test/hosts/set-up.ts" },
});
