/** From tensor.proto and tensor_shape.proto. */
export const TENSOR = {
  TensorProto: {
    dtype: [1, "int"],
    tensorShape: [2, "TensorShapeProto"],
    tensorContent: [4, "bytes"],
    floatVal: [5, "float", "repeated"],
    doubleVal: [6, "double", "repeated"],
    intVal: [7, "int", "repeated"],
    stringVal: [8, "bytes", "repeated"],
    scomplexVal: [9, "float", "repeated"],
    int64Val: [10, "int", "repeated"],
    boolVal: [11, "bool", "repeated"],
    dcomplexVal: [12, "double", "repeated"],
    halfVal: [13, "int", "repeated"],
    uint32Val: [16, "uint", "repeated"],
    uint64Val: [17, "uint", "repeated"],
  },
  TensorShapeProto: { dim: [2, "Dim", "repeated"], unknownRank: [3, "bool"] },
  Dim: { size: [1, "int"] },
} as const;
