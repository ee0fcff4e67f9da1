/** Which ops the sweep calls, and the valid calls that it starts from. */
import type { DType } from "@tfn/core";
import { opDefOf, opNames, sizeOf, widenHalves } from "@tfn/core/internal";
import { reachesOutside } from "@tfn/models/internal";
import { isProgram } from "../../test/conformance/case.ts";
import { loadFamilies } from "../../test/conformance/suite.ts";
import { attrsOf, variantOf } from "../../test/conformance/variant.ts";
import type { Input, SweepCall } from "./call.ts";
import { tfjsDefs } from "./tfjs-ops.ts";

/** What a model may not use is left out too. These can reach outside, given the right attributes. */
const HAS_OUTSIDE_EFFECTS =
  /^(Print|Write|ImportEvent|Infeed|Outfeed|WorkerHeartbeat|Store|Copy(Host)?$|FixedUnigram|DeserializeIterator|MlirPass|AllToAll|CrossReplica|Xla(AllReduce|ReduceScatter|Host|CustomCall|CallModule))|Proto/;
/** It takes as long as it is told to. */
const SLEEPS = /Sleep/;

const isSwept = (op: string): boolean =>
  !reachesOutside({ op, attrs: {} }) && !HAS_OUTSIDE_EFFECTS.test(op) && !SLEEPS.test(op);

/** TensorFlow's ops, and TF.js's functions by names such as "tf.image.transform". */
export const sweptOps = (): string[] => [...opNames().filter(isSwept), ...tfjsDefs().keys()];

const MOST_SEED_ELEMENTS = 256;

/** The conformance suite's small cases, by op. */
export async function seedCalls(): Promise<(op: string) => SweepCall[]> {
  const cases = (await loadFamilies()).flatMap((family) => family.cases);
  return (op) =>
    cases.flatMap((testCase) => {
      if (isProgram(testCase) || testCase.op !== op || testCase.error) return [];
      const args = testCase.inputs.map((arg) => [arg].flat());
      if (args.flat().some(({ shape }) => sizeOf(shape ?? []) > MOST_SEED_ELEMENTS)) return [];
      const { attrs: defs } = opDefOf(op);
      if (defs.some(({ kind }) => kind === "func" || kind === "tensor")) return [];
      const generic = defs.find(({ name }) => name === "T");
      const allowed = (generic?.implemented ?? generic?.allowed ?? ["float32"]) as DType[];
      const dtype = testCase.dtypes?.[0] ?? (allowed.includes("float32") ? "float32" : allowed[0]);
      const flat = variantOf(testCase, dtype).inputs.map(({ dtype, shape, data }): Input => {
        const isHalf = dtype === "float16" || dtype === "bfloat16";
        const items = (isHalf ? widenHalves(dtype, data as Uint16Array) : data) as unknown[];
        const values = Array.from(items, (item) =>
          item instanceof Uint8Array ? Buffer.from(item).toString("latin1") : String(item),
        );
        return { dtype, shape: [...shape], values: values.length > 0 ? values : [1] };
      });
      const inputs = args.map(({ length }) => flat.splice(0, length));
      const plain = (_: string, value: unknown): unknown =>
        typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))
          ? String(value)
          : value;
      return { op, inputs, attrs: JSON.parse(JSON.stringify(attrsOf(testCase, dtype), plain)) };
    });
}
