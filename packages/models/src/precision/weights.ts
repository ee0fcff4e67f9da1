/** Finds a graph's weights, float32 and narrow, and puts others in their place. */

import {
  atOnce,
  type Dequantization,
  type Graph,
  type HostTensor,
  identityKey,
  isControlFlow,
  mapFunctions,
  NarrowTensor,
  type Node,
  type ValueId,
  type Work,
  writeWeight,
} from "@tfn/core/internal";
import { copyingGraph } from "../formats/tensorflow/copy-graph.ts";

const LEVELS = /^(float16|u?int(8|16))$/;

/** The steps that follow the Cast, in their order. */
const STEPS = ["Sub", "Mul", "AddV2"];
const FIELDS = ["zeroPoints", "scales", "offsets"] as const;

/** What `dequantize` has written so far. */
interface Form {
  readonly weight: NarrowTensor;
  readonly isMarked: boolean;
  readonly lastStep: number;
}

function nextForm(
  { weight, isMarked, lastStep }: Form,
  { op }: Node,
  { dtype, shape, data }: HostTensor,
): Form | undefined {
  const step = STEPS.indexOf(op);
  const { levels, quantization } = weight;
  if (step <= lastStep || dtype !== "float32" || shape.length > levels.shape.length)
    return undefined;
  let innerAxes = quantization?.innerAxes;
  if (data.length !== 1) {
    const isByChannel = data.length === shape[0] && levels.shape.at(-shape.length) === shape[0];
    if (!isByChannel || (innerAxes ?? shape.length - 1) !== shape.length - 1) return undefined;
    innerAxes = shape.length - 1;
  }
  const next: Dequantization = {
    scales: [1],
    ...quantization,
    [FIELDS[step]]: data,
    innerAxes,
    quantizesActivations: isMarked,
  };
  return { weight: new NarrowTensor(levels, next), isMarked, lastStep: step };
}

/** The values of a graph's own constants, and of each step that widens a narrow one. */
export function weightsIn({ nodes }: Graph): Map<ValueId, HostTensor> {
  const constants = new Map<ValueId, HostTensor>();
  const forms = new Map<ValueId, Form>();
  for (const node of nodes) {
    const { op, attrs, inputs, outputs } = node;
    const [levels, operand] = [constants.get(inputs[0]), constants.get(inputs[1])];
    const before = forms.get(inputs[0]);
    if (op === "Const") constants.set(outputs[0], attrs.value as HostTensor);
    else if (op === "Cast" && attrs.DstT === "float32" && levels && LEVELS.test(levels.dtype)) {
      const isMarked = attrs.Truncate === true;
      forms.set(outputs[0], { weight: new NarrowTensor(levels), isMarked, lastStep: -1 });
    } else if (before && operand) {
      const form = nextForm(before, node, operand);
      if (form) forms.set(outputs[0], form);
    }
  }
  for (const [id, { weight }] of forms) constants.set(id, weight);
  return constants;
}

const sumOf = (numbers: ArrayLike<number> = []): number =>
  Float32Array.from(numbers).reduce((sum, number) => sum + number, 0);

/** The same for a weight in each graph that has it, though each has scales of its own. */
export function weightKey(weight: HostTensor): string {
  if (!(weight instanceof NarrowTensor)) return identityKey(weight.data);
  const { scales = [1], zeroPoints, offsets } = weight.quantization ?? {};
  return `${identityKey(weight.levels.data)} ${[scales, zeroPoints, offsets].map(sumOf)}`;
}

export type Replace = (weight: HostTensor) => HostTensor;

/** In loops and branches too. */
export function replaceWeights(graph: Graph, replace: Replace): Work<Graph> {
  const weights = weightsIn(graph);
  return copyingGraph(graph, (to, { op, attrs, outputs }, inputs) => {
    if (isControlFlow(op)) {
      const bodies = mapFunctions(attrs, (body) => atOnce(replaceWeights(body, replace)));
      return to.add(op, inputs, bodies);
    }
    const weight = weights.get(outputs[0]);
    const other = weight && replace(weight);
    return other && other !== weight ? [writeWeight(to, other)] : undefined;
  });
}
