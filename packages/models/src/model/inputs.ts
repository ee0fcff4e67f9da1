/** The checks that a call of any model goes through. */
import { dispose, type Shape, Tensor, type TensorLike, TfnError, tensor } from "@tfn/core";
import {
  compatibleShapes,
  formatShape,
  invalid,
  isPlainObject,
  type OptionNames,
  refuseName,
  sizeOf,
  untracked,
} from "@tfn/core/internal";
import {
  type ApplyOptions,
  DEFAULT_SIGNATURE,
  type ModelInputs,
  PRECISIONS,
  type Precision,
  type RunOptions,
  type RunResults,
  type Signature,
  type Signatures,
  type TensorInfo,
} from "./model.ts";

/** A checked call. Disposing it frees `inputs`, which are handles of its own. */
export class ModelCall implements Disposable {
  readonly signature: string;
  /** In the signature's order. An optional input that was left out is absent. */
  readonly inputs: ReadonlyMap<string, Tensor>;
  readonly outputs: readonly string[];

  constructor(signature: string, inputs: ReadonlyMap<string, Tensor>, outputs: readonly string[]) {
    this.signature = signature;
    this.inputs = inputs;
    this.outputs = outputs;
  }

  [Symbol.dispose](): void {
    for (const input of this.inputs.values()) input.dispose();
  }
}

const MOST_NAMES_SHOWN = 24;

export function listNames(names: Iterable<string>): string {
  const all = [...names];
  const shown = all.slice(0, MOST_NAMES_SHOWN).map((name) => JSON.stringify(name));
  const rest = all.length - shown.length;
  return shown.join(", ") + (rest > 0 ? ` and ${rest} more` : "") || "none";
}

export const describeTensor = ({ dtype, shape }: TensorInfo): string =>
  `${dtype} ${formatShape(shape)}`;

export const disposedModel = (): TfnError =>
  new TfnError("DISPOSED", "A model was used after it had been disposed.");

export function chooseSignature(signatures: Signatures, name: string | undefined): string {
  const names = Object.keys(signatures);
  const chosen = name ?? (names.length === 1 ? names[0] : DEFAULT_SIGNATURE);
  if (Object.hasOwn(signatures, chosen)) return chosen;
  return invalid(
    `The model has no signature ${JSON.stringify(chosen)}. Pass one of these as \`signature\`: ${listNames(names)}.`,
  );
}

/** The key that `name` stands for. A tensor's name means the same with ":0" and without. */
function keyFor(infos: Signature["inputs"], name: string): string | undefined {
  if (Object.hasOwn(infos, name)) return name;
  const other = name.endsWith(":0") ? name.slice(0, -2) : `${name}:0`;
  return Object.hasOwn(infos, other) ? other : undefined;
}

function shapeAdvice(given: Shape, wanted: Shape): string {
  if (compatibleShapes([1, ...given], wanted)) {
    return ` Add a batch dimension, to make it ${formatShape([1, ...given])}.`;
  }
  const isFlat = given.length === 1 && given[0] === Math.abs(sizeOf(wanted));
  return isFlat ? " Give the values a shape, with tensor(values, shape)." : "";
}

const mustBe = (name: string, info: TensorInfo): string =>
  `Input ${JSON.stringify(name)} must be ${describeTensor(info)}`;

function checkInput(name: string, value: TensorLike, info: TensorInfo, mayResize = false): Tensor {
  const wanted = (): string => mustBe(name, info);
  let input: Tensor;
  try {
    input = value instanceof Tensor ? value.share() : tensor(value, null, info.dtype);
  } catch (error) {
    if (!(error instanceof TfnError)) throw error;
    throw new TfnError(error.code, `${wanted()}: ${error.message}`);
  }
  const { dtype, spec } = input;
  const shape = spec.ranked ? spec.shape : null;
  const fits =
    compatibleShapes(shape, info.shape) || (mayResize && shape?.length === info.shape?.length);
  if (dtype === info.dtype && fits) return input;
  input.dispose();
  const advice =
    dtype === info.dtype
      ? shapeAdvice(shape as Shape, info.shape as Shape)
      : ` Cast it to ${info.dtype}.`;
  return invalid(`${wanted()}, but is ${describeTensor({ dtype, shape })}.${advice}`);
}

/** Where a call has resized an input, that is the likely cause of an op's complaint about shapes. */
export function blameResizing(error: unknown, signatures: Signatures, call: ModelCall): unknown {
  if (!(error instanceof TfnError) || error.code !== "INVALID_ARGUMENT") return error;
  for (const [name, { spec }] of call.inputs) {
    const info = signatures[call.signature].inputs[name];
    if (!info || !spec.ranked || compatibleShapes(spec.shape, info.shape)) continue;
    const message = `${mustBe(name, info)}, but is ${describeTensor(spec)}, and the model does not work at that size (${error.message})`;
    return new TfnError(error.code, message, { cause: error });
  }
  return error;
}

export const inputKeyFor = (infos: Signature["inputs"], name: string): string =>
  keyFor(infos, name) ??
  invalid(
    `The model has no input ${JSON.stringify(name)}. Its inputs: ${listNames(Object.keys(infos))}.`,
  );

/** The input that a value without a name is for, if there can be no doubt. */
export function soleInputOf(infos: Signature["inputs"]): string | undefined {
  const keys = Object.keys(infos);
  const required = keys.length === 1 ? keys : keys.filter((key) => !infos[key].optional);
  return required.length === 1 ? required[0] : undefined;
}

function valuesByKey(infos: Signature["inputs"], inputs: ModelInputs): Map<string, TensorLike> {
  if (!isPlainObject(inputs)) {
    const key =
      soleInputOf(infos) ??
      invalid(
        `Pass the inputs by name, in an object. The model's inputs: ${listNames(Object.keys(infos))}.`,
      );
    return new Map([[key, inputs as TensorLike]]);
  }
  const values = new Map<string, TensorLike>();
  for (const name of Object.keys(inputs)) {
    const value = inputs[name];
    const key = inputKeyFor(infos, name);
    if (values.has(key)) invalid(`Input ${JSON.stringify(key)} was given twice.`);
    if (value !== undefined) values.set(key, value as TensorLike);
  }
  return values;
}

export const missingInput = (name: string, info: TensorInfo): never =>
  invalid(`Input ${JSON.stringify(name)} (${describeTensor(info)}) is missing.`);

export const APPLY_OPTIONS: OptionNames<ApplyOptions> = { signature: true, outputs: true };
export const RUN_OPTIONS: OptionNames<RunOptions> = {
  signature: true,
  outputs: true,
  signal: true,
};

export interface CallRules {
  /** Describes an input or output that the signature does not list, if the model has it. */
  readonly tensorNamed?: ((name: string) => TensorInfo | undefined) | undefined;
  /** The model itself reports the inputs that the chosen outputs need and did not get. */
  readonly allowMissing?: boolean;
  /** An input may have other sizes than the signature's. */
  readonly resizesInputs?: boolean | undefined;
}

/** Checks names, dtypes and shapes against the signature. Plain values take its dtypes. */
export function checkModelCall(
  signatures: Signatures,
  inputs: ModelInputs = {},
  options: ApplyOptions = {},
  { tensorNamed, allowMissing, resizesInputs }: CallRules = {},
): ModelCall {
  const signature = chooseSignature(signatures, options.signature);
  const { inputs: listed, outputs: outputInfos } = signatures[signature];
  let inputInfos = listed;
  for (const name of tensorNamed && isPlainObject(inputs) ? Object.keys(inputs) : []) {
    const info = keyFor(inputInfos, name) === undefined && tensorNamed?.(name);
    if (info) inputInfos = { ...inputInfos, [name]: info };
  }
  const outputs = options.outputs ?? Object.keys(outputInfos);
  if (!Array.isArray(outputs)) invalid("`outputs` must be an array of names.");
  for (const name of outputs) {
    if (Object.hasOwn(outputInfos, name) || tensorNamed?.(String(name))) continue;
    const known = listNames(Object.keys(outputInfos));
    invalid(`The model has no output ${JSON.stringify(name)}. Its outputs: ${known}.`);
  }

  const values = valuesByKey(inputInfos, inputs);
  const checked = new Map<string, Tensor>();
  try {
    for (const key of Object.keys(inputInfos)) {
      const info = inputInfos[key];
      const value = values.get(key);
      // A run outlasts any `tidy` that it was started in.
      if (value !== undefined)
        checked.set(
          key,
          untracked(() => checkInput(key, value, info, resizesInputs)),
        );
      else if (!info.optional && !allowMissing) missingInput(key, info);
    }
  } catch (error) {
    dispose(checked);
    throw error;
  }
  return new ModelCall(
    signature,
    checked,
    outputs.length === 1 ? [outputs[0]] : [...new Set(outputs)],
  );
}

/** The method is not enumerable, so the object still holds only tensors. */
export const nameOutputs = (names: readonly string[], results: readonly Tensor[]): RunResults =>
  Object.defineProperty(
    Object.fromEntries(names.map((name, index) => [name, results[index]])) as RunResults,
    Symbol.dispose,
    { value: () => dispose(results) },
  );

export function checkPrecision(precision: unknown): void {
  if (precision !== undefined && !PRECISIONS.includes(precision as Precision))
    refuseName("precision", precision, PRECISIONS);
}
