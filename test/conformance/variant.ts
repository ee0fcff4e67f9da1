/** A variant is a case with one dtype chosen. */

import { type DType, type OpAttrs, TfnError } from "@tfn/core";
import {
  type AttrDef,
  type Attrs,
  type Backend,
  bindAttrs,
  DTYPES,
  type HostTensor,
  opDefIfAny,
  opDefOf,
} from "@tfn/core/internal";
import { type AnyCase, type Case, type Input, isProgram } from "./case.ts";
import { materialize } from "./inputs.ts";

/** The dtypes that tfn promises. Quantized ones and handles run only where a case names them. */
export const DATA_TYPES: readonly DType[] = (Object.keys(DTYPES) as DType[]).filter(
  (dtype) => DTYPES[dtype].kind !== "quantized" && dtype !== "resource" && dtype !== "variant",
);

/** The dtypes for which libtensorflow has a kernel. */
export const nativeTypesOf = ({ implemented, allowed }: AttrDef): DType[] =>
  DATA_TYPES.filter((dtype) => (implemented ?? allowed ?? DATA_TYPES).includes(dtype));

export interface Variant {
  readonly testCase: AnyCase;
  readonly dtype: DType;
  /** Flat, with a program's constants last. */
  readonly inputs: readonly HostTensor[];
}

const substitute = (value: unknown, dtype: DType): unknown => {
  if (Array.isArray(value)) return value.map((item) => substitute(item, dtype));
  return value === "$T" ? dtype : value;
};

/** Each input with the dtype that it has whatever is being run, if there is one. */
function flatInputs(testCase: AnyCase): [Input, DType | undefined][] {
  if (isProgram(testCase)) {
    return [...testCase.inputs, ...(testCase.constants ?? [])].map((input) => [input, input.dtype]);
  }
  const args = opDefIfAny(testCase.op)?.inputs;
  return testCase.inputs.flatMap((arg, index) =>
    [arg]
      .flat()
      .map((input): [Input, DType | undefined] => [input, input.dtype ?? args?.[index]?.type]),
  );
}

export const attrsOf = (testCase: Case, dtype: DType): OpAttrs =>
  Object.fromEntries(
    Object.entries(testCase.attrs ?? {}).map(([name, value]) => [name, substitute(value, dtype)]),
  ) as OpAttrs;

/** Every attribute of the call, or undefined if the registry refuses it. */
export function boundAttrsOf(testCase: Case, dtype: DType): Attrs | undefined {
  try {
    const def = opDefOf(testCase.op);
    const dtypes = flatInputs(testCase).map(([, own]) => own ?? dtype);
    const lengths: Record<string, unknown> = {};
    let start = 0;
    def.inputs.forEach(({ numberAttr, typeListAttr }, index) => {
      const { length } = [testCase.inputs[index] ?? []].flat();
      if (numberAttr) lengths[numberAttr] = length;
      if (typeListAttr) lengths[typeListAttr] = dtypes.slice(start, start + length);
      start += length;
    });
    return bindAttrs(def, dtypes, { ...lengths, ...attrsOf(testCase, dtype) } as Attrs);
  } catch (error) {
    if (error instanceof TfnError) return undefined;
    throw error;
  }
}

/** Never empty: a case that WASM refuses for every dtype runs with one, and fails. */
export function dtypesOf(testCase: AnyCase, wasm: Pick<Backend, "supports">): readonly DType[] {
  if (testCase.dtypes) return testCase.dtypes;
  if (isProgram(testCase)) return ["float32"];
  const isGeneric =
    flatInputs(testCase).some(([, own]) => !own) ||
    Object.values(testCase.attrs ?? {})
      .flat()
      .includes("$T");
  if (!isGeneric) return ["float32"];
  const bound = DATA_TYPES.filter((dtype) => boundAttrsOf(testCase, dtype));
  const claimed = bound.filter((dtype) =>
    wasm.supports(testCase.op, boundAttrsOf(testCase, dtype)!),
  );
  return claimed.length > 0 ? claimed : [bound[0] ?? "float32"];
}

export const variantOf = (testCase: AnyCase, dtype: DType): Variant => ({
  testCase,
  dtype,
  inputs: flatInputs(testCase).map(([input, own], index) =>
    materialize(input, own ?? dtype, 1 + index + 1024 * (testCase.seed ?? 0)),
  ),
});
