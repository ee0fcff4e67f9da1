import {
  cast,
  type Explain,
  type Lowering,
  type Lowerings,
  scalar,
  type Value,
} from "@tfn/compiler";
import { DTYPES, forOps, isHalf, isLess } from "@tfn/core/internal";
import {
  PHILOX_SEED,
  RANDOM_CLASSES,
  RANDOM_FILL,
  RANDOM_PERMUTATION,
  type STREAM,
} from "../commands/random.ts";
import type { Fields } from "../commands/schema.ts";
import { type Emitter, lowering } from "../lowering.ts";
import { writeAs } from "./precision.ts";

type Stream = Fields<typeof STREAM>;

const explain: Explain = (value, isRange) =>
  isRange
    ? `maxval must be greater than minval, which is ${value}.`
    : `alg must be 1 (Philox) or 3 (automatic), but is ${value}.`;

/** From a seed alone, or from a key, a counter and an algorithm. */
function streamOf(emit: Emitter, [seed, counter, algorithm]: readonly Value[]): Stream {
  if (counter) return { key: seed, counter, algorithm };
  const made = { key: emit.temporary("uint64", [1]), counter: emit.temporary("uint64", [2]) };
  emit.command(PHILOX_SEED, { seed, dtype: seed.dtype, ...made });
  return { ...made, algorithm: undefined };
}

const fill = (distribution: (typeof RANDOM_FILL.layout.distribution)[number]): Lowering =>
  lowering(({ inputs: [, ...source], outputs: [output] }, emit) => {
    const { dtype, size: count } = output;
    const [low, high] = distribution === "range" ? source.splice(-2) : [];
    const stream = streamOf(emit, source);
    const mantissaBits = dtype === "float16" ? 10 : dtype === "bfloat16" ? 7 : 23;
    const isWide = DTYPES[dtype].bytes === 8;
    const fields = { ...stream, count, distribution, isWide, mantissaBits, low, high };
    writeAs(emit, output, isHalf(dtype) ? "float32" : dtype, (y) =>
      emit.command(RANDOM_FILL, { ...fields, y }, explain),
    );
  });

const philox = (emit: Emitter): Value => scalar(emit, 1, "int32");

export const randomLowerings: Lowerings = {
  ...forOps("StatelessRandomUniform StatelessRandomUniformV2", fill("uniform")),
  ...forOps("StatelessRandomUniformInt StatelessRandomUniformIntV2", fill("range")),
  ...forOps("StatelessRandomUniformFullInt StatelessRandomUniformFullIntV2", fill("bits")),
  ...forOps("StatelessRandomNormal StatelessRandomNormalV2", fill("normal")),
  ...forOps("StatelessTruncatedNormal StatelessTruncatedNormalV2", fill("truncatedNormal")),
  ...forOps(
    "StatelessRandomGetKeyCounter StatelessRandomGetKeyCounterAlg",
    lowering(({ inputs: [seed], outputs: [key, counter, algorithm] }, emit) => {
      emit.command(PHILOX_SEED, { seed, dtype: seed.dtype, key, counter });
      if (algorithm) emit.alias(algorithm, philox(emit));
    }),
  ),
  StatelessRandomGetAlg: lowering(({ outputs }, emit) => emit.alias(outputs[0], philox(emit))),
  StatelessMultinomial: lowering(({ inputs: [given, , seed], outputs: [output] }, emit) => {
    const [rows, classes] = given.shape;
    const fields = {
      ...streamOf(emit, [seed]),
      logits: cast(emit, given, "float64"),
      totals: emit.temporary("float64", given.shape),
      rows,
      classes,
      samples: output.shape[1],
    };
    writeAs(emit, output, "int32", (y) => emit.command(RANDOM_CLASSES, { ...fields, y }));
  }),
  StatelessShuffle: lowering(
    ({ inputs: [value, ...source], outputs: [output] }, emit) => {
      const [count = 1] = value.shape;
      const y = emit.temporary("int32", [count]);
      emit.command(RANDOM_PERMUTATION, { ...streamOf(emit, source), y, count }, explain);
      const axis = scalar(emit, 0, "int32");
      emit.alias(output, isLess(1, count) ? emit.op("GatherV2", [value, y, axis])[0] : value);
    },
    { movesElements: true },
  ),
};
