/** Who is measured, on what, and against which targets. */
import type { Kind } from "./work.ts";

export type Side = "wasm" | "native";

export interface Peer {
  readonly host: "node" | "browser" | "python";
  /** Its module in peers/, or its name in python/bench.py. */
  readonly adapter: string;
  readonly options?: Readonly<Record<string, unknown>>;
  readonly kinds: readonly Kind[];
  /** The table that it appears in. */
  readonly side: Side;
  readonly isOurs?: boolean;
  /** Works that take it many seconds a call. */
  readonly skips?: readonly string[];
}

const INFERENCE: Kind[] = ["op", "model"];
const STANDARD: Kind[] = [...INFERENCE, "train"];
const ALL: Kind[] = [...STANDARD, "case", "kernel"];
const TFJS: Kind[] = [...ALL, "fit"];
const ONNX: Kind[] = [...INFERENCE, "sizes", "generate"];
const LITERT: Kind[] = [...INFERENCE, "tflite"];
const FREE_SIZES: Kind[] = ["sizes", "generate", "lengths"];
const BEYOND_TFJS: Kind[] = [...FREE_SIZES, "tflite"];
const ours = (side: Side, host: Peer["host"], options: Peer["options"], kinds: Kind[]): Peer => ({
  host,
  adapter: "tfn",
  options,
  kinds,
  side,
  isOurs: true,
});

/** On each side, ratios are those of the first of our own that is run. */
export const PEERS: Readonly<Record<string, Peer>> = {
  "tfn-wasm": ours("wasm", "browser", { backend: "wasm" }, [...ALL, ...BEYOND_TFJS]),
  "tfn-wasm-node": ours("wasm", "node", { backend: "wasm" }, [...STANDARD, ...BEYOND_TFJS]),
  "tfn-tfjs-wasm": { ...ours("wasm", "browser", { backend: "wasm" }, TFJS), adapter: "tfn-tfjs" },
  "tfjs-wasm": { host: "browser", adapter: "tfjs-wasm", kinds: TFJS, side: "wasm" },
  litert: { host: "browser", adapter: "litert", kinds: LITERT, side: "wasm" },
  "ort-web": { host: "browser", adapter: "ort-web", kinds: ONNX, side: "wasm" },
  "jax-js": {
    host: "browser",
    adapter: "jax-js",
    kinds: STANDARD,
    side: "wasm",
    skips: ["resnet50", "mobilenetv2"],
  },
  "tfn-native": ours("native", "node", { backend: "native" }, [...ALL, ...BEYOND_TFJS]),
  "tfn-libtensorflow": ours(
    "native",
    "node",
    { backend: "native", engine: "libtensorflow" },
    STANDARD,
  ),
  "tfn-tfjs-native": {
    ...ours("native", "node", { backend: "native" }, TFJS),
    adapter: "tfn-tfjs",
  },
  "tfjs-node": { host: "node", adapter: "tfjs-node", kinds: TFJS, side: "native" },
  "tfjs-node-sm": {
    host: "node",
    adapter: "tfjs-node",
    options: { savedModel: true },
    kinds: ["model"],
    side: "native",
  },
  "ort-node": { host: "node", adapter: "ort-node", kinds: ONNX, side: "native" },
  pytf: {
    host: "python",
    adapter: "tensorflow",
    kinds: [...STANDARD, ...FREE_SIZES],
    side: "native",
  },
  "litert-native": { host: "python", adapter: "litert", kinds: LITERT, side: "native" },
};

/** The fastest peer's time over ours. */
export const TARGETS: Readonly<Record<Side, Readonly<Record<string, number>>>> = {
  wasm: {
    mobilenetv2: 1.5,
    resnet50: 1.6,
    bert_mini: 1.3,
    lstm: 1.2,
    matmul1024: 1.15,
    matmul128: 1.25,
    gelu1m: 2,
    softmax1024: 1.1,
    add4: 2,
    train_mlp: 4,
    train_cnn: 20,
  },
  native: {
    mobilenetv2: 1.1,
    resnet50: 1.3,
    bert_mini: 1.1,
    lstm: 1,
    matmul1024: 1,
    gelu1m: 2,
    add4: 2,
    train_mlp: 1.7,
    train_cnn: 1.5,
  },
};

/** The same, for a TF.js program on @tfn/tfjs. */
export const TFJS_TARGETS: Readonly<Partial<Record<Kind, number>>> = {
  op: 1,
  kernel: 1,
  fit: 1.3,
  model: 2,
  case: 2,
};
