import { LOOP } from "@tfn/compiler";
import type { Sizing } from "@tfn/core/internal";
import { LOOP as LOOP_COMMAND, LOOP_MOVES } from "../commands/loop.ts";
import { lowers } from "../lowering.ts";

export const lowerLoop = lowers(LOOP, ({ geometry, inputs: buffers }, emit) =>
  emit.command(LOOP_COMMAND, {
    ...geometry,
    buffers,
    table: emit.temporary("int64", [buffers.length]),
    moves: geometry.moves.flatMap(({ slot, kind, amount }) => [
      slot,
      LOOP_MOVES.indexOf(kind),
      amount,
    ]),
    body: geometry.code as (sizing: Sizing) => Int32Array,
  }),
);
