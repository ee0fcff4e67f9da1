/** What the fused ops other than Linear compute. All but Chain are on float32. */

import type { DType } from "@tfn/core";
import type { Attrs, SlidingWindow } from "@tfn/core/internal";
import { fusedOp } from "../ir/ir.ts";
import type { Product } from "./linear.ts";

export interface Activation {
  readonly curve: "leaky" | "swish" | "hardSwish" | "gelu" | "geluTanh";
}

/** The inputs are x and, for `leaky`, constant slopes that broadcast to it. */
export const ACTIVATION = fusedOp<Activation>("Activation");

export interface LayerNorm {
  /** Of each row. */
  readonly length: number;
  readonly epsilon: number;
  readonly hasScale: boolean;
}

/** The inputs are x, and whichever of scale and offset there are. */
export const NORMALIZE = fusedOp<LayerNorm>("LayerNorm");

export interface PoolGeometry {
  readonly window: SlidingWindow;
  readonly average: boolean;
  readonly padsWithZero: boolean;
}

export const FLOAT_POOL = fusedOp<PoolGeometry>("Pool");

export interface Attention {
  /** The two products have the same rows and batch axes, in the same order. */
  readonly first: Product;
  readonly second: Product;
  /** For the rows, and then for each batch axis. */
  readonly maskStrides: readonly number[];
  readonly scale: number;
  /** Set if the mask selects scores, and is not added to them. */
  readonly filler: number | undefined;
}

/** softmax(scale * queries keys + mask) values. The inputs are those four; the mask is optional. */
export const ATTEND = fusedOp<Attention>("Attention");

/** Values are numbered: the chain's inputs, then the result of each link. */
export interface Chain {
  readonly links: readonly { op: string; attrs: Attrs; dtype: DType; operands: number[] }[];
  readonly results: readonly number[];
}

/** Elementwise ops that pass over memory once. */
export const CHAIN = fusedOp<Chain>("Elementwise");
