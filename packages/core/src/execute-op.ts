import { hostTensor, naturalDType, type TensorLike, tensor, type Values } from "./create.ts";
import { applyOp, NO_ATTRS } from "./dispatch.ts";
import { type DType, isInteger } from "./dtype.ts";
import { blame, invalid } from "./errors.ts";
import { arrayLength, type HostTensor, isHostTensor } from "./host-tensor.ts";
import { opDefOf } from "./registry/lookup.ts";
import type { ArgDef, Attrs, AttrValue, OpDef } from "./registry/op-def.ts";
import { checkShape, sizeOf } from "./shape.ts";
import { Tensor, toHost } from "./tensor.ts";

/** One of an op's inputs: a tensor, or a list of them. */
export type OpInput = TensorLike | readonly TensorLike[];
/** Attributes by their registry names. A tensor attribute may be given as a tensor. */
export type OpAttrs = {
  readonly [name: string]: AttrValue | Tensor | readonly Tensor[] | undefined;
};

const isList = (arg: ArgDef): boolean => (arg.numberAttr ?? arg.typeListAttr) !== undefined;

/** The dtype that plain values take: that of the tensors they meet, or else what the op wants. */
function dtypeFor(def: OpDef, arg: ArgDef, values: Values, chosen: Map<string, DType>): DType {
  const natural = naturalDType(values);
  const attr = def.attrs.find(({ name }) => name === arg.typeAttr);
  if (!attr) return arg.type ?? natural;
  let dtype = chosen.get(attr.name);
  if (!dtype) {
    const fallback = attr.default as DType | undefined;
    const allowed = (attr.implemented ?? attr.allowed) as readonly DType[] | undefined;
    dtype = natural;
    // Plain numbers that stand for indices, axes or sizes are integers.
    if (natural === "float32" && !ArrayBuffer.isView(values)) {
      if (fallback && isInteger(fallback) && !allowed?.includes(natural)) dtype = fallback;
      else if (allowed && !allowed.includes(natural))
        dtype = allowed.includes("int32") ? "int32" : allowed[0];
    }
    chosen.set(attr.name, dtype);
  }
  return dtype;
}

function attrTensor(value: unknown): HostTensor {
  if (value instanceof Tensor) return toHost(value);
  if (!isHostTensor(value)) return hostTensor(value as Values);
  if (value.data.length !== arrayLength(value.dtype, sizeOf(checkShape(value.shape)))) {
    invalid(`a tensor attribute of shape [${value.shape}] has ${value.data.length} values.`);
  }
  return value;
}

/** Flattens list inputs into `flat`, and returns `attrs` with their lengths added. */
function convertInputs(
  def: OpDef,
  inputs: readonly OpInput[],
  given: OpAttrs,
  flat: Tensor[],
  made: Tensor[],
): Attrs {
  const attrs: Record<string, unknown> = { ...given };
  const lists = def.inputs.map((arg, index) => {
    const input = inputs[index];
    if (input === undefined) invalid(`needs the input ${arg.name}.`);
    if (isList(arg) && !Array.isArray(input)) invalid(`${arg.name} must be an array of tensors.`);
    return (isList(arg) ? input : [input]) as readonly TensorLike[];
  });
  const chosen = new Map<string, DType>();
  def.inputs.forEach(({ typeAttr }, index) => {
    if (!typeAttr || chosen.has(typeAttr)) return;
    const dtype = attrs[typeAttr] ?? lists[index].find((item) => item instanceof Tensor)?.dtype;
    if (dtype) chosen.set(typeAttr, dtype as DType);
  });
  def.inputs.forEach((arg, index) => {
    const { numberAttr, typeListAttr } = arg;
    const start = flat.length;
    lists[index].forEach((item, position) => {
      if (item instanceof Tensor) flat.push(item);
      else {
        const listed = typeListAttr && (attrs[typeListAttr] as DType[] | undefined)?.[position];
        made.push(tensor(item, null, listed || dtypeFor(def, arg, item, chosen)));
        flat.push(made[made.length - 1]);
      }
    });
    const length = flat.length - start;
    if (numberAttr) attrs[numberAttr] ??= length;
    if (typeListAttr) attrs[typeListAttr] ??= flat.slice(start).map(({ dtype }) => dtype);
    const wanted = typeListAttr
      ? (attrs[typeListAttr] as DType[]).length
      : numberAttr
        ? attrs[numberAttr]
        : 1;
    if (length !== wanted) invalid(`${arg.name} must hold ${wanted} tensors, but holds ${length}.`);
  });
  for (const { name, kind, list } of def.attrs) {
    const value = attrs[name];
    if (kind !== "tensor" || value === undefined) continue;
    attrs[name] = list && Array.isArray(value) ? value.map(attrTensor) : attrTensor(value);
  }
  return attrs as Attrs;
}

function needsNoConversion(def: OpDef, inputs: readonly OpInput[]): inputs is readonly Tensor[] {
  for (let index = 0; index < inputs.length; index++) {
    if (!(inputs[index] instanceof Tensor) || isList(def.inputs[index])) return false;
  }
  // The ops that have tensor attributes take no inputs, or lists.
  return inputs.length > 0;
}

/**
 * Runs any op in TensorFlow's registry. Inputs come in the op's order, a list input as a nested
 * array. Type and count attributes are inferred, and defaults filled in.
 *
 * @example
 * const [joined] = tfn.executeOp("ConcatV2", [[[1, 2], [3]], 0]);
 */
export function executeOp(
  op: string,
  inputs: readonly OpInput[],
  attrs: OpAttrs = NO_ATTRS,
): Tensor[] {
  const def = opDefOf(op);
  if (
    Array.isArray(inputs) &&
    inputs.length === def.inputs.length &&
    needsNoConversion(def, inputs)
  ) {
    return applyOp(op, inputs, attrs as Attrs);
  }
  const made: Tensor[] = [];
  try {
    if (!Array.isArray(inputs) || inputs.length !== def.inputs.length) {
      const names = def.inputs.map(({ name }) => name).join(", ");
      const got = Array.isArray(inputs) ? inputs.length : "no array";
      invalid(`takes ${def.inputs.length} inputs (${names}), but got ${got}.`);
    }
    const flat: Tensor[] = [];
    return applyOp(op, flat, convertInputs(def, inputs, attrs, flat, made));
  } catch (error) {
    throw blame(op, error);
  } finally {
    for (const temporary of made) temporary.dispose();
  }
}

/** `executeOp` for an op whose first result is the only one wanted. */
export function op(name: string, inputs: readonly OpInput[], attrs?: OpAttrs): Tensor {
  const results = executeOp(name, inputs, attrs);
  for (let port = 1; port < results.length; port++) results[port].dispose();
  return results[0];
}
