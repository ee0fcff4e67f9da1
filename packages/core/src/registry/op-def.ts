import type { DType } from "../tensor/dtype.ts";
import type { HostTensor } from "../tensor/host-tensor.ts";
import type { PartialShape } from "../tensor/shape.ts";
import type { Graph } from "./graph.ts";

export type AttrKind = "string" | "int" | "float" | "bool" | "type" | "shape" | "tensor" | "func";

/**
 * A string is text, or bytes where it is not UTF-8. An int is a bigint only beyond 2^53.
 * A type is a dtype's name, a shape has -1 for an unknown size, and a function is its graph.
 */
export type AttrItem =
  string | Uint8Array | number | bigint | boolean | PartialShape | HostTensor | Graph;
export type AttrValue = AttrItem | readonly AttrItem[];
export type Attrs = { readonly [name: string]: AttrValue | undefined };

export interface AttrDef {
  readonly name: string;
  readonly kind: AttrKind;
  readonly list: boolean;
  /** Absent when the attribute is required. */
  readonly default?: AttrValue;
  /** The strings or dtypes that the registry permits. */
  readonly allowed?: readonly string[];
  /** For a type attribute, the dtypes that have a CPU kernel, where fewer than are permitted. */
  readonly implemented?: readonly DType[];
  /** The least value of an int, or the least length of a list. */
  readonly minimum?: number;
}

/** An input or output: one tensor, `numberAttr` tensors, or one for each of `typeListAttr`. */
export interface ArgDef {
  readonly name: string;
  readonly type?: DType;
  readonly typeAttr?: string;
  readonly numberAttr?: string;
  readonly typeListAttr?: string;
  readonly isRef?: boolean;
}

export interface OpDef {
  readonly name: string;
  readonly inputs: readonly ArgDef[];
  readonly outputs: readonly ArgDef[];
  readonly attrs: readonly AttrDef[];
  readonly isStateful: boolean;
  /** Only for an op of a library: its name suggests files, the network or Python. */
  readonly mayReachOutside?: boolean;
}

export const isList = (arg: ArgDef): boolean => (arg.numberAttr ?? arg.typeListAttr) !== undefined;
