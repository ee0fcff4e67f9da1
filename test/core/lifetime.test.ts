import { setImmediate } from "node:timers/promises";
import { dispose, executeOp, keep, memory, tensor, tidy, variable } from "@tfn/core";
import { op } from "@tfn/core/internal";
import { expect, test } from "vitest";
import { failure, onEachBackend } from "./backends.ts";

const large = () => tensor(new Float32Array(1000).fill(1));

/** Drops whatever `abandon` makes, and waits for the collector to free it. */
async function expectCollected(abandon: () => void): Promise<void> {
  const before = memory();
  abandon();
  expect(memory().tensors).toBeGreaterThan(before.tensors);
  for (let turn = 0; turn < 100 && memory().tensors > before.tensors; turn++) {
    await setImmediate();
    gc();
  }
  expect(memory()).toEqual(before);
}

onEachBackend(() => {
  test("disposal is idempotent, and use after it says so", () => {
    const x = large();
    x.dispose();
    x.dispose();
    expect(x.isDisposed).toBe(true);
    expect(() => x.dataSync()).toThrow(failure("DISPOSED", /float32 \[1000\]/));
    expect(() => op("Neg", [x])).toThrow(failure("DISPOSED"));
  });

  test("a result outlives the input whose bytes it shares", () => {
    const x = large();
    using flat = op("Reshape", [x, [10, 100]]);
    x.dispose();
    expect(flat.dataSync()[999]).toBe(1);
  });

  test("a tensor may be disposed while its data is on the way", async () => {
    const x = large();
    const data = x.data();
    x.dispose();
    expect((await data)[0]).toBe(1);
  });

  test("tidy frees all but what is returned, kept or borrowed", () => {
    using outside = large();
    let temporary;
    let kept;
    const result = tidy(() => {
      kept = large();
      temporary = tidy(() => op("Neg", [outside]));
      keep(kept);
      const cycle = { map: new Map([[0, [op("Neg", [temporary])]]]), self: {} };
      cycle.self = cycle;
      return cycle;
    });
    const tensors = [temporary, kept, outside, result.map.get(0)[0]];
    expect(tensors.map(({ isDisposed }) => isDisposed)).toEqual([true, false, false, false]);
    dispose([kept, result]);
  });

  test("tidy frees everything when its body throws, or is asynchronous", () => {
    expect(() => tidy(() => op("Reshape", [large(), [3]]))).toThrow(failure("INVALID_ARGUMENT"));
    expect(() => tidy(async () => large())).toThrow(failure("INVALID_ARGUMENT", /using/));
  });

  test("the collector frees abandoned tensors", () =>
    expectCollected(() => void op("Neg", [large()])));

  test("the collector frees an abandoned variable's latest value", () =>
    expectCollected(() => void tidy(() => variable(large()).assignAdd(1))));

  test("the collector frees abandoned resources and lists", () =>
    expectCollected(() => {
      executeOp("AssignVariableOp", [
        op("VarHandleOp", [], { dtype: "float32", shape: null }),
        large(),
      ]);
      op("TensorListFromTensor", [tensor([1, 2]), -1]);
    }));

  test("a variable survives tidy, and what was read from it keeps its value", () => {
    using count = tidy(() => variable([1, 2]));
    using earlier = count.read();
    tidy(() => void count.assignAdd([10, 10]).assignSub(1));
    expect([earlier.arraySync(), count.arraySync()]).toEqual([
      [1, 2],
      [10, 11],
    ]);
  });

  test("a variable borrows its values, and may be assigned itself", () => {
    const initial = large();
    using weights = variable(initial);
    initial.dispose();
    expect(weights.assign(weights).dataSync()[0]).toBe(1);
  });

  test("a variable keeps its dtype and shape, and is not revived by assignment", () => {
    const weights = variable([1, 2], { name: "weights" });
    using whole = tensor([1, 2], null, "int32");
    expect(() => weights.assign([1])).toThrow(
      failure("INVALID_ARGUMENT", /weights is float32 \[2\]/),
    );
    expect(() => weights.assign(whole)).toThrow(failure("INVALID_ARGUMENT", /int32/));
    weights.dispose();
    expect(() => weights.assign([3, 4])).toThrow(failure("DISPOSED"));
  });
});
