/** How tfn's costs grow: with the batch, with the number of shapes, and with a model's size. */
import { execFileSync } from "node:child_process";
import { mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import * as tfn from "tfn";
import { markdownTable } from "./markdown.ts";
import { medianMs } from "./measure.ts";

type Row = [what: string, wasm: string, native: string];
const BACKENDS = ["wasm", "native"] as const;
const MIB = 2 ** 20;

async function onBoth(
  what: string,
  measure: (backend: "wasm" | "native") => Promise<string> | string,
): Promise<Row> {
  const cells: string[] = [];
  for (const backend of BACKENDS) {
    await tfn.init({ backend });
    cells.push(await measure(backend));
  }
  return [what, cells[0], cells[1]];
}

function convolutional(): tfn.LayersModel {
  const block = (filters: number): tfn.Layer[] => [
    tfn.layers.conv2d({ filters, kernelSize: 3, strides: 2, padding: "same", activation: "relu" }),
    tfn.layers.depthwiseConv2d({ kernelSize: 3, padding: "same", activation: "relu" }),
    tfn.layers.conv2d({ filters, kernelSize: 1, activation: "relu" }),
  ];
  const input = tfn.input({ shape: [224, 224, 3], name: "x" });
  return tfn.sequential([
    input,
    ...[32, 64, 128, 256, 512].flatMap(block),
    tfn.layers.globalAveragePooling2d(),
  ]);
}

/** BERT-mini's sizes, for any length. */
function transformer(): tfn.LayersModel {
  const { layers } = tfn;
  const inputs = tfn.input({ shape: [null], dtype: "int32", name: "x" });
  let x = layers.embedding({ inputDim: 1000, outputDim: 256 }).apply(inputs);
  const residual = (branch: tfn.SymbolicTensor): tfn.SymbolicTensor =>
    layers.layerNormalization().apply(layers.add().apply([x, branch]));
  for (let depth = 0; depth < 4; depth++) {
    x = residual(layers.multiHeadAttention({ numHeads: 4, keyDim: 64 }).apply([x, x]));
    x = residual(
      layers
        .dense({ units: 256 })
        .apply(layers.dense({ units: 1024, activation: "gelu" }).apply(x)),
    );
  }
  return tfn.model({ inputs, outputs: x });
}

async function saved(folder: string, name: string, build: () => tfn.LayersModel): Promise<string> {
  const path = join(folder, "works", name);
  using model = build();
  await tfn.saveModel(model, path);
  return path;
}

async function runOnOnes(model: tfn.Model, shape: number[], dtype: tfn.DType): Promise<void> {
  using x = tfn.ones(shape, dtype);
  tfn.dispose(await model.run({ x }));
}

async function perImage(path: string, batch: number): Promise<string> {
  using model = await tfn.loadModel(path);
  using x = tfn.ones([batch, 224, 224, 3]);
  return `${((await medianMs(async () => tfn.dispose(await model.run({ x })), 400)) / batch).toFixed(2)} ms`;
}

async function everyLength(path: string, loader?: "libtensorflow"): Promise<string> {
  using model = await tfn.loadModel(path, { loader });
  await runOnOnes(model, [1, 256], "int32");
  const [start, before] = [performance.now(), process.memoryUsage.rss()];
  for (let length = 8; length < 208; length++) await runOnOnes(model, [1, length], "int32");
  return `${(performance.now() - start).toFixed(0)} ms, +${Math.max(0, (process.memoryUsage.rss() - before) / MIB).toFixed(0)} MiB`;
}

/** In a fresh process, because a peak cannot be reset. */
function loading(backend: string, path: string, weightsFile: string): string {
  const program = `import * as tfn from "tfn";
    import { peakMiBOf } from "./peak.ts";
    await tfn.init({ backend: "${backend}" });
    const [idle, start] = [process.memoryUsage.rss(), performance.now()];
    await tfn.loadModel(process.argv[1]);
    console.log(JSON.stringify([performance.now() - start, peakMiBOf("self") * ${MIB} - idle]));`;
  const output = execFileSync(process.execPath, ["--input-type=module", "-e", program, path], {
    cwd: import.meta.dirname,
  });
  const [ms, bytes] = JSON.parse(`${output}`);
  return `${ms.toFixed(0)} ms, peak ${(bytes / statSync(join(path, weightsFile)).size).toFixed(2)}× weights`;
}

async function transfer(copies: boolean): Promise<string> {
  const values = new Float32Array(25 * MIB).fill(1);
  const copy = (): void => void tfn.tidy(() => tfn.tensor(values).dataSync().length);
  using resident = tfn.tensor(values);
  return `${Number((await medianMs(copies ? copy : () => tfn.withData(resident, ({ length }) => length), 200)).toPrecision(2))} ms`;
}

export async function scalingTable(folder: string): Promise<string> {
  mkdirSync(join(folder, "works"), { recursive: true });
  await tfn.init({ backend: "native" });
  const cnn = await saved(folder, "cnn", convolutional);
  const bert = await saved(folder, "transformer", transformer);
  const weightsFile = "variables/variables.data-00000-of-00001";
  const rows = [
    await onBoth("A CNN, per image at batch 1", () => perImage(cnn, 1)),
    await onBoth("The same at batch 32", () => perImage(cnn, 32)),
    await onBoth("A transformer, once at each of 200 lengths", () => everyLength(bert)),
    ["The same through libtensorflow's loader", "", await everyLength(bert, "libtensorflow")],
    await onBoth("100 MiB into a tensor and out again", () => transfer(true)),
    await onBoth("100 MiB read through `withData`", () => transfer(false)),
    await onBoth("Loading ResNet50", (backend) =>
      loading(backend, join(folder, "models/resnet50/saved_model"), weightsFile),
    ),
  ];
  for (const depth of [25, 250]) {
    const dense = (): tfn.Layer[] =>
      Array.from({ length: depth }, () => tfn.layers.dense({ units: 512 }));
    const path = await saved(folder, `dense${depth}`, () =>
      tfn.sequential([tfn.input({ shape: [512] }), ...dense()]),
    );
    rows.push(
      await onBoth(`Loading ${depth} layers of 1 MiB`, (backend) =>
        loading(backend, path, weightsFile),
      ),
    );
  }
  return markdownTable([[`At ${tfn.backend().threads} threads`, "wasm", "native"], ...rows]);
}
