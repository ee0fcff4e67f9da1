import { opDefOf } from "../registry/lookup.ts";
import { type ArgDef, type Attrs, type AttrValue, isList, type OpDef } from "../registry/op-def.ts";
import { blame, invalid } from "../support/errors.ts";
import { type DType, isInteger } from "../tensor/dtype.ts";
import { arrayLength, type HostTensor, isHostTensor } from "../tensor/host-tensor.ts";
import { checkShape, sizeOf } from "../tensor/shape.ts";
import { Tensor, toHost } from "../tensor/tensor.ts";
import { hostTensor, naturalDType, type TensorLike, type Values } from "./create.ts";
import { DEFER, deferredIn, type Operand } from "./deferred.ts";
import { applyOp, NO_ATTRS } from "./dispatch.ts";
import { literal } from "./literals.ts";

/** One of an op's inputs: a tensor, or a list of them. */
export type OpInput = TensorLike | readonly TensorLike[];
/** Attributes by their registry names. A tensor attribute may be given as a tensor. */
export type OpAttrs = {
  readonly [name: string]: AttrValue | Tensor | readonly Tensor[] | undefined;
};

const itemsOf = (arg: ArgDef, input: OpInput): readonly TensorLike[] =>
  (isList(arg) ? input : [input]) as readonly TensorLike[];

/** The dtype that plain values take: that of the tensors they meet, or else what the op wants. */
function dtypeFor(def: OpDef, arg: ArgDef, inputs: readonly OpInput[], attrs: OpAttrs): DType {
  const { typeAttr } = arg;
  if (attrs[typeAttr as string]) return attrs[typeAttr as string] as DType;
  // The first plain values decide for all that share their type attribute.
  let first: Values | undefined;
  for (let index = 0; index < inputs.length; index++) {
    if (def.inputs[index].typeAttr !== typeAttr) continue;
    for (const item of itemsOf(def.inputs[index], inputs[index])) {
      if (item instanceof Tensor) return item.dtype;
      first ??= item;
    }
  }
  const natural = naturalDType(first as Values);
  if (natural !== "float32" || ArrayBuffer.isView(first)) return natural;
  // Plain numbers that stand for indices, axes or sizes are integers.
  const attr = def.attrs.find(({ name }) => name === typeAttr);
  const fallback = attr?.default as DType | undefined;
  const allowed = (attr?.implemented ?? attr?.allowed) as readonly DType[] | undefined;
  if (allowed?.includes(natural)) return natural;
  if (fallback && isInteger(fallback)) return fallback;
  if (!allowed) return natural;
  return allowed.includes("int32") ? "int32" : allowed[0];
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
  for (let index = 0; index < inputs.length; index++) {
    const arg = def.inputs[index];
    if (inputs[index] === undefined) invalid(`needs the input ${arg.name}.`);
    if (isList(arg) && !Array.isArray(inputs[index]))
      invalid(`${arg.name} must be an array of tensors.`);
  }
  let attrs = given;
  for (let index = 0; index < inputs.length; index++) {
    const arg = def.inputs[index];
    const { numberAttr, typeAttr, typeListAttr } = arg;
    const items = itemsOf(arg, inputs[index]);
    let shared: DType | undefined;
    for (let position = 0; position < items.length; position++) {
      const item = items[position];
      if (item instanceof Tensor) {
        flat.push(item);
        continue;
      }
      shared ??= typeAttr ? dtypeFor(def, arg, inputs, attrs) : arg.type;
      const listed = typeListAttr && (attrs[typeListAttr] as DType[] | undefined)?.[position];
      made.push(literal(item, listed || shared || naturalDType(item)));
      flat.push(made[made.length - 1]);
    }
    const counter = numberAttr ?? typeListAttr;
    if (!counter) continue;
    const { length } = items;
    const found = numberAttr ? length : flat.slice(flat.length - length).map(({ dtype }) => dtype);
    attrs = { ...attrs, [counter]: attrs[counter] ?? found };
    const wanted = numberAttr ? attrs[counter] : (attrs[counter] as DType[]).length;
    if (length !== wanted) invalid(`${arg.name} must hold ${wanted} tensors, but holds ${length}.`);
  }
  for (const { name, kind, list } of def.attrs) {
    const value = kind === "tensor" ? attrs[name] : undefined;
    if (value === undefined) continue;
    const converted = list && Array.isArray(value) ? value.map(attrTensor) : attrTensor(value);
    attrs = { ...attrs, [name]: converted };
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

/** api/any-op.ts describes it. */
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
  const deferred = Array.isArray(inputs) && deferredIn(inputs);
  if (deferred)
    return deferred[DEFER](op, inputs, (given) => executeOp(op, given, attrs)) as Tensor[];
  const made: Tensor[] = [];
  try {
    if (!Array.isArray(inputs) || inputs.length !== def.inputs.length) {
      const names = def.inputs.map(({ name }) => name).join(", ");
      const got = Array.isArray(inputs) ? inputs.length : "no array";
      invalid(`takes ${def.inputs.length} inputs (${names}), but got ${got}.`);
    }
    const flat: Tensor[] = [];
    return applyOp(op, flat, convertInputs(def, inputs, attrs ?? NO_ATTRS, flat, made));
  } catch (error) {
    throw blame(op, error);
  } finally {
    for (const temporary of made) temporary.dispose();
  }
}

/** `executeOp` for an op whose first result is the only one wanted. `Result` is what the caller declares, since it may be symbolic. */
export function op<Result = Tensor>(
  name: string,
  inputs: readonly (Operand | readonly Operand[])[],
  attrs?: OpAttrs,
): Result {
  const results = executeOp(name, inputs as readonly OpInput[], attrs);
  // A symbolic result holds nothing.
  for (let port = 1; port < results.length; port++) results[port].dispose?.();
  return results[0] as Result;
}
