import { DTYPES, sizeOf, unsupported } from "@tfn/core/internal";
import type { Value } from "../../tensorflow/emitter.ts";
import type { Operation } from "../ops/operation.ts";

const [THREEFRY, TENSORFLOW_PHILOX] = [2, 1];
const PHILOX_BYTES = 16;

/** The state is a key and a counter. Where the counter has no upper half, the key stands in. */
export function randomBits(op: Operation): Value[] {
  const { to } = op;
  if (op.options("RngBitGenerator").algorithm === THREEFRY) unsupported("the ThreeFry algorithm");
  const [length] = op.shapeOf(0, 1);
  const { dtype, shape } = op.output(1);
  const state = op.stored(0);
  const [key, counter] = [[0], [1, length > 2 ? 2 : 0]].map((parts) =>
    to.gather(state, to.ints(parts)),
  );
  const inputs = [to.ints(shape), key, counter, to.ints(TENSORFLOW_PHILOX)];
  const blocks = Math.ceil((sizeOf(shape) * DTYPES[dtype].bytes) / PHILOX_BYTES);
  const advance = to.numbers([0, blocks, 0].slice(0, length), state.dtype);
  return [to.plus(state, advance), to.one("StatelessRandomUniformFullIntV2", inputs, { dtype })];
}
