import { defineConfig } from "vitest/config";
import everyday from "../../vitest.config.ts";

const project = (name, test) => ({ test: { ...everyday.test, name, exclude: [], ...test } });

export default defineConfig({
  test: {
    projects: [
      project("device", {
        include: [
          "test/servers/devices.test.ts",
          "test/conformance/conformance.test.ts",
          "test/models/cases.test.ts",
        ],
        setupFiles: "test/gpu/witness.ts",
      }),
      project("build", { include: ["test/gpu/cuda-build.test.ts"], hookTimeout: 3_600_000 }),
    ],
  },
});
