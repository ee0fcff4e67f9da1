import { cast, type Instruction, type Lowerings } from "@tfn/compiler";
import {
  forOps,
  hostTensor,
  isAtMost,
  isLess,
  plus,
  quotient,
  smaller,
  times,
} from "@tfn/core/internal";
import {
  IN_TOP_K,
  SEARCH_SORTED,
  TOP_K,
  TOP_K_MOST_INSERTED,
  TOP_K_STACK_CANDIDATES,
} from "../commands/movement.ts";
import { type Emitter, lowering } from "../lowering.ts";
import { widthOf } from "../movement/copy.ts";
import { locate } from "../movement/locate.ts";

function topK({ inputs: [x], outputs: [values, indices] }: Instruction, emit: Emitter): void {
  const length = x.shape[x.shape.length - 1];
  const rows = quotient(x.size, length);
  const k = quotient(values.size, rows);
  // Each sort makes room for at least k more, so the time stays linear in the row's length.
  const capacity = isAtMost(k, TOP_K_MOST_INSERTED) ? k : smaller(length, plus(times(2, k), 64));
  const scratch = emit.temporary("int64", [
    isLess(TOP_K_STACK_CANDIDATES, capacity) ? times(4, capacity) : 1,
  ]);
  const { dtype } = x;
  const indexWidth = widthOf(indices);
  emit.command(TOP_K, {
    x,
    values,
    indices,
    scratch,
    dtype,
    indexWidth,
    rows,
    length,
    k,
    capacity,
  });
}

function searchSorted({ op, inputs, outputs: [y] }: Instruction, emit: Emitter): void {
  const stored = inputs[0].dtype;
  const dtype = stored === "uint32" ? "int64" : widthOf(inputs[0]) < 4 ? "float32" : stored;
  const [sorted, values] = inputs.map((x) => cast(emit, x, dtype));
  const [rows, length] = sorted.shape;
  emit.command(SEARCH_SORTED, {
    sorted,
    values,
    y,
    dtype,
    indexWidth: widthOf(y),
    rows,
    length,
    count: values.shape[1],
    afterEqual: op === "UpperBound",
  });
}

function inTopK({ inputs, outputs: [y], attrs }: Instruction, emit: Emitter): void {
  const [predictions, given, k = emit.literal(hostTensor(BigInt(attrs.k as number)))] = inputs;
  const [rows, length] = predictions.shape;
  const targets = locate(emit, given, [length], { skips: "all" });
  emit.command(IN_TOP_K, { predictions, targets, k, y, kType: k.dtype, rows, length });
}

export const searchingLowerings: Lowerings = {
  TopKV2: lowering(topK),
  ...forOps("LowerBound UpperBound", lowering(searchSorted)),
  ...forOps("InTopK InTopKV2", lowering(inTopK)),
};
