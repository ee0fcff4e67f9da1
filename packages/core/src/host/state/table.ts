/** Lookup tables. As with variables, each creating op makes a new one whatever its name. */

import {
  type Implementation,
  type Implementations,
  implement,
} from "../../dispatch/implementation.ts";
import type { Attrs } from "../../registry/op-def.ts";
import { hasTrait } from "../../registry/traits.ts";
import { type Call, forOps } from "../../rules/rule.ts";
import { TABLE_OPS } from "../../rules/state.ts";
import { invalid, TfnError, unsupported } from "../../support/errors.ts";
import type { DType } from "../../tensor/dtype.ts";
import { type HostObject, keyOfBytes } from "../../tensor/host-tensor.ts";
import { type Shape, sameShape, sizeOf } from "../../tensor/shape.ts";
import type { Tensor } from "../../tensor/tensor.ts";
import {
  blank,
  checkDType,
  checkSameShape,
  copy,
  type Elements,
  elementsIn,
  filled,
  integers,
  misshapen,
  type Stored,
  tensorOf,
} from "../elements.ts";
import { handleOf, notReady, objectIn } from "./handle.ts";

type Key = number | bigint | string;

/** A V8 Map holds no more. */
const MOST_ENTRIES = 2 ** 24;

const KEY_TYPES: unknown[] = ["int32", "int64", "string"];

const plain = (element: Stored): Key =>
  typeof element === "object" ? keyOfBytes(element) : element;

class Table implements HostObject {
  static readonly noun = "a lookup table";
  readonly keyType: DType;
  readonly valueType: DType;
  readonly keyShape: Shape;
  readonly valueShape: Shape;
  readonly isMutable: boolean;
  /** A dense table's marks for empty and deleted buckets. */
  readonly reserved: Key[];
  isInitialized: boolean;
  /** Each key's row in `keys` and `values`. */
  rows = new Map<Key, number>();
  keys: Elements = [];
  values: Elements = [];
  private freeRows: number[] = [];

  constructor(op: string, attrs: Attrs, marks: readonly Tensor[]) {
    this.keyType = attrs.key_dtype as DType;
    this.valueType = attrs.value_dtype as DType;
    this.keyShape = marks[0]?.shape ?? [];
    this.valueShape = (attrs.value_shape ?? []) as Shape;
    this.isMutable = this.isInitialized = hasTrait(op, "makesMutableTable");
    this.reserved = marks.flatMap((mark) => this.keysIn(mark));
    if (new Set(this.reserved).size < marks.length)
      invalid("empty_key and deleted_key must differ.");
  }

  /** The shape of the batch that `keys` holds. */
  batchShape(keys: Tensor): Shape {
    checkDType("the table's key", this.keyType, keys.dtype);
    const rank = keys.rank - this.keyShape.length;
    const isDense = this.reserved.length > 0;
    if (rank < 0 || (isDense && rank > 1) || !sameShape(keys.shape.slice(rank), this.keyShape)) {
      misshapen("keys", keys.shape, [-1, ...this.keyShape]);
    }
    return keys.shape.slice(0, rank);
  }

  keysIn(keys: Tensor): Key[] {
    const elements = Array.from(elementsIn(keys), plain);
    const width = sizeOf(this.keyShape);
    if (width === 1) return elements;
    return Array.from({ length: elements.length / width }, (_, row) =>
      JSON.stringify(elements.slice(row * width, (row + 1) * width).map(String)),
    );
  }

  usableKeysIn(keys: Tensor): Key[] {
    const found = this.keysIn(keys);
    if (found.some((key) => this.reserved.includes(key)))
      invalid("a key is empty_key or deleted_key.");
    return found;
  }

  checkEntries(keys: Tensor, values: Tensor): void {
    checkDType("the table", this.valueType, values.dtype);
    checkSameShape("values", values, [...this.batchShape(keys), ...this.valueShape]);
  }

  insert(names: Key[], keys: Tensor, values: Tensor): void {
    const [keyData, valueData] = [elementsIn(keys), elementsIn(values)];
    const [keyWidth, width] = [sizeOf(this.keyShape), sizeOf(this.valueShape)];
    names.forEach((name, at) => {
      if (this.reserved.includes(name)) return;
      const known = this.rows.get(name);
      if (
        known !== undefined &&
        !this.isMutable &&
        plain(this.values[known]) !== plain(valueData[at])
      ) {
        notReady(`the key ${name} is given two different values.`);
      }
      if (this.rows.size >= MOST_ENTRIES) {
        throw new TfnError("RESOURCE_EXHAUSTED", `a table holds at most ${MOST_ENTRIES} entries.`);
      }
      const row = known ?? this.freeRows.pop() ?? this.rows.size;
      this.rows.set(name, row);
      copy(this.keys, row * keyWidth, keyData, at * keyWidth, keyWidth);
      copy(this.values, row * width, valueData, at * width, width);
    });
  }

  remove(name: Key): void {
    const row = this.rows.get(name);
    if (this.rows.delete(name)) this.freeRows.push(row as number);
  }

  dispose(): void {
    this.rows = new Map();
    this.keys = [];
    this.values = [];
    this.freeRows = [];
  }
}

const tableOp = (
  run: (table: Table, inputs: Tensor[], attrs: Attrs) => Tensor[] | undefined,
): Implementation =>
  implement(
    ([handle, ...inputs], { attrs }: Call) => run(objectIn(handle, Table), inputs, attrs) ?? [],
    { supports: ({ Tin, Tkey, Tkeys }) => KEY_TYPES.includes(Tin ?? Tkey ?? Tkeys ?? "string") },
  );

function checkMutable(table: Table): void {
  if (!table.isMutable) unsupported("this table cannot change. Use a mutable one.");
}

function checkInitialized(table: Table): void {
  if (!table.isInitialized) notReady("the table has not been initialized.");
}

function load(table: Table, [keys, values]: Tensor[]): undefined {
  // A dense table's checkpoint holds its buckets, a row each.
  if (table.reserved.length === 0) table.checkEntries(keys, values);
  const names = table.keysIn(keys);
  checkDType("the table's key", table.keyType, keys.dtype);
  checkDType("the table", table.valueType, values.dtype);
  if (values.size !== names.length * sizeOf(table.valueShape)) {
    misshapen("values", values.shape, [names.length, ...table.valueShape]);
  }
  if (table.isInitialized && !table.isMutable) {
    if (names.length !== table.rows.size) notReady("the table was initialized with other entries.");
    return;
  }
  table.dispose();
  table.insert(names, keys, values);
  table.isInitialized = true;
}

export const tableKernels: Implementations = {
  ...forOps(
    TABLE_OPS,
    implement((marks, { op, attrs }: Call) => [handleOf("resource", new Table(op, attrs, marks))]),
  ),
  LookupTableImportV2: tableOp(load),
  InitializeTableV2: tableOp((table, inputs) => {
    if (table.isMutable) invalid("a mutable table is filled by LookupTableImportV2.");
    load(table, inputs);
  }),
  LookupTableInsertV2: tableOp((table, [keys, values]) => {
    table.checkEntries(keys, values);
    checkMutable(table);
    table.insert(table.usableKeysIn(keys), keys, values);
  }),
  LookupTableRemoveV2: tableOp((table, [keys]) => {
    table.batchShape(keys);
    checkMutable(table);
    for (const name of table.usableKeysIn(keys)) table.remove(name);
  }),
  LookupTableSizeV2: tableOp((table) => [integers(table.rows.size)]),
  LookupTableFindV2: tableOp((table, [keys, fallback]) => {
    const { valueType, valueShape } = table;
    const shape = [...table.batchShape(keys), ...valueShape];
    checkDType("the table", valueType, fallback.dtype);
    if (!sameShape(fallback.shape, shape)) checkSameShape("default_value", fallback, valueShape);
    checkInitialized(table);
    // An immutable table uses only the first of several defaults.
    const defaults = elementsIn(fallback).slice(0, table.isMutable ? undefined : 1);
    const data = filled(valueType, shape, defaults);
    const width = sizeOf(valueShape);
    table.usableKeysIn(keys).forEach((name, at) => {
      const row = table.rows.get(name);
      if (row !== undefined) copy(data, at * width, table.values, row * width, width);
    });
    return [tensorOf(valueType, shape, data)];
  }),
  LookupTableExportV2: tableOp((table, _, { Tkeys, Tvalues }) => {
    checkInitialized(table);
    const rows = [...table.rows.values()];
    const column = (dtype: DType, wanted: unknown, rowShape: Shape, from: Elements): Tensor => {
      checkDType("the table", dtype, wanted as DType);
      const [shape, width] = [[rows.length, ...rowShape], sizeOf(rowShape)];
      const data = blank(dtype, shape);
      rows.forEach((row, at) => void copy(data, at * width, from, row * width, width));
      return tensorOf(dtype, shape, data);
    };
    return [
      column(table.keyType, Tkeys, table.keyShape, table.keys),
      column(table.valueType, Tvalues, table.valueShape, table.values),
    ];
  }),
};
