import { profileKernels } from "@tfn/compiler";
import { activeBackend, op, trace } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";

/** A recurrence over the rows of a matrix, however many it has. */
const recurrence = () =>
  trace(
    [{ dtype: "float32", shape: [-1, 3] }],
    ([rows]) => {
      const count = tfn.gather(tfn.raw.Shape({ input: rows }), 0);
      const turn = (index, state) => [
        tfn.add(index, 1),
        tfn.tanh(tfn.add(state, tfn.gather(rows, index))),
      ];
      return [
        tfn.whileLoop((index) => tfn.less(index, count), turn, [
          tfn.scalar(0, "int32"),
          tfn.zeros([3]),
        ])[1],
      ];
    },
    { keepDynamic: true },
  ).graph;

/** As Keras exports one: each turn takes its input from a list, and adds two products and a bias. */
const exportedCell = (x) =>
  trace(
    [{ dtype: "float32", shape: x.shape.with(0, -1) }],
    ([steps]) => {
      const draw = (...shape) => tfn.randomNormal(shape, 0, 1, "float32", shape[0]);
      const [kernel, recurrent, bias] = [draw(5, 9), draw(9, 9), draw(9)];
      const count = tfn.gather(op("Shape", [steps]), 0);
      const list = op("TensorListFromTensor", [steps, -1]);
      const turn = (index, state) => {
        const input = op("TensorListGetItem", [list, index, -1], { element_dtype: "float32" });
        const sum = tfn.add(op("MatMul", [input, kernel]), op("MatMul", [state, recurrent]));
        return [tfn.add(index, 1), tfn.tanh(tfn.add(sum, bias))];
      };
      const start = [tfn.scalar(0, "int32"), tfn.zeros([x.shape[1], 9])];
      return [tfn.whileLoop((index) => tfn.less(index, count), turn, start)[1]];
    },
    { keepDynamic: true },
  ).graph;

describe.each(["wasm", "native"] as const)("%s", (backend) => {
  test("a loop gives the same results before and after it is unrolled", async () => {
    await tfn.init({ backend });
    const before = tfn.memory();
    const executable = activeBackend().compile(recurrence());
    const run = async (length) => {
      using rows = tfn.tensor(
        Array.from({ length: 3 * length }, (_, index) => Math.sin(index)),
        [length, 3],
      );
      using state = (await executable.run([rows]))[0];
      return state.arraySync();
    };
    const [short, long] = [await run(2), await run(7)];
    const looped = await profileKernels(() => run(7));
    for (let round = 0; round < 20; round++) expect(await run(7)).toEqual(long);
    // The counters and conditions are gone.
    expect((await profileKernels(() => run(7))).length).toBeLessThan(looped.length);
    expect(await run(2)).toEqual(short);
    executable.dispose();
    expect(tfn.memory()).toEqual(before);
  });

  test.each([1, 3])(
    "unrolling keeps every bit of a cell's results, in a batch of %d",
    async (batch) => {
      await tfn.init({ backend });
      using x = tfn.randomNormal([6, batch, 5], 0, 1, "float32", 1);
      const executable = activeBackend().compile(exportedCell(x));
      const run = () => tfn.tidy(() => executable.runSync([x])[0].arraySync());
      const countKernels = async () => (await profileKernels(async () => run())).length;
      const [first, looped] = [run(), await countKernels()];
      for (let round = 0; round < 20; round++) expect(run()).toEqual(first);
      expect(await countKernels()).toBeLessThan(looped);
      executable.dispose();
    },
  );

  test("a loop that the data ends is never unrolled", async () => {
    await tfn.init({ backend });
    using halvings = tfn.jit((x) =>
      tfn.whileLoop(
        (value) => tfn.greater(value, 1),
        (value, count) => [tfn.div(value, 2), tfn.add(count, 1)],
        [x, tfn.scalar(0)],
      ),
    );
    for (let power = 0; power < 24; power++) {
      expect(tfn.tidy(() => halvings(tfn.scalar(2 ** power))[1].arraySync())).toBe(power);
    }
  });
});
