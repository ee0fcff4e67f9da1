/** What each suite's ratios should reach. A ratio is a peer's time over ours. */
import type { Side } from "./roster.ts";
import type { Kind, Work } from "./work.ts";

export interface Goal {
  /** By default, whichever peer is the fastest. */
  readonly against?: string;
  /** The least ratio for a work, if it has one. */
  least?(work: Work, threads: number): number | undefined;
  /** The least geometric mean. */
  readonly mean?: number;
}

export const STANDARD_TARGETS: Readonly<Record<Side, Readonly<Record<string, number>>>> = {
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

/** Our time on one thread over that on two. */
export const THREAD_GAIN = { works: ["mobilenetv2", "resnet50", "bert_mini"], least: 1.8 };

const FOR_ONE_THREAD = [...THREAD_GAIN.works, "matmul1024", "train_mlp"];

const standard = (side: Side): Goal => ({
  least: ({ name }, threads) =>
    threads > 1 && FOR_ONE_THREAD.includes(name) ? undefined : STANDARD_TARGETS[side][name],
});

const each = (least: number, rest: Goal = {}): Goal => ({ least: () => least, ...rest });
const onBoth = (goal: Goal): Record<Side, Goal[]> => ({ wasm: [goal], native: [goal] });

const GOALS: Readonly<Record<string, Partial<Record<Side, readonly Goal[]>>>> = {
  standard: { wasm: [standard("wasm")], native: [standard("native")] },
  cold: { wasm: [each(1, { against: "tfjs-wasm" })], native: [each(1, { against: "ort-node" })] },
  cases: { wasm: [each(1.2, { mean: 2 })], native: [each(1.5, { mean: 3 })] },
  generate: { native: [each(3, { against: "pytf" }), each(1, { against: "ort-node" })] },
  lengths: { native: [each(2)] },
  quantized: onBoth(each(1.1, { mean: 1.5 })),
  tflite: onBoth(each(1, { mean: 1.3 })),
  precision: onBoth(each(2.5)),
};

/** For a TF.js program on @tfn/tfjs. */
const TFJS_TARGETS: Readonly<Partial<Record<Kind, number>>> = {
  op: 1,
  kernel: 1,
  fit: 1.3,
  model: 2,
  case: 2,
};

export function goalsOf(suite: string, side: Side, isTfjs: boolean): readonly Goal[] {
  if (isTfjs && suite !== "cold") return [{ least: ({ kind }) => TFJS_TARGETS[kind] }];
  return GOALS[suite]?.[side] ?? [{}];
}
