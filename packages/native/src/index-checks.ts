/**
 * For an index out of range, TensorFlow's GPU kernels give 0 or NaN, or skip the update, where its
 * CPU kernels fail. So on a GPU such an op is given an Assert.
 */

import type { DType } from "@tfn/core";
import { type Tensor, tensor, tidy } from "@tfn/core";
import {
  type Attrs,
  allNodesOf,
  applyOp,
  type Call,
  type Graph,
  mapFunctions,
  op,
  type PreparedOp,
  TypedBuilder,
  trace,
  type ValueType,
} from "@tfn/core/internal";

interface Check {
  /** The attribute that gives each input's dtype, up to the last that is needed; or the dtype itself. */
  readonly types: readonly string[];
  readonly indices: number;
  /** One for all the indices, or one for each place of a tuple. */
  limits(inputs: readonly Tensor[], attrs: Attrs): Tensor;
  readonly allowsNegative?: boolean;
}

const wide = (x: Tensor): Tensor => op("Cast", [x], { DstT: "int64" });
const whole = (value: number): Tensor => tensor(value, null, "int64");

const shapeOf = (x: Tensor): Tensor =>
  op(x.dtype === "resource" ? "VariableShape" : "Shape", [x], { out_type: "int64" });

/** A negative axis counts from the end. */
function sizeAlong(x: Tensor, axis: Tensor): Tensor {
  const shape = shapeOf(x);
  const start = op("FloorMod", [axis, op("Size", [shape], { out_type: "int64" })]);
  return op("Slice", [shape, op("Reshape", [start, [1]]), tensor([1], null, "int64")]);
}

const sizesForTuples = (shape: Tensor, indices: Tensor): Tensor =>
  op("Slice", [shape, tensor([0], null, "int64"), sizeAlong(indices, whole(-1))]);

const ofRows = (type: string): Check => ({
  types: [type, "Tindices"],
  indices: 1,
  limits: ([x], { batch_dims: axis = 0 }) => sizeAlong(x, whole(axis as number)),
});

const ofTuples = (type: string): Check => ({
  types: [type, "Tindices"],
  indices: 1,
  limits: ([x, indices]) => sizesForTuples(shapeOf(x), indices),
});

const CHECKS: readonly [RegExp, Check][] = [
  [/^Gather$/, ofRows("Tparams")],
  [/^Resource(Gather|Scatter(Add|Sub|Mul|Div|Min|Max|Update))$/, ofRows("resource")],
  [/^GatherNd$/, ofTuples("Tparams")],
  [/^Resource(GatherNd|ScatterNd(Add|Sub|Min|Max|Update))$/, ofTuples("resource")],
  [/^TensorScatter(Add|Sub|Min|Max|Update)$/, ofTuples("T")],
  [
    /^GatherV2$/,
    {
      types: ["Tparams", "Tindices", "Taxis"],
      indices: 1,
      limits: ([x, , axis]) => sizeAlong(x, wide(axis)),
    },
  ],
  [
    /^ScatterNd$/,
    {
      types: ["Tindices", "T", "Tindices"],
      indices: 0,
      limits: ([indices, , shape]) => sizesForTuples(wide(shape), indices),
    },
  ],
  [
    /^UnsortedSegment(Sum|Prod|Min|Max)$/,
    {
      types: ["T", "Tindices", "Tnumsegments"],
      indices: 1,
      limits: ([, , count]) => wide(count),
      allowsNegative: true,
    },
  ],
  [
    /^SparseSoftmaxCrossEntropyWithLogits$/,
    { types: ["T", "Tlabels"], indices: 1, limits: ([logits]) => sizeAlong(logits, whole(-1)) },
  ],
];

const checkOf = ({ op, attrs }: Pick<Call, "op" | "attrs">): Check | undefined =>
  attrs.bad_indices_policy === "IGNORE" ? undefined : CHECKS.find(([ops]) => ops.test(op))?.[1];

function assertInRange(name: string, check: Check, inputs: readonly Tensor[], attrs: Attrs): [] {
  const [indices, limits] = [wide(inputs[check.indices]), check.limits(inputs, attrs)];
  let isInside = op("Less", [indices, limits]);
  if (!check.allowsNegative)
    isInside = op("LogicalAnd", [isInside, op("GreaterEqual", [indices, whole(0)])]);
  const allInside = op("All", [op("Reshape", [isInside, [-1]]), 0]);
  const message = tensor(`${name}: an index is negative, or not below`);
  applyOp("Assert", [allInside, message, limits], { T: ["string", "int64"], summarize: 8 });
  return [];
}

export function checkingIndices(call: Call, prepared: PreparedOp): PreparedOp {
  const check = checkOf(call);
  if (!check) return prepared;
  return {
    run(inputs) {
      tidy(() => assertInRange(call.op, check, inputs, call.attrs));
      return prepared.run(inputs);
    },
    dispose: () => prepared.dispose?.(),
  };
}

export function withIndexChecks(graph: Graph): Graph {
  if (!allNodesOf(graph).some(checkOf)) return graph;
  const to = new TypedBuilder();
  const parameters = graph.inputs.map((type) => to.input(type));
  const outputs = to.splice(graph, parameters, (node, inputs) => {
    const check = checkOf(node);
    if (check) {
      const types = check.types.map(
        (type): ValueType => ({ dtype: (node.attrs[type] ?? type) as DType, shape: null }),
      );
      const body = (values: Tensor[]): [] => assertInRange(node.op, check, values, node.attrs);
      const traced = trace(types, body, { keepDynamic: true });
      to.splice(traced.graph, inputs.slice(0, types.length));
      traced.dispose();
    }
    return to.copy({ ...node, attrs: mapFunctions(node.attrs, withIndexChecks) }, inputs);
  });
  return to.finish(graph.name, outputs);
}
