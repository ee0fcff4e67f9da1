import * as tfn from "@tfn/core";
import { findOpDef, STATE_TRAITS, setBackend, TRAITS, trace } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { expect, test } from "vitest";
import { NATIVE_TRAITS } from "../../packages/native/src/traits.ts";

const choose = (engine) => setBackend(createNativeBackend({ threads: 2, engine }));

/** Who ran `op`, on a square of `side` and `dtype`. */
async function engineOf(op, side, dtype = "float32") {
  using x = tfn.ones([side, side], dtype);
  const { events } = await tfn.profile(() => op(x).dispose());
  return [...new Set(events.map(({ engine }) => engine))].join();
}

const square = (x) => tfn.matMul(x, x);

test("an eager call goes to the engine that is faster for its op and dtype, at any size", async () => {
  choose("auto");
  expect(await engineOf(square, 64)).toBe("kernel");
  expect(await engineOf(tfn.softmax, 64)).toBe("kernel");
  expect(await engineOf(square, 1)).toBe("kernel");
  expect(await engineOf(square, 64, "float64")).toBe("libtensorflow");
  expect(await engineOf((x) => tfn.slice(x, [0, 0], [63, 64]), 64)).toBe("libtensorflow");
  expect(await engineOf((input) => tfn.raw.Qr({ input }).q, 64)).toBe("libtensorflow");
});

test("the engine option takes over calls that have run before, and gives them back", async () => {
  for (const engine of ["auto", "libtensorflow", "auto"]) {
    choose(engine);
    expect(await engineOf(square, 64)).toBe(engine === "auto" ? "kernel" : engine);
  }
});

test("each engine reads the other's results, as large buffers are used again", () => {
  choose("auto");
  for (const rows of [600, 1100, 600, 601, 1100]) {
    const total = tfn.tidy(() => {
      const top = tfn.slice(tfn.fill([rows + 1, 1024], rows), [0, 0], [rows, 1024]);
      return tfn.sum(tfn.cast(tfn.neg(tfn.reshape(top, [-1])), "float64")).arraySync();
    });
    expect(total).toBe(-rows * rows * 1024);
  }
});

test("bad data gives the same error from both engines", () => {
  for (const engine of ["auto", "libtensorflow"]) {
    choose(engine);
    expect(() => tfn.tidy(() => tfn.gather(tfn.ones([100, 100]), [3, 100]))).toThrow(
      expect.objectContaining({ code: "INVALID_ARGUMENT", message: expect.stringMatching(/100/) }),
    );
  }
});

test("a graph's description says why each op is left to libtensorflow", () => {
  const backend = createNativeBackend({ threads: 2, engine: "auto" });
  setBackend(backend);
  const { graph } = trace([{ dtype: "float32", shape: [2, 2] }], ([input]) => [
    tfn.raw.AsString({ input: tfn.neg(tfn.raw.MatrixInverse({ input })) }),
  ]);
  expect(backend.describeEngine(graph).split("; ")).toEqual([
    expect.stringMatching(/^tfn's kernels .* for 1 of 3 nodes$/),
    "MatrixInverse on libtensorflow, because its kernels are blocked and vectorised",
    "AsString on libtensorflow, because tfn has no kernel",
  ]);
});

test("every name in the tables of traits is an op's", () => {
  const names = [TRAITS, STATE_TRAITS, NATIVE_TRAITS]
    .flatMap(Object.values)
    .flatMap((ops) => ops.split(/\s+/));
  expect(names.filter((name) => !findOpDef(name))).toEqual([]);
});
