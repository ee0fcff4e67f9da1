/** Runs that share a backend, for Node and for pages. None is timed: an endless run stands for a long one. */
import * as tfn from "tfn";

const FOR_EVER = 2 ** 31 - 1;
const drawn = (...shape) => tfn.randomNormal(shape, 0, 0.05, "float32", shape[0]);
const nextTask = () => new Promise((resolve) => setTimeout(resolve));
const codeOf = (run) =>
  run.then(tfn.dispose).then(
    () => "ran",
    ({ code }) => code,
  );

async function valuesOf(run) {
  using result = await run;
  return result.dataSync();
}

const areSame = (a, b) => a.length === b.length && a.every((x, at) => Object.is(x, b[at]));

/** Turns as often as it is told, on a square of this width. */
function looping(width) {
  const weights = drawn(width, width);
  const loop = tfn.jit(
    (turns) =>
      tfn.whileLoop(
        (turn) => tfn.less(turn, turns),
        (turn, x) => [tfn.add(turn, 1), tfn.tanh(tfn.matMul(x, weights))],
        [tfn.scalar(0, "int32"), weights],
      )[1],
  );
  return {
    run(count, signal?) {
      using turns = tfn.scalar(count, "int32");
      return loop.run([turns], { signal });
    },
    [Symbol.dispose]: () => tfn.dispose([weights, void loop.dispose()]),
  };
}

function convolutional() {
  const conv = (filters, kernelSize) =>
    tfn.layers.conv2d({ filters, kernelSize, padding: "same", activation: "relu" });
  return tfn.sequential([
    tfn.input({ shape: [48, 48, 8] }),
    ...[conv(32, 3), conv(64, 3), conv(64, 1), conv(32, 5)],
    tfn.layers.globalAveragePooling2d(),
  ]);
}

const outputOf = async (run) => Object.values(await run)[0];

export async function passEndlessRuns() {
  const stop = new AbortController();
  using tiny = looping(2);
  using large = looping(768);
  using model = convolutional();
  using image = drawn(2, 48, 48, 8);
  const endless = [tiny, large, tiny].map((loop) => codeOf(loop.run(FOR_EVER, stop.signal)));
  const others = [];
  for (const start of [() => model.run(image), () => tiny.run(3), () => large.run(1)]) {
    await nextTask();
    others.push(await codeOf(start()));
  }
  others.push(tfn.tidy(() => model.apply(image) && "ran"));
  stop.abort();
  return { others, endless: await Promise.race([Promise.all(endless), nextTask()]) };
}

export async function interleave() {
  using model = convolutional();
  using loop = looping(256);
  const inputs = [12, 1, 5, 1, 12, 2].map((count) => drawn(count, 48, 48, 8));
  const starts = [() => loop.run(12), ...inputs.map((x) => () => outputOf(model.run(x)))];
  const alone = [];
  for (const start of starts) alone.push(await valuesOf(start()));
  const together = [];
  for (const start of starts) {
    together.push(valuesOf(start()));
    // A cancelled run may still be writing while the others go on.
    const stop = new AbortController();
    const cancelled = codeOf(model.run(inputs[2], { signal: stop.signal }));
    await nextTask();
    stop.abort();
    await cancelled;
  }
  const results = await Promise.all(together);
  tfn.dispose(inputs);
  return results.every((values, at) => areSame(values, alone[at]));
}

const LONG_KERNELS = {
  resize: (x) => tfn.image.resizeBilinear(x, [1500, 1500]),
  hue: (x) => tfn.image.adjustHue(x, 0.2),
  noise: (x) => tfn.raw.StatelessTruncatedNormal({ shape: x.shape, seed: [1, 2] }),
  transposed: (x) => tfn.conv2dTranspose(x, tfn.ones([2, 2, 2, 3]), [1, 1400, 1400, 2], 2, "valid"),
};

/** Gives the kernels whose results change when short runs keep pausing them. */
export async function pauseWithinKernels() {
  using short = looping(160);
  using x = drawn(1, 700, 700, 3);
  const changed = [];
  for (const [name, body] of Object.entries(LONG_KERNELS)) {
    using long = tfn.jit(body);
    const alone = await valuesOf(long(x));
    let paused;
    void valuesOf(long.run([x])).then((values) => (paused = values));
    while (!paused) tfn.dispose(await short.run(1));
    if (!areSame(paused, alone)) changed.push(name);
  }
  return changed;
}

/** Ends only if the long run does. The short ones never wait for the event loop of their own accord. */
export async function flood(width) {
  using long = looping(384);
  using short = looping(width);
  let outcome;
  void codeOf(long.run(8)).then((code) => (outcome = code));
  const client = async () => {
    while (!outcome) tfn.dispose(await short.run(1));
  };
  await Promise.all([client(), client()]);
  return outcome;
}

/** Gives the order in which equal runs finish, and the most tensors that they hold beyond their inputs. */
export async function queueUp() {
  using model = convolutional();
  using images = drawn(2, 48, 48, 8);
  tfn.dispose(await model.run(images));
  const before = tfn.memory().bytes;
  const order = [];
  let mostBytes = 0;
  const runs = Array.from({ length: 12 }, async (_, at) => {
    tfn.dispose(await model.run(images));
    order.push(at);
    mostBytes = Math.max(mostBytes, tfn.memory().bytes - before);
  });
  await Promise.all(runs);
  return { order, resultsAlive: mostBytes / (2 * 32 * 4) };
}

export const start = (options) => tfn.init(options);
export const tensorCount = () => tfn.memory().tensors;
