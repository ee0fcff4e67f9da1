/** From saved_model.proto, meta_graph.proto, saver.proto and variable.proto. */
import { GRAPH } from "./graph.ts";
import { OBJECTS } from "./objects.ts";

export const SAVED_MODEL = {
  ...GRAPH,
  ...OBJECTS,
  SavedModel: { savedModelSchemaVersion: [1, "int"], metaGraphs: [2, "MetaGraphDef", "repeated"] },
  MetaGraphDef: {
    metaInfoDef: [1, "MetaInfoDef"],
    graphDef: [2, "GraphDef"],
    saverDef: [3, "SaverDef"],
    collectionDef: [4, "CollectionDef", "map"],
    signatureDef: [5, "SignatureDef", "map"],
    assetFileDef: [6, "AssetFileDef", "repeated"],
    objectGraphDef: [7, "SavedObjectGraph"],
  },
  MetaInfoDef: {
    tags: [4, "string", "repeated"],
    tensorflowVersion: [5, "string"],
    strippedDefaultAttrs: [7, "bool"],
  },
  SaverDef: {
    filenameTensorName: [1, "string"],
    saveTensorName: [2, "string"],
    restoreOpName: [3, "string"],
    version: [7, "int"],
  },
  CollectionDef: {
    nodeList: [1, "NodeList"],
    bytesList: [2, "BytesList"],
    anyList: [5, "AnyList"],
  },
  NodeList: { value: [1, "string", "repeated"] },
  BytesList: { value: [1, "bytes", "repeated"] },
  AnyList: { value: [1, "Any", "repeated"] },
  /** The only ones that tfn opens hold assets. */
  Any: { value: [2, "AssetFileDef"] },
  AssetFileDef: { tensorInfo: [1, "TensorInfo"], filename: [2, "string"] },
  VariableDef: { variableName: [1, "string"] },
  SignatureDef: {
    inputs: [1, "TensorInfo", "map"],
    outputs: [2, "TensorInfo", "map"],
    methodName: [3, "string"],
  },
  TensorInfo: {
    name: [1, "string"],
    dtype: [2, "int"],
    tensorShape: [3, "TensorShapeProto"],
    cooSparse: [4, "CooSparse"],
    compositeTensor: [5, "CompositeTensor"],
    /** TF.js adds it to the JSON form, so it has no number. */
    resourceId: [0, "int"],
  },
  CooSparse: {
    valuesTensorName: [1, "string"],
    indicesTensorName: [2, "string"],
    denseShapeTensorName: [3, "string"],
  },
  CompositeTensor: { components: [2, "TensorInfo", "repeated"] },
} as const;
