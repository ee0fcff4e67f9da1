import * as fc from "fast-check";
import * as tfn from "tfn";
import { expect, test } from "vitest";
import { failure, near, valuesOf } from "../api/backends.ts";
import { failOnLeaks, read, upTo } from "./support.ts";

const { array, generator, slices } = tfn.data;
const sorted = (values) => values.toSorted((a, b) => a - b);
failOnLeaks();

const size = fc.integer({ min: 1, max: 40 });
/** Each step, beside what it does to a list. Elements are tensors of one number. */
const step = fc.oneof(
  fc.constant([(d) => d.map((x) => tfn.add(tfn.mul(x, 1), 1)), (l) => l.map((x) => x + 1)]),
  fc.constant([(d) => d.map(async (x) => tfn.sub(await x.array(), 1)), (l) => l.map((x) => x - 1)]),
  fc.constant([(d) => d.map((x) => x), (l) => l]),
  fc.constant([(d) => d.filter(async (x) => (await x.array()) % 3), (l) => l.filter((x) => x % 3)]),
  fc.constant([(d) => d.cache(), (l) => l]),
  size.map((n) => [(d) => d.prefetch(n % 4), (l) => l]),
  size.map((n) => [(d) => d.take(n * 8), (l) => l.slice(0, n * 8)]),
  size.map((n) => [(d) => d.skip(n), (l) => l.slice(n)]),
  size.map((n) => [
    (d) => d.batch(n).map((x) => tfn.max(x)),
    (l) => upTo(Math.ceil(l.length / n)).map((at) => Math.max(...l.slice(at * n, at * n + n))),
  ]),
  size.map((n) => [
    (d) => d.window(2, { shift: n }).map((x) => tfn.min(x)),
    (l) =>
      l.flatMap((x, at) => (at % n === 0 && at + 1 < l.length ? [Math.min(x, l[at + 1])] : [])),
  ]),
);

test("any steps do what they do to a list, and free everything, even if left early or failing", async () => {
  const property = fc.asyncProperty(
    fc.nat(300),
    fc.array(step, { maxLength: 4 }),
    fc.nat(20),
    async (count, steps, stop) => {
      const source = array(upTo(count)).map((x) => tfn.scalar(x));
      const through = (start) => steps.reduce((dataset, [apply]) => apply(dataset), start);
      const [dataset, wanted] = [
        through(source),
        steps.reduce((list, [, apply]) => apply(list), upTo(count)),
      ];
      let seen = 0;
      for await (const _ of dataset.shuffle(7)) if (seen++ === stop) break;
      expect([await read(dataset), await read(dataset)]).toEqual([wanted, wanted]);
      const failing = through(source.map((x, at) => (at === stop ? JSON.parse("") : x)));
      await failing
        .toArray()
        .then(tfn.dispose, (error) => expect(error).toBeInstanceOf(SyntaxError));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a shuffle is new in each pass, and repeats with its seed", async () => {
  const shuffled = (options?) => array(upTo(500)).shuffle(100, options);
  const dataset = shuffled({ seed: 3 });
  const [first, second] = [await read(dataset), await read(dataset)];
  expect([sorted(first), sorted(second)]).toEqual([upTo(500), upTo(500)]);
  expect(second).not.toEqual(first);
  expect(await read(shuffled({ seed: 3 }))).toEqual(first);
  const after = (seed) => {
    tfn.setSeed(seed);
    return read(shuffled());
  };
  expect(await after(1)).toEqual(await after(1));
  expect(await after(1)).not.toEqual(await after(2));
});

test.each([0.1, 0.33, 0.5, 0.8, 0.97])(
  "a split at %f shares nothing, even after a shuffle",
  async (fraction) => {
    const [first, second] = array(upTo(1000)).shuffle().split(fraction);
    const [a, b] = [await read(first), await read(second)];
    expect(Math.abs(a.length - 1000 * fraction)).toBeLessThanOrEqual(1);
    expect(sorted([...a, ...b])).toEqual(upTo(1000));
    expect(await read(first)).toEqual(a);
  },
);

test("batches keep the elements' form, whole numbers and gaps", async () => {
  const rows = [
    { x: { id: 2 ** 24 + 1, word: "a", list: [1, 2] }, y: [[1.5], true] },
    { x: { id: null, word: null, list: [3, 4] }, y: [[2.5], false] },
  ];
  const x = {
    id: [2 ** 24 + 1, Number.NaN],
    word: ["a", ""],
    list: [
      [1, 2],
      [3, 4],
    ],
  };
  expect(await read(array(rows).batch(2))).toEqual([
    {
      x,
      y: [
        [[1.5], [2.5]],
        [true, false],
      ],
    },
  ]);
  expect(await read(array(upTo(3)).batch(2, { dropRemainder: true }))).toEqual([[0, 1]]);
});

test("padding", async () => {
  const rows = [
    { x: [], y: ["a"], z: [[1], [2]] },
    { x: [1, 2, 3], y: ["b", "c"], z: [[3, 4]] },
  ];
  const padded = array(rows).paddedBatch(2, { padValue: { x: -1 }, multipleOf: 2 });
  expect(await read(padded)).toEqual([
    {
      x: [
        [-1, -1, -1, -1],
        [1, 2, 3, -1],
      ],
      y: [
        ["a", ""],
        ["b", "c"],
      ],
      z: [
        [
          [1, 0],
          [2, 0],
        ],
        [
          [3, 4],
          [0, 0],
        ],
      ],
    },
  ]);
  await expect(read(array(rows).batch(2))).rejects.toEqual(
    failure("INVALID_ARGUMENT", /"x".*paddedBatch/),
  );
});

test("windows of rows are lists by column", async () => {
  const windows = slices({ t: upTo(6), u: upTo(6).map(String) }).window(2, { shift: 3, stride: 2 });
  expect(await read(windows)).toEqual([
    { t: [0, 2], u: ["0", "2"] },
    { t: [3, 5], u: ["3", "5"] },
  ]);
});

test("tensors that a generator makes are freed, and others stay", async () => {
  using own = tfn.tensor([[1], [2]]);
  const dataset = generator(function* () {
    yield own;
    yield tfn.neg(own);
  });
  expect(await read(dataset)).toEqual([
    [[1], [2]],
    [[-1], [-2]],
  ]);
  expect(await read(slices(own).map(() => own))).toHaveLength(2);
  expect(own.isDisposed).toBe(false);
});

test("adapt gives on batches what it gives on the whole, and leaves gaps out", async () => {
  const rows = upTo(50).map((at) => [1e6 + (at % 7), at % 5 ? at : Number.NaN]);
  using layer = tfn.layers.normalization();
  await layer.adapt(
    array(rows)
      .map((x) => ({ x, y: 0 }))
      .batch(8),
  );
  const means = [0, 1]
    .map((column) => rows.map((row) => row[column]).filter(Number.isFinite))
    .map((all) => all.reduce((a, b) => a + b) / all.length);
  const [mean, variance] = valuesOf(layer.getWeights());
  expect(mean).toEqual(near(means, 1));
  layer.adapt(rows);
  expect(valuesOf(layer.getWeights()).slice(0, 2)).toEqual([mean, variance]);
  expect(() => layer.adapt([[1, Number.NaN]])).toThrow(/feature 1 has no value/);
  expect(() => layer.adapt([[1, Infinity]])).toThrow(/Infinity in feature 1/);
  expect(valuesOf(layer.getWeights())[0]).toEqual(mean);
});

test("lookups adapt to batches, and give their vocabulary", async () => {
  using words = tfn.layers.textVectorization();
  await words.adapt(array(["b a", "b", "c b a"]).batch(2));
  expect(words.getVocabulary()).toEqual(["", "[UNK]", "b", "a", "c"]);
  using ids = tfn.layers.integerLookup();
  await ids.adapt(array([7, 2 ** 40 + 1, 7]).batch(2));
  expect(ids.getVocabulary({ includeSpecialTokens: false })).toEqual([7, 2 ** 40 + 1]);
  await expect(ids.adapt(array([1, Number.NaN]).batch(2))).rejects.toThrow(/NaN/);
});

test("quantiles of more values than are kept", async () => {
  const [count, length] = [12, 100_000];
  using layer = tfn.layers.discretization({ numBins: 4 });
  await layer.adapt(function* () {
    for (const start of upTo(count))
      yield Float32Array.from({ length }, (_, at) => start + count * at);
  });
  expect(layer.config.binBoundaries.map((edge) => edge / (count * length))).toEqual(
    near([0.25, 0.5, 0.75], 4),
  );
});
