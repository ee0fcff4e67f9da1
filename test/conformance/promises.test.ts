/** Holds the ops that are not products to their promises, on NaN, infinities, zeros and denormals. */
import { inspect } from "node:util";
import * as tfn from "@tfn/core";
import { sizeOf, withBackend } from "@tfn/core/internal";
import { createNativeBackend } from "@tfn/native";
import { createWasmBackend } from "@tfn/wasm";
import { describe, expect, test } from "vitest";
import { seededRandom } from "./inputs.ts";
import { SUBJECTS } from "./promises/subjects.ts";

const SEED = Number(process.env.TFN_SEED ?? 1);
const native = createNativeBackend({ threads: 2 });
const wasm = await createWasmBackend({ threads: 1 });

const SPECIAL = [NaN, Infinity, -Infinity, 0, -0, 0, -0, 1, -1, 2];
const HUGE = [3e38, -3e38, 1e10, -20000.5];
const DENORMAL = [1e-40, -1e-40, 3e-42];
/** Enough for many vectors, and a ragged end. */
const ELEMENTS = 2048;
/** Its answers to NaN, or to denormals and overflows, change with an element's place or are undefined. */
const UNSETTLED_IN_TENSORFLOW =
  /^the top|Pool3D|^RGBToHSV|^Adjust|^ScaleAndTranslateGrad|^(Pow|Atan2|NextAfter|(Sqrt|Rsqrt|Sigmoid)Grad)$/;
const SMALLEST_NORMAL = 2 ** -126;

/** Lists of examples, one for each input. */
function drawBatch({ shapes, takesHuge }, random, extra = []) {
  const specials = [...SPECIAL, ...(takesHuge ? HUGE : []), ...extra];
  const count = Math.ceil(ELEMENTS / sizeOf(shapes[0])) + 1;
  const drawExample = (size) => {
    // Some examples hold one special value, and some hold little else.
    const share = [1 / size / 2, 0.9][Math.floor(random() * 2)];
    return Array.from({ length: size }, () =>
      random() < share ? specials[Math.floor(random() * specials.length)] : 8 * random() - 4,
    );
  };
  return shapes.map((shape) => Array.from({ length: count }, () => drawExample(sizeOf(shape))));
}

/** For each example, all that it gives. */
function answersOf({ shapes }, backend, apply, batch) {
  const count = batch[0].length;
  const outputs = withBackend(backend, () =>
    tfn.tidy(() => {
      const inputs = batch.map((examples, index) =>
        tfn.tensor(Float32Array.from(examples.flat()), [count, ...shapes[index]]),
      );
      return [apply(...inputs)].flat().map((output) => Array.from(output.dataSync(), Number));
    }),
  );
  const partOf = (values, index) =>
    values.slice((index * values.length) / count, ((index + 1) * values.length) / count);
  return batch[0].map((_, index) => [].concat(...outputs.map((values) => partOf(values, index))));
}

/** NaN, an infinity and the sign of a zero must be equal. A denormal may be rounded to zero. */
function agree(a, b) {
  if (!Number.isFinite(a) || !Number.isFinite(b) || (a === 0 && b === 0)) return Object.is(a, b);
  const size = Math.max(Math.abs(a), Math.abs(b));
  return size < SMALLEST_NORMAL || Math.abs(a - b) <= 1e-4 * (1 + size);
}

function expectAnswers(batch, got, wanted, matches) {
  const isWrong = (answer, at) => answer.some((value, place) => !matches(value, wanted[at][place]));
  const at = got.findIndex(isWrong);
  if (at < 0) return;
  const inputs = batch.map((examples) => examples[at]);
  const [given, gave, not] = [inputs, got[at], wanted[at]].map((numbers) =>
    inspect(numbers, { compact: true, breakLength: Infinity }),
  );
  expect.fail(`${given} gave ${gave}, not ${not}`);
}

const part = (batch, start, end) => batch.map((examples) => examples.slice(start, end));

describe.each(SUBJECTS)("$name", (subject) => {
  const eagerly = (backend, batch) => answersOf(subject, backend, subject.apply, batch);

  test("has one answer at every size and under jit, which is TensorFlow's", () => {
    const batch = drawBatch(subject, seededRandom(SEED), DENORMAL);
    const wanted = eagerly(native, batch);
    // An engine may take what fills a vector one way, and what is left over another.
    const fifth = Math.floor(wanted.length / 5);
    const vectors = eagerly(native, part(batch, 0, fifth));
    const leftovers = Array.from({ length: Math.min(Math.ceil(fifth / 3), 100) }, (_, index) =>
      eagerly(native, part(batch, 3 * index, 3 * index + 3)),
    ).flat();
    using compiled = tfn.jit(subject.apply);
    for (const got of [vectors, leftovers, answersOf(subject, native, compiled, batch)])
      expectAnswers(batch, got, wanted, agree);
    if (UNSETTLED_IN_TENSORFLOW.test(subject.name)) return;
    const theirs = eagerly(createNativeBackend({ engine: "libtensorflow" }), batch);
    createNativeBackend({ engine: "auto" });
    // Which zero it gives often depends on the element's place in a vector.
    expectAnswers(batch, wanted, theirs, (a, b) => a === b || agree(a, b));
  });

  // Without denormals, because WebAssembly cannot take them for zero as TensorFlow does.
  test("has it on both backends, and no example changes the bits of another", () => {
    const random = seededRandom(SEED);
    const [batch, others] = [drawBatch(subject, random), drawBatch(subject, random)];
    const wanted = eagerly(native, batch);
    // Every other example stays. They move to the far end, so other lanes and threads get them.
    const stays = (_, index) => index % 2 === 0;
    const mixed = batch.map((examples, input) =>
      examples.map((example, at) => (stays(example, at) ? example : others[input][at])).reverse(),
    );
    const kept = batch.map((examples) => examples.filter(stays));
    using compiled = tfn.jit(subject.apply);
    for (const backend of [native, wasm]) {
      const first = answersOf(subject, backend, compiled, batch);
      const moved = answersOf(subject, backend, compiled, mixed).reverse();
      expectAnswers(batch, first, wanted, agree);
      expectAnswers(kept, moved.filter(stays), first.filter(stays), Object.is);
    }
    expectAnswers(batch, eagerly(wasm, batch), wanted, agree);
  });
});
