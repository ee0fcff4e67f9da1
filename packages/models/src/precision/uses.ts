/** Follows each of a graph's weights to the op that uses it. A wrong guess costs accuracy, and is never a fault. */

import {
  type Graph,
  type HostTensor,
  isControlFlow,
  isWorthNarrowing,
  type Node,
  numbersOf,
  sizeOf,
  subgraphsOf,
  type ValueId,
} from "@tfn/core/internal";
import { type Axis, axesOf, channelsAlong, keptAxes, ONE_CHANNEL } from "./channels.ts";
import type { Use } from "./choice.ts";
import { weightKey, weightsIn } from "./weights.ts";

/** Ops whose results have the axes of their first input, whole or in part. */
const KEEPS_AXES =
  /^(StopGradient|PreventGradient|Cast|Mul|RealDiv|AddV2|FakeQuant\w+|QuantizeAndDequantize\w*|Slice|StridedSlice|SplitV|ConcatV2|ReverseV2|Pad)$/;

const withoutOnes = (axes: readonly Axis[]): Axis[] => axes.filter(({ size }) => size > 1);

function reshaped(axes: readonly Axis[], given: readonly number[]): Axis[] | undefined {
  const size = sizeOf(axes.map((axis) => axis.size));
  const known = sizeOf(given.filter((each) => each >= 0));
  const shape = given.map((each) => (each < 0 ? size / known : each));
  if (sizeOf(shape) !== size || !shape.every(Number.isInteger)) return undefined;
  const long = withoutOnes(axes);
  if (long.every(({ stride }, at) => at === 0 || stride < long[at - 1].stride))
    return axesOf(shape);
  // After a transpose, only axes of 1 can be followed in and out.
  if (`${long.map((axis) => axis.size)}` !== `${shape.filter((each) => each > 1)}`)
    return undefined;
  return shape.map((each) => (each > 1 ? (long.shift() as Axis) : { size: 1, stride: 1 }));
}

/** The result's axes, if the op only moves or adjusts the weight. `numbers` are its second input's. */
function moved(
  { op, attrs }: Node,
  position: number,
  axes: readonly Axis[],
  numbers: readonly number[] | undefined,
): readonly Axis[] | undefined {
  if (KEEPS_AXES.test(op) || (op === "Split" && position === 1)) return axes;
  if (op === "Transpose") return numbers?.map((axis) => axes.at(axis) ?? axes[0]) ?? axes;
  if (op === "Reshape") return (numbers && reshaped(axes, numbers)) ?? axes;
  if (op === "Squeeze") return withoutOnes(axes);
  if (op === "Unpack") return axes.toSpliced(attrs.axis as number, 1);
  if (op !== "ExpandDims") return undefined;
  const at = numbers?.[0] ?? 0;
  return axes.toSpliced(at < 0 ? axes.length + 1 + at : at, 0, { size: 1, stride: 1 });
}

type Role = readonly [kind: Use["kind"], channels: readonly (Axis | undefined)[]];

function roleOf(
  { op, attrs }: Node,
  position: number,
  axes: readonly Axis[],
  gatherAxis: number,
): Role | undefined {
  if (/^(Batch)?MatMul(V\d)?$/.test(op)) {
    const flags = position ? [attrs.transpose_b, attrs.adj_y] : [attrs.transpose_a, attrs.adj_x];
    return ["product", [axes.at(flags.includes(true) === Boolean(position) ? -2 : -1)]];
  }
  if (op === "Einsum" && attrs.N === 2)
    return ["product", keptAxes(attrs.equation as string, position, axes)];
  if (position === 0 && /^Gather(V2|Nd)?$/.test(op)) return ["table", [axes.at(gatherAxis)]];
  if (position === 1 && op === "DepthwiseConv2dNative") return ["convolution", axes.slice(-2)];
  if (position === 1 && /^Conv[23]D$/.test(op)) return ["convolution", axes.slice(-1)];
  if (position === 1 && /^Conv[23]DBackpropInput/.test(op)) return ["convolution", [axes.at(-2)]];
  if (/^SparseSegment(Sum|Mean|SqrtN)/.test(op) && position === 0) return ["table", [axes[0]]];
  return undefined;
}

/** A weight with several uses is rounded for the first of these that it has. */
const PRIORITY: readonly Use["kind"][] = ["product", "convolution", "table", "other"];

interface View {
  readonly weight: HostTensor;
  readonly axes: readonly Axis[];
}

export interface UsedWeight {
  readonly weight: HostTensor;
  readonly use: Use;
}

function note(found: Map<string, UsedWeight>, weight: HostTensor, use: Use): void {
  const key = weightKey(weight);
  const earlier = found.get(key)?.use ?? use;
  const chosen = PRIORITY.indexOf(use.kind) < PRIORITY.indexOf(earlier.kind) ? use : earlier;
  found.set(key, { weight, use: { ...chosen, isFirst: use.isFirst || earlier.isFirst } });
}

function search(graph: Graph, takesRawInputs: boolean, found: Map<string, UsedWeight>): void {
  const weights = weightsIn(graph);
  const constants = new Set(weights.keys());
  const views = new Map<ValueId, View[]>();
  for (const [id, weight] of weights) {
    if (weight.dtype === "float32" && isWorthNarrowing(weight.shape))
      views.set(id, [{ weight, axes: axesOf(weight.shape) }]);
  }
  const raw = new Set(takesRawInputs ? graph.inputs.keys() : []);
  const integersAt = (id: ValueId): number[] | undefined => {
    const value = weights.get(id);
    const isShort = value && /^int(32|64)$/.test(value.dtype) && value.data.length <= 8;
    return isShort ? numbersOf({ dtype: value.dtype, host: value.data }) : undefined;
  };

  for (const node of graph.nodes) {
    const { op, inputs, outputs } = node;
    if (weights.has(outputs[0])) continue;
    const isConstant = inputs.length > 0 && inputs.every((id) => constants.has(id));
    const isFirst = inputs.some((id) => raw.has(id));
    if (isControlFlow(op)) for (const body of subgraphsOf(node.attrs)) search(body, isFirst, found);
    const passed: View[] = [];
    // Shapes say nothing of scales, and a weight too small to be narrowed still sets its results'.
    let endsRaw = /^(Shape|Size)|MatMul|Conv[23]|Einsum/.test(op);
    inputs.forEach((id, position) => {
      for (const { weight, axes } of views.get(id) ?? []) {
        const role = roleOf(node, position, axes, integersAt(inputs[2])?.[0] ?? 0);
        const next = !role && isConstant && moved(node, position, axes, integersAt(inputs[1]));
        if (next) passed.push({ weight, axes: next });
        else if (!/^(Shape|Size|Rank)/.test(op)) {
          const channels = role ? channelsAlong(role[1]) : ONE_CHANNEL;
          note(found, weight, { kind: role?.[0] ?? "other", channels, isFirst });
          endsRaw ||= role !== undefined;
        }
      }
    });
    for (const id of outputs) {
      if (passed.length > 0) views.set(id, passed);
      if (isConstant) constants.add(id);
      if (isFirst && !endsRaw) raw.add(id);
    }
  }
}

/** By `weightKey`. The graphs are inlined, with their variables as constants. */
export function findUses(graphs: readonly Graph[]): Map<string, UsedWeight> {
  const found = new Map<string, UsedWeight>();
  for (const graph of graphs) search(graph, true, found);
  return found;
}
