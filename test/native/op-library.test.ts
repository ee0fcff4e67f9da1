import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { executeOp } from "@tfn/core";
import { expect, test } from "vitest";
import { TOOLCHAIN, tensorflowHeaders } from "../../native/paths.ts";
import { scratchFolder } from "./scratch.ts";
import { backend, take, withCode } from "./setup.ts";

test("a custom op runs once its library is loaded", () => {
  const library = join(scratchFolder(), "twice.so");
  const tensorflow =
    process.env.TFN_LIBTENSORFLOW ??
    join(import.meta.dirname, "../../native/lib/libtensorflow.so.2");
  const source = join(import.meta.dirname, "twice-op.cc");
  const flags = ["-shared", "-fPIC", "-nostdlib++", `-I${tensorflowHeaders()}`];
  execFileSync(join(TOOLCHAIN, "bin/clang++"), [...flags, source, tensorflow, "-o", library]);

  expect(() => executeOp("Twice", [21])).toThrow(withCode("UNKNOWN_OP"));
  backend.loadOpLibrary(library);
  expect(executeOp("Twice", [21]).map(take)).toEqual([42]);
});

test("a library that does not exist", () => {
  expect(() => backend.loadOpLibrary("absent.so")).toThrow(withCode("NOT_FOUND", /^absent\.so: /));
});
