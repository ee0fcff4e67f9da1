/** Who is measured, and on what. */
import type { Kind } from "./work.ts";

export type Side = "wasm" | "native";

export interface Peer {
  readonly host: "node" | "browser" | "python";
  /** Its module in peers/, or its name in python/bench.py. */
  readonly adapter: string;
  /** In its place for a cold start: one that imports no more than it needs. */
  readonly coldAdapter?: string | undefined;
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
  coldAdapter: "tfn-cold",
  options,
  kinds,
  side,
  isOurs: true,
});
const underTfjs = (side: Side, host: Peer["host"]): Peer => ({
  ...ours(side, host, { backend: side }, TFJS),
  adapter: "tfn-tfjs",
  coldAdapter: undefined,
});

/** On each side, ratios are those of the first of our own that is run. */
export const PEERS: Readonly<Record<string, Peer>> = {
  "tfn-wasm": ours("wasm", "browser", { backend: "wasm" }, [...ALL, ...BEYOND_TFJS]),
  "tfn-wasm-node": ours("wasm", "node", { backend: "wasm" }, [...STANDARD, ...BEYOND_TFJS]),
  "tfn-tfjs-wasm": underTfjs("wasm", "browser"),
  "tfjs-wasm": {
    host: "browser",
    adapter: "tfjs-wasm",
    coldAdapter: "tfjs-wasm-cold",
    kinds: TFJS,
    side: "wasm",
  },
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
  "tfn-tfjs-native": underTfjs("native", "node"),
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
