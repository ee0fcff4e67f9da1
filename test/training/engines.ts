import { clearOpCache } from "@tfn/core/internal";
import * as tfn from "tfn";
import { afterEach, beforeEach, describe, expect } from "vitest";

export const ENGINES = {
  wasm: { backend: "wasm", threads: 1 },
  native: { backend: "native", threads: 1, engine: "auto" },
  libtensorflow: { backend: "native", threads: 1, engine: "libtensorflow" },
};

function liveTensors() {
  clearOpCache();
  return tfn.memory().tensors;
}

/** Declares the same tests for each way of running a step. A test that leaks a tensor fails. */
export function onEngines(names, declare) {
  describe.each(names)("%s", (name) => {
    let before;
    beforeEach(async () => {
      await tfn.init(ENGINES[name]);
      tfn.setSeed(1);
      before = liveTensors();
    });
    afterEach(() => expect(liveTensors(), "live tensors").toBe(before));
    declare(name);
  });
}

export const weightsOf = (model) => model.variables.map((variable) => variable.arraySync());
