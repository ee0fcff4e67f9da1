import { clearOpCache } from "@tfn/core/internal";
import * as tfn from "tfn";
import { afterEach, beforeEach, expect } from "vitest";
import { valuesOf } from "../api/backends.ts";

await tfn.init({ backend: "wasm", threads: 1 });

function liveTensors() {
  clearOpCache();
  return tfn.memory().tensors;
}

export function failOnLeaks() {
  let before;
  beforeEach(() => {
    before = liveTensors();
  });
  afterEach(() => expect(liveTensors(), "live tensors").toBe(before));
}

/** One pass, as plain values. */
export const read = async (dataset) => valuesOf(await dataset.toArray());
export const upTo = (length) => Array.from({ length }, (_, at) => at);
export const bytesOf = (text) => new TextEncoder().encode(text);
