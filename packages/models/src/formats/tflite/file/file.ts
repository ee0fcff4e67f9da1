/** A .tflite file as plain data, in which every index has been checked. */

import { invalid } from "@tfn/core/internal";
import { type Fields, FlatBuffer } from "./flatbuffer.ts";
import { OP_NAMES } from "./op-names.ts";
import { LATER, OPTIONS, type OptionsName } from "./options.ts";
import { MODEL, type OPERATOR, type SUBGRAPH } from "./schema.ts";
import { type TensorDef, TensorReader } from "./tensors.ts";

export type Options<Name extends OptionsName> = Fields<(typeof OPTIONS)[Name][1]>;

export interface OperatorDef {
  /** A builtin's name, or that of a custom op. */
  readonly op: string;
  readonly isCustom: boolean;
  readonly version: number;
  /** Undefined for an optional one that is left out. */
  readonly inputs: readonly (TensorDef | undefined)[];
  readonly outputs: readonly TensorDef[];
  /** Tensors that are there only for their scales. */
  readonly intermediates: readonly TensorDef[];
  readonly customOptions: Uint8Array;
  /** The defaults, if it has none of this kind. */
  options<Name extends OptionsName>(name: Name): Options<Name>;
}

export interface Subgraph {
  readonly name: string;
  readonly tensors: readonly TensorDef[];
  readonly inputs: readonly TensorDef[];
  readonly outputs: readonly TensorDef[];
  /** In the order in which they run. */
  readonly operators: readonly OperatorDef[];
}

export interface SignatureDef {
  readonly subgraph: Subgraph;
  readonly inputs: ReadonlyMap<string, TensorDef>;
  readonly outputs: ReadonlyMap<string, TensorDef>;
}

export interface TfliteFile {
  readonly subgraphs: readonly Subgraph[];
  readonly signatures: ReadonlyMap<string, SignatureDef>;
  readonly metadata: ReadonlyMap<string, Uint8Array>;
  /** What follows the model, such as a zip of labels. */
  readonly appendix: Uint8Array;
}

const SCHEMA_VERSION = 3;
const LEFT_OUT = -1;

export const itemOf = <T>(items: readonly T[], index: number, what: string): T =>
  items[index] ?? invalid(`the file is corrupt: it refers to ${what} ${index} of ${items.length}.`);

type Code = Pick<OperatorDef, "op" | "isCustom" | "version">;

function readOperator(
  file: FlatBuffer,
  stored: Fields<typeof OPERATOR>,
  codes: readonly Code[],
  tensors: readonly TensorDef[],
): OperatorDef {
  const { largeOptionsOffset: offset, largeOptionsSize: size } = stored;
  const tensorAt = (index: number): TensorDef => itemOf(tensors, index, "tensor");
  const { op, isCustom, version } = itemOf(codes, stored.code, "op");
  return {
    op,
    isCustom,
    version,
    inputs: stored.inputs.map((index) => (index === LEFT_OUT ? undefined : tensorAt(index))),
    outputs: stored.outputs.map(tensorAt),
    intermediates: stored.intermediates.map(tensorAt),
    customOptions: offset > 1 ? file.span(offset, size) : stored.customOptions,
    options(name) {
      const [type, fields] = OPTIONS[name];
      const table = type > LATER ? stored.laterOptions : stored.options;
      const found = type > LATER ? LATER + stored.laterOptionsType : stored.optionsType;
      return file.read(found === type ? table : undefined, fields) as never;
    },
  };
}

export function readFile(bytes: Uint8Array): TfliteFile {
  const file = new FlatBuffer(bytes);
  const model = file.root(MODEL);
  if (model.version !== SCHEMA_VERSION)
    invalid(`the file is of version ${model.version}, but TFLite has only ${SCHEMA_VERSION}.`);
  const buffers = model.buffers.map(({ data, offset, size }) =>
    offset > 1 ? file.span(offset, size) : data,
  );
  const codes = model.operatorCodes.map(({ smallCode, code, customName, version }): Code => {
    const number = Math.max(smallCode, code);
    const op = OP_NAMES[number] ?? `builtin op ${number}`;
    const isCustom = op === "CUSTOM";
    return { op: isCustom ? customName : op, isCustom, version };
  });
  const reader = new TensorReader(file, buffers);
  const subgraphs = model.subgraphs.map((stored: Fields<typeof SUBGRAPH>, place): Subgraph => {
    const tensors = stored.tensors.map((tensor) => reader.read(tensor));
    return {
      name: stored.name || `subgraph_${place}`,
      tensors,
      inputs: stored.inputs.map((index) => itemOf(tensors, index, "tensor")),
      outputs: stored.outputs.map((index) => itemOf(tensors, index, "tensor")),
      operators: stored.operators.map((operator) => readOperator(file, operator, codes, tensors)),
    };
  });
  if (subgraphs.length === 0) invalid("the file holds no graph.");
  const signatures = model.signatures.map((stored): [string, SignatureDef] => {
    const subgraph = itemOf(subgraphs, stored.subgraph, "subgraph");
    const [inputs, outputs] = [stored.inputs, stored.outputs].map(
      (ends) =>
        new Map(ends.map(({ name, index }) => [name, itemOf(subgraph.tensors, index, "tensor")])),
    );
    return [stored.key, { subgraph, inputs, outputs }];
  });
  return {
    subgraphs,
    signatures: new Map(signatures),
    metadata: new Map(
      model.metadata.map(({ name, index }) => [name, itemOf(buffers, index, "buffer")]),
    ),
    appendix: bytes.subarray(file.end),
  };
}
