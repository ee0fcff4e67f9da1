import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { init } from "tfn";
import { describe, expect, test } from "vitest";
import { runCase } from "./case.ts";
import { findCases, modelPathOf } from "./find-cases.ts";

const ROUTES = {
  "libtensorflow's loader": [{ backend: "native" }, "libtensorflow"],
  native: [{ backend: "native", engine: "libtensorflow" }, "importer"],
  "native kernels": [{ backend: "native", engine: "auto" }, "importer"],
  "native, with no libtensorflow": [{ backend: "native", library: false }, "importer"],
  wasm: [{ backend: "wasm" }, "importer"],
  webgpu: [{ backend: "webgpu" }, "importer"],
} as const;

for (const [route, [options, loader]] of Object.entries(ROUTES)) {
  describe(route, () => {
    for (const found of findCases()) {
      const { spec, name, folder } = found;
      if (loader === "libtensorflow" && (spec.format !== "saved_model" || spec.importerOnly))
        continue;
      test(name, async () => {
        await init(options);
        const read = (file) => readFile(join(folder, file));
        expect(await runCase(spec, modelPathOf(found), read, { loader })).toEqual([]);
      });
    }
  });
}
