/** From saved_object_graph.proto and struct.proto. They need GRAPH beside them. */
export const OBJECTS = {
  SavedObjectGraph: {
    nodes: [1, "SavedObject", "repeated"],
    concreteFunctions: [2, "SavedConcreteFunction", "map"],
  },
  SavedObject: {
    children: [1, "ObjectReference", "repeated"],
    userObject: [4, "SavedUserObject"],
    asset: [5, "SavedAsset"],
    function: [6, "SavedFunction"],
    variable: [7, "SavedVariable"],
    bareConcreteFunction: [8, "SavedBareConcreteFunction"],
    constant: [9, "SavedConstant"],
    resource: [10, "Empty"],
  },
  ObjectReference: { nodeId: [1, "int"], localName: [2, "string"] },
  SavedUserObject: { identifier: [1, "string"], version: [2, "VersionDef"] },
  SavedAsset: { assetFileDefIndex: [1, "int"] },
  SavedFunction: {
    concreteFunctions: [1, "string", "repeated"],
    functionSpec: [2, "FunctionSpec"],
  },
  FunctionSpec: { fullargspec: [1, "StructuredValue"], inputSignature: [5, "StructuredValue"] },
  SavedVariable: {
    dtype: [1, "int"],
    shape: [2, "TensorShapeProto"],
    trainable: [3, "bool"],
    name: [6, "string"],
  },
  SavedBareConcreteFunction: {
    concreteFunctionName: [1, "string"],
    argumentKeywords: [2, "string", "repeated"],
    allowedPositionalArguments: [3, "int"],
  },
  SavedConstant: { operation: [1, "string"] },
  SavedConcreteFunction: {
    boundInputs: [2, "int", "repeated"],
    canonicalizedInputSignature: [3, "StructuredValue"],
    outputSignature: [4, "StructuredValue"],
  },
  StructuredValue: {
    noneValue: [1, "Empty"],
    stringValue: [13, "string"],
    boolValue: [14, "bool"],
    tensorSpecValue: [33, "TensorSpecProto"],
    typeSpecValue: [34, "Empty"],
    listValue: [51, "SequenceValue"],
    tupleValue: [52, "SequenceValue"],
    dictValue: [53, "DictValue"],
    namedTupleValue: [54, "NamedTupleValue"],
  },
  TensorSpecProto: { name: [1, "string"], shape: [2, "TensorShapeProto"], dtype: [3, "int"] },
  SequenceValue: { values: [1, "StructuredValue", "repeated"] },
  DictValue: { fields: [1, "StructuredValue", "map"] },
  NamedTupleValue: { name: [1, "string"], values: [2, "StructuredValue", "map"] },
  /** Any message whose fields tfn does not use. */
  Empty: {},
} as const;
