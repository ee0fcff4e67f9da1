/** A .tflite file seen through its signatures. */

import type { Graph } from "@tfn/core/internal";
import { DEFAULT_SIGNATURE, type TensorInfo } from "../../model/model.ts";
import { chooseEndpoints, describeEndpoints, type EndpointsOf } from "../../run/endpoints.ts";
import type { ImportedGraph } from "../../run/imported-graph.ts";
import type { ModelFile } from "../../sources/source.ts";
import { readFile, type SignatureDef, type Subgraph } from "./file/file.ts";
import type { TensorDef } from "./file/tensors.ts";
import { FileLowering, Lowering } from "./lower.ts";

interface Endpoint extends TensorInfo {
  readonly tensor: TensorDef;
}

function endpointOf(tensor: TensorDef): Endpoint {
  const { dtype, shapeSignature: shape, scaling } = tensor;
  if (!scaling) return { tensor, dtype, shape };
  const { scales, zeroPoints, axis } = scaling;
  const quantization =
    scales.length === 1
      ? { scale: scales[0], zeroPoint: zeroPoints[0] }
      : { scale: scales, zeroPoint: scales.map((_, at) => zeroPoints[at] ?? zeroPoints[0]), axis };
  return { tensor, dtype, shape, quantization };
}

/** Tensors need not have names, or different ones. */
function byName(tensors: readonly TensorDef[], role: string): Map<string, TensorDef> {
  const named = new Map<string, TensorDef>();
  tensors.forEach((tensor, place) => {
    named.set(tensor.name && !named.has(tensor.name) ? tensor.name : `${role}_${place}`, tensor);
  });
  return named;
}

const wholeSignature = (subgraph: Subgraph): SignatureDef => ({
  subgraph,
  inputs: byName(subgraph.inputs, "input"),
  outputs: byName(subgraph.outputs, "output"),
});

const endpointsIn = (tensors: ReadonlyMap<string, TensorDef>): Map<string, Endpoint> =>
  new Map([...tensors].map(([key, tensor]) => [key, endpointOf(tensor)]));

export async function importTflite({ source, name, bytes }: ModelFile): Promise<ImportedGraph> {
  const file = readFile(bytes);
  const signatures =
    file.signatures.size > 0
      ? file.signatures
      : new Map([[DEFAULT_SIGNATURE, wholeSignature(file.subgraphs[0])]]);
  const all = new Map<string, EndpointsOf<Endpoint>>(
    [...signatures].map(([key, { inputs, outputs }]) => [
      key,
      { inputs: endpointsIn(inputs), outputs: endpointsIn(outputs) },
    ]),
  );
  // With one signature, there is no doubt which subgraph a tensor's name is in.
  const inner =
    signatures.size === 1
      ? byName([...signatures.values()][0].subgraph.tensors, "tensor")
      : undefined;
  const tensorNamed =
    inner &&
    ((key: string) => (inner.has(key) ? endpointOf(inner.get(key) as TensorDef) : undefined));
  const endpoints = chooseEndpoints(all, source.loading.options, tensorNamed);
  const shared = new FileLowering(file);

  function lower(signature: string, inputs: readonly string[], outputs: readonly string[]): Graph {
    const ends = signatures.get(signature) as SignatureDef;
    const lowering = new Lowering(shared);
    const { to } = lowering;
    for (const [key, tensor] of ends.inputs) {
      to.name = key;
      const { dtype, shapeSignature: shape } = tensor;
      lowering.feed(tensor, to.one("Placeholder", [], { dtype, shape }));
    }
    for (const key of inputs) {
      const tensor = ends.inputs.get(key) ?? (inner?.get(key) as TensorDef);
      lowering.feed(tensor, to.input(tensor));
    }
    const wanted = outputs.map((key) => ends.outputs.get(key) ?? (inner?.get(key) as TensorDef));
    return to.finish(signature, lowering.run(ends.subgraph, wanted));
  }

  return {
    format: "tflite",
    file: source.locate(name),
    signatures: describeEndpoints(endpoints),
    tensorNamed,
    resizesInputs: true,
    lower,
    lowerSetUp: () => shared.setUp(),
    readAsset: (path) => source.readAsset(path),
  };
}
