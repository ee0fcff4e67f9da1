/** Protocol buffers in their JSON form, as TF.js stores graphs. */
import { bytesOfRaw } from "../tensor/host-tensor.ts";
import type { Encoded } from "./message.ts";
import type { NumberKind } from "./schema.ts";

/** DataType's names, in the order of their numbers. */
const DATA_TYPES =
  "INVALID FLOAT DOUBLE INT32 UINT8 INT16 INT8 STRING COMPLEX64 INT64 BOOL QINT8 QUINT8 QINT32 BFLOAT16 QINT16 QUINT16 UINT16 COMPLEX128 HALF RESOURCE VARIANT UINT32 UINT64".split(
    " ",
  );

export const dataTypeName = (code: number): string => `DT_${DATA_TYPES[code]}`;

/** A number, a boolean or a DataType, or the text of one. */
export function parseNumber(value: unknown, kind?: NumberKind): number | bigint {
  const dataType = typeof value === "string" && /^DT_(\w+?)(_REF)?$/.exec(value);
  if (dataType) return DATA_TYPES.indexOf(dataType[1]);
  const number = Number(value);
  if (kind === "float") return Math.fround(number);
  return kind === "double" || Number.isSafeInteger(number) ? number : BigInt(value as string);
}

class JsonMessage implements Encoded {
  private readonly json: Readonly<Record<string, unknown>>;

  constructor(json: unknown) {
    this.json = Object(json);
  }

  bytesList(_field: number, name: string): Uint8Array[] {
    const values = this.values(name);
    // Older converters write bytes as an array of numbers, and newer ones in base 64.
    return (typeof values[0] === "number" ? [values] : values).map((value) =>
      Array.isArray(value) ? Uint8Array.from(value) : bytesOfRaw(atob(String(value))),
    );
  }

  numbers(_field: number, name: string, kind?: NumberKind): (number | bigint)[] {
    return this.values(name).map((value) => parseNumber(value, kind));
  }

  messages(_field: number, name: string): Encoded[] {
    return this.values(name).map((value) => new JsonMessage(value));
  }

  strings(_field: number, name: string): string[] {
    return this.values(name).map(String);
  }

  entries(_field: number, name: string): Encoded[] {
    return Object.entries(this.json[name] ?? {}).map(
      ([key, value]) => new JsonMessage({ key, value }),
    );
  }

  private values(name: string): unknown[] {
    const value = this.json[name] ?? [];
    return Array.isArray(value) ? value : [value];
  }
}

export const fromJson = (json: unknown): Encoded => new JsonMessage(json);
