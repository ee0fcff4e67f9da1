import type { Pass, Target } from "../ir/target.ts";
import { recognize, simplify } from "./arithmetic.ts";
import { joinAttention } from "./attention.ts";
import { asChain, notePosition } from "./chain.ts";
import { hoistProducts } from "./hoist.ts";
import { foldPad, growLinear } from "./linear.ts";
import { mergeMoves } from "./movement.ts";
import { pickFromConvolution, strideMover } from "./subsample.ts";

/** In the order in which they run. */
export const passesFor = (target: Target): readonly Pass[] => [
  ...(target.firstPasses ?? []),
  // Before mergeMoves cancels the Unpack against the Pack of a layer below.
  { direction: "forward", rewrite: hoistProducts },
  { direction: "forward", rewrite: simplify },
  { direction: "forward", rewrite: mergeMoves },
  { direction: "backward", rewrite: recognize },
  { direction: "forward", rewrite: growLinear },
  { direction: "forward", rewrite: foldPad },
  { direction: "backward", rewrite: strideMover(pickFromConvolution) },
  { direction: "forward", rewrite: joinAttention },
  ...target.passes,
  { direction: "forward", rewrite: notePosition },
  { direction: "backward", rewrite: asChain },
];
