import { profileKernels } from "@tfn/compiler";
import { activeBackend, op, trace } from "@tfn/core/internal";
import * as tfn from "tfn";
import { describe, expect, test } from "vitest";

const draw = (...shape) => tfn.randomNormal(shape, 0, 0.5, "float32", shape[0]);
const int = (value) => tfn.scalar(value, "int32");
const lengthOf = (x) => tfn.gather(op("Shape", [x]), 0);
const FLOATS = { element_dtype: "float32" };
const cell = (state, row) => tfn.tanh(tfn.add(tfn.matMul(state, draw(3, 3)), row));
const upTo = (count, turn, state) =>
  tfn
    .whileLoop(
      (index) => tfn.less(index, count),
      (index, ...rest) => [tfn.add(index, 1), ...turn(index, ...rest)],
      [int(0), ...state],
    )
    .slice(1);

/** Each takes [steps, 2, 3], and says how many Loop commands it must become. */
const LOOPS = {
  "lists, as Keras exports them": [
    1,
    (x) => {
      const rows = op("TensorListFromTensor", [x, -1]);
      const turn = (index, state, list) => {
        const row = op("TensorListGetItem", [rows, index, -1], FLOATS);
        const next = cell(state, tfn.add(tfn.matMul(row, draw(3, 3)), draw(3)));
        return [next, op("TensorListSetItem", [list, index, next])];
      };
      const blank = op("TensorListReserve", [[2, 3], tfn.add(lengthOf(x), 1)], FLOATS);
      const [last, list] = upTo(lengthOf(x), turn, [tfn.zeros([2, 3]), blank]);
      return [last, op("TensorListStack", [list, [2, 3]], FLOATS)];
    },
  ],
  "a counter that falls in twos, and names the rows to write": [
    1,
    (x) => {
      const turn = (index, list) => [
        tfn.sub(index, 2),
        op("TensorListSetItem", [
          list,
          index,
          tfn.mul(tfn.gather(x, index), tfn.cast(index, "float32")),
        ]),
      ];
      const start = [tfn.sub(lengthOf(x), 1), op("TensorListFromTensor", [x, [2, 3]])];
      const [end, list] = tfn.whileLoop((index) => tfn.greaterEqual(index, 0), turn, start);
      return [end, op("TensorListStack", [list, [2, 3]], FLOATS)];
    },
  ],
  "states that swap places": [
    1,
    (x) =>
      upTo(lengthOf(x), (i, a, b) => [b, cell(a, tfn.gather(x, i))], [
        draw(2, 3),
        tfn.ones([2, 3]),
      ]),
  ],
  "a branch in the body": [
    1,
    (x) => {
      const turn = (index, state) => [
        tfn.cond(
          tfn.greater(tfn.sum(tfn.gather(x, index)), 0),
          () => cell(state, 1),
          () => tfn.neg(state),
        ),
      ];
      return upTo(lengthOf(x), turn, [tfn.ones([2, 3])]);
    },
  ],
  "a loop in a loop": [
    1,
    (x) => {
      const inner = (outer) => (index, state) => [
        cell(state, tfn.gather(x, tfn.minimum(outer, index))),
      ];
      const turn = (index, state) => upTo(lengthOf(x), inner(index), [state]);
      return upTo(lengthOf(x), turn, [tfn.ones([2, 3])]);
    },
  ],
  "a branch that would fail if it were taken": [
    0,
    (x) => {
      const turn = (index, state) => [
        tfn.cond(
          tfn.greater(index, 0),
          () => cell(state, tfn.gather(x, tfn.sub(index, 1))),
          () => state,
        ),
      ];
      return upTo(lengthOf(x), turn, [tfn.ones([2, 3])]);
    },
  ],
  "a state that grows": [
    0,
    (x) => {
      const turn = (index, state) => [tfn.concat([state, tfn.gather(x, index)], 0)];
      return upTo(lengthOf(x), turn, [op("Reshape", [x, [-1, 3]])]);
    },
  ],
} as const;

const compiled = (loop) =>
  activeBackend().compile(
    trace([{ dtype: "float32", shape: [-1, 2, 3] }], ([x]) => loop(x), { keepDynamic: true }).graph,
  );

function expectNear(actual, expected) {
  expect(actual.map(({ shape }) => shape)).toEqual(expected.map(({ shape }) => shape));
  const [got, wanted] = [actual, expected].map((all) => all.flatMap((x) => [...x.dataSync()]));
  for (const [at, value] of wanted.entries()) expect(got[at]).toBeCloseTo(value, 4);
}

const loopsIn = async (work) =>
  (await profileKernels(async () => tfn.tidy(() => void work()))).filter(
    ({ command }) => command === "Loop",
  ).length;

/** A cell with one state of 3 units, whose step `finish` ends. */
const customCell = (name, finish) =>
  tfn.registerLayer(name, {
    options: { stateSize: 3 },
    build(layer) {
      const [kernel, recurrent] = ["kernel", "recurrent"].map((key) =>
        layer.addWeight(key, [3, 3]),
      );
      return ([x, state]) => {
        const sums = tfn.add(tfn.matMul(x, kernel), tfn.matMul(state, tfn.mul(recurrent, 0.5)));
        const next = finish(tfn.tanh(sums));
        return [next, next];
      };
    },
  });

const halvingGradient = tfn.customGrad((x) => ({ value: x, gradFunc: (dy) => tfn.mul(dy, 0.5) }));
const plainCell = customCell("PlainCell", (y) => y);
const halvingCell = customCell("HalvingCell", (y) => halvingGradient(y));

const LAYERS = {
  lstm: [2, () => tfn.layers.lstm({ units: 4, returnSequences: true })],
  "backward gru": [2, () => tfn.layers.gru({ units: 4, resetAfter: false, goBackwards: true })],
  "custom cell": [2, () => tfn.layers.rnn({ cell: plainCell({}), returnSequences: true })],
  "cell with its own gradient": [0, () => tfn.layers.rnn({ cell: halvingCell({}) })],
} as const;

describe.each(["wasm", "native"] as const)("%s", (backend) => {
  test.each(Object.entries(LOOPS))("%s", async (_, [loops, loop]) => {
    await tfn.init({ backend });
    const before = tfn.memory();
    const executable = compiled(loop);
    for (const steps of [5, 8, 0, 1, 7]) {
      using x = draw(steps, 2, 3);
      const first = await executable.run([x]);
      tfn.tidy(() => {
        expectNear(first, loop(x));
        const again = executable.runSync([x]);
        expect(again.map((y) => y.dataSync())).toEqual(first.map((y) => y.dataSync()));
      });
      tfn.dispose(first);
      if (steps > 1) expect(await loopsIn(() => executable.runSync([x]))).toBe(loops);
    }
    executable.dispose();
    expect(tfn.memory().tensors).toBe(before.tensors);
  });

  test("a read past the end fails as it does turn by turn", async () => {
    await tfn.init({ backend });
    const turn = (x) => (index, state) => [cell(state, tfn.gather(x, index))];
    const executable = compiled((x) => upTo(tfn.add(lengthOf(x), 1), turn(x), [tfn.ones([2, 3])]));
    using x = draw(4, 2, 3);
    await expect(executable.run([x])).rejects.toThrow("indices = 4 is not in [0, 4)");
    executable.dispose();
  });

  test("a long loop goes on where it paused, and can be cancelled", async () => {
    await tfn.init({ backend });
    const turn = (index, sum) => [tfn.add(sum, tfn.mod(index, 3)), sum];
    using count = tfn.jit((turns) => upTo(turns, turn, [int(0), int(0)]));
    const [short, endless] = [int(300_000), int(2 ** 31 - 1)];
    const sums = await count.run([short]);
    expect(sums.map((sum) => sum.arraySync())).toEqual([300_000, 299_998]);
    const cancelled = count.run([endless], { signal: AbortSignal.timeout(20) });
    await expect(cancelled).rejects.toMatchObject({ code: "CANCELLED" });
    tfn.dispose([short, endless, sums]);
  });

  test.each(Object.entries(LAYERS))(
    "the gradients of a %s are those op by op",
    async (_, [loops, make]) => {
      await tfn.init({ backend });
      const layer = make();
      using x = draw(2, 6, 3);
      layer.call(x).dispose();
      const loss = (input) => tfn.sum(tfn.square(layer.call(input)));
      const gradients = (input) => [
        tfn.grad(loss)(input),
        ...tfn.variableGrads(() => loss(input), layer.weights).grads.values(),
      ];
      const curvature = tfn.grad((input) => tfn.sum(tfn.square(tfn.grad(loss)(input))));
      using first = tfn.jit(gradients);
      using second = tfn.jit(curvature);
      using byInput = tfn.jit(tfn.grad(loss));
      tfn.tidy(() => expectNear([...first(x), second(x)], [...gradients(x), curvature(x)]));
      expect(await loopsIn(() => byInput(x))).toBe(loops);
      layer.dispose();
    },
  );

  test("a loop that the data ends runs between segments", async () => {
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
