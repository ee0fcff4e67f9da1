/** Parses serialized tf.Example messages into dense, sparse and ragged tensors. */

import { PbfReader } from "pbf";
import { type Implementations, implement } from "../../dispatch/implementation.ts";
import { entrySchema, type Field } from "../../proto/schema.ts";
import { EXAMPLE } from "../../proto/schemas/example.ts";
import { groupByArg } from "../../registry/bind.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { invalid } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import { arrayOfBytes, decodeText, keyOfBytes } from "../../tensor/host-tensor.ts";
import { type Shape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  blank,
  copy,
  type Elements,
  elementsIn,
  filled,
  integers,
  range,
  tensorOf,
} from "../elements.ts";
import { bytesOfRaw, rawOf, rawsIn } from "../text/bytes.ts";
import { longestOf, sparseLayout, splitsOf } from "./rows.ts";

const { Example, Features, Feature, ValueList } = EXAMPLE;
const KINDS: Readonly<Record<number, DType>> = {
  [Feature.bytesList[0]]: "string",
  [Feature.floatList[0]]: "float32",
  [Feature.int64List[0]]: "int64",
};
const LENGTH_DELIMITED = 2;

const malformed = (): never => invalid("the input is not a serialized tf.Example.");

/** Each field's number and bytes. */
function fieldsOf(message: Uint8Array): [number, Uint8Array][] {
  const pbf = new PbfReader(message);
  const fields: [number, Uint8Array][] = [];
  try {
    while (pbf.pos < message.length) {
      const tag = pbf.readVarint();
      const start = pbf.pos;
      const bytes = (tag & 7) === LENGTH_DELIMITED ? pbf.readBytes() : void pbf.skip(tag);
      fields.push([tag >> 3, bytes ?? message.subarray(start, pbf.pos)]);
    }
  } catch {
    malformed();
  }
  return pbf.pos === message.length ? fields : malformed();
}

/** The bytes of each of a field's values. */
export const partsOf = (message: Uint8Array, [wanted]: Field): Uint8Array[] =>
  fieldsOf(message).flatMap(([field, bytes]) => (field === wanted ? [bytes] : []));

/** The map `field` of some messages, merged. Of entries with one name, the last counts. */
export function mapIn(
  messages: readonly Uint8Array[],
  field: Field,
): Map<string, Uint8Array | undefined> {
  const {
    key: [key],
    value: [value],
  } = entrySchema(field);
  const entries = messages
    .flatMap((each) => partsOf(each, field))
    .map((entry) => new Map(fieldsOf(entry)));
  return new Map(
    entries.map((entry) => [keyOfBytes(entry.get(key) ?? malformed()), entry.get(value)]),
  );
}

export const featuresIn = (example: Uint8Array): Map<string, Uint8Array | undefined> =>
  mapIn(partsOf(example, Example.features), Features.feature);

/** pbf reads varints as doubles, which would round large ids. */
function varintsOf(bytes: Uint8Array): bigint[] {
  const values: bigint[] = [];
  let [value, shift] = [0n, 0n];
  for (const byte of bytes) {
    value |= BigInt(byte & 0x7f) << shift;
    shift += 7n;
    if (shift > 70n) malformed();
    if (byte >= 0x80) continue;
    values.push(value);
    value = shift = 0n;
  }
  return shift ? malformed() : values;
}

export const featureName = (key: string): string =>
  `feature ${JSON.stringify(decodeText(bytesOfRaw(key)))}`;

/** Undefined if the feature is missing or of no kind. */
export function valuesOf(
  feature: Uint8Array | undefined,
  dtype: DType,
  key: string,
): Elements | undefined {
  const [field] = feature ? fieldsOf(feature) : [];
  if (!field) return undefined;
  const kind = KINDS[field[0]] ?? malformed();
  if (kind !== dtype) invalid(`${featureName(key)} holds ${kind}, not ${dtype}.`);
  const parts = partsOf(field[1], ValueList.value);
  if (dtype === "string") return parts.map((bytes) => new Uint8Array(bytes));
  if (dtype === "int64") return parts.flatMap(varintsOf);
  return parts.flatMap((bytes) =>
    bytes.length % 4 ? malformed() : [...(arrayOfBytes(dtype, bytes) as Float32Array)],
  );
}

function dense(
  rows: (Elements | undefined)[],
  key: string,
  batch: Shape,
  shape: Shape,
  fallback: Tensor,
): Tensor {
  const isPadded = shape[0] === -1;
  const step = sizeOf(isPadded ? shape.slice(1) : shape);
  const width = isPadded ? longestOf(rows.map((row) => row?.length ?? 0)) : step;
  const full = [...batch, ...(isPadded ? [width / step || 0, ...shape.slice(1)] : shape)];
  rows.forEach((row, at) => {
    if (!row && !isPadded && !fallback.size)
      invalid(`example ${at} lacks ${featureName(key)}, which has no default.`);
    if (row && (isPadded ? row.length % step : row.length !== step)) {
      invalid(
        `${featureName(key)} has ${row.length} values in example ${at}, which do not fit [${shape}].`,
      );
    }
  });
  const { dtype } = fallback;
  const data = fallback.size ? filled(dtype, full, elementsIn(fallback)) : blank(dtype, full);
  rows.forEach((row = [], at) => void copy(data, at * width, row, 0, row.length));
  return tensorOf(dtype, full, data);
}

interface ExampleAttrs {
  readonly sparse_types: readonly DType[];
  readonly dense_shapes: readonly Shape[];
  readonly ragged_value_types?: readonly DType[];
  readonly ragged_split_types?: readonly DType[];
}

const parse = implement((inputs, call: Call) => {
  const {
    sparse_types,
    dense_shapes,
    ragged_value_types = [],
    ragged_split_types = [],
  } = call.attrs as unknown as ExampleAttrs;
  const groups = groupByArg(call.def.inputs, call.attrs, inputs);
  const named = (name: string): Tensor[] | undefined =>
    groups[call.def.inputs.findIndex((arg) => arg.name === name)];
  const keysOf = (name: string): string[] =>
    named(name)?.flatMap(rawsIn) ?? ((call.attrs[name] ?? []) as string[]).map(rawOf);
  const batch = inputs[0].shape;
  const examples = inputs[0].host<Uint8Array[]>().map(featuresIn);
  const column = (key: string, dtype: DType) =>
    examples.map((features) => valuesOf(features.get(key), dtype, key));
  const flatten = (key: string, dtype: DType): [values: Tensor, lengths: number[]] => {
    const rows = column(key, dtype).map((row) => row ?? []);
    const values = rows.flat();
    return [
      tensorOf(dtype, [values.length], Object.assign(blank(dtype, [values.length]), values)),
      rows.map(({ length }) => length),
    ];
  };

  const sparse = keysOf("sparse_keys").map((key, at) => {
    const [values, lengths] = flatten(key, sparse_types[at]);
    const [indices, shape] = batch.length
      ? sparseLayout(lengths)
      : [integers(range(values.size), "int64", [values.size, 1]), integers(lengths)];
    return [indices, values, shape];
  });
  const defaults = named("dense_defaults") as Tensor[];
  const ragged = keysOf("ragged_keys").map((key, at) => flatten(key, ragged_value_types[at]));
  return [
    ...range(3).flatMap((part) => sparse.map((parts) => parts[part])),
    ...keysOf("dense_keys").map((key, at) =>
      dense(column(key, defaults[at].dtype), key, batch, dense_shapes[at], defaults[at]),
    ),
    ...ragged.map(([values]) => values),
    ...ragged.map(([, lengths], at) =>
      integers(batch.length ? splitsOf(lengths) : [], ragged_split_types[at]),
    ),
  ];
});

export const exampleKernels: Implementations = forOps(
  "ParseExample ParseExampleV2 ParseSingleExample",
  parse,
);
