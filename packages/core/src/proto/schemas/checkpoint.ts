/** From tensor_bundle.proto, tensor_slice.proto and trackable_object_graph.proto. */
import { GRAPH } from "./graph.ts";
import { OBJECTS } from "./objects.ts";

export const CHECKPOINT = {
  ...GRAPH,
  ObjectReference: OBJECTS.ObjectReference,
  BundleHeaderProto: { numShards: [1, "int"], endianness: [2, "int"], version: [3, "VersionDef"] },
  BundleEntryProto: {
    dtype: [1, "int"],
    shape: [2, "TensorShapeProto"],
    shardId: [3, "int"],
    offset: [4, "int"],
    size: [5, "int"],
    crc32c: [6, "fixed32"],
    slices: [7, "TensorSliceProto", "repeated"],
  },
  TensorSliceProto: { extent: [1, "Extent", "repeated"] },
  Extent: { start: [1, "int"], length: [2, "int"] },
  TrackableObjectGraph: { nodes: [1, "TrackableObject", "repeated"] },
  TrackableObject: {
    children: [1, "ObjectReference", "repeated"],
    attributes: [2, "SerializedTensor", "repeated"],
  },
  SerializedTensor: { name: [1, "string"], checkpointKey: [3, "string"] },
} as const;
