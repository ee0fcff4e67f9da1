import { defineCommand } from "./schema.ts";

/** The compiler's `Move` says what each means. */
export const LOOP_MOVES = ["carry", "row", "alternate", "number"] as const;

export const LOOP = defineCommand("Loop", {
  count: "i32",
  reverse: "i32",
  /** One for each of the body's slots. */
  buffers: "out[]",
  /** Room for a pointer to each. */
  table: "out",
  /** For each slot that changes: its number, an index into LOOP_MOVES, and an amount. Carries come first. */
  moves: "i32[]",
  /** The body's words, and how many commands they hold. */
  body: "i32[]",
  commands: "i32",
});
