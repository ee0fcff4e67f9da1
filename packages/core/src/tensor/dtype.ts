type Kind = "float" | "int" | "uint" | "bool" | "complex" | "quantized" | "object";

/** `code` is TensorFlow's DataType number, which files, the addon and the kernels all use. */
export const DTYPES = {
  float32: { code: 1, kind: "float", bytes: 4, array: Float32Array },
  float64: { code: 2, kind: "float", bytes: 8, array: Float64Array },
  int32: { code: 3, kind: "int", bytes: 4, array: Int32Array },
  uint8: { code: 4, kind: "uint", bytes: 1, array: Uint8Array },
  int16: { code: 5, kind: "int", bytes: 2, array: Int16Array },
  int8: { code: 6, kind: "int", bytes: 1, array: Int8Array },
  string: { code: 7, kind: "object", bytes: 0, array: undefined },
  complex64: { code: 8, kind: "complex", bytes: 8, array: Float32Array },
  int64: { code: 9, kind: "int", bytes: 8, array: BigInt64Array },
  bool: { code: 10, kind: "bool", bytes: 1, array: Uint8Array },
  qint8: { code: 11, kind: "quantized", bytes: 1, array: Int8Array },
  quint8: { code: 12, kind: "quantized", bytes: 1, array: Uint8Array },
  qint32: { code: 13, kind: "quantized", bytes: 4, array: Int32Array },
  bfloat16: { code: 14, kind: "float", bytes: 2, array: Uint16Array },
  qint16: { code: 15, kind: "quantized", bytes: 2, array: Int16Array },
  quint16: { code: 16, kind: "quantized", bytes: 2, array: Uint16Array },
  uint16: { code: 17, kind: "uint", bytes: 2, array: Uint16Array },
  complex128: { code: 18, kind: "complex", bytes: 16, array: Float64Array },
  float16: { code: 19, kind: "float", bytes: 2, array: Uint16Array },
  resource: { code: 20, kind: "object", bytes: 0, array: undefined },
  variant: { code: 21, kind: "object", bytes: 0, array: undefined },
  uint32: { code: 22, kind: "uint", bytes: 4, array: Uint32Array },
  uint64: { code: 23, kind: "uint", bytes: 8, array: BigUint64Array },
} as const satisfies Record<string, { code: number; kind: Kind; bytes: number; array: unknown }>;

/** The type of a tensor's elements, by TensorFlow's name: "float32", "int64", "string"… */
export type DType = keyof typeof DTYPES;

const BY_CODE = new Map<number, DType>(
  Object.entries(DTYPES).map(([name, { code }]) => [code, name as DType]),
);

export const dtypeOfCode = (code: number): DType | undefined => BY_CODE.get(code);

export const isDType = (name: unknown): name is DType =>
  typeof name === "string" && Object.hasOwn(DTYPES, name);

export const isFloat = (dtype: DType): boolean => DTYPES[dtype].kind === "float";
export const isComplex = (dtype: DType): boolean => DTYPES[dtype].kind === "complex";
export const isHalf = (dtype: DType): boolean => dtype === "float16" || dtype === "bfloat16";
export const isInteger = (dtype: DType): boolean =>
  DTYPES[dtype].kind === "int" || DTYPES[dtype].kind === "uint";

/** Strings, resources and variants: elements that are objects, not bytes of a fixed width. */
export const isObject = (dtype: DType): boolean => DTYPES[dtype].kind === "object";

/** Resources and variants, which have no data to read. */
export const isHandle = (dtype: DType): boolean => dtype === "resource" || dtype === "variant";
