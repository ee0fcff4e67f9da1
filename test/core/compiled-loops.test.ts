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
const exportedCell = (x, units) =>
  trace(
    [{ dtype: "float32", shape: x.shape.with(0, -1) }],
    ([steps]) => {
      const draw = (...shape) => tfn.randomNormal(shape, 0, 1, "float32", shape[0]);
      const [kernel, recurrent, bias] = [draw(x.shape[2], units), draw(units, units), draw(units)];
      const variances = tfn.exp(draw(x.shape[0]));
      const count = tfn.gather(op("Shape", [steps]), 0);
      const list = op("TensorListFromTensor", [steps, -1]);
      const turn = (index, state) => {
        const input = op("TensorListGetItem", [list, index, -1], { element_dtype: "float32" });
        const sum = tfn.add(op("MatMul", [input, kernel]), op("MatMul", [state, recurrent]));
        // A constant that planning works out, and an activation that it recognises.
        const scaled = tfn.mul(tfn.add(sum, bias), op("Rsqrt", [tfn.gather(variances, index)]));
        const normal = tfn.mul(scaled, op("Rsqrt", [tfn.slice(variances, [0], [1])]));
        return [tfn.add(index, 1), tfn.tanh(tfn.mul(normal, tfn.sigmoid(normal)))];
      };
      const start = [tfn.scalar(0, "int32"), tfn.zeros([x.shape[1], units])];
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

  test.each([
    [[6, 1, 5], 9],
    [[6, 3, 5], 9],
    [[40, 1, 300], 128],
    [[20, 17, 96], 2],
  ])("unrolling keeps every bit of a cell's results, from %j to %d units", async (shape, units) => {
    await tfn.init({ backend });
    using x = tfn.randomNormal(shape, 0, 1, "float32", 1);
    const executable = activeBackend().compile(exportedCell(x, units));
    const run = () => tfn.tidy(() => executable.runSync([x])[0].arraySync());
    const countKernels = async () => (await profileKernels(async () => run())).length;
    const [first, looped] = [run(), await countKernels()];
    for (let round = 0; round < 20; round++) expect(run()).toEqual(first);
    expect(await countKernels()).toBeLessThan(looped);
    executable.dispose();
  });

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
