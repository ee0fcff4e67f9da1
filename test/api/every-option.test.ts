/** Walks all that `tfn` exports, so that no function that takes options can ignore a misspelt one. */
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as tfn from "tfn";
import { expect, test } from "vitest";

const STRAY = { notAnOption: 1 };

/** The parameters in a function's source, with their defaults. */
function parametersOf(callable) {
  const source = callable.toString().replace(/\/\/.*|\/\*[\s\S]*?\*\//g, "");
  const start = /^class\b/.test(source) ? source.indexOf("constructor(") : 0;
  const parameters = [""];
  let depth = 0;
  for (const character of start < 0 ? "" : source.slice(source.indexOf("(", start) + 1)) {
    depth += Number("([{".includes(character)) - Number(")]}".includes(character));
    if (depth < 0) break;
    if (depth === 0 && character === ",") parameters.push("");
    else parameters[parameters.length - 1] += character;
  }
  return parameters.map((parameter) => parameter.trim());
}

const isOptions = (parameter) => /^(\w*options|given|\.\.\.none)\b|^\{|= \{\}$/i.test(parameter);

/** Each function of a namespace, and each method of an object, by its path. */
function* functionsIn(holder, path) {
  for (let own = holder; own && own !== Object.prototype; own = Object.getPrototypeOf(own)) {
    for (const name of Object.getOwnPropertyNames(own)) {
      const { value, get } = Object.getOwnPropertyDescriptor(own, name);
      const member = holder[Symbol.toStringTag] === "Module" && get ? holder[name] : value;
      if (name === "constructor" || member === tfn.raw) continue;
      if (typeof member === "function") yield [`${path}.${name}`, holder, name];
      else if (member?.[Symbol.toStringTag] === "Module")
        yield* functionsIn(member, `${path}.${name}`);
    }
  }
}

await tfn.init({ backend: "wasm", threads: 1 });
const x = tfn.ones([1, 2]);
const layer = tfn.layers.dense({ units: 1 });
const layers = tfn.sequential([tfn.input({ shape: [2] }), layer]);
layers.compile({ loss: "mse" });
const graph = await tfn.loadModel(await tfn.modelToBytes(layers, "saved_model"));
graph.compile({ loss: "mse" });
const [optimizer, jitted] = [tfn.train.sgd(), tfn.jit(tfn.neg)];
const HOLDERS = { tfn, x, layer, layers, graph, optimizer, jitted };
const path = join(tmpdir(), "tfn-never-written");

/** What goes before the options, where tensors will not do or the source does not show them. */
const LEADING = {
  "tfn.jit": [tfn.neg],
  "tfn.saveCheckpoint": [{}, path],
  "tfn.layers.operation": ["Add"],
  "jitted.run": [[x]],
  "graph.run": [x],
  ...Object.fromEntries(
    ["layers", "graph"].flatMap((model) => [
      [`${model}.fit`, [x, [1]]],
      [`${model}.evaluate`, [x, [1]]],
      [`${model}.predict`, [x]],
    ]),
  ),
};

/** Classes that users do not construct, a reader of Keras's data, and internal methods. */
const NO_OPTIONS =
  /^tfn\.([A-Z]\w+|train\.fromConfig)$|\.(infer|initialSlot|invoke(InSteps)?|outputTypes)$/;

const calls = Object.entries(HOLDERS)
  .flatMap(([root, holder]) => [...functionsIn(holder, root)])
  .flatMap(([label, holder, name]) => {
    const position = parametersOf(holder[name]).findIndex(isOptions);
    if (NO_OPTIONS.test(label) || (position < 0 && !LEADING[label])) return [];
    const leading = LEADING[label] ?? Array(position).fill(x);
    return [[label, async (options) => holder[name](...leading, options)]];
  });

/** The functions that do not refuse `options` with `message`, and what they do instead. */
async function notRefusing(options, message) {
  const outcomes = {};
  for (const [label, call] of calls) {
    const error = await call(options).then(
      () => undefined,
      (thrown) => thrown,
    );
    if (error?.code !== "INVALID_ARGUMENT" || !message.test(error.message))
      outcomes[label] = error?.message ?? "accepted";
  }
  return outcomes;
}

test("the walk finds functions of every kind", () => {
  const expected = [
    "tfn.init",
    "tfn.image.resize",
    "tfn.layers.dense",
    "tfn.saveModel",
    "layer.call",
  ];
  expect(calls.map(([label]) => label)).toEqual(expect.arrayContaining(expected));
});

test("every function refuses an option that it does not have", async () => {
  expect(await notRefusing(STRAY, /no option "notAnOption"/)).toEqual({});
});

test("every function refuses a signal in place of its options", async () => {
  expect(await notRefusing(AbortSignal.abort(), /an instance of AbortSignal/)).toEqual({});
});

test("options inside options are checked too", async () => {
  const nested = [
    () => tfn.configureRuns(graph, { batching: STRAY }),
    () => tfn.loadModel(path, { batching: STRAY }),
    () => tfn.saveModel({ inputs: { x: { shape: [], ...STRAY } }, call: ({ x }) => x }, path),
    () => tfn.configureRuns(graph, { batching: { maxBatchSize: 2, maxDelayMs: 0 } }).run(x, STRAY),
  ];
  for (const call of nested) await expect(async () => call()).rejects.toThrow(/no option "notAn/);
});
