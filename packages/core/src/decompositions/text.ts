import { op } from "../dispatch/execute-op.ts";
import { type Implementations, implement } from "../dispatch/implementation.ts";
import type { Call } from "../rules/rule.ts";

export const textDecompositions: Implementations = {
  Add: implement(
    (inputs, { outputs: [{ shape }] }: Call) => [
      op("StringJoin", [inputs.map((input) => op("BroadcastTo", [input, shape]))]),
    ],
    { supports: ({ T }) => T === "string" },
  ),
};
