/** The ways to call one .tflite file. */

import { completeRegistry, findOpDef, type Graph, isAbridged, type Work } from "@tfn/core/internal";
import { DEFAULT_SIGNATURE, type TensorInfo, type TensorQuantization } from "../../model/model.ts";
import type { EndpointsOf } from "../../run/endpoints.ts";
import type { ModelFile } from "../../sources/source.ts";
import { readFile, type SignatureDef, type Subgraph } from "./file/file.ts";
import type { Scaling, TensorDef } from "./file/tensors.ts";
import { FileLowering } from "./lower-file.ts";
import { type Notes, readMetadata } from "./metadata.ts";
import { neededOperators } from "./needed.ts";
import { flexOpOf } from "./ops/flex.ts";

export interface Endpoint extends TensorInfo {
  readonly tensor: TensorDef;
}

export interface Callable extends EndpointsOf<Endpoint> {
  /** Any tensor of its subgraph. */
  tensorNamed(name: string): Endpoint | undefined;
  lower(inputs: readonly string[], outputs: readonly string[]): Work<Graph>;
}

export interface Member {
  readonly callables: ReadonlyMap<string, Callable>;
  lowerSetUp(): Graph;
}

const describeScaling = ({ scales, zeroPoints, axis }: Scaling): TensorQuantization =>
  scales.length === 1
    ? { scale: scales[0], zeroPoint: zeroPoints[0] }
    : { scale: scales, zeroPoint: scales.map((_, at) => zeroPoints[at] ?? zeroPoints[0]), axis };

function endpointOf(tensor: TensorDef, notes?: Notes): Endpoint {
  const { dtype, shapeSignature: shape, scaling } = tensor;
  return {
    tensor,
    dtype,
    shape,
    ...(scaling && { quantization: describeScaling(scaling) }),
    ...notes,
  };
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

function callableOf(
  key: string,
  { subgraph, inputs, outputs }: SignatureDef,
  file: FileLowering,
  notes: ReadonlyMap<TensorDef, Notes>,
): Callable {
  const describe = (tensors: ReadonlyMap<string, TensorDef>): Map<string, Endpoint> =>
    new Map([...tensors].map(([name, tensor]) => [name, endpointOf(tensor, notes.get(tensor))]));
  let inner: Map<string, TensorDef> | undefined;
  const find = (name: string): TensorDef | undefined => {
    inner ??= byName(subgraph.tensors, "tensor");
    return inner.get(name);
  };
  return {
    inputs: describe(inputs),
    outputs: describe(outputs),
    tensorNamed(name) {
      const tensor = find(name);
      return tensor && endpointOf(tensor);
    },
    *lower(given, wanted) {
      const lowering = file.start();
      const { to } = lowering;
      for (const [name, tensor] of inputs) {
        to.name = name;
        const { dtype, shapeSignature: shape } = tensor;
        lowering.feed(tensor, to.one("Placeholder", [], { dtype, shape }));
      }
      for (const name of given) {
        const tensor = inputs.get(name) ?? (find(name) as TensorDef);
        lowering.feed(tensor, to.input(tensor));
      }
      const results = wanted.map((name) => outputs.get(name) ?? (find(name) as TensorDef));
      const operators = neededOperators(subgraph.operators, results);
      return to.finish(key, yield* lowering.runInSteps(operators, results));
    },
  };
}

/** `prefix` keeps its variables and tables apart from those of the others in a bundle. */
export async function openMember(model: ModelFile, prefix: string): Promise<Member> {
  const file = readFile(model.bytes);
  const flexOps = file.subgraphs.flatMap(({ operators }) =>
    operators.flatMap((each) => flexOpOf(each) ?? []),
  );
  if (isAbridged() && flexOps.some((op) => !findOpDef(op))) await completeRegistry();
  const notes = await readMetadata(model, file);
  const lowering = new FileLowering(file, prefix);
  const signatures =
    file.signatures.size > 0
      ? file.signatures
      : new Map([[DEFAULT_SIGNATURE, wholeSignature(file.subgraphs[0])]]);
  return {
    callables: new Map(
      [...signatures].map(([key, each]) => [key, callableOf(key, each, lowering, notes)]),
    ),
    lowerSetUp: () => lowering.setUp(),
  };
}
